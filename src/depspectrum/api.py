"""The public functions. Each imports what it needs when called, so that starting up is quick."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from depspectrum.errors import InputError

if TYPE_CHECKING:
    from depspectrum.config.studies import Covariate
    from depspectrum.parsers.parser import Parser
    from depspectrum.records import CheckResult
    from depspectrum.reporting.report import Report
    from depspectrum.scoring import Score

File = str | PathLike[str]
Device = Literal["auto", "cpu", "cuda"]


def check(*files: File) -> CheckResult:
    """Count the sentences of CoNLL-U files or folders, and list those that cannot be trained on."""
    from depspectrum.data.checks import read_all, sift

    return sift(read_all(map(Path, files)))[1]


def train(
    model: str,
    train: File,
    dev: File,
    out: File,
    *,
    seed: int = 1,
    settings: Mapping[str, Any] | None = None,
    vectors: File | None = None,
    device: Device | None = None,
    configfile: File | None = None,
) -> Parser:
    """Train a model of the catalogue, with `settings` changed by dotted key, and save it in `out`.

    An interrupted call resumes when it is repeated.
    """
    from depspectrum.config.base import require_known
    from depspectrum.config.catalogue import load_configuration, read_files
    from depspectrum.config.sources import Source
    from depspectrum.config.studies import MAX_SEED
    from depspectrum.config.treebanks import Vectors
    from depspectrum.data.training_data import TrainingData
    from depspectrum.data.vectors import trim_vectors
    from depspectrum.paths import RunFolder

    configuration = load_configuration(read_files([Path(configfile)] if configfile else []))
    require_known("model", [model], configuration.models, "train")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must be from 0 to {MAX_SEED}, but it is {seed}")
    resolved = configuration.models[model].settings.changed(settings or {})
    data = TrainingData.read(Path(train), Path(dev), resolved.inputs, None)
    if vectors is not None:
        if not resolved.inputs.takes_vectors:
            raise InputError(f"{model} takes no static vectors. Leave them out.")
        file = Vectors(source=Source(path=Path(vectors)))
        data = replace(data, vectors=trim_vectors(file, [*data.train, *data.dev])[0])

    from depspectrum.parsers.folder import save_network
    from depspectrum.training.run import trained

    folder, interval = RunFolder(Path(out)), configuration.checkpoint_seconds
    with trained(resolved, data, seed, folder, device or configuration.device, interval) as run:
        parser = run.parser()
        save_network(run.network, folder.path)
    return parser


def load(folder: File, *, device: Device = "auto") -> Parser:
    """Open a model folder."""
    from depspectrum.parsers.devices import choose_device
    from depspectrum.parsers.folder import load_network
    from depspectrum.parsers.parser import Parser

    return Parser(load_network(Path(folder)).to(choose_device(device)))


def score(
    gold: File, predicted: File, scoring: Literal["supar", "ud", "strict"] = "supar"
) -> Score:
    """UAS, LAS and UPOS accuracy, as percentages, of one CoNLL-U file against another."""
    from depspectrum.scoring import score_files

    return score_files(Path(gold), Path(predicted), scoring)


def analyse(
    scores: File,
    treebanks: File,
    out: File,
    *,
    baseline: str | None = None,
    covariate: Covariate = "mattr",
    counts: File | None = None,
) -> Report:
    """Write the report, its tables and its figures for a table of scores."""
    from depspectrum.reporting.report import report_on_tables

    return report_on_tables(
        Path(scores),
        Path(treebanks),
        Path(counts) if counts else None,
        Path(out),
        baseline,
        covariate,
    )
