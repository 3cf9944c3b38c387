"""Assembling the page: one HTML file, with its pictures inside it."""

import base64
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import jinja2
import matplotlib as mpl
import yaml

from depspectrum.reporting import (
    comparison_tables,
    errors,
    figures,
    study_tables,
    tables,
    transfer,
    trend_tables,
)
from depspectrum.reporting.answer import answer
from depspectrum.reporting.figure import STYLE, Figure
from depspectrum.reporting.subject import Subject
from depspectrum.reporting.table import Best, Table, Text
from depspectrum.version import VERSION

_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Section:
    name: str
    heading: str
    items: list[Table | Figure]


def sections(subject: Subject) -> list[Section]:
    metrics, study = subject.findings.evidence.metrics, subject.study
    compared = [metric for metric in metrics if subject.findings.pairs_with(metric)]
    with mpl.rc_context(STYLE):
        scaling, curves = figures.scaling(subject), figures.learning_curves(subject)
        contents: dict[tuple[str, str], list[Table | Figure | None]] = {
            ("answer", "The answer"): [
                curves or (scaling if scaling.drawing else None),
                tables.leaders(subject),
                tables.inputs(subject),
            ],
            ("transfer", "Transfer"): [
                transfer.heat_map(subject),
                *(transfer.transfer_table(subject, metric) for metric in ("las", "uas")),
            ]
            if len(subject.transfers)
            else [],
            ("data", "Data"): [
                tables.splits(subject),
                tables.complexity(subject),
                study_tables.data_checks(study) if study else None,
            ],
            ("scores", "Scores"): [
                *(tables.scores(subject, metric) for metric in metrics),
                tables.macro_averages(subject),
                errors.malformed_replies(subject),
                figures.capacity(subject) if subject.series else None,
                comparison_tables.capacity(subject) if subject.series else None,
            ],
            ("comparisons", "Comparisons"): [
                comparison_tables.comparisons(subject, metric) for metric in compared
            ],
            ("errors", "Relative error rates"): [
                *(tables.error_rates(subject, metric) for metric in compared),
                figures.error_rates(subject),
            ],
            ("size", "Size and morphology"): [
                scaling if curves or not scaling.drawing else None,
                trend_tables.crossovers(subject),
                trend_tables.mixed_models(subject),
                figures.partial_regression(subject),
                trend_tables.covariates(subject),
                trend_tables.leave_one_out(subject),
            ],
        }
        if study and study.plan.study.beside_published:
            contents["paper", "Beside the paper"] = [*study_tables.beside_published(subject)]
        if study:
            contents["analysis", "Error analysis"] = [
                errors.relation_bars(subject, study),
                errors.relation_table(subject, study),
                errors.length_curves(subject, study),
                errors.length_table(study),
            ]
            contents["training", "Training"] = [
                figures.training_curves(subject, study),
                study_tables.tuning(subject, study),
                study_tables.costs(subject, study),
            ]
    contents["provenance", "Provenance"] = [study_tables.hashes(subject)]
    return [Section(*key, [*filter(None, items)]) for key, items in contents.items() if any(items)]


def render(subject: Subject, parts: list[Section]) -> str:
    study = subject.study
    runs = list(study.runs.values()) if study else []
    settings = study.plan.model_dump(mode="json", exclude_none=True) if study else None
    return fill_template(
        _TEMPLATES / "report.html",
        subject=subject,
        answer=answer(subject),
        sections=parts,
        deviations=study.plan.study.deviations if study else (),
        software=sorted({", ".join(f"{k} {v}" for k, v in run.versions.items()) for run in runs}),
        finished=sorted(run.finished_at for run in runs),
        settings=settings and yaml.safe_dump(settings, sort_keys=False, allow_unicode=True),
        version=VERSION,
        now=datetime.now(UTC),
    )


def fill_template(template: Path, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests |= {
        "table": lambda item: isinstance(item, Table),
        "best": lambda cell: isinstance(cell, Best),
        "text": lambda heading: isinstance(heading, Text),
    }
    environment.filters["png"] = lambda figure: base64.b64encode(figure.encoded("png")).decode()
    return environment.get_template(template.name).render(values)
