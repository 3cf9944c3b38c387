"""Numbers and lists as the report writes them. The rule files use this, so it needs no library."""

import json
import math
from collections.abc import Iterable

ABSENT = "–"
NO_DIFFERENCE = "no detectable difference"
COVARIATE_NAMES = {
    "mattr": "MATTR",
    "word_entropy": "Word entropy",
    "forms_per_lemma": "Forms a lemma",
    "pieces_per_word": "Pieces a word",
    "vector_coverage": "Vector coverage",
    "non_projectivity": "Non-projectivity",
}


def number(value: float | None, decimals: int = 0, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return ABSENT
    return f"{value:{'+' if signed else ''}z,.{decimals}f}".replace("-", "−")


def interval(low: float | None, high: float | None, decimals: int = 0) -> str:
    if low is None and high is None:
        return ABSENT
    return f"{number(low, decimals)} to {number(high, decimals)}".replace(ABSENT, "?")


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, 3)


def both_p_values(asymptotic: float | None, small_sample: float | None) -> str:
    return ABSENT if asymptotic is None else f"{p_value(asymptotic)} ({p_value(small_sample)})"


def listed(items: Iterable[str], limit: int | None = None, joiner: str = "and") -> str:
    words = list(items)
    if limit is not None and len(words) > limit:
        words = [*words[:limit], f"{len(words) - limit} more"]
    return f" {joiner} ".join([", ".join(words[:-1]), words[-1]]) if words[1:] else "".join(words)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def metric_label(name: str) -> str:
    """The short names are abbreviations."""
    if name.endswith("_one_head"):
        return f"One-head {metric_label(name.removesuffix('_one_head'))}"
    if name.endswith("_f1"):
        return f"{name.removesuffix('_f1').capitalize()} F1"
    return name.upper() if len(name) <= 4 else name.capitalize().replace("_accuracy", " accuracy")


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def setting_value(value: object) -> str:
    """Much as YAML has it."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else json.dumps(value, default=str).replace('"', "")
