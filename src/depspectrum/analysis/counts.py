"""The table of counts for each sentence, which lets `analyse` repeat a study's intervals."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from depspectrum.analysis.evidence import CELL, Evidence
from depspectrum.errors import InputError
from depspectrum.records import Counts

_RUN = [*CELL, "model"]
_MEND = "Give the counts.csv that was written with these scores, unedited."


def counts_table(evidence: Evidence) -> pd.DataFrame:
    """A row a run, in the order of the scores. A cell has one number a sentence."""
    rows = [
        {name: row[name] for name in (*_RUN, "seed")}
        | {name: " ".join(map(str, numbers or ())) for name, numbers in counts}
        for row, counts in _with_scores(evidence)
    ]
    return pd.DataFrame(rows)


def with_counts(evidence: Evidence, path: Path) -> Evidence:
    try:
        rows = pd.read_csv(path, dtype=str, keep_default_na=False).to_dict("records")
        by_run = {
            (*(row[name].casefold() for name in _RUN), row["seed"]): Counts.model_validate(
                {name: row[name].split() or None for name in Counts.model_fields}
            )
            for row in rows
        }
    except (ValueError, KeyError):
        raise InputError(f"{path} is not a table of counts. {_MEND}") from None
    counts = defaultdict(list)
    test_sets: dict[str, list[int]] = {}
    for line, row in evidence.scores.iterrows():
        run = by_run.get((*(str(row[name]).casefold() for name in _RUN), row["seed"]))
        same_words = run and test_sets.setdefault(row["treebank"], run.words) == run.words
        if not (same_words and run and all(_gives(run, m, row[m]) for m in evidence.metrics)):
            raise InputError(f"{path} does not match line {line} of the scores. {_MEND}")
        counts[tuple(row[_RUN])].append(run)
    return replace(evidence, counts=counts)


def _gives(counts: Counts, metric: str, score: float) -> bool:
    words, right = counts.tally(metric)
    aligned = len(words) == len(right) == len(counts.words) and sum(words) > 0
    return pd.isna(score) or (aligned and abs(100 * sum(right) / sum(words) - score) <= 0.05)


def _with_scores(evidence: Evidence) -> Iterator[tuple[pd.Series, Counts]]:
    waiting = {key: iter(runs) for key, runs in evidence.counts.items()}
    for _, row in evidence.scores.iterrows():
        yield row, next(waiting[tuple(row[_RUN])])
