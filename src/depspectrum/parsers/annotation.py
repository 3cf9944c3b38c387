"""From a batch's states to annotated sentences: around kept cells, and with confidences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from depspectrum.confidence import ANNOTATION_CHANCE, CONFIDENCE, calibrated, without_confidence
from depspectrum.data.checks import is_root_label
from depspectrum.data.sentences import Sentence
from depspectrum.parsers.batches import BLANK, Batch, padded
from depspectrum.parsers.decoder import Decoder
from depspectrum.parsers.encoder import Encoded
from depspectrum.parsers.tree_sums import marginals
from depspectrum.parsers.trees import best_trees
from depspectrum.parsers.vocabulary import Vocabulary
from depspectrum.records import Calibration

_LEAST_SCORE = -1e4
_FORBIDDEN = -1e8  # less than all the other arcs of the longest sentence together


@dataclass(frozen=True)
class Wishes:
    quick: bool = False  # a cheaper search will do
    keep: bool = False  # the heads, labels and tags that are there
    confidence: bool = False
    examine: bool = False  # say how likely the input's own arcs are, where the parse differs


class Annotator:
    def __init__(
        self, decoder: Decoder, vocabulary: Vocabulary, calibration: Calibration, wishes: Wishes
    ) -> None:
        self.decoder, self.vocabulary = decoder, vocabulary
        self.calibration, self.wishes = calibration, wishes
        self.label_numbers: dict[str | None, int] = {n: i for i, n in enumerate(vocabulary.labels)}
        self.root_labels = torch.tensor([is_root_label(label) for label in vocabulary.labels])

    def __call__(self, given: Sequence[Sentence], batch: Batch, encoded: Encoded) -> list[Sentence]:
        states, wishes = encoded.states, self.wishes
        heads = self.decoder.decode(states, batch, wishes.quick)
        if wishes.keep or wishes.confidence:
            scores = self.decoder.head_scores(states, heads, batch).double().log_softmax(2)
            scores = scores.nan_to_num(nan=_LEAST_SCORE).clamp(min=_LEAST_SCORE)
        if wishes.keep:
            allowed = _allowed_heads(given, batch)
            heads = _within(allowed, heads, scores, batch)
            scores = scores.masked_fill(~allowed, -torch.inf)
        labels = self.decoder.label_scores(states, heads, batch).nan_to_num().cpu()
        words = heads[batch.word_mask].cpu()
        labels = labels.masked_fill((words == 0)[:, None] != self.root_labels, -torch.inf)
        trees = zip(given, _split(words, given), _split(labels.argmax(1), given), strict=True)
        parsed = [
            without_confidence(sentence).with_tree(
                tree.tolist(), self._names(sentence.labels, numbers, self.vocabulary.labels)
            )
            for sentence, tree, numbers in trees
        ]
        if encoded.tag_scores is not None:
            tags = _split(encoded.tag_scores.argmax(2)[batch.word_mask], given)
            parsed = [
                sentence.with_tags(self._names(sentence.tags, numbers, self.vocabulary.tags))
                for sentence, numbers in zip(parsed, tags, strict=True)
            ]
        if wishes.confidence:
            head_chances = _split(marginals(scores, batch)[batch.word_mask], given)
            rows = zip(given, parsed, head_chances, _split(labels.softmax(1), given), strict=True)
            parsed = [self._with_chances(*row) for row in rows]
        return parsed

    def _names(self, kept: Sequence[str | None], numbers: Tensor, names: list[str]) -> list[str]:
        pairs = zip(kept, numbers.tolist(), strict=True)
        return [name if name and self.wishes.keep else names[number] for name, number in pairs]

    def _with_chances(
        self, given: Sentence, parsed: Sentence, heads: Tensor, labels: Tensor
    ) -> Sentence:
        """`heads` is [words, positions], and `labels` is [words, labels] at the chosen heads."""
        kept_labels = torch.tensor([self.wishes.keep and bool(name) for name in given.labels])
        chances = heads[range(len(parsed)), parsed.heads] * labels.amax(1).where(~kept_labels, 1)
        shown = [
            None if kept and head is not None else f"{chance:.3f}"
            for chance, kept, head in zip(
                calibrated(chances.numpy(), self.calibration), kept_labels, given.heads, strict=True
            )
        ]
        parsed = parsed.with_misc(CONFIDENCE, shown)
        if self.wishes.examine:
            doubted = self._annotation_chances(given, parsed, heads, labels)
            parsed = parsed.with_misc(ANNOTATION_CHANCE, list(doubted))
        return parsed

    def _annotation_chances(
        self, given: Sentence, parsed: Sentence, heads: Tensor, labels: Tensor
    ) -> Iterator[str | None]:
        for word, (head, label) in enumerate(zip(given.heads, given.labels, strict=True)):
            if head is not None and head != parsed.heads[word]:
                yield f"{heads[word, head]:.3g}"
            elif head is not None and label in self.label_numbers and label != parsed.labels[word]:
                yield f"{labels[word, self.label_numbers[label]]:.3g}"
            else:
                yield None


def _split(by_word: Tensor, sentences: Sequence[Sentence]) -> Sequence[Tensor]:
    return by_word.cpu().split([len(sentence) for sentence in sentences])


def _allowed_heads(sentences: Sequence[Sentence], batch: Batch) -> Tensor:
    """[batch, dependent, head]. A kept label says whether its word is the root."""
    device = batch.mask.device
    heads = [[BLANK, *(BLANK if head is None else head for head in s.heads)] for s in sentences]
    roots = [[BLANK, *(is_root_label(x) if x else BLANK for x in s.labels)] for s in sentences]
    head, root = (padded(each, device, BLANK)[..., None] for each in (heads, roots))
    positions = torch.arange(batch.mask.shape[1], device=device)
    return ((head == BLANK) | (head == positions)) & ((root == BLANK) | (root == (positions == 0)))


def _within(allowed: Tensor, heads: Tensor, scores: Tensor, batch: Batch) -> Tensor:
    """The decoder's own tree where it is allowed, and elsewhere the best one that is."""
    fits = allowed.gather(2, heads[..., None]).flatten(1).all(1, keepdim=True)
    best = best_trees((scores + _FORBIDDEN * ~allowed).cpu().numpy(), batch.lengths)
    return heads.where(fits, torch.from_numpy(best).to(heads.device))
