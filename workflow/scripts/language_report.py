from pathlib import Path

from depspectrum.cli.messages import in_job
from depspectrum.plan import Plan
from depspectrum.reporting.report import report_on_language

with in_job(Path(snakemake.log[0])):
    report_on_language(Plan.model_validate_json(snakemake.params.plan), Path(snakemake.output.page))
