"""Gathering what a study's jobs have left, whether or not all of them finished."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pandas as pd

from depspectrum.analysis.evidence import Evidence, pieces_column
from depspectrum.analysis.findings import find
from depspectrum.config.studies import Rule, ensemble_of
from depspectrum.data.complexity import forms_per_lemma, non_projectivity, word_entropy
from depspectrum.data.sentences import read_sentences
from depspectrum.errors import InputError
from depspectrum.paths import PARTS, RunFolder
from depspectrum.plan import EnsembleKey, Plan, RunKey
from depspectrum.records import (
    Counts,
    Coverage,
    Manifest,
    PieceCount,
    RunRecord,
    ScoreRecord,
    Selection,
)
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
    for row, run, folder in _contenders(study):
        by_rule = ScoreRecord.read(folder.scores(row["treebank"])).counts
        if run.settings["inputs"]["tags"] != "predicted":  # its tags are the gold ones, copied
            by_rule = {rule: each.without_tags() for rule, each in by_rule.items()}
        counts[row["treebank"], run.train.sentences, row["model"]].append(
            by_rule[plan.study.scoring]
        )
        row["train_sentences"] = run.train.sentences
        rows.append(row | _scores(by_rule, plan.study.scoring))
    scores = pd.DataFrame(rows).dropna(axis=1, how="all")
    treebanks = {name: _facts(study, name) for name in study.manifests}
    table = pd.DataFrame.from_dict(treebanks, orient="index").rename_axis("treebank")
    return Subject(
        title=plan.study.title or f"The study {plan.name}",
        origin=f"The study {plan.name}: {plural(len(study.runs), 'run')}, scored on held-out test "
        f"sentences under the {plan.study.scoring} rule.",
        findings=find(Evidence(scores, table, counts), plan.study.pairs, plan.study.covariate),
        labels=plan.labels(),
        given=_given(study),
        series=plan.study.series,
        warnings=[*_warnings(study), *repeats],
        study=study,
    )


def _contenders(study: StudyRecords) -> Iterator[tuple[dict[str, Any], RunRecord, RunFolder]]:
    """Each run and ensemble: its row so far, its record (or a member's), and its folder."""
    layout = study.plan.layout
    for key, run in study.runs.items():
        row = {"treebank": key.treebank, "model": key.model, "seed": key.seed}
        ranks = {f"{part}_rank": rank for part, rank in run.effective_ranks.items()}
        yield row | {"parameters": run.parameters} | ranks, run, layout.run(*key)
    for each in study.ensembles:
        row = {"treebank": each.treebank, "model": ensemble_of(each.model), "seed": "all"}
        yield row, study.runs[each.members[0]], layout.ensemble(*each)


def _scores(by_rule: dict[str, Counts], chosen: Rule) -> dict[str, float | None]:
    main = Score.of(by_rule[chosen])
    row = {"las": main.las, "uas": main.uas, "upos": main.upos}
    for rule, counts in by_rule.items():
        score = Score.of(counts)
        row |= {f"las_{rule}": score.las, f"uas_{rule}": score.uas}
    return row


def _facts(study: StudyRecords, name: str) -> dict[str, object]:
    plan, manifest, coverage = study.plan, study.manifests[name], study.coverages.get(name)
    train = list(read_sentences(plan.layout.data(name).part("train")))
    files = plan.only(name).piece_counts().items()
    pieces = {model: PieceCount.read(path) for (_, model), path in files if path.exists()}
    pieces |= {ensemble_of(m): pieces[m] for m in plan.study.ensembles if m in pieces}
    return {
        "language": plan.treebanks[name].language,
        **{f"{part}_sentences": manifest.parts[part].sentences for part in PARTS},
        "train_words": manifest.parts["train"].words,
        "mattr": manifest.mattr,
        "word_entropy": word_entropy(train),
        "forms_per_lemma": forms_per_lemma(train),
        "non_projectivity": non_projectivity(train),
        "vector_coverage": coverage.token_coverage if coverage else None,
        **{pieces_column(model): each.pieces / each.words for model, each in pieces.items()},
    }


def _is_current(plan: Plan, ensemble: EnsembleKey) -> bool:
    scores = plan.layout.ensemble(*ensemble).scores(ensemble.treebank)
    members = (plan.layout.run(*run).predictions(run.treebank) for run in ensemble.members)
    return scores.exists() and all(p.stat().st_mtime <= scores.stat().st_mtime for p in members)


def _records(plan: Plan) -> tuple[StudyRecords, list[str]]:
    layout = plan.layout
    runs: dict[RunKey, RunRecord] = {}
    missing, seen, repeats = [], set(), set()
    for key, record in plan.finished(plan.runs()).items():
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
    voted = [each for each in plan.ensembles() if set(each.members) <= runs.keys()]
    study = StudyRecords(
        plan=plan,
        runs=runs,
        ensembles=[each for each in voted if _is_current(plan, each)],
        missing=missing,
        manifests={name: Manifest.read(layout.data(name).manifest) for name in treebanks},
        coverages={name: Coverage.read(p) for name, p in coverages.items() if p.exists()},
        selections={key: Selection.read(p) for key, p in selections.items() if p.exists()},
        trial_seconds=sum(
            trial.seconds for trial in plan.finished(plan.trials()).values() if trial
        ),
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
    return given | {ensemble_of(each.model): given[each.model] for each in study.ensembles}


def _warnings(study: StudyRecords) -> list[str]:
    warnings = []
    if study.missing:
        total = len(study.plan.runs())
        warnings.append(
            f"Incomplete: {len(study.missing)} of {total} runs are missing or out of date."
        )
        warnings += _named("Missing", study.missing)
    if waiting := len(study.plan.ensembles()) - len(study.ensembles):
        warnings.append(f"Incomplete: {plural(waiting, 'ensemble')} still to be voted and scored.")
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
