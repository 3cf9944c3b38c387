"""The whole configuration: the files in config/, the user's changes, and cross-references."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import NonNegativeFloat

from depspectrum.config.base import Frozen, Name, Tree, merge, require_known, validate
from depspectrum.config.models import Model, model_from_entry
from depspectrum.config.sources import UserPath
from depspectrum.config.studies import Study
from depspectrum.config.treebanks import Treebank
from depspectrum.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries config/ and workflow/ inside the package; a checkout has them at its top.
PROJECT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
PUBLISHED = "published"  # the report on the paper's own scores stands among the studies

Device = Literal["auto", "cpu", "cuda"]
KeepWeights = Literal["none", "small", "all"]
SMALL_WEIGHTS_MB = 100


class Configuration(Frozen):
    study: str
    results: UserPath
    downloads: UserPath
    device: Device
    keep_weights: KeepWeights
    checkpoint_seconds: NonNegativeFloat
    treebanks: dict[Name, Treebank]
    models: dict[Name, Model]
    studies: dict[Name, Study]

    def chosen_study(self, on_cluster: bool = False) -> str:
        default = "paper" if on_cluster else "quick"
        return default if self.study == "auto" else self.study


def load_configuration(changes: Mapping[str, Any] | None = None) -> Configuration:
    """The built-in files with `changes` merged in, checked as a whole."""
    names = ("config", "treebanks", "models", "studies")
    values = merge(read_files([PROJECT / "config" / f"{n}.yaml" for n in names]), changes or {})
    for catalogue in ("treebanks", "models", "studies"):
        values[catalogue] = _resolve_extends(values[catalogue], catalogue)
    values["models"] = {
        name: model_from_entry(entry, f"models.{name}") for name, entry in values["models"].items()
    }
    configuration = validate(Configuration, values)
    _check_references(configuration)
    return configuration


class _Loader(yaml.SafeLoader):
    """YAML would let a second `models:` silently discard the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                line = key.start_mark.line + 1
                raise ValueError(f"line {line} repeats the key {key.value!r}. Join the two.")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_files(paths: Sequence[Path]) -> Tree:
    merged: Tree = {}
    for path in paths:
        try:
            with path.open("rb") as file:
                values = yaml.load(file, _Loader) or {}
        except (yaml.YAMLError, ValueError) as error:
            raise InputError(f"{path} is not valid YAML: {error}") from None
        if not isinstance(values, dict):
            raise InputError(f"{path}: expected `key: value` lines at the top level")
        merged = merge(merged, values)
    return merged


def _resolve_extends(entries: Any, catalogue: str) -> dict[str, Tree]:
    if not isinstance(entries, Mapping):
        raise InputError(f"{catalogue}: expected `name: settings` entries, but it is {entries!r}")

    def resolve(name: str, descendants: tuple[str, ...]) -> Tree:
        where = f"{catalogue}.{name}"
        if not isinstance(entries[name], Mapping):
            raise InputError(f"{where}: expected `key: value` lines, but it is {entries[name]!r}")
        if name in descendants:
            raise InputError(f"{where}: `extends` goes in a circle: {' -> '.join(descendants)}")
        entry = dict(entries[name])
        if (parent := entry.pop("extends", None)) is None:
            return entry
        require_known("entry", [parent], entries, f"{where}.extends")
        # A label or title describes one entry, and would mislead on another.
        inherited = resolve(parent, (*descendants, name))
        return merge({k: v for k, v in inherited.items() if k not in ("label", "title")}, entry)

    return {name: resolve(name, ()) for name in entries}


def _check_references(configuration: Configuration) -> None:
    treebanks, models = configuration.treebanks, configuration.models
    require_known("study", [configuration.chosen_study()], configuration.studies, "study")
    for name, study in configuration.studies.items():
        require_known("treebank", study.treebanks, treebanks, f"studies.{name}.treebanks")
        require_known("model", study.models, models, f"studies.{name}.models")
        tuned = any(models[model].grid for model in study.models)
        for treebank, part in product(study.treebanks, ("test", "dev") if tuned else ("test",)):
            if not treebanks[treebank].split.has(part):
                raise InputError(
                    f"studies.{name}: it needs {part} sentences, and {treebank} has none"
                )
    for name, model in models.items():
        require_known("treebank", model.overrides, treebanks, f"models.{name}.overrides")
    if PUBLISHED in configuration.studies:
        raise InputError("studies.published: this name is kept for the paper's own scores")
