"""The commands that the workflow's rules run. Internal: paste one to debug a failed job."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from depspectrum.api import Device

steps = typer.Typer(help="One job of the workflow.", rich_markup_mode=None)

Json = Annotated[str, typer.Option()]
File = Annotated[Path, typer.Option()]
Number = Annotated[int, typer.Option()]


@steps.command()
def download(source: Json, out: File, content: Literal["data", "encoder"] = "data") -> None:
    from depspectrum.config.sources import Source
    from depspectrum.data import downloads
    from depspectrum.paths import DownloadFolder

    downloads.download(Source.model_validate_json(source), content, DownloadFolder(out.parent))


@steps.command()
def split(
    corpus: Json, out: File, members: Annotated[list[Path] | None, typer.Argument()] = None
) -> None:
    """A joint treebank is made from its members' splits, given by their manifests."""
    from depspectrum.config.treebanks import Corpus
    from depspectrum.data.joint import join_treebanks
    from depspectrum.data.splits import prepare_treebank
    from depspectrum.paths import DataFolder

    settings, folder = Corpus.model_validate_json(corpus), DataFolder(out.parent)
    if settings.source.treebanks is None:
        prepare_treebank(settings, folder)
    else:
        join_treebanks(settings, [DataFolder(path.parent) for path in members or ()], folder)


@steps.command()
def subset(train: File, size: Number, out: File) -> None:
    from depspectrum.data.splits import write_subset

    write_subset(train, size, out)


@steps.command()
def fasttext(held_out: list[Path], settings: Json, out: File, record: File) -> None:
    from depspectrum.config.treebanks import Vectors
    from depspectrum.data.fasttext import train_vectors
    from depspectrum.data.sentences import read_sentences

    sentences = (sentence for part in held_out for sentence in read_sentences(part))
    train_vectors(Vectors.model_validate_json(settings), sentences, out).write(record)


@steps.command()
def vectors(parts: list[Path], settings: Json, out: File, coverage: File) -> None:
    from depspectrum.config.treebanks import Vectors
    from depspectrum.data.sentences import read_sentences
    from depspectrum.data.vectors import trim_vectors

    sentences = (sentence for part in parts for sentence in read_sentences(part))
    trimmed, covered = trim_vectors(Vectors.model_validate_json(settings), sentences)
    trimmed.save(out)
    covered.write(coverage)


@steps.command()
def pieces(train: File, encoder: File, out: File) -> None:
    from depspectrum.data.sentences import read_sentences
    from depspectrum.parsers.pieces import count_pieces

    count_pieces(read_sentences(train), encoder).write(out)


@steps.command()
def train(
    settings: Json,
    train: File,
    dev: File,
    out: File,
    seed: Number,
    vectors: Path | None = None,
    selection: Path | None = None,
    tuned: list[str] | None = None,
    test: Path | None = None,
    predictions: Path | None = None,
    examine: bool = False,
    start_from: Path | None = None,
    replies: Path | None = None,
    keep_weights: Literal["none", "small", "all"] = "none",
    device: Device = "auto",
    checkpoint_seconds: float = 120,
) -> None:
    """Without --test, a trial: only its record is kept."""
    from depspectrum.config.families import parser_settings
    from depspectrum.data.training_data import TrainingData
    from depspectrum.data.vectors import WordVectors
    from depspectrum.paths import RunFolder
    from depspectrum.records import Selection
    from depspectrum.run import kept_model, trained

    resolved = parser_settings(json.loads(settings))
    if selection:
        resolved = resolved.changed(Selection.read(selection).best_for(tuned or ()))
    data = TrainingData.from_split(
        train, dev, resolved, WordVectors.load(vectors) if vectors else None
    )
    folder = RunFolder(out.parent)
    start = kept_model(RunFolder(start_from.parent)) if start_from else None
    with trained(resolved, data, seed, folder, device, checkpoint_seconds, start, replies) as run:
        if test and predictions:
            run.predict(test, predictions, examine)
            run.keep_or_discard(folder.model, keep_weights)


@steps.command()
def predict(run: File, test: File, out: File, replies: File, device: Device = "auto") -> None:
    from depspectrum import run as runs
    from depspectrum.families import load_engine
    from depspectrum.families.contract import Place
    from depspectrum.parsers.devices import claim_device
    from depspectrum.paths import RunFolder

    model = runs.kept_model(RunFolder(run.parent))
    with claim_device(device) as claimed:
        runs.predict(load_engine(model, Place(claimed, replies)), test, out)


@steps.command()
def select(records: list[Path], trials: Json, out: File) -> None:
    from depspectrum.selection import select_on_dev

    select_on_dev(json.loads(trials), records).write(out)


@steps.command()
def vote(predictions: list[Path], out: File) -> None:
    from depspectrum.parsers.voting import vote_files

    vote_files(predictions, out)


@steps.command()
def score(gold: File, predicted: File, out: File) -> None:
    from depspectrum.scoring import score_under_every_rule

    score_under_every_rule(gold, predicted).write(out)


@steps.command()
def headline() -> None:
    """Print the answer of the configured study, whether or not this run of the workflow made it."""
    from depspectrum.config.catalogue import PUBLISHED, load_configuration
    from depspectrum.plan import Catalogue

    configuration = load_configuration()
    layout = Catalogue.of(configuration).layout
    print(f"\nThe paper's published scores, analysed: {layout.report(PUBLISHED).page}\n")
    print(layout.report(configuration.chosen_study()).headline.read_text(encoding="utf-8"), end="")
