"""What is shown around a person's cells: the model's answers, and the person's earlier ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from depspectrum.data.formats.model_lines import FURTHER
from depspectrum.data.marks import KEPT, marked
from depspectrum.data.morphemes import has_unknown
from depspectrum.data.sentences import DEPREL, ENTITY, UPOS, Sentence, word_key
from depspectrum.models.annotating.streaming import annotate_in_chunks
from depspectrum.models.engine import ParseOptions
from depspectrum.models.parser import Parser
from depspectrum.serving.editing.review import LEFT_BLANK
from depspectrum.serving.views import CELLS

_BY_WORD = tuple(name for name in CELLS if name not in (DEPREL, ENTITY))
_MOST_CHOICES = 3000
# For a treebank that has none yet.
_UNIVERSAL = {
    UPOS: "NOUN VERB PRON ADP DET ADJ ADV AUX PROPN CCONJ SCONJ PART NUM INTJ PUNCT SYM X",
    DEPREL: "root nsubj obj obl nmod case det amod advmod punct conj cc mark aux cop xcomp ccomp "
    "advcl acl iobj csubj nummod appos compound flat fixed discourse vocative parataxis expl clf "
    "dislocated list orphan goeswith reparandum dep",
}


class Memory:
    """The cells of the accepted sentences, which count at once, long before a model learns them."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.uses = defaultdict[str, Counter[str]](Counter)
        self.latest: dict[tuple[str, str], str] = {}
        for sentence in sentences:
            self.add(sentence)

    def add(self, sentence: Sentence) -> None:
        words = list(map(word_key, sentence.forms))
        for column in CELLS:
            for word, cell in zip(words, sentence.cells(column), strict=True):
                if cell:
                    self.uses[column][cell] += 1
                    self.latest[column, word] = cell

    def choices(self, column: str, parser: Parser | None) -> list[str]:
        """The commonest first."""
        vocabulary = getattr(parser and parser._engine, "vocabulary", None)
        known = getattr(vocabulary, {DEPREL: "labels", UPOS: "tags"}.get(column, ""), [])
        own = [cell for cell, _ in self.uses[column].most_common(_MOST_CHOICES)]
        return list(dict.fromkeys([*own, *(known or _UNIVERSAL.get(column, "").split())]))


def proposed(
    own: Sentence, shown: Sentence | None, parser: Parser | None, memory: Memory
) -> Sentence:
    """Marked, and with its confidences. With no model, what was `shown` stays."""
    whole, known = own, set[str]()
    if parser:
        options = ParseOptions(keep=True, confidence=True, heads=True)
        [whole] = annotate_in_chunks(parser._engine, [own], options, parser._calibrations)
        known = parser._tokeniser.known_words if parser._tokeniser else known
    elif shown:
        arcs = zip(own.heads, own.labels, shown.heads, shown.labels, strict=True)
        heads, labels = zip(
            *((b if a is None else a, x or (y if a in (None, b) else None)) for a, x, b, y in arcs),
            strict=True,
        )
        whole = own.with_tree(heads, labels)
    blanks = [(each or "").split(",") for each in own.misc(LEFT_BLANK)]
    for column in (*_BY_WORD, ENTITY):
        earlier = shown.cells(column) if shown and not parser else [None] * len(own)
        cells = list(whole.cells(column))
        for place, (given, word) in enumerate(
            zip(own.cells(column), map(word_key, own.forms), strict=True)
        ):
            guess = cells[place] or earlier[place]
            if column != ENTITY and (word not in known or has_unknown(guess or "?")):
                guess = memory.latest.get((column, word), guess)
            cells[place] = given or (None if column in blanks[place] else guess)
        whole = whole.with_cells(column, cells)
    return marked(whole, own, FURTHER).with_comments({KEPT: None})
