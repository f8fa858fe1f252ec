"""The page in a real browser, against a real server."""

import json

import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from playwright.sync_api import expect

from kb_builder import create_app

TEXT = "😀 The jaguar hunts deer in the jungle near Córdoba."


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "corrections.jsonl"


def lines(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


def choose_first(page, text=TEXT):
    page.fill("#text", text)
    page.locator("mark").first.click()
    page.wait_for_selector("#reasons h2")


def test_a_text_is_marked_and_explained_and_nothing_is_saved_without_the_option(listening, visit, kb, markup):
    outer = FastAPI()
    outer.mount("/under", create_app(kb))
    before = set(kb.parent.iterdir())
    page = visit(listening(outer) + "/under/", viewport={"width": 390, "height": 700})
    choose_first(page)
    assert page.locator("mark").all_inner_texts() == ["jaguar", "Córdoba"]
    assert page.locator("#mention .sense code").all_inner_texts() == ["Q1", "Q2"]
    assert "deer" in page.inner_text("#words") and "Words shared with the description" in page.inner_text("#reasons")
    assert "--corrections" in page.inner_text("#mention") and page.locator("#mention button").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("ArrowRight")
    expect(page.locator("#mention h2")).to_have_text("Candidates for Córdoba")

    page.fill("#text", f"Zyxwv {markup}")
    expect(page.locator("#marked")).to_have_text(f"Zyxwv {markup}")
    page.locator("mark").click()
    expect(page.locator("#mention .sense p[lang]")).to_have_text(markup)
    assert page.locator("img, #mention li a").count() == 0
    assert set(kb.parent.iterdir()) == before


def test_an_abbreviation_is_explained_by_its_definition(listening, visit, kb):
    page = visit(listening(create_app(kb)))
    page.fill("#text", "A car maker (CM) builds cars.")
    page.locator("mark", has_text="CM").click()
    expect(page.locator("#reasons")).to_contain_text("The text defines this name")
    expect(page.locator("#mention .chosen code")).to_have_text("Q20")


def test_one_key_corrects_a_link_or_marks_the_primal_sense(listening, visit, kb, saved):
    page = visit(listening(create_app(kb, corrections=saved)))
    choose_first(page)
    page.keyboard.press("2")
    expect(page.locator("#mention .chosen code")).to_have_text("Q2")
    span = {"start": 6, "end": 12, "expression": "jaguar", "id": "Q2"}
    assert lines(saved) == [{"text": TEXT, "spans": [span]}]
    page.keyboard.press("p")
    expect(page.locator("#mention .chosen")).to_contain_text("marked as primal")
    assert (lines(saved)[1]["text"], lines(saved)[1]["primal"]) == ("jaguar", "Q2")
    page.keyboard.press("0")
    expect(page.locator("#mention .chosen")).to_contain_text("No link")
    assert lines(saved)[0]["spans"] == [span | {"id": None}]

    page.reload()
    choose_first(page)
    expect(page.locator("mark.corrected.unlinked")).to_have_text("jaguar")
    page.keyboard.press("u")
    expect(page.locator("mark.corrected")).to_have_count(0)
    page.click("#mention h2 a")
    expect(page.locator("#sense-1")).to_contain_text("marked as primal")
    page.keyboard.press("0")
    expect(page.locator("#advice")).to_contain_text("marked: no primal meaning")
    assert lines(saved) == [{"text": "jaguar", "lang": "en", "spans": [], "primal": None}]


def test_keys_that_come_before_the_answers_act_in_their_order(listening, visit, kb, saved):
    page = visit(listening(create_app(kb, corrections=saved)))
    choose_first(page)
    page.evaluate(
        "keys => keys.forEach(key => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true})))",
        ["2", "p", "ArrowRight", "0"],
    )
    expect(page.locator("mark.corrected.unlinked")).to_have_text("Córdoba")
    text, mark = lines(saved)
    assert ([span["id"] for span in text["spans"]], mark["primal"]) == (["Q2", None], "Q2")


def test_the_whole_kb_is_searched(listening, visit, kb):
    page = visit(listening(create_app(kb)))
    for query, names in {"cordoba": ["Córdoba"], "蘋": ["苹果"], "maker": ["car maker"], "jagur": ["jaguar"]}.items():
        page.fill("#search", query)
        expect(page.locator("#results a > :first-child")).to_have_text(names)
    page.fill("#search", "Q3")
    page.keyboard.press("Enter")
    expect(page.locator("#entry h1")).to_have_text("Córdoba")
    page.evaluate("location.hash = 'en/jagur'")
    expect(page.locator("#entry")).to_contain_text("There is no entry “jagur” in the language “en” here. Did you mean")
    page.click("text=Totals")
    expect(page.locator("#doubts a")).to_have_text(["苹果", "Zyxwv", "jaguar"])


def test_a_page_on_another_port_can_read_but_not_write_or_frame(listening, browser, kb, saved):
    other = FastAPI()
    other.get("/")(lambda: HTMLResponse("<p>Another application"))
    service, page = listening(create_app(kb, corrections=saved)), browser.new_page()
    page.goto(listening(other))
    call = "([url, options]) => fetch(url, options).then(answer => answer.status)"
    assert page.evaluate(call, [f"{service}/lookup?expression=jaguar", {}]) == 200
    body = json.dumps({"choice": {"expression": "jaguar", "lang": "en", "id": "Q2"}})
    for options in ({"headers": {"content-type": "application/json"}}, {}):
        assert page.evaluate(call, [f"{service}/page/corrections", {"method": "POST", "body": body, **options}]) == 403
    assert lines(saved) == []
    page.set_content(f'<iframe src="{service}/reconcile/preview?id=Q2"></iframe><iframe src="{service}/"></iframe>')
    preview, framed_page = page.frames[1:]
    assert preview.inner_text("h1") == "Jaguar Cars" and framed_page.url != f"{service}/"
    page.close()
