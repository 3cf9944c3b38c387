"""Linguists' files: reading them, writing them back, and learning from their corrections."""

import os
import shutil
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import depspectrum
from depspectrum import InputError
from depspectrum.data.formats.lines import placed
from depspectrum.data.morphemes import parts_of
from depspectrum.data.tokeniser.tokeniser import Tokeniser
from depspectrum.models.annotating.documents import Document, Reading
from depspectrum.tasks import GLOSSING, PARSING
from tests.support import interlinear, toy

CASES = Path(__file__).parent / "cases/interlinear"
READABLE = sorted(path.name for path in CASES.iterdir() if path.name != "stray_byte.txt")
GOAT = "mivo:goat lupeta:eat-PST zor:grass"


def read(path, **options):
    return list(Document.at(CASES / path, GLOSSING, (), Reading(Tokeniser(), **options)))


def shown(sentence):
    return " ".join(f"{a}:{b}" for a, b in zip(sentence.forms, sentence.glosses, strict=True))


@pytest.fixture(scope="module")
def glosser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("glosser")
    (folder / "train.txt").write_text(interlinear.corpus(60))
    return depspectrum.train("glosser", folder / "train.txt", None, folder / "model")


@pytest.mark.parametrize(
    ("name", "sentences"),
    {
        "words_in_tx.eaf": [GOAT, "nabu:rain tefi:fall"],
        "pauses_word_times.eaf": ["mivo:goat lupeta:eat-PST zorki:grass=DEF"],
        "phonetic_tx.eaf": [f"{GOAT} /:."],
        "clause_marks.eaf": ["Mivo:goat lupeta:eat-PST zor:grass ki:=DEF"],
        "two_translations.eaf": ["mivo:None lupeta:None zor:None"],
        "morphemes.flextext": ["mivo:goat nalupta:3SG-eat-PST zor pel:hay"],
        "cldf_examples.csv": [f"{GOAT} nabu:rain tefira:fall-PRS sul:now"] * 3,
        "cldf_shifted.csv": ["mivo:goat vu:=DEF lupeta:eat-PST zor:grass"],
        "column_aligned.txt": [
            "mivo:goat lupeta:eat-PST zor:dry grass",
            "nabu:None tefira:fall-PRS sul:last night",
        ],
        "half_glossed.eaf": ["mivora:goat-PL kalu:None lupta:eat-?"],
        "untimed_slots_last.eaf": ["mivora:goats lupta:ate", "kalu:dog gasta:saw"],
        "wrapped_unevenly.txt": ["kalu:None zor:None buba:None mivo:None lupe:None"],
        "byte_aligned.txt": ["ŋɔɔ:dog a:A i:I o:O"],
        "guesses.flextext": ["mivo:goat zor:None"],
        "sigmorphon.txt": [GOAT, "nabu:rain tefira:fall-PRS"],
        "own_tags.csv": [GOAT],
        "sheet.xlsx": [GOAT],
        "tiers.TextGrid": ["mivo:None lupeta:None zor:None"],
    }.items(),
)
def test_words_and_glosses_need_no_option(name, sentences):
    assert list(map(shown, read(name))) == sentences


@pytest.mark.parametrize(
    ("name", "key", "expected"),
    [
        ("words_in_tx.eaf", "text_en", "The goat ate grass."),
        ("pauses_word_times.eaf", "AlignBegin", ("200", "900", "1500")),
        ("pauses_word_times.eaf", "AlignEnd", ("700", "1500", "2000")),
        ("pauses_word_times.eaf", "MSeg", ("mivo", "lupe-ta", "zor=ki")),
        ("pauses_word_times.eaf", "MPos", (None, "v-sfx", "n=clit")),
        ("phonetic_tx.eaf", "transcription", "mivu lupta zor /"),
        ("clause_marks.eaf", "sent_id", "demo_0001"),
        ("clause_marks.eaf", "text_en", "The goat ate the grass."),
        ("two_translations.eaf", "text_en", "The goat ate grass."),
        ("two_translations.eaf", "text_fr", "La chèvre a mangé de l'herbe."),
        ("morphemes.flextext", "MSeg", ("mivo", "na-lup-ta", "zor pel")),
        ("morphemes.flextext", "LEMMA", ("mivo", "lupe", "zor pel")),
        ("morphemes.flextext", "XPOS", ("n", "vt", "n")),
        ("sigmorphon.txt", "text_en", "The goat ate grass."),
        ("own_tags.csv", "UPOS", ("NOUN", "VERB", "NOUN")),
        ("tiers.TextGrid", "sent_timecode", "0, 2000"),
    ],
)
def test_the_rest_comes_through(name, key, expected):
    first = read(name)[0]
    assert (first.comment(key) if key.islower() else first.cells(key)) == expected


