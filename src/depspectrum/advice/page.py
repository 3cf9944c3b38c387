"""The advice in plain words, for someone who annotates and does not train parsers."""

import shlex
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib import figure

from depspectrum.advice.cross_validation import FOLDS
from depspectrum.advice.results import LEARNABLE_FROM, MORE_SENTENCES, Advice, is_unsure, leads
from depspectrum.advice.tree_drawing import draw
from depspectrum.common.wording import ABSENT, interval, listed, metric_label, number, plural
from depspectrum.data.checks import flaws_in_words
from depspectrum.data.sentences import GLOSS
from depspectrum.reports.figure import STYLE, Figure, nth_look
from depspectrum.reports.statistics.curves import FURTHEST
from depspectrum.reports.table import Best, Table, Text
from depspectrum.reports.templating import fill_template
from depspectrum.tasks.columns import SCORE_NAMES, percentages_in_words

DRAWN_SUSPECTS, LISTED_RELATIONS, LISTED_PROBLEMS = 20, 10, 200
EXAMPLE_WORDS = 6


class Example(NamedTuple):
    text: str
    word: str
    head: str | None
    label: str


def headline(advice: Advice) -> str:
    return "\n".join([_choice(advice), *_expectations(advice)])


def render(advice: Advice, source: str, on_the_encoder: str = "") -> str:
    checks = advice.checks
    folders = Counter(s.user or Path(s.file).name for s in advice.folds.sentences)
    has_users = any(s.user for s in advice.folds.sentences)
    with mpl.rc_context(STYLE):
        curve = _outlook_figure(advice)
    return fill_template(
        Path(__file__).with_name("advice.html"),
        source=source,
        model=shlex.quote(f"{advice.folds.folder.path.resolve().name}/model"),
        choice=_choice(advice),
        expectations=_expectations(advice),
        users=listed(f"{n:,} in {name}" for name, n in folders.most_common()) if has_users else "",
        usable=checks.usable,
        flaws=flaws_in_words(checks),
        folds=len(FOLDS),
        models=_models(advice),
        origins=" ".join(_origin(advice, model) for model in advice.parses),
        on_the_encoder=on_the_encoder,
        shortcuts=_shortcuts(advice),
        example=_example(advice),
        extrapolations=_outlook(advice),
        curve=curve,
        relations=_relations(advice),
        suspects=advice.suspects[:DRAWN_SUSPECTS],
        draw=draw,
        task=advice.folds.task,
        has_heads="heads" in advice.folds.task.answer_columns,
        suspect_count=len(advice.suspects),
        problems=_problems(advice),
        problem_count=plural(len(checks.problems), "thing"),
    )


def _choice(advice: Advice) -> str:
    task, label, found = advice.folds.task, advice.folds.label, leads(advice.parses, advice.best)
    level = [label(model) for model, lead in found.items() if is_unsure(lead)]
    on = " on untagged text" if task.terms.input_tags else ""
    if level:
        return (
            f"{listed([label(advice.best), *level])} tie{on}: no difference can be detected. "
            f"Use {label(advice.best)}, whose score was highest."
        )
    if not found:
        only = f"{label(advice.best)} was the only {task.terms.model} tried."
        return f"{only} It needs no tags." if on else only
    margins = listed(f"{label(model)} by {number(lead.value, 1)}" for model, lead in found.items())
    return f"Use {label(advice.best)}{on}. It beats {margins} points."


def _expectations(advice: Advice) -> list[str]:
    parse, task = advice.parses[advice.best], advice.folds.task
    terms, main = task.terms, task.main_metric
    now, *later = advice.extrapolations
    said = f"Expect to {'add or remove' if main.is_f1 else 'correct'} about "
    said += f"{_corrections(advice, now.score)} {terms.items}"
    for side in map(task.metrics.named, task.metrics_as("side")):
        if (score := side.of(parse.counts)) is not None:
            said += f" and {_corrections(advice, score)} {side.out_of[0]}"
    said += f" in a sentence of your average length, {number(_mean_length(advice))} words."
    sentences = zip(parse.gold, *main.tally(parse.counts), strict=True)
    if perfect := [right == total for s, total, right in sentences if all(task.answers(s))]:
        share = f"{sum(perfect) / len(perfect):.0%} of sentences"
        said += f" In {share} " + (
            "there was none." if main.is_f1 else f"every {terms.item} was right."
        )
    lines = [said]
    if parse.columns:
        shares = percentages_in_words(parse.columns)
        lines.append(f"It also fills in other columns, and gets {shares} right.")
    if not later:
        return [*lines, "There are too few sentences to say what 100 more would bring."]
    measure, sign = ("F1", "") if main.is_f1 else (f"the share of right {terms.items}", "%")
    return [
        *lines,
        f"With {number(later[-1].sentences - now.sentences)} more sentences, {measure} should go "
        f"from about {now.score:.0f}{sign} to about {later[-1].score:.0f}{sign} "
        f"({interval(later[-1].low, later[-1].high)}).",
    ]


