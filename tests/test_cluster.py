"""What a real cluster does: no network, shared storage, killed jobs and limits on rates."""

import errno
import fcntl
import re
import subprocess
import sys
import threading
from contextlib import nullcontext

import pytest
import torch
import transformers
from filelock import Timeout

import depspectrum
from benchmarks.pretend_gpu import pretend_gpu
from depspectrum import InputError
from depspectrum.config.base import merge, nest
from depspectrum.config.configuration import load_configuration
from depspectrum.config.prompting import Prompt
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.models.networks.kernels import products
from depspectrum.models.networks.tree_network import TreeNetwork
from depspectrum.models.prompting import endpoint as endpoints
from depspectrum.models.prompting.cache import replies_to
from depspectrum.models.prompting.fine_tuning import FineTuner
from depspectrum.models.prompting.local import LocalModel
from depspectrum.models.prompting.prompt import conversation
from depspectrum.models.training import checkpoints
from depspectrum.reports.plan_text import plan_as_text
from depspectrum.storage import locks
from depspectrum.storage.records import Rehearsal, Reply
from depspectrum.study.rehearsal import rehearse
from depspectrum.tasks.training_data import ScoredOn, TrainingData
from tests.support import toy
from tests.support.commands import call, toy_study, write_yaml
from tests.support.commands import depspectrum as command

MODELS = load_configuration().models


@pytest.fixture
def sentences(data):
    return list(read_sentences(data.part("dev")))


@pytest.fixture
def local(language_model):
    changes = {"local.source": {"path": str(language_model)}, "prompt.max_tokens": 4}
    return MODELS["smollm_tuned"].settings.changed(changes)


def loaded(settings):
    return LocalModel(
        settings.local, settings.prompt, settings.pretrained.path, torch.device("cpu")
    )


def test_no_model_is_loaded_with_kernels_from_the_hub(sentences, tiny, local, monkeypatch):
    asked = []
    spy = lambda model, wanted, *more, **others: asked.append(wanted)  # noqa: E731
    monkeypatch.setattr(transformers.PreTrainedModel, "set_use_kernels", spy)
    TreeNetwork.untrained(MODELS["rembert"].settings.changed(tiny["rembert"]), sentences, None)
    loaded(local).load(torch.float32)
    assert asked == [False, False]


@pytest.mark.system
def test_a_job_never_asks_the_hub(server, data, tmp_path):
    settings = MODELS["minilm_small"].settings.as_argument()
    files = ("--train", data.part("train"), "--dev", data.part("dev"), "--out", tmp_path / "out")
    job = command(
        "step", "rehearse", "--settings", settings, *files, env=server.as_hub(tmp_path), ok=False
    )
    assert ("could not fetch" in job.output, server.requests) == (True, [])


