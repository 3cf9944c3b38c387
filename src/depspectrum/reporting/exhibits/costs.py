"""The time and memory that each model's runs took."""

from depspectrum.config.families import parser_settings
from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.study_records import StudyRecords
from depspectrum.reporting.table import Table, Text
from depspectrum.wording import duration, listed, number


def table(report: ReportData, study: StudyRecords) -> Table:
    rows = []
    for model in study.models:
        if study.plan.models[model].settings.TRAINED_ELSEWHERE:
            continue
        runs = list(study.runs_of(model).values())
        unfinished = [r for r in runs if 0 < len(r.history) == parser_settings(r.settings).epochs]
        rows.append(
            [
                report.model(model),
                number(len(runs)),
                number(len(unfinished)),
                number(max(run.parameters for run in runs) / 1e6 or None, 1),
                duration(sum(run.seconds + run.parse_seconds for run in runs)),
                number(max(run.peak_memory_mb or 0 for run in runs) / 1000 or None, 1),
                listed(sorted({f"{run.hardware}, threads: {run.threads}" for run in runs})),
            ]
        )
    headings = [Text("Model"), "Runs", "At epoch limit", "Trained weights (M)", "Time", "Peak GB"]
    caption = (
        "Time, to train and to parse the test set, is summed over runs. Weights and memory are the "
        "largest of any run. A run that reached its epoch limit might have improved further."
    )
    if study.trials:
        caption += f" Trials took another {duration(sum(each.seconds for each in study.trials))}."
    return Table("costs", "Training cost", caption, [*headings, Text("Hardware")], rows)
