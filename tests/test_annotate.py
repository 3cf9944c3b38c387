"""Correcting trees: what is on the disk after each change, and what the model learns."""

import re
import sys
from pathlib import Path

import pytest
import requests
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import depspectrum
from depspectrum import InputError
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.data.marks import peoples_cells
from depspectrum.models.folder import learnt_by
from depspectrum.serving.editing import cutting, rounds
from depspectrum.serving.editing.editor import UnsoundError
from depspectrum.serving.editing.session import editing
from depspectrum.tasks import GLOSSING
from tests.support import interlinear, toy
from tests.support.commands import call
from tests.support.served import served

CASES = Path(__file__).parent / "cases/interlinear"
TEXT = "kalu vi gasa minata na sato. Tulo tiré. dumi fela rafa.\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotate")
    (train := folder / "train.conllu").write_text(toy.with_columns(toy.treebank(60)))
    options = {"settings": toy.TINY_LSTM | {"training.epochs": 6}, "calibration": False}
    depspectrum.train("annotator_small", train, None, folder / "model", **options)
    return folder / "model"


def ready(editor):
    editor.refresh()
    editor.learning.wait()
    return [place for place, _ in editor.places()]


@pytest.fixture
def editor(write, model):
    with editing([write(TEXT, "story.txt")], model=model) as opened:
        ready(opened)
        yield opened


def on_disk(editor):
    return list(read_sentences(editor.sheets[0].path))


def test_only_a_persons_cells_count_until_they_accept(editor, tmp_path):
    first, second, _ = ready(editor)
    editor.open(first)
    assert depspectrum.check(editor.folder.path).unreviewed == 1
    editor.set_head(first, 2, 4)
    shown = editor.set_cell(first, 2, "DEPREL", " brand:new ")
    assert (shown.heads[1], shown.labels[1], toy.is_tree(shown.heads)) == (4, "brand:new", True)
    assert on_disk(editor)[0].lines == shown.lines
    assert peoples_cells(shown).heads == (None, 4, *[None] * 5)
    assert depspectrum.check(editor.folder.path).partial == 1
    assert editor.accept(first) == second
    assert depspectrum.check(editor.folder.path).usable == 1
    assert on_disk(editor)[0].annotation == shown.annotation
    assert (tmp_path / "story.txt").read_text() == TEXT


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=False))
def test_any_changes_leave_a_tree_and_can_be_undone(editor, rng):
    place = ready(editor)[0]
    editor.open(place)
    before, made = editor.sheets[0].path.read_text(), 0
    for _ in range(8):
        shown = editor.at(place)
        word, head = rng.randint(1, len(shown)), rng.randint(0, len(shown))
        form = shown.forms[word - 1]
        kind = rng.choice(["split word", "join words", "split sentence", "join sentences"])
        try:
            match rng.randrange(4):
                case 0 | 1:
                    shown = editor.set_head(place, word, head)
                    assert shown.heads[word - 1] == head
                case 2:
                    shown = editor.set_cell(place, word, "DEPREL", rng.choice(["root", "x", ""]))
                case 3:
                    shown = editor.cut(place, kind, word, f"{form[:1]} {form[1:]}")
        except InputError:
            continue
        made += 1
        assert toy.is_tree(shown.heads)
        assert [x == 0 for x in shown.heads] == [x.startswith("root") for x in shown.labels]
        assert "".join(x for each in on_disk(editor) for x in each.forms).replace(
            " ", ""
        ) == "".join(TEXT.split())
    for _ in range(made):
        editor.undo()
    assert editor.sheets[0].path.read_text() == before


def test_a_cell_that_was_emptied_stays_empty(editor):
    place = ready(editor)[0]
    assert editor.open(place).lemmas[0]
    editor.set_cell(place, 1, "LEMMA", "")
    assert editor.set_head(place, 2, 3).lemmas[0] is None
    editor.accept(place)
    assert "LeftBlank" not in str(on_disk(editor)[0])
    assert editor.set_cell(place, 1, "LEMMA", "|").lemmas[0] == "|"
    with pytest.raises(InputError, match="Case=Nom"):
        editor.set_cell(place, 1, "FEATS", "plural")


def test_a_multiword_token_is_made_and_unmade(write):
    [sentence] = read_sentences(write(toy.conllu([("va", "V", 0, "root"), ("du", "P", 1, "x")])))
    split = cutting.split_word(sentence, 2, "de le")
    assert (split.forms, split.text, split.heads) == (("va", "de", "le"), "va du", (0, 1, None))
    assert cutting.join_words(split, 2).lines[-2:] == sentence.lines[-2:]
    with pytest.raises(InputError, match="part of a longer token"):
        cutting.join_words(split, 1)


