"""A linguist edits the file that `parse` wrote, and it is read and parsed again."""

import csv

import pytest

import depspectrum
from depspectrum.data.marks import peoples_part
from depspectrum.tasks import GLOSSING
from tests.support import interlinear

SHEET = "text,gloss\nmivo zor,WRONG grass\nmivo lupeta,\n"


@pytest.fixture(scope="module")
def glosser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("glosser")
    (folder / "train.txt").write_text(interlinear.corpus(60))
    return depspectrum.train("glosser", folder / "train.txt", None, folder / "model")


def parsed(glosser, path, **options):
    glosser.parse_file(path, out := path.with_stem(f"{path.stem}_"), keep=True, **options)
    return out


def edited(path, row, **cells):
    """None deletes a column."""
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    rows[row] |= cells
    with path.open("w", newline="") as file:
        names = [name for name in rows[row] if rows[row][name] is not None]
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def own_glosses(path):
    return [peoples_part(sentence).glosses for sentence in GLOSSING.read([path])]


@pytest.fixture
def sheet(glosser, write):
    return parsed(glosser, write(SHEET, "a.csv"))


def test_deleting_a_models_column_corrects_nothing(sheet):
    assert own_glosses(edited(sheet, 1, model_MSeg=None))[1] == (None, None)


@pytest.mark.parametrize("raw", [False, True])
def test_a_correction_over_ones_own_tier_outlives_later_parses(glosser, sheet, raw):
    edited(sheet, 0, model_Gloss="sheep grass")
    for _ in range(3):
        assert own_glosses(sheet)[0] == ("sheep", "grass")
        sheet = parsed(glosser, sheet, raw=raw)


def test_ones_own_tier_can_be_corrected_beside_a_copy_of_it(sheet):
    assert own_glosses(edited(sheet, 0, gloss="sheep grass"))[0] == ("sheep", "grass")


def test_a_text_that_is_changed_keeps_its_words_and_their_corrections(glosser, sheet):
    edited(sheet, 1, text="nabu mivo lupeta")
    assert own_glosses(sheet)[1] == (None, None, None)
    edited(sheet, 1, model_MGloss="sheep eat-PST")
    assert own_glosses(parsed(glosser, sheet))[1] == (None, "sheep", "eat-PST")


def test_a_stem_that_was_left_unknown_is_filled_by_a_model_that_knows_it(glosser, sheet):
    edited(sheet, 1, model_MGloss="sheep ?-PST")
    again = parsed(glosser, sheet)
    assert "sheep eat-PST" in again.read_text()
    assert own_glosses(again)[1] == ("sheep", None)
