"""What the rule files ask about a job, given its wildcards: its inputs, options and requests."""

import json
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from depspectrum.config.base import require_known
from depspectrum.config.catalogue import PACKAGE, PROJECT, Configuration
from depspectrum.config.language_models import LanguageModelSettings
from depspectrum.config.models import size_from
from depspectrum.config.sources import Source
from depspectrum.config.treebanks import Corpus, Text, Vectors
from depspectrum.errors import InputError
from depspectrum.plan import TUNING_SEED, Catalogue, EnsembleKey, Plan, RunKey, TrialKey, kinds


class Wildcards(Protocol):
    study: str
    treebank: str
    target: str
    model: str
    size: str
    seed: str
    trial: str
    seeds: str
    key: str


class Jobs:
    def __init__(self, configuration: Configuration, on_cluster: bool) -> None:
        self.configuration = configuration
        self.catalogue = Catalogue.of(configuration)
        self.layout = self.catalogue.layout
        self.downloads = self.catalogue.downloads()
        self.encoders = self.catalogue.encoders()
        self.chosen = Plan.for_study(configuration, configuration.chosen_study(on_cluster))

    def plan(self, job: Wildcards) -> Plan:
        plan = Plan.for_study(self.configuration, job.study)
        return plan.only(job.treebank) if hasattr(job, "treebank") else plan

    def identify(self, rule: str, job: Wildcards) -> kinds.Job:
        """The job as `State` knows it."""
        match rule:
            case "split":
                return kinds.Split(job.treebank)
            case "subset":
                return kinds.Subset(job.treebank, int(job.size))
            case "fasttext":
                return kinds.FastText(job.treebank)
            case "vectors":
                return kinds.Trim(job.treebank)
            case "pieces":
                return kinds.Pieces(job.treebank, job.key)
            case "tune":
                return kinds.Tune(TrialKey(job.treebank, job.model, size_from(job.size), job.trial))
            case "select":
                return kinds.Select(job.treebank, job.model, size_from(job.size))
            case "train":
                return kinds.Train(_run(job))
            case "predict":
                return kinds.Predict(_run(job), job.target)
            case "vote":
                return kinds.Vote(_ensemble(job))
            case "score":
                return kinds.Score(_run(job), job.target)
            case "score_ensemble":
                return kinds.Score(_ensemble(job), job.treebank)
            case "study_report" | "language_report":
                return kinds.Report.on(self.plan(job), getattr(job, "treebank", None))
            case "rehearse_model":
                return kinds.Rehearse(job.treebank, job.model, size_from(job.size))
            case "partial_report":
                return kinds.PartialReport(job.study)
            case "published_report":
                return kinds.PublishedReport()
        raise ValueError(f"no kind of job has the rule {rule}")

    def score_files(self, job: Wildcards) -> list[Path]:
        return self.plan(job).score_files()

    def all_receipts(self) -> list[Path]:
        return [self.layout.download(key).receipt for key in self.chosen.downloads()]

    def all_manifests(self, job: Wildcards) -> list[Path]:
        return [self.layout.data(n).manifest for n in self.chosen.present(self.chosen.treebanks)]

    def all_rehearsed(self, job: Wildcards) -> list[Path]:
        """The models' measurements, and proof that vectors, texts and tokenizers can be read."""
        plan, layout = self.chosen, self.layout
        pairs = {run[:2] for run in plan.every_run()}
        files = {layout.data(t).vectors for t, model in pairs if plan.rehearses_vectors(t, model)}
        trained = {t for t, model in pairs if plan.uses_vectors(t, model) and plan.texts(t)}
        files |= set(map(layout.rehearsed_texts, trained))
        files |= {layout.data(t).pieces(key) for (t, _), key in plan.encoder_keys().items()}
        return [*(layout.rehearsal(*each) for each in plan.to_rehearse()), *sorted(files)]

    def download(self, job: Wildcards) -> str:
        source = self.downloads[job.key].source.without_description()
        return source.model_copy(update={"files": ()}).as_argument()

    def corpus_receipts(self, job: Wildcards) -> list[Path]:
        require_known("treebank", [job.treebank], self.catalogue.treebanks, "target")
        return self._receipts(self.catalogue.treebanks[job.treebank].source)

    def corpus_files(self, job: Wildcards) -> list[Path]:
        entry = self.catalogue.treebanks[job.treebank]
        return self._local_files(entry, self.layout.data(job.treebank).manifest)

    def member_manifests(self, job: Wildcards) -> list[Path]:
        members = self.catalogue.corpus(job.treebank).source.treebanks or ()
        return [self.layout.data(name).manifest for name in members]

    def undecided(self, job: Wildcards) -> list[str]:
        if hasattr(job, "treebank") and not hasattr(job, "study"):
            return self.catalogue.undecided(self.catalogue.within(job.treebank)[1:])
        plan = self.plan(job) if hasattr(job, "study") else self.chosen
        return plan.undecided(plan.treebanks)

    def vector_receipts(self, job: Wildcards) -> list[Path]:
        return [path for source in self._vectors(job).sources for path in self._receipts(source)]

    def vector_files(self, job: Wildcards) -> list[Path]:
        entry, data = self._vectors(job), self.layout.data(job.treebank)
        return [data.fasttext] if entry.texts else self._local_files(entry, data.vectors)

    def text_files(self, job: Wildcards) -> list[Path]:
        made = self.layout.data(job.treebank).fasttext
        return [path for text in self._vectors(job).texts for path in self._local_files(text, made)]

    def vector_memory_mb(self, job: Wildcards, attempt: int) -> int:
        """Text is streamed, but gensim holds a whole model in memory."""
        return attempt * (2000 if self._vectors(job).format == "text" else 12_000)

    def encoder_receipts(self, job: Wildcards) -> list[Path]:
        require_known("treebank", [job.treebank], self.catalogue.treebanks, "target")
        require_known("model", [job.model], self.catalogue.models, "target")
        return self._receipts(self.catalogue.encoder(job.treebank, job.model))

    def tokenizer_receipts(self, job: Wildcards) -> list[Path]:
        return self._receipts(self.encoders[job.key])

    def tokenizer(self, job: Wildcards) -> str:
        return self.layout.fetched(self.encoders[job.key]).location

    def piece_counts(self, job: Wildcards) -> list[Path]:
        keys = self.plan(job).encoder_keys()
        return sorted({self.layout.data(name).pieces(key) for (name, _), key in keys.items()})

    def voters(self, job: Wildcards) -> list[Path]:
        return [self.layout.run(*run).predictions(job.treebank) for run in _ensemble(job).members]

    def training_set(self, job: Wildcards) -> Path:
        return self.layout.data(job.treebank).subset(job.size)

    def trimmed_vectors(self, job: Wildcards) -> list[Path]:
        used = self.catalogue.uses_vectors(job.treebank, job.model)
        return [self.layout.data(job.treebank).vectors] if used else []

    def rehearsed_vectors(self, job: Wildcards) -> list[Path]:
        used = self.catalogue.rehearses_vectors(job.treebank, job.model)
        return self.trimmed_vectors(job) if used else []

    def selection(self, job: Wildcards) -> list[Path]:
        path = self.catalogue.selection(job.treebank, job.model, size_from(job.size))
        return [path] if path else []

    def tuned(self, job: Wildcards) -> list[str]:
        return self.catalogue.tuned(job.model)

    def origin(self, job: Wildcards) -> list[Path]:
        run = self.catalogue.origin(job.model, int(getattr(job, "seed", TUNING_SEED)))
        return [self.layout.run(*run).record] if run else []

    def environment(self, job: Wildcards) -> str:
        name = self.catalogue.models[job.model].settings.ENVIRONMENT
        return str(PROJECT / "envs" / f"{name}.yaml")

    def endpoints(self, job: Wildcards) -> int:
        settings = self.catalogue.models[job.model].settings
        return int(isinstance(settings, LanguageModelSettings) and settings.endpoint is not None)

    def trial_records(self, job: Wildcards) -> list[Path]:
        trials = self.catalogue.models[job.model].trials
        return [self.layout.trial(job.treebank, job.model, job.size, t).record for t in trials]

    def grid(self, job: Wildcards) -> str:
        return json.dumps(self.catalogue.models[job.model].trials)

    def examine(self, job: Wildcards) -> list[str]:
        return ["--examine"] if self.catalogue.examines(job.treebank, job.model) else []

    def keep_weights(self, job: Wildcards) -> str:
        return self.configuration.weights_kept(job.treebank, job.model)

    def _vectors(self, job: Wildcards) -> Vectors:
        if not (entry := self.catalogue.treebanks[job.treebank].vectors):
            raise InputError(f"treebanks.{job.treebank} has no `vectors`")
        return entry

    def _receipts(self, source: Source | None) -> list[Path]:
        return [self.layout.download(source.key).receipt] if source and source.is_remote else []

    def _local_files(self, entry: Corpus | Vectors | Text, made: Path) -> list[Path]:
        if not (entry.source and entry.source.path):
            return []
        try:
            return list(entry.files().values())
        except InputError:
            # Stop if a rerun would delete what was made, or if there is nothing else to do.
            if made.exists() or len(self.chosen.study.treebanks) == 1:
                raise
            return []  # the job fails with this message, and the other treebanks go on