def test_from_nothing_a_tree_must_be_whole_and_decisions_are_remembered(write):
    with editing([write("kalu gasa\ngasa kalu\n", "a.txt")]) as editor:
        first, second = ready(editor)
        editor.set_head(first, 2, 0)
        editor.set_cell(first, 1, "Gloss", "dog")
        with pytest.raises(UnsoundError, match="'kalu' has no head"):
            editor.accept(first)
        editor.set_head(first, 1, 2)
        editor.set_cell(first, 1, "DEPREL", "subj")
        editor.accept(first)
        shown = editor.open(second)
        assert (shown.glosses, peoples_cells(shown).glosses) == ((None, "dog"), (None, None))
        assert editor.memory.choices("DEPREL", None)[:2] == ["subj", "root"]


def test_an_editor_that_saves_an_old_copy_takes_nothing_back(editor):
    first, second, third = ready(editor)
    path = editor.sheets[0].path
    in_the_other_editor = path.read_text()
    editor.open(first)
    editor.accept(first)
    editor.cut(third, "split sentence", 3)
    path.write_text(in_the_other_editor.replace("\tTulo\t_", "\tTulo\tmine"))
    editor.refresh()
    found = on_disk(editor)
    assert [x.text for x in found[2:]] == ["dumi fela", "rafa."]
    assert (list(editor.done), editor.open(second).lemmas[0]) == ([first], "mine")
    path.unlink()
    editor.refresh()
    assert len(on_disk(editor)) == 4
    path.write_text("half a line")
    with pytest.raises(InputError, match=r"story\.conllu:1"):
        editor.refresh()
    assert path.read_text() == "half a line"


def test_an_old_copy_that_is_saved_between_two_runs_takes_nothing_back(write, model):
    with editing([story := write(TEXT, "story.txt")], model=model) as editor:
        first, second, _ = ready(editor)
        old = (path := editor.sheets[0].path).read_text()
        editor.open(first)
        editor.accept(first)
        editor.cut(second, "join sentences", 1)
        latest = path.read_text()
    path.write_text(old.replace("# text = kalu", "# text_en = mine\n# text = kalu"))
    with editing([story]) as editor:
        assert (list(editor.done), path.read_text()) == ([first], latest)
    assert any("mine" in x.read_text() for x in (editor.folder.hidden / "earlier").iterdir())


def test_a_cell_that_is_changed_outside_vouches_for_no_other(editor):
    shown, path = editor.open(first := ready(editor)[0]), editor.sheets[0].path
    edited = shown.with_tags(["MINE", *shown.tags[1:]])
    path.write_text(path.read_text().replace(str(shown), str(edited)))
    editor.refresh()
    own = peoples_cells(editor.at(first))
    assert (own.tags, own.has_arcs) == (("MINE", *[None] * 6), False)


@pytest.mark.parametrize("by_a_parser", [False, True])
def test_a_tree_that_is_broken_or_parsed_again_is_no_longer_done(editor, model, by_a_parser):
    editor.open(first := ready(editor)[0])
    editor.accept(first)
    done, path = editor.at(first), editor.sheets[0].path
    changed = done.with_tree([2, 1, *done.heads[2:]], done.labels)
    text = path.read_text().replace(str(done), str(changed))
    if by_a_parser:
        depspectrum.load(model).parse_file(
            path, out := model.with_name("again.conllu"), replace=True
        )
        text = out.read_text()
    path.write_text(text)
    editor.refresh()
    assert not editor.done


