import pytest

from benchmarks import findings


@pytest.mark.system
def test_the_page_is_what_its_tables_give(tmp_path):
    page = findings.PAGE.read_text(encoding="utf-8")
    assert findings.rebuilt(page, tmp_path) == page
    drawn = {path.name for path in tmp_path.iterdir()}
    assert drawn == {path.name for path in findings.FOLDER.glob("*.png")}
    assert drawn
