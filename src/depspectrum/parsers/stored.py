"""What a model folder holds, told without loading it."""

from pathlib import Path

from depspectrum.config.families import parser_settings
from depspectrum.config.parsers import ParserSettings
from depspectrum.paths import ModelFolder
from depspectrum.records import ModelRecord


def stored_settings(folder: Path) -> ParserSettings:
    record = ModelFolder(folder).record
    return parser_settings(ModelRecord.read(record).settings, str(record))
