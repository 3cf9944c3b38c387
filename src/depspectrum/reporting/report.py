"""Writing a report: on a study's runs, on a user's tables, or on the paper's published scores."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from depspectrum.analysis.counts import counts_table, with_counts
from depspectrum.analysis.evidence import read_evidence
from depspectrum.analysis.findings import find
from depspectrum.config.catalogue import load_configuration
from depspectrum.config.studies import COVARIATES, Covariate
from depspectrum.errors import InputError, unknown
from depspectrum.files import atomic, sha256, write_text
from depspectrum.paths import PUBLISHED_SCORES, PUBLISHED_TREEBANKS, ReportFolder
from depspectrum.plan import Plan
from depspectrum.plan.state import State
from depspectrum.records import ReportIndex
from depspectrum.reporting.answer import answer
from depspectrum.reporting.collect import collect
from depspectrum.reporting.page import render, sections
from depspectrum.reporting.subject import Subject
from depspectrum.reporting.table import Table, to_csv
from depspectrum.reporting.trend_tables import scaling_data
from depspectrum.reporting.wording import listed

USUAL_BASELINE = "biaffine"
PAPER = "Dependency Parsing Across the Resource Spectrum"


@dataclass(frozen=True)
class Report:
    page: Path
    headline: str
    rer: pd.DataFrame
    scaling: pd.DataFrame


def report_on_study(plan: Plan, state: State, out: ReportFolder) -> Report:
    return _write(collect(plan, state), out)


def report_on_language(plan: Plan, state: State, page: Path) -> None:
    subject = collect(plan, state)
    language = subject.treebank(plan.study.treebanks[0])
    subject = replace(subject, title=f"{subject.title}: {language}")
    write_text(page, render(subject, sections(subject)))


def report_on_tables(
    scores: Path,
    treebanks: Path,
    counts: Path | None,
    out: Path,
    baseline: str | None,
    covariate: Covariate,
) -> Report:
    if covariate not in COVARIATES:
        raise InputError(unknown("covariate", covariate, COVARIATES))
    subject = _from_tables(scores, treebanks, counts, baseline, covariate)
    return _write(subject, ReportFolder(out), (scores, treebanks))


def report_on_published(out: ReportFolder) -> Report:
    subject = _from_tables(PUBLISHED_SCORES, PUBLISHED_TREEBANKS, None, USUAL_BASELINE, "mattr")
    catalogue = load_configuration().models
    models = {name: catalogue[name] for name in subject.models}
    published = replace(
        subject,
        title="Published scores: four parsers on ten treebanks",
        origin=f"Nothing here was trained by depspectrum. The scores are those published in "
        f"“{PAPER}”, and the statistics are recomputed from them. French counts as the 10,000 "
        "sentences that were trained on; the paper's own fits use 13,074.",
        published=True,
        labels={name: model.label or name for name, model in models.items()},
        given={n: m.settings.given(m.settings.inputs.takes_vectors) for n, m in models.items()},
    )
    return _write(published, out)


def _from_tables(
    scores: Path, treebanks: Path, counts: Path | None, baseline: str | None, covariate: Covariate
) -> Subject:
    evidence = read_evidence(scores, treebanks)
    if counts:
        evidence = with_counts(evidence, counts)
    models = {name.casefold(): name for name in evidence.models}
    if baseline is not None and baseline.casefold() not in models:
        raise InputError(f"{scores}: {unknown('baseline', baseline, evidence.models)}")
    chosen = models.get((baseline or USUAL_BASELINE).casefold(), evidence.models[0])
    attachment = evidence.scores.filter(["las", "uas"])
    blank = attachment.index[attachment.isna().any(axis=1)]
    pairs = [(chosen, model) for model in evidence.models if model != chosen]
    return Subject(
        title="Parsers compared",
        origin=f"Scores read from {scores.name}, with {chosen} as the baseline. "
        "Nothing was trained for this report.",
        findings=find(evidence, pairs, covariate),
        warnings=[f"Scores are blank on line {listed(map(str, blank), 20)}."] if len(blank) else [],
        sources={path.name: sha256(path) for path in (scores, treebanks, counts) if path},
    )


def _write(subject: Subject, out: ReportFolder, inputs: tuple[Path, ...] = ()) -> Report:
    parts, findings = sections(subject), subject.findings
    headline = "\n".join([str(answer(subject)), *subject.warnings])
    files: dict[Path, str | bytes] = {out.table("rer", "csv"): to_csv(findings.rer)}
    if subject.study:
        files[out.scores] = to_csv(findings.evidence.scores)
        files[out.counts] = to_csv(counts_table(findings.evidence))
        files[out.treebanks] = to_csv(findings.evidence.treebanks.reset_index())
    if len(subject.transfers):
        files[out.transfers] = to_csv(subject.transfers)
    for item in (item for section in parts for item in section.items):
        if isinstance(item, Table):
            files[out.table(item.name, "csv")] = item.csv()
            if item.rows:
                files[out.table(item.name, "tex")] = item.latex()
        elif item.drawing:
            files |= {out.figure(item.name, kind): item.encoded(kind) for kind in ("pdf", "png")}
    files[out.headline] = f"{headline}\nReport: {out.page}\n"
    files[out.page] = render(subject, parts)

    kept = {path.resolve() for path in inputs}
    for path in kept.intersection(path.resolve() for path in files):
        raise InputError(f"the report would overwrite its input {path}. Choose another folder.")
    earlier = ReportIndex.read(out.index).files if out.index.exists() else []
    for path, content in files.items():
        with atomic(path) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
    # A table or figure that this report no longer has would pass for one of its own.
    for path in out.exhibits():
        if (
            path.relative_to(out.path).as_posix() in earlier
            and path not in files
            and path.resolve() not in kept
        ):
            path.unlink()
    ReportIndex(files=[path.relative_to(out.path).as_posix() for path in files]).write(out.index)
    return Report(out.page, headline, findings.rer, scaling_data(subject))
