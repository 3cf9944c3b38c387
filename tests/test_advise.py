import html
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import depspectrum
from depspectrum import InputError
from depspectrum.advice import budget
from depspectrum.advice.budget import plans_by_gain, seconds_for
from depspectrum.advice.cross_validation import CrossValidation
from depspectrum.advice.next_round import Range, _verdict
from depspectrum.advice.results import Suspect
from depspectrum.advice.tree_drawing import draw
from depspectrum.common.file_names import files_under
from depspectrum.config.base import nest
from depspectrum.config.treebanks import Text
from depspectrum.data.formats.conllu import read_sentences, write_sentences
from depspectrum.data.treebank import read_treebank
from depspectrum.reports.statistics.curves import extrapolate
from depspectrum.storage.paths import AdviceFolder
from depspectrum.storage.records import ModelRecord
from depspectrum.study.forecast.pace import Pace
from depspectrum.tasks import PARSING
from tests.support import toy
from tests.support.commands import depspectrum as command
from tests.support.commands import write_yaml

SCRIPT = "<script>x</script>"
WRONG = [("kalu", "NOUN", 2, "subj"), ("lomba", "VERB", 0, "root"), (SCRIPT, "NOUN", 2, "comp:obj")]
WRONG += [("vi", "ADJ", 1, "mod"), (".", "PUNCT", 4, "punct")]
ARGUMENTS = (
    "advise",
    "my export.zip",
    "--out",
    "my advice",
    "--model",
    "tiny",
    "--configfile",
    "m",
)


@pytest.fixture(scope="module")
def advised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("advice")
    validated = toy.with_columns(toy.treebank(90)).replace("\tmod\t", "\t_\t", 9)
    samples = {"validated/a": validated, "me/=b": toy.conllu(WRONG), "parser/c": toy.treebank(7, 1)}
    toy.export(folder / "my export.zip", samples)
    tiny = toy.TINY_LSTM | {"tagger.hidden": 16, "training.epochs": 8, "training.lr": 0.04}
    tiny |= {"training.average": 0, "training.warmup_steps": 2, "inputs.dropout": 0.1}
    write_yaml(folder / "m", {"models": {"tiny": {"extends": "annotator_small", **nest(tiny)}}})
    return folder / "my advice", command(*ARGUMENTS, cwd=folder).output


@pytest.mark.system
def test_the_advice_says_what_it_chose_and_what_to_expect(advised):
    out, output = advised
    assert "90 from validated, 1 from me" in output
    assert "Left out 7 trees" in output
    assert "0 of 9 parsers trained" in output
    assert re.search(r"tiny was the only parser tried", output)
    page = (out / "report.html").read_text()
    expected = re.search(r"Expect to correct about (\d\.\d) arcs", output)[1]
    assert re.search(r"What you have.*?>([\d.]+)</td>\s*</tr>", page, re.S)[1] == expected
    assert "parse 'my advice/model' next.txt" in html.unescape(page)
    assert re.search(r"gets \d+% of lemmas.*% of glosses right", output)
    assert "From 91 sentences of my export.zip: 90 in validated and 1 in me" in page
    assert re.search("none for 200 and 400 more.*100 more", page, re.S)


@pytest.mark.system
def test_a_planted_error_is_suspected_and_drawn_as_text(advised):
    suspects = pd.read_csv(advised[0] / "suspects.csv")
    assert "me/=b.conllu:1" in list(suspects["source"][:3])
    page = (advised[0] / "report.html").read_text()
    assert "<script" not in page
    assert SCRIPT in html.unescape("".join(re.findall("<svg.*?</svg>", page, re.S)))


@pytest.mark.system
def test_the_model_is_trained_on_everything_and_parses_bare_words(advised):
    [record] = advised[0].glob("work/results/runs/everything/*/full/seed1/run.json")
    assert json.loads(record.read_text())["train"]["sentences"] == 91
    assert (
        ModelRecord.read(advised[0] / "model/parser.json").calibrations["ArcConfidence"].slope != 1
    )
    [parsed] = depspectrum.load(advised[0] / "model").parse(["kalu lomba ."])
    assert parsed.annotation[:2] == (("NOUN", "VERB", "PUNCT"), (2, 0, 2))


@pytest.mark.system
def test_a_repeated_command_trains_only_what_is_missing(advised):
    records = sorted(advised[0].glob("work/results/runs/*/*/*/*/run.json"))
    before = [path.stat().st_mtime_ns for path in records]
    (records[-1].parent / "predictions/fold4.conllu").unlink()
    output = command(*ARGUMENTS, cwd=advised[0].parent).stdout
    assert [path.stat().st_mtime_ns in before for path in records] == [True] * 8 + [False]
    assert output in advised[1]


