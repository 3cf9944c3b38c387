"""A pretrained transformer as a source of word representations."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from depspectrum.common.errors import InputError
from depspectrum.config.network_settings import Transformer
from depspectrum.config.settings import Precision
from depspectrum.models.networks.from_supar import ScalarMix
from depspectrum.models.networks.inputs import batches
from depspectrum.models.networks.inputs.lora import add_adapters, merge_adapters
from depspectrum.models.networks.inputs.pieces import (
    Pieces,
    PieceSplitter,
    load_tokenizer,
    unloadable,
)
from depspectrum.models.networks.kernels.int8 import freeze
from depspectrum.models.networks.kernels.products import linear

REMEMBER_BATCH_TOKENS = 2000
# On a GPU, transformers would otherwise fetch code from the hub, which a compute node cannot reach.
NO_HUB_KERNELS = {"use_kernels": False}


class TransformerEmbedding(nn.Module):
    """A mix of the last layers, pooled over each word's pieces. The first piece is the root."""

    def __init__(self, settings: Transformer, folder: Path) -> None:
        super().__init__()
        self.settings = settings
        self.tokenizer = load_tokenizer(folder)
        self.pretrained = _load(folder, settings.layers)
        config = self.pretrained.config
        width = config.hidden_size * (2 if settings.pooling == "ends" else 1)
        self.size: int = settings.size or width
        self.padding: int = config.pad_token_id or 0
        # RoBERTa's positions start at 2.
        positions = min(config.max_position_embeddings - 2, self.tokenizer.model_max_length)
        self.splitter = PieceSplitter(self.tokenizer, positions)
        self.mix = ScalarMix(min(settings.mix, config.num_hidden_layers))
        self.dropout = nn.Dropout(settings.dropout)
        self.projection = nn.Linear(width, self.size) if settings.size else None
        self.pretrained.get_input_embeddings().requires_grad_(False)
        if settings.frozen:
            freeze(self.pretrained, may_round=settings.precision == "mixed")
        self.remembered: dict[tuple[str, ...], Tensor] = {}

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.pretrained.train(mode and not self.settings.frozen)
        return self

    def forward(self, batch: batches.Batch) -> Tensor:
        sentences = _pieces_of(batch.examples)
        if all(sentence.words in self.remembered for sentence in sentences):
            layers = torch.cat([self.remembered[sentence.words] for sentence in sentences])
        else:
            layers = self._layers(sentences)
        words = self.mix(layers.to(batch.mask.device).unbind(1))
        if self.projection:
            words = linear(words, self.projection.weight, self.projection.bias)
        if self.settings.word_dropout:
            words = nn.functional.dropout1d(words, self.settings.word_dropout, self.training)
        states = words.new_zeros(batch.mask.numel(), self.size)
        states = states.index_copy(0, batches.flat_places(batch.lengths, words.device), words)
        return self.dropout(states.unflatten(0, batch.mask.shape))

    def remember(self, examples: Iterable[batches.Example]) -> None:
        """Encode now the sentences that every epoch will ask for."""
        self.eval()
        new = (x for x in examples if x.pieces and x.pieces.words not in self.remembered)
        ordered = sorted(new, key=lambda example: example.tokens)
        for part in batches.within_budget(ordered, REMEMBER_BATCH_TOKENS):
            sentences = _pieces_of(ordered[part])
            layers = self._layers(sentences).cpu().split([len(s.counts) for s in sentences])
            self.remembered |= zip((s.words for s in sentences), layers, strict=True)

    def _layers(self, sentences: Sequence[Pieces]) -> Tensor:
        """[positions, mixed layers, size]"""
        device = self.mix.weights.device
        pieces = batches.collate_pieces(sentences, device)
        half = half_precision(self.settings.precision, device)
        with torch.autocast(device.type, dtype=half, enabled=half is not None):
            layers = self.pretrained(
                input_ids=pieces.ids.masked_fill(~pieces.mask, self.padding),
                attention_mask=pieces.mask.long(),
                output_hidden_states=True,
            ).hidden_states
        mixed = (layer.float().flatten(0, 1) for layer in layers[-self.mix.n_layers :])
        return torch.stack([pooled(x, pieces, self.settings.pooling) for x in mixed], dim=1)

    def start_training(self, pieces: Iterable[int]) -> None:
        if self.settings.lora:
            add_adapters(self.pretrained, self.settings.lora)
        elif self.settings.train_embeddings and not self.settings.frozen:
            table = self.pretrained.get_input_embeddings()
            self.pretrained.set_input_embeddings(RowsInUse(table, sorted(set(pieces))))

    def finish_training(self) -> None:
        """It is a plain encoder again, and is saved as one."""
        merge_adapters(self.pretrained)
        if isinstance(rows := self.pretrained.get_input_embeddings(), RowsInUse):
            self.pretrained.set_input_embeddings(rows.merged())

    def save(self, folder: Path) -> None:
        self.pretrained.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


