"""From a study to its downloads, trials and runs, and from those to their settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple, Self, TypeVar

from depspectrum.config.base import Frozen, require_known
from depspectrum.config.catalogue import Configuration
from depspectrum.config.models import Model, Size
from depspectrum.config.parsers import ParserSettings, parser_settings
from depspectrum.config.sources import Source
from depspectrum.config.studies import Study, ensemble_of
from depspectrum.config.treebanks import Corpus, Treebank, Vectors
from depspectrum.paths import Layout
from depspectrum.records import Manifest, RunRecord, Selection

Content = Literal["data", "encoder"]
TUNING_SEED = 0


class RunKey(NamedTuple):
    treebank: str
    model: str
    size: Size
    seed: int


class TrialKey(NamedTuple):
    treebank: str
    model: str
    size: Size
    trial: str


class EnsembleKey(NamedTuple):
    treebank: str
    model: str
    size: Size
    seeds: str

    @property
    def members(self) -> list[RunKey]:
        return [RunKey(*self[:3], int(seed)) for seed in self.seeds.split("-")]


Job = TypeVar("Job", RunKey, TrialKey)


@dataclass(frozen=True)
class Download:
    source: Source
    content: Content


class Catalogue(Frozen):
    """Answers what a job needs from its wildcards alone, whichever study asked for it."""

    treebanks: dict[str, Treebank]
    models: dict[str, Model]
    layout: Layout

    @classmethod
    def of(cls, configuration: Configuration) -> "Catalogue":
        layout = Layout(configuration.results, configuration.downloads)
        return Catalogue(
            treebanks=configuration.treebanks, models=configuration.models, layout=layout
        )

    def corpus(self, treebank: str) -> Corpus:
        entry = self.treebanks[treebank]
        source = self.layout.fetched(entry.source)
        return Corpus.model_validate(
            {key: getattr(entry, key) for key in Corpus.model_fields} | {"source": source}
        )

    def vectors(self, treebank: str) -> Vectors | None:
        entry = self.treebanks[treebank].vectors
        return entry and entry.model_copy(update={"source": self.layout.fetched(entry.source)})

    def uses_vectors(self, treebank: str, model: str) -> bool:
        takes_them = self.models[model].on(treebank).inputs.takes_vectors
        return takes_them and self.treebanks[treebank].vectors is not None

    def encoder(self, treebank: str, model: str) -> Source | None:
        transformer = self.models[model].on(treebank).inputs.transformer
        return transformer.source if transformer else None

    def run_settings(self, treebank: str, model: str) -> ParserSettings:
        return self._offline(self.models[model].on(treebank))

    def trial_settings(self, treebank: str, model: str, trial: str) -> ParserSettings:
        entry = self.models[model]
        return self._offline(entry.trial_settings(treebank, entry.trials[trial]))

    def tuning_size(self, model: str, size: Size) -> Size:
        tune_at = self.models[model].tune_at
        return size if tune_at == "each" else tune_at

    def selection(self, treebank: str, model: str, size: Size) -> Path | None:
        """Where a run finds its tuned values. An empty grid skips tuning."""
        if not self.models[model].grid:
            return None
        return self.layout.selection(treebank, model, self.tuning_size(model, size))

    def manifest(self, treebank: str) -> Manifest | None:
        """The treebank's split, if it has been made with today's settings."""
        path = self.layout.data(treebank).manifest
        found = Manifest.read(path) if path.exists() else None
        current = found and Corpus.model_validate(found.corpus) == self.corpus(treebank)
        return found if current else None

    def finished(self, jobs: Sequence[Job]) -> dict[Job, RunRecord | None]:
        """Each job's record, unless it is left from other settings or another split."""
        manifests = {name: self.manifest(name) for name in {job.treebank for job in jobs}}
        return {job: self._record(job, manifests[job.treebank]) for job in jobs}

    def _record(self, job: RunKey | TrialKey, manifest: Manifest | None) -> RunRecord | None:
        folder = self.layout.run(*job) if isinstance(job, RunKey) else self.layout.trial(*job)
        if manifest is None or not folder.record.exists():
            return None
        if isinstance(job, TrialKey):
            settings = self.trial_settings(job.treebank, job.model, job.trial)
        else:
            settings = self.run_settings(job.treebank, job.model)
            if path := self.selection(job.treebank, job.model, job.size):
                chosen = Selection.read(path) if path.exists() else None
                if not chosen or chosen.trials.keys() != self.models[job.model].trials.keys():
                    return None
                settings = settings.changed(chosen.best_values)
        record = RunRecord.read(folder.record)
        available = manifest.parts["train"].sentences
        sentences = available if job.size == "full" else min(available, job.size)
        same_data = (record.dev, record.train.sentences) == (manifest.parts["dev"], sentences)
        return record if same_data and parser_settings(record.settings) == settings else None

    def downloads(self) -> dict[str, Download]:
        return {each.source.key: each for each in self._sources() if each.source.is_remote}

    def encoders(self) -> dict[str, Source]:
        return {
            each.source.key: each.source for each in self._sources() if each.content == "encoder"
        }

    def _sources(self) -> Iterator[Download]:
        for name, treebank in self.treebanks.items():
            yield Download(treebank.source, "data")
            if treebank.vectors and any(self.uses_vectors(name, model) for model in self.models):
                yield Download(treebank.vectors.source, "data")
            for model in self.models:
                if encoder := self.encoder(name, model):
                    yield Download(encoder, "encoder")

    def _offline(self, settings: ParserSettings) -> ParserSettings:
        if not (transformer := settings.inputs.transformer):
            return settings
        local = self.layout.fetched(transformer.source)
        return settings.changed({"inputs.transformer.source": local.model_dump()})


