"""Ordinary changes to a finished study, run through the workflow."""

import random
import shutil
from dataclasses import replace
from itertools import cycle

import pytest

from tests.support import changes, toy
from tests.support.changes import CHANGES, LAUNCHERS
from tests.support.commands import job_counts

pytestmark = pytest.mark.system


def retrained(before, after):
    names = [name for name in after if after[name] != before.get(name)]
    return {
        "tune": sum(n.startswith("tune") for n in names),
        "train": sum(n.startswith("runs") for n in names),
    }


@pytest.mark.parametrize(
    ("name", "turn"),
    [
        pytest.param(name, turn, marks=[pytest.mark.thorough] if number % 3 else [])
        for number, (name, turn) in enumerate(zip(CHANGES, cycle((1, -1))))
    ],
)
def test_a_change_trains_what_it_outdates_and_no_more(study, name, turn):
    """Both launchers must agree on the jobs, and they take turns to run them."""
    change, tune, train = CHANGES[name]
    before, (asked, running) = study.records(), LAUNCHERS[::turn]
    change(study)
    for output in (study.finish("-n", launcher=asked), study.finish(launcher=running)):
        started = job_counts(output)
        assert (started.get("tune", 0), started.get("train", 0)) == (tune, train)
    assert retrained(before, study.records()) == {"tune": tune, "train": train}
    assert study.plan()["to_do"] == {"tune": 0, "train": 0}


@pytest.mark.thorough
def test_a_random_sequence_of_changes_ends_as_a_clean_build_does(study, tmp_path):
    rng = random.Random(0)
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


def test_deleting_the_downloads_keeps_an_optional_member(study, server):
    optional = {"language": "Toy", "optional": True}
    optional["source"] = {"url": server.add("/more.conllu", toy.treebank(20, 1))}
    study.set("treebanks.more", optional)
    study.set("treebanks.both", {"language": "Toy", "source": {"treebanks": ["toy", "more"]}})
    study.set("models.tiny.grid", {})
    study.set("studies.mine", {"treebanks": ["both"], "models": ["tiny"]})
    study.finish()
    before = study.records()
    shutil.rmtree(study.folder / "resources")
    study.finish()
    assert (len(server.requests), study.records()) == (2, before)


def test_partial_names_a_run_that_an_edit_has_outdated(study):
    changes.replace_the_weights(study)
    changes.add_blank_lines(study)
    assert "train" not in job_counts(study.run("partial", "--forceall"))
    headline = (study.results / "studies/mine/partial/headline.txt").read_text()
    assert "Missing: toy (encoder at size full, seed 1)" in headline