def test_a_stray_byte_is_named():
    with pytest.raises(InputError, match=r"stray_byte.txt:3: .* 0xA0"):
        read("stray_byte.txt")


def renamed(write, name, **names):
    text = (CASES / name).read_text(encoding="utf-8")
    for old, new in names.items():
        text = text.replace(f'"{old}@A"', f'"{new}@A"')
    return write(text, name)


def test_tiers_are_found_by_structure_and_named_in_the_log(write, caplog):
    caplog.set_level("INFO")
    path = renamed(write, "phonetic_tx.eaf", ref="no", tx="satz", mot="wort", mb="teil", ge="sinn")
    assert shown(read(path)[0]) == f"{GOAT} /:."
    assert "text from satz, words from wort, morphemes from teil, glosses from sinn" in caplog.text


def test_an_ambiguous_file_lists_its_candidates_and_an_option_decides(write):
    path = renamed(write, "pauses_word_times.eaf", gl="gloss-fra", ps="gloss-deu")
    with pytest.raises(InputError, match=r"gloss-fra and gloss-deu .*--tier glosses=NAME"):
        read(path)
    [found] = read(path, tiers=["glosses=gloss-fra", "tags=gloss-deu"])
    assert (found.glosses[1], found.xpos[1]) == ("eat-PST", "v")
    with pytest.raises(InputError, match="Did you mean 'glosses'"):
        read(path, tiers=["glosse=gloss-fra"])


def test_words_go_by_their_links_and_not_by_their_order_in_the_file(write):
    root = etree.parse(CASES / "phonetic_tx.eaf").getroot()
    for tier in root.iter("TIER"):
        tier[:] = reversed(tier)
    assert list(map(shown, read(write(etree.tostring(root), "a.eaf")))) == [f"{GOAT} /:."]


@pytest.mark.parametrize("name", ["a.eaf", "a.flextext"])
@pytest.mark.parametrize("depth", [1, 12])
def test_entities_are_refused(write, name, depth):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(depth))
    content = f'<?xml version="1.0"?><!DOCTYPE d [<!ENTITY e0 "x">{entities}]><d>&e{depth};</d>'
    with pytest.raises(InputError, match="expand without bound"):
        read(write(content, name))


def test_praats_utf16_and_short_form_are_read(write, tmp_path, glosser):
    from praatio import textgrid

    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("Amina", [(1, 3, 'mivo "ʒor"')], 0, 4))
    grid.addTier(textgrid.IntervalTier("gloss", [(1, 2, "goat"), (2, 3, "grass")], 0, 4))
    grid.addTier(textgrid.IntervalTier("words", [(1, 2, "mivo"), (2, 3, "ʒor")], 0, 4))
    grid.save(str(short := tmp_path / "short.TextGrid"), "short_textgrid", True)
    for path in (short, write(short.read_text("utf-8").encode("utf-16"), "wide.TextGrid")):
        assert list(map(shown, read(path))) == ["mivo:goat ʒor:grass"]
        glosser.parse_file(path, out := path.with_stem(f"{path.stem}2"))
        assert interlinear.contents(out) == interlinear.contents(path)


