"""The glosser, its task, and the annotators' use of both."""

import pytest

import depspectrum
from depspectrum import InputError
from depspectrum.data.formats.conllu import sentence_from_columns, write_sentences
from depspectrum.data.formats.lexicons import read_lexicon
from depspectrum.tasks import GLOSSING
from tests.support import commands, interlinear, toy

NEW = ("lupta", "mivora")


def train(folder, text, model="glosser", **options):
    (file := folder / "train.txt").write_text(text)
    return depspectrum.train(model, file, None, folder / "model", **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("glosser"), interlinear.corpus(80, leave_out=NEW))
    return folder


@pytest.fixture(scope="module")
def glosser(folder):
    return depspectrum.load(folder / "model")


def test_a_new_word_gets_the_underlying_forms_of_known_morphemes(glosser):
    [found] = glosser.parse(["Mivora lupta zorki"])
    assert found.morphemes == ("mivo-ra", "lupe-ta", "zor=ki")
    assert found.glosses == ("goat-PL", "eat-PST", "grass=DEF")


def test_context_decides_between_homonyms(glosser):
    [found] = glosser.parse(["kalu ne gasra pelki ne"])
    assert found.glosses == ("dog", "NEG", "see-PRS", "hay=DEF", "Q")


def test_an_unknown_stem_is_marked_and_so_is_a_guess_from_the_translation(glosser, write):
    [found] = glosser.parse(["kalu gasta bubaki"], confidence=True)
    assert (found.morphemes[2], found.glosses[2]) == ("buba=ki", "?=DEF")
    assert [float(x) > 0.5 for x in found.misc("GlossConfidence")] == [True, True, False]
    [found] = glosser.parse(write("\\t kalu gasta bubaki\n\\l The dog see the moon.\n", "a.txt"))
    assert found.glosses[2] == "?moon=DEF"


def test_a_guess_that_nobody_confirmed_is_not_learnt(tmp_path):
    text = interlinear.corpus(30) + "\n\\t kalu bubaki\n\\m kalu buba=ki\n\\g dog ?moon=DEF\n"
    assert train(tmp_path, text).parse(["bubaki"])[0].glosses == ("?=DEF",)


def test_morphemes_are_found_where_only_glosses_are_written(tmp_path):
    glosser = train(tmp_path, interlinear.corpus(80, leave_out=NEW, lines="tg"))
    assert glosser.parse(["mivora lupta"])[0].glosses == ("goat-PL", "eat-PST")


def test_a_persons_cells_are_kept_and_their_cut_is_glossed(glosser, write):
    text = "\\t kalu gasta zorki\n\\g hound ?\n\n\\t x\n\\g y\n".replace("hound ?", "hound *** ***")
    assert glosser.parse(write(text, "a.txt"))[0].glosses == ("hound", "see-PST", "grass=DEF")
    [found] = glosser.parse(write("\\t kalu zorki\n\\m kalu zo-r-ki\n", "b.txt"))
    assert (found.morphemes[1], found.glosses[1]) == ("zo-r-ki", "?-?-?")


LEXICONS = {
    "a.csv": "Gloss;Form\nnew moon;buba\nINS;-wo\n",
    "a.txt": "\\_sh v3.0 400 MDF\n\n\\lx buba\n\\ge new moon\n\\gn lune\n\n\\lx -wo\n\\ge INS\n",
    "a.lift": '<?xml version="1.0"?><lift>'
    + "".join(
        f'<entry><lexical-unit><form lang="x"><text>{form}</text></form></lexical-unit>'
        f'<sense><gloss lang="en"><text>{gloss}</text></gloss></sense></entry>'
        for form, gloss in [("buba", "new moon"), ("-wo", "INS")]
    )
    + "</lift>",
}


@pytest.mark.parametrize("name", LEXICONS)
def test_a_lexicon_is_read(write, name):
    assert read_lexicon(write(LEXICONS[name], name)) == [("buba", "new.moon"), ("wo", "INS")]


def test_a_lexicon_fills_a_stem_and_the_model_does_not_need_it_later(write, tmp_path):
    lexicon = write(LEXICONS["a.csv"], "private/a.csv")
    train(tmp_path, interlinear.corpus(40), lexicon=lexicon)
    lexicon.unlink()
    assert depspectrum.load(tmp_path / "model").parse(["bubaki"])[0].glosses == ("new.moon=DEF",)
    assert "private" not in (tmp_path / "model/parser.json").read_text()
    with pytest.raises(InputError, match="no entry with a form and a gloss"):
        read_lexicon(write("a,b\n1,2\n", "b.csv"))


def test_morphemes_are_scored_by_their_place_in_the_sentence():
    def sentence(glosses):
        return sentence_from_columns({"FORM": "abc"}, "", 1).with_misc("MGloss", glosses.split())

    pair = sentence("goat eat-PST grass=DEF"), sentence("goat eat-3-PST grass=DEF")
    scores = GLOSSING.scores(GLOSSING.count([pair], "strict"))
    assert scores["word_accuracy"] == pytest.approx(100 * 2 / 3)
    assert scores["morpheme_accuracy"] == 50  # goat and eat, of four


def test_compare_prefers_it_to_the_commonest_gloss(glosser, write, tmp_path):
    gold = write(interlinear.corpus(60, seed=1), "gold.txt")
    baseline = train(tmp_path, interlinear.corpus(80, leave_out=NEW), "commonest_gloss")
    for name, model in {"a.conllu": baseline, "b.txt": glosser}.items():
        model.parse_file(gold, tmp_path / name)
    [found] = depspectrum.compare(gold, tmp_path / "a.conllu", tmp_path / "b.txt")
    assert found.leads["word_accuracy"].lead_high < 0


def test_an_annotator_learns_glosses_from_sentences_without_trees(write, tmp_path):
    write(toy.treebank(40), "both/trees.conllu")
    texts = write(interlinear.corpus(60, leave_out=NEW), "both/texts.txt")
    options = {"settings": toy.TINY_LSTM, "calibration": False}
    depspectrum.train("annotator_small", texts.parent, None, tmp_path / "model", **options)
    [found] = depspectrum.load(tmp_path / "model").parse(["mivora lupta zorki"])
    assert found.morphemes == ("mivo-ra", "lupe-ta", "zor=ki")
    assert found.misc("Gloss") == found.misc("MGloss") == ("goat-PL", "eat-PST", "grass=DEF")
    assert toy.is_tree(found.heads)
    write_sentences(out := tmp_path / "out.conllu", [found])
    assert depspectrum.check(out, task="glossing").unreviewed == 1
    with pytest.raises(InputError, match=r"has no tree\. Train glosser"):
        depspectrum.train("annotator_small", texts, None, tmp_path / "other", **options)


def test_advice_refuses_minutes_for_a_model_without_epochs(write, tmp_path):
    file = write(interlinear.corpus(40), "glossed.txt")
    said = commands.refusal("advise", file, "--out", tmp_path / "advice", "--minutes", "5")
    assert "Leave out --minutes" in said


@pytest.mark.system
@pytest.mark.thorough
def test_a_further_round_of_advice_scores_and_keeps_the_last_glosser(write, tmp_path):
    first, out = interlinear.corpus(40), tmp_path / "advice"
    commands.depspectrum("advise", write(first, "first.txt"), "--out", out)
    learnt = (out / "model/vocabulary.json").read_bytes()
    both = write(f"{first}\n{interlinear.corpus(40, seed=1)}", "both.txt")
    assert (
        "the last model got"
        in commands.depspectrum("advise", both, "--out", out, "--update").output
    )
    assert (out / "previous_model/vocabulary.json").read_bytes() == learnt
