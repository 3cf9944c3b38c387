"""The advice in plain words, for someone who annotates and does not train parsers."""

import shlex
from collections import Counter
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib import figure

from depspectrum.advice.cross_validation import FOLDS
from depspectrum.advice.results import LEARNABLE_FROM, MORE_SENTENCES, Advice, is_unsure, leads
from depspectrum.advice.tree_drawing import draw
from depspectrum.analysis.extrapolation import FURTHEST
from depspectrum.data.usable import flaws_in_words
from depspectrum.reporting.figure import STYLE, Figure, nth_look
from depspectrum.reporting.table import Best, Table, Text
from depspectrum.reporting.templating import fill_template
from depspectrum.wording import ABSENT, interval, listed, number, plural

DRAWN_SUSPECTS, LISTED_RELATIONS, LISTED_PROBLEMS = 20, 10, 200


def headline(advice: Advice) -> str:
    return "\n".join([_choice(advice), *_expectations(advice)])


def render(advice: Advice, source: str) -> str:
    checks = advice.checks
    folders = Counter(s.user or s.short_place.partition("/")[0] for s in advice.folds.sentences)
    with mpl.rc_context(STYLE):
        curve = _outlook_figure(advice)
    return fill_template(
        Path(__file__).with_name("advice.html"),
        source=source,
        model=shlex.quote(str(advice.folds.folder.model)),
        choice=_choice(advice),
        expectations=_expectations(advice),
        users=listed(f"{count:,} in {name}" for name, count in folders.most_common()),
        usable=checks.usable,
        flaws=flaws_in_words(checks),
        folds=len(FOLDS),
        models=_models(advice),
        extrapolations=_outlook(advice),
        curve=curve,
        relations=_relations(advice),
        suspects=[(each, draw(each)) for each in advice.suspects[:DRAWN_SUSPECTS]],
        suspect_count=len(advice.suspects),
        problems=_problems(advice),
        problem_count=plural(len(checks.problems), "thing"),
    )


def _choice(advice: Advice) -> str:
    label, found = advice.folds.label, leads(advice.parses, advice.best)
    level = [label(model) for model, lead in found.items() if is_unsure(lead)]
    if level:
        return (
            f"{listed([label(advice.best), *level])} tie on untagged text: no difference can be "
            f"detected. Use {label(advice.best)}, whose score was highest."
        )
    if not found:
        return f"{label(advice.best)} was the only parser tried. It needs no tags."
    margins = listed(f"{label(model)} by {number(lead.value, 1)}" for model, lead in found.items())
    return f"Use {label(advice.best)} on untagged text. It beats {margins} points."


def _expectations(advice: Advice) -> list[str]:
    parse = advice.parses[advice.best]
    score, length = parse.score, _mean_length(advice)
    pairs = zip(parse.gold, parse.counts.labelled, strict=True)
    perfect = [right == len(s) for s, right in pairs if None not in (*s.heads, *s.labels)]
    now, *later = advice.extrapolations
    said = f"Expect to correct about {_corrections(advice, now.las)} arcs"
    if score.upos is not None:
        said += f" and {_corrections(advice, score.upos)} tags"
    said += f" in a sentence of your average length, {number(length)} words."
    if perfect:
        said += f" In {sum(perfect) / len(perfect):.0%} of sentences every arc was right."
    if not later:
        return [said, "There are too few sentences to say what 100 more would bring."]
    return [
        said,
        f"With {number(later[-1].sentences - now.sentences)} more sentences, the share of "
        f"right arcs should go from about {now.las:.0f}% to about {later[-1].las:.0f}% "
        f"({interval(later[-1].low, later[-1].high)}).",
    ]


def _mean_length(advice: Advice) -> float:
    return sum(map(len, advice.folds.sentences)) / len(advice.folds.sentences)


def _corrections(advice: Advice, percent_right: float) -> str:
    return number(_mean_length(advice) * (1 - percent_right / 100), 1)


