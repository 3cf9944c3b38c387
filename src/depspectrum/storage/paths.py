"""Every path of the workflow, once. Pass "{name}" for a part to get a Snakemake pattern."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from depspectrum.config.base import PROJECT, USUAL_TASK
from depspectrum.config.settings import ParserSettings
from depspectrum.config.sources import Source
from depspectrum.storage.files import sha256

PUBLISHED_SCORES = PROJECT / "resources" / "paper" / "scores.csv"
PUBLISHED_TREEBANKS = PROJECT / "resources" / "paper" / "treebanks.csv"
PUBLISHED_SCALING = PROJECT / "resources" / "paper" / "scaling.csv"
PUBLISHED_FILES = (PUBLISHED_SCORES, PUBLISHED_TREEBANKS, PUBLISHED_SCALING)
REFERENCES = PROJECT / "resources" / "references.bib"
PARTS = ("train", "dev", "test")
TARGETS = "targets"  # stored like a part: what its models are scored on in other treebanks
BUILT_ENVIRONMENTS = Path(".snakemake/outside_envs")
UNDER_CONDA = "DEPSPECTRUM_UNDER_CONDA"  # the variable that the workflow then sets for its jobs
WATCHED = "DEPSPECTRUM_WATCHED"  # the variable that asks the workflow for lines of progress
# What transformers saves.
_TRANSFORMER_FILES = (
    *("config.json", "generation_config.json", "model*.safetensors", "model*.index.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja"),
)


def published_scores(task: str) -> Path:
    return PUBLISHED_SCORES if task == USUAL_TASK else PUBLISHED_SCORES.with_stem(task)


def user_cache() -> Path:
    """For what is worth keeping between commands that share no folder."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "depspectrum"


def user_replies() -> Path:
    return Layout(user_cache(), user_cache()).replies


def remembered_hash(key: str) -> Path:
    return user_cache() / "hashes" / key


def ledger_in_cache(key: str) -> Path:
    return user_cache() / "written" / f"{key}.json"


def built_environment(file: Path) -> Path:
    """A note of where conda has built an outside parser's env."""
    return BUILT_ENVIRONMENTS / sha256(file)[:12]


def provenance_file(result: Path) -> Path:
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


def source_name(source: Source) -> str:
    if is_download(source):
        return place_of(source).rpartition("-")[0]
    if cached := re.search(r"models--[^/]+--([^/]+)/snapshots/", source.location):
        return cached[1]
    name = source.location.partition("?")[0].rpartition("/")[2]
    return f"Zenodo record {name}" if "zenodo.org/api/records/" in source.location else name


@dataclass(frozen=True)
class Folder:
    path: Path


@dataclass(frozen=True)
class Inside:
    """A path inside a folder, as an attribute of that folder."""

    name: str

    def __get__(self, folder: Folder, kind: type) -> Path:
        return folder.path / self.name


class DownloadFolder(Folder):
    receipt = Inside("receipt.json")
    # The receipt's twin, which no rule declares, so that it outlives a forced rerun.
    pin = Inside("pin.json")
    files = Inside("files")
    # What has arrived so far, for the next attempt.
    unfinished = Inside("unfinished")


class DataFolder(Folder):
    manifest = Inside("manifest.json")
    vectors = Inside("vectors.npz")
    coverage = Inside("vectors.json")
    fasttext = Inside("fasttext.vec")
    fasttext_record = Inside("fasttext.json")
    text = Inside("text.txt")
    text_record = Inside("text.json")
    fetched = Inside(".fetched")

    def part(self, name: str) -> Path:
        return self.path / f"{name}.conllu"

    def subset(self, size: int | str) -> Path:
        return self.part("train" if size == "full" else f"subsets/{size}")

    def pieces(self, encoder_key: str) -> Path:
        return self.path / "pieces" / f"{encoder_key}.json"


class RunFolder(Folder):
    record = Inside("run.json")
    history = Inside("history.csv")
    next_history = Inside("next_history.csv")  # of a run that will replace a finished one
    tensorboard = Inside("tensorboard")
    log = Inside("train.log")
    model = Inside("model")
    checkpoint = Inside("checkpoint.pt")
    checkpoint_files = Inside("checkpoint.files")  # an outside parser's own
    progress = Inside(".progress.json")
    lock = Inside(".lock")

    def predictions(self, target: str, part: str = "test") -> Path:
        name = target if part == "test" else f"{target}+{part}"  # no treebank's name has a plus
        return self.path / "predictions" / f"{name}.conllu"

    def scores(self, target: str, part: str = "test") -> Path:
        return self.predictions(target, part).with_suffix(".scores.json")

    @property
    def results(self) -> list[Path]:
        """All that a finished run consists of, with the provenance last."""
        predictions = self.predictions("").parent
        return [self.model, predictions, self.history, self.record, provenance_file(self.record)]

    @property
    def successor(self) -> "RunFolder":
        return RunFolder(self.path / ".successor")


