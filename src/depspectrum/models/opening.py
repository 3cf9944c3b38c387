"""From a model folder to a parser."""

from pathlib import Path

from depspectrum.config.configuration import Device
from depspectrum.models.folder import require_trust, stored_settings, stored_tokeniser
from depspectrum.models.parser import Parser
from depspectrum.storage.paths import ModelFolder
from depspectrum.storage.records import ModelRecord


def open_parser(folder: Path, device: Device, trusted: bool) -> Parser:
    settings = stored_settings(folder, trusted)
    if not trusted:
        require_trust(settings, folder, "give `--trusted`")

    from depspectrum.models.devices import choose_device  # a refusal does not wait for torch
    from depspectrum.models.families import load_engine
    from depspectrum.models.families.contract import Runtime

    engine = load_engine(folder, Runtime(choose_device(device)))
    record = ModelRecord.read(ModelFolder(folder).record)
    return Parser(engine, stored_tokeniser(folder), record.calibrations, record.learnt)
