"""From a treebank's files, read as its task reads them, to its three parts."""

from collections.abc import Sequence

from depspectrum.config.treebanks import Corpus, Target
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.data.splits import Division, apart_from, divide, join, store
from depspectrum.data.treebank import read_corpus
from depspectrum.storage.files import sha256
from depspectrum.storage.paths import PARTS, DataFolder
from depspectrum.storage.records import Manifest
from depspectrum.tasks import TASKS


def prepare_treebank(corpus: Corpus, out: DataFolder, targets: Sequence[Target] = ()) -> Manifest:
    sources = {name: sha256(path) for name, path in corpus.files().items()}
    return store(corpus, without_targets(read_parts(corpus), targets), sources, out)


def join_treebanks(
    corpus: Corpus, members: Sequence[DataFolder], out: DataFolder, targets: Sequence[Target] = ()
) -> Manifest:
    splits = [{name: list(read_sentences(each.part(name))) for name in PARTS} for each in members]
    manifests = {each.path.name: Manifest.read(each.manifest) for each in members}
    joined = join(corpus, splits, any(each.is_own_split for each in manifests.values()))
    sources = {name: each.parts["train"].sha256 for name, each in manifests.items()}
    return store(corpus, without_targets(joined, targets), sources, out)


def read_parts(corpus: Corpus) -> Division:
    task = TASKS.named(corpus.task).reading(corpus.label_column).with_tiers(corpus.tiers)
    pooled = list(map(task.adapted, read_corpus(corpus, task.read_options)))
    usable, checks = task.usable(pooled, corpus.source.location, True, corpus.partial, corpus.roots)
    return divide(corpus, pooled, usable, checks)


def without_targets(division: Division, targets: Sequence[Target]) -> Division:
    """Each target is split here again, since two treebanks may be each other's targets."""
    scored = {}
    for target in targets:
        parts = read_parts(target.corpus).parts
        scored[target.name] = [sentence for part in target.parts for sentence in parts[part]]
    return apart_from(division, scored)
