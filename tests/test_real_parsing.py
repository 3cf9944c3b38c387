"""Training on, and parsing, files as people really have them."""

import errno
import json
import re
import resource
import shutil
import signal
from itertools import product

import networkx as nx
import numpy as np
import pytest
import torch

import depspectrum
from depspectrum import InputError
from depspectrum.common.file_names import files_under
from depspectrum.data.formats.conllu import read_blocks, read_sentences
from depspectrum.models import folder as model_folder
from depspectrum.tasks.parsing.spanning_trees import best_tree, vote
from tests.support import toy
from tests.test_real_files import HEADER, reordered


@pytest.fixture
def train(data, tiny, tmp_path):
    def run(model="biaffine_small", change=str, out="model", settings=None, **options):
        for part in ("train", "dev", "test"):
            (tmp_path / part).write_text(change(data.part(part).read_text()))
        changes = tiny.get(model, toy.TINY_STANZA) | (settings or {})
        files = tmp_path / "train", tmp_path / "dev", tmp_path / out
        return depspectrum.train(model, *files, settings=changes, **options)

    return run


@pytest.fixture(scope="module")
def folder(data, tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("model")
    apostrophes = out.parent / "apostrophes.conllu"
    apostrophes.write_text(data.part("train").read_text().replace("\tna\t", "\tn'a\t"))
    depspectrum.train("hybrid", apostrophes, data.part("dev"), out, settings=tiny["hybrid"])
    return out


@pytest.fixture(scope="module")
def parser(folder):
    return depspectrum.load(folder)


@pytest.mark.parametrize("model", ["biaffine_small", "stack_pointer_small", "stanza_small"])
@pytest.mark.system
def test_a_renamed_root_trains_to_the_same_parses(train, tmp_path, model):
    def parses(label):
        train(model, lambda text: text.replace("\troot", f"\t{label}"), label)
        parsed = depspectrum.load(tmp_path / label).parse(tmp_path / "test")
        return toy.unmarked("".join(map(str, parsed)))

    assert parses("top") == parses("root").replace("\troot", "\ttop")


@pytest.mark.parametrize(
    "model", ["biaffine_small", "stack_pointer_small", "tree_crf_second_order"]
)
@pytest.mark.system
def test_several_roots_train_and_parse(train, tmp_path, model):
    def prague(text):
        return re.sub(r"\d+\tpunct", "0\tAuxK", re.sub(r"\troot\S*", "\tPred", text))

    with pytest.raises(InputError, match="--roots several"):
        train(model, prague)
    train(model, prague, settings={"training.epochs": 8, "decoder.dropout": 0.1}, roots="several")
    parser = depspectrum.load(tmp_path / "model")
    parsed = parser.parse(tmp_path / "test", confidence=True)
    assert {(s.heads[-1], s.labels[-1], s.heads.count(0)) for s in parsed} == {(0, "AuxK", 2)}
    assert min(float(s.misc("ArcConfidence")[-1]) for s in parsed) > 0.5
    assert vote([parsed[0]] * 3).annotation == parsed[0].annotation
    kept = parser.parse(tmp_path / "test", keep=True)
    assert toy.unmarked("".join(map(str, kept))) == (tmp_path / "test").read_text()


@pytest.mark.parametrize("seed", range(20))
def test_the_best_tree_with_any_number_of_roots_is_that_of_brute_force(seed):
    def is_tree(heads):
        graph = nx.DiGraph((head, word) for word, head in enumerate(heads, start=1))
        return 0 in graph and nx.is_arborescence(graph)

    scores = np.random.default_rng(seed).normal(size=(4, 4))
    trees = filter(is_tree, product(range(4), repeat=3))
    best = max(trees, key=lambda heads: scores[range(1, 4), heads].sum())
    assert tuple(best_tree(scores, several_roots=True)[1:]) == best


def test_other_columns_come_back_unchanged(parser, data, write, tmp_path):
    parser.parse_file(data.part("test"), plain := tmp_path / "plain.conllu")
    given = write(reordered(data.part("test").read_text()), "a.conllup")
    parser.parse_file(given, out := tmp_path / "out.conllup")
    assert out.read_text() == reordered(plain.read_text())
    parser.parse_file(given, out, upload=True)
    assert out.read_text().startswith(HEADER)
    assert depspectrum.check(out).unreviewed == 15
    with pytest.raises(InputError, match="no MISC column"):
        parser.parse_file(given, out, confidence=True)


def test_an_added_text_follows_the_tokens_and_their_spacing(parser, write, tmp_path):
    rows = [("1", "a", "_"), ("2-3", "bc", "SpaceAfter=No"), ("2", "b", "_"), ("3", "c", "_")]
    rows += [("3.1", "null", "_"), ("4", ",", "X=1"), ("5", "d", "SpaceAfter=No"), ("6", ".", "_")]
    text = "".join("\t".join([n, form, *"_______", misc]) + "\n" for n, form, misc in rows)
    parser.parse_file(write(f"# generator = Other\n{text}"), out := tmp_path / "out", upload=True)
    [sentence] = read_sentences(out)
    assert (sentence.text, sentence.comment("generator")) == ("a bc, d.", None)


def test_a_no_break_space_joins_and_a_line_separator_parts(parser, write):
    parsed = parser.parse(write("kalu 10\u00a0000 .\u2028mina \u00a0 gasa .\n", "a.txt"))
    assert [s.forms for s in parsed] == [("kalu", "10\u00a0000", "."), ("mina", "gasa", ".")]
    assert parser.parse(["kalu 10\u202f000"])[0].forms == ("kalu", "10\u202f000")
    with pytest.raises(InputError, match=":1: only no-break spaces"):
        parser.parse(write("kalu\u00a0lomba\u00a0.\n", "a.txt"))


def test_a_broken_sentence_comes_back_as_it_was_and_the_rest_are_completed(
    parser, write, tmp_path, caplog
):
    cycle = [("sato", "NOUN", 2, "subj"), ("gasa", "VERB", 1, "mod"), (".", "PUNCT", "_", "_")]
    short, blank = [("short", "X", 0, "root")], [("kalu", "_", "_", "_"), ("fela", "_", "_", "_")]
    text = toy.conllu(cycle, short, blank).replace("short\t_", "short")
    parser.parse_file(path := write(text), out := tmp_path / "out", keep=True, rank=True)
    before, after = list(read_blocks(path)), sorted(read_blocks(out), key=lambda s: s.sent_id)
    assert [s.lines[-1] for s in after[:2]] == [s.lines[-1] for s in before[:2]]
    assert after[0].annotation == before[0].annotation
    assert toy.is_tree(after[2].heads)
    assert re.search(
        r"sent_id s1\).*cycle.*sent_id s2\).*expected 10.*2 sentences", caplog.text, re.S
    )


@pytest.mark.parametrize("between", ["\t", " "])
def test_a_word_a_line_is_read_as_words_with_their_tags(parser, write, between):
    text = "kalu X\r\nlomba Y\r\n. PUNCT\r\n\r\nsato Z\r\n".replace(" ", between)
    parsed = parser.parse(write(text, "a.txt"), keep=True)
    assert [(s.forms, s.tags) for s in parsed] == [
        (("kalu", "lomba", "."), ("X", "Y", "PUNCT")),
        (("sato",), ("Z",)),
    ]
    assert [len(s) for s in parser.parse(write("kalu\nlomba\n\nsato\n", "a.txt"))] == [2, 1]


@pytest.mark.parametrize(
    ("content", "name", "kind"),
    [
        ('\ufeff<?xml version="1.0"?>\r\n<document/>', "a.txt", "XML"),
        ("<text>\n<s>kalu lomba</s>\n</text>", "a", "XML"),
        ("{\\rtf1\\ansi kalu lomba}", "a.txt", "RTF"),
        ("id,vernacular\n1,kalu lomba .\n", "a.csv", "table"),
        ('id;sentence\r\n1;"kalu ; lomba ."\r\n', "a.txt", "table"),
        ("id\tsentence\na1\tkalu lomba .\n", "a.txt", "table"),
        (b"PK\x03\x04\x14\x00[Content_Types].xml", "a.docx", "Word"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "a", "Word"),
        ('[{"text": "kalu lomba"}]', "a.json", "JSON"),
    ],
)
def test_a_document_is_named_and_never_parsed(parser, write, content, name, kind):
    for read in (parser.parse, depspectrum.check):
        with pytest.raises(InputError, match=f"{name} is .*{kind}"):
            read(write(content, name))


@pytest.mark.parametrize(
    "text",
    ["<laugh> kalu lomba\nmina gasa\n", "kalu , lomba\nmina , gasa\n", "[ kalu ] na\n{ x }\n"],
)
def test_text_that_only_resembles_a_document_is_parsed(parser, write, text):
    assert [" ".join(s.forms) for s in parser.parse(write(text, "a.txt"))] == text.splitlines()


def test_cells_that_are_replaced_are_counted(parser, write, caplog):
    path = write(toy.conllu([("kalu", "X", 2, "subj"), ("gasa", "_", 0, "root")]))
    parser.parse(path, keep=True)
    assert not caplog.text
    parser.parse(path)
    assert re.search("5 filled cells.*--keep", caplog.text)


def test_unseen_characters_are_named_with_their_look_alikes(parser, folder, write, caplog):
    said = """'’' (U+2019) 2 times, where training had "'" (U+0027); 'ß' (U+00DF) 3 times"""
    parser.parse(path := write("kalu n’a n’a ßßß\n", "a.txt"))
    assert said in caplog.text
    [problem] = depspectrum.check(path, model=folder).problems
    assert said in problem.message


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_that_is_missing_or_cut_off_is_named(folder, tmp_path, version):
    names = ("transformer/tokenizer.json", "transformer/model.safetensors", "weights.safetensors")
    for number, (name, is_cut) in enumerate([(names[0], False), *((name, True) for name in names)]):
        copy = shutil.copytree(folder, tmp_path / str(number))
        as_version(copy, version)
        content = (copy / name).read_bytes()
        (copy / name).unlink()
        if is_cut:
            (copy / name).write_bytes(content[: len(content) // 2])
        with pytest.raises(InputError, match=f"{name} is (missing|cut off|damaged)"):
            depspectrum.load(copy)


def as_version(folder, version):
    if version == 1:
        record = json.loads((folder / "parser.json").read_text())
        old = {"format_version": 1, "settings": record["settings"]}
        old["calibration"] = record["calibrations"]["ArcConfidence"]
        (folder / "parser.json").write_text(json.dumps(old))
        (folder / "tokeniser.json").unlink()


@pytest.mark.parametrize("version", [1, 2])
def test_training_again_replaces_only_the_models_own_files(train, folder, write, tmp_path, version):
    as_version(shutil.copytree(folder, tmp_path / "model"), version)
    if version == 1:  # which had none
        (tmp_path / "model/model_card.md").unlink()
    (tmp_path / "model/.written.json").unlink()
    names = ("examples.conllu", "stanza/parser.pt", "transformer/notes.txt")
    mine = [write("mine", f"model/{name}") for name in names]
    train(force=True)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert files_under(tmp_path / "model/transformer") == mine[2:]
    assert depspectrum.load(tmp_path / "model").parse(tmp_path / "test")


@pytest.mark.parametrize(
    "name", ["vocabulary.json", "tokeniser.json", "history.csv", "run.json", "parser.json"]
)
def test_a_users_file_in_a_models_place_is_refused_before_training(train, write, name, caplog):
    caplog.set_level("INFO")
    mine = write("mine", f"model/{name}")
    with pytest.raises(InputError, match=f"{name} (is not a|was not written)"):
        train()
    assert (mine.read_text(), "epoch" in caplog.text) == ("mine", False)


def test_a_kill_while_a_model_is_replaced_is_mended_by_the_next_training(
    train, monkeypatch, tmp_path
):
    def killed(folder):
        if folder.incoming.exists():
            folder.record.unlink()
            raise KeyboardInterrupt

    train()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(model_folder, "_finish_saving", killed)
        train(seed=2)
    train(seed=2)
    assert {path.name for path in (tmp_path / "model").glob(".*")} <= {".lock", ".written.json"}


@pytest.mark.parametrize(("model", "seconds"), [("hybrid", 120), ("biaffine_small", 0)])
def test_a_full_disk_is_one_error_that_names_the_place(train, write, tmp_path, model, seconds):
    options = {"configfile": write(f"checkpoint_seconds: {seconds}", "c.yaml")}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (25_000, limits[1]))
    try:
        with pytest.raises(OSError, match=str(tmp_path / "model")) as failed:
            train(model, **options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert failed.value.errno == errno.EFBIG
    assert {path.name for path in files_under(tmp_path / "model")} <= {
        ".lock",
        ".written.json",
        "history.csv",
    }


@pytest.mark.parametrize("name", ["checkpoint.pt", "checkpoint.files/notes.txt"])
def test_a_checkpoint_of_the_users_own_is_not_taken_for_ours(train, tmp_path, name):
    (path := tmp_path / "model" / name).parent.mkdir(parents=True)
    torch.save({"state_dict": {}, "timestamp": 1}, path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="is not a run's"):
        train()
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + toy.treebank(1, 9),
        lambda text: text.replace("\t_\t", "\tlemma\t", 1),
        lambda text: text.replace("\t_\n", "\tGloss=dog\n", 1),
        lambda text: text.replace("\t_\t", "\t", 1),
    ],
    ids=["sentence", "lemma", "gloss", "lost column"],
)
def test_parsing_again_keeps_what_was_added_to_the_output(parser, tmp_path, edit):
    toy.export(export := tmp_path / "export.zip", {"validated/story": toy.treebank(4)})
    parser.parse_file(export, tmp_path / "up", confidence=True)
    parser.parse_file(export, tmp_path / "up")
    (file := tmp_path / "up/story.conllu").write_text(edited := edit(file.read_text()))
    with pytest.raises(InputError, match="would be lost"):
        parser.parse_file(export, tmp_path / "up")
    assert file.read_text() == edited
