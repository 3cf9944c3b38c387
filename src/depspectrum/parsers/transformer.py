"""A pretrained transformer as a source of word representations."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from supar.modules import ScalarMix
from torch import Tensor, nn

from depspectrum.config.parsers import Transformer
from depspectrum.errors import InputError
from depspectrum.parsers.batches import Batch
from depspectrum.parsers.pieces import PieceSplitter


class TransformerEmbedding(nn.Module):
    """A mix of the last layers, averaged over each word's pieces. The first piece is the root."""

    def __init__(self, settings: Transformer, folder: Path) -> None:
        super().__init__()
        self.settings = settings
        self.pretrained, self.tokenizer = _load(folder, settings.layers)
        config = self.pretrained.config
        self.size: int = config.hidden_size
        self.padding: int = config.pad_token_id or 0
        # RoBERTa's positions start at 2.
        positions = min(config.max_position_embeddings - 2, self.tokenizer.model_max_length)
        self.splitter = PieceSplitter(self.tokenizer, positions)
        self.mix = ScalarMix(min(settings.mix, config.num_hidden_layers))
        self.dropout = nn.Dropout(settings.dropout)
        self.pretrained.get_input_embeddings().requires_grad_(False)

    def forward(self, batch: Batch) -> Tensor:
        pieces = batch.pieces
        assert pieces is not None
        device = pieces.ids.device
        half = half_precision(self.settings, device)
        with torch.autocast(device.type, dtype=half, enabled=half is not None):
            layers = self.pretrained(
                input_ids=pieces.ids.masked_fill(~pieces.mask, self.padding),
                attention_mask=pieces.mask.long(),
                output_hidden_states=True,
            ).hidden_states
        mixed = self.mix([layer.float() for layer in layers[-self.mix.n_layers :]]).flatten(0, 1)
        words = nn.functional.embedding_bag(pieces.places, mixed, pieces.offsets, mode="mean")
        states = words.new_zeros(*batch.mask.shape, self.size)
        return self.dropout(states.index_put((batch.mask,), words))

    def train_rows(self, pieces: Iterable[int]) -> None:
        if self.settings.train_embeddings:
            table = self.pretrained.get_input_embeddings()
            self.pretrained.set_input_embeddings(RowsInUse(table, sorted(set(pieces))))

    def merge_rows(self) -> None:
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


def half_precision(settings: Transformer, device: torch.device) -> torch.dtype | None:
    """The type for the transformer's products. Weights, and the parser's own layers, stay fp32."""
    if settings.precision == "mixed" and device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if settings.precision == "bf16" else None


def _load(folder: Path, layers: int | None) -> tuple[Any, Any]:
    if not (folder / "config.json").is_file():
        raise InputError(f"{folder} is not an encoder's folder: it has no config.json")
    from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

    # It would list the layers and the pooler that are left out on purpose.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(folder)
        config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
        config.use_cache = False
        # Some encoders are stored as fp16, in which Adam's small updates would vanish.
        model, found = AutoModel.from_pretrained(
            folder, config=config, dtype=torch.float32, output_loading_info=True
        )
        tokenizer = AutoTokenizer.from_pretrained(folder)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} could not be loaded as an encoder: {error}") from None
    if missing := sorted(key for key in found["missing_keys"] if "pooler" not in key):
        raise InputError(f"{folder} has no weights for {missing[0]}. Fetch the encoder again.")
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model, tokenizer
