import json
import re
import shlex

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import html

from spacy_primal._wording.quantities import shorten


@pytest.fixture
def report(primal, tmp_path):
    def write(kb, *options):
        outcome = primal("report", kb, "-o", tmp_path / "report.html", *options)
        assert outcome.status == 0, outcome.err
        return tmp_path / "report.html"

    return write


def show(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")
    page.wait_for_function("document.querySelector('#results a').ariaCurrent")


def data(path):
    return json.loads(html.fromstring(path.read_bytes()).get_element_by_id("data").text)


def test_the_page_opens_on_totals_and_the_least_certain_entries(visit, report, kb):
    page = visit(report(kb))
    assert page.locator(".tiles dd").all_inner_texts() == ["6", "12", "4", "1", "1"]
    assert page.locator("#doubts a").all_inner_texts() == ["苹果", "Newton", "apple", "Straße"]
    assert page.locator("#doubts .meter b").all_inner_texts() == ["55%", "70%", "80%"]
    assert page.locator("#left-out").count() == 0


def test_search_folds_case_width_and_script_and_puts_whole_names_first(visit, report, kb):
    page = visit(report(kb))
    for query, names in {
        "蘋果": ["苹果"],
        " ＡＰＰＬＥ": ["apple", "apple", "apple pie"],
        "STRAßE": ["Straße"],
        "pie": ["apple pie"],
        "zzz": [],
    }.items():
        page.fill("#search", query)
        assert page.locator("#results a > :first-child").all_inner_texts() == names


def test_an_entry_shows_bars_as_long_as_its_scores_and_priors(visit, report, kb):
    page = visit(report(kb))
    show(page, "apple")
    shares = page.eval_on_selector_all("#sense-0 .bar", "all => all.map(b => b.firstChild.offsetWidth / b.offsetWidth)")
    assert shares == pytest.approx([0.8, 0.5], abs=0.01)
    assert page.locator("#votes .chosen").all_inner_texts() == ["70%", "60%"]


def test_the_graph_is_a_tree_with_namesakes_apart(visit, report, kb):
    page = visit(report(kb))
    show(page, "apple")
    nodes = page.locator(".graph .node")
    lefts = [node.bounding_box()["x"] for node in nodes.all()]
    assert nodes.locator(".rank").all_inner_texts() == ["1", "2", "3"] and lefts[0] < lefts[1] < lefts[2]
    assert page.locator(".edge").count() == 2
    assert page.locator(".namesakes .rank").all_inner_texts() == ["4"]
    nodes.last.click()
    assert page.evaluate("document.activeElement.id") == "sense-2"


def test_an_entry_with_no_known_derivation_has_no_graph(visit, report, make_kb, ranked):
    page = visit(report(make_kb([ranked("mouse", ("a", "A rodent", 0.9, {}), ("b", "A pointing device", 0.1, {}))])))
    show(page, "mouse")
    assert page.locator(".sense").count() == 2
    assert "deriv" not in page.locator("main").inner_text().lower()


def test_derivations_in_a_circle_are_drawn(visit, report, make_kb, ranked):
    circle = ranked("ring", ("a", "A", 0.5, {"derived_from": "b"}), ("b", "B", 0.5, {"derived_from": "a"}))
    page = visit(report(make_kb([circle])))
    show(page, "ring")
    assert page.locator(".graph .node").count() == 2


def test_an_entry_with_no_primal_meaning_marks_no_sense(visit, report, kb):
    page = visit(report(kb))
    show(page, "newton")
    assert "No primal meaning" in page.inner_text("#entry header")
    assert page.locator("#entry .primal").count() == 0


def test_an_entry_has_an_address_and_the_arrows_step_through_the_list(visit, report, kb):
    page = visit(report(kb))
    show(page, "苹果")
    page.reload()
    assert page.inner_text("#entry h1") == "苹果"
    assert page.get_attribute("#entry h1", "lang") == "zh"
    page.keyboard.press("/")
    page.keyboard.press("ArrowDown")
    page.wait_for_selector("#entry h1:text('Newton')")
    page.go_back()
    page.wait_for_selector("#entry h1:text('苹果')")
    page.evaluate("location.hash = 'en/Apple Pie'")
    page.wait_for_selector("#entry h1:text('apple pie')")


def test_back_leads_to_where_the_arrows_began_and_enter_keeps_their_entry(visit, report, kb):
    page = visit(report(kb))
    assert "↓" in page.inner_text("nav")
    for key in ("/", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("main:focus #entry h1:text('Newton')")
    page.go_back()
    page.wait_for_selector("#totals")


def test_the_list_is_one_stop_for_tab(visit, report, kb):
    page = visit(report(kb))
    for key in ("/", "Tab", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.closest('main') !== null")


def test_search_overlooks_accents_and_a_missing_entry_is_named(visit, report, make_kb, ranked):
    page = visit(report(make_kb([ranked("Córdoba"), ranked("Łódź"), ranked("pate"), ranked("pâté")])))
    for query, names in {"cordoba": ["Córdoba"], "LODZ": ["Łódź"], "pâté": ["pâté", "pate"]}.items():
        page.fill("#search", query)
        assert page.locator("#results a > :first-child").all_inner_texts() == names
    page.evaluate("location.hash = 'en/cordoba'")
    assert page.inner_text("#entry .notice") == (
        "There is no entry “cordoba” in the language “en” here. Did you mean Córdoba (en)?"
    )
    assert not page.is_visible("#totals")


def test_totals_say_what_primal_means_and_an_entry_how_to_correct_it(visit, report, kb):
    page = visit(report(kb))
    assert "primal meaning is the common sense" in page.inner_text("#terms")
    show(page, "apple")
    assert "primal review" in page.inner_text("#advice")


@pytest.mark.parametrize("width", [390, 1280])
def test_a_long_address_pushes_no_cell_out_of_view(visit, report, make_kb, ranked, width):
    text = "See https://example.org/" + "abcdefghij" * 25
    votes = {"votes": dict.fromkeys(["skip-thought", "pattern", "relation", "n-grams", "profile"], 0.5)}
    path = report(make_kb([ranked("site", ("a", text, 0.5, votes), ("b", text, 0.5, votes))]))
    page = visit(path, viewport={"width": width, "height": 700})
    hidden_width = "table => table.parentNode.scrollWidth - table.parentNode.clientWidth"
    assert page.eval_on_selector("#doubts table", hidden_width) == 0
    show(page, "site")
    assert page.eval_on_selector("#votes", hidden_width) == 0
    assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_badges_have_the_contrast_that_wcag_asks_for(visit, report, kb, scheme):
    def luminance(colour):
        channels = [int(part) / 255 for part in re.findall(r"\d+", colour)]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    page = visit(report(kb), color_scheme=scheme)
    for badge in (".badge.good", ".badge.warn", ".badge:not(.good, .warn)"):
        colours = page.eval_on_selector(badge, "b => [getComputedStyle(b).color, getComputedStyle(b).backgroundColor]")
        darker, lighter = sorted(map(luminance, colours))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_a_sense_shows_its_entitys_name_aliases_types_and_broader_entities(visit, report, countries):
    page = visit(report(countries))
    show(page, "frg")
    assert page.inner_text("#sense-0 .line b") == "Germany"
    listed = page.locator("#sense-0 dt, #sense-0 dd").all_inner_texts()
    assert listed == ["Aliases", "Deutschland", "Types", "country", "Q7", "Broader", "Europe"]
    show(page, "europe")
    assert page.locator("#sense-0 .line b, #sense-0 dl").count() == 0


def test_a_long_list_of_aliases_says_how_many_it_leaves_out(report, make_kb, ranked):
    kb = make_kb([ranked("a", ("x", "", 1.0, {"aliases": tuple(f"name {n}" for n in range(100))}))])
    assert data(report(kb))["entries"][0]["senses"][0]["aliases"][-2:] == ["name 11", "and 88 more"]


def test_markup_in_a_kb_stays_text(visit, report, make_kb, ranked):
    text = "</script><!--<script><img src=x onerror=alert(1)> {{ 1 }}"
    entity = {"name": f"{text} a", "aliases": (f"{text} b",), "types": (f"{text} c",), "broader": (f"{text} d",)}
    sense = (text, text, 0.5, {"title": text, "iri": "javascript:alert(1)", "votes": {text: 0.5}} | entity)
    entry = ranked(text, sense, ("b", "B", 0.5, {}), basis="label", label_source=text)
    page = visit(report(make_kb([entry], "<img src=x>.kb")))
    show(page, text)
    assert page.inner_text("#entry h1") == page.inner_text("#sense-0 p") == text
    assert page.locator("#sense-0 .line b, #sense-0 dd").all_inner_texts() == [f"{text} {end}" for end in "abcd"]
    assert page.locator("img, #entry a").count() == 0


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.text(max_size=5) | st.sampled_from(["</script>", "<!--", "\u2028", "&amp;"])).map("".join))
def test_any_description_reaches_the_page(report, make_kb, ranked, text):
    page = report(make_kb([ranked("word", ("id", text, 1.0, {}))]))
    assert data(page)["entries"][0]["senses"][0]["text"] == shorten(text, 300)


def test_light_and_dark_swap_ink_and_paper_and_a_phone_needs_no_sideways_scroll(visit, report, kb):
    path = report(kb)
    reds = "['color', 'backgroundColor'].map(name => +getComputedStyle(document.body)[name].match(/\\d+/)[0])"
    page = visit(path, color_scheme="light", viewport={"width": 375, "height": 700})
    ink, paper = page.evaluate(reds)
    assert ink < 60 and paper > 200
    page.emulate_media(color_scheme="dark")
    ink, paper = page.evaluate(reds)
    assert ink > 200 and paper < 60
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    show(page, "apple")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_large_kb_gives_a_bounded_page_that_says_what_it_leaves_out(visit, report, make_kb, ranked):
    def pair(name, score):
        return ranked(name, ("a", "long " * 200, score, {}), ("b", "B", 1 - score, {}))

    crowded = ranked("Li", *[(str(n), "Someone.", float(n == 0), {}) for n in range(500)])
    path = report(
        make_kb([*(pair(f"w{n}", 0.9) for n in range(2000)), pair("doubt", 0.5), crowded]), "--megabytes", 0.1
    )
    shown = data(path)["entries"]
    assert path.stat().st_size < 140_000
    assert shown[0]["name"] == "doubt"
    page = visit(path)
    assert f"leaves out {2002 - len(shown):,}" in page.inner_text("#left-out")
    show(page, "Li")
    assert "440 more senses are left out" in page.inner_text("#entry")
    page.fill("#search", "-it's $HOME")
    assert shlex.split(page.inner_text("#status code")) == ["primal", "lookup", "--", "test.kb", "-it's $HOME"]


def test_a_kb_of_lone_senses_lists_them(visit, report, make_kb, ranked):
    page = visit(report(make_kb([ranked("one"), ranked("two")])))
    assert page.locator("#results a").count() == 2
    assert not page.is_visible("#doubts")


@pytest.mark.parametrize("name", ["test.kb", "entries.jsonl"])
def test_a_report_does_not_replace_the_kb_or_a_source(primal, kb, jsonl, name):
    jsonl([{"expression": "a", "senses": ["b"]}])
    before = kb.with_name(name).read_bytes()
    assert primal("report", kb, "-o", kb.with_name(name)).status == 1
    assert kb.with_name(name).read_bytes() == before


def test_a_near_certainty_is_not_shown_as_a_certainty(visit, report, make_kb, ranked):
    page = visit(report(make_kb([ranked("a", ("x", "One.", 0.999999, {}), ("y", "Two.", 0.000001, {}))])))
    show(page, "a")
    assert page.locator(".sense .meter b").all_inner_texts() == [">99%", ">99%", "<1%", "<1%"]
