"""What our networks share: an encoder, and going through sentences in batches."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Self

import torch
from safetensors.torch import save
from torch import Tensor, nn

from depspectrum.config.network_settings import NetworkSettings
from depspectrum.config.parts import BiLSTM
from depspectrum.config.settings import Training
from depspectrum.data.downloads import encoder_folder
from depspectrum.data.sentences import Sentence
from depspectrum.data.trees import roots_of
from depspectrum.data.vectors.trimming import WordVectors
from depspectrum.models.engine import ParseOptions
from depspectrum.models.networks.encoder import Encoded, Encoder
from depspectrum.models.networks.inputs import batches
from depspectrum.models.networks.inputs.transformer import TransformerEmbedding, half_precision
from depspectrum.models.networks.inputs.vocabulary import Vocabulary, as_read, word_counts
from depspectrum.models.networks.learner import Learner
from depspectrum.storage.paths import ModelFolder
from depspectrum.storage.records import Roots
from depspectrum.tasks import TASKS
from depspectrum.tasks.task import Task

PARSE_BATCH_TOKENS = 2000
SMALLEST_BATCH_TOKENS, LARGEST_CPU_BATCH_TOKENS = 400, 1000
_PRETRAINED = "encoder.transformer.pretrained."  # stored apart, in the hub's own layout


BatchAnnotator = Callable[[Sequence[Sentence], batches.Batch, Encoded], list[Sentence]]


class Network(Learner[batches.Example]):
    def __init__(
        self, settings: NetworkSettings, vocabulary: Vocabulary, transformer_folder: Path | None
    ) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        transformer = None
        if settings.inputs.transformer and transformer_folder:
            transformer = TransformerEmbedding(settings.inputs.transformer, transformer_folder)
        splitter = transformer.splitter if transformer else None
        self.featurise = batches.Featuriser(vocabulary, splitter, settings)
        self.encoder = Encoder(settings, vocabulary, transformer)
        self.roots = Roots()

    @classmethod
    def untrained(
        cls, settings: NetworkSettings, train: Sequence[Sentence], vectors: WordVectors | None
    ) -> Self:
        pretrained = settings.inputs.transformer
        vocabulary = Vocabulary.collect(train, settings, vectors)
        folder = encoder_folder(pretrained.source) if pretrained else None
        network = cls(settings, vocabulary, folder)
        network.roots = roots_of(train)
        network.prepare(train, vectors)
        return network

    def prepare(self, train: Sequence[Sentence], vectors: WordVectors | None) -> None:
        train = [as_read(sentence, self.settings) for sentence in train]
        if words := self.encoder.words:
            seen_once = [word for word, count in word_counts(train).items() if count == 1]
            words.prepare(self.featurise.words, seen_once, vectors)
        if transformer := self.encoder.transformer:
            read = self.featurise.alphabet.read
            split = (transformer.splitter(list(map(read, s.forms))) for s in train)
            transformer.start_training(
                p for each in split for window in each.windows for p in window
            )

    @property
    def task(self) -> Task:
        return TASKS.named(self.settings.task)

    @property
    def characters(self) -> Collection[str]:
        return self.vocabulary.characters

    @property
    def schedule(self) -> Training:
        return self.settings.training

    @property
    def half_type(self) -> torch.dtype | None:
        transformer = self.settings.inputs.transformer
        return half_precision(transformer.precision, self.device) if transformer else None

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        transformer = self.encoder.transformer
        parts = (transformer.pretrained, transformer.mix) if transformer else ()
        return (parameter for part in parts for parameter in part.parameters())

    def examples(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> list[batches.Example]:
        examples = [self.featurise(sentence, with_tree=True) for sentence in train]
        self.remember(chain(examples, map(self.featurise, dev)))
        return examples

    def remember(self, examples: Iterable[batches.Example]) -> None:
        if (pretrained := self.encoder.transformer) and pretrained.settings.frozen:
            pretrained.remember(examples)

    @abstractmethod
    def annotator(self, options: ParseOptions) -> BatchAnnotator: ...

    @torch.no_grad()
    def annotate(
        self,
        sentences: Sequence[Sentence],
        options: ParseOptions = ParseOptions(),  # noqa: B008 (it is frozen)
        batch_tokens: int = PARSE_BATCH_TOKENS,
    ) -> list[Sentence]:
        self.eval()
        examples = {i: self.featurise(s) for i, s in enumerate(sentences) if len(s)}
        order = sorted(examples, key=lambda index: examples[index].tokens)
        if self.device.type == "cpu":  # where padding costs more than further batches do
            tokens = sum(example.tokens for example in examples.values())
            wanted = max(SMALLEST_BATCH_TOKENS, tokens // 10)
            batch_tokens = min(batch_tokens, wanted, LARGEST_CPU_BATCH_TOKENS)
        annotator = self.annotator(options)
        parsed = list(sentences)
        parts = batches.within_budget([examples[index] for index in order], batch_tokens)
        waiting = [order[part] for part in parts]
        while waiting:
            rows = waiting.pop()
            batch = batches.collate(
                [examples[index] for index in rows], self.device, self.roots.several
            )
            try:
                given = [sentences[index] for index in rows]
                annotated = annotator(given, batch, self.encoder(batch, options.keep))
            except torch.OutOfMemoryError:
                if len(rows) == 1:
                    raise
                waiting += [rows[: len(rows) // 2], rows[len(rows) // 2 :]]
                continue
            for index, sentence in zip(rows, annotated, strict=True):
                parsed[index] = sentence
        return parsed

    def effective_ranks(self) -> dict[str, float]:
        """The mean over the BiLSTM's matrices, and over those of the arc scorer's perceptrons."""
        parts = {"lstm": "encoder.lstm."} if isinstance(self.settings.encoder, BiLSTM) else {}
        matrices = {name: p for name, p in self.named_parameters() if p.dim() == 2}
        ranks = {
            part: [effective_rank(p) for name, p in matrices.items() if name.startswith(prefix)]
            for part, prefix in (parts | {"arc": "decoder.arc_"}).items()
        }
        return {part: fmean(values) for part, values in ranks.items() if values}

    def own_weights(self) -> dict[str, Tensor]:
        return {n: w for n, w in self.state_dict().items() if not n.startswith(_PRETRAINED)}

    def write(self, folder: ModelFolder) -> None:
        weights = {name: weight.cpu().contiguous() for name, weight in self.own_weights().items()}
        folder.weights.write_bytes(save(weights))
        self.vocabulary.write(folder.vocabulary)
        if self.encoder.transformer:
            self.encoder.transformer.save(folder.transformer)


def effective_rank(matrix: Tensor) -> float:
    """The exponential of the entropy of the singular values (Roy and Vetterli 2007)."""
    values = torch.linalg.svdvals(matrix.detach().nan_to_num(posinf=0, neginf=0).double())
    return torch.special.entr(values / values.sum().clamp(min=1e-30)).sum().exp().item()
