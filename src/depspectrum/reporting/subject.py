"""What a report is about: the findings, their names, and whatever else is known of the runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.findings import Findings
from depspectrum.plan import Plan, RunKey
from depspectrum.records import Coverage, Manifest, RunRecord, Selection


@dataclass(frozen=True)
class StudyRecords:
    plan: Plan
    runs: dict[RunKey, RunRecord]
    missing: list[RunKey]
    manifests: dict[str, Manifest]
    coverages: dict[str, Coverage]
    selections: dict[tuple[str, str, int | str], Selection]
    trial_seconds: float


@dataclass(frozen=True)
class Subject:
    title: str
    origin: str  # where the scores come from
    findings: Findings
    published: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
    given: Mapping[str, list[str]] = field(default_factory=dict)  # each model's inputs
    warnings: list[str] = field(default_factory=list)
    sources: Mapping[str, str] = field(default_factory=dict)  # file -> SHA-256
    study: StudyRecords | None = None

    @property
    def models(self) -> list[str]:
        return list(self.labels) or self.findings.evidence.models

    def model(self, name: str) -> str:
        return self.labels.get(name, name)

    def treebank(self, name: str) -> str:
        languages = self.findings.evidence.treebanks["language"]
        language = languages.get(name, name)
        return language if (languages == language).sum() <= 1 else f"{language} ({name})"

    def rival(self, contrast: Contrast | tuple[str, str]) -> str:
        """A comparison's name, which needs its baseline only if there are several."""
        several = len({baseline for baseline, _ in self.findings.pairs}) > 1
        return self.model(contrast[1]) + (f" vs {self.model(contrast[0])}" if several else "")
