"""Numbers and lists as the report writes them."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

ABSENT = "–"


def number(value: float | None, decimals: int = 0, signed: bool = False) -> str:
    if value is None or pd.isna(value):
        return ABSENT
    return f"{value:{'+' if signed else ''}z,.{decimals}f}".replace("-", "−")


def interval(low: float | None, high: float | None, decimals: int = 0) -> str:
    if low is None and high is None:
        return ABSENT
    return f"{number(low, decimals)} to {number(high, decimals)}".replace(ABSENT, "?")


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, 3)


def listed(items: Iterable[str], limit: int | None = None) -> str:
    words = list(items)
    if limit is not None and len(words) > limit:
        words = [*words[:limit], f"{len(words) - limit} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if words[1:] else "".join(words)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def confusions(taken_for: Counter[str], words: int) -> str:
    return ", ".join(f"{label} ({100 * n / words:.1f})" for label, n in taken_for.most_common(3))
