"""Static word vectors: streamed once, trimmed to what a treebank needs, and stored compactly."""

import gzip
import hashlib
import logging
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from depspectrum.config.treebanks import Vectors
from depspectrum.data.sentences import Sentence, composed
from depspectrum.errors import InputError
from depspectrum.files import atomic
from depspectrum.records import Coverage

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
FREQUENT_ROWS = 100_000  # kept for new text, whatever the treebank holds
MAX_MALFORMED_SHARE = 0.01

# A row's numbers stay unparsed until it is known to be wanted. None marks a malformed row.
Row = tuple[str, bytes | NDArray[np.float32]] | None


def word_key(form: str) -> str:
    """The spelling under which a word is looked up, in vectors and in a model's vocabulary."""
    return composed(form.lower())


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    values: NDArray[np.float32]

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256("\n".join(self.words).encode())
        digest.update(self.values.data)
        return digest.hexdigest()

    def save(self, path: Path) -> None:
        words = np.frombuffer("\n".join(self.words).encode(), dtype=np.uint8)
        with atomic(path) as scratch, scratch.open("wb") as file:
            np.savez(file, format_version=FORMAT_VERSION, words=words, values=self.values)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            if stored["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was written by a later release. Upgrade depspectrum.")
            return cls(stored["words"].tobytes().decode().split("\n"), stored["values"])


def trim_vectors(settings: Vectors, sentences: Iterable[Sentence]) -> tuple[WordVectors, Coverage]:
    """The file's first rows and the sentences' forms and lemmas. Of a key's cases, the first."""
    path = _vector_file(settings)
    counts: Counter[str] = Counter()
    wanted: set[str] = set()
    for sentence in sentences:
        counts.update(map(word_key, sentence.forms))
        wanted.update(map(word_key, (*sentence.forms, *sentence.lemmatised().forms)))
    rows = _text_rows(path) if settings.format == "text" else _gensim_rows(path, settings)
    kept: dict[str, NDArray[np.float32]] = {}
    read = malformed = 0
    for read, row in enumerate(rows, start=1):
        if row is None:
            malformed += 1
        elif (key := word_key(row[0])) not in kept and (read <= FREQUENT_ROWS or key in wanted):
            if (vector := _numbers(row[1])) is None:
                malformed += 1
            else:
                _check_dimension(len(vector), settings, path)
                kept[key] = vector
    if not kept or malformed > max(1, MAX_MALFORMED_SHARE * read):
        raise InputError(
            f"{path}: {malformed:,} of {read:,} rows are malformed. Each row should be a UTF-8 "
            "word and the same count of numbers, separated by spaces. For a binary file, set "
            "`vectors.format`."
        )
    vectors = WordVectors(list(kept), np.stack(list(kept.values())))
    coverage = Coverage(
        settings=settings.model_dump(mode="json"),
        sha256=vectors.sha256,
        dimension=vectors.values.shape[1],
        rows_read=read,
        rows_kept=len(kept),
        rows_malformed=malformed,
        type_coverage=100 * len(counts.keys() & kept.keys()) / len(counts),
        token_coverage=100 * sum(n for key, n in counts.items() if key in kept) / counts.total(),
    )
    log.info(
        "%s: kept %d of %d rows (%d malformed); they cover %.1f%% of words and %.1f%% of types",
        *(path, len(kept), read, malformed, coverage.token_coverage, coverage.type_coverage),
    )
    return vectors, coverage


def _vector_file(settings: Vectors) -> Path:
    files = settings.files()
    if len(files) > 1:
        raise InputError(
            f"{settings.sources[0].location} holds several vector files ({', '.join(files)}). "
            "Name one in `vectors.source.files`."
        )
    return next(iter(files.values()))


def _check_dimension(found: int, settings: Vectors, path: Path) -> None:
    if settings.dimension not in (None, found):
        raise InputError(
            f"{path} has vectors of dimension {found}, but `vectors.dimension` is "
            f"{settings.dimension}. Correct one of them."
        )


def _numbers(raw: bytes | NDArray[np.float32]) -> NDArray[np.float32] | None:
    try:
        vector = np.array(raw.split(b" ") if isinstance(raw, bytes) else raw, dtype=np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None


def _text_rows(path: Path) -> Iterator[Row]:
    """Read as bytes: only LF ends a row and only an ASCII space ends a key."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            lines = filter(None, (line.rstrip(b" \r\n") for line in file))
            first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
            fields = first.split(b" ")
            if len(fields) == 2 and all(map(bytes.isdigit, fields)):
                promised, dimension = map(int, fields)
            else:
                promised, dimension = 0, len(fields) - 1
                yield _text_row(first, dimension)
            for line in lines:
                promised -= 1
                yield _text_row(line, dimension)
            if promised > 0:  # no error, since people shorten these files on purpose
                log.warning("%s has %d rows fewer than its header says", path, promised)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is cut off or damaged: {error}. Fetch it again.") from None


def _text_row(line: bytes, dimension: int) -> Row:
    key, _, numbers = line.partition(b" ")
    try:
        return (key.decode(), numbers) if key and numbers.count(b" ") + 1 == dimension else None
    except UnicodeDecodeError:
        return None


def _gensim_rows(path: Path, settings: Vectors) -> Iterator[Row]:
    if settings.format == "gensim" and not settings.trusted:
        raise InputError(
            f"{path}: gensim's own format is a pickle, which can run code when it is loaded. "
            "Set `vectors.trusted: true` if you trust its source."
        )
    from gensim.models import KeyedVectors, fasttext
    from gensim.utils import SaveLoad

    try:
        if settings.format == "word2vec":
            loaded = KeyedVectors.load_word2vec_format(str(path), binary=True)
        elif settings.format == "fasttext":
            loaded = fasttext.load_facebook_vectors(str(path))
        else:
            loaded = SaveLoad.load(str(path))
        keyed = getattr(loaded, "wv", loaded)  # a whole model, or its vectors alone
        words: Sequence[str] = keyed.index_to_key
    except Exception as error:  # gensim raises whatever its readers run into
        raise InputError(
            f"{path} could not be read as {settings.format} vectors ({error}). "
            "Check `vectors.format`."
        ) from None
    return (None if "\n" in word else (word, keyed[word]) for word in words)
