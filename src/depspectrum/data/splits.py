"""From a treebank's files to train, dev and test: at random, or as the files' names give it."""

import hashlib
import logging
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.common.wording import listed
from depspectrum.config.base import Item
from depspectrum.config.models import Size
from depspectrum.config.treebanks import Corpus, Split
from depspectrum.data.complexity import mattr
from depspectrum.data.formats.conllu import read_sentences, write_sentences
from depspectrum.data.leaks import copies_in, without_copies
from depspectrum.data.sentences import Sentence, composed
from depspectrum.storage.paths import PARTS, TARGETS, DataFolder
from depspectrum.storage.records import CheckResult, DataFile, Manifest

log = logging.getLogger(__name__)

Parts = dict[str, list[Sentence]]
_NEW_DOCUMENT = re.compile(r"#\s*(newdoc\b|-DOCSTART-)")
UNNAMED = ""
_PART = re.compile(r"(?<![a-z])(train(?:ing)?|dev|valid(?:ation)?|test)(?![a-z])")
_OR_POOL = "or set `split: {by: sentence}` to pool the files and split them at random"


@dataclass(frozen=True)
class Division:
    """A treebank's parts, and how they came about."""

    parts: Parts
    checks: CheckResult
    is_own: bool = False  # so its train may hold copies of its dev and test sentences
    left_out: int = 0  # of train and dev, as copies of sentences that are scored


def divide(
    corpus: Corpus, pooled: Sequence[Sentence], usable: Sequence[Sentence], checks: CheckResult
) -> Division:
    settings, files, source = corpus.split, corpus.files(), corpus.source.location
    is_own = settings.by == "own" or (settings.by == "auto" and has_own_split(files))
    if is_own:
        parts = _own_split(own_parts(usable, files, source), settings)
    else:
        if settings.by == "auto" and set(map(part_named_by, files)) <= {"dev", "test"}:
            log.warning("%s has no train file, so its sentences are split at random", source)
        parts = _kept_apart(split(_groups(pooled, usable, settings), settings), settings)
    if empty := [name for name in PARTS if settings.has(name) and not parts[name]]:
        different = len({sentence.wording for sentence in usable})
        raise InputError(
            f"{source}: {different} different usable sentences leave nothing for "
            f"{' and '.join(empty)}. There are too few to split in this way: add data, or change "
            "`split`."
        )
    left_out = 0 if is_own else len(usable) - sum(map(len, parts.values()))
    return Division(parts, checks, is_own, left_out)


def apart_from(division: Division, targets: Mapping[str, Sequence[Sentence]]) -> Division:
    """Without the copies of what its models are scored on elsewhere, which are a further part."""
    parts: Parts = {**division.parts, TARGETS: []}
    for name, scored in targets.items():
        rest = {part: without_copies(parts[part], scored) for part in PARTS[:2]}
        if all(rest[part] or not parts[part] for part in rest):
            parts |= rest | {TARGETS: [*parts[TARGETS], *scored]}
        else:
            log.warning("nothing is left without the sentences of %s, so it is no source", name)
    lost = sum(len(division.parts[part]) - len(parts[part]) for part in PARTS)
    return replace(division, parts=parts, left_out=division.left_out + lost)


def store(corpus: Corpus, division: Division, sources: dict[str, str], out: DataFolder) -> Manifest:
    parts = division.parts | {"train": division.parts["train"][: corpus.cap]}
    for name in (*PARTS, TARGETS):
        write_sentences(out.part(name), parts.get(name, []))
    manifest = Manifest(
        corpus=corpus.model_dump(mode="json"),
        source_files=sources,
        checks=division.checks,
        parts={name: describe(parts[name]) for name in PARTS},
        train_before_cap=len(division.parts["train"]),
        test_sentences_in_train=len(copies_in(parts["test"], parts["train"])),
        mattr=mattr([composed(form) for sentence in parts["train"] for form in sentence.forms]),
        is_own_split=division.is_own,
        copies_left_out=division.left_out,
    )
    manifest.write(out.manifest)
    log.info(", ".join(f"{name}: {len(parts[name])} sentences" for name in PARTS))
    return manifest