def test_each_file_of_a_growing_folder_is_added_once(write, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for name, inputs in (("a", [folder]), ("b", [folder]), ("b", [folder / "b.conllu", folder])):
        (folder / f"{name}.conllu").write_text(toy.treebank(1, ord(name)))
        with editing(inputs) as editor:
            names = [sheet.path.name for sheet in editor.sheets]
    assert (names, editor.folder.path.name) == (["a.conllu", "b.conllu"], "texts.annotated")


def test_repeating_the_command_goes_on_and_another_file_of_its_name_is_refused(write, model):
    story = write(TEXT, "story.txt")
    with editing([story], model=model) as editor:
        editor.open(first := ready(editor)[0])
        editor.accept(first)
        with pytest.raises(InputError, match="already at work"), editing([story]):
            pass
    for again in (story, editor.folder.path, editor.sheets[0].path):
        with editing([again]) as editor:
            assert (len(ready(editor)), list(editor.done)) == (3, [first])
            assert editor.learning.parser
    with pytest.raises(InputError, match="was begun with"), editing([write("mina", "story.txt")]):
        pass
    with pytest.raises(InputError, match="holds other files"), editing([story], model.parent):
        pass


def test_a_parsers_trees_do_not_become_a_persons(write):
    trees = toy.treebank(2).replace("# sent_id = s2", "# sent_id = s2\n# generator = other")
    with editing([write(trees, "mixed.conllu")]) as editor:
        assert list(editor.done) == ready(editor)[:1]
        assert depspectrum.check(editor.folder.path).unreviewed == 1


@pytest.mark.parametrize("name", ["words_in_tx.eaf", "morphemes.flextext", "sheet.xlsx"])
def test_the_export_is_the_same_document_with_the_corrections(tmp_path, model, name):
    with editing([CASES / name], tmp_path / "work", model) as editor:
        place = ready(editor)[0]
        editor.open(place)
        shown = editor.set_cell(place, 1, "MGloss", "kid")
        editor.accept(place)
        sheet = editor.sheets[0]
        named, content = editor.folder.exported(sheet.path.name, sheet.sentences.values())
    (out := tmp_path / named).write_bytes(content)
    assert interlinear.contents(out) == interlinear.contents(CASES / name)
    found = next(GLOSSING.read([out]))
    assert (found.glosses[0], found.heads, found.unreviewed) == ("kid", shown.heads, False)


@pytest.mark.parametrize("scores", [(50, 50), (50, 49)])
def test_a_model_takes_over_only_if_no_worse_on_what_neither_saw(write, model, monkeypatch, scores):
    tested, results = [], iter(scores)
    monkeypatch.setattr(rounds, "_score", lambda _, gold: tested.append(gold) or next(results))
    with editing([write(toy.treebank(12, 7), "done.conllu")], model=model) as editor:
        result = rounds.run_round(editor.folder)
    assert result.took_over == editor.folder.model.exists() == (scores[1] >= scores[0])
    seen = learnt_by(editor.folder.model if result.took_over else model)
    assert tested[0] == tested[1] == rounds.unseen(tested[0], seen) != []


def test_a_second_tab_and_sigkill_lose_nothing_and_other_sites_get_nothing(write):
    story = write(TEXT, "story.txt")
    with served("annotate", story) as server:

        def post(path, headers=None, **body):
            return requests.post(f"{server.url}/api/{path}", json=body, headers=headers)

        file, name = requests.get(f"{server.url}/api/sentences").json()["next"]
        seen = post("open", file=file, name=name).json()
        seen = {"file": file, "name": name, "version": seen["version"], "action": "set"} | {
            "forms": [word["form"] for word in seen["words"]]
        }
        post("change", **seen, word=1, column="UPOS", value="ONE")
        post("change", **seen, word=2, column="UPOS", value="TWO")
        assert "has changed" in post("change", **seen | {"action": "accept"}).json()["refusal"]
        for headers in ({"Origin": "http://localhost:1"}, {"Sec-Fetch-Site": "same-site"}):
            assert post("undo", headers).status_code == 403
        assert post("undo", {"Host": "other.example"}).status_code == 400
        assert post("open", file=0, name="../story.txt").status_code == 400
        assert requests.get(f"{server.url}/pages/%2e%2e/guard.py").status_code == 404
    assert next(read_sentences(story.with_suffix(".annotated") / "story.conllu")).tags[:2] == (
        "ONE",
        "TWO",
    )


def test_on_another_address_it_needs_its_token(write):
    with served("annotate", write(TEXT, "story.txt"), "--host", "0.0.0.0") as server:
        url, browser = re.sub("//.*:", "//127.0.0.1:", server.url), requests.Session()
        assert [browser.get(f"{url}/{x}").status_code for x in ("api/status", "?token=x")] == [
            401
        ] * 2
        assert browser.get(f"{url}/{server.query}").url == f"{url}/"
        assert browser.get(f"{url}/api/status").json()["total"] == 3


# Libraries find their own way on Windows, so these are withheld only from our modules.
AS_ON_WINDOWS = """
import builtins, sys, types

LACKING = {
    "os": "getloadavg fork killpg setsid nice setpriority getuid geteuid uname wait4 getpgid "
    "sched_getaffinity sysconf",
    "signal": "SIGHUP SIGKILL SIGUSR1 SIGALRM",
}
usual = builtins.__import__

def on_windows(name, caller=None, *rest, **options):
    module = usual(name, caller, *rest, **options)
    if not (caller or {}).get("__name__", "").startswith("depspectrum"):
        return module
    if name in ("fcntl", "pwd", "grp", "termios", "pty", "snakemake"):
        raise ModuleNotFoundError(name)
    own = {x: y for x, y in vars(module).items() if x not in LACKING.get(name, "").split()}
    return types.SimpleNamespace(**own) if name in LACKING else module

builtins.__import__ = on_windows
from depspectrum.__main__ import main
main()
"""


@pytest.mark.system
def test_the_linguists_commands_need_nothing_that_windows_lacks(write, tmp_path):
    start, model = ("-c", AS_ON_WINDOWS), tmp_path / "model"
    train, text = write(toy.treebank(20), "train.conllu"), write(TEXT, "a.txt")
    quick = ("--set", "training.epochs=1", "--no-calibration")
    call(
        sys.executable, *start, "train", "annotator_small", "--train", train, "--out", model, *quick
    )
    call(
        sys.executable, *start, "parse", model, CASES / "words_in_tx.eaf", "-o", tmp_path / "b.eaf"
    )
    with served("serve", model, start=start) as server:
        fields = {"data": TEXT, "tokenizer": "", "parser": ""}
        assert requests.post(f"{server.url}/process", data=fields).ok
    with served("annotate", train, text, start=start) as server:
        assert requests.get(f"{server.url}/api/status").json()["training"]
