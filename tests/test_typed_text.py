"""Running text as people type it. The files in cases/text/ are made up."""

import re
from functools import cache
from pathlib import Path
from unittest.mock import Mock

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import depspectrum
from depspectrum.data.characters import Alphabet, visible
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.plain_text import split_words
from depspectrum.data.formats.registry import CONLLU
from depspectrum.data.lint import with_lint
from depspectrum.data.raw_text import is_wrapped
from depspectrum.data.sentences import FEATS, LEMMA
from depspectrum.data.tokeniser.learning import learn_tokeniser
from depspectrum.data.tokeniser.running_text import sentences_of_file, sentences_of_text
from depspectrum.models.annotating import documents
from depspectrum.models.networks.inputs.lexicon import Lexicon
from depspectrum.tasks import PARSING
from tests.test_tokeniser import given_back, learnt, sentence, split

CASES = Path(__file__).parent / "cases" / "text"


@cache
def treebank(name):
    return list(read_sentences(CASES / f"{name}.conllu"))


@cache
def tokeniser(name):
    return learn_tokeniser(treebank(name))


def words(sentences):
    return [" ".join(visible(form).replace(" ", "~") for form in each.forms) for each in sentences]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("toy_mark", ["Orba tavi ha anta ."] * 2),
        ("toy_apostrophe", ["L' orba tavi anta .", "L’ orba tavi anta ."]),
        ("toy_url", ["Orba tavi https://example.org/my-first-page , first-last@example.org ."]),
        ("toy_spaced", ["Orba tavi ko~ran .", "Orba tavi ko~ran .", "Orba tavi bel~mo~dun ."]),
        ("toy_abbreviation", ["Orba tavi , e.g . anta meno ulve ."]),
        (
            "quotes",
            [
                *("Yaa cêe “ Taa zoo . ”", "Sun tàfi .", "( Taa zoo . )", "Sun tàfi ."),
                *('Yaa cêe " Taa zoo ? "', "Sun tàfi ."),
            ],
        ),
        (
            "invisible",
            ["Yaa zoo .", "Taa tàfi .", "Yaa zoo .", "Yaa zoo .", "Taa tàfi 1\u00a0000 ."],
        ),
        ("unspaced_wrapped", ["老師 喜歡 音樂 。"]),
        (
            "unspaced_stops",
            [
                *("老師 喜歡 音樂 ！", "學生 需要 電腦 ？", "朋友 看見 火車 。"),
                *("「 老師 喜歡 音樂 。 」", "學生 需要 電腦 。"),
            ],
        ),
    ],
)
def test_each_case_gives_its_words_and_keeps_its_text(name, expected):
    own, path = tokeniser("unspaced" if "unspaced" in name else "toy"), CASES / f"{name}.txt"
    found = list(sentences_of_file(path, own, at_lines=False))
    assert words(found) == expected
    assert given_back(found) == path.read_text(encoding="utf-8")


def test_addresses_and_names_stay_whole_in_an_unspaced_script():
    found = sentences_of_file(CASES / "unspaced_latin.txt", tokeniser("unspaced"), False)
    forms = [form for each in found for form in each.forms]
    assert {"https://example.org/news/page1", "iPhone", "Nokia"} <= set(forms)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(www.example.org/a_(b)).", "( www.example.org/a_(b) ) ."),
        ("“http://example.org/?q=1,2”,", "“ http://example.org/?q=1,2 ” ,"),
        ("<ha.anta+x@mail.example.org>", "< ha.anta+x@mail.example.org >"),
        ("Orba approx. tavi. anta meno.", "Orba approx . tavi .|anta meno ."),
        ("“Orba?” tavi anta.", "“ Orba ? ” tavi anta ."),
        ("Orba tavi! «Anta meno!» Ulve.", "Orba tavi !|« Anta meno ! »|Ulve ."),
    ],
)
def test_further_cases(text, expected):
    assert "|".join(words(sentences_of_text(text, tokeniser("toy"), False))) == expected


@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/@51.5,-0.12,15z",
        "https://example.org/a,%20(b%20c)#:~:text=d",
        "https://example.org/O'Brien?a[]=1",
        "o'brien@example.org",
    ],
)
def test_an_address_keeps_its_own_signs_and_no_others(address):
    tokens = tokeniser("toy").tokens(f"('{address}').")
    assert [token.form for token in tokens] == ["(", "'", address, "'", ")", "."]


def test_a_decimal_point_cuts_nothing_in_an_unspaced_script():
    [found] = sentences_of_text("老師喜歡3.5音樂。", tokeniser("unspaced"), False)
    assert "3.5" in found.forms


def test_a_long_wrapped_text_has_the_words_of_the_unwrapped_one():
    plain = "老師喜歡音樂。" * 250
    wrapped = "\n".join(plain[start : start + 4] for start in range(0, len(plain), 4))
    before, after = (sentences_of_text(x, tokeniser("unspaced"), False) for x in (plain, wrapped))
    assert words(after) == words(before)


def test_an_emoji_is_one_token():
    text = (CASES / "emoji.txt").read_text(encoding="utf-8")
    assert [token.form for token in tokeniser("toy").tokens(text)] == text.split()


def test_a_line_break_parts_words_if_each_line_is_a_sentence():
    assert split("老師喜\n歡音樂", tokeniser("unspaced"), lines=True)[0].endswith("喜")
    assert split("ko\nran", tokeniser("toy"), lines=True) == ["ko", "ran"]


def test_wrapped_lines_of_an_unspaced_script_are_noticed():
    assert is_wrapped(["老師喜", "歡音樂。學", "生需要電腦。朋", "友看見火車。"])
    assert not is_wrapped(["老師喜歡音樂。", "學生需要電腦。"])


