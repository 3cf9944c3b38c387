"""Spending the minutes that the user has on what gains most."""

import logging
import math
import time
from bisect import bisect_right
from dataclasses import replace
from functools import partial
from statistics import fmean

from depspectrum.advice.cross_validation import EVERYTHING, FOLDS, SEED, CrossValidation
from depspectrum.advice.progress import ProgressBar
from depspectrum.common.errors import InputError
from depspectrum.common.wording import listed, plural
from depspectrum.storage.files import remove
from depspectrum.storage.paths import AdviceFolder
from depspectrum.storage.records import Budget, Rehearsal
from depspectrum.study import RunKey
from depspectrum.study.forecast.pace import Pace

log = logging.getLogger(__name__)

FEWEST_EPOCHS = 5
MOST_OF_THE_USUAL = 2  # times a model's own epochs
_JOB_SECONDS = 8  # to start Python and torch, and to parse a fold
_STAGE_SECONDS = 12  # to start the workflow, and half of the report


def measured_budget(folds: CrossValidation, minutes: float, cores: int, asked: str) -> Budget:
    for name in folds.models:
        if not folds.catalogue.models[name].settings.schedule:
            raise InputError(f"{name} has no epochs to fit into a time. Leave out --minutes.")
    started, plans = time.monotonic(), plans_by_gain(folds, asked)
    log.info("measuring how fast this machine trains")
    pace = _measured_pace(folds.within(plans[0]), cores)
    spent = time.monotonic() - started
    needed = partial(seconds_for, folds, pace, cores)
    if not (fitting := bisect_right(plans, 60 * minutes - spent, key=needed)):
        least = plural(math.ceil((spent + needed(plans[0])) / 60), "minute")
        raise InputError(f"the shortest advice takes about {least} here. Give more --minutes.")
    budget = plans[fitting - 1]
    names, length = listed(map(folds.label, budget.models)), plural(budget.epochs, "epoch")
    how = f", {'with' if budget.self_training else 'without'} self-training" if folds.text else ""
    log.info("there is time for %s, %s%s", names, length, how)
    if left_out := [folds.label(name) for name in folds.models if name not in budget.models]:
        log.info("to try %s too, give more --minutes or leave the option out", listed(left_out))
    return budget


def plans_by_gain(folds: CrossValidation, asked: str) -> list[Budget]:
    """From the least to the most: the usual epochs, self-training, other models, more epochs."""
    usual = folds.catalogue.models[folds.models[0]].settings.epochs
    first, every = list(folds.models[:1]), list(folds.models)
    plans = [(first, epochs, False) for epochs in range(min(FEWEST_EPOCHS, usual), usual + 1)]
    plans.append((first, usual, True))
    plans += [(every, epochs, True) for epochs in range(usual, MOST_OF_THE_USUAL * usual + 1)]
    return [
        Budget(asked=asked, models=models, epochs=epochs, self_training=self_training)
        for models, epochs, self_training in plans
    ]


def seconds_for(folds: CrossValidation, pace: Pace, cores: int, budget: Budget) -> float:
    folds, total = folds.within(budget), 0.0
    for runs in (folds.trials(), folds.final_runs(folds.models[-1])):
        busy = [0.0] * min(cores, len(runs))
        for seconds in sorted((pace.seconds(*folds.training(run)) for run in runs), reverse=True):
            busy[busy.index(min(busy))] += seconds
        total += _STAGE_SECONDS + max(busy)
    return total


def _measured_pace(shortest: CrossValidation, cores: int) -> Pace:
    """By rehearsals on every core at once, since busy cores slow each other."""
    short = replace(shortest, folder=AdviceFolder(shortest.folder.timing))
    remove(short.folder.path)
    runs = [RunKey(x, short.models[0], "full", SEED) for x in (EVERYTHING, *FOLDS)[:cores]]
    files = {run: short.catalogue.layout.rehearsal(*run[:3]) for run in runs}
    short.write()
    ProgressBar(short, cores).make(list(files.values()))
    paces = [Pace.of_rehearsal(Rehearsal.read(files[run]), *short.training(run)) for run in runs]
    remove(short.folder.path)
    other_seconds = _JOB_SECONDS + fmean(each.other_seconds for each in paces)
    return Pace(fmean(each.seconds_a_unit for each in paces), other_seconds, paces[0].on_gpu)
