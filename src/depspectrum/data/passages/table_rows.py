"""A sentence a row. The other cells become comments."""

from collections.abc import Iterator
from pathlib import Path

from depspectrum.data.delimited import read_column
from depspectrum.data.passages.passage import Passage, add_comment, comment_names


def read_table(path: Path, column: str, is_tsv: bool) -> Iterator[Passage]:
    names: list[str] = []
    for line, text, others in read_column(path, column, is_tsv):
        comments: dict[str, str] = {}
        names = names or comment_names(heading for heading, _ in others)
        for name, (_, cell) in zip(names, others, strict=True):
            add_comment(comments, name, cell)
        yield Passage(text, line, comments)
