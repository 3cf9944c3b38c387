"""The public functions. Each imports what it needs when called, so that starting up is quick."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial as bound
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from depspectrum.common.errors import InputError, unknown

if TYPE_CHECKING:
    from depspectrum.advice.advise import Advised
    from depspectrum.config.studies import Covariate
    from depspectrum.config.treebanks import Text
    from depspectrum.models.parser import Parser
    from depspectrum.reports.frames import Results
    from depspectrum.reports.report import Report
    from depspectrum.reports.statistics.agreement import Agreement
    from depspectrum.reports.statistics.parses import Comparison
    from depspectrum.storage.records import CheckResult
    from depspectrum.study import Plan

File = str | PathLike[str]
Device = Literal["auto", "cpu", "cuda"]
RootCount = Literal["one", "several"]
Rule = Literal["supar", "ud", "strict", "conll"]


def check(
    *files: File,
    trees: Sequence[str] = (),
    roots: RootCount = "one",
    unreviewed: bool = False,
    model: File | None = None,
    task: str | None = None,
    label_column: int | None = None,
    tiers: Sequence[str] = (),
) -> CheckResult:
    """List the errors in files, folders or ArboratorGrew exports.

    By default the files' format decides the `task`. `label_column`
    chooses among several columns of entity labels. `tiers` name those of interlinear text, each
    as NAME or ROLE=NAME.
    """
    from depspectrum.models.annotating.checking import check_files
    from depspectrum.tasks import task_of_files

    paths, characters = list(map(Path, files)), None
    if model:
        engine = load(model, device="cpu")._engine
        characters, task = engine.characters, task or engine.settings.task
    chosen = task_of_files(paths, task, label_column, tiers)
    return check_files(paths, trees, _root_count(roots), unreviewed, characters, chosen)


def train(
    model: str | None,
    train: File,
    dev: File | None,
    out: File,
    *,
    seed: int = 1,
    settings: Mapping[str, Any] | None = None,
    vectors: File | None = None,
    device: Device | None = None,
    configfile: File | None = None,
    start_from: File | None = None,
    partial: Literal["drop", "mask"] = "drop",
    trees: Sequence[str] = (),
    roots: RootCount = "one",
    text: File | Sequence[File] = (),
    label_column: int | None = None,
    tiers: Sequence[str] = (),
    lexicon: File | None = None,
    calibration: bool = True,
    language: str | None = None,
    trusted: bool = False,
    force: bool = False,
) -> Parser:
    """Train a model of the catalogue, with `settings` changed by dotted key, and save it in `out`.

    With `start_from`, a model folder, `model` may be None. With no `dev`, the last epoch is kept,
    and confidences are calibrated by cross-validation, unless `calibration` is off.
    `text` is unannotated, in files or folders. An interrupted call resumes when it is repeated.
    `lexicon` has further morphemes for a glosser.
    `language` is for the model's card. `trusted` lets the folder in `start_from` run its code.
    """
    from depspectrum.config.base import merge, nest, require_known
    from depspectrum.config.configuration import load_configuration
    from depspectrum.config.families import parser_settings
    from depspectrum.config.sources import Source
    from depspectrum.config.studies import MAX_SEED
    from depspectrum.config.treebanks import Vectors
    from depspectrum.config.yaml_files import read_files
    from depspectrum.data.about import About, about
    from depspectrum.data.raw_text import gather
    from depspectrum.data.vectors.trimming import trim_vectors
    from depspectrum.models.folder import learnt_by, require_trust, starting_settings
    from depspectrum.storage.paths import RunFolder
    from depspectrum.study.run_folder import room_for_model
    from depspectrum.tasks.training_data import TrainingData

    configuration = load_configuration(read_files([Path(configfile)] if configfile else []))
    resolved = starting_settings(Path(start_from), trusted) if start_from else None
    if model is not None:
        require_known("model", [model], configuration.models, "train")
        resolved = configuration.models[model].usable().settings
        if configuration.models[model].start_from and not start_from:
            raise InputError(f"{model} starts from a run. Give that run's model with --from.")
    if resolved is None:
        raise InputError("name a model, such as hybrid, or a model folder to start from")
    if model is None and start_from and not trusted:
        require_trust(resolved, Path(start_from), "name a model of your own that has it")
    if resolved.TRAINED_ELSEWHERE:
        raise InputError(f"{model or start_from} is only predictions. Put it in a study.")
    require_known("rule for partial trees", [partial], ("drop", "mask"), "train")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must be from 0 to {MAX_SEED}, but it is {seed}")
    if lexicon is not None:
        if resolved.family != "glosser":
            raise InputError(
                f"{model or start_from} takes no lexicon. Leave it out, or train glosser."
            )
        if not Path(lexicon).is_file():
            raise InputError(f"{lexicon} is not a file. Check the path.")
        settings = {**(settings or {}), "lexicon": Path(lexicon).absolute()}
    resolved = parser_settings(merge(resolved.model_dump(), nest(settings or {})))
    files, start = (
        (Path(train), Path(dev) if dev else None),
        Path(start_from) if start_from else None,
    )
    data, scored = TrainingData.from_user(
        *files, resolved, partial, trees, _root_count(roots), learnt_by(start), label_column, tiers
    )
    if vectors is not None:
        if start_from or not resolved.inputs.takes_vectors:
            raise InputError(f"{start_from or model} takes no new static vectors. Leave them out.")
        file = Vectors(source=Source(path=Path(vectors)))
        data = replace(data, vectors=trim_vectors(file, [*data.train, *data.dev])[0])
    if texts := _texts(text):
        resolved.require_text(model or start_from)
        unannotated = gather(texts, [*data.dev, *scored.test])[0]
        if not unannotated.lines:
            raise InputError("all of the text overlaps the dev set. Leave out --text.")
        data = replace(data, text=unannotated)
    outputs = room_for_model(RunFolder(Path(out)), resolved, data.train, start, force)

    from depspectrum.models.parser import Parser
    from depspectrum.study.run import trained

    folder = RunFolder(Path(out))
    device, interval = device or configuration.device, configuration.checkpoint_seconds
    with trained(
        resolved,
        data,
        scored,
        seed,
        folder,
        device,
        interval,
        start,
        cross_validate=calibration,
        tensorboard=configuration.tensorboard,
        outputs=outputs,
    ) as run:
        run.save(outputs, About(language=language).completed_by(about(Path(train))))
        run.record_beside_model(outputs)
    return Parser(run.result.engine, run.job.tokeniser, run.calibrations, run.learnt)


def load(folder: File, *, device: Device = "auto", trusted: bool = False) -> Parser:
    """Open a model folder, or one on the Hugging Face hub, given as `owner/name[@revision]`.

    One that runs a command, calls an endpoint or brings a plug-in must be `trusted`.
    """
    from depspectrum.config import plugins
    from depspectrum.models.hub import model_folder
    from depspectrum.models.opening import open_parser

    with plugins.restoring():
        return open_parser(model_folder(Path(folder)), device, trusted)


def score(
    gold: File,
    predicted: File,
    scoring: Rule = "supar",
    *,
    trees: Sequence[str] = (),
    task: str | None = None,
    label_column: int | None = None,
    tiers: Sequence[str] = (),
) -> Any:
    """An object with each of the task's metrics, as a percentage.

    Parsing has `uas`, `las`, `upos`, `lemmas`, `xpos`, `features` and `glosses`, and under `ud`
    also `clas`, `mlas` and `blex`. One is None if the model did not predict its column. Entities
    have `f1`, `precision` and `recall`, tagging has `upos`, and graphs have `lf1` and `uf1`.
    Glossing has `word_accuracy`, `morpheme_accuracy` and `segmentation`.
    A parse with other tokens than the gold also has `words_f1` and `sentences_f1`.
    """
    from depspectrum.tasks import task_of_files
    from depspectrum.tasks.score_files import require_a_parse, score_files

    chosen = task_of_files([Path(gold)], task, label_column, tiers)
    if task is None:
        require_a_parse(Path(gold), Path(predicted), chosen)
    return score_files(Path(gold), Path(predicted), scoring, trees, chosen)


def compare(
    gold: File,
    *parses: File,
    scoring: Rule = "supar",
    trees: Sequence[str] = (),
    task: str | None = None,
    label_column: int | None = None,
    tiers: Sequence[str] = (),
) -> list[Comparison]:
    """The first parse's lead over each of the others, with its interval and its paired test."""
    from depspectrum.reports.statistics.parses import compare_files
    from depspectrum.tasks import task_of_files
    from depspectrum.tasks.score_files import require_a_parse

    chosen = task_of_files([Path(gold)], task, label_column, tiers)
    for parse in parses if task is None else ():
        require_a_parse(Path(gold), Path(parse), chosen)
    return compare_files(Path(gold), list(map(Path, parses)), scoring, trees, chosen)


