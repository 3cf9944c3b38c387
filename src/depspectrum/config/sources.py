"""Where a treebank, a vector file or an encoder comes from."""

import hashlib
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, NonNegativeFloat, StringConstraints, model_validator

from depspectrum.config.base import LOCATIONS, Frozen

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Source(Frozen):
    url: Annotated[str, StringConstraints(pattern="^https?://")] | None = None
    hub: str | None = None
    package: str | None = None
    path: UserPath | None = None
    files: tuple[str, ...] = ()  # glob patterns inside a folder, archive, repository or package
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")] | None = None
    revision: str | None = None
    licence: str | None = None
    megabytes: NonNegativeFloat | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_one_pattern(cls, values: Any) -> Any:
        if isinstance(values, dict) and isinstance(values.get("files"), str):
            return {**values, "files": [values["files"]]}
        return values

    @model_validator(mode="after")
    def _require_one_location(self) -> Self:
        if sum(getattr(self, key) is not None for key in LOCATIONS) != 1:
            raise ValueError(f"give exactly one of {', '.join(LOCATIONS)}")
        return self

    @property
    def location(self) -> str:
        return str(self.url or self.hub or self.package or self.path)

    @property
    def is_remote(self) -> bool:
        return self.url is not None or self.hub is not None

    @property
    def key(self) -> str:
        """The download's folder name: readable, and shared by all who name this source."""
        identity = f"{self.location}@{self.revision or self.sha256 or ''}"
        stem = re.sub(r"[^A-Za-z0-9_.]+", "-", self.location.split("?")[0].rsplit("/", 1)[-1])
        return (
            f"{stem.strip('.-')[:60] or 'file'}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"
        )

    def without_description(self) -> Self:
        """What decides the content, so that correcting a licence reruns nothing."""
        return self.model_copy(update={"licence": None, "megabytes": None})
