"""One further column: a softmax for each slot, and the best of the cells that a word may get."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, repeat

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import nll_loss

from depspectrum.data.sentences import Sentence
from depspectrum.models.networks.inputs.batches import BLANK
from depspectrum.models.networks.inputs.lexicon import Lexicon
from depspectrum.models.networks.kernels.products import linear
from depspectrum.models.networks.kernels.tensors import upload
from depspectrum.tasks.columns import NOTHING
from depspectrum.tasks.confidence import confidence_key

_FAMILIAR = 3.0  # added to a cell's log-probability
_UNSEEN_CHOICE = -10.0
_REMEMBERED_WORDS = 20_000

Best = tuple[str | None, float | None]  # a cell, and its chance


class CellDecoder(nn.Module):
    places: Tensor

    def __init__(self, lexicon: Lexicon, size: int) -> None:
        super().__init__()
        self.lexicon = lexicon
        counts = torch.tensor([len(choices) for choices in lexicon.slots.values()])
        self.scorer = nn.Linear(size, int(counts.sum()))
        # [slots, choices], into the scorer's outputs, and one past them where a slot has no more.
        choices = torch.arange(int(counts.max()))
        places = (counts.cumsum(0) - counts)[:, None] + choices
        self.register_buffer("places", places.where(choices < counts[:, None], counts.sum()), False)
        self._candidates = lru_cache(_REMEMBERED_WORDS)(self._find_candidates)

    def forward(self, states: Tensor) -> Tensor:
        """[words, size] to log-probabilities [words, slots, choices]."""
        scores = nn.functional.pad(
            linear(states, self.scorer.weight, self.scorer.bias), (0, 1), value=-torch.inf
        )
        in_slots = scores.index_select(1, self.places.flatten()).unflatten(1, self.places.shape)
        return in_slots.log_softmax(2)

    def loss(self, states: Tensor, answers: Sequence[Sequence[int]]) -> Tensor:
        gold = upload(np.array(answers), states.device).flatten()
        return nll_loss(self(states).flatten(0, 1), gold, ignore_index=BLANK, reduction="sum")

    def annotate(
        self, sentences: Sequence[Sentence], forms: Sequence[str], states: Tensor, keep: bool
    ) -> list[Sentence]:
        """`forms` are all of their words, in the lexicon's `spelling`."""
        lexicon, chances = self.lexicon, self(states).nan_to_num().clamp(min=2 * _UNSEEN_CHOICE)
        chances = nn.functional.pad(chances, (0, 1), value=_UNSEEN_CHOICE).cpu()
        if lexicon.closed:
            found = self._best_of_all(forms, chances)
        else:
            lemmas = chain(*(s.lemmas for s in sentences)) if lexicon.by_lemma else repeat(None)
            found = map(self._best_of_own, forms, lemmas, chances.numpy())
        annotated = []
        for sentence in sentences:
            given = sentence.cells(lexicon.column) if keep else repeat(None)
            cells, shown = [], []
            for tag, kept, (cell, chance) in zip(sentence.tags, given, found, strict=False):
                is_chosen = kept is None and tag not in lexicon.blank_tags
                cell = cell if is_chosen else kept
                cells.append(None if cell == NOTHING else cell)
                shown.append(chance if is_chosen else None)
            sentence = sentence.with_confidences(confidence_key(lexicon.column), shown)
            annotated.append(sentence.with_cells(lexicon.column, cells))
        return annotated

    def _best_of_all(self, forms: Sequence[str], chances: Tensor) -> Iterator[Best]:
        scores = (chances.flatten(1) @ self._choices_of_cells).numpy()
        for row, form in zip(scores, forms, strict=True):
            for cell in self.lexicon.cells_of(form):
                row[self._cell_numbers[cell]] += _FAMILIAR
        shares, best = torch.from_numpy(scores).softmax(1).max(1)
        cells = (self.lexicon.closed[number] for number in best.tolist())
        return zip(cells, shares.tolist(), strict=True)

    @cached_property
    def _cell_numbers(self) -> dict[str, int]:
        return {cell: number for number, cell in enumerate(self.lexicon.closed)}

    @cached_property
    def _choices_of_cells(self) -> Tensor:
        """[slots x (choices + 1), cells], with a 1 for each cell's choice in each slot."""
        numbers = torch.tensor([self.lexicon.numbers("", cell) for cell in self.lexicon.closed])
        width = self.places.shape[1] + 1
        return nn.functional.one_hot(numbers % width, width).flatten(1).T.float()

    def _best_of_own(self, form: str, lemma: str | None, chances: NDArray[np.float32]) -> Best:
        cells, places, bonus = self._candidates(form, lemma)
        if len(cells) < 2:
            return (cells[0], 1.0) if cells else (None, None)
        scores = chances.take(places).sum(1) + bonus
        top = scores.argmax()
        best, shares = cells[top], np.exp(scores - scores[top]).tolist()
        # Two edits may give one lemma.
        of_best = sum(share for cell, share in zip(cells, shares, strict=True) if cell == best)
        return best, of_best / sum(shares)

    def _find_candidates(
        self, form: str, lemma: str | None
    ) -> tuple[list[str], NDArray[np.int64], NDArray[np.float64]]:
        """With their places in a word's flattened chances, and their bonuses."""
        cells, numbers = self.lexicon.candidates(form, lemma)
        slots, width = len(self.places), self.places.shape[1] + 1
        places = np.array(numbers, np.int64).reshape(-1, slots) % width + width * np.arange(slots)
        familiar = np.array([self.lexicon.is_familiar(form, cell) for cell in cells])
        return cells, places, _FAMILIAR * familiar
