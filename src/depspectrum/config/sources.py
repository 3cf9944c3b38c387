"""Where a treebank, a vector file or an encoder comes from."""

import hashlib
import os
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, NonNegativeFloat, StringConstraints, model_validator

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import COMPRESSED, CONLLU_SUFFIXES, files_under
from depspectrum.config.base import LOCATIONS, Distinct, Frozen

CONLLU_PATTERNS = tuple(f"*{suffix}" for suffix in CONLLU_SUFFIXES)
TASK_PATTERNS = (*CONLLU_PATTERNS, "*.txt", "*.tsv", "*.iob2", "*.json", "*.dep")
INTERLINEAR_PATTERNS = ("*.eaf", "*.flextext", "*.textgrid", "*.csv", "*.xlsx")
EXPORT_PATTERNS = ("*/*.conllu", "*/*/*.conllu")  # <user>/<sample>, perhaps in one more folder

Content = Literal["data", "encoder"]
UserPath = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111


class Source(Frozen):
    # a file or an archive
    url: Annotated[str, StringConstraints(pattern="^https?://")] | None = None
    hub: str | None = None  # a repository of the Hugging Face hub
    package: str | None = None  # an installed Python package
    path: UserPath | None = None  # a file or a folder
    treebanks: Distinct[str] | None = None  # to train on together
    folder: str | None = None  # the only one to fetch, of a hub data set
    files: tuple[str, ...] = ()  # glob patterns inside a folder, archive, repository or package
    named: tuple[str, ...] = ()  # of those files, only the ones with such a word in their path
    # of a `url`'s file
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")] | None = None
    revision: str | None = None  # of a `hub` repository
    licence: str | None = None  # shown by `plan` and in reports
    megabytes: NonNegativeFloat | None = None  # of the download, for `plan`

    @model_validator(mode="before")
    @classmethod
    def _accept_one_pattern(cls, values: Any) -> Any:
        if isinstance(values, dict) and isinstance(values.get("files"), str):
            return {**values, "files": [values["files"]]}
        return values

    @model_validator(mode="after")
    def _require_one_location(self) -> Self:
        if not all(pattern and not Path(pattern).is_absolute() for pattern in self.files):
            raise ValueError("`files` are patterns inside the source, such as *.conllu")
        if sum(getattr(self, key) is not None for key in LOCATIONS) != 1:
            raise ValueError(f"give exactly one of {', '.join(LOCATIONS)}")
        return self

    @property
    def location(self) -> str:
        if self.treebanks:
            return " + ".join(self.treebanks)
        return str(self.url or self.hub or self.package or self.path)

    @property
    def is_remote(self) -> bool:
        return self.url is not None or self.hub is not None

    @property
    def key(self) -> str:
        """The download's folder name: readable, and shared by all who name this source."""
        identity = f"{self.location}@{self.revision or self.sha256 or ''}{self.folder or ''}"
        stem = re.sub(r"[^A-Za-z0-9_.]+", "-", self.location.split("?")[0].rsplit("/", 1)[-1])
        stem = stem.strip(".-")[:60] or "file"
        return f"{stem}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"

    def local_files(self, default_patterns: Sequence[str], loose: bool = False) -> dict[str, Path]:
        """The matching files of a path or an installed package, by their names inside it.

        A `loose` default pattern takes its suffix in any letter case, and compressed.
        """
        root = _package_root(self.package) if self.package else self.path
        if root is None or not root.exists():
            raise InputError(f"{self.location} does not exist. Check the path.")
        if root.is_file():
            return {root.name: root}
        patterns = self.files or default_patterns
        globs = _spellings(patterns) if loose and not self.files else patterns
        found = sorted({path for each in globs for path in root.glob(each) if path.is_file()})
        # macOS leaves ._name beside each file in the archives that it makes.
        named = {p.relative_to(root).as_posix(): p for p in found if not p.name.startswith(".")}
        if self.named:
            named = {name: path for name, path in named.items() if _has_word(name, self.named)}
        if not named:
            held = [] if self.package else [str(p.relative_to(root)) for p in files_under(root)]
            held = [name for name in held if not name.startswith(".")]
            words = f" and has {' or '.join(self.named)} in its path" if self.named else ""
            raise InputError(
                f"{self.location}: no file matches {', '.join(patterns)}{words}. "
                "Set `source.files`."
                + (f" It holds: {shorten(', '.join(held), 1500)}" if held else "")
            )
        return named

    def whole(self) -> Self:
        """What is downloaded, whichever of its files are then read."""
        return self.without_description().model_copy(update={"files": (), "named": ()})

    def without_description(self) -> Self:
        """What decides the content, so that correcting a licence reruns nothing."""
        return self.model_copy(update={"licence": None, "megabytes": None})


def _has_word(name: str, words: Sequence[str]) -> bool:
    return not {word.lower() for word in words}.isdisjoint(re.findall(r"[^\W_]+", name.lower()))


def _spellings(patterns: Sequence[str]) -> list[str]:
    names = (pattern + suffix for pattern in patterns for suffix in ("", *COMPRESSED))
    return ["".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in name) for name in names]


def _require_hub_or_path(source: Source) -> Source:
    if source.hub is None and source.path is None:
        raise ValueError("a pretrained model's source is a `hub` name or a local `path`")
    return source


def _require_files(source: Source) -> Source:
    if source.treebanks:
        raise ValueError("only a treebank can have other treebanks as its source")
    return source


PretrainedSource = Annotated[Source, AfterValidator(_require_hub_or_path)]
FileSource = Annotated[Source, AfterValidator(_require_files)]


def _package_root(name: str) -> Path:
    try:
        return Path(str(metadata.distribution(name).locate_file("")))
    except metadata.PackageNotFoundError:
        raise InputError(f"the package {name} is not installed. Run: pip install {name}") from None
