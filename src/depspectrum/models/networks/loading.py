"""A network from a model folder: as it was saved, or as the start of another treebank's."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from depspectrum.common.errors import InputError
from depspectrum.config.network_settings import NetworkSettings, TaggerSettings
from depspectrum.data.sentences import Sentence
from depspectrum.data.trees import roots_of
from depspectrum.models.folder import stored_settings
from depspectrum.models.networks.inputs.vocabulary import RESERVED, Vocabulary
from depspectrum.models.networks.network import Network
from depspectrum.models.networks.tag_network import TagNetwork
from depspectrum.models.networks.tree_network import TreeNetwork
from depspectrum.storage.paths import ModelFolder
from depspectrum.storage.records import ModelRecord, Roots

_TRANSITIONS = "decoder.transitions"
_COLUMNS = "columns."  # which the two treebanks need not share


def network_type(settings: NetworkSettings) -> type[Network]:
    return TagNetwork if isinstance(settings, TaggerSettings) else TreeNetwork


def load_network(path: Path) -> Network:
    folder = ModelFolder(path)
    settings = cast(NetworkSettings, stored_settings(path))
    network = network_type(settings)(
        settings, Vocabulary.read(folder.vocabulary), folder.transformer
    )
    weights = read_weights(folder)
    if _shapes(weights) != _shapes(network.own_weights()):
        raise InputError(f"{folder.weights} is another model's. Copy it again.")
    network.load_state_dict(weights, strict=False)
    network.roots = ModelRecord.read(folder.record).roots
    return network.eval()


def read_weights(folder: ModelFolder) -> dict[str, torch.Tensor]:
    try:
        return load_file(folder.weights)
    except SafetensorError:
        raise InputError(f"{folder.weights} is damaged. Copy it again.") from None


def _shapes(weights: dict[str, torch.Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}


def warm_started(settings: NetworkSettings, train: Sequence[Sentence], path: Path) -> Network:
    """It keeps the old words and characters, and only if few-shot the old tags and labels."""
    folder = ModelFolder(path)
    old, new = Vocabulary.read(folder.vocabulary), Vocabulary.collect(train, settings, None)
    words = {*old.words, *new.words}
    if settings.few_shot:  # a few sentences show only some of them
        inventories = {"tags": {*old.tags, *new.tags}, "labels": {*old.labels, *new.labels}}
        new = new.model_copy(update={name: sorted(each) for name, each in inventories.items()})
        new = new.model_copy(update={"lexicons": old.lexicons, "glossers": old.glossers})
    vocabulary = new.model_copy(
        update={
            "words": sorted(words),
            "characters": sorted({*old.characters, *new.characters}),
            "feats": sorted({*old.feats, *new.feats}),
            "vector_words": [word for word in old.vector_words if word not in words],
            "vector_size": old.vector_size,
        }
    )
    unlike = InputError(
        f"{path} has other layers or inputs than these settings. Leave out the model's name, or "
        "the settings that change them."
    )
    if bool(settings.pretrained) != bool(stored_settings(path).pretrained):
        raise unlike
    network = network_type(settings)(settings, vocabulary, folder.transformer)
    sources, targets = read_weights(folder), network.own_weights()
    if any(not name.startswith(_COLUMNS) for name in sources.keys() ^ targets.keys()):
        raise unlike
    targets = {name: target for name, target in targets.items() if name in sources}
    old_rows, new_rows = _row_names(old), _row_names(vocabulary)
    with torch.no_grad():
        for name, target in targets.items():
            source = sources[name]
            if name == _TRANSITIONS:  # which has the tags in its columns too
                to, rows = _shared_rows(new_rows[name], old_rows[name])
                target[to[:, None], to] = source[rows[:, None], rows]
            elif name in old_rows and source.shape[1:] == target.shape[1:]:
                to, rows = _shared_rows(new_rows[name], old_rows[name])
                target[to] = source[rows]
            elif source.shape == target.shape:
                target.copy_(source)
            else:
                raise unlike
    network.roots = roots_of(train)
    if settings.few_shot:
        before, now = ModelRecord.read(folder.record).roots, network.roots
        label = now.label if now.label == before.label else None
        network.roots = Roots(label=label, several=before.several or now.several)
    network.prepare(train, None)
    return network


def _shared_rows(new: Sequence[int | str], old: Sequence[int | str]) -> list[torch.Tensor]:
    """Where the items that both have stand in each."""
    known = {item: row for row, item in enumerate(old)}
    shared = [(row, known[item]) for row, item in enumerate(new) if item in known]
    return list(torch.tensor(shared, dtype=torch.long).view(-1, 2).T)


def _row_names(vocabulary: Vocabulary) -> dict[str, Sequence[int | str]]:
    """What each row stands for, in the weights whose rows follow an inventory."""
    reserved = range(RESERVED)
    return {
        "encoder.words.trained.weight": [*reserved, *vocabulary.words],
        "encoder.words.vectors": [*reserved, *vocabulary.words, *vocabulary.vector_words],
        "encoder.spellings.network.embed.weight": [*reserved, *vocabulary.characters],
        "encoder.features.feats.table.weight": [*reserved, *vocabulary.feats],
        "encoder.tags.weight": [*reserved, *vocabulary.tags],
        "encoder.tagger.scorer.weight": vocabulary.tags,
        "encoder.tagger.scorer.bias": vocabulary.tags,
        "encoder.tagger.embeddings.weight": vocabulary.tags,
        "decoder.labels.weight": vocabulary.labels,
        "decoder.scorer.weight": vocabulary.tags,
        "decoder.scorer.bias": vocabulary.tags,
        _TRANSITIONS: [*vocabulary.tags, len(reserved)],
        **{
            f"{_COLUMNS}{lexicon.column}.scorer.{part}": lexicon.rows
            for lexicon in vocabulary.lexicons
            for part in ("weight", "bias")
        },
    }
