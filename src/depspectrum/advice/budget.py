"""Spending the minutes that the user has on what gains most."""

import logging
import math
import time
from bisect import bisect_right
from collections.abc import Iterator
from statistics import fmean

from depspectrum.advice.cross_validation import EVERYTHING, FOLDS, SEED, CrossValidation
from depspectrum.advice.progress import Progress
from depspectrum.errors import InputError
from depspectrum.plan import RunKey
from depspectrum.records import Budget, Rehearsal
from depspectrum.wording import listed, plural

log = logging.getLogger(__name__)

FEWEST_EPOCHS = 5
MOST_OF_THE_USUAL = 2  # times a model's own epochs
_JOB_SECONDS = 8  # to start Python and torch, and to parse a fold
_STAGE_SECONDS = 15  # for the workflow, and half of the report


def measured_budget(folds: CrossValidation, minutes: float, cores: int, asked: str) -> Budget:
    deadline = time.monotonic() + 60 * minutes
    log.info("measuring how fast this machine trains")
    pace = Pace(folds, cores)
    plans = list(plans_by_gain(folds, asked))
    if budget := pace.best_within(plans, deadline - time.monotonic()):
        how = "with" if budget.self_training and folds.text else "without"
        names, length = listed(map(folds.label, budget.models)), plural(budget.epochs, "epoch")
        log.info("there is time for %s, %s, %s self-training", names, length, how)
        return budget
    least = math.ceil(minutes + (pace.seconds(plans[0]) - deadline + time.monotonic()) / 60)
    raise InputError(f"the shortest advice takes about {least} minutes here. Give more --minutes.")


def plans_by_gain(folds: CrossValidation, asked: str) -> Iterator[Budget]:
    """From the least to the most: the usual epochs, self-training, other models, more epochs."""
    usual = folds.catalogue.models[folds.models[0]].settings.epochs
    first, every = list(folds.models[:1]), list(folds.models)
    for epochs in range(min(FEWEST_EPOCHS, usual), usual + 1):
        yield Budget(asked=asked, models=first, epochs=epochs, self_training=False)
    yield Budget(asked=asked, models=first, epochs=usual, self_training=True)
    for epochs in range(usual, MOST_OF_THE_USUAL * usual + 1):
        yield Budget(asked=asked, models=every, epochs=epochs, self_training=True)


class Pace:
    """From a rehearsal of the first model, on as many cores at once as training will use."""

    def __init__(self, folds: CrossValidation, cores: int) -> None:
        self.folds, self.cores = folds, cores
        short = folds.within(next(plans_by_gain(folds, "")))
        runs = [RunKey(name, short.models[0], "full", SEED) for name in (EVERYTHING, *FOLDS)][
            :cores
        ]
        files = [short.catalogue.layout.rehearsal(*run[:3]) for run in runs]
        short.write()
        Progress(short, cores).make(files)
        times = list(map(Rehearsal.read, files))
        self.start_seconds = _JOB_SECONDS + fmean(each.start_seconds for each in times)
        self.seconds_a_unit = fmean(
            each.step_seconds * short.steps(run) / short.epoch_work(run)[0]
            for run, each in zip(runs, times, strict=True)
        )

    def best_within(self, plans: list[Budget], seconds: float) -> Budget | None:
        fitting = bisect_right(plans, seconds, key=self.seconds)
        return plans[fitting - 1] if fitting else None

    def seconds(self, budget: Budget) -> float:
        folds, total = self.folds.within(budget), 0.0
        for runs in (folds.trials(), folds.final_runs(folds.models[-1])):
            jobs = (
                self.start_seconds + self.seconds_a_unit * sum(folds.epoch_work(r)) for r in runs
            )
            cores = [0.0] * self.cores
            for job in sorted(jobs, reverse=True):
                cores[cores.index(min(cores))] += job
            total += _STAGE_SECONDS + max(cores)
        return total
