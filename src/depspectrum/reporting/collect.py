"""Gathering what a study's jobs have left, whether or not all of them finished."""

from collections import defaultdict
from itertools import groupby

import pandas as pd

from depspectrum.analysis.evidence import Evidence
from depspectrum.analysis.findings import find
from depspectrum.errors import InputError
from depspectrum.paths import PARTS
from depspectrum.plan import Plan, RunKey
from depspectrum.records import Counts, Coverage, Manifest, RunRecord, ScoreRecord, Selection
from depspectrum.reporting.study_tables import size_differences
from depspectrum.reporting.subject import StudyRecords, Subject
from depspectrum.reporting.wording import listed, plural
from depspectrum.scoring import Score


def collect(plan: Plan) -> Subject:
    study, repeats = _records(plan)
    if not study.runs:
        raise InputError(f"no run of the study {plan.name} has finished, so there is no report yet")
    rows = []
    counts: dict[tuple[str, int, str], list[Counts]] = defaultdict(list)
    for key, run in study.runs.items():
        by_rule = ScoreRecord.read(plan.layout.run(*key).scores(key.treebank)).counts
        counts[key.treebank, run.train.sentences, key.model].append(by_rule[plan.study.scoring])
        row = {"treebank": key.treebank, "model": key.model, "seed": key.seed}
        row["train_sentences"] = run.train.sentences
        for rule in (plan.study.scoring, *by_rule):
            score, suffix = Score.of(by_rule[rule]), f"_{rule}" if "las" in row else ""
            row |= {f"las{suffix}": score.las, f"uas{suffix}": score.uas}
        rows.append(row)
    treebanks = {
        name: {
            "language": plan.treebanks[name].language,
            **{f"{part}_sentences": manifest.parts[part].sentences for part in PARTS},
            "train_words": manifest.parts["train"].words,
            "mattr": manifest.mattr,
        }
        for name, manifest in study.manifests.items()
    }
    table = pd.DataFrame.from_dict(treebanks, orient="index").rename_axis("treebank")
    return Subject(
        title=plan.study.title or f"The study {plan.name}",
        origin=f"The study {plan.name}: {plural(len(study.runs), 'run')}, scored on held-out test "
        f"sentences under the {plan.study.scoring} rule.",
        findings=find(Evidence(pd.DataFrame(rows), table, counts), plan.study.pairs),
        labels={name: model.label or name for name, model in plan.models.items()},
        given=_given(study),
        warnings=[*_warnings(study), *repeats],
        study=study,
    )


def _records(plan: Plan) -> tuple[StudyRecords, list[str]]:
    layout = plan.layout
    runs: dict[RunKey, RunRecord] = {}
    missing, seen, repeats = [], set(), set()
    for key in plan.runs():
        record = plan.finished(key)
        if record is None or not layout.run(*key).scores(key.treebank).exists():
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
    coverages = {name: layout.data(name).coverage for name in treebanks if plan.vectors(name)}
    selections = {trial[:3]: layout.selection(*trial[:3]) for trial in plan.trials()}
    trials = [layout.trial(*trial).record for trial in plan.trials()]
    study = StudyRecords(
        plan=plan,
        runs=runs,
        missing=missing,
        manifests={name: Manifest.read(layout.data(name).manifest) for name in treebanks},
        coverages={name: Coverage.read(p) for name, p in coverages.items() if p.exists()},
        selections={key: Selection.read(p) for key, p in selections.items() if p.exists()},
        trial_seconds=sum(RunRecord.read(path).seconds for path in trials if path.exists()),
    )
    return study, sorted(repeats)


def _given(study: StudyRecords) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    for model in study.plan.models:
        runs = [run.given for key, run in study.runs.items() if key.model == model]
        if runs:
            given[model] = [
                item if all(item in run for run in runs) else f"{item} (for some treebanks)"
                for item in dict.fromkeys(item for run in runs for item in run)
            ]
    return given


def _warnings(study: StudyRecords) -> list[str]:
    warnings = []
    if study.missing:
        total = len(study.plan.runs())
        warnings.append(
            f"Incomplete: {len(study.missing)} of {total} runs are missing or out of date."
        )
        warnings += _named("Missing", study.missing)
    diverged = [key for key, run in study.runs.items() if run.status == "diverged"]
    warnings += _named("Diverged, and scored with the best weights from before that", diverged)
    if study.plan.study.beside_published:
        warnings += size_differences(study)
    return warnings


def _named(heading: str, runs: list[RunKey]) -> list[str]:
    lines = []
    for treebank, of_treebank in groupby(runs, key=lambda run: run.treebank):
        parts = [
            f"{model} at size {size}, seed {listed(str(run.seed) for run in group)}"
            for (model, size), group in groupby(of_treebank, key=lambda run: run[1:3])
        ]
        lines.append(f"{heading}: {treebank} ({'; '.join(parts)}).")
    return lines