class RowsInUse(nn.Module):
    """An embedding table of which only the training data's rows are parameters.

    The other rows never get a gradient, so without weight decay Adam would leave them as they are.
    Leaving them out saves three copies of a table that is most of a multilingual encoder.
    """

    ids: Tensor
    slots: Tensor

    def __init__(self, table: nn.Embedding, ids: list[int]) -> None:
        super().__init__()
        self.table = table
        self.rows = nn.Parameter(table.weight[ids].detach())
        self.register_buffer("ids", torch.tensor(ids), persistent=False)
        self.register_buffer("slots", torch.full((table.num_embeddings,), -1), persistent=False)
        self.slots[ids] = torch.arange(len(ids))
        if table.padding_idx is not None:  # which a whole table does not train either
            self.slots[table.padding_idx] = -1

    def forward(self, pieces: Tensor) -> Tensor:
        slots = self.slots[pieces]
        trained = nn.functional.embedding(slots.clamp(min=0), self.rows)
        return torch.where((slots >= 0)[..., None], trained, self.table(pieces))

    def merged(self) -> nn.Embedding:
        self.table.weight[self.ids] = self.rows.detach()
        return self.table


def pooled(states: Tensor, pieces: batches.PieceBatch, pooling: str) -> Tensor:
    """From `[windows x width, size]` to `[positions, size]`."""
    if pooling == "ends":
        return torch.cat([pooled(states, pieces, end) for end in ("first", "last")], dim=1)
    if pooling in ("mean", "max"):
        return nn.functional.embedding_bag(pieces.places, states, pieces.offsets, mode=pooling)
    # The last piece stands just before the next word's first, and 0 - 1 is the last of all.
    chosen = pieces.offsets if pooling == "first" else pieces.offsets.roll(-1) - 1
    return states[pieces.places[chosen]]


def half_precision(precision: Precision, device: torch.device) -> torch.dtype | None:
    """The type for the transformer's products. Weights, and the parser's own layers, stay fp32."""
    if precision == "mixed" and device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if precision == "bf16" else None


def _pieces_of(examples: Sequence[batches.Example]) -> list[Pieces]:
    return [example.pieces for example in examples if example.pieces]


def _load(folder: Path, layers: int | None) -> Any:
    from transformers import AutoConfig, AutoModel, logging

    # It would list the layers and the pooler that are left out on purpose.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(folder)
        config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
        config.use_cache = False
        # Some encoders are stored as fp16, in which Adam's small updates would vanish.
        model, found = AutoModel.from_pretrained(
            folder, config=config, dtype=torch.float32, output_loading_info=True, **NO_HUB_KERNELS
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise unloadable(folder, error) from None
    if missing := sorted(key for key in found["missing_keys"] if "pooler" not in key):
        raise InputError(f"{folder} has no weights for {missing[0]}. Fetch the encoder again.")
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model
