"""What determines each kind of result: settings, and the content of what is read.

A job stores this fingerprint beside its result, in its provenance.
"""

import glob
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import files_under
from depspectrum.common.version import VERSION
from depspectrum.config import plugins
from depspectrum.config.plugins.code import Plugin
from depspectrum.config.settings import ParserSettings
from depspectrum.config.sources import Source
from depspectrum.config.treebanks import Corpus, Target, Text, Vectors
from depspectrum.data.downloads import encoder_folder
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.data.formats.registry import format_named_by
from depspectrum.data.sentences import FEATS, GLOSS, MORPHEME_GLOSSES, Sentence
from depspectrum.models.outside import outside_version
from depspectrum.storage.hashes import digest, file_hash, file_hashes, pretrained_hashes
from depspectrum.storage.paths import (
    PUBLISHED_FILES,
    ModelFolder,
    RunFolder,
    place_of,
    provenance_file,
)
from depspectrum.storage.records import Fingerprint, Input, Provenance
from depspectrum.tasks import TASKS

if TYPE_CHECKING:
    from depspectrum.tasks.training_data import TrainingData

Columns = tuple[str, ...]  # each a `Column`, or with a capital a name for `Sentence.cells`

WORDS: Columns = ("forms",)
HELD_OUT: Columns = ("forms", "text")  # what raw text must not overlap
WORDS_AND_LEMMAS: Columns = ("forms", "lemmas")
ENCODER, STARTING_MODEL, RAW_TEXT = "encoder", "starting model", "raw text"
TRAIN, DEV, TEST = "training sentences", "dev sentences", "test sentences"
GRID, OWN_FILE = "grid's choice", "file"
RELEASE, OUTSIDE_VERSION = "release", "version"  # among the settings
UNKNOWN = Input(sha256=None)  # until another job has run
NO_SENTENCES = Input(sha256=digest([]))

# What tells one training from another. The rest of its record is what came of it.
_RUN_IDENTITY = ("settings", "seed", "train", "dev", "vectors", "started_from", "finished_at")
_HISTORY = b'  "history": [{'  # `Record.write` gives it one line, which is slow to parse


def of_this_release(settings: dict[str, Any], inputs: dict[str, Input]) -> Fingerprint:
    """For a cheap result. Any release may have changed how it is made."""
    added = plugin_inputs(plugins.behind(plugins.additions("task", "metric")))
    return Fingerprint(settings={**settings, RELEASE: VERSION}, inputs=inputs | added)


def of_split(corpus: Corpus, source: Input, targets: Sequence[Target]) -> Fingerprint:
    settings, inputs = _how_it_is_split(corpus), {"treebank": source}
    settings["targets"] = {
        t.name: _how_it_is_split(t.corpus) | {"parts": [*t.parts]} for t in targets
    }
    inputs |= {f"target {t.name}": source_input(t.corpus.source, t.corpus) for t in targets}
    return of_this_release(settings, inputs)


def _how_it_is_split(corpus: Corpus) -> dict[str, Any]:
    settings = corpus.model_dump(mode="json")
    return settings | {
        "source": {key: settings["source"][key] for key in ("files", "named", "treebanks")}
    }


def of_subset(train: Input) -> Fingerprint:
    return Fingerprint(inputs={TRAIN: train})


def of_text(
    texts: Sequence[Text], dev: Input, test: Input, targets: Input = NO_SENTENCES
) -> Fingerprint:
    inputs = {f"{RAW_TEXT} {n}": source_input(t.source, t) for n, t in enumerate(texts, 1)}
    if targets.sha256 != NO_SENTENCES.sha256:
        inputs["targets' sentences"] = targets
    columns = [text.column for text in texts]
    return Fingerprint(settings={"columns": columns}, inputs={**inputs, DEV: dev, TEST: test})


def of_fasttext(settings: Vectors, *held_out: Input) -> Fingerprint:
    own = settings.model_dump(mode="json", include={"dimension", "training"})
    text = of_text(settings.texts, *held_out)
    return Fingerprint(settings=own | text.settings, inputs=text.inputs)


