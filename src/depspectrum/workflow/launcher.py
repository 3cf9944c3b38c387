"""Starting Snakemake on the package's own workflow, from any folder."""

import os
import subprocess
import sys
from itertools import pairwise, takewhile
from pathlib import Path

from depspectrum.config.configuration import PROJECT, read_files

MAX_DEFAULT_CORES = 4  # a job of the default study may take 3 GB


def snakemake_command(arguments: list[str]) -> list[str]:
    # `--profile=slurm` and `--profile slurm` are one thing.
    given = [p for a in arguments for p in (a.split("=", 1) if a.startswith("--profile=") else [a])]
    for index, (flag, value) in enumerate(pairwise(given), start=1):
        if (flag, value) == ("--profile", "slurm") and not Path(value).exists():
            given[index] = str(PROJECT / value)
    own = ["--snakefile", str(PROJECT / "workflow" / "Snakefile")]
    if not any(a.startswith(("--cores", "-c", "--jobs", "-j", "--profile")) for a in given):
        own += ["--cores", str(min(os.cpu_count() or 1, MAX_DEFAULT_CORES))]
    own += ["--workflow-profile", str(PROJECT / "profiles" / "default")]
    return [sys.executable, "-m", "snakemake", *own, *given]


def run_workflow(arguments: list[str]) -> None:
    read_files(_config_files(arguments))  # Snakemake would meet a faulty one with a traceback
    command = snakemake_command(arguments)
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that signals reach Snakemake itself
    sys.exit(subprocess.call(command))


def _config_files(arguments: list[str]) -> list[Path]:
    return [
        Path(value)
        for index, flag in enumerate(arguments, start=1)
        if flag in ("--configfile", "--configfiles")
        for value in takewhile(lambda argument: not argument.startswith("-"), arguments[index:])
    ]
