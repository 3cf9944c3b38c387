"""The treebanks on which recipes for small data are compared, and how each is divided."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from depspectrum.data.sentences import Sentence
from depspectrum.data.treebank import read_treebank
from depspectrum.tasks import PARSING

CHOSEN_ON = ("UD_Wolof-WTB", "SUD_Naija-NSC", "SUD_Hausa-SouthernAutogramm")
LEFT_OUT = ("UD_Bambara-CRB", "SUD_French-Rhapsodie")
# Languages that XLM-R knows. The released parts are kept, since published scores are on them.
KNOWN = ("UD_Afrikaans-AfriBooms", "SUD_French-GSD", "UD_Marathi-UFAL", "UD_Turkish-IMST")
# The folders of MasakhaNER 2.0 whose spelling is near enough to a treebank's.
NEWS = {"UD_Wolof-WTB": "wol", "UD_Bambara-CRB": "bam"}
HELD_OUT = 450  # sentences in each of dev and test, or a fifth of the treebank


@dataclass(frozen=True)
class Sample:
    name: str
    pool: list[Sentence]  # a training set is its first so many
    dev: list[Sentence]
    test: list[Sentence]

    @classmethod
    def shuffled(cls, treebank: Path) -> Self:
        """A treebank that is left out of all choices has no dev set."""
        if treebank.name in KNOWN and any(treebank.glob("*-train.conllu")):
            whole = cls.as_released(treebank)
            pool = random.Random(0).sample(whole.pool, len(whole.pool))
            return cls(whole.name, pool, whole.dev[:HELD_OUT], whole.test)
        sentences = list({each.wording: each for each in _trees(treebank)}.values())
        random.Random(0).shuffle(sentences)
        size = min(HELD_OUT, len(sentences) // 5)
        end = 2 * size if treebank.name in CHOSEN_ON + KNOWN else size
        return cls(treebank.name, sentences[end:], sentences[size:end], sentences[:size])

    @classmethod
    def as_released(cls, treebank: Path) -> Self:
        files = (next(treebank.glob(f"*-{part}.conllu")) for part in ("train", "dev", "test"))
        return cls(treebank.name, *map(_trees, files))

    def text(self, annotated: int, masakhaner: Path | None) -> list[str]:
        """A sentence a line: the rest of the pool without its annotation, and any news."""
        lines = [sentence.surface for sentence in self.pool[annotated:]]
        if masakhaner and self.name in NEWS:
            for path in sorted((masakhaner / NEWS[self.name]).glob("*.txt")):
                blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
                lines += (" ".join(row.split()[0] for row in x.strip().split("\n")) for x in blocks)
        return lines


def _trees(path: Path) -> list[Sentence]:
    return PARSING.usable(read_treebank([path]), path)[0]