@given(st.randoms(use_true_random=False))
def test_a_gloss_is_on_its_own_word_or_on_none(rng):
    """The text writes clitics apart or not, and drops or adds a word."""
    words = rng.sample(sorted(interlinear.NOUNS | interlinear.VERBS), 6)
    chunks = list(words)
    for _ in range(rng.randrange(3)):
        place = rng.randrange(len(chunks) - 1)
        chunks[place : place + 2] = rng.choice(
            [[chunks[place]], ["yy", *chunks[place : place + 2]]]
        )
    found, _ = placed(" ".join(chunks), {"words": words, "glosses": [x.upper() for x in words]})
    assert all(x.cells["Gloss"] == x.form.upper() for x in found if x.cells and x.form != "yy")


@pytest.mark.parametrize("name", READABLE)
def test_writing_back_adds_a_models_lines_and_changes_nothing_else(glosser, tmp_path, name):
    once, twice = (tmp_path / f"{each}_{name}" for each in ("once", "twice"))
    glosser.parse_file(CASES / name, once, replace=True, confidence=True)
    glosser.parse_file(once, twice, replace=True, confidence=True)
    assert interlinear.contents(once) == interlinear.contents(CASES / name)
    expected = [(x.morphemes, x.glosses) for x in glosser.parse(CASES / name, replace=True)]
    for out in (once, twice):
        assert [(x.morphemes, x.glosses) for x in GLOSSING.read_parse(out)] == expected
        assert list(map(shown, read(out))) == list(map(shown, read(name)))  # and none is gold
    if name.endswith(".eaf"):
        import pympi

        opened = pympi.Elan.Eaf(str(twice), suppress_version_warning=True)
        tier = next(x for x in opened.get_tier_names() if x.startswith("model_MGloss"))
        assert len(opened.tiers[tier][1]) == sum(len(glosses) for _, glosses in expected)
        assert opened.get_parameters_for_tier(tier)["ANNOTATOR"] == "depspectrum"


UNGLOSSED = {
    "a.eaf": (CASES / "two_translations.eaf").read_text("utf-8"),
    "a.TextGrid": (CASES / "tiers.TextGrid").read_text("utf-8"),
    "a.txt": "\\ref 1\r\n\\tx mivo lupeta zor",
    "a.csv": "id;text\n1;mivo lupeta zor\n",
    "a.flextext": "<document><interlinear-text><phrases><phrase><words>"
    + "".join(
        f'<word><item type="txt" lang="x">{x}</item></word>' for x in ("mivo", "lupeta", "zor")
    )
    + "</words></phrase></phrases></interlinear-text></document>",
}


@pytest.mark.parametrize("name", UNGLOSSED)
def test_a_sentence_is_training_data_once_it_is_corrected_or_accepted(glosser, write, name):
    source = write(UNGLOSSED[name], name)
    glosser.parse_file(source, out := source.with_stem("b"))
    checked = depspectrum.check(out)
    assert (checked.usable, checked.unreviewed) == (0, 1)
    text = out.read_bytes()
    corrected = write(text.replace(b"grass", b"weeds").replace(b"ate weeds", b"ate"), f"c{name}")
    [learnt] = GLOSSING.usable(GLOSSING.read([corrected]), corrected)[0]
    assert (learnt.glosses[::2], learnt.morphemes[::2]) == (("goat", "weeds"), ("mivo", "zor"))
    accepted = write(text.replace(b"machine_tree", b"ok"), f"d{name}")
    assert depspectrum.check(accepted).usable == 1
    glosser.parse_file(corrected, again := source.with_stem("e"), keep=True)
    assert read(again)[0].glosses == learnt.glosses


def test_a_line_that_has_lost_an_item_is_not_read(glosser, write, caplog):
    source = write(UNGLOSSED["a.txt"], "a.txt")
    glosser.parse_file(source, out := source.with_stem("b"))
    [found] = read(write(out.read_text().replace("goat", ""), "c.txt"))
    assert not any(found.glosses)
    assert "model_MGloss has 2 items for the 3 words" in caplog.text


def test_a_score_is_of_the_models_lines_and_not_of_the_gold_beside_them(glosser, write):
    gold = write("\\t mivo zor\n\\g sheep grass\n", "gold.txt")
    glosser.parse_file(gold, out := gold.with_stem("out"))
    assert depspectrum.score(gold, out).word_accuracy == 50
    glosser.parse_file(gold, out, keep=True)
    with pytest.raises(InputError, match="--replace"):
        depspectrum.score(gold, out)


