import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_primal import KnowledgeBase


def test_the_table_has_a_line_per_sense_with_its_origin(primal, kb):
    status, out, _ = primal("lookup", kb, "ＡＰＰＬＥ")
    rows = [" ".join(line.split()) for line in out.splitlines()[-4:]]
    assert status == 0
    assert rows == [
        "1 80% 50% primal Q89 The fruit of a tree.",
        "2 15% 15% from 1 Q312 A computer maker.",
        "3 4% 4% from 2 Q9 Apple (film): A film about the maker.",
        "4 1% 1% Q10 A singer's surname.",
    ]


def test_json_is_the_ranked_record(primal, kb):
    entry = KnowledgeBase.open(kb).lookup("苹果")
    assert json.loads(primal("lookup", kb, "蘋果", "--json").out) == entry.to_dict()
    assert json.loads(primal("lookup", kb, "蘋果", "--json", "--explain").out) == entry.to_dict(explain=True)


def test_explain_stars_each_models_choice(primal, kb):
    lines = [" ".join(line.split()) for line in primal("lookup", kb, "apple", "--explain").out.splitlines()]
    assert lines[-5:-2] == ["rank pattern relation", "1 * 70% 10%", "2 20% * 60%"]


def test_an_entry_with_no_primal_meaning_says_so_and_calls_no_sense_primal(primal, kb):
    heading, table = primal("lookup", kb, "newton").out.split("\n\n")
    assert "No primal meaning" in heading and "30%" in heading
    assert "primal" not in table


def test_other_languages_are_named_and_can_be_chosen(primal, kb):
    assert "--lang fr" in primal("lookup", kb, "apple").err
    assert "Une marque" in primal("lookup", kb, "apple", "--lang", "fr").out
    status, _, err = primal("lookup", kb, "苹果", "--lang", "en")
    assert status == 1 and "Try --lang zh" in err


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("aple", "apple"),
        ("xpple", "apple"),
        ("paple", "apple"),
        ("平果", "苹果"),
        ("newt", "Newton"),
        ("苹果手机", "苹果"),
    ],
)
def test_a_miss_exits_with_1_and_suggests_near_names(primal, kb, typed, meant):
    status, out, err = primal("lookup", kb, typed, "--json")
    assert (status, out) == (1, "")
    assert f'Did you mean "{meant}"' in err


@pytest.mark.parametrize("typed", ["zzzzzz", "", " ", "\udcff", "%", "a\0b" * 5000])
def test_a_miss_like_nothing_suggests_nothing(kb, typed):
    assert KnowledgeBase.open(kb).near_names(typed) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.text("abc苹果𠀀", min_size=3, max_size=6), st.data())
def test_any_one_wrong_character_is_forgiven(make_kb, ranked, name, data):
    place = data.draw(st.integers(0, len(name) - 1))
    crowd = [ranked(f"{start}{number:03}----") for start in "m𠀁" for number in range(150)]
    with KnowledgeBase.open(make_kb([ranked(name), *crowd])) as store:
        assert name in store.near_names(name[:place] + "z" + name[place + 1 :])


def test_markup_and_control_characters_stay_text(primal, make_kb, ranked):
    path = make_kb([ranked("[/b]", ("[red]", "a \x1b[2J [/bold] :smile:\nb", 1.0, {}))])
    out = primal("lookup", path, "[/b]").out
    assert "[red]  a \ufffd[2J [/bold] :smile: b" in out


def test_lookup_loads_no_heavy_library(kb, root):
    command = [sys.executable, "-X", "importtime", "-m", "kb_builder", "lookup", kb, "apple"]
    log = subprocess.run(command, capture_output=True, text=True, cwd=root, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"torch", "spacy", "numpy", "rdflib", "lxml", "jinja2"}


def test_a_title_that_opens_the_description_is_not_said_twice(primal, make_kb, ranked):
    path = make_kb([ranked("Aberdeen", ("Q1", "Aberdeen Falls is a waterfall.", 1.0, {"title": "Aberdeen Falls"}))])
    assert primal("lookup", path, "aberdeen").out.count("Aberdeen Falls") == 1


