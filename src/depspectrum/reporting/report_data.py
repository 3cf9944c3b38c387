"""What a report is about: the findings, their names, and whatever else is known of the runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.findings import Findings
from depspectrum.config.settings import ParserSettings
from depspectrum.config.studies import ensemble_of
from depspectrum.plan import Plan
from depspectrum.reporting.study_records import StudyRecords
from depspectrum.wording import listed, plural

GOLD_TAGS, GOLD_LEMMAS = "gold UPOS tags", "gold lemmas in place of forms"


@dataclass(frozen=True)
class ReportData:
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
        return list(self.labels) or self.findings.score_tables.models

    def model(self, name: str) -> str:
        return self.labels.get(name, name)

    def treebank(self, name: str) -> str:
        languages = self.findings.score_tables.treebanks["language"]
        language = languages.get(name, name)
        return language if (languages == language).sum() <= 1 else f"{language} ({name})"

    def transfer_name(self, name: str) -> str:
        """Sources and targets are named by language only if that tells them all apart."""
        languages = dict(self.transfers[["source", "source_language"]].to_numpy())
        languages.update(self.transfers[["target", "target_language"]].to_numpy())
        return languages[name] if len(set(languages.values())) == len(languages) else name

    def rival(self, contrast: Contrast | tuple[str, str]) -> str:
        """A comparison's name, which needs its baseline only if there are several."""
        several = len({baseline for baseline, _ in self.findings.pairs}) > 1
        return self.model(contrast[1]) + (f" vs {self.model(contrast[0])}" if several else "")

    def contrast_cells(self, contrast: Contrast) -> tuple[str, str]:
        return self.rival(contrast), contrast.metric.upper()

    def readers_of(self, annotation: str) -> list[str]:
        return [model for model, given in self.given.items() if annotation in " ".join(given)]

    def data_caption(self, text: str) -> str:
        return f"From the published figures. {text}" if self.published else text

    def caption(self, text: str) -> str:
        """A table may travel alone, so each says whose scores it holds and who had tags."""
        parts = ["From the published scores.", text] if self.published else [text]
        if self.given:
            tagged = listed(map(self.model, self.readers_of(GOLD_TAGS)))
            parts.append(f"Given {GOLD_TAGS}: {tagged or 'none'}.")
        if lemmatised := listed(map(self.model, self.readers_of(GOLD_LEMMAS))):
            parts.append(f"Given {GOLD_LEMMAS}: {lemmatised}.")
        if self.study:
            parts.append(f"Scoring rule: {self.study.plan.study.scoring}.")
        return " ".join(parts)


def model_labels(plan: Plan) -> dict[str, str]:
    labels = {name: plan.models[name].label or name for name in plan.study.models}
    return labels | {ensemble_of(m): f"{labels[m]} (ensemble)" for m in plan.study.ensembles}


def inputs_in_words(settings: ParserSettings, has_vectors: bool) -> list[str]:
    inputs = settings.inputs
    examples = settings.prompting.prompt.examples if settings.prompting else 0
    given = {
        "words in a prompt to a pretrained language model": "prompt" in inputs.representations,
        "pretrained subword encoder": "encoder" in inputs.representations,
        "words": "words" in inputs.representations,
        "static vectors": has_vectors,
        "characters": "characters" in inputs.representations,
        GOLD_LEMMAS: inputs.lemmas,
        GOLD_TAGS: inputs.tags == "gold",
        "UPOS tags that it predicts itself": inputs.tags == "predicted",
        f"{plural(examples, 'example')} from dev": examples > 0,
    }
    return [name for name, is_given in given.items() if is_given]
