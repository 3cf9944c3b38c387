"""The cells that are predicted beside a tree: which are annotated, and how many are right."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from depspectrum.common.wording import listed, metric_label
from depspectrum.config.base import Rule
from depspectrum.data.marks import copied_part, peoples_part
from depspectrum.data.sentences import (
    FEATS,
    GLOSS,
    LEMMA,
    MAX_WORDS,
    MORPHEME_GLOSSES,
    MORPHEMES,
    UPOS,
    XPOS,
    Sentence,
)
from depspectrum.tasks.metrics import Metric, Pair, count_all

SCORE_NAMES = {LEMMA: "lemmas", XPOS: "xpos", FEATS: "features", GLOSS: "glosses"}
_IN_WORDS = SCORE_NAMES | {XPOS: "XPOS tags", FEATS: "sets of features"}  # in a sentence
NOTHING = "_"


def answers(sentence: Sentence, column: str) -> Sequence[str | None]:
    """None for a cell that has not been done.

    Every word has a lemma, tags and a gloss, so a blank there is a gap. A word may have no
    features, and no other key of MISC, so those are gaps only if the whole sentence has none.
    """
    cells = sentence.cells(column)
    if column in (LEMMA, UPOS, XPOS, GLOSS, MORPHEMES, MORPHEME_GLOSSES) or not any(cells):
        return cells
    return [(in_order(cell) if column == FEATS else cell) if cell else NOTHING for cell in cells]


def taught(sentence: Sentence, column: str) -> Sequence[str | None]:
    """Its `answers`, but for those of typos, which belong to the word that was meant."""
    words = zip(answers(sentence, column), sentence.features, sentence.labels, strict=True)
    return [
        None if label == "goeswith" or "Typo=Yes" in (features or "") else cell
        for cell, features, label in words
    ]


def in_order(features: str) -> str:
    """Sorted without regard to case, as UD's validator wants."""
    return "|".join(sorted(features.split("|"), key=str.lower))


def annotated(sentences: Sequence[Sentence], columns: Iterable[str]) -> list[str]:
    return [name for name in columns if any(any(each.cells(name)) for each in sentences)]


def without_trees(sentences: Iterable[Sentence], columns: Sequence[str]) -> list[Sentence]:
    """Those in which people have filled in some of these columns or tags, and no arc."""
    own = (peoples_part(x) for x in sentences if columns and 0 < len(x) <= MAX_WORDS)
    bare = (x for x in own if not (x.has_arcs or any(x.labels)))
    return [replace(x, unreviewed=False) for x in bare if annotated([x], (UPOS, *columns))]


def blanked(sentence: Sentence, columns: Iterable[str]) -> Sentence:
    for column in columns:
        sentence = sentence.with_cells(column, [None] * len(sentence))
    return sentence


def count_tags(gold: Sentence, predicted: Sentence, rule: Rule) -> dict[str, int]:
    right = [a == b for a, b in zip(gold.tags, predicted.tags, strict=True) if a]
    return {"tags": len(right), "tagged": sum(right)}


def column_metric(column: str) -> Metric:
    def count(gold: Sentence, predicted: Sentence) -> tuple[int, int]:
        if gold.unreviewed or not any(expected := answers(gold, column)):
            return 0, 0
        cells = zip(expected, answers(predicted, column), strict=True)
        right = [a == (b or NOTHING) for a, b in cells if a]
        return sum(right), len(right)

    name = SCORE_NAMES.get(column, column)
    return Metric.share(name, f"{metric_label(name)} right", count, needs=(column,))


class PredictedColumns:
    """Finds which columns of a parse are the model's own, as its sentences pass."""

    def __init__(self) -> None:
        self.annotated: set[str] = set()  # in the gold
        self.filled: set[str] = set()  # in the parse
        self.kept: set[str] = set()  # as the marks show
        self.differing: set[str] = set()  # from the gold, which is all that tells without marks
        self.trees_differ = self.is_marked = False

    def watching(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        for gold, parsed in pairs:
            if not gold.unreviewed:
                self._add(gold, parsed)
            yield gold, parsed

    def __call__(self, column: str) -> bool:
        return column not in self.copied | (self.annotated - self.filled)

    @property
    def copied(self) -> set[str]:
        """A model leaves alone what it does not predict, so these still have the gold cells."""
        if self.is_marked:
            return self.kept
        return self.filled - self.differing if self.trees_differ else set()

    def add_alone(self, parsed: Sentence, annotated_in_gold: set[str]) -> None:
        """For a parse that has other words than the gold."""
        self._add_marks(parsed)
        self.annotated |= annotated_in_gold
        self.filled.update(annotated([parsed], SCORE_NAMES))

    def _add_marks(self, parsed: Sentence) -> None:
        if part := copied_part(parsed):
            self.is_marked = True
            self.kept.update(x for x in (UPOS, *SCORE_NAMES) if any(part.cells(x)))

    def _add(self, gold: Sentence, parsed: Sentence) -> None:
        self.trees_differ |= gold.annotation != parsed.annotation
        self._add_marks(parsed)
        for column in SCORE_NAMES:
            if any(expected := answers(gold, column)):
                found = answers(parsed, column)
                self.annotated.add(column)
                self.differing |= {column} if found != expected else set()
                self.filled |= {column} if any(found) else set()


def column_percentages(pairs: Sequence[Pair], columns: Iterable[str]) -> dict[str, float]:
    """Of the columns that both sides have."""
    metrics = {x: column_metric(x) for x in annotated([parsed for _, parsed in pairs], columns)}
    counts = count_all(metrics.values(), pairs, "strict")
    return {x: score for x, metric in metrics.items() if (score := metric.of(counts)) is not None}


def percentages_in_words(percentages: Mapping[str, float]) -> str:
    names = {column: _IN_WORDS.get(column, f"{column} values") for column in percentages}
    return listed(f"{share:.0f}% of {names[column]}" for column, share in percentages.items())
