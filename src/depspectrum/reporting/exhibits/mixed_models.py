"""Table 7: the mixed model of RER on size, and what a covariate adds to it."""

from depspectrum.analysis.trends import MIN_LANGUAGES
from depspectrum.reporting.notes import note_on_effect, notes_on
from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.scaling_csv import scaling_data
from depspectrum.reporting.table import CONTRAST_HEADINGS, Table
from depspectrum.wording import ABSENT, COVARIATE_NAMES, both_p_values, number, p_value

_METHODS = {
    "statsmodels": "statsmodels' MixedLM",
    "profiled": "profiled likelihood, where MixedLM degenerates",
}


def table(report: ReportData) -> Table:
    findings = report.findings
    rows = []
    notes: list[str] = []
    for trend in (each for each in findings.trends if each.languages >= MIN_LANGUAGES):
        effect = findings.effects[trend.contrast, findings.covariate]
        rows.append(
            [
                *report.contrast_cells(trend.contrast),
                *(number(trend.slope, 3), both_p_values(trend.slope_p, trend.slope_p_t)),
                number(trend.spearman_rho, 3),
                both_p_values(trend.spearman_p, trend.spearman_p_permuted),
                *(number(effect.beta, 3), both_p_values(effect.p, effect.p_t)),
                *(number(effect.lrt_chi2, 2), p_value(effect.lrt_p)),
            ]
        )
        notes += notes_on(trend) if trend.line is None else [note_on_effect(effect)]
    name = COVARIATE_NAMES[findings.covariate]
    caption = (
        "RER on log10(sentences) with a random intercept for language, Spearman's ρ, and the "
        f"effect of adding the z-score of a covariate ({name}), with its likelihood-ratio test. In "
        "brackets is the small-sample p: Student's on the number of languages, or by permutation."
    )
    gaps = "".join(f" {ABSENT}: {note}." for note in dict.fromkeys(notes) if note)
    used = {trend.fitted_by for trend in findings.trends}
    if methods := [words for method, words in _METHODS.items() if method in used]:
        caption += f" Fitted by {' or by '.join(methods)}."
    title, data = "Table 7. Size and morphology across languages", scaling_data(report)
    headings = [*CONTRAST_HEADINGS, "Slope", "p", "ρ", "p", f"{name} β", "p", "χ²(1)", "p"]
    return Table("scaling", title, report.caption(caption + gaps), headings, rows, data)
