"""Which jobs have finished, with today's settings and data."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from depspectrum.config.families import parser_settings
from depspectrum.config.parsers import ParserSettings
from depspectrum.config.treebanks import Corpus, Vectors
from depspectrum.errors import InputError
from depspectrum.files import sha256
from depspectrum.plan.catalogue import Catalogue
from depspectrum.plan.keys import TUNING_SEED, RunKey, TrialKey
from depspectrum.records import Coverage, Manifest, RunRecord, Selection, TextCount

Job = TypeVar("Job", RunKey, TrialKey)


class State(Catalogue):
    def manifest(self, treebank: str) -> Manifest | None:
        """The treebank's split, if it is up to date."""
        path = self.layout.data(treebank).manifest
        found = Manifest.read(path) if path.exists() else None
        if not found or Corpus.model_validate(found.corpus) != self.corpus(treebank):
            return None
        for name in self.members(treebank):
            member = self.manifest(name)
            if not member or found.source_files.get(name) != member.parts["train"].sha256:
                return None
        return None if self._is_edited(treebank, found) else found

    def coverage(self, treebank: str) -> Coverage | None:
        """The record of its vectors, if they have today's settings."""
        data = self.layout.data(treebank)
        if not (data.coverage.exists() and (wanted := self.vectors(treebank))):
            return None
        if (texts := self.texts(treebank)) and not (
            data.fasttext_record.exists()
            and Vectors.model_validate(TextCount.read(data.fasttext_record).settings) == texts
        ):
            return None
        found = Coverage.read(data.coverage)
        return found if Vectors.model_validate(found.settings) == wanted else None

    def finished(self, jobs: Sequence[Job]) -> dict[Job, RunRecord | None]:
        """Each job's record, unless it is left from other settings, vectors or sentences."""
        treebanks = {job.treebank for job in jobs}
        inputs = {name: (self.manifest(name), self.coverage(name)) for name in treebanks}
        return {job: self._record(job, *inputs[job.treebank]) for job in jobs}

    def is_newer(self, made: Path, run: RunKey) -> bool:
        """Whether a file that comes from a run's model comes from today's."""
        if not (made.exists() and self.finished([run])[run]):
            return False
        return made.stat().st_mtime >= self.layout.run(*run).record.stat().st_mtime

    def _is_edited(self, treebank: str, manifest: Manifest) -> bool:
        if not self.treebanks[treebank].source.path:
            return False
        try:
            files = self.corpus(treebank).files()
        except InputError:  # results can be read on a machine that lacks the treebank
            return False
        split_at = self.layout.data(treebank).manifest.stat().st_mtime
        return files.keys() != manifest.source_files.keys() or any(
            path.stat().st_mtime >= split_at and sha256(path) != manifest.source_files[name]
            for name, path in files.items()
        )

    def _record(
        self, job: RunKey | TrialKey, manifest: Manifest | None, vectors: Coverage | None
    ) -> RunRecord | None:
        folder = self.layout.run(*job) if isinstance(job, RunKey) else self.layout.trial(*job)
        if manifest is None or not folder.record.exists():
            return None
        origin = self.origin(job.model, job.seed if isinstance(job, RunKey) else TUNING_SEED)
        if origin and not self.is_newer(folder.record, origin):
            return None
        record = RunRecord.read(folder.record)
        if self.uses_vectors(job.treebank, job.model):
            same_vectors = vectors is not None and record.vectors == vectors.sha256
        else:
            same_vectors = record.vectors is None
        available = manifest.parts["train"].sentences
        sentences = available if job.size == "full" else min(available, job.size)
        same_data = (record.dev, record.train.sentences) == (manifest.parts["dev"], sentences)
        same_settings = parser_settings(record.settings) == self._settings(job)
        return record if same_vectors and same_data and same_settings else None

    def _settings(self, job: RunKey | TrialKey) -> ParserSettings | None:
        """None for a run whose grid has still to be searched."""
        if isinstance(job, TrialKey):
            return self.trial_settings(job.treebank, job.model, job.trial)
        settings = self.run_settings(job.treebank, job.model)
        if not (path := self.selection(job.treebank, job.model, job.size)):
            return settings
        source = self.followed(job.model)
        trials = self.models[source.model if source else job.model].trials
        chosen = Selection.read(path) if path.exists() else None
        if not chosen or chosen.trials.keys() != trials.keys():
            return None
        return settings.changed(chosen.best_for(self.tuned(job.model)))