def _origin(advice: Advice, model: str) -> str:
    folds, sources = advice.folds, ["your sentences"]
    if folds.text and folds.catalogue.models[model].settings.takes_text:
        sources.append(f"your {plural(folds.text.words, 'word')} of unannotated text")
    if folds.catalogue.models[model].settings.pretrained:
        sources.append("a network that has read a great deal of other text")
    return f"{folds.label(model)} learns from {listed(sources)}{'' if sources[1:] else ' alone'}."


def _shortcuts(advice: Advice) -> str:
    folds = advice.folds
    if not folds.budget:
        return ""
    passes = folds.budget.epochs
    said = f"To fit the time that you gave, training went through your sentences {passes} times"
    if folds.text and not folds.budget.self_training:
        said += ", and your text served only to show which words are alike"
    return f"{said}. More --minutes may give a better {folds.task.terms.model}."


def _example(advice: Advice, label: str | None = None) -> Example | None:
    """A word and its head, from a short sentence. Without a label, neither is punctuation."""
    sentences = sorted(advice.folds.sentences, key=lambda each: abs(len(each) - EXAMPLE_WORDS))
    arcs = (
        Example(each.text or each.surface, form, each.forms[head - 1] if head else None, own)
        for each in sentences
        for form, head, own in zip(
            each.forms, advice.folds.task.heads(each), each.labels, strict=True
        )
        if own and head is not None
    )
    if label:
        return next((arc for arc in arcs if arc.label == label), None)
    return next((x for x in arcs if x.head and x.word[0].isalpha() and x.head[0].isalpha()), None)


def _mean_length(advice: Advice) -> float:
    return sum(map(len, advice.folds.sentences)) / len(advice.folds.sentences)


def _corrections(advice: Advice, score: float) -> str:
    """In a sentence. An F1's are the gold items that are missed, and the wrong ones."""
    main, items = advice.folds.task.main_metric, _mean_length(advice)
    if main.is_f1:
        items = 2 * fmean(main.tally(advice.parses[advice.best].counts)[0])
    return number(items * (1 - score / 100), 1)


def _models(advice: Advice) -> Table:
    task, found = advice.folds.task, leads(advice.parses, advice.best)
    columns = dict.fromkeys(name for parse in advice.parses.values() for name in parse.columns)
    shown = [x for x in task.metrics.values() if not x.rule and x.name not in SCORE_NAMES.values()]
    rows = []
    for model, parse in advice.parses.items():
        label, lead = advice.folds.label(model), found.get(model)
        behind = f"{number(lead.value, 1)} ({interval(*lead.ends, 1)})" if lead else ABSENT
        values = [*(x.of(parse.counts) for x in shown), *map(parse.columns.get, columns)]
        percentages = (number(value, 1) for value in values)
        row = [label if lead else Best(label), model, *percentages]
        rows.append([*row, behind] if found else row)
    headings = [Text(task.terms.model.capitalize()), Text("Name")]
    scores = [metric.heading for metric in shown]
    caption = f"“{scores[0]}” is {task.terms.explanation.partition('. ')[0].rstrip('.')}."
    if scores[0] != (label := metric_label(task.main_metric.name)):
        caption += f" Papers call it {label}."
    caption += f" It is scored {task.rules[task.rule(task.advice_rule)]}."
    scores += [f"{metric_label(SCORE_NAMES[x]) if x in SCORE_NAMES else x} right" for x in columns]
    if GLOSS in columns or task.predicts == "glosses":
        caption += " A stem that it has never seen gets no gloss, and that counts as wrong."
    if found:
        scores.append("Points behind")
        caption += " The gap is between the first scores. Its true size very likely lies within"
        caption += " the brackets."
    return Table("models", f"The {task.terms.model}s tried", caption, [*headings, *scores], rows)


