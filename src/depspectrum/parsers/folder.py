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
        staged.weights.write_bytes(
            save({n: w.cpu().contiguous() for n, w in own_weights(network).items()})
        )
        network.vocabulary.write(staged.vocabulary)
        if network.encoder.transformer:
            network.encoder.transformer.save(staged.transformer)
        if out.record.exists():
            out.record.unlink()
            remove(out.transformer)
        for file in staged.path.iterdir():
            remove(path / file.name)
            file.replace(path / file.name)
    settings = network.settings.model_dump(mode="json")
    ModelRecord(settings=settings, calibration=network.calibration).write(out.record)


def load_network(path: Path) -> Network:
    folder = ModelFolder(path)
    record = ModelRecord.read(folder.record)
    settings = parser_settings(record.settings, str(folder.record))
    network = Network(settings, Vocabulary.read(folder.vocabulary), folder.transformer)
    weights = read_weights(folder)
    if _shapes(weights) != _shapes(own_weights(network)):
        raise InputError(f"{folder.weights} is another model's. Copy it again.")
    network.load_state_dict(weights, strict=False)
    network.calibration = record.calibration
    return network.eval()


def read_weights(folder: ModelFolder) -> dict[str, torch.Tensor]:
    try:
        return load_file(folder.weights)
    except SafetensorError:
        raise InputError(f"{folder.weights} is damaged. Copy it again.") from None


def own_weights(network: Network) -> dict[str, torch.Tensor]:
    return {n: w for n, w in network.state_dict().items() if not n.startswith(_PRETRAINED)}


def _shapes(weights: dict[str, torch.Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}
