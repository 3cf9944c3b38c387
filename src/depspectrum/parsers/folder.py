"""The model folder: JSON and safetensors, with no pickle, complete enough to parse anywhere."""

import tempfile
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from depspectrum.config.parsers import parser_settings
from depspectrum.errors import InputError
from depspectrum.files import remove
from depspectrum.parsers.network import Network
from depspectrum.parsers.vocabulary import Vocabulary
from depspectrum.paths import ModelFolder
from depspectrum.records import ModelRecord

_PRETRAINED = "encoder.transformer.pretrained."  # stored apart, in the hub's own layout


def save_network(network: Network, path: Path) -> None:
    """Files that are not the model's stay. The record goes last: with it, the folder is whole."""
    path.mkdir(parents=True, exist_ok=True)
    out = ModelFolder(path)
    with tempfile.TemporaryDirectory(dir=path, prefix=".saving") as holding:
        staged = ModelFolder(Path(holding))
        staged.weights.write_bytes(save(_own_weights(network)))
        network.vocabulary.write(staged.vocabulary)
        if network.encoder.transformer:
            network.encoder.transformer.save(staged.transformer)
        if out.record.exists():
            out.record.unlink()
            remove(out.transformer)
        for file in staged.path.iterdir():
            remove(path / file.name)
            file.replace(path / file.name)
    ModelRecord(settings=network.settings.model_dump(mode="json")).write(out.record)


def load_network(path: Path) -> Network:
    folder = ModelFolder(path)
    settings = parser_settings(ModelRecord.read(folder.record).settings, str(folder.record))
    network = Network(settings, Vocabulary.read(folder.vocabulary), folder.transformer)
    try:
        weights = load_file(folder.weights)
        whole = weights.keys() == _own_weights(network).keys()
        network.load_state_dict(weights, strict=False)
    except (SafetensorError, RuntimeError):
        whole = False
    if not whole:
        raise InputError(f"{folder.weights} is damaged or is another model's. Copy it again.")
    return network.eval()


def _own_weights(network: Network) -> dict[str, torch.Tensor]:
    weights = network.state_dict().items()
    return {name: w.cpu().contiguous() for name, w in weights if not name.startswith(_PRETRAINED)}