def of_vectors(settings: Vectors, source: Input, parts: Sequence[Input]) -> Fingerprint:
    own = settings.model_dump(mode="json", include={"format", "dimension"})
    sentences = dict(zip((TRAIN, DEV, TEST), parts, strict=True))
    return Fingerprint(settings=own, inputs={"vectors": source, **sentences})


def of_pieces(train: Input, encoder: Input) -> Fingerprint:
    return Fingerprint(inputs={TRAIN: train, ENCODER: encoder})


def of_training(
    settings: ParserSettings,
    seed: int,
    train: Input,
    dev: Input,
    vectors: Input | None,
    encoder: Input | None,
    start: Input | None,
    text: Input | None = None,
    version: str | None = None,
) -> Fingerprint:
    inputs = {TRAIN: train, DEV: dev, "vectors": vectors, ENCODER: encoder, STARTING_MODEL: start}
    inputs |= {RAW_TEXT: text, **plugin_inputs(settings.plugins)}
    for number, path in enumerate(settings.own_files, start=1):
        inputs[f"{OWN_FILE} {number}"] = own_file_input(path)
    outside = {} if version is None else {OUTSIDE_VERSION: version}
    return Fingerprint(
        settings={**settings.decisive(), **outside, "seed": seed},
        inputs={name: each for name, each in inputs.items() if each is not None},
    )


def of_loaded_run(
    settings: ParserSettings, data: "TrainingData", seed: int, start: Path | None
) -> Fingerprint:
    """`of_training`, for a job that has its inputs in hand."""
    columns, encoder = training_columns(settings), None
    if source := settings.pretrained:
        folder = source.path if start else encoder_folder(source)  # a model brings its own
        encoder = encoder_input(Source(path=folder)) if folder else None
    return of_training(
        settings,
        seed,
        train=sentences_input(data.train, columns),
        dev=sentences_input(data.dev, columns),
        vectors=Input(sha256=data.vectors.sha256) if data.vectors else None,
        encoder=encoder,
        start=model_input(start) if start else None,
        text=Input(sha256=data.text.described.sha256) if data.text else None,
        version=outside_version(settings),
    )


def of_selection(trials: Mapping[str, Input]) -> Fingerprint:
    return Fingerprint(inputs={f"trial {name}": record for name, record in trials.items()})


def of_predictions(run: Input, test: Input, examine: bool) -> Fingerprint:
    return Fingerprint(
        settings={"examine": True} if examine else {}, inputs={"run": run, TEST: test}
    )


def of_parsed_file(
    record: Path, settings: ParserSettings, test: Path, examine: bool
) -> Fingerprint:
    """`of_predictions`, for a job that has its inputs in hand."""
    sentences = sentences_input(read_sentences(test), parsing_columns(settings, examine))
    return of_predictions(result_input(record), sentences, examine)


def of_vote(predictions: Sequence[Input]) -> Fingerprint:
    return of_this_release({}, {f"predictions {n}": each for n, each in enumerate(predictions, 1)})


def of_scores(gold: Input, predictions: Input) -> Fingerprint:
    return of_this_release({}, {TEST: gold, "predictions": predictions})


def of_published_report() -> Fingerprint:
    return of_this_release({}, {path.name: result_input(path) for path in PUBLISHED_FILES})


def annotated_columns(task: str) -> Columns:
    return ("forms", *TASKS.named(task).columns)


def training_columns(settings: ParserSettings) -> Columns:
    """Correcting a cell that is not read retrains nothing. Comments never are."""
    read = settings.LEARNS_FROM or (("lemmas",) if settings.inputs.lemmas else ())
    read += (FEATS,) if settings.inputs.reads_feats else ()
    # Every model learns a tokeniser, but only one that is meant for raw text is held to it.
    further = settings.auxiliary_targets
    spacing: Columns = ("text", "tokens") if further or settings.takes_text else ()
    return (*annotated_columns(settings.task), *read, *further, *spacing)


def parsing_columns(settings: ParserSettings, examine: bool) -> Columns:
    """A model does not see the answers, unless it is asked to examine them."""
    columns = ["forms", FEATS] if settings.inputs.reads_feats else ["forms"]
    if settings.inputs.lemmas:
        columns.append("lemmas")
    task = TASKS.named(settings.task)
    if task.terms.input_tags and settings.inputs.tags != "predicted":
        columns.append("tags")  # which are read, or copied into the predictions
    if "translation" in task.columns:
        columns.append("translation")
    if examine:
        columns += task.answer_columns
    return tuple(columns)