def leaked(parts: Parts) -> int:
    """How many dev and test sentences have a copy in a part that comes before theirs."""
    train, dev, test = (parts[name] for name in PARTS)
    return len(copies_in(dev, train)) + len(copies_in(test, [*train, *dev]))


def sample(train: list[Item], size: Size, seed: int | None = None) -> list[Item]:
    """Its first sentences, or with a seed those of another shuffle. One seed's samples nest."""
    if seed is not None:
        train = random.Random(f"sample {seed}").sample(train, len(train))
    return train if size == "full" else train[:size]


def write_subset(train: Path, size: int, out: Path) -> None:
    """Train is stored shuffled, so its beginnings are random subsets that nest."""
    write_sentences(out, islice(read_sentences(train), size))


def describe(sentences: Sequence[Sentence]) -> DataFile:
    """The hash is that of the file that they would be written as."""
    digest = hashlib.sha256("".join(map(str, sentences)).encode()).hexdigest()
    return DataFile(sentences=len(sentences), words=sum(map(len, sentences)), sha256=digest)


def part_sizes(sentences: int, settings: Split) -> dict[str, int]:
    train, test = round(settings.train * sentences), round(settings.test * sentences)
    if not settings.dev:  # or rounding could leave it one sentence
        train = sentences - test
    return {"train": train, "dev": sentences - train - test, "test": test}


def split(groups: Parts, settings: Split) -> Parts:
    """Deal out groups of sentences that must stay together."""
    shuffler = random.Random(settings.seed)
    shuffled = shuffler.sample(list(groups.values()), len(groups))
    sentences = sum(map(len, shuffled))
    if settings.folds:
        folds = _deal(shuffled, [1] * settings.folds)
        test, dev = folds.pop(settings.fold - 1), round(settings.dev * sentences)
        rest = list(chain(*folds))
        dealt = [*_deal(rest, [max(1, sum(map(len, rest)) - dev), dev]), test]
    else:
        dealt = _deal(shuffled, list(part_sizes(sentences, settings).values()))
    parts = {name: list(chain(*part)) for name, part in zip(PARTS, dealt, strict=True)}
    shuffler.shuffle(parts["train"])
    return parts


def _own_split(own: Parts, settings: Split) -> Parts:
    """Without a dev file, dev is a share of train."""
    shuffler = random.Random(settings.seed)
    if "dev" not in own:
        dev = round(settings.dev * len(own["train"]))
        sizes = {"train": len(own["train"]) - dev, "dev": dev}
        own = own | _deal_copies(own["train"], sizes, shuffler)
    shuffler.shuffle(own["train"])
    return own


def _kept_apart(parts: Parts, settings: Split) -> Parts:
    """A split in which no two parts share a sentence stays as it is."""
    if not leaked(parts):
        return parts
    train, dev, test = (parts[name] for name in PARTS)
    if settings.by in ("document", "file"):  # which stay whole in the part that is scored
        return {
            "train": without_copies(train, [*dev, *test]),
            "dev": without_copies(dev, test),
            "test": test,
        }
    sizes = {name: len(parts[name]) for name in PARTS}
    return _deal_copies([*train, *dev, *test], sizes, random.Random(settings.seed))


def _deal_copies(
    sentences: Sequence[Sentence], sizes: Mapping[str, int], shuffler: random.Random
) -> Parts:
    """The copies of a sentence go together. They go first, so that single ones even the parts."""
    copies: dict[tuple[str, ...], list[Sentence]] = {}
    for sentence in shuffler.sample(sentences, len(sentences)):
        copies.setdefault(sentence.wording, []).append(sentence)
    parts: Parts = {name: [] for name in sizes}
    wanted = [name for name in sizes if sizes[name]]
    for group in sorted(copies.values(), key=len, reverse=True):
        fullness = {name: (len(parts[name]) + len(group)) / sizes[name] for name in wanted}
        parts[min(wanted, key=fullness.__getitem__)] += group
    for part in parts.values():
        shuffler.shuffle(part)
    return parts