@pytest.mark.system
def test_a_second_round_scores_the_last_model_and_keeps_it(advised, tmp_path):
    folder = shutil.copytree(advised[0].parent, tmp_path / "copy", symlinks=True)
    out, new = folder / "my advice", folder / "new.conllu"
    shutil.rmtree(out / "work")
    old = {
        each.wording for each in read_treebank([folder / "my export.zip"]) if not each.unreviewed
    }
    new.write_text(toy.with_columns(toy.treebank(60, 7)))
    write_sentences(new, fresh := [s for s in read_sentences(new) if s.wording not in old])
    depspectrum.load(out / "model").parse_file(new, parsed := folder / "parsed.conllu")
    las = depspectrum.score(new, parsed, "strict").las
    output = command(*ARGUMENTS, new, "--update", cwd=folder).stdout
    assert f"On {len(fresh)} new sentences, the last model got {las:.1f}% of arcs" in output
    assert "The forecast was" in output
    kept, last = (x / "weights.safetensors" for x in (out / "previous_model", advised[0] / "model"))
    assert kept.read_bytes() == last.read_bytes()
    [record] = out.glob("work/results/runs/everything/*/*/*/run.json")
    assert json.loads(record.read_text())["train"]["sentences"] == 91 + len(fresh)
    assert ModelRecord.read(out / "model/parser.json").calibrations["ArcConfidence"].slope != 1


@pytest.mark.parametrize(("score", "verdict"), [(74, "held"), (76, "better"), (64, "fell short")])
def test_a_forecast_holds_within_both_margins_together(score, verdict):
    assert verdict in _verdict(Range(score, score - 4, score + 4), Range(70, 67, 73))


@pytest.mark.system
@pytest.mark.thorough
def test_advice_outlives_its_work_folder(advised, tmp_path):
    folder = shutil.copytree(advised[0].parent, tmp_path / "copy", symlinks=True)
    out = folder / "my advice"
    shutil.rmtree(out / "work")
    again = command(*ARGUMENTS, cwd=folder)
    assert again.stdout in advised[1]
    assert ("up to date" in again.stderr, (out / "work").exists()) == (True, False)
    export, more = folder / "my export.zip", {"training.epochs": 1}
    depspectrum.train(
        None, export, None, out=tmp_path / "m", start_from=out / "model", settings=more
    )
    (notes := out / "model/notes.txt").write_text("mine")
    toy.export(export, {"validated/a": toy.treebank(30, 5)})
    (out / "report.html").rename(folder / "sent.html")
    assert "every model is trained again" in command(*ARGUMENTS, "--force", cwd=folder).stderr
    assert notes.read_text() == "mine"
    assert "From 30 sentences" in (out / "report.html").read_text()


def test_mistakes_are_refused_before_any_training(write, tmp_path):
    enough, out = write(toy.treebank(30)), tmp_path / "out"
    with pytest.raises(InputError, match="advice needs 20"):
        depspectrum.advise(write(toy.treebank(5) * 9, "few"), out=out)
    with pytest.raises(InputError, match="needs gold tags"):
        depspectrum.advise(enough, out=out, models=["biaffine_small"])
    with pytest.raises(InputError, match="without --update"):
        depspectrum.advise(enough, out=out, update=True)
    with pytest.raises(InputError, match="above 0"):
        depspectrum.advise(enough, out=out, minutes=float("nan"))
    write("mine", "out/model/model_card.md")
    with pytest.raises(InputError, match="would be lost"):
        depspectrum.advise(enough, out=out)
    assert not (out / "work").exists()


def test_more_minutes_go_to_epochs_then_to_text_then_to_other_models(write, tmp_path):
    sentences = list(read_sentences(write(toy.treebank(40))))
    texts = [Text(source={"path": write("kalu lomba na mina .\nmina gasa .", "a.txt")})]
    folds = CrossValidation.of(sentences, [], {}, AdviceFolder(tmp_path), PARSING, texts=texts)
    plans = [plans_by_gain(folds, "")[n] for n in (0, 45, 46, 47, -1)]
    times = [seconds_for(folds, Pace(1e-4, other_seconds=10), 2, plan) for plan in plans]
    assert times == sorted(set(times))
    chosen = list(map(folds.within, plans))
    settings = [each.catalogue.models["annotator_small"].settings for each in chosen]
    assert [(s.epochs, s.text.ratio) for s in settings] == [
        (5, 0),
        (50, 0),
        (50, 2),
        (50, 2),
        (100, 2),
    ]
    assert [len(each.models) for each in chosen] == [1, 1, 1, 2, 2]
    assert chosen[0].label("annotator_small") == "Small annotator"


