"""Sentences from a table, ELAN, FLEx and Toolbox, with all that their files say about them."""

import pytest

from depspectrum import InputError
from depspectrum.data.formats.conllu import read_sentences
from depspectrum.data.tokeniser.learning import learn_tokeniser
from depspectrum.data.tokeniser.tokeniser import Tokeniser
from depspectrum.models.annotating.documents import Document, Reading
from depspectrum.tasks import PARSING


def aligned(number, start, end, value):
    return (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{number}" TIME_SLOT_REF1="t{start}" '
        f'TIME_SLOT_REF2="t{end}"><ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
    )


def tier(name, parent, *annotations):
    inner = "".join(
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{number}" ANNOTATION_REF="{above}">'
        f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
        for number, above, value in annotations
    )
    return f'<TIER TIER_ID="{name}" PARENT_REF="{parent}">{inner}</TIER>'


WORDS = ("Kalu", "lomba", ",", "minata", ".")
ELAN = "".join(
    [
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT>',
        '<HEADER><MEDIA_DESCRIPTOR MEDIA_URL="a.wav"/></HEADER><TIME_ORDER>',
        *(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}"/>' for n in (627, 1760, 2000, 2500)),
        f'</TIME_ORDER><TIER TIER_ID="tx@B">{aligned("b", 2000, 2500, "sato &amp; vi")}</TIER>',
        f'<TIER TIER_ID="ref@A" PARTICIPANT="A">{aligned("r", 627, 1760, "story 1")}</TIER>',
        tier("tx@A", "ref@A", ("x", "r", "Kalu lomba,\n minata.")),
        tier("ft@A", "ref@A", ("f", "r", "It chases the cat.")),
        tier("mot@A", "tx@A", *((f"w{n}", "x", x) for n, x in zip("12435", WORDS, strict=True))),
        tier(
            "mb@A",
            "mot@A",
            ("m1", "w1", "kalu"),
            ("m2", "w2", "lomba"),
            ("m3", "w3", "mina"),
            ("m4", "w3", "-ta"),
        ),
        tier(
            "ge@A",
            "mb@A",
            ("g1", "m1", "dog"),
            ("g2", "m2", "chase"),
            ("g3", "m3", "cat"),
            ("g4", "m4", "-ACC"),
        ),
        "</ANNOTATION_DOCUMENT>",
    ]
)
FLEX = """<?xml version="1.0" encoding="utf-8"?>
<document version="2"><interlinear-text><item type="title" lang="en">story</item>
<paragraphs><paragraph><phrases>
<phrase begin-time-offset="627" end-time-offset="1760" speaker="A" media-file="m">
<item type="segnum" lang="en">1</item><words>
<word><item type="txt" lang="x">Kalu</item><item type="gls" lang="en">dog</item></word>
<word><item type="txt" lang="x">lomba</item><item type="gls" lang="en">chase</item></word>
<word><item type="punct" lang="x">,</item></word>
<word><item type="txt" lang="x">minata</item><morphemes>
<morph><item type="txt" lang="x">mina</item><item type="gls" lang="en">cat</item></morph>
<morph><item type="txt" lang="x">-ta</item><item type="gls" lang="en">ACC</item></morph>
</morphemes></word><word><item type="punct" lang="x">.</item></word></words>
<item type="gls" lang="en">It chases the cat.</item><item type="gls" lang="fr">Il le chasse.</item>
</phrase></phrases></paragraph></paragraphs>
<media-files><media guid="m" location="a.wav"/></media-files></interlinear-text></document>"""
TOOLBOX = r"""\_sh v3.0  400  Text
\id A story

\ref story 1
\ELANBegin 0.627
\ELANEnd 1.760
\ELANParticipant A
\tx Kalu lomba,
\ge dog  chase

\tx minata.
\ge cat  -ACC
\ft It chases
the cat.
"""
TABLE = """My texts;;;;
ID;Speaker;Sentence;Gloss;Translation
story 1;A;"Kalu lomba,
minata.";dog chase cat-ACC;It chases the cat.
;;;;
"""


@pytest.fixture
def read(write):
    def sentences(content, name, **options):
        return list(Document.at(write(content, name), PARSING, (), Reading(Tokeniser(), **options)))

    return sentences


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("content", "name"),
    [(ELAN, "a.eaf"), (FLEX, "a.flextext"), (TOOLBOX, "a.txt"), (TABLE, "a.csv")],
    ids=["elan", "flex", "toolbox", "table"],
)
def test_one_sentence_comes_through_alike(read, content, name, save):
    found, *_ = read(save(content), name, column="sentence" if name == "a.csv" else None)
    assert (found.forms, found.text) == (
        ("Kalu", "lomba", ",", "minata", "."),
        "Kalu lomba, minata.",
    )
    assert found.cells("Gloss") == ("dog", "chase", None, "cat-ACC", None)
    assert found.sent_id in ("story_1", "story-1")
    assert (found.comment("speaker_id"), found.comment("text_en")) == ("A", "It chases the cat.")
    if name != "a.csv":
        assert found.comment("sent_timecode") == "627, 1760"
        assert (found.misc("AlignBegin")[0], found.misc("AlignEnd")[-1]) == ("627", "1760")
    assert found.comment("sound_url") == ("a.wav" if content[0] == "<" else None)
    assert found.comment("text_fr") == ("Il le chasse." if content is FLEX else None)


def test_a_tier_is_taken_for_every_speaker_or_for_one(read):
    assert [each.comment("speaker_id") for each in read(ELAN, "a.eaf", tiers=["tx"])] == ["A", "B"]
    assert [each.text for each in read(ELAN, "a.eaf", tiers=["tx@B"])] == ["sato & vi"]


