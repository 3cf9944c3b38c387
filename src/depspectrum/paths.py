"""Every path of the workflow, once. Pass "{name}" for a part to get a Snakemake pattern."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from depspectrum.config.catalogue import PROJECT
from depspectrum.config.sources import Source

PUBLISHED_SCORES = PROJECT / "resources" / "paper" / "scores.csv"
PUBLISHED_TREEBANKS = PROJECT / "resources" / "paper" / "treebanks.csv"
PUBLISHED_SCALING = PROJECT / "resources" / "paper" / "scaling.csv"
PUBLISHED_FILES = (PUBLISHED_SCORES, PUBLISHED_TREEBANKS, PUBLISHED_SCALING)
PARTS = ("train", "dev", "test")


def user_cache() -> Path:
    """For what is worth keeping between commands that share no folder."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "depspectrum"


def user_replies() -> Path:
    return Layout(user_cache(), user_cache()).replies


def remembered_hash(key: str) -> Path:
    return user_cache() / "hashes" / key


def proof_of(result: Path) -> Path:
    return result.with_name(f"{result.name}.proof")


def is_download(source: Source) -> bool:
    """Whether a local source is what `Layout.fetched` made of a remote one."""
    path = source.path
    if path is None or path != DownloadFolder(path.parent).files:
        return False
    return re.fullmatch(r".+-[0-9a-f]{8}", path.parent.name) is not None


def place_of(source: Source) -> str:
    """A download has one name, whichever folder holds the downloads."""
    return source.path.parent.name if source.path and is_download(source) else source.location


@dataclass(frozen=True)
class DownloadFolder:
    path: Path

    @property
    def receipt(self) -> Path:
        return self.path / "receipt.json"

    @property
    def pin(self) -> Path:
        """The receipt's twin, which no rule declares, so that it outlives a forced rerun."""
        return self.path / "pin.json"

    @property
    def files(self) -> Path:
        return self.path / "files"

    @property
    def unfinished(self) -> Path:
        """What has arrived so far, for the next attempt."""
        return self.path / "unfinished"


@dataclass(frozen=True)
class DataFolder:
    path: Path

    def part(self, name: str) -> Path:
        return self.path / f"{name}.conllu"

    def subset(self, size: int | str) -> Path:
        return self.part("train" if size == "full" else f"subsets/{size}")

    @property
    def manifest(self) -> Path:
        return self.path / "manifest.json"

    @property
    def vectors(self) -> Path:
        return self.path / "vectors.npz"

    @property
    def coverage(self) -> Path:
        return self.path / "vectors.json"

    @property
    def fasttext(self) -> Path:
        return self.path / "fasttext.vec"

    @property
    def fasttext_record(self) -> Path:
        return self.path / "fasttext.json"

    @property
    def fetched(self) -> Path:
        return self.path / ".fetched"

    def pieces(self, encoder_key: str) -> Path:
        return self.path / "pieces" / f"{encoder_key}.json"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def record(self) -> Path:
        return self.path / "run.json"

    @property
    def history(self) -> Path:
        return self.path / "history.csv"

    @property
    def log(self) -> Path:
        return self.path / "train.log"

    @property
    def model(self) -> Path:
        return self.path / "model"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.pt"

    @property
    def lock(self) -> Path:
        return self.path / ".lock"

    def predictions(self, target: str) -> Path:
        return self.path / "predictions" / f"{target}.conllu"

    def scores(self, target: str) -> Path:
        return self.path / "predictions" / f"{target}.scores.json"

    @property
    def results(self) -> list[Path]:
        """All that a finished run consists of, with the proof last."""
        predictions = self.predictions("").parent
        return [self.model, predictions, self.history, self.record, proof_of(self.record)]

    @property
    def successor(self) -> "RunFolder":
        return RunFolder(self.path / ".successor")


@dataclass(frozen=True)
class Shelf:
    """The runs that one folder has held before, each under the hash of its basis."""

    path: Path

    def run(self, digest: str) -> RunFolder:
        return RunFolder(self.path / digest[:12])


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @property
    def record(self) -> Path:
        return self.path / "parser.json"

    @property
    def vocabulary(self) -> Path:
        return self.path / "vocabulary.json"

    @property
    def weights(self) -> Path:
        return self.path / "weights.safetensors"

    @property
    def transformer(self) -> Path:
        return self.path / "transformer"

    def stanza(self, part: str) -> Path:
        return self.path / "stanza" / f"{part}.pt"

    @property
    def examples(self) -> Path:
        return self.path / "examples.conllu"

    @property
    def parts(self) -> list[Path]:
        """All that a model of any family keeps beside its record."""
        own = [self.vocabulary, self.weights, self.transformer]
        return [*own, self.stanza("").parent, self.examples]


