"""No command replaces a file that it did not write, or that someone has changed since."""

import errno
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path
from unittest.mock import Mock

import pytest
import typer
from typer.testing import CliRunner

import depspectrum
from depspectrum import InputError
from depspectrum.cli.commands import app
from depspectrum.cli.messages import plain_messages
from depspectrum.common.file_names import files_under
from depspectrum.config.base import nest
from depspectrum.storage.locks import locked
from depspectrum.storage.outputs import Outputs
from depspectrum.storage.paths import PUBLISHED_SCORES, PUBLISHED_TREEBANKS, RunFolder
from depspectrum.study.run_folder import locked_run
from tests.support import toy
from tests.support.commands import settings_flags, write_yaml

QUICK = toy.TINY_LSTM | {"training.epochs": 1}
STUDY = ("--configfile", "mine.yaml")
TRAIN = ("train", "biaffine_small", "--train", "a.conllu", "--no-calibration", "--out")
# Each writes under out/, from a folder that has a finished study.
WRITERS = {
    "train": (*TRAIN, "out/model", *settings_flags(QUICK)),
    "parse": ("parse", "model", "export.zip", "--keep", "-o", "out/upload"),
    "analyse": ("analyse", "scores.csv", PUBLISHED_TREEBANKS, "--out", "out"),
    "export": ("export", *STUDY, "-o", "out"),
    "bundle": ("bundle", *STUDY, "-o", "out/study.zip"),
    "rebuild": ("rebuild", "study.zip", "--out", "out"),
    "advise": ("advise", "a.conllu", "--out", "out", "--model", "quick", "--configfile", "q.yaml"),
}
SLOW = ("advise", "rebuild")
ONLY_PRINT = ("plan", "check", "score", "compare", "agree")
OWN_TEST = (
    "annotate",
    "serve",
    "run",
)
BOOKKEEPING = (".written.json", "index.json", "advice.json", ".lock")