def _outlook(advice: Advice) -> Table:
    have = len(advice.folds.sentences)
    rows = []
    for each in advice.extrapolations:
        amount = f"{each.sentences - have:,} more" if each.sentences > have else "What you have"
        score = [number(each.score, 1), interval(each.low, each.high, 1)]
        rows.append([amount, number(each.sentences), *score, _corrections(advice, each.score)])
    caption = "Forecasts, for new sentences like those that you have."
    caption += " The real score is likely to lie in the range."
    if unsaid := MORE_SENTENCES[len(rows) :]:
        caption += (
            f" There is none for {listed(map(number, unsaid))} more, which is over {FURTHEST} "
            "times the size that was measured."
        )
    score_heading = advice.folds.task.main_metric.heading
    headings = [Text("With"), "Sentences", score_heading, "Range", "Corrections a sentence"]
    return Table("outlook", "What to expect", caption, headings, rows)


def _outlook_figure(advice: Advice) -> Figure:
    drawing = figure.Figure(figsize=(4.2, 2.1), layout="constrained")
    axes, extrapolations = drawing.subplots(), advice.extrapolations
    sizes = [each.sentences for each in extrapolations]
    axes.plot(*zip(*advice.measured.items(), strict=True), label="Measured", **nth_look(0))
    ranges = np.transpose([(e.score - e.low, e.high - e.score) for e in extrapolations]).clip(min=0)
    scores = [each.score for each in extrapolations]
    axes.errorbar(sizes, scores, ranges, capsize=3, label="Forecast", **nth_look(1))
    heading = advice.folds.task.main_metric.heading
    axes.set(xlabel="Annotated sentences", ylabel=f"{heading} (%)", xlim=(0, None))
    axes.legend(frameon=False, loc="lower right")
    caption = "The forecast carries on the trend between the two measured sizes."
    return Figure("outlook", "The learning curve", caption, drawing)


def _relations(advice: Advice) -> Table:
    terms, has_examples = advice.folds.task.terms, _example(advice) is not None
    common = [each for each in advice.relations if each.gold >= LEARNABLE_FROM]
    rows = []
    for each in common[:LISTED_RELATIONS]:
        counts = [each.right, *([each.missed] if terms.wrong_place else []), each.wrong_label]
        shares = [f"{count / each.gold:.0%}" for count in counts]
        if each.right < each.gold:
            rows.append([each.name, number(each.gold), *shares, _commonest(each.taken_for)])
            if has_examples:
                rows[-1].append(_in_words(_example(advice, each.name)))
    caption = "Check these first in a new batch. “Taken for” is what it wrote instead."
    if rare := len(advice.relations) - len(common):
        caption += f" Left out: {plural(rare, terms.group)} used under {LEARNABLE_FROM} times."
    outcomes = filter(None, ("Right", terms.wrong_place, terms.wrong_label))
    headings = [Text(terms.group.capitalize()), "Uses", *outcomes, Text("Taken for")]
    headings += [Text("Such as (word, head)")] if has_examples else []
    return Table("relations", "Least often right", caption, headings, rows)


def _in_words(example: Example | None) -> str:
    """Each word is isolated, or two from right to left would change places."""
    words = filter(None, (example.word, example.head)) if example else ()
    return ", ".join(f"\u2068{word}\u2069" for word in words) or ABSENT


def _commonest(labels: Counter[str]) -> str:
    return ", ".join(f"{label} ({count})" for label, count in labels.most_common(3)) or ABSENT


def _problems(advice: Advice) -> Table:
    problems = advice.checks.problems
    users, rows = {each.user for each in advice.folds.sentences}, []
    for each in problems[:LISTED_PROBLEMS]:
        file = Path(each.file)
        name = f"{file.parent.name}/{file.name}" if file.parent.name in users - {""} else file.name
        rows.append([f"{name}:{each.line}", each.sent_id or ABSENT, each.message])
    headings: list[str] = [Text("File and line"), Text("sent_id"), Text("Problem")]
    caption = "`depspectrum check` lists them all." if len(rows) < len(problems) else ""
    return Table("problems", "By file and line", caption, headings, rows)
