"""Everything that a person can do to the sentences of their folder."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Literal, NamedTuple

from depspectrum.common.errors import InputError
from depspectrum.data.sentences import Sentence
from depspectrum.data.trees import roots_of
from depspectrum.serving.editing import cells, cutting, review
from depspectrum.serving.editing.folder import AnnotationFolder
from depspectrum.serving.editing.learning import Learning
from depspectrum.serving.editing.proposals import Memory, proposed
from depspectrum.serving.editing.sheet import Sheet
from depspectrum.storage.records import Roots
from depspectrum.tasks.task import Task

_UNDONE = 500  # changes that can be taken back

Cut = Literal["split word", "join words", "split sentence", "join sentences"]


class Place(NamedTuple):
    file: int
    name: str


class UnsoundError(InputError):
    def __init__(self, word: int, message: str) -> None:
        super().__init__(message)
        self.word = word


class _Change(NamedTuple):
    file: int
    before: Sequence[Sentence]
    after: Sequence[str]


class Editor:
    """It is not safe for threads, so its app calls it from one."""

    def __init__(
        self,
        folder: AnnotationFolder,
        task: Task,
        at_hand: Mapping[str, list[Sentence]],
        trusted: bool = False,
    ) -> None:
        self.folder, self.task = folder, task
        paths = (folder.path / name for name in folder.record().files)
        self.sheets = [Sheet(x, folder.hidden, at_hand.get(x.name)) for x in paths if x.exists()]
        self.done = self._find_done()
        self.learning = Learning(folder, trusted, len(self.done))
        self.revision = 0  # rises when the list of sentences changes
        self._changes = deque[_Change](maxlen=_UNDONE)

    def places(self) -> Iterator[tuple[Place, Sentence]]:
        for number, sheet in enumerate(self.sheets):
            for name, sentence in sheet.sentences.items():
                yield Place(number, name), sentence

    def refresh(self) -> None:
        """Before anything else is done."""
        for sheet in self.sheets:
            if sheet.take_outside_changes():
                self.done, self.revision = self._find_done(), self.revision + 1
                self._changes.clear()
                self._forget()
        self.learning.load()
        self.learning.train_if_due(len(self.done))

    def at(self, place: Place) -> Sentence:
        if not (
            0 <= place.file < len(self.sheets) and place.name in self.sheets[place.file].sentences
        ):
            raise InputError("That sentence is no longer there.")
        return self.sheets[place.file].sentences[place.name]

    def open(self, place: Place) -> Sentence:
        """With the newest model's answers. They are saved, so that what is accepted was seen."""
        sentence = self.at(place)
        if sentence.malformed:
            return sentence
        fresh = self._proposed(review.own_cells(sentence), sentence)
        if review.is_done(sentence):
            for key, chances in fresh.confidences.items():
                sentence = sentence.with_confidences(key, chances)
            return sentence
        if fresh.lines != sentence.lines:
            self.sheets[place.file].replace([place.name], [fresh])
        return fresh

    def set_head(self, place: Place, word: int, head: int) -> Sentence:
        shown = self._editable(place, word)
        own = cells.with_head(review.own_cells(shown), word, head, self.roots)
        return self._change(place, [self._proposed(review.corrected(own), shown)])

    def set_cell(self, place: Place, word: int, column: str, typed: str) -> Sentence:
        shown = self._editable(place, word)
        own = cells.with_cell(review.own_cells(shown), shown, word, column, typed, self.roots)
        return self._change(place, [self._proposed(review.corrected(own), shown)])

    def set_note(self, place: Place, typed: str) -> Sentence:
        self._change(
            place,
            [self._editable(place).with_comments({review.NOTE: " ".join(typed.split()) or None})],
        )
        return self.open(place)

    def cut(self, place: Place, kind: Cut, word: int, typed: str = "") -> Sentence:
        own = review.corrected(review.own_cells(self._editable(place, word)))
        names, also = list(self.sheets[place.file].sentences), list[str]()
        match kind:
            case "split word":
                new = [cutting.split_word(own, word, typed)]
            case "join words":
                new = [cutting.join_words(own, word)]
            case "split sentence":
                free = (f"{place.name}-{n}" for n in count(2) if f"{place.name}-{n}" not in names)
                new = cutting.split_sentence(own, word, next(free))
            case "join sentences":
                if not (also := names[names.index(place.name) + 1 :][:1]):
                    raise InputError("There is no sentence after this one in its file.")
                following = self._editable(Place(place.file, also[0]))
                new = [cutting.join_sentences(own, review.own_cells(following))]
        return self._change(place, [self._proposed(each, None) for each in new], also)

    def accept(self, place: Place) -> Place | None:
        """The next one that is not done."""
        sentence = self.at(place)
        if fault := review.fault_in(sentence, self.task, self.roots):
            raise UnsoundError(*fault)
        if place not in self.done:
            self.memory.add(self._change(place, [review.accepted(sentence, self.task)]))
            self.learning.train_if_due(len(self.done))
        return self.next_to_do(place)

    def next_to_do(self, after: Place | None = None) -> Place | None:
        places = [
            place for place, sentence in self.places() if place == after or not sentence.malformed
        ]
        start = places.index(after) + 1 if after else 0
        return next((x for x in (*places[start:], *places[:start]) if x not in self.done), None)

    def undo(self) -> Place:
        if not self._changes:
            raise InputError("There is nothing to undo.")
        file, before, after = self._changes[-1]
        self._replace(file, after, before)
        self._changes.pop()
        return Place(file, after[0])

    @cached_property
    def memory(self) -> Memory:
        return Memory(sorted(self.done.values(), key=lambda each: review.accepted_at(each) or ""))

    @property
    def roots(self) -> Roots:
        parser = self.learning.parser
        return parser._engine.roots if parser else self._roots_of_the_trees

    @cached_property
    def _roots_of_the_trees(self) -> Roots:
        return roots_of(self.done.values())

    def _proposed(self, own: Sentence, shown: Sentence | None) -> Sentence:
        return proposed(own, shown, self.learning.parser, self.memory)

    def _editable(self, place: Place, word: int = 1) -> Sentence:
        if (sentence := self.at(place)).malformed:
            raise InputError("This sentence is not valid CoNLL-U. Mend it in a text editor.")
        if not 1 <= word <= len(sentence):
            raise InputError("That word is no longer there.")
        return sentence

    def _change(self, place: Place, new: Sequence[Sentence], also: Sequence[str] = ()) -> Sentence:
        names = [place.name, *also]
        before = [self.at(Place(place.file, name)) for name in names]
        self._replace(place.file, names, new)
        self._changes.append(_Change(place.file, before, [each.sent_id or "" for each in new]))
        return new[0]

    def _replace(self, file: int, names: Sequence[str], new: Sequence[Sentence]) -> None:
        def listed(sentences: Sequence[Sentence]) -> list[object]:
            return [(x.text, review.is_done(x), x.comment(review.NOTE)) for x in sentences]

        old = [self.at(Place(file, name)) for name in names]
        self.sheets[file].replace(names, new)
        self.revision += listed(old) != listed(new)
        if [name for name in names if self.done.pop(Place(file, name), None)]:
            self._forget()
        self.done |= {Place(file, x.sent_id or ""): x for x in new if review.is_done(x)}

    def _forget(self) -> None:
        vars(self).pop("memory", None)

    def _find_done(self) -> dict[Place, Sentence]:
        return {place: sentence for place, sentence in self.places() if review.is_done(sentence)}