def agree(*files: File) -> Agreement:
    """Agreement between the users of an export, or between files of the same sentences."""
    from depspectrum.reports.statistics.agreement import agreement_in

    return agreement_in(list(map(Path, files)))


def analyse(
    scores: File,
    treebanks: File,
    out: File,
    *,
    baseline: str | None = None,
    covariate: Covariate = "mattr",
    counts: File | None = None,
    force: bool = False,
) -> Report:
    """Write the report, its tables and its figures for a table of scores."""
    from depspectrum.reports.report import report_on_tables

    tables = Path(scores), Path(treebanks), Path(counts) if counts else None
    return report_on_tables(*tables, Path(out), baseline, covariate, force)


def advise(
    *files: File,
    out: File,
    models: Sequence[str] = (),
    trees: Sequence[str] = (),
    cores: int | None = None,
    configfile: File | None = None,
    roots: RootCount = "one",
    task: str | None = None,
    label_column: int | None = None,
    tiers: Sequence[str] = (),
    update: bool = False,
    text: File | Sequence[File] = (),
    minutes: float | None = None,
    force: bool = False,
) -> Advised:
    """Cross-validate models on a small data set, and leave a report and the best one in `out`.

    With `update`, only score the model in `out` on the new sentences, and train it again on all.
    With `minutes`, the models and their training are chosen to take about that long.
    """
    from depspectrum.advice.advise import advise
    from depspectrum.storage.paths import AdviceFolder
    from depspectrum.tasks import task_of_files

    own = Path(configfile) if configfile else None
    paths, folder = list(map(Path, files)), AdviceFolder(Path(out))
    chosen = task_of_files(paths, task, label_column, tiers)
    load_last = bound(load, folder.model, device="cpu") if update else None
    options = models, trees, cores, own, _root_count(roots)
    return advise(paths, folder, *options, chosen, load_last, _texts(text), minutes, force)