def _models(advice: Advice) -> Table:
    found = leads(advice.parses, advice.best)
    rows = []
    for model, parse in advice.parses.items():
        label, score, lead = advice.folds.label(model), parse.score, found.get(model)
        behind = f"{number(lead.value, 1)} ({interval(*lead.ends, 1)})" if lead else ABSENT
        percentages = (number(value, 1) for value in (score.las, score.uas, score.upos))
        row = [label if lead else Best(label), model, *percentages]
        rows.append([*row, behind] if found else row)
    headings = [Text("Parser"), Text("Name"), "Arcs right", "Heads right", "Tags right"]
    caption = (
        "Percentages of words, with punctuation and whole labels counted. An arc is right if its "
        "head and its label both are (LAS)."
    )
    if found:
        headings.append("Points behind")
        caption += " In brackets is the 95% interval of the gap."
    return Table("models", "The parsers tried", caption, headings, rows)


def _outlook(advice: Advice) -> Table:
    have = len(advice.folds.sentences)
    rows = []
    for each in advice.extrapolations:
        amount = f"{each.sentences - have:,} more" if each.sentences > have else "What you have"
        score = [number(each.las, 1), interval(each.low, each.high, 1)]
        rows.append([amount, number(each.sentences), *score, _corrections(advice, each.las)])
    caption = "Forecasts, for new sentences like those that you have."
    if unsaid := MORE_SENTENCES[len(rows) :]:
        caption += (
            f" There is none for {listed(map(number, unsaid))} more, which is over {FURTHEST} "
            "times the size that was measured."
        )
    headings = [Text("With"), "Sentences", "Arcs right", "Range", "Corrections a sentence"]
    return Table("outlook", "What to expect", caption, headings, rows)


def _outlook_figure(advice: Advice) -> Figure:
    drawing = figure.Figure(figsize=(4.2, 2.1), layout="constrained")
    axes, extrapolations = drawing.subplots(), advice.extrapolations
    sizes = [each.sentences for each in extrapolations]
    axes.plot(*zip(*advice.measured.items(), strict=True), label="Measured", **nth_look(0))
    ranges = np.transpose([(e.las - e.low, e.high - e.las) for e in extrapolations]).clip(min=0)
    scores = [each.las for each in extrapolations]
    axes.errorbar(sizes, scores, ranges, capsize=3, label="Forecast", **nth_look(1))
    axes.set(xlabel="Annotated sentences", ylabel="Arcs right (%)", xlim=(0, None))
    axes.legend(frameon=False, loc="lower right")
    caption = "The forecast carries on the trend between the two measured sizes."
    return Figure("outlook", "The learning curve", caption, drawing)


def _relations(advice: Advice) -> Table:
    common = [each for each in advice.relations if each.words >= LEARNABLE_FROM]
    rows = []
    for each in common[:LISTED_RELATIONS]:
        shares = [f"{n / each.words:.0%}" for n in (each.right, each.wrong_head, each.wrong_label)]
        if each.right < each.words:
            rows.append([each.name, number(each.words), *shares, _commonest(each.taken_for)])
    rare = plural(len(advice.relations) - len(common), "relation")
    caption = "Check these first in a parsed batch."
    caption += f" Left out: {rare} used under {LEARNABLE_FROM} times."
    outcomes = ["Right", "Wrong head", "Wrong label only"]
    headings = [Text("Relation"), "Uses", *outcomes, Text("Taken for")]
    return Table("relations", "Least often right", caption, headings, rows)


def _commonest(labels: Counter[str]) -> str:
    return ", ".join(f"{label} ({count})" for label, count in labels.most_common(3)) or ABSENT


def _problems(advice: Advice) -> Table:
    problems = advice.checks.problems
    rows = []
    for each in problems[:LISTED_PROBLEMS]:
        file = "/".join(Path(each.file).parts[-2:])
        rows.append([f"{file}:{each.line}", each.sent_id or ABSENT, each.message])
    headings: list[str] = [Text("File and line"), Text("sent_id"), Text("Problem")]
    caption = "`depspectrum check` lists them all." if len(rows) < len(problems) else ""
    return Table("problems", "By file and line", caption, headings, rows)
