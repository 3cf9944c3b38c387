"""What the folds' predictions say, pooled so that every sentence is tested once."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from depspectrum.advice.cross_validation import SOURCE, CrossValidation
from depspectrum.analysis.extrapolation import Extrapolation, extrapolate
from depspectrum.analysis.relations import Group, relations, tally
from depspectrum.analysis.uncertainty import ALPHA, Bootstrap, Estimate
from depspectrum.config.models import Size
from depspectrum.data.conllu_files import read_sentences
from depspectrum.data.sentences import Sentence
from depspectrum.records import Calibration, CheckResult, Counts
from depspectrum.tasks.parsing.confidence import ANNOTATION_CHANCE, fit_calibration, outcomes
from depspectrum.tasks.parsing.scoring import Score, count

MORE_SENTENCES = (0, 100, 200, 400)
MOST_SUSPECTS = 100
SUSPECT_BELOW = 0.05  # the parser's chance that the annotation is right
LEARNABLE_FROM = 10  # uses of a label; the parser doubts a rarer one whether it is right or not


@dataclass(frozen=True)
class HeldOut:
    gold: list[Sentence]
    parsed: list[Sentence]
    counts: Counts  # an annotator has to correct punctuation and subtypes too, so all count

    @property
    def score(self) -> Score:
        return Score.of(self.counts)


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
    measured: dict[int, float]  # LAS by training size
    extrapolations: list[Extrapolation]
    relations: list[Group]  # from the least often right
    suspects: list[Suspect]
    calibration: Calibration

    @classmethod
    def of(
        cls, folds: CrossValidation, parses: Mapping[str, HeldOut], best: str, checks: CheckResult
    ) -> Self:
        full, smaller = parses[best], held_out(folds, best, folds.smaller_size)
        curve = {folds.smaller_size: smaller.counts, folds.fold_size: full.counts}
        return cls(
            folds=folds,
            checks=checks,
            parses=parses,
            best=best,
            measured={size: Score.of(counts).las for size, counts in curve.items()},
            extrapolations=extrapolate(curve, [len(folds.sentences) + n for n in MORE_SENTENCES]),
            relations=sorted(
                relations(tally(full.gold, full.parsed, "strict")), key=lambda each: each.shares[0]
            ),
            suspects=suspects(full),
            calibration=fit_calibration(*outcomes(full.gold, full.parsed)),
        )

    def suspects_table(self) -> pd.DataFrame:
        rows = [
            (
                *(each.source, each.gold.sent_id, each.word + 1, each.gold.forms[each.word]),
                *(each.gold.heads[each.word], each.gold.labels[each.word]),
                *(each.parsed.heads[each.word], each.parsed.labels[each.word], each.chance),
            )
            for each in self.suspects
        ]
        columns = ["source", "sent_id", "word", "form", "head", "label"]
        return pd.DataFrame(rows, columns=[*columns, "parser_head", "parser_label", "chance"])


def held_out(folds: CrossValidation, model: str, size: Size) -> HeldOut:
    layout, runs = folds.catalogue.layout, folds.runs(model, size)
    gold = list(chain(*(read_sentences(layout.data(run.treebank).part("test")) for run in runs)))
    parsed = list(chain(*(read_sentences(layout.run(*r).predictions(r.treebank)) for r in runs)))
    counts = count(gold, parsed, "strict")
    tags = folds.catalogue.models[model].settings.inputs.tags == "predicted"
    return HeldOut(gold, parsed, counts if tags else counts.without_tags())


def recommended(parses: Mapping[str, HeldOut]) -> str:
    """Even in a tie the higher score is the better bet."""
    return max(parses, key=lambda model: parses[model].score.las)


def leads(parses: Mapping[str, HeldOut], best: str) -> dict[str, Estimate]:
    scores = {(model, 0): np.array([each.score.las]) for model, each in parses.items()}
    test = Bootstrap(scores, {(model, 0): [each.counts] for model, each in parses.items()}, "las")
    return {model: test.difference((best, 0), (model, 0)) for model in parses if model != best}


def is_unsure(lead: Estimate) -> bool:
    return lead.p is None or lead.p > ALPHA


def suspects(parse: HeldOut) -> list[Suspect]:
    """One word a sentence, or a few badly parsed sentences would fill the list."""
    uses = Counter(label for sentence in parse.gold for label in sentence.labels)
    found = []
    for gold, parsed in zip(parse.gold, parse.parsed, strict=True):
        doubts = []
        for word, chance in enumerate(parsed.misc(ANNOTATION_CHANCE)):
            is_learnable = uses[gold.labels[word]] >= LEARNABLE_FROM
            has_other_head = gold.heads[word] != parsed.heads[word]
            if chance and float(chance) < SUSPECT_BELOW and (has_other_head or is_learnable):
                doubts.append((float(chance), word))
        if doubts:
            found.append(Suspect(*min(doubts), gold, parsed))
    return sorted(found, key=lambda suspect: suspect.chance)[:MOST_SUSPECTS]
