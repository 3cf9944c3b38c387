"""Choosing a grid's best trial, on dev."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from depspectrum.errors import DamagedError, InputError
from depspectrum.records import RunRecord, Selection, Trial


def select_on_dev(
    grid: Mapping[str, dict[str, Any]], records: Sequence[Path], earlier: Path | None = None
) -> Selection:
    """`records` are in the grid's order, which decides nothing: a tie goes to the first name."""
    trials = {}
    for (name, values), path in sorted(zip(grid.items(), records, strict=True)):
        record = RunRecord.read(path)
        dev_las = record.dev_las if record.status == "finished" else None
        trials[name] = Trial(values=dict(sorted(values.items())), dev_las=dev_las)
    scores = {name: trial.dev_las for name, trial in trials.items() if trial.dev_las is not None}
    if not scores:
        raise InputError(
            f"every trial in {records[0].parents[1]} diverged. Add a lower training.lr to the grid."
        )
    if earlier and earlier.exists():
        # The first release settled a tie by the grid's order, and finished runs rest on its choice.
        with suppress(DamagedError):
            if (chosen := Selection.read(earlier)).trials == trials:
                return chosen
    return Selection(best=max(scores, key=scores.__getitem__), trials=trials)
