"""An encoder and a decoder, from sentences to trees."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from depspectrum.config.parsers import (
    GraphSettings,
    ParserSettings,
    PointerSettings,
    SecondOrderSettings,
)
from depspectrum.data.checks import is_root_label
from depspectrum.data.downloads import encoder_folder
from depspectrum.data.sentences import Sentence, composed
from depspectrum.data.vectors import WordVectors
from depspectrum.parsers.batches import Batch, Example, Featuriser, collate, within_budget
from depspectrum.parsers.decoder import Decoder
from depspectrum.parsers.encoder import Encoder
from depspectrum.parsers.graph import Graph
from depspectrum.parsers.second_order import SecondOrder
from depspectrum.parsers.stack_pointer import StackPointer
from depspectrum.parsers.transformer import TransformerEmbedding
from depspectrum.parsers.vocabulary import Vocabulary, word_counts

DECODERS: dict[type[ParserSettings], Callable[[Any, int, int], Decoder]] = {
    GraphSettings: Graph,
    SecondOrderSettings: SecondOrder,
    PointerSettings: StackPointer,
}
PARSE_BATCH_TOKENS = 2000
SMALLEST_BATCH_TOKENS = 400


class Network(nn.Module):
    root_labels: Tensor

    def __init__(
        self, settings: ParserSettings, vocabulary: Vocabulary, transformer_folder: Path | None
    ) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        transformer = None
        if settings.inputs.transformer and transformer_folder:
            transformer = TransformerEmbedding(settings.inputs.transformer, transformer_folder)
        splitter = transformer.splitter if transformer else None
        self.featurise = Featuriser(vocabulary, splitter, settings.inputs.lemmas)
        self.encoder = Encoder(settings, vocabulary, transformer)
        self.decoder = DECODERS[type(settings)](
            settings.decoder, self.encoder.size, len(vocabulary.labels)
        )
        root_labels = torch.tensor([is_root_label(label) for label in vocabulary.labels])
        self.register_buffer("root_labels", root_labels, persistent=False)

    @classmethod
    def untrained(
        cls, settings: ParserSettings, train: Sequence[Sentence], vectors: WordVectors | None
    ) -> Self:
        pretrained = settings.inputs.transformer
        if settings.inputs.lemmas:
            train = [sentence.lemmatised() for sentence in train]
        vocabulary = Vocabulary.collect(train, settings.inputs, vectors)
        network = cls(
            settings, vocabulary, encoder_folder(pretrained.source) if pretrained else None
        )
        if words := network.encoder.words:
            seen_once = [word for word, count in word_counts(train).items() if count == 1]
            words.prepare(network.featurise.words, seen_once, vectors)
        if transformer := network.encoder.transformer:
            split = (transformer.splitter([composed(form) for form in s.forms]) for s in train)
            transformer.train_rows(p for each in split for window in each.windows for p in window)
        return network

    @property
    def device(self) -> torch.device:
        return self.root_labels.device

    def loss(self, examples: Sequence[Example]) -> Tensor:
        batch = collate(examples, self.device)
        states, tag_scores = self.encoder(batch)
        loss = self.decoder.loss(states, batch)
        return loss + self.encoder.tagger.loss(tag_scores, batch) if self.encoder.tagger else loss

    @torch.no_grad()
    def annotate(
        self,
        sentences: Sequence[Sentence],
        quick: bool = False,
        batch_tokens: int = PARSE_BATCH_TOKENS,
    ) -> list[Sentence]:
        self.eval()
        examples = {i: self.featurise(s) for i, s in enumerate(sentences) if len(s)}
        order = sorted(examples, key=lambda index: examples[index].tokens)
        if self.device.type == "cpu":  # where padding costs more than further batches do
            tokens = sum(example.tokens for example in examples.values())
            batch_tokens = min(batch_tokens, max(SMALLEST_BATCH_TOKENS, tokens // 10))
        parsed = list(sentences)
        for part in within_budget([examples[index] for index in order], batch_tokens):
            batch = collate([examples[index] for index in order[part]], self.device)
            annotated = self._annotated([sentences[index] for index in order[part]], batch, quick)
            for index, sentence in zip(order[part], annotated, strict=True):
                parsed[index] = sentence
        return parsed

    def _annotated(self, sentences: list[Sentence], batch: Batch, quick: bool) -> list[Sentence]:
        def by_sentence(numbers: Tensor) -> list[list[int]]:
            return [part.tolist() for part in numbers.cpu().split([len(s) for s in sentences])]

        states, tag_scores = self.encoder(batch)
        if tag_scores is not None:
            tags = by_sentence(tag_scores.argmax(2)[batch.word_mask])
            sentences = [
                sentence.with_tags([self.vocabulary.tags[number] for number in numbers])
                for sentence, numbers in zip(sentences, tags, strict=True)
            ]
        heads, scores = self.decoder.decode(states, batch, quick)
        mismatched = (heads == 0)[:, None] != self.root_labels
        labels = scores.nan_to_num().masked_fill(mismatched, -torch.inf).argmax(1)
        trees = zip(sentences, by_sentence(heads), by_sentence(labels), strict=True)
        return [
            sentence.with_tree(tree, [self.vocabulary.labels[number] for number in numbers])
            for sentence, tree, numbers in trees
        ]
