"""What `advise` leaves for its user: a report, a model, and the model before that one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from depspectrum.advice.cross_validation import CrossValidation
from depspectrum.common.errors import InputError
from depspectrum.data.leaks import wording_hash
from depspectrum.models.folder import copy_model, model_outputs, require_room
from depspectrum.storage.hashes import file_hash
from depspectrum.storage.migrations.records import is_advice_folder
from depspectrum.storage.outputs import Outputs
from depspectrum.storage.paths import AdviceFolder, ModelFolder
from depspectrum.storage.records import Calibrations, ModelRecord


@dataclass(frozen=True)
class AdviceOutputs:
    report: Outputs
    model: Outputs
    previous_model: Outputs

    @classmethod
    def claimed(cls, folds: CrossValidation, force: bool, with_report: bool = True) -> Self:
        out = folds.folder
        is_begun = is_advice_folder(out)
        unhashed = (out.page, out.suspects) if is_begun and not out.ledger.exists() else ()
        report = Outputs(out.path, out.ledger, force, unhashed)
        model, previous = (
            model_outputs(ModelFolder(path), force) for path in (out.model, out.previous_model)
        )
        report.require_free([out.page, out.suspects] if with_report else [])
        if not is_begun:  # so any model there is from `train`
            report.require_free([out.treebank, ModelFolder(out.model).record])
        learnt = set(map(wording_hash, folds.sentences))
        for name in folds.models:
            require_room(model, folds.catalogue.models[name].settings, learnt)
        previous.require_free([*previous.written(), ModelFolder(out.previous_model).record])
        return cls(report, model, previous)

    def begin(self) -> None:
        """From now on, a page that appears is not taken for an earlier release's."""
        present = tuple(filter(Path.exists, self.report.unhashed))
        replace(self.report, unhashed=present).expect({})

    def take_model(self, new: ModelFolder, calibrations: Calibrations) -> None:
        last = ModelFolder(self.model.folder)
        is_whole = last.record.exists() and last.learnt.exists()
        if is_whole and file_hash(last.learnt) != file_hash(new.learnt):
            copy_model(last, self.previous_model, ModelRecord.read(last.record).calibrations)
        copy_model(new, self.model, calibrations)


def require_inputs_elsewhere(out: AdviceFolder, files: Sequence[Path]) -> None:
    for file in files:
        if any(file.resolve().is_relative_to(own.resolve()) for own in (out.work, out.model)):
            raise InputError(f"{file} is where advise writes. Move it, or choose another --out.")
