"""What one training reads, checked before any model is built."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from depspectrum.common.errors import InputError
from depspectrum.common.wording import plural
from depspectrum.config.settings import ParserSettings
from depspectrum.config.treebanks import Partial, RootCount
from depspectrum.data.checks import check_parsable
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.data.leaks import copies_in, unseen, without_copies
from depspectrum.data.raw_text import HeldOut, Unannotated
from depspectrum.data.sentences import Sentence
from depspectrum.data.splits import UNNAMED, by_own_part, sample
from depspectrum.data.vectors.trimming import WordVectors
from depspectrum.storage.paths import TARGETS, DataFolder
from depspectrum.storage.records import Manifest
from depspectrum.tasks import require_same_task, require_task, task_of
from depspectrum.tasks.columns import without_trees

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScoredOn:
    """What a training will be scored on, beside its dev set. No model is given this."""

    test: Sequence[Sentence] = ()
    targets: Sequence[Sentence] = ()  # of other treebanks
    is_own_split: bool = False  # the one case in which train may hold copies of dev and test

    @classmethod
    def in_split(cls, data: DataFolder, test: Path | None = None) -> Self:
        parts = (test or data.part("test"), data.part(TARGETS))
        sentences = [list(read_sentences(path)) if path.exists() else [] for path in parts]
        is_own = data.manifest.exists() and Manifest.read(data.manifest).is_own_split
        return cls(sentences[0], sentences[1], is_own)


@dataclass(frozen=True)
class TrainingData:
    train: list[Sentence]
    dev: list[Sentence]  # with none, the last epoch is kept
    vectors: WordVectors | None = None
    text: Unannotated | None = None

    @classmethod
    def from_user(
        cls,
        train: Path,
        dev: Path | None,
        settings: ParserSettings,
        partial: Partial,
        trees: Sequence[str],
        root_count: RootCount = "one",
        trained_on_before: Collection[str] = (),
        label_column: int | None = None,
        tiers: Sequence[str] = (),
    ) -> tuple[Self, ScoredOn]:
        """There are test sentences if `train` is a folder that has its own split."""
        task = task_of(settings).reading(label_column).with_tiers(tiers)
        need_tags = settings.inputs.tags == "gold"
        for path in filter(None, (train, dev)):
            require_task(path, task)
        require_same_task(train, dev or train)

        read = list(task.read([train], trees))
        further = without_trees(read, settings.auxiliary_targets)
        places = {(each.file, each.first_line) for each in further}
        rest = [each for each in read if (each.file, each.first_line) not in places]
        if further and not rest:
            raise InputError(
                f"{train} has no tree. Train glosser on it, or give a folder that has trees too."
            )
        if further:
            log.info(
                "%s without a tree will teach the other columns", plural(len(further), "sentence")
            )
        learnt = task.usable(rest, train, need_tags, partial, root_count)[0]
        learnt, own_dev, test = _own_parts([*learnt, *further], train)
        own_dev, test = ([x for x in part if x.has_arcs or not further] for part in (own_dev, test))
        given = own_dev
        if dev:
            given = task.usable(task.read([dev], trees), dev, need_tags, partial, root_count)[0]
        new = without_copies(given, test)
        if settings.scores_dev:
            new = unseen(without_copies(new, learnt), trained_on_before)
        if len(new) < len(given):
            cause = f"{len(given) - len(new)} of its {len(given)} dev sentences are trained on"
            if not new:
                raise InputError(f"{dev or train}: {cause}. Give others, or leave out --dev.")
            log.warning("%s: %s, and are left out of dev", dev or train, cause)
        return cls(learnt, new)._checked(train, dev or train, settings), ScoredOn(test)

    def require_unseen(
        self, scored: ScoredOn, settings: ParserSettings, trained_on_before: Collection[str]
    ) -> None:
        """The check that every training passes: it learns from nothing that it is scored on."""
        copies = copies_in([*self.train, *self.dev], scored.targets)
        if not scored.is_own_split:
            copies += copies_in(self.dev, self.train) if settings.scores_dev else []
            copies += copies_in(scored.test, [*self.train, *self.dev])
            # A source that could not be kept apart from its target is reported, and not ranked.
            if not settings.few_shot:
                copies += without_copies(scored.test, unseen(scored.test, trained_on_before))
        if copies:
            raise InputError(
                f"{copies[0].place}: a model would learn from this sentence, and be scored on it. "
                f"It is one of {len(copies):,}. Keep the two sets apart."
            )
        if self.text:
            held_out = HeldOut([*self.dev, *scored.test, *scored.targets])
            if line := next(filter(held_out.overlaps, self.text.lines), None):
                raise InputError(f"the unannotated text has a scored sentence: {line[:200]}")

    def holding_out(self, sentences: Sequence[Sentence]) -> Self:
        """Without these in its training sentences or its text."""
        text = self.text and self.text.without(sentences)
        return replace(self, train=without_copies(self.train, sentences), text=text)

    @classmethod
    def from_split(
        cls,
        train: Path,
        dev: Path,
        settings: ParserSettings,
        vectors: Path | None,
        text: Path | None = None,
        sample_size: int | None = None,
        seed: int | None = None,
    ) -> Self:
        """A split's sentences have been sifted already. A sample of them is drawn by `seed`."""
        loaded = WordVectors.load(vectors) if vectors else None
        parts = list(read_sentences(train)), list(read_sentences(dev))
        if sample_size:
            parts = sample(parts[0], sample_size, seed), parts[1]
        data = cls(*parts, loaded, Unannotated.read(text) if text else None)
        return data._checked(train, dev, settings)

    def _checked(self, train: Path, dev: Path | None, settings: ParserSettings) -> Self:
        inputs, task = settings.inputs, task_of(settings)
        check_parsable(self.train, train, inputs)
        check_parsable(self.dev, dev, inputs)
        if not settings.few_shot:  # which knows its tags and labels already
            task.require_learnable(self.train, train, settings)
        with_itself = zip(self.dev, self.dev, strict=True)
        may_be_empty = self.dev and task.main_metric.is_f1
        if may_be_empty and not any(
            task.gold(task.count(with_itself, task.rule(), only_main=True))
        ):
            log.warning("%s has no %s to score, so the last epoch is kept", dev, task.terms.scored)
            return replace(self, dev=[])
        return self


def _own_parts(sentences: list[Sentence], source: Path) -> tuple[list[Sentence], ...]:
    """Train, dev and test. A folder's files may be named for them, and otherwise all are train."""
    parts = by_own_part(sentences, {})
    dev, test = parts.get("dev", []), parts.get("test", [])
    if "train" not in parts or not (dev or test):
        return sentences, [], []
    log.info("%s has its own split, so its dev and test files are not trained on", source)
    others = without_copies(parts.get(UNNAMED, []), [*parts["train"], *dev])
    return without_copies([*parts["train"], *others], test), dev, test
