"""What one training reads, checked before any model is built."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from depspectrum.config.parsers import Inputs
from depspectrum.data.checks import check_parsable, usable_sentences
from depspectrum.data.sentences import Sentence, read_sentences
from depspectrum.data.splits import describe
from depspectrum.data.vectors import WordVectors
from depspectrum.errors import InputError
from depspectrum.records import DataFile


@dataclass(frozen=True)
class TrainingData:
    train: list[Sentence]
    dev: list[Sentence]
    train_file: DataFile
    dev_file: DataFile
    vectors: WordVectors | None

    @classmethod
    def read(cls, train: Path, dev: Path, inputs: Inputs, vectors: WordVectors | None) -> Self:
        need_tags = inputs.tags == "gold"
        training, _ = usable_sentences(read_sentences(train), train, need_tags)
        held_out, _ = usable_sentences(read_sentences(dev), dev, need_tags)
        check_parsable(training, train, inputs)
        check_parsable(held_out, dev, inputs)
        if inputs.tags == "predicted" and not any(any(s.tags) for s in training):
            raise InputError(
                f"{train} has no UPOS tags for the tagger to learn. Use `--set inputs.tags=none`."
            )
        if max(map(len, training)) == 1:
            raise InputError(f"{train} has only one-word sentences, so there is no arc to learn")
        return cls(training, held_out, describe(training, train), describe(held_out, dev), vectors)
