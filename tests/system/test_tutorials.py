"""The tutorials' own commands, taken from their pages and run in a shell, with smaller models."""

import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from depspectrum.config.base import merge
from tests.support.commands import ROOT, call, write_yaml

pytestmark = pytest.mark.system

LEFT_OUT = ("git clone ", "cd depspectrum", "make install ", "depspectrum annotate ")
TINY = {
    "encoder": {"hidden": 16},
    "decoder": {"arc_size": 16, "label_size": 16},
    "inputs": {"words": {"size": 16}, "characters": {"size": 8, "output": 16}},
    "training": {"epochs": 1, "min_batches": 4},
}


def blocks(tutorial, language):
    page = (ROOT / f"docs/tutorials/{tutorial}.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def commands(tutorial):
    lines = "".join(blocks(tutorial, "sh")).splitlines()
    return [line for line in lines if not line.startswith(LEFT_OUT)]


def run(lines, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {"PATH": path, "XDG_CACHE_HOME": str(folder / "cache")}
    return call("bash", "-ec", "\n".join(lines), cwd=folder, env=env).output


def with_a_tiny_annotator(lines, folder):
    write_yaml(folder / "tiny.yaml", {"models": {"annotator_small": TINY}})
    return [line + " --configfile tiny.yaml" * ("annotator_small" in line) for line in lines]


def test_the_researchers_tutorial(tmp_path):
    [settings] = blocks("researcher", "yaml")
    smaller = {"models": {"plain": TINY}, "studies": {"mine": {"sizes": [20, 50], "seeds": [1]}}}
    write_yaml(tmp_path / "mine.yaml", merge(yaml.safe_load(settings), smaller))
    output = run(commands("researcher"), tmp_path)
    assert "LSTM with distances" in output
    assert r"\begin{tabular}" in output
    assert (tmp_path / "results/studies/mine/report.html").exists()
    assert (tmp_path / "mine.zip").exists()


def test_the_linguists_tutorial_up_to_its_advice(tmp_path):
    *lines, last = commands("linguist")
    assert last.startswith("depspectrum advise ")
    output = run(with_a_tiny_annotator(lines, tmp_path), tmp_path)
    assert "150 of 150 sentences are usable" in output
    assert "LAS" in output
    annotated = (tmp_path / "next.conllu").read_text(encoding="utf-8")
    assert annotated.count("# machine_tree") == 2
    assert "ArcConfidence=" in annotated


@pytest.mark.thorough
def test_the_linguists_advice(tmp_path):
    """It starts ten training jobs, which take longer than the rest of both tutorials."""
    export, *_, advise = commands("linguist")
    run(with_a_tiny_annotator([export, advise], tmp_path), tmp_path)
    assert (tmp_path / "advice/report.html").exists()
    assert (tmp_path / "advice/model/parser.json").exists()


def test_the_glossing_tutorial(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    *first, train, parse, advise = commands("glossing")
    run(first, tmp_path)
    glossed = (file := tmp_path / "texts/new.eaf").read_text(encoding="utf-8")
    assert all(f">{gloss}<" in glossed for gloss in ("goat-PL", "lupe-ta", "?moon=DEF"))
    corrected = re.sub("machine_tree = [^<]*", "ok", glossed.replace("?moon", "moon"), count=1)
    file.write_text(corrected, encoding="utf-8")
    output = run([train, parse, advise], tmp_path)
    assert "training on 26 sentences" in output
    assert "MGloss=moon-PL" in output
    assert "Expect to correct" in (tmp_path / "advice/report.html").read_text(encoding="utf-8")
