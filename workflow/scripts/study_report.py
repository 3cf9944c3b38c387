from pathlib import Path

from depspectrum.cli.messages import in_job
from depspectrum.paths import ReportFolder
from depspectrum.plan import Plan
from depspectrum.reporting.report import report_on_study

with in_job(Path(snakemake.log[0])):
    plan = Plan.model_validate_json(snakemake.params.plan)
    report_on_study(plan, ReportFolder(Path(snakemake.output.page).parent))
