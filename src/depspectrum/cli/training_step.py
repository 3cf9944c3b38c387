"""The step behind the rules `tune` and `train`. It loads torch only once there is work for it."""

import logging
from dataclasses import dataclass
from pathlib import Path

from depspectrum.config.catalogue import Device, KeepWeights
from depspectrum.config.parsers import ParserSettings
from depspectrum.data.training_data import TrainingData
from depspectrum.paths import ModelFolder, RunFolder, Shelf
from depspectrum.plan.basis import of_parsing, of_run, prove
from depspectrum.plan.causes import is_up_to_date
from depspectrum.run_folder import bring_back, replacing

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TestSet:
    path: Path
    name: str
    examine: bool


@dataclass(frozen=True)
class TrainingStep:
    settings: ParserSettings
    data: TrainingData
    seed: int
    start: Path | None
    test: TestSet | None  # a trial has none
    folder: RunFolder
    shelf: Shelf
    replies: Path | None
    keep_weights: KeepWeights
    device: Device
    checkpoint_seconds: float

    def run(self, force: bool) -> None:
        """Snakemake starts a job whose inputs might change, and by now they are known."""
        if force or not self._finish_without_training():
            self._train()

    def _finish_without_training(self) -> bool:
        folder, test = self.folder, self.test
        today = of_run(self.settings, self.data, self.seed, self.start)
        bring_back(folder, self.shelf, today)
        if not is_up_to_date(folder.record, today):
            return False
        if test:
            predictions = folder.predictions(test.name)
            parsing = of_parsing(folder.record, self.settings, test.path, test.examine)
            if not is_up_to_date(predictions, parsing):
                if not ModelFolder(folder.model).record.exists():
                    return False
                from depspectrum.run import predict_with

                predict_with(
                    folder, test.path, predictions, self.device, self.replies, test.examine
                )
        log.info("%s needs no training", folder.path)
        return True

    def _train(self) -> None:
        from depspectrum.run import trained

        what = self.settings, self.data, self.seed, self.folder
        with (
            trained(*what, self.device, self.checkpoint_seconds, self.start, self.replies) as run,
            replacing(self.folder, self.shelf) as new,
        ):
            if test := self.test:
                run.predict(test.path, new.predictions(test.name), test.examine)
                run.keep_if_wanted(new.model, self.keep_weights)
            run.record(new)
            prove(run.basis, new.record)
            if test:
                parsing = of_parsing(new.record, self.settings, test.path, test.examine)
                prove(parsing, new.predictions(test.name))
