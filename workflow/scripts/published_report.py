from pathlib import Path

from depspectrum.cli.messages import in_job
from depspectrum.paths import ReportFolder
from depspectrum.reporting.report import report_on_published

with in_job(Path(snakemake.log[0])):
    report_on_published(ReportFolder(Path(snakemake.output.page).parent))
