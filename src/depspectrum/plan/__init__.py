"""From a study to its downloads, trials and runs, and from those to their settings."""

from depspectrum.plan.catalogue import Catalogue, Content
from depspectrum.plan.keys import TUNING_SEED, EnsembleKey, RunKey, Transfer, TrialKey
from depspectrum.plan.study import Plan

__all__ = [
    "TUNING_SEED",
    "Catalogue",
    "Content",
    "EnsembleKey",
    "Plan",
    "RunKey",
    "Transfer",
    "TrialKey",
]
