"""The model folder: writing any family's, and reading a network's JSON and safetensors."""

import tempfile
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from depspectrum.config.families import parser_settings
from depspectrum.config.networks import NetworkSettings
from depspectrum.errors import InputError
from depspectrum.files import remove
from depspectrum.parsers.engine import Engine
from depspectrum.parsers.network import Network
from depspectrum.parsers.vocabulary import Vocabulary
from depspectrum.paths import ModelFolder
from depspectrum.records import Calibration, ModelRecord


def save_model(engine: Engine, path: Path) -> None:
    """Files that are not the model's stay. The record goes last: with it, the folder is whole."""
    path.mkdir(parents=True, exist_ok=True)
    out = ModelFolder(path)
    with tempfile.TemporaryDirectory(dir=path, prefix=".saving") as holding:
        calibration = engine.write(ModelFolder(Path(holding))) or Calibration()
        if out.record.exists():
            for earlier in (out.record, *out.parts):
                remove(earlier)
        for file in Path(holding).iterdir():
            remove(path / file.name)
            file.replace(path / file.name)
    settings = engine.settings.model_dump(mode="json")
    ModelRecord(settings=settings, calibration=calibration).write(out.record)


def load_network(path: Path) -> Network:
    folder = ModelFolder(path)
    record = ModelRecord.read(folder.record)
    settings = parser_settings(record.settings, str(folder.record))
    assert isinstance(settings, NetworkSettings)
    network = Network(settings, Vocabulary.read(folder.vocabulary), folder.transformer)
    weights = read_weights(folder)
    if _shapes(weights) != _shapes(network.own_weights()):
        raise InputError(f"{folder.weights} is another model's. Copy it again.")
    network.load_state_dict(weights, strict=False)
    network.calibration = record.calibration
    return network.eval()


def read_weights(folder: ModelFolder) -> dict[str, torch.Tensor]:
    try:
        return load_file(folder.weights)
    except SafetensorError:
        raise InputError(f"{folder.weights} is damaged. Copy it again.") from None


def _shapes(weights: dict[str, torch.Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}
