"""The families of models: the ways in which a parser or tagger is made."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from pydantic import create_model

from depspectrum.common.registry import Part, Registry
from depspectrum.config.base import validate
from depspectrum.config.glosser_settings import GlosserSettings
from depspectrum.config.language_model_settings import LanguageModelSettings
from depspectrum.config.network_settings import NetworkSettings, TaggerSettings
from depspectrum.config.outside_settings import CommandSettings, PredictionsSettings
from depspectrum.config.parts import DECODERS, PartSettings
from depspectrum.config.settings import ParserSettings
from depspectrum.config.stanza_settings import StanzaSettings

_MODULES = "depspectrum.models.families"
_OWN = f"{_MODULES}.own_networks"

FAMILIES = Registry[Part[ParserSettings]](
    "family",
    Part("tagger", _OWN, TaggerSettings),
    Part("glosser", f"{_MODULES}.glosser", GlosserSettings),
    Part("stanza", f"{_MODULES}.stanza", StanzaSettings),
    Part("language_model", f"{_MODULES}.language_model", LanguageModelSettings),
    Part("command", f"{_MODULES}.outside_commands", CommandSettings),
    Part("predictions", f"{_MODULES}.outside_predictions", PredictionsSettings),
)


def families() -> Registry[Part[ParserSettings]]:
    """With one for our own network under each decoder."""
    return Registry(FAMILIES.kind, *map(_with_decoder, DECODERS.values()), *FAMILIES.values())


def family_of(values: Mapping[str, Any], where: str) -> type[ParserSettings]:
    return families().named(values.get("family"), where or "settings").settings


def parser_settings(values: Mapping[str, Any], where: str = "") -> ParserSettings:
    return validate(family_of(values, where), values, where)


@cache
def _with_decoder(decoder: Part[PartSettings]) -> Part[ParserSettings]:
    fields: dict[str, Any] = {
        "family": (Literal[decoder.name], ...),
        "decoder": (decoder.settings, decoder.settings()),
    }
    return Part(
        decoder.name, _OWN, create_model("TreeSettings", __base__=NetworkSettings, **fields)
    )
