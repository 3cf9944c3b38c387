"""What a report is about: the findings, their names, and whatever else is known of the runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.findings import Findings
from depspectrum.analysis.relations import Tally
from depspectrum.config.parsers import GOLD_LEMMAS, GOLD_TAGS
from depspectrum.plan import EnsembleKey, Plan, RunKey, Transfer
from depspectrum.records import Coverage, Manifest, RunRecord, Selection, TextCount
from depspectrum.reporting.wording import listed


@dataclass(frozen=True)
class StudyRecords:
    plan: Plan
    runs: dict[RunKey, RunRecord]
    ensembles: list[EnsembleKey]
    transfers: list[Transfer]
    missing: list[RunKey]
    manifests: dict[str, Manifest]
    coverages: dict[str, Coverage]
    texts: dict[str, TextCount]
    selections: dict[tuple[str, str, int | str], Selection]
    trial_seconds: float
    arcs: dict[tuple[str, str], Tally] = field(default_factory=dict)  # by treebank and model


@dataclass(frozen=True)
class Subject:
    title: str
    origin: str  # where the scores come from
    findings: Findings
    published: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
    given: Mapping[str, list[str]] = field(default_factory=dict)  # each model's inputs
    series: Mapping[str, Sequence[str]] = field(default_factory=dict)  # models of rising size
    warnings: list[str] = field(default_factory=list)
    sources: Mapping[str, str] = field(default_factory=dict)  # file -> SHA-256
    study: StudyRecords | None = None
    transfers: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row a run and target

    @property
    def models(self) -> list[str]:
        return list(self.labels) or self.findings.evidence.models

    def model(self, name: str) -> str:
        return self.labels.get(name, name)

    def treebank(self, name: str) -> str:
        languages = self.findings.evidence.treebanks["language"]
        language = languages.get(name, name)
        return language if (languages == language).sum() <= 1 else f"{language} ({name})"

    def transfer_name(self, name: str) -> str:
        """Sources and targets are named by language only if that tells them all apart."""
        pairs = ([role, f"{role}_language"] for role in ("source", "target"))
        languages = dict(row for pair in pairs for row in self.transfers[pair].to_numpy())
        return languages[name] if len(set(languages.values())) == len(languages) else name

    def rival(self, contrast: Contrast | tuple[str, str]) -> str:
        """A comparison's name, which needs its baseline only if there are several."""
        several = len({baseline for baseline, _ in self.findings.pairs}) > 1
        return self.model(contrast[1]) + (f" vs {self.model(contrast[0])}" if several else "")

    def readers_of(self, annotation: str) -> list[str]:
        return [model for model, given in self.given.items() if annotation in " ".join(given)]

    def caption(self, text: str) -> str:
        """A table may travel alone, so each says whose scores it holds and who had tags."""
        parts = ["From the published scores."] * self.published + [text]
        if self.given:
            tagged, lemmatised = (
                listed(map(self.model, self.readers_of(each))) for each in (GOLD_TAGS, GOLD_LEMMAS)
            )
            parts.append(f"Given {GOLD_TAGS}: {tagged or 'none'}.")
            parts += [f"Given {GOLD_LEMMAS}: {lemmatised}."] if lemmatised else []
        if self.study:
            parts.append(f"Scoring rule: {self.study.plan.study.scoring}.")
        return " ".join(parts)