@pytest.mark.parametrize("number", [1, 2])
def test_the_manuals_samples_are_what_the_starter_kb_gives(primal, root, number):
    sample = (root / "docs/reviewing.md").read_text("utf-8").split("```console\n$ primal lookup ")[number]
    command, _, shown = sample.partition("```")[0].partition("\n")
    path, *arguments = command.split()
    assert primal("lookup", root / path, *arguments).out.split() == shown.split()


def test_columns_line_up_after_wide_characters(primal, make_kb, ranked):
    path = make_kb([ranked("a", ("水果", "One.", 0.6, {}), ("Q1", "Two.", 0.4, {}))])
    assert primal("lookup", path, "a").out.splitlines()[-3:] == [
        "rank  score  prior  origin  id    description",
        "   1    60%    60%  primal  水果  One.",
        "   2    40%    40%          Q1    Two.",
    ]


def test_a_pipe_gets_every_sense_and_a_terminal_is_told_what_it_lacks(primal, make_kb, ranked, monkeypatch):
    path = make_kb([ranked("Li", *((f"Q{n}", "Somebody.", 1 / 600, {}) for n in range(600)))])
    assert primal("lookup", path, "li").out.count("Somebody.") == 600
    monkeypatch.setenv("FORCE_COLOR", "1")
    shown = primal("lookup", path, "li", "--explain").out
    assert shown.count("Somebody.") == 500
    assert "And 100 more." in shown


def test_a_sense_under_an_alias_is_led_by_its_entitys_name(primal, countries):
    assert primal("lookup", countries, "frg").out.endswith("Q183  Germany: A country.\n")
    assert primal("lookup", countries, "germany").out.endswith("Q183  A country.\n")


def test_an_id_shows_its_entity_with_related_ones_by_name(primal, countries):
    status, out, err = primal("lookup", countries, "--id", "Q183")
    assert (status, err) == (0, "Other languages have this entity too: --lang zh.\n")
    assert out.splitlines() == [
        "Germany (en)",
        "",
        "id           Q183",
        "description  A country.",
        "aliases      FRG",
        "             Deutschland",
        "iri          https://kb.test/Q183",
        "types        country (Q6256)",
        "             Q7",
        "broader      Europe (Q46)",
    ]


def test_an_entity_as_json_is_that_of_the_chosen_language(primal, countries):
    printed = json.loads(primal("lookup", countries, "--id", "Q183", "--lang", "zh", "--json").out)
    assert printed == KnowledgeBase.open(countries).entity("Q183", "zh").to_dict()
    assert printed["name"] == "德国"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--id", "Q1"], 'no entity with the id "Q1".\nAn id must match exactly'),
        (["--id", "q183"], 'Did you mean "Q183"?'),
        (["--id", "https://kb.test/Q183"], 'Did you mean "Q183"?'),
        (["--id", "Germany"], 'Leave out --id, or give the id of a sense: "Q183"'),
        (["--id", "Q46", "--lang", "zh"], "Try --lang en"),
        (["--id", "Q46", "Europe"], "only one of them"),
        (["--id", "Q46", "--explain"], "Leave out --explain"),
        (["Q46"], "Try --id Q46"),
        ([], "Give an expression after the KB, or --id"),
    ],
)
def test_a_lookup_that_finds_no_entity_says_what_to_do(primal, countries, arguments, message):
    status, out, err = primal("lookup", countries, *arguments)
    assert (status, out) == (1, "")
    assert message in err


def test_control_characters_in_an_entity_stay_text(primal, make_kb, ranked):
    text = "a\x1b[2Jb"
    path = make_kb([ranked("a", ("x", text, 1.0, {"name": text + "!", "aliases": (text,), "types": (text,)}))])
    out = primal("lookup", path, "--id", "x").out
    assert "\x1b" not in out and out.count("a\ufffd[2Jb") == 4