@dataclass(frozen=True)
class ReportFolder:
    path: Path

    @property
    def page(self) -> Path:
        return self.path / "report.html"

    @property
    def headline(self) -> Path:
        return self.path / "headline.txt"

    @property
    def scores(self) -> Path:
        return self.path / "scores.csv"

    @property
    def treebanks(self) -> Path:
        return self.path / "treebanks.csv"

    @property
    def counts(self) -> Path:
        return self.path / "counts.csv"

    @property
    def transfers(self) -> Path:
        return self.path / "transfers.csv"

    @property
    def index(self) -> Path:
        return self.path / "index.json"

    def table(self, name: str, extension: str) -> Path:
        return self.path / "tables" / f"{name}.{extension}"

    def figure(self, name: str, extension: str) -> Path:
        return self.path / "figures" / f"{name}.{extension}"

    def exhibits(self) -> list[Path]:
        """The tables and figures that are there now."""
        patterns = (self.table("*", "*"), self.figure("*", "*"), self.transfers)
        return [path for pattern in patterns for path in pattern.parent.glob(pattern.name)]

    def language_page(self, treebank: str) -> Path:
        return self.path / "languages" / f"{treebank}.html"

    @property
    def partial(self) -> "ReportFolder":
        return ReportFolder(self.path / "partial")


@dataclass(frozen=True)
class AdviceFolder:
    path: Path

    @property
    def page(self) -> Path:
        return self.path / "report.html"

    @property
    def model(self) -> Path:
        return self.path / "model"

    @property
    def suspects(self) -> Path:
        return self.path / "suspects.csv"

    @property
    def work(self) -> Path:
        return self.path / "work"

    @property
    def treebank(self) -> Path:
        return self.work / "treebank.conllu"

    @property
    def configuration(self) -> Path:
        return self.work / "advice.yaml"

    @property
    def results(self) -> Path:
        return self.work / "results"

    @property
    def log(self) -> Path:
        return self.work / "workflow.log"

    @property
    def lock(self) -> Path:
        return self.work / ".lock"


@dataclass(frozen=True)
class Layout:
    results: Path
    downloads: Path

    def download(self, key: str) -> DownloadFolder:
        return DownloadFolder(self.downloads / key)

    def fetched(self, source: Source) -> Source:
        """A remote source as the local one that its download becomes."""
        if not source.is_remote:
            return source.without_description()
        return Source(path=self.download(source.key).files, files=source.files)

    def data(self, treebank: str) -> DataFolder:
        return DataFolder(self.results / "data" / treebank)

    def selection(self, treebank: str, model: str, size: int | str) -> Path:
        return self.results / "tune" / treebank / model / str(size) / "best.json"

    def trial(self, treebank: str, model: str, size: int | str, trial: str) -> RunFolder:
        return RunFolder(self.selection(treebank, model, size).with_name(trial))

    def run(self, treebank: str, model: str, size: int | str, seed: int | str) -> RunFolder:
        return RunFolder(self.results / "runs" / treebank / model / str(size) / f"seed{seed}")

    def ensemble(self, treebank: str, model: str, size: int | str, seeds: str) -> RunFolder:
        """`seeds` are joined by hyphens."""
        return RunFolder(self.run(treebank, model, size, 0).path.with_name(f"seeds{seeds}"))

    def stored_trials(self, treebank: str) -> list[tuple[str, ...]]:
        """The model, size and name of each."""
        return self._stored(self.trial(treebank, "*", "*", "*").record, r"([^/]+)")

    def stored_runs(self, treebank: str) -> list[tuple[str, ...]]:
        """The model, size and seed of each."""
        return self._stored(self.run(treebank, "*", "*", "*").record, r"seed([0-9]+)")

    def _stored(self, pattern: Path, name: str) -> list[tuple[str, ...]]:
        records = self.results.glob(pattern.relative_to(self.results).as_posix())
        shape = re.compile(rf"([^/]+)/(full|[1-9][0-9]*)/{name}")
        found = (shape.fullmatch("/".join(record.parent.parts[-3:])) for record in records)
        return [each.groups() for each in found if each]

    @property
    def shelves(self) -> Path:
        return self.results / "replaced"

    def replaced(self, run: RunFolder) -> Shelf:
        return Shelf(self.shelves / run.path.relative_to(self.results))

    @property
    def replies(self) -> Path:
        return self.results / "replies"

    def rehearsal(self, treebank: str, model: str, size: int | str) -> Path:
        return self.results / "rehearsal" / treebank / model / f"{size}.json"

    def rehearsed_texts(self, treebank: str) -> Path:
        return self.results / "rehearsal" / treebank / ".texts"

    def report(self, study: str) -> ReportFolder:
        return ReportFolder(self.results / "studies" / study)

    def log(self, *parts: str) -> Path:
        return self.results / "logs" / f"{'/'.join(parts)}.log"
