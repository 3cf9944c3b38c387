"""What one training reads, checked before any model is built."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from depspectrum.config.settings import ParserSettings
from depspectrum.config.treebanks import Partial, RootCount
from depspectrum.data.checks import check_parsable
from depspectrum.data.conllu_files import read_sentences
from depspectrum.data.roots import roots_of
from depspectrum.data.sentences import Sentence
from depspectrum.data.treebank import read_treebank
from depspectrum.data.usable import usable_sentences
from depspectrum.data.vectors import WordVectors
from depspectrum.errors import InputError

log = logging.getLogger(__name__)

USUAL_REPEATS = 0.1  # the share of dev's words in short sentences that recur, at most


@dataclass(frozen=True)
class TrainingData:
    train: list[Sentence]
    dev: list[Sentence]  # with none, the last epoch is kept
    vectors: WordVectors | None = None

    @classmethod
    def from_user(
        cls,
        train: Path,
        dev: Path,
        settings: ParserSettings,
        partial: Partial,
        trees: Sequence[str],
        root_count: RootCount = "one",
    ) -> Self:
        need_tags = settings.inputs.tags == "gold"
        parts = (
            usable_sentences(read_treebank([path], trees), path, need_tags, partial, root_count)[0]
            for path in (train, dev)
        )
        data = cls(next(parts), next(parts))._checked(train, dev, settings)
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
        cls, train: Path, dev: Path, settings: ParserSettings, vectors: Path | None
    ) -> Self:
        """A split's sentences have been chosen and sifted already."""
        loaded = WordVectors.load(vectors) if vectors else None
        data = cls(list(read_sentences(train)), list(read_sentences(dev)), loaded)
        return data._checked(train, dev, settings)

    def _checked(self, train: Path, dev: Path, settings: ParserSettings) -> Self:
        inputs = settings.inputs
        check_parsable(self.train, train, inputs)
        check_parsable(self.dev, dev, inputs)
        if settings.few_shot:  # it knows its tags and labels already
            return self
        if inputs.tags == "predicted" and not any(any(s.tags) for s in self.train):
            raise InputError(
                f"{train} has no UPOS tags for the tagger to learn. Tag some sentences, or "
                "train a new model with `--set inputs.tags=none`."
            )
        if max(map(len, self.train)) == 1:
            raise InputError(f"{train} has only one-word sentences, so there is no arc to learn")
        roots, labels = roots_of(self.train), {x for s in self.train for x in s.labels if x}
        if not all(any(roots.allows(x, at_root) for x in labels) for at_root in (True, False)):
            raise InputError(f"{train} needs a root label and another label. Complete some trees.")
        return self