def sentences_hash(sentences: Iterable[Sentence], columns: Columns) -> str:
    def cells(sentence: Sentence, column: str) -> object:
        if column == GLOSS and any(sentence.misc(MORPHEME_GLOSSES)):  # which are learnt with it
            return sentence.cells(column), sentence.morphemes, sentence.glosses
        return getattr(sentence, column) if column.islower() else sentence.cells(column)

    return digest([[cells(sentence, column) for column in columns] for sentence in sentences])


def sentences_input(sentences: Iterable[Sentence], columns: Columns) -> Input:
    return Input(sha256=sentences_hash(sentences, columns))


def result_input(path: Path) -> Input:
    return Input(sha256=result_hash(path))


def source_input(source: Source, entry: Corpus | Text | Vectors) -> Input:
    try:
        paths = entry.files()
        if isinstance(entry, Vectors):  # gensim keeps large arrays beside a model
            for model in list(paths.values()):
                paths |= {a.name: a for a in model.parent.glob(f"{glob.escape(model.name)}.*.npy")}
        files = {name: file_hash(path) for name, path in paths.items()}
        formats = filter(None, map(format_named_by, paths.values()))
        for plugin in plugins.behind(plugins.addition("format", each.name) for each in formats):
            files |= plugin.hashes
    except InputError:
        files = {}
    return files_input(files, place_of(source))


def files_input(files: dict[str, str], place: str) -> Input:
    """Names count only among several files, where they decide the order and may name a part."""
    if len(files) == 1:
        return Input(sha256=next(iter(files.values())), place=place)
    return Input(sha256=digest(files) if files else None, place=place, files=files)


def plugin_inputs(used: Iterable[Plugin]) -> dict[str, Input]:
    return {f"plug-in {each.name}": files_input(each.hashes, "") for each in used}


def members_input(parts: Sequence[Input]) -> Input:
    hashes = [part.sha256 for part in parts]
    return UNKNOWN if None in hashes else Input(sha256=digest(hashes))


def encoder_input(source: Source) -> Input:
    return files_input(pretrained_hashes(Path(source.location)), place_of(source))


def own_file_input(path: Path) -> Input:
    """Running a folder of code leaves caches in it, which determine nothing."""
    if path.is_file():
        return files_input({path.name: file_hash(path)}, str(path))
    # Unlike Path's own, this glob follows links, and leaves out hidden files.
    names = glob.glob("**", root_dir=path, recursive=True) if path.is_dir() else []  # noqa: PTH207
    files = [path / name for name in names if "__pycache__" not in name and (path / name).is_file()]
    return files_input(file_hashes(files, path), str(path))


def model_input(folder: Path) -> Input:
    """Its run's record stands as its place, which tells which one it was if it is deleted."""
    parts = ModelFolder(folder).parts
    files = [file for part in parts for file in (part, *files_under(part)) if file.is_file()]
    record = RunFolder(folder.parent).record
    return files_input(file_hashes(files, folder), result_hash(record) if record.exists() else "")


def result_hash(path: Path) -> str:
    if path != RunFolder(path.parent).record:
        return file_hash(path)
    try:
        lines = path.read_bytes().split(b"\n")
        record = json.loads(b"".join(line for line in lines if not line.startswith(_HISTORY)))
        return digest([record[key] for key in _RUN_IDENTITY])
    except (ValueError, KeyError, TypeError):
        return file_hash(path)


def provenance_of(
    fingerprint: Fingerprint, results: Iterable[Path], assumed: Sequence[str] = ()
) -> Provenance:
    hashes = {path.name: result_hash(path) for path in results}
    return Provenance(fingerprint=fingerprint, results=hashes, assumed=list(assumed))


def write_provenance(fingerprint: Fingerprint, *results: Path) -> None:
    """A job's last act. The provenance goes beside the first result."""
    provenance_of(fingerprint, results).write(provenance_file(results[0]))
