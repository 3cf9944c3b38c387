"""Writing a model folder of any family, and reading its settings without loading it."""

import tempfile
from pathlib import Path

from depspectrum.config.families import parser_settings
from depspectrum.config.settings import ParserSettings
from depspectrum.engine import Engine
from depspectrum.files import remove
from depspectrum.paths import ModelFolder
from depspectrum.records import Calibration, ModelRecord


def stored_settings(folder: Path) -> ParserSettings:
    record = ModelFolder(folder).record
    return parser_settings(ModelRecord.read(record).settings, str(record))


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
