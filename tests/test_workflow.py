import pytest

from tests.support.commands import depspectrum, job_counts, refusal, toy_study, write_yaml


@pytest.mark.system
@pytest.mark.parametrize(
    ("arguments", "tune", "train"),
    [
        (["--config", "study=paper"], 720, 200),
        (["--config", "study=quick", "--", "results/studies/paper/languages/wol.html"], 72, 20),
    ],
)
def test_the_paper_study_has_the_papers_jobs(tmp_path, arguments, tune, train):
    counts = job_counts(depspectrum("run", "-n", *arguments, cwd=tmp_path).output)
    assert (counts["tune"], counts["train"]) == (tune, train)


def test_a_mistyped_name_stops_the_workflow_before_any_job(tmp_path):
    assert "Did you mean 'paper'?" in refusal("run", "--config", "study=papr", cwd=tmp_path)
    assert not (tmp_path / "results").exists()


def test_a_wrong_path_stops_a_study_of_one_treebank_before_any_job(tmp_path):
    file = write_yaml(tmp_path / "mine.yaml", toy_study(tmp_path))
    (tmp_path / "toy.conllu").unlink()
    assert "toy.conllu does not exist" in refusal("run", "--configfile", file, cwd=tmp_path)
    assert not (tmp_path / "results").exists()


def test_a_sources_path_may_have_braces(tmp_path):
    study = toy_study(tmp_path)
    study["treebanks"]["toy"]["source"]["path"] = "to{y}.conllu"
    (tmp_path / "toy.conllu").rename(tmp_path / "to{y}.conllu")
    file = write_yaml(tmp_path / "mine.yaml", study)
    depspectrum("run", "splits", "--configfile", file, cwd=tmp_path)
    assert (tmp_path / "results/data/toy/test.conllu").read_text().count("# sent_id") == 6
