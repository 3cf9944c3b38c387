"""Any job's settings and sources, and whether it has finished."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from depspectrum.config.base import Frozen
from depspectrum.config.catalogue import Configuration
from depspectrum.config.families import parser_settings
from depspectrum.config.models import Model, Size
from depspectrum.config.parsers import ParserSettings
from depspectrum.config.sources import Source
from depspectrum.config.treebanks import Corpus, Treebank, Vectors
from depspectrum.errors import InputError
from depspectrum.paths import Layout
from depspectrum.plan.keys import TUNING_SEED, RunKey, TrialKey, few_shot_origins
from depspectrum.records import Manifest, RunRecord, Selection

Content = Literal["data", "encoder"]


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
        models = dict(configuration.models)
        for study in configuration.studies.values():
            models |= {
                each.follower: models[each.model].after(each) for each in few_shot_origins(study)
            }
        layout = Layout(configuration.results, configuration.downloads)
        return Catalogue(treebanks=configuration.treebanks, models=models, layout=layout)

    def corpus(self, treebank: str) -> Corpus:
        entry = self.treebanks[treebank]
        source = self.layout.fetched(entry.source)
        if source.treebanks:
            source = source.model_copy(update={"treebanks": tuple(self.members(treebank))})
        return Corpus.model_validate(
            {key: getattr(entry, key) for key in Corpus.model_fields} | {"source": source}
        )

    def members(self, treebank: str) -> list[str]:
        return self.present(self.treebanks[treebank].source.treebanks or ())

    def within(self, treebank: str) -> list[str]:
        """Itself, and every treebank that it joins."""
        members = self.treebanks[treebank].source.treebanks or ()
        return [treebank, *(name for member in members for name in self.within(member))]

    def undecided(self, treebanks: Iterable[str]) -> list[str]:
        """The optional ones whose source has to be fetched before it is known to have them."""
        sources = {n: self.treebanks[n].source for n in treebanks if self.treebanks[n].optional}
        return [
            name
            for name, source in sources.items()
            if source.is_remote and not self.layout.download(source.key).receipt.exists()
        ]

    def present(self, treebanks: Iterable[str]) -> list[str]:
        """Without the optional ones whose files are not there."""
        return [n for n in treebanks if not self.treebanks[n].optional or self.has_files(n)]

    def has_files(self, treebank: str) -> bool:
        try:
            return bool(self.members(treebank) or self.corpus(treebank).files())
        except InputError:
            return False

    def texts(self, treebank: str) -> Vectors | None:
        """The settings that its vectors are trained with, if they are trained here."""
        entry = self.treebanks[treebank].vectors
        if not (entry and entry.texts):
            return None
        texts = [
            t.model_copy(update={"source": self.layout.fetched(t.source)}) for t in entry.texts
        ]
        return entry.model_copy(update={"texts": tuple(texts)})

    def vectors(self, treebank: str) -> Vectors | None:
        entry = self.treebanks[treebank].vectors
        if entry and entry.source:
            return entry.model_copy(update={"source": self.layout.fetched(entry.source)})
        return entry and Vectors(source=Source(path=self.layout.data(treebank).fasttext))

    def uses_vectors(self, treebank: str, model: str) -> bool:
        entry = self.models[model]
        takes_them = entry.on(treebank).inputs.takes_vectors and not entry.start_from
        return takes_them and self.treebanks[treebank].vectors is not None

    def encoder(self, treebank: str, model: str) -> Source | None:
        return self.models[model].on(treebank).pretrained

    def origin(self, model: str, seed: int) -> RunKey | None:
        start = self.models[model].start_from
        return RunKey(start.treebank, start.model, start.size, seed) if start else None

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
        if not (found and current):
            return None
        for name in self.members(treebank):
            member = self.manifest(name)
            if not member or found.source_files.get(name) != member.parts["train"].sha256:
                return None
        return found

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
        origin = self.origin(job.model, job.seed if isinstance(job, RunKey) else TUNING_SEED)
        if origin and not self.is_newer(folder.record, origin):
            return None
        record = RunRecord.read(folder.record)
        available = manifest.parts["train"].sentences
        sentences = available if job.size == "full" else min(available, job.size)
        same_data = (record.dev, record.train.sentences) == (manifest.parts["dev"], sentences)
        return record if same_data and parser_settings(record.settings) == settings else None

    def is_newer(self, made: Path, run: RunKey) -> bool:
        """Whether a file that comes from a run's model comes from today's."""
        if not (made.exists() and self.finished([run])[run]):
            return False
        return made.stat().st_mtime >= self.layout.run(*run).record.stat().st_mtime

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
                yield from (Download(source, "data") for source in treebank.vectors.sources)
            for model in self.models:
                if encoder := self.encoder(name, model):
                    yield Download(encoder, "encoder")

    def _offline(self, settings: ParserSettings) -> ParserSettings:
        if not (settings.PRETRAINED and settings.pretrained):
            return settings
        local = self.layout.fetched(settings.pretrained)
        return settings.changed({settings.PRETRAINED: local.model_dump()})