def test_a_clitic_is_no_formula_in_a_spreadsheet(write, tmp_path):
    from openpyxl import Workbook, load_workbook

    train = write("\\t ki zor\n\\m =ki zor\n\\g =DEF grass\n", "train.txt")
    glosser = depspectrum.train("glosser", train, None, tmp_path / "model")
    glosser.parse_file(write("text\nki zor\n", "a.csv"), out := tmp_path / "b.csv")
    assert ", =DEF grass," in out.read_text()
    book = Workbook()
    for row in (["text", "n"], ["ki zor", "=1+1"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    glosser.parse_file(tmp_path / "a.xlsx", out := tmp_path / "b.xlsx")
    kinds = {cell.value: cell.data_type for cell in load_workbook(out).active[2]}
    assert (kinds["=DEF grass"], kinds["=1+1"]) == ("s", "f")


def workbook_with(folder, cell):
    """Excel's own XML for B2, with the results that openpyxl cannot write."""
    from openpyxl import Workbook

    book = Workbook()
    for row in (["text", "gloss", "n"], ["zor", 7, "=1+1"], [], ["mivo", "goat"]):
        book.active.append(row)
    book.save(plain := folder / "plain.xlsx")
    with ZipFile(plain) as source, ZipFile(path := folder / "a.xlsx", "w") as copy:
        for name in source.namelist():
            part = source.read(name).replace(b't="n"><v>7</v>', cell.encode())
            copy.writestr(name, part)
    return path


@pytest.mark.parametrize(("result", "gloss"), [("grass", "grass"), ("", None)])
def test_a_formula_is_read_by_its_result(tmp_path, result, gloss):
    path = workbook_with(tmp_path, f't="str"><f>D9</f><v>{result}</v>')
    assert [each.glosses for each in read(path)] == [(gloss,), ("goat",)]


@pytest.mark.parametrize(
    ("cell", "message"),
    [('t="e"><f>-PL</f><v>#NAME?</v>', "B2 shows #NAME"), ("><f>D9</f><v/>", "B2 has no result")],
)
def test_a_formula_without_a_result_is_no_gloss(tmp_path, cell, message):
    with pytest.raises(InputError, match=message):
        read(workbook_with(tmp_path, cell))


def test_a_folder_comes_back_with_each_file_in_its_format(glosser, tmp_path):
    names = ["sheet.xlsx", "sigmorphon.txt", "words_in_tx.eaf"]
    (folder := tmp_path / "texts").mkdir()
    for name in names:
        shutil.copyfile(CASES / name, folder / name)
    (folder / "speakers.csv").write_text("name,age\nA,30\n")
    assert depspectrum.check(folder).usable == 5
    glosser.parse_file(folder, out := tmp_path / "out")
    assert sorted(path.name for path in out.iterdir()) == names
    assert all(interlinear.contents(out / x) == interlinear.contents(folder / x) for x in names)
    with pytest.raises(InputError, match="only an ELAN file can be written back"):
        glosser.parse_file(folder / "sheet.xlsx", tmp_path / "b.eaf")


def test_a_tree_is_written_back_and_counts_once_it_is_corrected(write, data, tmp_path):
    settings = toy.TINY_LSTM | {"training.epochs": 1}
    train, model = data.part("train"), tmp_path / "model"
    parser = depspectrum.train(
        "annotator_small", train, train.with_stem("dev"), model, settings=settings
    )
    source = write("\\ref 1\n\\tx kalu gasa mina\n", "a.txt")
    parser.parse_file(source, out := tmp_path / "b.txt")
    [tree], [expected] = PARSING.read([out]), parser.parse(source)
    assert (tree.unreviewed, tree.annotation) == (True, expected.annotation)
    [tree] = PARSING.read([write(out.read_text().replace(expected.tags[0], "X", 1), "c.txt")])
    assert (tree.unreviewed, tree.heads) == (False, expected.heads)


REAL = {
    "doreco_beja1238_BEJ_MV_NARR_54_AA_gazelle.eaf": 19,
    "doreco_beja1238_BEJ_MV_NARR_54_AA_gazelle.TextGrid": 19,
    "doreco_komn1238_tci20120817a-02.eaf": 53,
    "BEJ_MV_CONV_01_RICH.EAF": 441,
    "mc_arta_marry.eaf": 21,
    "utterances.csv": 815,
    "apalai.flextext": 61,
    "tuwariToolbox.txt": 7,
    "tuwariInterlinear.xml": 15,
}


def morphemes_with_glosses(path):
    """Straight from the file's own links, without any notion of a sentence."""
    import csv

    if path.suffix == ".csv":
        rows = csv.DictReader(path.read_text("utf-8").splitlines())
        lines = ((row["Analyzed_Word"].split("\t"), row["Gloss"].split("\t")) for row in rows)
        return [pair for line in lines for pair in zip(*line, strict=True)]
    if path.suffix == ".txt":
        rows = [line.split() for line in path.read_text("utf-8").splitlines()]
        lines = (
            [x for row in rows if row[:1] == [mark] for x in row[1:]] for mark in ("\\mb", "\\ge")
        )
        return list(zip(*lines, strict=True))
    root = etree.parse(path.with_suffix(".eaf") if path.suffix == ".TextGrid" else path)
    values = {x.get("ANNOTATION_ID"): x.findtext("*") for x in root.iterfind(".//ANNOTATION/*")}
    tiers = (
        x for x in root.iter("TIER") if x.get("TIER_ID").split("@")[0] in ("gl", "ge", "gloss")
    )
    pairs = [
        (values[x.get("ANNOTATION_REF")], x.findtext("*")) for t in tiers for x in t.iterfind("*/*")
    ]
    return pairs + [
        tuple(x.findtext(f"item[@type='{kind}']") for kind in ("txt", "gls"))
        for x in root.iter("morph")
    ]


def test_any_space_ends_a_toolbox_marker(write):
    text = (CASES / "column_aligned.txt").read_text(encoding="utf-8")
    pasted = write(text.replace(" ", "\N{NO-BREAK SPACE}"), "pasted.txt")
    assert list(map(shown, read(pasted))) == list(map(shown, read("column_aligned.txt")))


@pytest.mark.parametrize("name", REAL)
def test_real_files(glosser, tmp_path, name):
    if not (folder := os.environ.get("DEPSPECTRUM_INTERLINEAR")):
        pytest.skip("set DEPSPECTRUM_INTERLINEAR to a folder of the files in docs/results.md")
    path, out = Path(folder, name), tmp_path / name
    sentences = read(path)
    assert len(sentences) == REAL[name]

    def letters(text):
        return "".join(filter(str.isalnum, text))

    def by_morpheme(pairs):
        cut = ((parts_of(a), parts_of(b), a, b) for a, b in pairs if a and b)
        even = (zip(x, y, strict=True) if len(x) == len(y) else [(a, b)] for x, y, a, b in cut)
        found = ((letters(a), letters(b)) for each in even for a, b in each)
        return Counter(pair for pair in found if pair[1] and pair[0] not in ("p", "0"))

    words = (x for s in sentences for x in zip(s.forms, s.morphemes, s.glosses, strict=True))
    ours = by_morpheme((morphemes or form, glosses) for form, morphemes, glosses in words)
    theirs = by_morpheme(morphemes_with_glosses(path))
    print(f"{name}: {(ours & theirs).total()} of {theirs.total()} glosses")
    assert (theirs - ours).total() <= 0.02 * theirs.total()
    assert not ours - theirs
    glosser.parse_file(path, out, confidence=True)
    assert interlinear.contents(out) == interlinear.contents(path)
    schema = {".eaf": "EAFv3.0.xsd", ".flextext": "FlexInterlinear.xsd"}.get(path.suffix.lower())
    if schema:  # DoReCo's own files have attributes that it does not allow
        check, faults = etree.XMLSchema(file=str(Path(folder, schema))), []
        for each in (path, out):
            check.validate(etree.parse(each))
            faults.append([error.message for error in check.error_log])
        assert faults[1] == faults[0]
