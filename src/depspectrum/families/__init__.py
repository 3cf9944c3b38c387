"""A module for each way of making a parser. Each has `train` and `load`, as `Family` describes."""

import importlib
from pathlib import Path

from depspectrum.config.parsers import ParserSettings
from depspectrum.errors import needing_extra
from depspectrum.families.contract import Family, Place
from depspectrum.parsers.engine import Engine
from depspectrum.parsers.stored import stored_settings
from depspectrum.paths import ModelFolder


def family(settings: ParserSettings) -> Family:
    with needing_extra(settings.ENVIRONMENT):
        return importlib.import_module(f"{__name__}.{settings.MODULE}")


def load_engine(path: Path, place: Place) -> Engine:
    settings = stored_settings(path)
    return family(settings).load(settings, ModelFolder(path), place)