def _run(job: Wildcards) -> RunKey:
    return RunKey(job.treebank, job.model, size_from(job.size), int(job.seed))


def _ensemble(job: Wildcards) -> EnsembleKey:
    return EnsembleKey(job.treebank, job.model, size_from(job.size), job.seeds)


def shell_prefix(in_conda: bool) -> str:
    """Makes `depspectrum` this copy of the package, also in an env that has not installed it."""
    python = "python" if in_conda else shlex.quote(sys.executable)
    return (
        f"set -euo pipefail; export PYTHONPATH={shlex.quote(str(_import_folder()))}; "
        f'depspectrum() ( exec {python} -m depspectrum "$@" ); '
    )


def _import_folder() -> Path:
    """A folder that holds this package and nothing else, for the PYTHONPATH of a conda env."""
    if PACKAGE.parent == PROJECT / "src":
        return PACKAGE.parent
    link = Path(".snakemake/package", PACKAGE.name).absolute()
    link.parent.mkdir(parents=True, exist_ok=True)
    if link.resolve() != PACKAGE:
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)
    return link.parent


def plainly(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Stop at a user's mistake with its message, where Snakemake would print a traceback."""

    def call(argument: Any) -> Any:
        try:
            return function(argument)
        except InputError as error:
            sys.exit(f"error: {error}")

    return call
