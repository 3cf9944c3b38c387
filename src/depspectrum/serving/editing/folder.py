"""An annotator's folder: a CoNLL-U file for each input, and the model that has learnt from them."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import COMPRESSED, files_under
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.formats.conllu import write_sentences
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.model_lines import FURTHER
from depspectrum.data.marks import KEPT, REVIEWED, marked, peoples_part
from depspectrum.data.sentences import Sentence
from depspectrum.models.annotating.batches import ready_for_upload
from depspectrum.models.annotating.documents import Document, Reading
from depspectrum.serving.editing.review import BEFORE, fault_in
from depspectrum.storage.files import atomic, scratch_folder
from depspectrum.storage.hashes import digest, file_hash
from depspectrum.storage.records import Record, Roots, Value
from depspectrum.tasks.task import Task

log = logging.getLogger(__name__)

MAX_SENTENCES = 20_000  # in a file, which is written whole at every change
PASSAGE = "passage"  # the comment that says where a sentence stands in interlinear text


class Origin(Value):
    name: str  # of the input
    sha256: str
    source: str  # the name of the file in it
    options: list[str] | None = None  # its tiers, if it can be written back
    column: str | None = None


class Round(Value):
    """One training, and its test on sentences that neither model had seen."""

    accepted: int
    held_out: int
    before: float | None  # the score of the model in use
    after: float

    @property
    def took_over(self) -> bool:
        return self.before is None or self.after >= self.before


class Annotation(Record):
    files: dict[str, Origin] = {}  # by the name of the CoNLL-U  # noqa: RUF012
    start: str | None = None  # the model folder that was given
    start_hash: str | None = None
    rounds: list[Round] = []  # since then  # noqa: RUF012


@dataclass(frozen=True)
class AnnotationFolder:
    path: Path

    @classmethod
    def for_inputs(cls, inputs: Sequence[Path], out: Path | None) -> "AnnotationFolder":
        """An input may be such a folder, or a file of it."""
        usual = [cls(x.with_name(f"{_stem(x)}.annotated")) for x in map(Path.absolute, inputs)]
        places = (*(cls(x) for each in inputs for x in (each, each.parent)), *usual)
        folder = cls(out) if out else next((x for x in places if x.state.exists()), usual[0])
        is_new = not folder.state.exists()
        if is_new and (
            folder.path.is_file() or any(x.name[0] != "." for x in folder.path.glob("*"))
        ):
            raise InputError(f"{folder.path} holds other files. Give a new folder as --out.")
        if is_new and any(folder.path.resolve().is_relative_to(x.resolve()) for x in inputs):
            raise InputError(f"{folder.path} is in the input, which it would join. Change --out.")
        return folder

    @property
    def hidden(self) -> Path:
        return self.path / ".annotate"

    @property
    def state(self) -> Path:
        return self.hidden / "annotation.json"

    @property
    def model(self) -> Path:
        return self.path / "model"

    def record(self) -> Annotation:
        return Annotation.read(self.state) if self.state.exists() else Annotation()

    def update(self, **values: object) -> None:
        self.record().model_copy(update=values).write(self.state)

    def model_in_use(self) -> Path | None:
        record = self.record()
        if any(each.took_over for each in record.rounds) and self.model.is_dir():
            return self.model
        return Path(record.start) if record.start else None

    def take_in(
        self, path: Path, task: Task, roots: Roots, trees: Sequence[str], reading: Reading
    ) -> dict[str, list[Sentence]]:
        """The files that it adds, unless it has had this input before."""
        files, name = self.record().files, path.resolve().name
        if self.path.resolve() == path.resolve().parent and name not in files:
            raise InputError(f"{path} is among your results. Move it out of {self.path} first.")
        if self.path.resolve() in (path.resolve(), path.resolve().parent):
            return {}
        is_folder = path.is_dir()
        sha256 = digest(list(map(file_hash, files_under(path)))) if is_folder else file_hash(path)
        earlier = {own: x for own, x in files.items() if x.name == name}
        if not is_folder and any(x.sha256 != sha256 for x in earlier.values()):
            raise InputError(
                f"{path} is not the {name} that {self.path} was begun with. To go on with that "
                f"work, run `depspectrum annotate {self.path}`. To add this file, rename it."
            )
        if earlier and all(
            x.sha256 == sha256 and (self.path / own).exists() for own, x in earlier.items()
        ):
            return {}
        document, added = Document.at(path, task, trees, reading), dict[str, list[Sentence]]()
        if not (sources := _by_source(document)):
            raise InputError(f"{path} has no sentence")
        known = {x.source: own for own, x in files.items()}
        for source, sentences in sources.items():
            taken = [*files, *(each.name for each in self.path.iterdir())]
            own = known.get(source.name) or _free_name(_stem(source), taken)
            if (self.path / own).exists():
                if files[own].name == name:
                    files[own] = files[own].model_copy(update={"sha256": sha256})
                log.info("%s is in %s already. To add it anew, rename it.", source.name, self.path)
                continue
            is_interlinear = bool(document.format.read_passages)
            added[own] = list(
                ready_for_upload([_taken_in(x, task, roots, is_interlinear) for x in sentences])
            )
            options = list(reading.tiers) if is_interlinear else None
            files[own] = Origin(
                name=name, sha256=sha256, source=source.name, options=options, column=reading.column
            )
            if is_interlinear:
                with atomic(self.hidden / "sources" / own / source.name) as copy:
                    shutil.copyfile(source, copy)
        self.update(files=files)
        for own, sentences in added.items():
            write_sentences(self.path / own, sentences)
        return added

    def source_of(self, name: str) -> Path | None:
        """Our copy of the interlinear text that a file was made from."""
        return next((self.hidden / "sources" / name).glob("[!.]*"), None)

    def exported(
        self, name: str, sentences: Iterable[Sentence], as_conllu: bool = False
    ) -> tuple[str, bytes]:
        """In the format that it came from, or else as CoNLL-U."""
        if as_conllu or not (source := self.source_of(name)):
            return name, "".join(map(str, sentences)).encode()
        origin, file = self.record().files[name], InputFile(source)
        numbered = ((x, x.comment(PASSAGE) or "") for x in sentences)
        placed = [replace(x, first_line=int(line)) for x, line in numbered if line.isdecimal()]
        options = ReadOptions(tiers=origin.options or (), column=origin.column)
        write = Reading(tiers=options.tiers, column=options.column).format_for(file).write
        assert write
        with scratch_folder() as scratch:
            write(scratch / "export", placed, file, options)
            return f"{_stem(source)}_annotated{file.suffix}", (scratch / "export").read_bytes()


def _by_source(document: Document) -> dict[Path, list[Sentence]]:
    def source(sentence: Sentence) -> Path:
        return (
            Path(sentence.sample or sentence.file) if document.has_samples else document.file.path
        )

    found: dict[Path, list[Sentence]] = {}
    for path, sentences in groupby((x for x in document if x.is_sentence), source):
        for sentence in sentences:
            found.setdefault(path, []).append(sentence)
            if len(found[path]) > MAX_SENTENCES:
                raise InputError(f"{path} has over {MAX_SENTENCES:,} sentences. Split it.")
    return found


def _taken_in(sentence: Sentence, task: Task, roots: Roots, is_interlinear: bool) -> Sentence:
    """Whatever showed that its cells are a parser's becomes our mark."""
    sentence = sentence.in_ten_columns()
    own = peoples_part(sentence)
    if own is not sentence or sentence.as_saved:
        whole = (sentence.as_saved or sentence).in_ten_columns()
        sentence = marked(whole, own, FURTHER).with_comments({KEPT: None, REVIEWED: None})
    elif any(task.answers(own)) and task.is_complete(own) and not fault_in(own, task, roots):
        sentence = sentence.with_comments({REVIEWED: BEFORE, KEPT: None})
    elif sentence.comment(REVIEWED):
        sentence = sentence.with_comments({REVIEWED: None})
    return (
        sentence.with_comments({PASSAGE: str(sentence.first_line)}) if is_interlinear else sentence
    )


def _stem(path: Path) -> str:
    return Path(path.stem if path.suffix.lower() in COMPRESSED else path.name).stem.lstrip(".")


def _free_name(stem: str, taken: Iterable[str]) -> str:
    names = (f"{stem}{f'_{n}' if n > 1 else ''}.conllu" for n in range(1, 10**6))
    folded = {name.casefold() for name in taken}
    return next(name for name in names if name.casefold() not in folded)
