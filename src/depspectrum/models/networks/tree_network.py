"""An encoder and a decoder, from sentences to trees: around kept cells, and with confidences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn

from depspectrum.config.network_settings import NetworkSettings
from depspectrum.config.parts import DECODERS
from depspectrum.data.checks import complete_trees
from depspectrum.data.sentences import GLOSS, MORPHEME_GLOSSES, MORPHEMES, UPOS, Sentence
from depspectrum.models.engine import ParseOptions
from depspectrum.models.networks.decoders.cells import CellDecoder
from depspectrum.models.networks.decoders.common import Decoder
from depspectrum.models.networks.encoder import Encoded
from depspectrum.models.networks.inputs.batches import BLANK, Batch, Example, collate, padded
from depspectrum.models.networks.inputs.vocabulary import Vocabulary
from depspectrum.models.networks.losses import marginals
from depspectrum.models.networks.network import BatchAnnotator, Network
from depspectrum.storage.records import Roots
from depspectrum.tasks import confidence
from depspectrum.tasks.parsing.spanning_trees import best_trees
from depspectrum.tasks.task import Task

_LEAST_SCORE = -1e4
_FORBIDDEN = -1e8  # less than all the other arcs of the longest sentence together


class TreeNetwork(Network):
    def __init__(
        self, settings: NetworkSettings, vocabulary: Vocabulary, transformer_folder: Path | None
    ) -> None:
        # So that its folder says what it predicts, and not what it would have learnt.
        learnt = tuple(lexicon.column for lexicon in vocabulary.lexicons)
        learnt += (MORPHEMES, MORPHEME_GLOSSES) if MORPHEME_GLOSSES in vocabulary.glossers else ()
        if learnt != settings.auxiliary_targets:
            settings = settings.changed({"columns.names": learnt})
        super().__init__(settings, vocabulary, transformer_folder)
        decoder = DECODERS[settings.family].load()
        self.decoder: Decoder = decoder(settings.decoder, self.encoder.size, len(vocabulary.labels))
        size = self.encoder.size_below
        self.columns = nn.ModuleDict(
            {each.column: CellDecoder(each, size) for each in vocabulary.lexicons}
        )

    @property
    def _cell_decoders(self) -> list[CellDecoder]:
        return cast(list[CellDecoder], list(self.columns.values()))

    def examples(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> list[Example]:
        usable = (
            train if self.decoder.takes_partial_trees else complete_trees(train, heads_only=True)
        )
        return super().examples(usable, dev)

    def loss(self, examples: Sequence[Example]) -> Tensor:
        batch = collate(examples, self.device, self.roots.several)
        encoded = self.encoder(batch)
        loss = self.decoder.loss(encoded.states, batch)
        if self.encoder.tagger:
            loss = loss + self.encoder.tagger.loss(encoded.tag_scores, batch)
        if not self.columns:
            return loss
        dropout = self.settings.columns.dropout
        states = nn.functional.dropout(_word_states(batch, encoded), dropout, self.training)
        for number, decoder in enumerate(self._cell_decoders):
            answers = [word for example in examples for word in example.cells[number]]
            loss = loss + self.settings.columns.weight * decoder.loss(states, answers)
        return loss

    def annotator(self, options: ParseOptions) -> BatchAnnotator:
        of_trees = Annotator(self.decoder, self.vocabulary, self.roots, self.task, options)

        def annotate(given: Sequence[Sentence], batch: Batch, encoded: Encoded) -> list[Sentence]:
            parsed, states = of_trees(given, batch, encoded), _word_states(batch, encoded)
            typed = [form for each in given for form in each.forms]
            for decoder in self._cell_decoders:
                forms = {x: decoder.lexicon.spelling(x, self.featurise.alphabet) for x in {*typed}}
                parsed = decoder.annotate(parsed, [forms[x] for x in typed], states, options.keep)
            return [self._glossed(sentence, options.keep) for sentence in parsed]

        return annotate if self.settings.auxiliary_targets and not options.quick else of_trees

    def _glossed(self, sentence: Sentence, keep: bool) -> Sentence:
        glossers = self.vocabulary.glossers
        if glosser := glossers.get(MORPHEME_GLOSSES):
            # Its own `Gloss` is no person's, and must not keep a word from its morphemes.
            bare, key = sentence.with_misc(GLOSS, None), confidence.confidence_key(MORPHEME_GLOSSES)
            glossed = glosser.filled(bare, glosser.choices(bare), keep, key)
            sentence = glossed.with_misc(GLOSS, sentence.misc(GLOSS))
        return glossers[GLOSS].with_new_words(sentence) if GLOSS in glossers else sentence


def _word_states(batch: Batch, encoded: Encoded) -> Tensor:
    return torch.cat([batch.by_word(each) for each in encoded.below], dim=1)


class Annotator:
    def __init__(
        self,
        decoder: Decoder,
        vocabulary: Vocabulary,
        roots: Roots,
        task: Task,
        options: ParseOptions,
    ) -> None:
        self.decoder, self.vocabulary, self.options = decoder, vocabulary, options
        self.label_numbers: dict[str | None, int] = {n: i for i, n in enumerate(vocabulary.labels)}
        self.roots, self.task = roots, task
        # [2, labels]: which may stand under another word, and which under the root.
        fits = [[roots.allows(label, top) for label in vocabulary.labels] for top in (False, True)]
        self.fitting_labels = torch.tensor(fits)

    def __call__(self, given: Sequence[Sentence], batch: Batch, encoded: Encoded) -> list[Sentence]:
        states, options = encoded.states, self.options
        heads = self.decoder.decode(states, batch, options.quick)
        if options.keep or options.confidence:
            scores = self.decoder.head_scores(states, heads, batch).double().log_softmax(2)
            scores = scores.nan_to_num(nan=_LEAST_SCORE).clamp(min=_LEAST_SCORE)
            free = scores  # of what is kept
        if options.keep:
            allowed = _allowed_heads(given, batch, self.roots)
            heads = _within(allowed, heads, scores, batch)
            scores = scores.masked_fill(~allowed, -torch.inf)
        labels = self.decoder.label_scores(states, heads, batch).nan_to_num().cpu()
        words = heads[batch.word_mask].cpu()
        labels = labels.masked_fill(~self.fitting_labels[(words == 0).long()], -torch.inf)
        trees = zip(given, _split(words, given), _split(labels.argmax(1), given), strict=True)
        parsed = [
            sentence.with_tree(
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
        if options.confidence:
            head_chances = _split(marginals(scores, batch)[batch.word_mask], given)
            rows = zip(given, parsed, head_chances, _split(labels.softmax(1), given), strict=True)
            parsed = [self._with_chances(*row) for row in rows]
        if options.confidence and options.heads:
            parsed = list(map(_with_heads, parsed, _split(free.exp()[batch.word_mask], given)))
        if options.confidence and encoded.tag_scores is not None:
            of_tags = _split(encoded.tag_scores.softmax(2).amax(2)[batch.word_mask], given)
            parsed = list(map(self._with_tag_chances, given, parsed, of_tags))
        return parsed

    def _with_tag_chances(self, given: Sentence, parsed: Sentence, chances: Tensor) -> Sentence:
        words = zip(given.tags, chances.nan_to_num().tolist(), strict=True)
        shown = [None if tag and self.options.keep else chance for tag, chance in words]
        return parsed.with_confidences(confidence.confidence_key(UPOS), shown)

    def _names(self, kept: Sequence[str | None], numbers: Tensor, names: list[str]) -> list[str]:
        pairs = zip(kept, numbers.tolist(), strict=True)
        return [name if name and self.options.keep else names[number] for name, number in pairs]

    def _with_chances(
        self, given: Sentence, parsed: Sentence, heads: Tensor, labels: Tensor
    ) -> Sentence:
        """`heads` is [words, positions], and `labels` is [words, labels] at the chosen heads."""
        kept_labels = torch.tensor([self.options.keep and bool(name) for name in given.labels])
        chances = heads[range(len(parsed)), parsed.heads] * labels.amax(1).where(~kept_labels, 1)
        words = zip(chances.tolist(), kept_labels, given.heads, strict=True)
        shown = [None if kept and head is not None else p for p, kept, head in words]
        parsed = parsed.with_confidences(self.task.confidence, shown)
        if self.options.examine:
            doubted = self._annotation_chances(given, parsed, heads, labels)
            parsed = parsed.with_confidences(confidence.ANNOTATION_CHANCE, list(doubted))
        return parsed

    def _annotation_chances(
        self, given: Sentence, parsed: Sentence, heads: Tensor, labels: Tensor
    ) -> Iterator[float | None]:
        for word, (head, label) in enumerate(zip(given.heads, given.labels, strict=True)):
            if head is not None and head != parsed.heads[word]:
                yield heads[word, head].item()
            elif head is not None and label in self.label_numbers and label != parsed.labels[word]:
                yield labels[word, self.label_numbers[label]].item()
            else:
                yield None


def _with_heads(sentence: Sentence, chances: Tensor) -> Sentence:
    columns = enumerate(chances.T[: len(sentence) + 1].tolist())
    of_heads = {confidence.head_key(head): column for head, column in columns}
    return replace(sentence, confidences={**sentence.confidences, **of_heads})


def _split(by_word: Tensor, sentences: Sequence[Sentence]) -> Sequence[Tensor]:
    return by_word.cpu().split([len(sentence) for sentence in sentences])


def _allowed_heads(sentences: Sequence[Sentence], batch: Batch, convention: Roots) -> Tensor:
    """[batch, dependent, head]. A kept label says whether its word is the root."""
    device = batch.mask.device
    heads, roots = [], []
    for sentence in sentences:
        heads.append([BLANK, *(BLANK if head is None else head for head in sentence.heads)])
        labels = sentence.labels if convention.label else [None] * len(sentence)
        roots.append([BLANK, *(convention.is_label(x) if x else BLANK for x in labels)])
    head, root = (padded(each, device, BLANK)[..., None] for each in (heads, roots))
    positions = torch.arange(batch.mask.shape[1], device=device)
    return ((head == BLANK) | (head == positions)) & ((root == BLANK) | (root == (positions == 0)))


def _within(allowed: Tensor, heads: Tensor, scores: Tensor, batch: Batch) -> Tensor:
    """The decoder's own tree where it is allowed, and elsewhere the best one that is."""
    fits = allowed.gather(2, heads[..., None]).flatten(1).all(1, keepdim=True)
    best = best_trees(
        (scores + _FORBIDDEN * ~allowed).cpu().numpy(), batch.lengths, batch.several_roots
    )
    return heads.where(fits, torch.from_numpy(best).to(heads.device))
