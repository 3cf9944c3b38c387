"""One treebank made of several. Each keeps its own split, so its test set stays a fair one."""

import random
from collections.abc import Sequence

from depspectrum.config.treebanks import Corpus
from depspectrum.data.conllu_files import read_sentences
from depspectrum.data.splits import Parts, store
from depspectrum.errors import InputError
from depspectrum.paths import PARTS, DataFolder
from depspectrum.records import CheckResult, Manifest


def join_treebanks(corpus: Corpus, members: Sequence[DataFolder], out: DataFolder) -> Manifest:
    splits = [{name: list(read_sentences(each.part(name))) for name in PARTS} for each in members]
    sources = {m.path.name: Manifest.read(m.manifest).parts["train"].sha256 for m in members}
    return store(corpus, *join(corpus, splits, out.path.name), sources, out)


def join(corpus: Corpus, splits: Sequence[Parts], treebank: str) -> tuple[Parts, CheckResult]:
    held_out = [{s.wording for s in (*each["dev"], *each["test"])} for each in splits]
    parts: Parts = {name: [] for name in PARTS}
    left_out = 0
    for index, each in enumerate(splits):
        # Related treebanks can share sentences, and one's train would give away another's test.
        others = set().union(*held_out[:index], *held_out[index + 1 :])
        kept = [sentence for sentence in each["train"] if sentence.wording not in others]
        parts["train"] += kept
        left_out += len(each["train"]) - len(kept)
        if index == 0 or corpus.held_out == "all":
            parts["dev"] += each["dev"]
            parts["test"] += each["test"]
    if not parts["train"]:
        raise InputError(f"{treebank}: its members leave nothing to train on")
    random.Random(corpus.split.seed).shuffle(parts["train"])
    usable = sum(map(len, parts.values()))
    return parts, CheckResult(sentences=usable + left_out, usable=usable, problems=[])
