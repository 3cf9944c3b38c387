"""Every record, row and annotation of an input reaches the output, or is counted and named."""

import csv
from pathlib import Path

import pytest

import depspectrum
from depspectrum import InputError
from depspectrum.config.treebanks import Corpus
from depspectrum.data.formats.conllu import read_sentences, write_sentences
from depspectrum.data.treebank import read_corpus
from depspectrum.models.annotating.documents import Document, Reading
from depspectrum.tasks import PARSING
from tests.support import toy

CASES = Path(__file__).parent / "cases/tables"


def read(path, **options):
    return list(Document.at(path, PARSING, (), Reading(**options)))


@pytest.mark.parametrize(
    ("name", "texts", "translation"),
    [
        (
            "quote_all.tsv",
            ["kalu òjò lomba mina .", "sato, dumi gasa .", "rafa tiré paki ."],
            "The dog eats fish",
        ),
        (
            "excel.tsv",
            ['kalu lomba "mina" .', "sato gasa mina .", "kalu, sato gasa ."],
            'He said "hi"',
        ),
        ("quote.csv", ['"kalu" lomba mina .', "sato gasa ."], "said"),
        ("onecol.csv", ["kalu, sato lomba .", "sato gasa ."], None),
        ("toolbox_markers.txt", ["kalu lomba .", "sato gasa .", "mina gasa ."], "one"),
    ],
)
def test_a_file_as_it_was_saved_reads_as_the_clean_one(name, texts, translation):
    sentences = read(CASES / name)
    assert [each.text for each in sentences] == texts
    assert sentences[0].comment("text_en") == translation


TEXTS = ['"kalu" lomba .', "sato, gasa .", '"mina gasa ."', 'a " b', "dumi ."]


@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL, csv.QUOTE_NONE])
def test_tsv_from_any_writer_gives_the_same_text(tmp_path, quoting):
    with (path := tmp_path / "a.tsv").open("w", newline="") as file:
        quote = None if quoting == csv.QUOTE_NONE else '"'
        rows = [("id", "text"), *enumerate(TEXTS)]
        csv.writer(file, delimiter="\t", quoting=quoting, quotechar=quote).writerows(rows)
    assert [each.text for each in read(path)] == TEXTS


def test_a_toolbox_record_without_text_is_named(write, caplog):
    path = write("\\ref 1\n\\tx kalu .\n\\ref 2\n\\nt inaudible\n\\ref 3\n\\tx mina .\n", "a.txt")
    assert len(read(path)) == 2
    assert "left out 1 entries that have no text, at 3" in caplog.text


def test_a_translation_goes_with_the_sentence_that_it_overlaps_or_is_counted(write, caplog):
    sentences = read(CASES / "late_translation.eaf")
    assert [each.comment("text_en") for each in sentences] == ["one", "two, ends a bit late"]
    apart = (CASES / "late_translation.eaf").read_text()
    apart = apart.replace('"t2" TIME_SLOT_REF2="t4"', '"t5" TIME_SLOT_REF2="t6"')
    assert read(write(apart, "a.eaf"))[1].comment("text_en") is None
    assert "go with no sentence: ft (1 of 2)" in caplog.text


def test_of_two_text_tiers_the_user_chooses():
    with pytest.raises(InputError, match="Text and tx"):
        read(CASES / "two_text_tiers.eaf")
    [sentence] = read(CASES / "two_text_tiers.eaf", tiers=["tx"])
    assert sentence.comment("source_text") == "The dog eats."


def test_cells_without_a_heading_come_back(tmp_path):
    [sentence] = read_sentences(CASES / "more_cells_than_headings.conllup")
    write_sentences(out := tmp_path / "a.conllup", [sentence.with_tree((2, 0), ("subj", "root"))])
    assert "\t2\tsubj\t_\t_\tn1\tlink:7\turi=a\n" in out.read_text()


def test_a_quoted_word_is_read_unquoted_and_written_as_it_was():
    [sentence] = read_sentences(CASES / "quoted_word.conllu")
    assert (sentence.forms[2], sentence.lemmas[2], sentence.surface) == ('"', '"', 'kalu lomba "')
    assert str(sentence.with_lemmas(sentence.lemmas)) == (CASES / "quoted_word.conllu").read_text()
    assert depspectrum.check(CASES / "quoted_word.conllu").usable == 1


@pytest.mark.parametrize("kind", ["folder", "zip", "study"])
def test_a_stray_file_does_not_hide_an_export(write, tmp_path, caplog, kind):
    files = {"validated/a": toy.treebank(6), "me/b": toy.treebank(4, 1), "stray": toy.treebank(1)}
    for name, text in files.items():
        write(text, f"export/{name}.conllu")
    path = toy.export(tmp_path / "a.zip", files) if kind == "zip" else tmp_path / "export"
    corpus = Corpus(source={"path": path})
    assert len([*(read_corpus(corpus) if kind == "study" else PARSING.read([path]))]) == 10
    assert "did not read stray.conllu" in caplog.text