def _deal(groups: Iterable[list[Sentence]], wanted: Sequence[int]) -> list[list[list[Sentence]]]:
    """Each group goes to the part that is least full. For single sentences that is exact."""
    parts: list[list[list[Sentence]]] = [[] for _ in wanted]
    filled = {index: 0 for index, size in enumerate(wanted) if size > 0}
    for group in groups:
        emptiest = min(filled, key=lambda index: filled[index] / wanted[index])
        parts[emptiest].append(group)
        filled[emptiest] += len(group)
    return parts


def _groups(pooled: Iterable[Sentence], usable: Iterable[Sentence], settings: Split) -> Parts:
    """Dropped sentences are walked too, because one may carry a `# newdoc` line."""
    # A task may have kept only the people's part of a sentence.
    keep = {id(source): each for each in usable for source in (each.as_saved, each)}
    groups: Parts = {}
    document = 0
    for number, sentence in enumerate(pooled):
        document += any(map(_NEW_DOCUMENT.match, sentence.lines))
        if settings.by == "document":
            key = f"{document} {sentence.file}"
        elif settings.by == "file":
            key = sentence.file
        else:  # the folds must agree on where each copy is, whichever of them is the test set
            key = "\t".join(sentence.wording) if settings.folds else str(number)
        if id(sentence) in keep:
            groups.setdefault(key, []).append(keep[id(sentence)])
    return groups


def join(corpus: Corpus, splits: Sequence[Parts], has_own_split: bool) -> Division:
    parts: Parts = {name: [] for name in PARTS}
    left_out = 0
    for index, each in enumerate(splits):
        # Related treebanks can share sentences, and one's train would give away another's test.
        others = [*splits[:index], *splits[index + 1 :]]
        tests = [sentence for other in others for sentence in other["test"]]
        devs = [sentence for other in others for sentence in other["dev"]]
        kept = {"train": without_copies(each["train"], [*devs, *tests])}
        if index == 0 or corpus.held_out == "all":
            kept |= {"dev": without_copies(each["dev"], tests), "test": each["test"]}
        for name, sentences in kept.items():
            parts[name] += sentences
            left_out += len(each[name]) - len(sentences)
    if not parts["train"]:
        raise InputError(f"{corpus.source.location}: these leave nothing to train on together")
    random.Random(corpus.split.seed).shuffle(parts["train"])
    read = sum(map(len, parts.values())) + left_out
    return Division(
        parts, CheckResult(sentences=read, usable=read, problems=[]), has_own_split, left_out
    )


def part_named_by(file: str) -> str:
    found = _PART.findall(file.lower())
    if not found:
        return UNNAMED
    return "train" if found[-1] == "training" else "dev" if "valid" in found[-1] else found[-1]


def has_own_split(files: Iterable[str]) -> bool:
    """One file is no split, whatever it is called."""
    return len(set(map(part_named_by, files)) - {UNNAMED}) > 1


def by_own_part(
    sentences: Iterable[Sentence], files: Mapping[str, Path]
) -> dict[str, list[Sentence]]:
    """`files` are by their names inside the source, where a folder may name the part."""
    names = {str(path): name for name, path in files.items()}
    parts: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        name = names.get(sentence.file, Path(sentence.file).name)
        parts.setdefault(part_named_by(name), []).append(sentence)
    return parts


def own_parts(
    sentences: Sequence[Sentence], files: Mapping[str, Path], source: object
) -> dict[str, list[Sentence]]:
    """With no dev, if there is no dev file."""
    parts = by_own_part(sentences, files)
    others = parts.pop(UNNAMED, [])
    if missing := [name for name in ("train", "test") if name not in parts]:
        found = f"It has {listed(parts)}" if parts else "No file has train, dev or test in its name"
        raise InputError(f"{source} has no {missing[0]} file. {found}. Add one, {_OR_POOL}.")
    if new := without_copies(others, (each for part in parts.values() for each in part)):
        raise InputError(
            f"{new[0].file} lies beside train and test files, and its name gives it no part. Put "
            f"train, dev or test in its name, leave it out with `source.files`, {_OR_POOL}."
        )
    if others:
        log.info("left out %s, which only repeats the parts", listed({s.file for s in others}))
    return parts