def export(
    out: File, *, study: str | None = None, configfile: File | None = None, force: bool = False
) -> list[Path]:
    """Write a study's splits, for a parser that is run elsewhere."""
    from depspectrum.study.export import export_splits

    return export_splits(_plan(study, configfile), Path(out), force)


def bundle(
    out: File, *, study: str | None = None, configfile: File | None = None, force: bool = False
) -> None:
    """Write one archive from which anyone can rebuild a study's report."""
    from depspectrum.reports.bundle import write_bundle

    write_bundle(_plan(study, configfile), Path(out), force)


def rebuild(bundle: File, out: File, *, force: bool = False, trusted: bool = False) -> Report:
    """Write the report that a bundle holds the records of. Nothing is trained or fetched.

    One that brings a plug-in must be `trusted`.
    """
    from depspectrum.config import plugins
    from depspectrum.reports.bundle import report_on_bundle

    with plugins.restoring():
        return report_on_bundle(Path(bundle), Path(out), force, trusted)


def results(*, study: str | None = None, configfile: File | None = None) -> Results:
    """The finished runs of a study, as pandas data frames. It trains and writes nothing.

    `.runs` has a row for each run, with its scores and every setting under its dotted key.
    `.trials` has one for each trial, `.epochs` for each epoch of a run, and `.sentences` for each
    scored sentence of a run, with what was counted in it.
    """
    from depspectrum.reports.frames import Results

    return Results.of(_plan(study, configfile))


def _plan(study: str | None, configfile: File | None) -> Plan:
    from depspectrum.config.configuration import load_configuration
    from depspectrum.config.yaml_files import read_files
    from depspectrum.study import Plan

    configuration = load_configuration(read_files([Path(configfile)] if configfile else []))
    return Plan.for_study(configuration, study or configuration.chosen_study())


def _texts(given: File | Sequence[File]) -> list[Text]:
    from depspectrum.config.treebanks import Text

    files = [given] if isinstance(given, str | PathLike) else given
    return [Text.model_validate({"source": {"path": Path(file)}}) for file in files]


def _root_count(roots: RootCount) -> RootCount:
    if roots not in get_args(RootCount):
        raise InputError(unknown("number of roots", roots, get_args(RootCount)))
    return roots
