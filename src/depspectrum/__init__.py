"""Which dependency parser to use for the data you have, and how sure that answer is.

The names in `__all__` are the public interface. Every submodule is internal.
"""

import pkgutil
from typing import TYPE_CHECKING, Any

from depspectrum.api import (
    advise,
    agree,
    analyse,
    bundle,
    check,
    compare,
    export,
    load,
    rebuild,
    results,
    score,
    train,
)
from depspectrum.api.servers import annotate, serve
from depspectrum.common.errors import InputError
from depspectrum.common.version import VERSION

if TYPE_CHECKING:
    from depspectrum.api import register
    from depspectrum.config.parts import PartSettings as Settings
    from depspectrum.models.networks.decoders.common import Decoder
    from depspectrum.models.networks.inputs.batches import Batch

__version__ = VERSION
__all__ = [
    "Batch",
    "Decoder",
    "InputError",
    "Settings",
    "advise",
    "agree",
    "analyse",
    "annotate",
    "bundle",
    "check",
    "compare",
    "export",
    "load",
    "rebuild",
    "register",
    "results",
    "score",
    "serve",
    "train",
]

# What plug-ins use. Each is imported when it is asked for, so that starting up is quick.
_FOR_PLUGINS = {
    "register": "depspectrum.api.register",
    "Settings": "depspectrum.config.parts:PartSettings",
    "Batch": "depspectrum.models.networks.inputs.batches:Batch",
    "Decoder": "depspectrum.models.networks.decoders.common:Decoder",
}


def __getattr__(name: str) -> Any:
    if name not in _FOR_PLUGINS:
        raise AttributeError(f"module 'depspectrum' has no attribute {name!r}")
    from depspectrum.config.plugins.stand_ins import StandIn, lacks_torch

    if name in ("Batch", "Decoder") and lacks_torch():
        return StandIn("torch")
    return pkgutil.resolve_name(_FOR_PLUGINS[name])
