"""The answer in plain words. Every claim is computed from the findings, and is about LAS."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from depspectrum.analysis.crossover import Contrast, Crossover
from depspectrum.analysis.curves import Curve
from depspectrum.analysis.findings import Leader
from depspectrum.analysis.trends import Trend
from depspectrum.config.parsers import GOLD_TAGS
from depspectrum.reporting.subject import Subject
from depspectrum.reporting.wording import listed, number, plural


@dataclass(frozen=True)
class Answer:
    headline: str
    comparisons: list[str]
    inputs: str

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.comparisons, self.inputs])


def answer(subject: Subject) -> Answer:
    findings = subject.findings
    curves = [curve for curve in findings.curves if curve.contrast.metric == "las"]
    trends = [trend for trend in findings.trends if trend.contrast.metric == "las"]
    comparisons = [_curve(subject, curve) for curve in curves]
    comparisons += [_trend(subject, t) for t in trends if t.line is not None or not curves]
    headline = _headline(subject)
    if subject.published:
        headline = f"In the published scores, {headline}"
    return Answer(headline, comparisons, _inputs(subject))


def _headline(subject: Subject) -> str:
    leaders = subject.findings.leaders
    if len({leader.treebank for leader in leaders}) == 1:
        verdicts = groupby(leaders, key=lambda leader: _verdict(subject, leader))
        parts = [f"{said} at {listed(number(x.size) for x in run)}" for said, run in verdicts]
        parts[0] += " training sentences"
        return f"On {subject.treebank(leaders[0].treebank)}, {'; '.join(parts)}."
    unit = "treebanks" if len({x.treebank for x in leaders}) == len(leaders) else "training sets"
    contested = [leader for leader in leaders if leader.lead]
    won = [leader for leader in contested if leader.lead and leader.lead.value > 1e-9]
    parts = []
    for model, wins in Counter(leader.model for leader in won).most_common():
        sizes = sorted({leader.size for leader in won if leader.model == model})
        span = " to ".join(number(size) for size in dict.fromkeys((sizes[0], sizes[-1])))
        if parts:
            parts.append(f"{subject.model(model)} on {wins} ({span})")
        else:
            parts.append(
                f"{subject.model(model)} scores highest on {wins} of {len(leaders)} {unit} "
                f"({span} training sentences)"
            )
    caveats = {
        "the lead is too small to be sure of": sum(bool(leader.level_with) for leader in won),
        "the highest scores are equal": len(contested) - len(won),
        "only one model has a score": len(leaders) - len(contested),
    }
    opening = listed(parts) or f"No model is ahead on any of the {len(leaders)} {unit}"
    return " ".join([f"{opening}.", *(f"On {n}, {what}." for what, n in caveats.items() if n)])


def _verdict(subject: Subject, leader: Leader) -> str:
    best = subject.model(leader.model)
    if leader.lead is None:
        return f"only {best} has a score"
    if leader.level_with:
        level = sorted((leader.model, *leader.level_with), key=subject.models.index)
        return f"there is no detectable difference between {listed(map(subject.model, level))}"
    return f"{best} scores highest" if leader.lead.margin is None else f"{best} is best"


def _curve(subject: Subject, curve: Curve) -> str:
    several = len(subject.findings.evidence.treebanks) > 1
    where = f"{subject.treebank(curve.treebank)}: " if several else ""
    span = f"from {number(curve.observed[0])} to {number(curve.observed[-1])} sentences"
    baseline, rival = map(subject.model, curve.contrast[:2])
    if curve.margin is not None and len(curve.undecided) == len(curve.sizes):
        return f"{where}{rival} and {baseline} show no detectable difference {span}."
    if curve.crossover.size is not None:
        interval = _interval(curve.crossover, curve.observed)
        if curve.margin is None:
            interval = "one seed gives no interval"
        return f"{where}{_overtakes(subject, curve.contrast, curve.crossover)} ({interval})."
    first, last = (number(abs(curve.lead[end]), 1) for end in (0, -1))
    relation = "trails" if curve.lead.mean() > 0 else "leads" if curve.lead.any() else "ties with"
    said = (
        f"{where}{rival} {relation} {baseline} {span}, by {first} LAS at first and {last} at last"
    )
    if curve.margin is not None and len(unsure := curve.undecided):
        return (
            f"{said}. They do not cross in this range, but between {number(unsure[0])} and "
            f"{number(unsure[-1])} sentences the gap can be too small to be sure of."
        )
    return f"{said}. They do not cross in this range."


def _trend(subject: Subject, trend: Trend) -> str:
    baseline, rival = map(subject.model, trend.contrast[:2])
    rates, crossover = trend.points["rer"], trend.crossover
    if rates.empty:
        return f"{rival} cannot be compared with {baseline}: no treebank gives a rate for the two."
    if crossover.low is not None and crossover.high is not None and not trend.extrapolates:
        said = _overtakes(subject, trend.contrast, crossover)
        return f"Across {trend.languages} languages, {said} ({_interval(crossover, [])})."
    unit = "treebank" if trend.points["treebank"].is_unique else "training set"
    tally = (
        f"{rival} makes fewer errors than {baseline} on {(rates < 0).sum()} of "
        f"{plural(len(rates), unit)}."
    )
    if crossover.size is None:
        cause = next(note for note in trend.notes if note.startswith(("not est", "no cross")))
        return f"{tally} No crossover can be given, since {cause.partition(': ')[2]}."
    if trend.extrapolates:
        doubt = "which is outside the sizes observed"
    elif trend.covariance is None:
        doubt = "and no interval can be given"
    else:
        doubt = "but the 95% interval is unbounded"
    return f"{tally} The fitted line reaches zero at {number(crossover.size)} sentences, {doubt}."


def _overtakes(subject: Subject, contrast: Contrast, crossover: Crossover) -> str:
    behind, ahead = map(subject.model, contrast[:2] if crossover.rival_gains else contrast[1::-1])
    return f"{ahead} overtakes {behind} at about {number(crossover.size)} training sentences"


def _interval(crossover: Crossover, observed: list[int]) -> str:
    low = number(crossover.low) if crossover.low else f"under {number(observed[0])}"
    high = number(crossover.high) if crossover.high else f"over {number(observed[-1])}"
    return f"95% interval {low} to {high}"


def _inputs(subject: Subject) -> str:
    if not subject.given:
        return "The table does not say what each model was given, so check that before comparing."
    tagged = [subject.model(model) for model, given in subject.given.items() if GOLD_TAGS in given]
    others = [
        subject.model(model) for model, given in subject.given.items() if GOLD_TAGS not in given
    ]
    if tagged and others:
        return (
            f"The comparison is unequal: {listed(tagged)} read {GOLD_TAGS}, which untagged text "
            f"does not have, and {listed(others)} did not."
        )
    return f"{'Every' if tagged else 'No'} model read {GOLD_TAGS}."
