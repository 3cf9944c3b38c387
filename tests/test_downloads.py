import hashlib
import shutil

import pytest

from depspectrum import InputError
from depspectrum.config.sources import Source
from depspectrum.data import downloads
from depspectrum.files import files_under
from depspectrum.paths import DownloadFolder
from depspectrum.records import Receipt
from tests.support.commands import depspectrum, refusal
from tests.support.server import COMMIT, archive

CONTENT = "some text\n" * 100


@pytest.fixture
def folder(tmp_path):
    return DownloadFolder(tmp_path / "downloads" / "key")


@pytest.fixture
def fetch(folder, monkeypatch):
    monkeypatch.setattr(downloads, "RETRY_WAITS", (0, 0))

    def run(url, **source):
        downloads.download(Source(url=url, **source), "data", folder)
        return {str(p.relative_to(folder.files)): p.read_text() for p in files_under(folder.files)}

    return run


@pytest.mark.parametrize("kind", ["zip", "tgz"])
def test_an_archive_is_unpacked_without_its_top_folder(server, fetch, kind):
    url = server.add(f"/bank.{kind}", archive(kind, {"top/a.conllu": "a", "top/old/b.conllu": "b"}))
    assert fetch(url) == {"a.conllu": "a", "old/b.conllu": "b"}


def test_a_zenodo_record_brings_all_its_files(server, fetch):
    url = server.add_record(7, {"v.bin": "model", "more.zip": archive("zip", {"v.npy": "rows"})})
    assert fetch(url) == {"v.bin": "model", "v.npy": "rows"}


@pytest.mark.parametrize("faults", [["cut"], [503, "cut"]], ids=str)
def test_a_passing_fault_is_retried(server, fetch, faults):
    server.faults["/f.txt"] = list(faults)
    assert fetch(server.add("/f.txt", CONTENT)) == {"f.txt": CONTENT}
    assert len(server.requests) == len(faults) + 1


@pytest.mark.parametrize(
    ("name", "content", "faults", "source", "message"),
    [
        ("f.txt", CONTENT, ["cut"] * 3, {}, "could not download"),
        ("f.txt", CONTENT, [404], {}, "404"),
        ("f.txt", CONTENT, [], {"sha256": "0" * 64}, "has SHA-256"),
        ("f.tgz", archive("tgz", {"a": "a", "../../../b": "b"}), [], {}, "outside the archive"),
        ("f.zip", archive("zip", {"a": "a", "../../../b": "b"}), [], {}, "outside the archive"),
        ("f.tgz", "<html>Sign in</html>", [], {}, "could not unpack"),
    ],
    ids=["cut off", "404", "checksum", "tar escape", "zip escape", "not an archive"],
)
def test_a_failed_download_leaves_no_file(
    server, fetch, tmp_path, name, content, faults, source, message
):
    server.faults[f"/{name}"] = list(faults)
    with pytest.raises(InputError, match=message):
        fetch(server.add(f"/{name}", content), **source)
    assert files_under(tmp_path) == []


def test_later_downloads_are_held_to_the_first(server, fetch, folder):
    url = server.add("/f.txt", CONTENT)
    fetch(url)
    assert Receipt.read(folder.receipt).sha256 == hashlib.sha256(CONTENT.encode()).hexdigest()
    folder.receipt.unlink()  # as a forced rerun does
    fetch(url)
    assert len(server.requests) == 1
    shutil.rmtree(folder.files)
    with pytest.raises(InputError, match="has SHA-256"):
        fetch(server.add("/f.txt", "something else"))


def test_an_encoder_brings_one_copy_of_its_weights(server, folder, tmp_path):
    wanted = ["config.json", "model.safetensors", "tokenizer.json"]
    names = [*wanted, "pytorch_model.bin", "tf_model.h5", "onnx/config.json"]
    server.add_repository("model", "lab/encoder", {name: name.encode() for name in names})
    step = ("step", "download", "--content", "encoder", "--out", folder.receipt, "--source")
    hub = server.as_hub(tmp_path / "home")
    assert "could not fetch lab/absent" in refusal(*step, '{"hub": "lab/absent"}', env=hub)
    assert not folder.files.exists()
    depspectrum(*step, '{"hub": "lab/encoder"}', env=hub)
    assert sorted(path.name for path in folder.files.glob("[!.]*")) == wanted
    assert Receipt.read(folder.receipt).revision == COMMIT
