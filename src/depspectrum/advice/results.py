"""What the folds' predictions say, pooled so that every sentence is tested once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import pandas as pd

from depspectrum.advice.cross_validation import SOURCE, CrossValidation
from depspectrum.config.models import Size
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.data.sentences import Sentence
from depspectrum.reports.statistics.curves import Extrapolation, extrapolate
from depspectrum.reports.statistics.relations import Group, relations
from depspectrum.reports.statistics.uncertainty import ALPHA, Bootstrap, Estimate
from depspectrum.storage.records import Calibrations, CheckResult, Counts
from depspectrum.study import RunKey
from depspectrum.tasks.calibration import fit_calibrations
from depspectrum.tasks.columns import column_percentages
from depspectrum.tasks.confidence import ANNOTATION_CHANCE, confidence_keys, outcomes, read_back
from depspectrum.tasks.predictions import aligned
from depspectrum.tasks.task import Task

MORE_SENTENCES = (0, 100, 200, 400)
MOST_SUSPECTS = 100
SUSPECT_BELOW = 0.05  # the parser's chance that the annotation is right
LEARNABLE_FROM = 10  # uses of a label; the parser doubts a rarer one whether it is right or not


@dataclass(frozen=True)
class HeldOut:
    gold: list[Sentence]
    parsed: list[Sentence]
    counts: Counts
    task: Task
    columns: dict[str, float]  # the percentage right in each further one that it predicts

    @property
    def score(self) -> float:
        return self.task.main_metric.of(self.counts) or 0


@dataclass(frozen=True)
class Suspect:
    chance: float
    word: int  # from 0
    gold: Sentence
    parsed: Sentence

    @property
    def source(self) -> str:
        return self.gold.comment(SOURCE) or ""


@dataclass(frozen=True)
class Advice:
    folds: CrossValidation
    checks: CheckResult
    parses: Mapping[str, HeldOut]
    best: str
    measured: dict[int, float]  # the score by training size
    extrapolations: list[Extrapolation]
    relations: list[Group]  # from the least often right
    suspects: list[Suspect]

    @classmethod
    def of(
        cls, folds: CrossValidation, parses: Mapping[str, HeldOut], best: str, checks: CheckResult
    ) -> Self:
        full, smaller = parses[best], held_out(folds, best, folds.smaller_size)
        curve, task = {folds.smaller_size: smaller, folds.fold_size: full}, folds.task
        counts = {size: each.counts for size, each in curve.items()}
        sizes = [len(folds.sentences) + more for more in MORE_SENTENCES]
        tally = task.tally(aligned(full.gold, full.parsed), task.rule(task.advice_rule))
        return cls(
            folds=folds,
            checks=checks,
            parses=parses,
            best=best,
            measured={size: each.score for size, each in curve.items()},
            extrapolations=extrapolate(counts, sizes, task.main_metric),
            relations=sorted(relations(tally), key=lambda each: each.shares[0]),
            suspects=suspects(full),
        )

    def suspects_table(self) -> pd.DataFrame:
        task = self.folds.task
        cells = {"head" if name == "heads" else "label": name for name in task.answer_columns}
        rows = [
            (
                *(each.source, each.gold.sent_id, each.word + 1, each.gold.forms[each.word]),
                *(
                    getattr(s, x)[each.word]
                    for s in (each.gold, each.parsed)
                    for x in cells.values()
                ),
                each.chance,
            )
            for each in self.suspects
        ]
        proposed = (f"{task.terms.model}_{name}" for name in cells)
        columns = ["source", "sent_id", "word", "form", *cells, *proposed, "chance"]
        return pd.DataFrame(rows, columns=columns)


def calibrations(folds: CrossValidation, runs: Sequence[RunKey]) -> Calibrations:
    """For the model that learns from everything, from the folds' parses."""
    settings = folds.catalogue.models[runs[0].model].settings.with_morphemes()
    return fit_calibrations(outcomes(*_gold_and_parsed(folds, runs), folds.task, settings))


def _gold_and_parsed(
    folds: CrossValidation, runs: Sequence[RunKey]
) -> tuple[list[Sentence], list[Sentence]]:
    layout = folds.catalogue.layout
    gold = list(chain(*(read_sentences(layout.data(run.treebank).part("test")) for run in runs)))
    parsed = list(chain(*(read_sentences(layout.run(*r).predictions(r.treebank)) for r in runs)))
    keys = confidence_keys(
        folds.catalogue.models[runs[0].model].settings.with_morphemes(), folds.task
    )
    return gold, [read_back(each, [*keys, ANNOTATION_CHANCE]) for each in parsed]


def held_out(folds: CrossValidation, model: str, size: Size) -> HeldOut:
    gold, parsed = _gold_and_parsed(folds, folds.runs(model, size))
    task, settings = folds.task, folds.catalogue.models[model].settings
    counts = task.count(aligned(gold, parsed), task.rule(task.advice_rule))
    columns = column_percentages([*zip(gold, parsed, strict=True)], settings.auxiliary_targets)
    return HeldOut(gold, parsed, task.own_counts(counts, settings.predicts_column), task, columns)


def recommended(parses: Mapping[str, HeldOut]) -> str:
    """Even in a tie the higher score is the better bet."""
    return max(parses, key=lambda model: parses[model].score)


def leads(parses: Mapping[str, HeldOut], best: str) -> dict[str, Estimate]:
    counts = {(model, 0): [each.counts] for model, each in parses.items()}
    test = Bootstrap.of_counts(counts, parses[best].task.main_metric)
    return {model: test.difference((best, 0), (model, 0)) for model in parses if model != best}


def is_unsure(lead: Estimate) -> bool:
    return lead.p is None or lead.p > ALPHA


def suspects(parse: HeldOut) -> list[Suspect]:
    """One word a sentence, or a few badly parsed sentences would fill the list."""
    labels = parse.task.labels
    uses = Counter(label for sentence in parse.gold for label in labels(sentence))
    found = []
    for gold, parsed in zip(parse.gold, parse.parsed, strict=True):
        doubts, annotated = [], labels(gold)
        for word, chance in enumerate(parsed.confidences[ANNOTATION_CHANCE]):
            is_learnable = uses[annotated[word]] >= LEARNABLE_FROM
            has_other_head = gold.heads[word] != parsed.heads[word]
            if chance is not None and chance < SUSPECT_BELOW and (has_other_head or is_learnable):
                doubts.append((chance, word))
        if doubts:
            found.append(Suspect(*min(doubts), gold, parsed))
    return sorted(found, key=lambda suspect: suspect.chance)[:MOST_SUSPECTS]
