"""The SHA-256 of each file that the scores rest on."""

from depspectrum.paths import PARTS
from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.table import Table, Text


def table(report: ReportData) -> Table:
    rows = [[name, digest] for name, digest in report.sources.items()]
    for name, facts in report.study.treebanks.items() if report.study else ():
        manifest = facts.manifest
        rows += [[f"{name}: {part}", manifest.parts[part].sha256] for part in PARTS]
        rows += [[f"{name}: source {file}", sha] for file, sha in manifest.source_files.items()]
    return Table(
        "hashes",
        "Data hashes",
        "Of the files that the scores rest on.",
        [Text("File"), Text("SHA-256")],
        rows,
    )
