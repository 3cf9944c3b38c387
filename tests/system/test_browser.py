"""Both pages in a real browser: from raw text to an export, by keyboard and by mouse."""

import shutil
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

import depspectrum
from depspectrum.data.formats.conllu import read_sentences
from tests.support import toy
from tests.support.served import served
from tests.system.conftest import require

pytestmark = pytest.mark.system

MARKUP = "<img/src=x/onerror=alert(1)>&amp;"


@pytest.fixture
def page():
    require(chromium := shutil.which("chromium"), "chromium")
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda x: "127.0.0.1" in x.url or faults.append(x.url))
        yield page
    assert not faults


def settle(page):
    expect(page.locator("body")).to_have_attribute("data-busy", "0")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def enter(page, key, text):
    press(page, key)
    page.keyboard.type(text)
    press(page, "Enter")


def word(page, number):
    return page.locator(f'#tree .word[data-word="{number}"] .form')


def annotate_by_keyboard(page):
    """A noun, a verb and a stop."""
    press(page, "Home")
    enter(page, "t", "nou")
    press(page, "h", "ArrowRight", "Enter")
    enter(page, "l", "nsu")
    press(page, "ArrowRight", "r")
    enter(page, "t", "VERB")
    press(page, "End", "h", "ArrowLeft", "Enter")
    enter(page, "l", "punct")
    enter(page, "t", "PUNCT")
    press(page, "Enter")


def test_by_keyboard_from_nothing_through_a_restart_and_a_new_model_to_an_export(page, write):
    clauses = [f"{noun} {verb}." for noun in toy.NOUNS[:4] for verb in toy.VERBS[:3]]
    story = write("\n\n".join(clauses), "story.txt")
    with served("annotate", story, "--raw") as server:
        page.goto(server.url)
        expect(page.get_by_text("Correct each sentence, and then accept it")).to_be_visible()
        press(page, "Enter", "Enter")
        expect(page.locator("#message")).to_contain_text("'kalu' has no head")
        enter(page, "n", "ask again")
        for _ in range(4):
            annotate_by_keyboard(page)
        enter(page, "g", "goat")
    with served("annotate", story, port=urlsplit(server.url).port):  # after SIGKILL
        page.reload()
        expect(page.locator("#count")).to_have_text("4 of 12 done")
        expect(page.locator("#tree")).to_contain_text("goat")
        for _ in range(6):
            annotate_by_keyboard(page)
        expect(page.locator("#learning")).to_contain_text("took over", timeout=600_000)
        expect(page.locator("#tree")).to_contain_text("nsubj", timeout=30_000)
        press(page, "Enter", "Enter")
        expect(page.locator("#message")).to_contain_text("Every sentence is done")
        press(page, "x")
        with page.expect_download() as download:
            press(page, "Enter")
        found = list(read_sentences(download.value.path()))
    assert {(x.heads, x.labels) for x in found} == {((2, 0, 2), ("nsubj", "root", "punct"))}
    assert (found[0].comment("note"), found[4].glosses[0]) == ("ask again", "goat")
    assert depspectrum.check(story.with_suffix(".annotated")).usable == 12


@pytest.fixture(scope="module")
def model(data, tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("model"), toy.TINY_LSTM | {"training.epochs": 6}
    depspectrum.train(
        "annotator_small", data.part("train"), data.part("dev"), folder, settings=settings
    )
    return folder


def test_by_mouse_with_a_model(page, write, model):
    table = write(f"text,gloss\nkalu vi gasa minasato,{MARKUP} a b c\ndumi fela,d e\n", "a.csv")
    with served("annotate", table, "--model", model) as server:

        def saved():
            settle(page)
            return list(read_sentences(table.with_suffix(".annotated") / "a.conllu"))

        page.goto(server.url)
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#tree .arc path").first).to_be_attached(timeout=60_000)
        expect(page.locator("#tree")).to_contain_text(MARKUP[:20])
        word(page, 2).click()
        expect(page.locator("#tree")).to_contain_text("%")  # the likely heads
        word(page, 4).click()
        assert saved()[0].heads[1] == 4
        word(page, 1).drag_to(word(page, 0))
        assert saved()[0].heads[:2] == (0, 4)
        page.locator('#tree [data-word="2"][data-column="DEPREL"]').click()
        page.get_by_role("option", name="comp:obl").click()
        assert saved()[0].labels[1] == "comp:obl"
        word(page, 4).click()
        page.get_by_role("button", name="Split word").click()
        page.get_by_role("combobox").fill("mina sato")
        press(page, "Enter")
        assert saved()[0].forms[3:] == ("mina", "sato")
        for button, count in (
            ("Join sentences", 1),
            ("Undo", 2),
            ("Split sentence", 3),
            ("Undo", 2),
        ):
            page.get_by_role("button", name=button).click()
            assert len(saved()) == count
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#text")).to_have_text("dumi fela")
        page.locator("#list li").first.click()
        expect(page.locator("#place")).to_contain_text("accepted")
        page.get_by_role("button", name="Export").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="a.csv with your tiers").click()
        download.value.save_as(out := table.with_name(download.value.suggested_filename))
    assert (out.name, depspectrum.check(out, task="parsing").usable) == ("a_annotated.csv", 1)


def test_pasted_text_comes_back_as_conllu_and_svg(page, model):
    text = f"kalu gasa {MARKUP}.\n\nmina tiré."
    with served("serve", model) as server:
        page.goto(server.url)
        expect(page.locator("option")).to_have_count(1)
        page.get_by_role("textbox").fill(text)
        page.get_by_role("button", name="Parse").click()
        expect(page.locator("figure bdi").first).to_contain_text("<img")
        files = []
        for name in ("Download CoNLL-U", "Download SVG"):
            with page.expect_download() as download:
                page.get_by_role("button", name=name).first.click()
            files.append(download.value.path().read_text(encoding="utf-8"))
    parsed = depspectrum.load(model).parse_text(text, confidence=True)
    assert files[0] == "".join(map(str, parsed))
    picture = ElementTree.fromstring(files[1])
    assert set(parsed[0].forms) <= {element.text for element in picture.iter()}