class ReplacedRuns(Folder):
    """The runs that one folder has held before, each under the hash of its fingerprint."""

    def run(self, digest: str) -> RunFolder:
        return RunFolder(self.path / digest[:12])


class ModelFolder(Folder):
    record = Inside("parser.json")
    vocabulary = Inside("vocabulary.json")
    weights = Inside("weights.safetensors")
    tokeniser = Inside("tokeniser.json")
    transformer = Inside("transformer")
    examples = Inside("examples.conllu")
    outside = Inside("outside")  # what a train command left
    card = Inside("model_card.md")
    # A whole new model, until all its files have taken the places of the earlier one's.
    incoming = Inside(".incoming")
    ledger = Inside(".written.json")

    def stanza(self, part: str) -> Path:
        return self.path / "stanza" / f"{part}.pt"

    def usual_files(self, settings: ParserSettings) -> list[Path]:
        """Those that are there, of the files that such a model has."""
        found = [self.path / name for name in settings.FILES]
        for pattern in _TRANSFORMER_FILES if settings.saves_pretrained else ():
            found += self.transformer.glob(pattern)
        return [file for file in found if file.exists()]

    @property
    def learnt(self) -> Path:
        """The file that tells one training from another. A glosser has only a vocabulary."""
        return self.weights if self.weights.exists() else self.vocabulary

    @property
    def parts(self) -> list[Path]:
        """All that a model of any family keeps beside its record."""
        own = [self.vocabulary, self.weights, self.transformer]
        return [*own, self.stanza("").parent, self.examples, self.outside]


class ExportFolder(Folder):
    dev = Inside("dev.conllu")
    test = Inside("test.conllu")
    test_with_tags = Inside("test_with_tags.conllu")

    def train(self, size: int | str) -> Path:
        return self.path / f"train_{size}.conllu"


class ReportFolder(Folder):
    page = Inside("report.html")
    headline = Inside("headline.txt")
    scores = Inside("scores.csv")
    treebanks = Inside("treebanks.csv")
    counts = Inside("counts.csv")
    transfers = Inside("transfers.csv")
    trials = Inside("trials.csv")
    methods = Inside("methods.tex")
    references = Inside("references.bib")
    index = Inside("index.json")

    def table(self, name: str, extension: str) -> Path:
        return self.path / "tables" / f"{name}.{extension}"

    def figure(self, name: str, extension: str) -> Path:
        return self.path / "figures" / f"{name}.{extension}"

    def answer(self) -> str:
        headline = self.headline.read_text(encoding="utf-8")
        return f"{headline}Report: {self.page}"

    def language_page(self, treebank: str) -> Path:
        return self.path / "languages" / f"{treebank}.html"

    @property
    def partial(self) -> "ReportFolder":
        return ReportFolder(self.path / "partial")


class BundleFolder(Folder):
    TEXT = Path("text")  # files of the results, at their own paths

    readme = Inside("README.txt")
    records = Inside("records.json")
    settings = Inside("settings.yaml")
    plugins = Inside("plugins.json")
    checksums = Inside("SHA256SUMS")

    @property
    def report(self) -> ReportFolder:
        return ReportFolder(self.path / "report")

    def split(self, treebank: str) -> Path:
        return self.path / "splits" / f"{treebank}.csv"


class AdviceFolder(Folder):
    page = Inside("report.html")
    model = Inside("model")
    previous_model = Inside("previous_model")
    suspects = Inside("suspects.csv")
    ledger = Inside(".written.json")
    record = Inside("advice.json")
    work = Inside("work")
    treebank = Inside("work/treebank.conllu")
    configuration = Inside("work/advice.yaml")
    results = Inside("work/results")
    log = Inside("work/workflow.log")
    failure = Inside("work/failure.json")
    lock = Inside("work/.lock")
    timing = Inside("work/timing")  # an advice folder of its own, which leaves this one as it is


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
        return Source(path=self.download(source.key).files, files=source.files, named=source.named)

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
    def replaced_runs(self) -> Path:
        return self.results / "replaced"

    def replaced(self, run: RunFolder) -> ReplacedRuns:
        return ReplacedRuns(self.replaced_runs / run.path.relative_to(self.results))

    @property
    def replies(self) -> Path:
        return self.results / "replies"

    def rehearsal(self, treebank: str, model: str, size: int | str, copy: str = "") -> Path:
        """`copy` is such as `.2`, for the further jobs that share a card with it."""
        return self.results / "rehearsal" / treebank / model / f"{size}{copy}.json"

    def rehearsed_texts(self, treebank: str) -> Path:
        return self.results / "rehearsal" / treebank / ".texts"

    def report(self, study: str) -> ReportFolder:
        return ReportFolder(self.results / "studies" / study)

    def attempt_log(self, run: RunFolder) -> Path:
        """Of its latest job alone. Its own train.log has every job's."""
        return self.log(*run.path.relative_to(self.results).parts)

    def log(self, *parts: str) -> Path:
        return self.results / "logs" / f"{'/'.join(parts)}.log"