@pytest.mark.parametrize(("minutes", "is_left_out"), [(2.2, True), (600, False)])
def test_a_model_that_there_is_no_time_for_is_named(
    write, tmp_path, monkeypatch, caplog, minutes, is_left_out
):
    monkeypatch.setattr(budget, "_measured_pace", lambda *_: Pace(1e-9, other_seconds=20))
    sentences = list(read_sentences(write(toy.treebank(40))))
    folds = CrossValidation.of(sentences, [], {}, AdviceFolder(tmp_path), PARSING)
    with caplog.at_level("INFO", logger="depspectrum"):
        chosen = budget.measured_budget(folds, minutes, 2, "")
    assert ("annotator" not in chosen.models) == is_left_out
    assert ("to try Annotator too" in caplog.text) == is_left_out


@pytest.mark.system
@pytest.mark.thorough
def test_timed_advice_learns_from_text_and_a_repeat_trains_nothing(advised, tmp_path):
    for name in ("my export.zip", "m"):
        shutil.copy(advised[0].parent / name, tmp_path)
    (tmp_path / "my text.txt").write_text("Wexy lomba qoqo. Qoqo gasa wexy na wexy.")
    timed = (*ARGUMENTS, "--text", "my text.txt", "--minutes", "60")
    assert "time for tiny, 16 epochs, with self-training" in command(*timed, cwd=tmp_path).stderr
    page = (tmp_path / "my advice/report.html").read_text()
    assert "your 8 words of unannotated text" in page
    assert "through your sentences 16 times. More --minutes" in page
    assert "Unannotated text" in (tmp_path / "my advice/model/model_card.md").read_text()
    shutil.rmtree(tmp_path / "my advice/work")
    assert "up to date" in command(*timed, cwd=tmp_path).stderr


@pytest.mark.system
def test_too_few_minutes_leave_the_folder_as_it_was(write, tmp_path):
    page = write("<title>Advice on your treebank</title>", "old/report.html")
    with pytest.raises(InputError, match="Give more --minutes"):
        depspectrum.advise(write(toy.treebank(30)), out=page.parent, minutes=0.01, cores=1)
    assert [path for path in files_under(page.parent) if path.name != ".lock"] == [page]


def test_the_forecast_follows_a_known_curve_and_stops_short_of_far_sizes():
    rng = np.random.default_rng(0)
    words = rng.integers(5, 30, 400)

    def las(size):
        return 100 - 40 * (size / 100) ** -0.25

    def run(size):
        right = rng.binomial(words, las(size) / 100).tolist()
        return {"words": words.tolist(), "labelled": right}

    found = extrapolate({100: run(100), 300: run(300)}, [400, 900, 901], PARSING.main_metric)
    assert [each.sentences for each in found] == [400, 900]
    for each in found:
        assert each.score - 4 < each.low < las(each.sentences) < each.high < each.score + 4


@pytest.mark.parametrize(("forms", "sign"), [("ab cd ef", 1), ("كتب الولد الدرس", -1)])
def test_a_tree_is_drawn_in_the_direction_of_its_script(write, forms, sign):
    words = [(x, "X", head, "dep") for x, head in zip(forms.split(), (0, 1, 1), strict=True)]
    [gold] = read_sentences(write(toy.conllu(words)))
    drawing = draw(Suspect(0.01, 2, gold, gold.with_tree((0, 1, 2), gold.labels)))
    assert [word.form for word in sorted(drawing.words, key=lambda x: sign * x.x)] == forms.split()
    assert drawing.arcs[-1].start == drawing.words[1].x + 5 * sign


@pytest.mark.system
def test_an_update_with_only_the_new_batch_is_refused(advised, write):
    out, batch = advised[0], write(toy.treebank(25, 5).replace("= s", "= new"))
    before = (out / "model/weights.safetensors").read_bytes()
    with pytest.raises(InputError, match=r"lacks \d+ of the \d+ sentences.*s1, s2.*--force"):
        depspectrum.advise(batch, out=out, update=True, configfile=out.parent / "m")
    assert (out / "model/weights.safetensors").read_bytes() == before


@pytest.mark.system
def test_the_page_names_no_folder_of_the_machine(advised, tmp_path):
    folder = shutil.copytree(advised[0].parent, tmp_path / "planteduser")
    files = {"out": folder / "my advice", "configfile": folder / "m"}
    advice = depspectrum.advise(folder / "my export.zip", models=["tiny"], **files)
    assert "planteduser" not in advice.page.read_text()
