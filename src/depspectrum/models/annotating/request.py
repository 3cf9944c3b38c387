"""What `parse` is asked to do, checked against all its input before a model is loaded."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from depspectrum.common.errors import InputError
from depspectrum.common.wording import plural
from depspectrum.config.settings import ParserSettings
from depspectrum.data.checks import GAPS, check_parsable
from depspectrum.data.formats.conll2003 import Conll2003
from depspectrum.data.formats.registry import CONLL2003, CONLLU
from depspectrum.data.marks import human_part, peoples_part
from depspectrum.data.sentences import MISC, Sentence
from depspectrum.models.annotating.batches import ready_for_upload
from depspectrum.models.annotating.destination import Destination
from depspectrum.models.annotating.documents import Document, Reading
from depspectrum.models.annotating.streaming import why_left_alone
from depspectrum.storage.records import Problem, Roots
from depspectrum.tasks import task_of

log = logging.getLogger(__name__)

MAX_RANKED_WORDS = 1_000_000  # ranking holds them all in memory
_CONFLICTS_NAMED = 20


@dataclass(frozen=True)
class Asked:
    """The options of `parse` that say what to write."""

    keep: bool = False
    replace: bool = False
    confidence: bool = False
    rank: bool = False
    upload: bool = False

    def require_possible(self, settings: ParserSettings) -> None:
        if self.keep and self.replace:
            raise InputError("`--keep` and `--replace` are opposites. Give one of them.")
        if self.keep or self.confidence or self.rank:
            settings.require(
                "return probabilities", "keep, confidence and rank need a model such as hybrid"
            )


@dataclass
class _LeftAlone:
    count: int = 0
    first: list[Problem] = field(default_factory=list)

    def add(self, problem: Problem | None) -> None:
        self.count += problem is not None
        if problem and len(self.first) < _CONFLICTS_NAMED:
            self.first.append(problem)


class Survey:
    def __init__(self, settings: ParserSettings, roots: Roots, asked: Asked) -> None:
        self.settings, self.task, self.roots, self.asked = settings, task_of(settings), roots, asked
        self.sentences = self.words = 0
        self.peoples_cells = 0  # in the columns that the model predicts
        self.unfinished = 0
        self.has_users = False
        self.malformed, self.conflicts = _LeftAlone(), _LeftAlone()
        self.of_unknown_origin = 0  # trees that may be a parser's, and so are never kept
        self.first_of_unknown_origin = ""

    def note(self, sentence: Sentence) -> Sentence:
        self.sentences += sentence.is_sentence
        self.words += len(sentence)
        if self.asked.rank and self.words > MAX_RANKED_WORDS:
            raise InputError(f"{sentence.file}: over {MAX_RANKED_WORDS:,} words to rank. Split it.")
        self._require_columns(sentence)
        self.has_users |= sentence.comment("user_id") is not None
        own = peoples_part(sentence)
        columns = [getattr(own, name) for name in self.task.answer_columns]
        columns += map(own.cells, self.settings.predicted_columns)
        cells = sum(cell is not None for column in columns for cell in column)
        self.peoples_cells += cells
        self.unfinished += not self.task.is_complete(own)
        has_arcs = any(head is not None for head in self.task.heads(sentence))
        if sentence.unreviewed and has_arcs and human_part(sentence) is None:
            self.of_unknown_origin += 1
            self.first_of_unknown_origin = self.first_of_unknown_origin or sentence.place
        self.malformed.add(why_left_alone(sentence, False, self.roots, self.task))
        may_keep = cells > 0 and not self.asked.replace
        self.conflicts.add(why_left_alone(sentence, may_keep, self.roots, self.task))
        return sentence

    def keeps(self, source: object) -> bool:
        """Partial annotation is completed. With nothing to complete, the input is a test."""
        asked, annotation = self.asked, self.task.terms.annotation
        keep = asked.keep or bool(self.unfinished and self.peoples_cells and not asked.replace)
        cells = plural(self.peoples_cells, "filled cell")
        if keep and "return probabilities" not in self.settings.abilities:
            raise InputError(
                f"{source} is partially annotated, and has {cells}, which this model cannot "
                "keep. Use one such as hybrid, or predict them all again with `--replace`."
            )
        left_alone = self.conflicts if keep else self.malformed
        if left_alone.first and left_alone.count == self.sentences:
            raise InputError(
                f"{left_alone.first[0]}. No tree can contain this, so correct it first."
            )
        for problem in left_alone.first:
            log.warning("%s", problem)
        if left_alone.count:
            log.warning(
                "%d sentences are written unchanged, because they have errors", left_alone.count
            )
        if keep and not asked.keep:
            log.info(
                "%s is partially annotated: keeping %s. For a test, give `--replace`.",
                source,
                cells,
            )
        elif self.peoples_cells and not (keep or asked.replace):
            log.warning(
                "every %s of %s is complete, so this is a test. That file stays as it is. In the "
                "output, the model replaces %s. `--keep` keeps them.",
                *(annotation, source, cells),
            )
        if self.of_unknown_origin and not asked.replace:
            log.warning(
                "%d trees may be a parser's, and are not kept; the first is at %s. "
                "`--trees last` or `--trees parser` keeps that user's.",
                *(self.of_unknown_origin, self.first_of_unknown_origin),
            )
        return keep

    def _require_columns(self, sentence: Sentence) -> None:
        needed = self.task.answer_columns.values()
        for column in (*needed, MISC) if self.asked.confidence or self.asked.rank else needed:
            if column not in sentence.columns:
                raise InputError(
                    f"{sentence.file} has no {column} column for the result. Add one, with _ in "
                    "its cells, and name it in global.columns."
                )


@dataclass(frozen=True)
class ParseRequest:
    """A document that can be parsed as asked. Its options have what the document implies."""

    document: Document
    options: Asked
    destination: Destination | None

    @classmethod
    def checked(
        cls,
        path: Path,
        settings: ParserSettings,
        roots: Roots,
        asked: Asked,
        trees: Sequence[str] = (),
        reading: Reading | None = None,
        destination: Destination | None = None,
    ) -> Self:
        asked.require_possible(settings)
        task, survey = task_of(settings), Survey(settings, roots, asked)
        if asked.upload and not task.has_uploads:
            raise InputError(
                "an upload is of trees, and this model makes none. Leave out --upload."
            )
        document = Document.at(path, task, trees, reading)
        if destination:
            destination.require_room(document, asked.confidence)
        check_parsable(map(survey.note, document), path, settings.inputs)
        keep = survey.keeps(path)
        if keep and document.format is CONLL2003 and task.predicts in CONLL2003.answers:
            _require_labels_to_keep(document)
        # A user_id left on a parser's tree would pass it off as that person's.
        upload = asked.upload or asked.keep or asked.confidence or asked.rank or survey.has_users
        upload |= document.format is not CONLLU or document.has_samples
        if document.format is CONLL2003 and (layout := Conll2003.of(document.file)):
            log.info("%s is read as a word a line, with a blank line after each sentence", path)
            if layout.cells > 2:
                log.warning(
                    "the output has the words and labels, and not the other columns of %s",
                    path,
                )
        options = replace(asked, keep=keep, upload=upload and task.has_uploads)
        return cls(document, options, destination)

    def sentences(self) -> Iterator[Sentence]:
        document = self.document
        files = self.destination.by_file(document, document) if self.destination else []
        for _, sentences in files:
            yield from ready_for_upload(sentences) if self.options.upload else sentences


def _require_labels_to_keep(document: Document) -> None:
    for sentence in filter(len, document):
        checked = document.task.check([sentence], False, "mask", "one")[1]
        if errors := [each for each in checked.problems if each.kind not in GAPS]:
            raise InputError(f"{errors[0]} Keeping the others would lose it.")