class Plan(Catalogue):
    """A study, with the entries that it selects."""

    name: str
    study: Study

    @classmethod
    def for_study(cls, configuration: Configuration, name: str) -> Self:
        require_known("study", [name], configuration.studies, "study")
        study = configuration.studies[name]
        return cls(
            name=name,
            study=study,
            treebanks={each: configuration.treebanks[each] for each in study.treebanks},
            models={each: configuration.models[each] for each in study.models},
            layout=Catalogue.of(configuration).layout,
        )

    def only(self, treebank: str) -> Self:
        require_known("treebank", [treebank], self.treebanks, f"the study {self.name}")
        study = self.study.model_copy(update={"treebanks": (treebank,)})
        return self.model_copy(
            update={"study": study, "treebanks": {treebank: self.treebanks[treebank]}}
        )

    def labels(self) -> dict[str, str]:
        labels = {name: model.label or name for name, model in self.models.items()}
        return labels | {ensemble_of(m): f"{labels[m]} (ensemble)" for m in self.study.ensembles}

    def runs(self) -> list[RunKey]:
        study = self.study
        every = product(study.treebanks, study.models, study.sizes, study.seeds)
        return [RunKey(*run) for run in every]

    def trials(self) -> list[TrialKey]:
        grids = ((r.treebank, r.model, self.tuning_size(r.model, r.size)) for r in self.runs())
        return [
            TrialKey(treebank, model, size, trial)
            for treebank, model, size in dict.fromkeys(grids)
            for trial in self.models[model].trials
        ]

    def ensembles(self) -> list[EnsembleKey]:
        study, seeds = self.study, "-".join(map(str, sorted(self.study.seeds)))
        every = product(study.treebanks, study.ensembles, study.sizes)
        return [EnsembleKey(*each, seeds) for each in every]

    def score_files(self) -> list[Path]:
        runs = [self.layout.run(*run).scores(run.treebank) for run in self.runs()]
        return runs + [self.layout.ensemble(*key).scores(key.treebank) for key in self.ensembles()]

    def piece_counts(self) -> dict[tuple[str, str], Path]:
        """By treebank and model. Models with one encoder share a file."""
        return {
            (treebank, model): self.layout.data(treebank).pieces(encoder.key)
            for treebank, model in product(self.treebanks, self.models)
            if (encoder := self.encoder(treebank, model))
        }
