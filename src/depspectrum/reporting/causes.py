"""Why a job will run, in words. The rule files print these too, so this needs no library."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import astuple

from depspectrum.plan.causes import Cause
from depspectrum.plan.kinds import Job, Predict, Score, Train, Training, Vote

_FILES_NAMED = 3


def job_name(job: Job) -> str:
    if isinstance(job, Training | Vote):
        parts = tuple(job.key)
    elif isinstance(job, Predict | Score):
        parts = (*job.key, job.target)
    else:
        parts = astuple(job)  # type: ignore[call-overload]
    return "/".join(map(str, parts))


def why(causes: Sequence[Cause]) -> str:
    certain = [cause for cause in causes if cause.kind != "waiting"]
    if certain:
        return "; ".join(map(_in_words, certain))
    names = dict.fromkeys(_group(cause.name) for cause in causes)
    return f"only if there is a change in its {' or '.join(names)}"


def assumption(place: str) -> str:
    return (
        f"An earlier release did not record the content of {place}. Its results are kept, as made "
        "from what is there now. If it has changed since, redo them with `--forcerun`."
    )


class Announcer:
    """Says, before any job starts and once for each cause, which finished work will be redone."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, job: Job, causes: Sequence[Cause], assumed: Iterable[str]) -> None:
        lines = list(map(assumption, assumed))
        if isinstance(job, Training) and causes and causes[0].kind not in ("new", "forced"):
            kind = "runs" if isinstance(job, Train) else "trials"
            lines.append(f"Finished {kind} of {job.key.model} will be redone: {why(causes)}.")
        for line in lines:
            if line not in self._said:
                self._said.add(line)
                print(line, file=sys.stderr)


def _in_words(cause: Cause) -> str:
    match cause.kind:
        case "new":
            return "not made yet"
        case "forced":
            return "forced"
        case "unproven":
            return "nothing shows what it was made from"
        case "result":
            return f"its {cause.name} was changed or deleted"
        case "setting":
            return f"{cause.name} was {_value(cause.was)}, and is {_value(cause.now)}"
        case _:
            return _changed_input(cause)


def _value(shown: str | None) -> str:
    return {None: "the default", "{}": "on"}.get(shown, str(shown))


def _changed_input(cause: Cause) -> str:
    if cause.now is None:
        return f"it no longer has its {cause.name}"
    if cause.was is None:
        return f"it had no {cause.name}"
    files = list(cause.files[:_FILES_NAMED])
    if more := len(cause.files) - len(files):
        files.append(f"{more} more")
    if cause.name == "starting model" or not cause.now:
        return f"its {cause.name} changed"
    where = f"{', '.join(files)} in {cause.now}" if files else cause.now
    return f"its {cause.name} changed ({where})"


def _group(name: str) -> str:
    """One name for a grid's trials, and one for an ensemble's predictions."""
    first = name.split()[0]
    return {"trial": "trials", "predictions": "predictions"}.get(first, name)
