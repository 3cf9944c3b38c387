"""What each grid search chose."""

from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.study_records import StudyRecords
from depspectrum.reporting.table import Table, Text
from depspectrum.wording import number


def table(report: ReportData, study: StudyRecords) -> Table:
    rows = []
    for (treebank, model, size), selection in study.selections.items():
        scores = [trial.dev_las for trial in selection.trials.values() if trial.dev_las is not None]
        best = selection.best_values
        rows.append(
            [
                *(report.treebank(treebank), report.model(model), str(size)),
                ", ".join(f"{key.removeprefix('training.')} = {best[key]}" for key in best),
                f"{min(scores):.1f} to {max(scores):.1f}",
                *map(number, (len(selection.trials), len(selection.trials) - len(scores))),
            ]
        )
    headings = [Text("Treebank"), Text("Model"), "Sentences, at most", Text("Chosen"), "Dev LAS"]
    caption = "Each trial has one seed, a quarter of the epochs and half the patience."
    return Table("tuning", "Grid search", caption, [*headings, "Trials", "Diverged"], rows)
