"""Reading settings from YAML."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from depspectrum.common.errors import InputError
from depspectrum.config.base import Tree, merge

MAX_YAML_BYTES, MAX_YAML_DEPTH, MAX_YAML_VALUES = 1_000_000, 20, 100_000


class _Loader(yaml.CSafeLoader):
    """YAML would let a second `models:` silently discard the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                line = key.start_mark.line + 1
                raise ValueError(f"line {line} repeats the key {key.value!r}. Join the two.")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_yaml(text: str | bytes) -> Any:
    """Raises ValueError, also for what is too large to be settings."""
    if len(text) > MAX_YAML_BYTES:
        raise ValueError(f"it has over {MAX_YAML_BYTES:,} bytes")
    try:
        _refuse_excess(yaml.parse(text, _Loader))
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _refuse_excess(events: Iterable[yaml.Event]) -> None:
    """Counts the values that there would be once each alias is replaced by a copy."""
    count, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            # An alias inside its own anchor has no end.
            count += sizes.get(event.anchor, MAX_YAML_VALUES + 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, count))
            else:
                sizes[event.anchor] = 1
            count += 1
        if len(opened) > MAX_YAML_DEPTH:
            raise ValueError(f"it is nested over {MAX_YAML_DEPTH} levels deep")
        if count > MAX_YAML_VALUES:
            raise ValueError(f"it has over {MAX_YAML_VALUES:,} values, or an alias with no anchor")


def read_files(paths: Sequence[Path]) -> Tree:
    merged: Tree = {}
    for path in paths:
        try:
            with path.open("rb") as file:
                values = parse_yaml(file.read(MAX_YAML_BYTES + 1)) or {}
        except ValueError as error:
            raise InputError(f"{path} is not valid YAML: {error}") from None
        if not isinstance(values, dict):
            raise InputError(f"{path}: expected `key: value` lines at the top level")
        merged = merge(merged, values)
    return found_beside(merged, paths)


def found_beside(values: Tree, files: Iterable[Path | str]) -> Tree:
    """A relative path that leads nowhere from here may lead somewhere from a file of settings."""
    folders = [Path(), *(Path(file).parent for file in files)]

    def found(path: Path) -> Path:
        return next((each / path for each in folders if os.path.lexists(each / path)), path)

    return with_paths(values, found)


def with_paths(values: Any, moved: Callable[[Path], Path], key: str = "") -> Any:
    """With each path of a plug-in or a source changed."""
    if isinstance(values, dict):
        return {name: with_paths(each, moved, name) for name, each in values.items()}
    if isinstance(values, list):
        return [with_paths(each, moved, key) for each in values]
    if key in ("path", "plugins", "lexicon") and isinstance(values, str):
        new = moved(old := Path(values))
        return values if new == old else str(new)
    return values
