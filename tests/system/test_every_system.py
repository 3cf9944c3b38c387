"""AfriSUD's three studies, with a tiny stand-in for every source and system, on loopback."""

import html
import json
import re

import pandas as pd
import pytest

from depspectrum import score
from depspectrum.config.base import merge, nest
from tests.support import toy
from tests.support.commands import depspectrum, write_yaml
from tests.support.endpoint import Endpoint
from tests.support.server import Server
from tests.system.test_paper_study import as_parquet

pytestmark = pytest.mark.system

ENCODERS = {
    "afrisud_mbert": ("google-bert/bert-base-multilingual-cased", "bert"),
    "afrisud_afroxlmr_76l": ("Davlan/afro-xlmr-large-76L", "xlm-roberta"),
}
MODELS = ["stanza", *ENCODERS, "gemma_12b_1shot", "gemma_12b_pooled", "gpt_4o_5shot"]
ONE_THREAD = {"resources": {"threads": 1}}
KEY = "sk-very-secret-0123456789"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def configuration(hub, endpoint, encoders, language_model, folder):
    tables = {}
    for seed, name in enumerate(("nyn", "wol")):  # the release lacks Efik
        (file := folder / f"{name}.conllu").write_text(toy.treebank(50, seed))
        tables[f"{name}/train.parquet"] = as_parquet(file)
        endpoint.learn(file)
    hub.add_repository("dataset", "Lugha-Models/AfriSUD", tables)
    text = pd.DataFrame({"nyn_text": [" ".join(words) for words in endpoint.trees]}).to_parquet()
    hub.add_repository("dataset", "Sunbird/salt", {"text-all/a.parquet": text, "audio/a.wav": b"a"})
    hub.add_repository("model", "google/gemma-3-12b-it", files_in(language_model))
    for name, kind in ENCODERS.values():
        hub.add_repository("model", name, files_in(encoders[kind]))
    small = {"decoder.arc_size": 16, "training.epochs": 4, "training.batch_sentences": 4}
    models = {
        "stanza": nest(toy.TINY_STANZA) | ONE_THREAD,
        "afrisud_afroxlmr": nest(small | {"training.lr": 0.01}) | ONE_THREAD,
        "gemma_12b": {"prompt": {"max_tokens": 8}} | ONE_THREAD,
        "gemma_12b_tuned": {"training": {"epochs": 1}},
        "gpt_4o": nest(endpoint.settings(key_variable="MY_API_KEY")),
    }
    languages = ["afrisud_efi", "afrisud_nyn", "afrisud_wol"]
    transfer = {"treebanks": ["afrisud_wol", "afrisud_pooled"], "targets": languages}
    return {
        "study": "afrisud",
        "treebanks": {
            "afrisud_pooled": {"source": {"treebanks": languages}},
            **{name: {"vectors": None} for name in ("efi", "wol")},
        },
        "models": models,
        "studies": {
            "afrisud": {"treebanks": languages, "models": MODELS, "seeds": [13]},
            "afrisud_transfer": transfer | {"shots": [0, 2], "seeds": [13]},
        },
    }


class Studies:
    def __init__(self, folder, hub, endpoint, settings):
        self.folder, self.hub, self.endpoint, self.settings = folder, hub, endpoint, settings
        self.results = folder / "results"

    def command(self, *arguments, **changes):
        file = write_yaml(self.folder / "tiny.yaml", merge(self.settings, changes))
        env = self.hub.as_hub(self.folder / "hub") | {"MY_API_KEY": KEY}
        return depspectrum(*arguments, "--configfile", file, cwd=self.folder, env=env).output

    def table(self, name, study="afrisud"):
        return pd.read_csv(self.results / "studies" / study / f"{name}.csv")

    def page(self, study="afrisud"):
        page = (self.results / "studies" / study / "report.html").read_text()
        return html.unescape(re.sub('base64,[^"]*', "", page))


@pytest.fixture(scope="module")
def studies(tmp_path_factory, encoders, language_model):
    folder = tmp_path_factory.mktemp("every system")
    with Server() as hub, Endpoint() as endpoint:
        settings = configuration(hub, endpoint, encoders, language_model, folder)
        studies = Studies(folder, hub, endpoint, settings)
        endpoint.faults = [429, "cut"]
        studies.output = studies.command("run")
        yield studies
        hub.shutdown()
        endpoint.shutdown()


def test_one_report_compares_every_system_and_says_that_efik_is_absent(studies):
    scores = studies.table("scores")
    assert list(scores["model"]) == MODELS * 2
    assert scores[["las", "uas", "upos"]].notna().all(axis=None)
    assert "Efik (afrisud_efi) is left out" in studies.output
    for text in ("Efik (afrisud_efi) is left out", "Macro-averages", "Accuracy by arc length"):
        assert text in studies.page()
    assert not re.search(r"\b(nan|None|inf)\b", studies.page())
    sizes = studies.table("treebanks").filter(like="_sentences")
    assert sizes.to_numpy().tolist() == [[35, 5, 10]] * 2


def test_malformed_replies_are_counted_and_scored(studies):
    replies = studies.table("tables/replies").set_index("Model")
    assert list(replies.loc["oracle (as gpt_4o_5shot)"]) == [20, 1, 0, 0, 0, 0]
    assert "oracle (as gpt_4o_5shot): 1 of 20 replies were malformed" in studies.output
    las = studies.table("scores").query("model == 'gpt_4o_5shot'")["las"]
    assert 0 < las.min() < las.max() == 100


def test_the_key_is_nowhere_and_a_rerun_costs_no_request(studies):
    stored = (path.read_bytes() for path in studies.folder.rglob("*") if path.is_file())
    assert not any(KEY.encode() in content for content in (studies.output.encode(), *stored))
    assert (studies.endpoint.keys, len(studies.endpoint.requests)) == ({KEY}, 21)
    (studies.results / "runs/afrisud_wol/gpt_4o_5shot/full/seed13/run.json").unlink()
    assert "Requests: 0 to make" in studies.command("plan")
    assert "Requests: 80 to make" in studies.command("plan", studies={"afrisud": {"seeds": [14]}})


def test_vectors_are_trained_without_dev_and_test_and_reach_stanza(studies):
    counted = json.loads((studies.results / "data/afrisud_nyn/fasttext.json").read_text())
    assert counted["lines_left_out"] >= 15
    assert not any("audio" in path for path in studies.hub.requests)
    run = studies.results / "runs/afrisud_nyn/stanza/full/seed13/run.json"
    assert json.loads(run.read_text())["has_vectors"]
    assert f"trained on {counted['words']:,} words" in studies.page()


def test_transfer_reuses_the_runs_and_scores_each_source_on_each_target(studies):
    source = studies.results / "runs/afrisud_wol/afrisud_afroxlmr_76l/full/seed13"
    trained_at = (source / "run.json").stat().st_mtime
    studies.command("run", study="afrisud_transfer")
    assert (source / "run.json").stat().st_mtime == trained_at
    table = studies.table("transfers", "afrisud_transfer")
    cells = table.set_index(["source", "target", "shots"])["las"]
    assert len(cells) == 5
    test = studies.results / "data/afrisud_nyn/test.conllu"
    expected = score(test, source / "predictions/afrisud_nyn.conllu", "strict").las
    assert cells["afrisud_wol", "afrisud_nyn", 0] == pytest.approx(expected)
    assert cells["afrisud_wol", "afrisud_nyn", 2] > 0
    assert (studies.results / "studies/afrisud_transfer/figures/transfer.png").exists()
    assert "Incomplete" not in studies.page("afrisud_transfer")
