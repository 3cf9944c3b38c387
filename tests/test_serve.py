"""UDPipe's protocol, against its real client and against `parse`."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests

import depspectrum
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.serving.batching import Batcher
from depspectrum.serving.guard import MAX_BODY
from tests.support import toy
from tests.support.served import served

TEXT = "kalu gasa minata.  Tulo vi\ntiré na sato.\n"
BOTH = {"tagger": "", "parser": ""}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for name, seed in (("train", 0), ("dev", 1)):
        (folder / f"{name}.conllu").write_text(toy.with_columns(toy.treebank(40, seed)))
    files = folder / "train.conllu", folder / "dev.conllu", folder / "toy-2.1"
    depspectrum.train("annotator_small", *files, settings=toy.TINY_LSTM)
    return files[2]


@pytest.fixture(scope="module")
def url(model):
    with served("serve", model) as process:
        yield process.url


def result(url, **fields):
    reply = requests.post(f"{url}/process", data=fields)
    assert reply.status_code == 200, reply.text
    return reply.json()["result"]


def test_models_are_listed_and_found_by_a_prefix(url):
    steps = ["tokenizer", "tagger", "parser"]
    listed = {"models": {"toy-2.1": steps}, "default_model": "toy-2.1"}
    assert requests.get(f"{url}/models").json() == listed
    reply = requests.get(f"{url}/process", params={"data": "", "model": "toy"}).json()
    assert reply == {"model": "toy-2.1", "acknowledgements": [], "result": ""}


def test_every_kind_of_request_gets_what_parse_gives(url, model):
    expected = "".join(map(str, depspectrum.load(model).parse_text(TEXT, confidence=True)))
    fields = {"data": TEXT, "tokenizer": "", "confidence": "", **BOTH}
    as_parts = {name: (None, value) for name, value in fields.items()}
    for options in ({"params": fields}, {"data": fields}, {"files": as_parts}, {"files": fields}):
        assert requests.post(f"{url}/process", **options).json()["result"] == expected


def test_letters_that_curl_leaves_unescaped_are_utf8(url):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    body = "tokenizer=&output=vertical&data=dün ŋa".encode()
    assert requests.post(f"{url}/process", body, headers=form).json()["result"] == "dün\nŋa\n\n"
    assert requests.post(f"{url}/process", b"data=d%FCn", headers=form).status_code == 400


def test_udapis_client_gets_what_parse_gives(url, model):
    from udapi.core.root import Root
    from udapi.tool.udpipeonline import UDPipeOnline

    client, root = UDPipeOnline("toy", server=url), Root()
    root.text = " ".join(TEXT.split())
    trees = client.tokenize_tag_parse_tree(root, resegment=True)
    found = [[(x.form, x.lemma, x.parent.ord, x.deprel) for x in t.descendants] for t in trees]
    parsed = depspectrum.load(model).parse_text(TEXT)
    assert found == [list(zip(x.forms, x.lemmas, x.heads, x.labels, strict=True)) for x in parsed]
    root.flatten()
    client.tag_parse_tree(root)
    assert tuple(node.parent.ord for node in root.descendants) == parsed[0].heads
    assert client.segment_text(TEXT) == ["kalu gasa minata.", "Tulo vi tiré na sato."]
    assert client.list_models() == ["toy-2.1"]


def test_sixteen_clients_each_get_their_own_sentences(url, model, write):
    files = [write(toy.treebank(5 + 9 * seed, seed), f"{seed}.conllu") for seed in range(16)]
    parser = depspectrum.load(model)
    with ThreadPoolExecutor(16) as pool:
        found = pool.map(lambda file: result(url, data=file.read_text(), **BOTH), files)
    assert list(found) == ["".join(map(str, parser.parse(file, replace=True))) for file in files]


def test_a_step_that_is_absent_leaves_its_columns(url, write):
    gold = toy.with_columns(toy.treebank(3, 5)).replace("NOUN", "X").replace("subj", "mine")
    before = list(read_sentences(write(gold)))
    tagged, parsed = (list(read_sentences(write(result(url, data=gold, **{x: ""})))) for x in BOTH)
    assert [(x.heads, x.labels) for x in tagged] == [(x.heads, x.labels) for x in before]
    assert [(x.tags, x.lemmas) for x in parsed] == [(x.tags, x.lemmas) for x in before]
    assert "X" not in tagged[0].tags
    assert "mine" not in parsed[0].labels
    assert depspectrum.check(write("".join(map(str, parsed)))).unreviewed == 3
    assert result(url, data=gold) == gold


def test_formats_and_tokeniser_options(url, write):
    assert result(url, data=f" {TEXT}", tokenizer="", output="plaintext") == f" {TEXT}"
    by_line = result(url, data=TEXT, tokenizer="presegmented", output="horizontal")
    assert by_line == "kalu gasa minata . Tulo vi\ntiré na sato .\n"
    assert result(url, data="a\u00a0b c\n", input="horizontal", output="vertical") == "a b\nc\n\n"
    assert (
        result(url, data="a b\nc\n\nd", input="vertical", output="horizontal") == "a\u00a0b c\nd\n"
    )
    ranged = result(url, data=f"\n{TEXT}", tokenizer="ranges;normalized_spaces")
    assert "Spaces" not in ranged
    for sentence in read_sentences(write(ranged)):
        spans = (slice(*map(int, each.split(":"))) for each in sentence.misc("TokenRange"))
        assert tuple(f"\n{TEXT}"[span] for span in spans) == sentence.forms


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ({"data": {"tagger": ""}}, 400, "`data` is required"),
        ({"data": {"data": "a", "model": "../to"}}, 400, "unknown model"),
        ({"data": {"data": "not conllu"}}, 400, "data:1"),
        ({"data": {"data": "a", "input": "xml"}}, 400, "unknown input format"),
        ({"data": {"data": "a " * 1001, "input": "horizontal", **BOTH}}, 400, "limit is 1,000"),
        ({"json": {"data": "a"}}, 400, "urlencoded"),
        ({"files": {"data": b"\xff"}}, 400, "UTF-8"),
        ({"headers": {"Host": "other.example"}}, 400, "Host"),
        ({"headers": {"Origin": "http://other.example"}}, 403, "Another site"),
    ],
    ids=range(9),
)
def test_bad_requests_get_a_plain_message(url, options, status, message):
    reply = requests.post(f"{url}/process", **options)
    assert (reply.status_code, reply.headers["content-type"][:10]) == (status, "text/plain")
    assert message in reply.text


def begun(url, headers, body=b""):
    address = urlsplit(url)
    connection = socket.create_connection((address.hostname, address.port), timeout=30)
    form = "Content-Type: application/x-www-form-urlencoded"
    head = f"POST /process HTTP/1.1\r\nHost: {address.netloc}\r\n{form}\r\n{headers}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


def test_a_long_body_and_a_full_queue_are_refused_before_they_are_read(url):
    with begun(url, f"Content-Length: {MAX_BODY + 1}") as connection:
        assert b" 413 " in connection.recv(100)
    chunk = b"%x\r\ndata=%s\r\n" % (MAX_BODY + 5, b"a" * MAX_BODY)
    with begun(url, "Transfer-Encoding: chunked", chunk) as connection:
        assert b" 413 " in connection.recv(100)
    waiting = [begun(url, f"Content-Length: {MAX_BODY}\r\nExpect: 100-continue") for _ in "ab"]
    assert all(b" 100 " in connection.recv(100) for connection in waiting)
    assert requests.post(f"{url}/process", data={"data": ""}).status_code == 503
    for connection in waiting:
        connection.close()
    assert any(requests.post(f"{url}/process", data={"data": ""}).ok for _ in range(100))


def test_waiting_requests_share_a_batch_and_one_fault_fails_one():
    batches, started, go = [], threading.Event(), threading.Event()

    def annotate(sentences):
        started.set()
        go.wait()
        batches.append(list(sentences))
        return [sentence.upper() for sentence in sentences]

    batcher = Batcher()
    batcher.submit("model", annotate, ["first"])
    started.wait()
    jobs = [batcher.submit("model", annotate, each) for each in (["a", "b"], [[1]], ["c"])]
    go.set()
    assert (jobs[0].result(30), jobs[2].result(30)) == (["A", "B"], ["C"])
    assert isinstance(jobs[1].exception(30), AttributeError)
    assert batches[1] == ["a", "b", [1], "c"]