def test_glosses_that_fit_no_word_are_kept_in_a_comment(read, caplog):
    [toolbox] = read(TOOLBOX.replace("dog  chase", "dog"), "a.txt")
    assert (any(toolbox.cells("Gloss")), toolbox.comment("glosses")) == (False, "dog cat -ACC")
    assert "the glosses of 1 sentence do not match" in caplog.text


@pytest.mark.parametrize(
    ("line", "glosses"),
    [("if 2SG go", ("if", "2SG", "go", None)), ("if 2SG go away", (None,) * 4)],
)
def test_a_line_may_have_a_gloss_for_each_token(write, line, glosses):
    text = "# text = n'i taa.\n1\tn'" + "\t_" * 7 + "\tSpaceAfter=No\n2\ti" + "\t_" * 8
    text += "\n3\ttaa" + "\t_" * 7 + "\tSpaceAfter=No\n4\t." + "\t_" * 8
    tokeniser = learn_tokeniser(list(read_sentences(write(text))) * 9)
    [found] = Document.at(
        write(f"Text,Gloss\nn'i taa.,{line}\n", "a.csv"), PARSING, (), Reading(tokeniser)
    )
    assert (found.forms, found.cells("Gloss")) == (("n'", "i", "taa", "."), glosses)


def test_a_heading_cannot_pass_a_tree_off_as_a_persons(read):
    [found] = read("s\tuser_id\ttext\nkalu gasa\tme\tx\n", "a.tsv", column="s")
    assert (found.comment("user_id"), found.comment("source_user_id")) == (None, "me")
    assert found.text == "kalu gasa"


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        (ELAN.replace("ft@", "text@"), "a.eaf", {}, "text and tx may each have the text"),
        (ELAN, "a.eaf", {"tiers": ["txt"]}, "Did you mean 'tx'"),
        (ELAN[:-9], "a.eaf", {}, "damaged.*line"),
        (TOOLBOX.replace("\\tx", "\\ph"), "a.txt", {}, "--tier"),
        (TABLE.replace("Sentence", "Satz"), "a.csv", {}, "--column"),
        (TABLE, "a.csv", {"column": "Sentense"}, "Did you mean 'Sentence'"),
        (b"PK\x03\x04[Content_Types].xml", "a.xlsx", {"column": "s"}, "Save it as CSV"),
        ("kalu gasa.", "a.txt", {"tiers": ["tx"]}, "no tiers"),
        ("1\tkalu" + "\t_" * 8, "a.txt", {"raw": True}, "not running text"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused_with_its_mend(read, content, name, options, message):
    with pytest.raises(InputError, match=message):
        read(content, name, **options)


def elan(slots, *tiers):
    times = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{n}" {"" if n % 100 else f"TIME_VALUE={str(n)!r}"}/>'
        for n in slots
    )
    inside = f"<TIME_ORDER>{times}</TIME_ORDER>{''.join(tiers)}"
    return f'<?xml version="1.0"?><ANNOTATION_DOCUMENT>{inside}</ANNOTATION_DOCUMENT>'


def test_sentences_under_one_story_keep_their_own_ids_translations_and_words(read, caplog):
    content = elan(
        (100, 101, 200, 300),
        f'<TIER TIER_ID="story">{aligned("s", 100, 300, "Dogs")}</TIER>',
        '<TIER TIER_ID="tx" PARENT_REF="story">',
        aligned("a", 100, 200, "kalu gasa") + aligned("b", 200, 300, "vi") + "</TIER>",
        tier("A_phrase-segnum-en", "tx", ("r1", "a", "1"), ("r2", "b", "2")),
        f'<TIER TIER_ID="ft">{aligned("f", 200, 300, "Big.")}</TIER>',
        '<TIER TIER_ID="words" PARENT_REF="tx">',
        aligned("w1", 100, 101, "kalu") + aligned("w2", 101, 200, "gasa") + "</TIER>",
        tier("A_word-gls-en", "words", ("g1", "w1", "dog"), ("g2", "w2", "sleep")),
        f'<TIER TIER_ID="noise">{aligned("n", 100, 300, "rain")}</TIER>',
    )
    first, second = read(content, "a.eaf")
    assert (first.sent_id, first.cells("Gloss"), first.comment("text_en")) == (
        "1",
        ("dog", "sleep"),
        None,
    )
    assert (second.sent_id, second.comment("text_en"), second.comment("story")) == (
        "2",
        "Big.",
        "Dogs",
    )
    assert "go with no sentence: noise (1 of 1)" in caplog.text


def test_toolbox_has_any_record_marker_and_times_as_a_clock_shows_them(read):
    record = (
        TOOLBOX.partition("story\n\n")[2].replace("\\ref", "\\rf").replace("0.627", "00:01:00.5")
    )
    found = read(
        f"\\id A story\n{record}{record.replace('story 1', 'two').replace('dog', '***')}", "a.txt"
    )
    assert [(each.comment("rf"), each.cells("Gloss")[0]) for each in found] == [
        ("story 1", "dog"),
        ("two", None),
    ]
    assert found[0].comment("sent_timecode") == "60500, 1760"


def test_headings_stay_apart_and_keep_their_marks(read):
    [found] = read("s,translation,english,अनुवाद\nkalu,a,b,c\n", "a.csv", column="s")
    assert found.lines[1:4] == ("# text_en = a", "# english = b", "# अनुवाद = c")


def test_with_raw_the_model_finds_the_words_and_the_glosses_become_a_comment(read):
    [found] = read(FLEX.replace(">Kalu<", ">Ka lu<"), "a.flextext", raw=True)
    assert (found.forms[:2], any(found.glosses)) == (("Ka", "lu"), False)
    assert found.comment("gloss") == "dog chase _ cat-ACC _"
