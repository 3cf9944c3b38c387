"""A treebank as people hand it over: files, a folder, or a zip such as an ArboratorGrew export."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TypeVar

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import SIGNS_OF_AN_EXPORT, is_named_conllu
from depspectrum.config.base import USUAL_TASK
from depspectrum.config.sources import TASK_PATTERNS, Source
from depspectrum.config.treebanks import Corpus
from depspectrum.data.formats import arborator
from depspectrum.data.formats.base import Format, ReadOptions
from depspectrum.data.formats.input_files import InputFile, is_visible, opened_zip
from depspectrum.data.formats.registry import CONLLU, FORMATS, TEXT, ZIP, format_of, is_interlinear
from depspectrum.data.interlinear import as_running_text, sentences_of_passages
from depspectrum.data.sentences import Sentence
from depspectrum.data.tokeniser.tokeniser import Tokeniser

log = logging.getLogger(__name__)

File = TypeVar("File")

MAX_ZIP_MB = 500
IN_INTERLINEAR = ("trees", "tags", "glosses")
_OF_TREES = ReadOptions()


def read_treebank(paths: Iterable[Path], options: ReadOptions = _OF_TREES) -> Iterator[Sentence]:
    """Annotated sentences in any format, in ten columns."""
    for path in paths:
        if interlinear := interlinear_in(path, options):
            blocks = _with_interlinear(path, interlinear, options)
        elif path.is_dir() and has_other_formats(files := files_in(path), options):
            blocks = _read_files(files, options)
        elif is_collection(path):
            blocks = read_collection(path, options.trees)
        else:
            blocks = read_annotated(InputFile(path), options)
        yield from (block.in_ten_columns() for block in blocks if block.is_sentence)


def read_corpus(corpus: Corpus, options: ReadOptions = _OF_TREES) -> Iterator[Sentence]:
    """The files of a study's treebank."""
    files, source = corpus.files(), corpus.source
    options = replace(options, trees=corpus.trees, columns=corpus.columns)
    if options.answers == "glosses":
        return read_treebank(files.values(), options)
    if corpus.task != USUAL_TASK and has_other_formats(files.values(), options):
        return _read_files(files.values(), options)
    if not source.files and source.path and source.path.is_dir():
        others = (file for file in source.path.iterdir() if file not in files.values())
        names = [file.name for file in others if file.is_file() and file.name[0] != "."]
        names += [name for name in files_below(source.path) if name not in files]
        arborator.warn_of_files_passed_over(source.location, sorted(names))
        is_conllu = all(map(is_named_conllu, files.values()))
        if all("/" in name for name in files) or (is_conllu and arborator.is_flat_export(files)):
            return (
                x.in_ten_columns()
                for x in arborator.read_export(files, source.location, corpus.trees)
            )
    return read_treebank(files.values(), options)


def read_annotated(file: InputFile, options: ReadOptions) -> Iterator[Sentence]:
    found = format_of(file)
    may_be_read = found.read_passages and options.answers in IN_INTERLINEAR
    if may_be_read and (options.tiers or found.is_annotated(file)):
        return read_interlinear(file, options, Tokeniser())
    if found is TEXT or (is_named_conllu(file.path) and options.answers not in found.answers):
        found = CONLLU  # whose reader names the line that is at fault
    if options.answers not in found.answers:
        remedy = f"It holds no {options.answers}. Give CoNLL-U, a folder of it, or an export."
        if found.read_passages and options.answers == "glosses":
            remedy = "Name its columns with `--tier text=NAME --tier glosses=NAME`."
        raise found.refusal(file, remedy)
    return read_as(found, file, options)


def read_interlinear(
    file: InputFile,
    options: ReadOptions,
    tokeniser: Tokeniser,
    found: Format | None = None,
    raw: bool = False,
) -> Iterator[Sentence]:
    """`tokeniser` is for the sentences that have no words of their own, or with `raw` for all."""
    read = (found or format_of(file)).read_passages
    assert read
    passages = read(InputFile(file.path, file.whole()), options)
    passages = map(as_running_text, passages) if raw else passages
    sentences = sentences_of_passages(passages, tokeniser, file, options.as_predicted)
    return (arborator.trusted(sentence, options.trees) for sentence in sentences)


def interlinear_in(folder: Path, options: ReadOptions) -> list[Path]:
    """At the top of a folder."""
    if not (folder.is_dir() and options.answers in IN_INTERLINEAR):
        return []
    files = [InputFile(file) for file in _visible(folder, "*").values()]
    found = [file.path for file in files if is_interlinear(file)]
    if found or not options.tiers:
        return found
    return [file.path for file in files if format_of(file).read_passages]