def invoke(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    if result.exception and not isinstance(result.exception, SystemExit):
        raise result.exception
    assert result.exit_code == 0, result.output


def contents(folder):
    return {path: path.read_bytes() for path in files_under(Path(folder))}


@pytest.fixture(scope="module")
def model(tmp_path_factory, data):
    out = tmp_path_factory.mktemp("outputs") / "model"
    depspectrum.train(
        "biaffine_small", data.part("train"), None, out=out, settings=QUICK, calibration=False
    )
    return out


@pytest.fixture
def desk(study, model):
    with chdir(study.folder):
        Path("a.conllu").write_text(toy.treebank(40))
        toy.export("export.zip", {"me/a": toy.treebank(3), "me/b": toy.treebank(3, 1)})
        Path("scores.csv").write_text("".join(PUBLISHED_SCORES.read_text().splitlines(True)[:5]))
        quick = QUICK | {"tagger.hidden": 8}
        write_yaml(
            Path("q.yaml"), {"models": {"quick": {"extends": "annotator_small", **nest(quick)}}}
        )
        shutil.copytree(model, "model")
        yield study


def test_every_command_is_covered():
    assert set(typer.main.get_command(app).commands) - {"step"} == {
        *WRITERS,
        *ONLY_PRINT,
        *OWN_TEST,
    }


@pytest.mark.parametrize(
    "name", [pytest.param(x, marks=[pytest.mark.system] * (x in SLOW)) for x in WRITERS]
)
def test_a_planted_or_edited_file_at_any_output_stays_intact(name, desk):
    if name == "rebuild":
        invoke("bundle", *STUDY, "-o", "study.zip")
    invoke(*WRITERS[name])
    outputs = [x for x in contents("out") if x.name not in BOOKKEEPING and "work" not in x.parts]
    assert outputs
    for path in outputs:
        original = path.read_bytes()
        path.write_bytes(original + b"\n")
        before = contents("out")
        with pytest.raises(InputError, match=f"{path.name} was changed.*--force"):
            invoke(*WRITERS[name])
        assert contents("out") == before
        path.write_bytes(original)

    shutil.move("out", "ours")
    shutil.rmtree(desk.folder.parent / "cache/depspectrum/written", ignore_errors=True)
    # A report's names are known only once it is drawn, which takes seconds.
    for path in outputs if len(outputs) < 12 else [outputs[0], Path("out/report.html")]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("my notes")
        with pytest.raises(
            InputError, match=f"{path.name} was not written by this command.*--force"
        ):
            invoke(*WRITERS[name])
        assert contents("out") == {path: b"my notes"}
        shutil.rmtree("out")

    shutil.move("ours", "out")
    outputs[0].write_text("my notes")
    invoke(*WRITERS[name], "--force")
    assert outputs[0].read_bytes() != b"my notes"


@pytest.mark.system
def test_a_study_refuses_before_any_job_to_replace_an_edited_report(study):
    study.run()
    report = study.results / "studies/mine"
    study.set("studies.mine.seeds", [1, 2])
    for name in ("report.html", "methods.tex"):
        original = (report / name).read_text()
        (report / name).write_text(f"{original} and my notes")
        before = study.records(), contents(report)
        assert f"{name} was changed" in study.run(ok=False)
        assert (study.records(), contents(report)) == before
        (report / name).write_text(original)
    study.set("studies.mine.seeds", [1])
    (report / "methods.tex").write_text("my notes")
    study.run("--force", "results/studies/mine/report.html")
    assert (report / "methods.tex").read_text() != "my notes"


def test_a_repeated_parse_replaces_its_own_output_until_that_is_corrected(model, data, tmp_path):
    parser, out = depspectrum.load(model), tmp_path / "batch/next.conllu"
    for part in ("dev", "test"):
        parser.parse_file(data.part(part), out)
    assert list(out.parent.iterdir()) == [out]
    out.write_text(corrected := out.read_text().replace("\tpunct\t", "\tdiscourse\t") + "\n")
    with pytest.raises(InputError, match="was changed"):
        parser.parse_file(data.part("test"), out)
    assert out.read_text() == corrected


@pytest.mark.parametrize("name", ["gold.conllu", "story.eaf", "model/parser.json", "model/x.txt"])
def test_parse_replaces_nothing_else(model, data, tmp_path, name):
    out = shutil.copytree(model, tmp_path / "model").parent / name
    if not out.exists():
        out.write_text(toy.treebank(2))
    before = out.read_bytes()
    with pytest.raises(InputError, match=name):
        depspectrum.load(model).parse_file(data.part("test"), out)
    assert out.read_bytes() == before


@pytest.mark.parametrize("ending", ["eaf", "csv", "tsv", "json", "xlsx", "zip", "conllu.gz"])
def test_an_ending_never_lies(model, data, tmp_path, ending):
    with pytest.raises(InputError, match=r"End its name in \.conllu"):
        depspectrum.load(model).parse_file(data.part("test"), tmp_path / f"a.{ending}", force=True)


def test_a_bundle_is_a_zip_by_name_too(desk):
    with pytest.raises(InputError, match=r"End its name in \.zip"):
        invoke("bundle", *STUDY, "-o", "study.tar.gz")
    invoke("bundle", *STUDY, "-o", "study")
    assert zipfile.is_zipfile("study")


def test_a_model_is_replaced_by_one_of_the_same_data_and_not_by_another(model, data, write):
    other = write(toy.treebank(80, 7).replace("kalu", "zzz").replace("\t.\t", "\t!\t"))
    out, options = shutil.copytree(model, other.parent / "m"), {"settings": QUICK}
    options["calibration"] = False
    depspectrum.train("biaffine_small", data.part("train"), None, out=out, seed=2, **options)
    before = contents(out)
    with pytest.raises(InputError, match=r"a model of other data.*--force"):
        depspectrum.train("biaffine_small", other, None, out=out, **options)
    assert contents(out) == before
    depspectrum.train("biaffine_small", other, None, out=out, force=True, **options)
    assert "zzz" in (out / "vocabulary.json").read_text()


def test_a_report_of_an_earlier_release_is_copied_before_it_is_replaced(write):
    page = write("perhaps with notes", "report.html")
    write('{"format_version": 1, "files": ["report.html"]}', "index.json")
    for text in ("new", "newer"):
        Outputs.of_report(page).write({page: text})
    assert (page.parent / "replaced/report.html").read_text() == "perhaps with notes"


def test_a_second_command_says_that_the_output_is_busy(model, data, tmp_path, monkeypatch, caplog):
    out = tmp_path / "out.conllu"
    with (
        Outputs.among_users_files(out, "parse", False).locked(),
        pytest.raises(InputError, match="another command is writing"),
    ):
        depspectrum.load(model).parse_file(data.part("test"), out)
    monkeypatch.setattr("depspectrum.study.run_folder.LOCK_WAIT_SECONDS", 0.1)
    run = RunFolder(tmp_path)
    with locked(run.lock), pytest.raises(InputError, match="another job"), locked_run(run):
        pass
    assert "waiting for it" in caplog.text


def test_a_full_disk_is_named_and_no_scratch_file(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("depspectrum.cli.messages.logging", Mock())
    with pytest.raises(SystemExit), plain_messages():
        raise OSError(errno.ENOSPC, "No space left on device", str(tmp_path / "scratch/a.txt"))
    assert capsys.readouterr().err.startswith(f"error: {tmp_path}: No space left on device. Make")