def test_checkpoints_take_a_fiftieth_of_the_time_at_most(tmp_path, monkeypatch):
    now, writes = [0.0], []

    def save_slowly(state, file):
        writes.append(45)
        now[0] += 45

    monkeypatch.setattr(checkpoints.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(checkpoints.torch, "save", save_slowly)
    checkpoint = checkpoints.Checkpoint(tmp_path / "checkpoint.pt", "", 120, str)
    for _ in range(3000):
        now[0] += 5
        if checkpoint.is_due(megabytes=8000):
            checkpoint.save({})
    assert 0.015 < sum(writes) / now[0] <= 0.02


def test_plan_counts_checkpoints_and_names_large_cards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Checkpoints: up to 9,280 MB" in plan_as_text(load_configuration(), "paper")
    study = load_configuration(toy_study(tmp_path, models=["gemma_12b_tuned"]))
    assert "an estimated 40 GB or more for gemma_12b_tuned" in plan_as_text(study, "mine")


HOLD_WITHOUT_FLOCK = """
import errno, fcntl, pathlib, socket, sys
def flock(*arguments):
    raise OSError(errno.ENOSYS, "no flock")
fcntl.flock, socket.gethostname = flock, lambda: "another-node"
from depspectrum.storage import locks
locks.LEASE_SECONDS = 1
with locks.locked(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


def test_without_flock_a_killed_jobs_lock_does_not_block_its_retry(tmp_path, monkeypatch):
    def flock(*arguments):
        raise OSError(errno.ENOSYS, "no flock")

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(locks, "LEASE_SECONDS", 1)
    holder = [sys.executable, "-c", HOLD_WITHOUT_FLOCK, tmp_path / ".lock"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        with pytest.raises(Timeout), locks.locked(tmp_path / ".lock", 0):
            pass
        job.kill()
    with locks.locked(tmp_path / ".lock", 60):
        assert "another-node" not in (tmp_path / ".lock.lease").read_text()


def test_seeds_of_a_local_model_share_the_work_and_never_wait(sentences, tmp_path):
    prompts = [conversation(each, (), Prompt()) for each in sentences]
    busy, released = threading.Event(), threading.Event()

    class Seed:
        identity = earlier_identity = "one model"
        batch_sentences, answered = 5, 0

        def __init__(self, stalls):
            self.stalls = stalls

        def reply(self, conversations, keep):
            if self.stalls:
                busy.set()
                assert released.wait(60)
            self.answered += len(conversations)
            for index, each in enumerate(conversations):
                keep(index, Reply(text=each[-1]["content"]))

    first = threading.Thread(target=replies_to, args=(prompts, slow := Seed(True), tmp_path))
    first.start()
    busy.wait()
    replies = replies_to(prompts, Seed(False), tmp_path)
    was_still_busy = first.is_alive()
    released.set()
    first.join()
    assert [reply.text for reply in replies] == [each[-1]["content"] for each in prompts]
    assert (was_still_busy, slow.answered) == (True, 5)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_recomputing_activations_on_a_gpu_gives_the_same_gradients(local, sentences):
    def gradients(place):
        torch.manual_seed(0)
        with place:
            tuner = FineTuner(loaded(local), local.training).train()
        tuner.loss(tuner.examples(sentences[:2], [])).backward()
        trained = [p.grad for p in tuner.parameters() if p.requires_grad]
        return tuner.model.is_gradient_checkpointing, trained

    (on_gpu, found), (on_cpu, expected) = gradients(pretend_gpu()), gradients(nullcontext())
    assert (on_gpu, on_cpu) == (True, False)
    torch.testing.assert_close(found, expected)


@pytest.fixture
def parse_at(endpoint, data, tmp_path):
    def parse(name="gpt_4o", **changes):
        files = data.part("train"), data.part("dev"), tmp_path / "model"
        parser = depspectrum.train(name, *files, settings=endpoint.settings(**changes))
        return parser.parse(data.part("test"))

    return parse


def test_one_refused_prompt_does_not_end_the_job(endpoint, parse_at):
    endpoint.faults = [(400, {"error": {"code": "invalid_prompt", "message": "flagged"}})]
    assert [None in each.heads for each in parse_at()].count(True) == 1


@pytest.mark.parametrize(
    "fault",
    [
        (400, {"message": "This model's maximum context length is 2048 tokens.", "code": 400}),
        (200, {"choices": []}),
    ],
)
def test_a_prompt_that_is_too_long_or_gets_no_choice_does_not_end_the_job(
    endpoint, parse_at, fault
):
    endpoint.faults = [fault]
    assert [None in each.heads for each in parse_at()].count(True) == 1


def test_the_token_cap_has_both_its_names_until_one_is_refused(endpoint, parse_at):
    endpoint.faults = [None, (400, {"error": {"message": "Unsupported parameter: 'max_tokens'"}})]
    assert all(None not in each.heads for each in parse_at(token_ceiling=99))
    caps = [(each.get("max_tokens"), each["max_completion_tokens"]) for each in endpoint.requests]
    assert (caps[:2], set(caps[2:])) == ([(99, 99)] * 2, {(None, 99)})


@pytest.mark.parametrize("architecture", ["xlm-roberta", "rembert"])
def test_a_downloaded_encoder_is_found_without_the_hub(server, encoders, architecture, tmp_path):
    files = {file.name: file.read_bytes() for file in encoders[architecture].iterdir()}
    server.add_repository("model", "lab/encoder", files)
    find = (
        "from depspectrum.data.downloads import *; print(encoder_folder(Source(hub='lab/encoder')))"
    )
    first = call(sys.executable, "-c", find, env=server.as_hub(tmp_path)).stdout
    server.requests.clear()
    again = call(sys.executable, "-c", find, env=server.as_hub(tmp_path))
    assert (again.stdout, again.stderr, server.requests) == (first, "", [])


@pytest.mark.parametrize(
    "path",
    ["hau/a", "hausa/a", "data/hau_Latn/train/a", "SUD_Hausa-AfriSUD/ha", "conllu/Hausa", "hau"],
)
def test_afrisud_is_found_under_any_likely_name(write, tmp_path, path):
    for name in (path, "wolof/a", "exhausted/a"):
        write("", f"afrisud/{name}.conllu")
    source = load_configuration().treebanks["hau"].source
    local = source.model_copy(update={"hub": None, "path": tmp_path / "afrisud"})
    assert list(local.local_files(())) == [f"{path}.conllu"]


def test_a_rate_limit_that_names_no_wait_is_waited_out(endpoint, parse_at, monkeypatch, caplog):
    monkeypatch.setattr(endpoints, "RATE_LIMIT_WAITS", (0, 0, 0))
    endpoint.says_how_long = False
    endpoint.faults = [(429, {"error": {"code": "insufficient_quota", "message": "no credit"}})]
    with pytest.raises(InputError, match="429"):
        parse_at(retries=0)
    endpoint.faults = [429] * 3
    assert all(None not in each.heads for each in parse_at(retries=0))
    assert caplog.text.count("limits the rate") == 3


def test_geminis_requests_have_a_token_cap_and_its_earlier_replies_still_count(
    endpoint, parse_at, tmp_path
):
    parse_at("gemini_3_1", token_ceiling=None)
    asked = len(endpoint.requests)
    parse_at("gemini_3_1")
    assert len(endpoint.requests) == asked
    parse_at("gemini_3_1", model="another")
    assert endpoint.requests[-1]["max_completion_tokens"] == 32768


def test_products_go_to_torch_if_its_private_operators_change(monkeypatch):
    def gone(*arguments):
        raise AttributeError

    monkeypatch.setattr(products, "_onednn", gone)
    monkeypatch.setattr(products, "_is_intel", lambda: False)
    monkeypatch.setattr(products, "has_onednn", products.has_onednn.__wrapped__)
    inputs, weight = torch.randn(3, 600), torch.randn(600, 600)
    torch.testing.assert_close(products.linear(inputs, weight), inputs @ weight.t())


@pytest.mark.parametrize(
    "model", ["stack_pointer_small", "rembert", "stanza_small", "smollm_tuned"]
)
def test_every_family_is_rehearsed_and_leaves_nothing(model, tiny, local, data, tmp_path):
    changes = tiny.get(model, toy.TINY_STANZA)
    settings = local if model == "smollm_tuned" else MODELS[model].settings.changed(changes)
    given = TrainingData.from_split(data.part("train"), data.part("dev"), settings, None)
    assert rehearse(settings, given, ScoredOn(), "cpu", tmp_path / "scratch").parameters > 0
    assert list((tmp_path / "scratch").iterdir()) == []


@pytest.mark.system
def test_plan_scales_a_rehearsal_to_the_whole_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = merge(
        toy_study(tmp_path, seeds=[1, 2]), {"models": {"tiny": {"grid": {"training.lr": [1]}}}}
    )
    command("run", "rehearse", "--configfile", write_yaml(tmp_path / "mine.yaml", study))
    file = tmp_path / "results/rehearsal/toy/tiny/full.json"
    costs = {"start_seconds": 5, "step_seconds": 2, "parse_seconds": 1, "peak_memory_mb": 2900}
    Rehearsal.read(file).model_copy(update=costs).write(file)
    text = plan_as_text(load_configuration(study), "mine")
    # A trial has 1 epoch of 8 steps. A run has 2, and parses 6 sentences.
    assert re.search(r"tune +0 +1 +up to 21 s\n.*train +0 +2 +up to 86 s", text)
    assert "2.9 GB of the 3 GB that it asks for. Raise its" in text
    wider = merge(study, {"models": {"tiny": nest({"encoder.hidden": 99})}})
    assert "Rehearsed" not in plan_as_text(load_configuration(wider), "mine")


@pytest.mark.system
def test_a_rehearsal_finds_a_wrong_column_of_raw_text(tmp_path):
    (tmp_path / "text.csv").write_text("id,efi\n1,kalu lomba\n")
    vectors = {"texts": [{"source": {"path": "text.csv"}, "column": "efik"}]}
    study = merge(toy_study(tmp_path), {"treebanks": {"toy": {"vectors": vectors}}})
    file = write_yaml(tmp_path / "mine.yaml", study)
    output = command("run", "rehearse", "--configfile", file, cwd=tmp_path, ok=False).output
    assert re.search("error: .*text.csv.*efik", output)
    assert (tmp_path / "results/rehearsal/toy/tiny/full.json").exists()
