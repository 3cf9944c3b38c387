import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from depspectrum.config.base import merge, nest
from tests.support import toy
from tests.support.commands import call, depspectrum, job_counts, records_in, toy_study, write_yaml
from tests.system.conftest import require

pytestmark = pytest.mark.system

HERE = Path(__file__).parent
RUN = "runs/toy/tiny/full/seed1"
LONG_ENOUGH_TO_KILL = {"epochs": 60, "patience": 60}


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


@pytest.mark.thorough
def test_other_parsers_run_in_their_own_envs(clone, snakemake, language_model):
    require(shutil.which("conda"), "conda")
    local = {"local.source": {"path": str(language_model)}, "prompt.max_tokens": 4}
    models = {
        "stanza_small": nest(toy.TINY_STANZA),
        "smollm_tuned": nest(local | {"training.epochs": 1}),
        "udpipe": {"options": {"tagger_iterations": 1, "parser_iterations": 1}},
    }
    models["udpipe"]["version"] = "{python} -c 'import sys; print(sys.prefix)'"
    study = merge(toy_study(clone, models=list(models)), {"models": models, "results": "others"})
    scores = [f"others/runs/toy/{model}/full/seed1/predictions/toy.scores.json" for model in models]
    options = (
        "--cores",
        "2",
        "--use-conda",
        "--configfile",
        write_yaml(clone / "more.yaml", study),
    )
    output = call(*snakemake, *scores, *options, cwd=clone).output
    assert len(set(re.findall(r"Activating conda environment: (.*)", output))) == 5
    assert all((clone / path).exists() for path in scores)
    [built] = clone.glob(".snakemake/outside_envs/*")
    record = json.loads((clone / "others/runs/toy/udpipe/full/seed1/run.json").read_text())
    assert record["versions"]["outside parser"] == built.read_text().strip()


@pytest.fixture
def on_slurm(clone, snakemake, under_conda, tmp_path):
    """Gives Snakemake's output, followed by what SLURM knows of each job."""
    require(shutil.which("slurmctld") and os.geteuid() == 0, "slurm-wlm and root")
    partitions = {"partitions": {"main": {}, "gpu": {"max_gpu": 2}}}
    (site := tmp_path / "site").mkdir()
    settings = {
        "slurm-no-account": True,
        "latency-wait": 5,
        "slurm-init-seconds-before-status-checks": 2,
        "seconds-between-status-checks": 2,
        "slurm-partition-config": str(write_yaml(site / "partitions.yaml", partitions)),
    }

    def run(*arguments, changes, during="true", profiles=("slurm",), site_settings=(), ok=True):
        write_yaml(site / "config.yaml", settings | dict(site_settings))
        values = merge(yaml.safe_load(under_conda.read_text()), changes)
        options = [part for profile in (*profiles, site) for part in ("--profile", profile)]
        options += ["--configfile", write_yaml(tmp_path / "study.yaml", values)]
        cluster = (HERE / "one_node_slurm.sh", tmp_path / "slurm", HERE / "alongside.sh", during)
        return call(
            *cluster, *snakemake, *arguments, *options, cwd=clone, timeout=600, ok=ok
        ).output

    return run


def submissions(output, *fields):
    jobs = [line for line in output.splitlines() if line.startswith("JobId=")]
    found = ([re.search(rf" {field}=(\S+)", job) for field in fields] for job in jobs)
    return [tuple(each and each[1] for each in job) for job in found]


@pytest.mark.parametrize(
    "fate", ["cancelled", pytest.param("forgotten", marks=pytest.mark.thorough)]
)
def test_a_lost_job_resumes_and_predicts_as_an_unbroken_one(
    clone, on_slurm, fate, monkeypatch, tmp_path
):
    if fate == "forgotten":  # as a busy cluster's squeue has, by the time that it is asked
        real = shutil.which("squeue")
        (tmp_path / "squeue").write_text(f'#!/bin/sh\n{real} "$@" | sed /CANCELLED/d\n')
        (tmp_path / "squeue").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    cancel = f"until [ -f {fate}/{RUN}/checkpoint.pt ]; do sleep 0.1; done; scancel --user root"
    predictions = f"{RUN}/predictions/toy.conllu"
    output = on_slurm(
        f"{fate}/{predictions}", changes={"results": fate, "device": "cpu"}, during=cancel
    )

    unbroken, resumed = (
        json.loads((clone / r / RUN / "run.json").read_text()) for r in ("results", fate)
    )
    assert len(resumed["resumed_after"]) == 1
    assert [e["loss"] for e in resumed["history"]] == [e["loss"] for e in unbroken["history"]]
    assert (clone / fate / predictions).read_text() == (clone / "results" / predictions).read_text()
    assert ("has left the queue" in output) == (fate == "forgotten")
    assert submissions(output, "Partition", "TimeLimit", "MinMemoryNode") == [
        ("main", "00:30:00", "3000M"),
        ("main", "01:00:00", "4500M"),
    ]


@pytest.mark.thorough
def test_under_a_sites_own_profile_seeds_share_a_gpu_and_fail_without_one(clone, on_slurm):
    """The node's GPUs are fakes. The runs that these jobs were to replace stay."""
    shutil.copytree(clone / "results", clone / "site results")
    before = records_in(clone / "site results")
    changes = {"results": "site results", "studies": {"mine": {"seeds": [1, 2]}}}
    changes["models"] = {"tiny": {"training": {"epochs": 3}}}
    own = {"executor": "slurm", "jobs": 10, "use-conda": True, "slurm-status-command": "squeue"}
    output = on_slurm(changes=changes, profiles=(), site_settings=own, ok=False)
    assert submissions(output, "Partition", "TresPerNode", "NumCPUs") == [
        ("gpu", "gres:gpu:1", "2")
    ]
    logs = [log.read_text() for log in clone.glob("site results/runs/toy/tiny/full/*/train.log")]
    assert ["this job asks for a GPU, but torch" in log for log in logs] == [True, True]
    assert records_in(clone / "site results") == before


@pytest.mark.thorough
def test_seeds_that_share_a_card_finish_and_can_be_forced(clone, on_slurm):
    shutil.copytree(clone / "results", clone / "shared")
    before = records_in(clone / "shared")
    devices = clone / "src/depspectrum/devices.py"
    real = devices.read_text()
    devices.write_text(f'{real}\nchoose_device = lambda wanted: torch.device("cpu")\n')
    try:
        changes = {"results": "shared", "studies": {"mine": {"seeds": [1, 2]}}}
        output = on_slurm("--forcerun", "train", changes=changes)
    finally:
        devices.write_text(real)
    assert submissions(output, "JobState") == [("COMPLETED",)]
    after = records_in(clone / "shared")
    assert (len(after), set(after.values()) & set(before.values())) == (2, set())


def test_the_rehearsal_passes_and_leaves_only_measurements(clone, on_slurm, tmp_path):
    output = on_slurm("rehearse", changes={"results": "rehearsed", "device": "cpu"})
    assert re.search(r"The rehearsal passed.*tiny: [\d.]+ s a step", output, re.S)
    assert sorted(path.name for path in (clone / "rehearsed").iterdir()) == [
        "data",
        "logs",
        "rehearsal",
    ]
    plan = depspectrum("plan", "--configfile", tmp_path / "study.yaml", cwd=clone).stdout
    assert re.search(r"tiny +train +0 +1 +up to \d", plan)
