"""What one training reads, checked before any model is built."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from depspectrum.config.settings import ParserSettings
from depspectrum.config.treebanks import Partial, RootCount
from depspectrum.data.checks import check_parsable
from depspectrum.data.conllu_files import read_sentences
from depspectrum.data.sentences import Sentence
from depspectrum.data.unannotated import Unannotated
from depspectrum.data.vectors import WordVectors
from depspectrum.tasks import require_same_task, require_task, task_of

log = logging.getLogger(__name__)

USUAL_REPEATS = 0.1  # the share of dev's words in short sentences that recur, at most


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
    ) -> Self:
        task, need_tags = task_of(settings), settings.inputs.tags == "gold"
        for path in filter(None, (train, dev)):
            require_task(path, task)
        require_same_task(train, dev or train)

        def usable(path: Path) -> list[Sentence]:
            return task.usable(task.read([path], trees), path, need_tags, partial, root_count)[0]

        data = cls(usable(train), usable(dev) if dev else [])._checked(train, dev, settings)
        trained_on = {sentence.wording for sentence in data.train}
        repeats = [sentence for sentence in data.dev if sentence.wording in trained_on]
        if sum(map(len, repeats)) > USUAL_REPEATS * sum(map(len, data.dev)):
            log.warning(
                "%s: %d of %d sentences are also in %s, so dev scores and confidences will be too "
                "high. Keep the two apart.",
                *(dev, len(repeats), len(data.dev), train),
            )
        return data

    @classmethod
    def from_split(
        cls,
        train: Path,
        dev: Path,
        settings: ParserSettings,
        vectors: Path | None,
        text: Path | None = None,
    ) -> Self:
        """A split's sentences have been chosen and sifted already."""
        loaded = WordVectors.load(vectors) if vectors else None
        parts = list(read_sentences(train)), list(read_sentences(dev))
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
        if may_be_empty and not any(task.gold(task.count(with_itself, task.rule()))):
            log.warning("%s has no %s to score, so the last epoch is kept", dev, task.terms.scored)
            return replace(self, dev=[])
        return self
