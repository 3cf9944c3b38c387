"""What kind of file a path is. Every reader asks here."""

import re
from pathlib import Path
from typing import Literal

FileKind = Literal["folder", "zip", "conllu", "numbered", "parquet", "csv", "tsv", "jsonl", "text"]

_BY_SUFFIX: dict[str, FileKind] = {".conllu": "conllu", ".conll": "conllu", ".txt": "text"}
_BY_SUFFIX |= {f".{kind}": kind for kind in ("zip", "parquet", "csv", "tsv", "jsonl")}
_OPENS_CONLLU = re.compile(r"#\s*(sent_id|text)\s*=|[0-9]+([-.][0-9]+)?(\t| .* _( |$))")


def file_kind(path: Path) -> FileKind:
    """Its name decides. A text file is `numbered` if it opens as CoNLL-U does.

    A path that does not exist, and whose name says nothing, is taken for a folder.
    """
    named = _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if path.is_dir() or not (named or path.exists()):
        return "folder"
    if named not in (None, "text") or not path.is_file():
        return named or "text"
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in map(str.strip, file):
            if _OPENS_CONLLU.match(line):
                return "numbered"
            if line and not line.startswith("#"):
                break
    return "text"
