"""Each of our readers as a function of bytes. It may refuse them, but not crash or misread."""

import io
import zipfile
from contextlib import suppress

import numpy as np

import depspectrum
from depspectrum import InputError
from depspectrum.analysis.score_tables import read_score_tables
from depspectrum.annotating.documents import Document
from depspectrum.annotating.uploads import ready_for_upload
from depspectrum.config.treebanks import Text, Vectors
from depspectrum.data.conllu_files import read_blocks, sentence_from_columns, write_sentences
from depspectrum.data.marks import marked
from depspectrum.data.raw_text import lines_of
from depspectrum.data.sentences import FORM
from depspectrum.data.vectors import trim_vectors
from depspectrum.prompting.replies import annotated
from depspectrum.records import Reply
from tests.support import toy

SENTENCE = sentence_from_columns({FORM: ["kalu", "lomba"]}, "", 1)
APART = b"\n====\n"  # between the files of one input


def cells(sentences):
    return [(sentence.forms, sentence.annotation) for sentence in sentences if len(sentence)]


def assert_written_as_they_are(sentences, folder):
    write_sentences(folder / "written.conllu", sentences)
    assert cells(read_blocks(folder / "written.conllu")) == cells(sentences)


def conllu(data, folder):
    """Under a name that leaves open whether it is CoNLL-U or text."""
    (path := folder / "given").write_bytes(data)
    with suppress(InputError):
        result = depspectrum.check(path)
        flaws = (result.untagged, result.partial, result.blank, result.broken, result.unreviewed)
        assert result.usable + sum(flaws) == result.sentences
    try:
        document = list(Document.at(path))
    except InputError:
        return
    sound = [block for block in document if not block.malformed]
    assert_written_as_they_are(sound, folder)
    assert_written_as_they_are([block.in_ten_columns() for block in sound], folder)
    uploads = [marked(s, s.unannotated(True)) for s in ready_for_upload(sound)]
    assert cells(uploads) == cells(sound)
    assert_written_as_they_are([s.with_misc("Key", ["1"] * len(s)) for s in uploads], folder)


def export(data, folder):
    """A zip's own bytes, or else names and contents in turn."""
    if not data.startswith(b"PK"):
        parts = data.split(APART)
        names = (part.decode(errors="replace")[:200] for part in parts[::2])
        data = _zipped({name: text for name, text in zip(names, parts[1::2], strict=False) if name})
    (path := folder / "export.zip").write_bytes(data)
    with suppress(InputError):
        trusting = depspectrum.check(path, trees=["parser"])
        assert trusting.sentences == depspectrum.check(path, unreviewed=True).sentences
        assert trusting.unreviewed == 0
        assert 0 <= depspectrum.score(path, path, trees=["predicted=parser"]).las <= 100


def vectors(data, folder):
    (path := folder / "v.vec").write_bytes(data)
    with suppress(InputError):
        found, coverage = trim_vectors(Vectors(source={"path": path}), [SENTENCE])
        assert found.values.shape == (coverage.rows_kept, coverage.dimension)
        assert np.isfinite(found.values).all()
        found.save(folder / "v.npz")
        assert found.load(folder / "v.npz").words == found.words


def table(data, folder):
    scores, treebanks = folder / "s.csv", folder / "t.csv"
    for path, content in zip((scores, treebanks), data.partition(APART)[::2], strict=True):
        path.write_bytes(content)
    with suppress(InputError):
        list(lines_of(Text(source={"path": scores}, column="model")))
    with suppress(InputError):
        found = read_score_tables(scores, treebanks).scores
        assert found["las"].dropna().between(0, 100).all()
        assert (found["train_sentences"] > 0).all()


def reply(data, folder):
    parsed = annotated(SENTENCE, Reply(text=data.decode(errors="replace")))
    assert parsed.forms == SENTENCE.forms
    assert_written_as_they_are([parsed], folder)


def _zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(f"./{name}"), content)
    return buffer.getvalue()


TREES = toy.treebank(2).replace("s1\n", "s1\n# user_id = me\n# text = a\n").encode()
RANGE = b"1-2\tab" + b"\t_" * 7 + b"\tSpaceAfter=No\n"
SEEDS = {
    conllu: [
        *(TREES, TREES.replace(b"\n1\t", b"\n" + RANGE + b"1\t"), b"kalu lomba .\nmina gasa\n"),
        b"# global.columns = ID FORM HEAD DEPREL X\n1\ta\t0\ttop\tx\n",
        b"kalu\tNOUN\nlomba\tVERB\n\nsato\tNOUN\n",
    ],
    export: [
        APART.join([b"me/a.conllu", TREES, b"parser/a.conllu", TREES]),
        APART.join([b"a.me.conllu", TREES, b"a.last.conllu", TREES]),
        _zipped({"validated/a.conllu": TREES}),
    ],
    vectors: [b"2 2\nkalu 1 2\nb 0.5 -1e-3\n", b"kalu\t1\t2\n", b"1 1\nkalu \0\0\x80\x3f\n"],
    table: [
        b'treebank,model,las,seed\nw,a,80,1\nw,b,"70,5",1'
        + APART
        + b"treebank;train_sentences;mattr\nw;1.000;0,5"
    ],
    reply: [
        b'[{"id":1,"lemma":"a","upos":"X","head":2,"label":"x"},{"id":2,"head":0,"label":"root"}]'
    ],
}
READERS = {reader.__name__: reader for reader in SEEDS}
