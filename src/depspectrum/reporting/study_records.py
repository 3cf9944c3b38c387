"""Which of a study's jobs have finished with today's settings, and their records."""

from dataclasses import dataclass, field

from depspectrum.analysis.relations import Tally
from depspectrum.plan import EnsembleKey, Plan, RunKey, Transfer, jobs
from depspectrum.plan.state import State
from depspectrum.records import Coverage, Manifest, RunRecord, Selection, TextCount


@dataclass(frozen=True)
class StudyRecords:
    plan: Plan
    runs: dict[RunKey, RunRecord]
    ensembles: list[EnsembleKey]
    transfers: list[Transfer]
    missing: list[RunKey]
    repeated: dict[RunKey, int]  # left out, since another size has the same number of sentences
    manifests: dict[str, Manifest]
    coverages: dict[str, Coverage]
    texts: dict[str, TextCount]
    selections: dict[tuple[str, str, int | str], Selection]
    trial_seconds: float
    arcs: dict[tuple[str, str], Tally] = field(default_factory=dict)  # by treebank and model


def study_records(plan: Plan, state: State) -> StudyRecords:
    layout = plan.layout
    runs: dict[RunKey, RunRecord] = {}
    missing, seen, repeated = [], set(), {}
    for key in plan.runs():
        record = state.record(jobs.Train(key))
        if record is None or not _is_reportable(jobs.Scoring(key, key.treebank), state):
            missing.append(key)
        elif (identity := key._replace(size=record.train.sentences)) in seen:
            repeated[key] = record.train.sentences
        else:
            seen.add(identity)
            runs[key] = record
    treebanks = dict.fromkeys(key.treebank for key in runs)
    coverages = {name: found for name in treebanks if (found := _coverage(name, plan, state))}
    voted = [each for each in plan.ensembles() if set(each.members) <= runs.keys()]
    transfers = [each for each in plan.transfers() if each.source in runs]
    grids = dict.fromkeys(trial[:3] for trial in plan.trials())
    selections = {grid: state.today.selection(jobs.Select(*grid)) for grid in grids}
    trials = (state.record(jobs.Tune(trial)) for trial in plan.trials())
    return StudyRecords(
        plan=plan,
        runs=runs,
        ensembles=[each for each in voted if state.is_up_to_date(jobs.Vote(each))],
        transfers=[t for t in transfers if _is_reportable(jobs.Scoring(t.run, t.target), state)],
        missing=missing,
        repeated=repeated,
        manifests={name: Manifest.read(layout.data(name).manifest) for name in treebanks},
        coverages=coverages,
        texts={
            name: TextCount.read(layout.data(name).fasttext_record)
            for name in coverages
            if plan.fasttext(name)
        },
        selections={grid: selection for grid, selection in selections.items() if selection},
        trial_seconds=sum(trial.seconds for trial in trials if trial),
    )


def _is_reportable(scoring: jobs.Scoring, state: State) -> bool:
    """The report reads a treebank's stored parts, so those must have today's sentences."""
    return state.is_up_to_date(scoring.predictor) and state.today.is_as_stored(scoring.target)


def _coverage(treebank: str, plan: Plan, state: State) -> Coverage | None:
    is_used = any(plan.uses_vectors(treebank, model) for model in plan.study.models)
    return state.today.coverage(treebank) if is_used else None
