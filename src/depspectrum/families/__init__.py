"""A module for each way of making a parser. Each has `train` and `load`, as `Family` describes."""

import importlib
from pathlib import Path

from depspectrum.config.settings import ParserSettings
from depspectrum.engine import Engine
from depspectrum.errors import needing_extra
from depspectrum.families.contract import Family, Runtime
from depspectrum.model_folder import require_whole, stored_settings
from depspectrum.paths import ModelFolder


def family(settings: ParserSettings) -> Family:
    with needing_extra(settings.ENVIRONMENT):
        return importlib.import_module(f"{__name__}.{settings.MODULE}")


def load_engine(path: Path, runtime: Runtime) -> Engine:
    settings = stored_settings(path)
    require_whole(ModelFolder(path))
    return family(settings).load(settings, ModelFolder(path), runtime)