def test_an_invisible_character_is_no_word_of_tokenised_text():
    assert split_words("Yaa \u200b zoo") == ["Yaa", "zoo"]


SPACED = [
    "L'orba",
    "haanta",
    "ko ran",
    "bel mo dun",
    '"Anta',
    'tavi."',
    "ilmo-orba,",
    "meno.",
    "👩‍🌾",
]
UNSPACED = ["老師", "喜歡", "音樂", "蘋果", "花", "。", "！", "「", "」"]


@settings(max_examples=200)
@given(st.data(), st.sampled_from([("toy", SPACED, " "), ("unspaced", UNSPACED, "")]))
def test_wrapping_curly_quotes_and_invisible_marks_change_no_word(data, language):
    name, pieces, space = language
    plain = space.join(data.draw(st.lists(st.sampled_from(pieces), min_size=1, max_size=12)))
    ways = {"'": "'’", '"': '"“”', " ": [" ", "\n", "\r\n", "  ", " \u200b ", " \u3164 "]}
    marks = ["", "", "\u200f", "\u00ad", "\u200b", "\ufeff", "\u3164"]
    typed = "".join(
        data.draw(st.sampled_from(ways.get(letter, [letter])))
        + data.draw(st.sampled_from(marks))
        + ("" if space else data.draw(st.sampled_from(["", "\n"])))
        for letter in regex.findall(r"\X", plain)
    )
    before, after = (list(sentences_of_text(x, tokeniser(name), False)) for x in (plain, typed))
    straight = re.sub("[“”]", '"', " ".join(words(after))).replace("’", "'")
    assert straight == " ".join(words(before))
    assert given_back(after) == typed


@settings(max_examples=200)
@given(
    st.text("ak老.!🏽👍🇳🇬\u200d\u0301\u094dकि\ufe0f1", max_size=12),
    st.sampled_from(["toy", "unspaced"]),
)
def test_no_token_ends_inside_a_grapheme_cluster(text, name):
    ends = {found.end() for found in regex.finditer(r"\X", text)}
    place = 0
    for token in tokeniser(name).tokens(text):
        place += len(token.form)
        assert place in ends


def test_look_alikes_stay_apart_only_if_the_treebank_tells_them_apart():
    mixed = learnt("l'|orba tavi", "l'|anta tavi", "l’|ulve tavi")
    apart = learnt("ʼyan '|orba|' tavi", "saʼa '|anta|' tavi")
    assert ("’" in mixed.characters, "ʼ" in apart.characters) == (False, True)


def test_a_word_of_another_script_is_not_respelt():
    alphabet = Alphabet("acopx'")
    assert [alphabet.read(x) for x in ("c\u043ep’a\u200f", "Москва’")] == ["cop'a", "Москва'"]


def test_one_faulty_range_is_named_and_not_learnt():
    sentences = list(map(sentence, ["zaki ki=deboo+nan|.", "au=à+le mina|.", "sato du=de+le|."]))
    assert split("ki au du", learn_tokeniser(sentences)) == ["ki à+le de+le"]
    problems = with_lint(PARSING.check(sentences, False, "mask", "one")[1], sentences).problems
    [faulty] = (each for each in problems if each.kind == "faulty_range")
    assert "'ki' looks nothing like its words, deboo + nan" in faulty.message


@pytest.mark.parametrize(
    ("form", "lemma"), [("İlmo", "ilmo"), ("Irsa", "ırsa"), ("IRSALAR", "ırsa"), ("İpek", "ipek")]
)
def test_casing_is_the_treebanks(form, lemma):
    cells, _ = Lexicon.collect(LEMMA, treebank("toy"), True).candidates(form, None)
    assert lemma in cells
    assert not any("\u0307" in cell for cell in cells)


def test_a_plain_i_stays_dotted_where_the_lemmas_say_so():
    english = sentence("It kıyma").with_lemmas(["it", "kıyma"])
    assert Lexicon.collect(LEMMA, [english], True).candidates("Ice", None)[0] == ["ice", "Ice"]


def test_a_typo_teaches_nothing():
    lemmas, features = (Lexicon.collect(x, treebank("toy"), True) for x in (LEMMA, FEATS))
    assert "sun" in lemmas.candidates("sun", None)[0]
    assert "flower" not in " ".join([*lemmas.rows, *lemmas.by_form])
    assert not features.slots


def test_the_network_reads_typed_text_as_it_reads_clean_text(tmp_path):
    toy, changes = CASES / "toy.conllu", {"training.epochs": 2, "training.min_batches": 2}
    parser = depspectrum.train(
        "annotator_small", toy, None, tmp_path / "model", settings=changes, calibration=False
    )
    clean, typed = (parser.parse_text(x)[0] for x in ("L'orba tavi.", "L’orba ta\u00advi\u200f."))
    assert typed.forms == ("L’", "orba", "ta\u00advi\u200f", ".")
    assert (typed.annotation, typed.lemmas) == (clean.annotation, ("le", "orba", "tavi", "."))
    assert "\u03b1" in parser.parse_text("Orba t\u03b1vo.")[0].lemmas[1]


@pytest.mark.parametrize(("held_words", "readings"), [(100_000, 2), (10, 3)])
def test_a_short_document_is_tokenised_once_and_a_long_one_is_never_held(
    monkeypatch, held_words, readings
):
    monkeypatch.setattr(documents, "_HELD_WORDS", held_words)
    read = Mock(return_value=treebank("toy"))
    document = documents.Document(
        InputFile(CASES / "toy.conllu"), PARSING, CONLLU, read, PARSING.read_options
    )
    next(iter(document))  # a pass that is given up must not count as the whole
    assert list(document) == list(document) == treebank("toy")
    assert read.call_count == readings
