import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from depspectrum.config.base import merge
from tests.support.commands import call, job_counts, toy_study, write_yaml
from tests.system.conftest import require

pytestmark = pytest.mark.system

HERE = Path(__file__).parent
RUN = "runs/toy/tiny/full/seed1"
LONG_ENOUGH_TO_KILL = {"epochs": 80, "patience": 80}


@pytest.fixture(scope="module")
def snakemake(clone):
    """From an environment whose path has a space, as a clone's own .venv then has."""
    (clone / ".venv").symlink_to(sys.prefix)
    return clone / ".venv/bin/python", "-m", "snakemake"


@pytest.fixture(scope="module")
def under_conda(clone, snakemake):
    require(shutil.which("conda"), "conda")
    changes = {
        "checkpoint_seconds": 0,
        "models": {"tiny": {"training": LONG_ENOUGH_TO_KILL, "resources": {"gpu": True}}},
    }
    file = write_yaml(clone / "mine.yaml", merge(toy_study(clone), changes))
    call(
        *snakemake,
        "--cores",
        "8",
        "--use-conda",
        "--configfile",
        file,
        "--config",
        "device=cpu",
        cwd=clone,
    )
    return file


def test_a_study_runs_under_conda(clone, snakemake, under_conda):
    assert (clone / "results/studies/mine/report.html").exists()
    assert len(list(clone.glob(".snakemake/conda/*/bin/python"))) == 2
    without_conda = call(*snakemake, "-n", "--configfile", under_conda, cwd=clone)
    assert "Nothing to be done" in without_conda.output


def test_the_cluster_profile_runs_the_paper_unless_told_otherwise(clone, snakemake, under_conda):
    def trials(*arguments):
        output = call(*snakemake, "-n", "--profile", "slurm", *arguments, cwd=clone).output
        return job_counts(output)["tune"], "gpu=1" in output

    assert trials() == trials("--config", "results=elsewhere") == (720, True)
    assert trials("--config", "device=cpu") == (720, False)
    assert trials("--config", "study=quick") == (6, False)


def test_a_job_killed_on_slurm_resumes_and_predicts_as_an_unbroken_one(
    clone, snakemake, under_conda, tmp_path
):
    require(shutil.which("slurmctld") and os.geteuid() == 0, "slurm-wlm and root")
    (site := tmp_path / "site").mkdir()
    quickly = {"slurm-init-seconds-before-status-checks": 2, "seconds-between-status-checks": 2}
    write_yaml(site / "config.yaml", {"slurm-no-account": True, "latency-wait": 5, **quickly})
    output = call(
        *(HERE / "one_node_slurm.sh", tmp_path / "slurm"),
        *(HERE / "kill_training.sh", clone / "cluster" / RUN / "checkpoint.pt"),
        *(*snakemake, "--profile", "slurm", "--profile", site, "--configfile", under_conda),
        *("--config", "results=cluster"),
        cwd=clone,
        timeout=600,
    ).output

    unbroken, resumed = (
        json.loads((clone / r / RUN / "run.json").read_text()) for r in ("results", "cluster")
    )
    assert len(resumed["resumed_after"]) == 1
    assert [e["loss"] for e in resumed["history"]] == [e["loss"] for e in unbroken["history"]]
    predictions = [
        (clone / r / RUN / "predictions/toy.conllu").read_text() for r in ("results", "cluster")
    ]
    assert predictions[0] == predictions[1]
    assert (clone / "cluster/studies/mine/report.html").exists()
    requests = re.findall(r"TimeLimit=(\S+).*MinMemoryNode=(\S+).*TresPerJob=\S*gpu:1", output)
    assert requests == [("00:30:00", "3000M"), ("01:00:00", "4500M")]
