"""Relative error rates."""

import pandas as pd

from depspectrum.analysis.score_tables import CELL


def relative_error_rate(baseline: pd.Series, model: pd.Series) -> pd.Series:
    """Extra errors as a share of the baseline's errors; negative favours the model."""
    return (baseline - model) / (100 - baseline).where(baseline < 100)


def rer_by_run(scores: pd.DataFrame, baseline: str, rival: str, metric: str) -> pd.DataFrame:
    """Each of the rival's runs against the baseline's mean for that treebank and size.

    Every cell of the study has a row. Where there is no rate, `note` says why.
    """
    reference = scores[scores["model"] == baseline].groupby(CELL)[metric].mean().rename("reference")
    rivals = scores.loc[scores["model"] == rival, [*CELL, metric]].dropna()
    runs = scores[CELL].drop_duplicates().merge(rivals, how="left").join(reference, on=CELL)
    note = pd.Series("", index=runs.index)
    note[runs["reference"] >= 100] = "perfect_baseline"
    note[runs[metric].isna()] = "no_rival_score"
    note[runs["reference"].isna()] = "no_baseline_score"
    return runs[CELL].assign(rer=relative_error_rate(runs["reference"], runs[metric]), note=note)


def rer_by_cell(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.groupby(CELL, sort=False, as_index=False).agg({"rer": "mean", "note": "first"})
