"""From what a study's jobs have left to the data of its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

import pandas as pd

from depspectrum.analysis.findings import find
from depspectrum.analysis.relations import tally
from depspectrum.analysis.score_tables import FAULT_COLUMNS, ScoreTables, pieces_column
from depspectrum.config.families import parser_settings
from depspectrum.config.models import Size
from depspectrum.config.studies import Rule, ensemble_of
from depspectrum.data.complexity import forms_per_lemma, non_projectivity, word_entropy
from depspectrum.data.conllu_files import read_sentences
from depspectrum.errors import InputError
from depspectrum.paths import PARTS
from depspectrum.plan import EnsembleKey, Plan, RunKey, jobs
from depspectrum.plan.current_inputs import first
from depspectrum.plan.state import State
from depspectrum.records import Counts, PieceCount, RunRecord, ScoreRecord
from depspectrum.reporting.caveats import gaps, overlap_warnings, reply_warnings
from depspectrum.reporting.report_data import ReportData, inputs_in_words, model_labels
from depspectrum.reporting.study_records import StudyRecords, study_records
from depspectrum.tasks.parsing.scoring import Score, score_under_every_rule
from depspectrum.wording import plural


def collect(plan: Plan, state: State) -> ReportData:
    study = study_records(plan, state)
    if not study.runs:
        raise InputError(f"no run of the study {plan.name} has finished, so there is no report yet")
    rows = []
    by_size = sorted(study.runs.items(), key=lambda item: item[1].train.sentences)
    largest = {key.treebank: run.train.sentences for key, run in by_size}
    counts: dict[tuple[str, int, str], list[Counts]] = defaultdict(list)
    for row, run, key in _runs_and_ensembles(study):
        scoring = jobs.Scoring(key, key.treebank)
        scored, folder = _scored(scoring, state), scoring.folder(plan.layout)
        by_rule = _counts(scored, run)
        size = row["train_sentences"] = run.train.sentences
        counts[row["treebank"], size, row["model"]].append(by_rule[plan.study.scoring])
        rows.append(row | _scores(by_rule, plan.study.scoring) | _replies(scored, run))
        if size == largest[row["treebank"]]:
            gold = read_sentences(plan.layout.data(row["treebank"]).part("test"))
            parsed = read_sentences(folder.predictions(row["treebank"]))
            arcs = study.arcs.setdefault((row["treebank"], row["model"]), Counter())
            arcs.update(tally(gold, parsed, plan.study.scoring))
    scores = pd.DataFrame(rows).dropna(axis=1, how="all")
    treebanks = {name: _facts(study, state, name) for name in study.manifests}
    table = pd.DataFrame.from_dict(treebanks, orient="index").rename_axis("treebank")
    transfers = pd.DataFrame(_transfers(study, state))
    return ReportData(
        title=plan.study.title or f"The study {plan.name}",
        origin=f"The study {plan.name}: {plural(len(study.runs), 'run')}, scored on held-out test "
        f"sentences under the {plan.study.scoring} rule.",
        findings=find(ScoreTables(scores, table, counts), plan.study.pairs, plan.study.covariate),
        labels=model_labels(plan),
        given=_given(study),
        series=plan.study.series,
        warnings=[
            *gaps(study),
            *reply_warnings(plan, scores, transfers),
            *overlap_warnings(transfers),
        ],
        study=study,
        transfers=transfers,
    )


def _runs_and_ensembles(
    study: StudyRecords,
) -> Iterator[tuple[dict[str, Any], RunRecord, RunKey | EnsembleKey]]:
    """Each run and ensemble: its row so far, its record (or a member's), and its key."""
    for key, run in study.runs.items():
        row = {"treebank": key.treebank, "model": key.model, "seed": key.seed}
        ranks = {f"{part}_rank": rank for part, rank in run.effective_ranks.items()}
        cost = {"parameters": run.parameters, "seconds": round(run.seconds + run.parse_seconds)}
        yield row | cost | ranks, run, key
    for each in study.ensembles:
        row = {"treebank": each.treebank, "model": ensemble_of(each.model), "seed": "all"}
        yield row, study.runs[each.members[0]], each


def _scored(job: jobs.Scoring, state: State) -> ScoreRecord:
    """A report on the runs so far scores those that the workflow has not got round to."""
    folder = job.folder(state.layout)
    if state.is_up_to_date(job):
        return ScoreRecord.read(folder.scores(job.target))
    gold = state.layout.data(job.target).part("test")
    return score_under_every_rule(gold, folder.predictions(job.target))


def _counts(scored: ScoreRecord, run: RunRecord) -> dict[str, Counts]:
    if run.settings["inputs"]["tags"] == "predicted":
        return scored.counts
    return {rule: each.without_tags() for rule, each in scored.counts.items()}  # the gold, copied


def _replies(scored: ScoreRecord, run: RunRecord) -> dict[str, int]:
    if parser_settings(run.settings).prompting is None:
        return {}
    faults = {column: scored.faults.get(kind, 0) for kind, column in FAULT_COLUMNS.items()}
    return {"replies": len(scored.counts["strict"].words), **faults}


def _transfers(study: StudyRecords, state: State) -> Iterator[dict[str, Any]]:
    plan = study.plan

    @cache
    def wordings(treebank: str, part: str, size: Size) -> Counter[tuple[str, ...]]:
        sentences = first(state.today.split(treebank, part) or [], size)
        return Counter(sentence.wording for sentence in sentences)

    for each in study.transfers:
        source, target = each.source, each.target
        trains = [wordings(run.treebank, "train", run.size) for run in plan.lineage(source)]
        test = wordings(target, "test", "full")
        words = {wording: count * len(wording) for wording, count in test.items()}
        known = sum(n for wording, n in words.items() if any(wording in train for train in trains))
        scored, run = _scored(jobs.Scoring(each.run, target), state), study.runs[source]
        score = Score.of(_counts(scored, run)[plan.study.scoring])
        yield {
            "source": source.treebank,
            "source_language": plan.treebanks[source.treebank].language,
            **{"model": source.model, "size": source.size, "seed": source.seed},
            "target": target,
            "target_language": plan.treebanks[target].language,
            "shots": each.shots,
            "seen": int(plan.has_trained_on(source, target)),
            "overlap": 100 * known / sum(words.values()),
            **{"las": score.las, "uas": score.uas, "upos": score.upos},
            **_replies(scored, run),
        }


def _scores(by_rule: dict[str, Counts], chosen: Rule) -> dict[str, float | None]:
    main = Score.of(by_rule[chosen])
    row = {"las": main.las, "uas": main.uas, "upos": main.upos}
    for rule, counts in by_rule.items():
        score = Score.of(counts)
        row |= {f"las_{rule}": score.las, f"uas_{rule}": score.uas}
    return row


def _facts(study: StudyRecords, state: State, name: str) -> dict[str, object]:
    plan, manifest, coverage = study.plan, study.manifests[name], study.coverages.get(name)
    train = list(read_sentences(plan.layout.data(name).part("train")))
    pieces = {
        model: PieceCount.read(plan.layout.data(name).pieces(key))
        for (_, model), key in plan.only(name).encoder_keys().items()
        if state.is_up_to_date(jobs.Pieces(name, key))
    }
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


def _given(study: StudyRecords) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    for model in study.plan.study.models:
        records = [run for key, run in study.runs.items() if key.model == model]
        runs = [inputs_in_words(parser_settings(run.settings), run.has_vectors) for run in records]
        if runs:
            uses = Counter(chain(*runs))
            given[model] = [
                item if count == len(runs) else f"{item} (for some treebanks)"
                for item, count in uses.items()
            ]
            if origin := study.plan.models[model].start_from:
                given[model].append(f"the weights of {origin.model}, trained on {origin.treebank}")
    return given | {ensemble_of(each.model): given[each.model] for each in study.ensembles}