def warn_of_others(folder: Path, files: Sequence[Path]) -> None:
    beside = _visible(folder, "*") | _visible(folder, "*/*")
    arborator.warn_of_files_passed_over(folder, [x for x in beside if beside[x] not in files])


def _with_interlinear(
    folder: Path, files: Sequence[Path], options: ReadOptions
) -> Iterator[Sentence]:
    """After any treebank that lies beside them."""
    if any(map(is_named_conllu, folder.iterdir())) or arborator.in_users_folders(
        files_below(folder)
    ):
        yield from read_collection(folder, options.trees, read_elsewhere=files)
    else:
        warn_of_others(folder, files)
    for file in files:
        yield from read_interlinear(InputFile(file), options, Tokeniser())


def read_as(found: Format, file: InputFile, options: ReadOptions) -> Iterator[Sentence]:
    """If the file stands in an unzipped export, its folder says whose its trees are."""
    assert found.read
    blocks, folder = found.read(file, options), file.path.absolute().parent
    if any((folder.parent / name).is_dir() for name in SIGNS_OF_AN_EXPORT):
        blocks = (replace(block, user=folder.name) for block in blocks)
    elif folder.name == arborator.PARSER and not options.trees:
        log.warning("%s: if this folder is from an export, its trees are a parser's", file)
    return (arborator.trusted(block, options.trees) for block in blocks)


def is_collection(path: Path) -> bool:
    return path.is_dir() or ZIP.detect(InputFile(path))


def files_in(path: Path) -> list[Path]:
    """A file, or those at the top of a folder that may be data."""
    further = (
        f"*{x}"
        for each in FORMATS.values()
        if each.answers or each.read_passages
        for x in each.suffixes
    )
    with suppress(InputError):
        return list(Source(path=path).local_files([*TASK_PATTERNS, *further], loose=True).values())
    return []


def has_other_formats(paths: Iterable[Path], options: ReadOptions) -> bool:
    """Whether any has the task's annotation, and is not CoNLL-U."""
    others = [x for x in FORMATS.values() if options.answers in x.answers and x is not CONLLU]
    files = map(InputFile, paths)
    return any(x.detect(file) and format_of(file) is x for file in files for x in others)


def _read_files(files: Iterable[Path], options: ReadOptions) -> Iterator[Sentence]:
    for file in files:
        if is_named_conllu(file) or has_other_formats([file], options):
            yield from read_treebank([file], options)
        else:
            log.warning("did not read %s, which holds no %s", file, options.answers)


def read_collection(
    path: Path, trees: Sequence[str], only: str | None = None, read_elsewhere: Sequence[Path] = ()
) -> Iterator[Sentence]:
    """A folder's or a zip's sentences. `only` asks for one user's trees."""
    if not path.is_dir():
        yield from _read_zip(path, trees, only)
        return
    on_top = {name: x for name, x in _visible(path, "*").items() if x not in read_elsewhere}
    files = _conllu_among(on_top, path)
    below = files_below(path)
    if arborator.in_users_folders(below) or not files:
        nested = _conllu_among(_visible(path, "*/*") | _visible(path, "*/*/*"), path)
        yield from arborator.read_export(files | nested, path, trees, only)
    elif only or arborator.is_flat_export(files):
        yield from arborator.read_export(files, path, trees, only)
    else:
        arborator.warn_of_files_passed_over(path, list(below))
        for file in files.values():
            blocks = read_annotated(InputFile(file), ReadOptions(trees=trees))
            yield from (block for block in blocks if block.is_sentence)


def files_below(folder: Path) -> dict[str, Path]:
    """The CoNLL-U one folder down, where an export has its users' trees."""
    found = _visible(folder, "*/*")
    return {name: file for name, file in found.items() if is_named_conllu(file)}


def _conllu_among(files: Mapping[str, File], source: Path) -> dict[str, File]:
    conllu = {name: files[name] for name in files if is_named_conllu(PurePosixPath(name))}
    arborator.warn_of_files_passed_over(source, [name for name in files if name not in conllu])
    return conllu


def _visible(folder: Path, pattern: str) -> dict[str, Path]:
    found = {file.relative_to(folder).as_posix(): file for file in sorted(folder.glob(pattern))}
    return {name: file for name, file in found.items() if file.is_file() and is_visible(name)}


def _read_zip(path: Path, trees: Sequence[str], only: str | None) -> list[Sentence]:
    with opened_zip(path) as entries:
        files = _conllu_among(entries, path)
        if sum(entry.member.file_size for entry in files.values()) > MAX_ZIP_MB * 1e6:
            raise InputError(f"{path} unpacks to over {MAX_ZIP_MB} MB. Export fewer samples.")
        return arborator.read_export(files, path, trees, only)
