"""Where each treebank is from, and what was dropped from it."""

from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.study_records import StudyRecords
from depspectrum.reporting.table import Table, Text
from depspectrum.wording import ABSENT, number


def table(report: ReportData, study: StudyRecords) -> Table:
    rows = []
    for name, manifest in study.manifests.items():
        entry, coverage = study.plan.treebanks[name], study.coverages.get(name)
        vectors = "none"
        if coverage:
            words, types = coverage.token_coverage, coverage.type_coverage
            vectors = f"{words:.1f}% of words, {types:.1f}% of types"
        if text := study.texts.get(name):
            vectors += (
                f"; trained on {text.words:,} words, without {text.lines_left_out:,} lines that "
                "overlap dev or test"
            )
        origin = [entry.credit or entry.source.location, entry.source.licence or ABSENT]
        read, usable = manifest.checks.sentences, manifest.checks.usable
        counts = map(number, (read, read - usable, manifest.test_sentences_in_train))
        rows.append([name, *origin, *counts, vectors])
    headings = [Text("Treebank"), Text("Source"), Text("Licence"), "Read", "Dropped"]
    caption = "Sentences that are not whole trees are dropped; manifest.json lists each of them."
    return Table("data", "Data", caption, [*headings, "Test also in train", Text("Vectors")], rows)
