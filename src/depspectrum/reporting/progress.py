"""Which of a study's jobs have finished with today's settings, and what to warn of."""

from collections.abc import Iterator
from itertools import groupby

import pandas as pd

from depspectrum.analysis.evidence import FAULT_COLUMNS
from depspectrum.plan import Plan, RunKey, kinds
from depspectrum.plan.state import State
from depspectrum.records import Coverage, Manifest, RunRecord, TextCount
from depspectrum.reporting.forecast import absences
from depspectrum.reporting.study_tables import size_differences
from depspectrum.reporting.subject import StudyRecords
from depspectrum.reporting.wording import listed, number, plural

NOTABLE_OVERLAP = 5  # per cent


def _is_reportable(scoring: kinds.Score, state: State) -> bool:
    """The report reads a treebank's stored parts, so those must have today's sentences."""
    return state.is_up_to_date(scoring.predictor) and state.today.is_as_stored(scoring.target)


def study_records(plan: Plan, state: State) -> tuple[StudyRecords, list[str]]:
    layout = plan.layout
    runs: dict[RunKey, RunRecord] = {}
    missing, seen, repeats = [], set(), set()
    for key in plan.runs():
        record = state.record(kinds.Train(key))
        if record is None or not _is_reportable(kinds.Score(key, key.treebank), state):
            missing.append(key)
        elif (identity := key._replace(size=record.train.sentences)) in seen:
            repeats.add(
                f"{key.treebank} has only {record.train.sentences:,} training sentences, so the "
                f"size {key.size} repeats another and is left out."
            )
        else:
            seen.add(identity)
            runs[key] = record
    treebanks = dict.fromkeys(key.treebank for key in runs)
    coverages = {name: found for name in treebanks if (found := _coverage(name, plan, state))}
    voted = [each for each in plan.ensembles() if set(each.members) <= runs.keys()]
    transfers = [each for each in plan.transfers() if each.source in runs]
    grids = dict.fromkeys(trial[:3] for trial in plan.trials())
    selections = {grid: state.today.selection(kinds.Select(*grid)) for grid in grids}
    trials = (state.record(kinds.Tune(trial)) for trial in plan.trials())
    study = StudyRecords(
        plan=plan,
        runs=runs,
        ensembles=[each for each in voted if state.is_up_to_date(kinds.Vote(each))],
        transfers=[t for t in transfers if _is_reportable(kinds.Score(t.run, t.target), state)],
        missing=missing,
        manifests={name: Manifest.read(layout.data(name).manifest) for name in treebanks},
        coverages=coverages,
        texts={
            name: TextCount.read(layout.data(name).fasttext_record)
            for name in coverages
            if plan.texts(name)
        },
        selections={grid: selection for grid, selection in selections.items() if selection},
        trial_seconds=sum(trial.seconds for trial in trials if trial),
    )
    return study, sorted(repeats)


def _coverage(treebank: str, plan: Plan, state: State) -> Coverage | None:
    is_used = any(plan.uses_vectors(treebank, model) for model in plan.study.models)
    return state.today.coverage(treebank) if is_used else None


def gaps(study: StudyRecords) -> list[str]:
    warnings = []
    if study.missing:
        total = len(study.plan.runs())
        warnings.append(
            f"Incomplete: {len(study.missing)} of {total} runs are missing or out of date."
        )
        warnings += _named("Missing", study.missing)
    if waiting := len(study.plan.ensembles()) - len(study.ensembles):
        warnings.append(f"Incomplete: {plural(waiting, 'ensemble')} still to be voted and scored.")
    plan = study.plan
    expected = sum(each.source in study.runs for each in plan.transfers())
    if waiting := expected - len(study.transfers):
        warnings.append(f"Incomplete: {plural(waiting, 'transfer')} still to be scored.")
    warnings += absences(plan)
    diverged = [key for key, run in study.runs.items() if run.status == "diverged"]
    warnings += _named("Diverged, and scored with the best weights from before that", diverged)
    if study.plan.study.beside_published:
        warnings += size_differences(study)
    return warnings


def reply_warnings(plan: Plan, scores: pd.DataFrame, transfers: pd.DataFrame) -> Iterator[str]:
    elsewhere = transfers.query("source != target") if len(transfers) else transfers
    for where, table in (("", scores), (" on the targets", elsewhere)):
        if "replies" in table:
            for model, runs in table.dropna(subset="replies").groupby("model", sort=False):
                if faults := runs[list(FAULT_COLUMNS.values())].to_numpy().sum():
                    share = f"{number(faults)} of {number(runs['replies'].sum())}"
                    yield f"{plan.labels()[model]}: {share} replies{where} were malformed."


def overlap_warnings(transfers: pd.DataFrame) -> Iterator[str]:
    """Two names can hide the same sentences. A few short ones are alike by chance."""
    pairs = transfers.query("seen == 0").groupby(["source", "target"]) if len(transfers) else ()
    for (source, target), runs in pairs:
        if (share := runs["overlap"].max()) >= NOTABLE_OVERLAP:
            yield (
                f"{number(share)}% of the test words of {target} are in sentences that {source} "
                "trains on, so that transfer is overstated."
            )


def _named(heading: str, runs: list[RunKey]) -> list[str]:
    lines = []
    for treebank, of_treebank in groupby(runs, key=lambda run: run.treebank):
        parts = [
            f"{model} at size {size}, seed {listed(str(run.seed) for run in group)}"
            for (model, size), group in groupby(of_treebank, key=lambda run: run[1:3])
        ]
        lines.append(f"{heading}: {treebank} ({'; '.join(parts)}).")
    return lines
