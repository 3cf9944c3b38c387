"""A treebank as people hand it over: files, a folder, or an ArboratorGrew export.

An export is a zip of <user>/<sample>.conllu, which can hold several trees for one sentence. One is
chosen for each, and a tree that no person is known to have made is flagged as `unreviewed`.
"""

import logging
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from depspectrum.config.sources import EXPORT_PATTERNS
from depspectrum.data.marks import human_part
from depspectrum.data.sentences import Sentence, TextFile, read_blocks, read_sentences
from depspectrum.errors import InputError, unknown
from depspectrum.file_kinds import file_kind

log = logging.getLogger(__name__)

VALIDATED, PARSER = "validated", "parser"
_ANYONES = ("last", "base_tree")  # these can hold a person's tree or a parser's
_SIGNS_OF_AN_EXPORT = (VALIDATED, *_ANYONES)
MAX_ZIP_MB = 500


class _Tree(NamedTuple):
    user: str
    sentence: Sentence


def read_treebank(paths: Iterable[Path], trees: Sequence[str] = ()) -> Iterator[Sentence]:
    """`trees` names further users whose trees to trust, in order of preference."""
    for path in paths:
        if not is_collection(path):
            yield from filter(len, read_plain(path, trees))
        elif not path.is_dir():
            yield from _read_zip(path, trees)
        elif files := _visible(path, "*.conllu"):
            _warn_of_a_hidden_export(path, (each.parent.name for each in path.glob("*/*.conllu")))
            yield from read_treebank(files, trees)
        else:
            nested = [file for pattern in EXPORT_PATTERNS for file in _visible(path, pattern)]
            by_name = {file.relative_to(path).as_posix(): file for file in nested}
            yield from read_export(by_name, path, trees)


def is_collection(path: Path) -> bool:
    return path.exists() and file_kind(path) in ("folder", "zip")


def read_plain(path: Path, trees: Sequence[str]) -> Iterator[Sentence]:
    """One file's blocks. If it stands in an unzipped export, its folder says whose they are."""
    folder = path.absolute().parent
    user = folder.name
    if not any((folder.parent / name).is_dir() for name in _SIGNS_OF_AN_EXPORT):
        if user == PARSER and not trees:
            log.warning("%s: if this folder is from an export, its trees are a parser's", path)
        user = ""
    return (_trusted(user, block, trees) for block in read_blocks(path))


def read_export(
    files: Mapping[str, TextFile], source: object, trees: Sequence[str]
) -> list[Sentence]:
    """`files` are by their names inside the export. Deeper ones tend to be copies, and are left."""
    if not files:
        raise InputError(f"{source} holds no *.conllu file")
    every = sorted(map(PurePosixPath, files))
    depth = min(len(name.parts) for name in every)
    names = [name for name in every if len(name.parts) == depth]
    _warn_of_a_hidden_export(source, (n.parent.name for n in every if len(n.parts) > depth))
    users = {name.parent.name for name in names}
    if set(trees) - {PARSER} and not users & set(trees) and users != {""}:
        raise InputError(f"{source}: {unknown('user', trees[0], users)}")
    versions: dict[object, list[_Tree]] = defaultdict(list)
    samples: dict[str, list[object]] = defaultdict(list)
    for name in sorted(names, key=lambda name: name.name):
        seen: Counter[object] = Counter()
        listed: list[object] = []
        for sentence in read_sentences(files[str(name)]):
            identity = sentence.sent_id or sentence.forms
            seen[identity] += 1
            key = (name.name, identity, seen[identity])
            listed.append(key)
            versions[key].append(_Tree(name.parent.name, sentence))
        samples[name.name] = _interleaved(samples[name.name], listed)
    chosen = [_choose(versions[key], trees) for keys in samples.values() for key in keys]
    taken = Counter(user or "the top folder" for user, tree in chosen if not tree.unreviewed)
    counts = ", ".join(f"{count:,} from {user}" for user, count in taken.most_common())
    message = "%s: of %d sentences, %d have a person's tree; chose %s"
    log.info(message, source, len(chosen), taken.total(), counts or "none")
    return [tree.sentence for tree in chosen]


def _interleaved(known: list[object], listed: list[object]) -> list[object]:
    """Each user has some of a sample's sentences. A new one goes before the next known one."""
    before: dict[object, list[object]] = {key: [] for key in known}
    new: list[object] = []
    for key in listed:
        if key in before:
            before[key], new = new, []
        else:
            new.append(key)
    return [each for key in known for each in (*before[key], key)] + new


def _choose(versions: list[_Tree], trees: Sequence[str]) -> _Tree:
    def preference(tree: _Tree) -> tuple[float, ...]:
        user, sentence = tree.user, _trusted(*tree, trees)
        cells = sum(cell is not None for cell in (*sentence.heads, *sentence.labels))
        stamp = (sentence.comment("timestamp") or "")[:13]
        return (
            not sentence.unreviewed and cells > 0,
            not _trusted(*tree, ()).unreviewed,
            user == VALIDATED,
            -trees.index(user) if user in trees else -len(trees),
            cells,
            int(stamp) if stamp.isdecimal() else 0,
        )

    best = max(versions, key=preference)
    return _Tree(best.user, _trusted(*best, trees))


def _trusted(user: str, sentence: Sentence, trees: Sequence[str]) -> Sentence:
    """As much of a sentence as people vouch for, or the sentence flagged if that is no arc."""
    named = sentence.comment("user_id") or ""
    if VALIDATED in (user, named) or PARSER in trees or (user in trees and not _is_person(user)):
        return sentence
    if _is_person(named) and (_is_person(user) or (user in _ANYONES and named)):
        if (part := human_part(sentence)) is None:
            return sentence
        if any(head is not None for head in part.heads):
            return part
    return replace(sentence, unreviewed=True)


def _is_person(user: str) -> bool:
    return not user.casefold().startswith(PARSER) and user not in _ANYONES


def _warn_of_a_hidden_export(source: object, folders: Iterable[str]) -> None:
    if set(folders) & set(_SIGNS_OF_AN_EXPORT):
        log.warning("%s: only its top files are read. Move them to read the export below.", source)


def _visible(folder: Path, pattern: str) -> list[Path]:
    found = (file for file in folder.glob(pattern) if file.is_file())
    return sorted(file for file in found if _is_visible(file.relative_to(folder).parts))


def _is_visible(parts: Iterable[str]) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in parts)


def _read_zip(path: Path, trees: Sequence[str]) -> list[Sentence]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(".conllu")
                and _is_visible(PurePosixPath(member.filename).parts)
            ]
            if sum(member.file_size for member in members) > MAX_ZIP_MB * 1e6:
                raise InputError(f"{path} unpacks to over {MAX_ZIP_MB} MB. Export fewer samples.")
            files = {
                str(PurePosixPath(member.filename)): zipfile.Path(archive, member.filename)
                for member in members
            }
            return read_export(files, path, trees)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} cannot be unzipped: {error}. Export it again.") from None
