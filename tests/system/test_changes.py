"""Ordinary changes to a finished study, run through the workflow."""

import random
import shutil
from dataclasses import replace

import pytest

from tests.support import changes, toy
from tests.support.changes import CHANGES, LAUNCHERS
from tests.support.commands import depspectrum, job_counts, records_in, write_yaml

pytestmark = pytest.mark.system


def retrained(before, after):
    names = [name for name in after if after[name] != before.get(name)]
    return {
        "tune": sum(n.startswith("tune") for n in names),
        "train": sum(n.startswith("runs") for n in names),
    }


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("name", CHANGES)
def test_a_change_trains_what_it_outdates_and_no_more(study, name, launcher):
    change, tune, train = CHANGES[name]
    before = study.records()
    change(study)
    started = job_counts(study.finish(launcher=launcher))
    assert (started.get("tune", 0), started.get("train", 0)) == (tune, train)
    assert retrained(before, study.records()) == {"tune": tune, "train": train}
    assert {job["rule"] for job in study.plan()["jobs"]} == {"pieces"}  # only a report needs it


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_changes_ends_as_a_clean_build_does(study, seed, tmp_path):
    rng = random.Random(seed)
    for _ in range(3):
        for name in rng.sample(sorted(CHANGES), 3):
            CHANGES[name][0](study)
        planned = study.plan()["to_do"]
        started = job_counts(study.finish(launcher=rng.choice(LAUNCHERS)))
        assert {rule: started.get(rule, 0) for rule in planned} == planned
    clean = replace(study)
    clean.set("results", str(tmp_path / "clean"))
    clean.finish()
    assert study.outcome() == clean.outcome()


def test_a_wider_grid_with_the_same_choice_keeps_the_runs(study):
    before = study.records()
    study.set("models.tiny.grid", {"training.lr": [0.03, 1e-6, 2e-6]})
    study.finish()
    assert retrained(before, study.records()) == {"tune": 1, "train": 0}


def test_partial_names_a_run_that_an_edit_has_outdated(study):
    changes.replace_the_weights(study)
    changes.add_blank_lines(study)
    assert "train" not in job_counts(study.run("partial", "--forceall"))
    headline = (study.results / "studies/mine/partial/headline.txt").read_text()
    assert "Missing: toy (encoder at size full, seed 1)" in headline


def test_a_copied_advice_folder_trains_only_what_a_change_outdates(tmp_path):
    def advise(out, lr):
        tiny = {"extends": "laptop_lstm", "inputs": {"tags": "none"}, "encoder": {"hidden": 8}}
        tiny["training"] = {"epochs": 1, "min_batches": 2, "warmup_steps": 0, "lr": lr}
        write_yaml(tmp_path / "mine.yaml", {"models": {"tiny": tiny}})
        options = ("--out", out, "--model", "tiny", "--configfile", "mine.yaml")
        depspectrum("advise", "toy.conllu", *options, cwd=tmp_path)
        return records_in(tmp_path / out / "work/results")

    (tmp_path / "toy.conllu").write_text(toy.treebank(30))
    first = advise("advice", 0.01)
    shutil.copytree(tmp_path / "advice", tmp_path / "my copy")
    (tmp_path / "toy.conllu").write_text("\n" + toy.treebank(30))
    assert advise("my copy", 0.01) == first
    assert retrained(first, advise("my copy", 0.02))["train"] == 9
    assert records_in(tmp_path / "advice/work/results") == first
