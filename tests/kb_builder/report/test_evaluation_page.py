import pytest
from lxml import html
from scipy.stats import binomtest

from kb_builder.report.breakdowns import quantile_edges, wilson_interval
from kb_builder.report.evaluation_page import write_evaluation_page
from kb_builder.report.frequency import count_occurrences
from spacy_primal.entries import Entry
from spacy_primal.evaluation.ranking import Evaluation

MEMBERS = ("skip-thought", "pattern", "relation", "newcomer")


@pytest.fixture
def evaluation(ranked):
    def case(name, gold_score, supporters, size=2):
        def votes(gold):
            return {"votes": {member: 0.8 if (member in supporters) == gold else 0.2 for member in MEMBERS}}

        rest = [(f"other{n}", "<b>Other</b>", (1 - gold_score) / (size - 1), votes(False)) for n in range(size - 1)]
        return ranked(name, *sorted([("gold", name * 9, gold_score, votes(True)), *rest], key=lambda s: -s[2]))

    rankings = [
        case("apple", 0.9, MEMBERS),
        case("苹果", 0.9, ["pattern", "relation"]),
        case("bank", 0.4, ["skip-thought"]),
        case("<i>mole</i>", 0.1, ["newcomer"], size=3),
    ]
    entries = [Entry(expression=r.expression, senses=r.senses, labels=("gold",)) for r in rankings]
    return Evaluation(entries, {"hybrid": rankings})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "evaluation.html"


def texts(path, xpath):
    return [" ".join(node.text_content().split()) for node in html.fromstring(path.read_bytes()).xpath(xpath)]


def test_the_overlap_counts_each_entry_in_one_region(evaluation, path):
    write_evaluation_page(evaluation, path)
    none, skip, pattern, skip_pattern, relation, skip_relation, pattern_relation, every = texts(
        path, "//g[@class='region']/text"
    )
    assert none == skip == pattern_relation == every == "25.0%"
    assert pattern == relation == skip_pattern == skip_relation == "0.0%"


def test_a_member_beyond_the_papers_three_is_counted_and_votes(evaluation, path):
    write_evaluation_page(evaluation, path)
    assert texts(path, "//*[@id='members']//tr[th='newcomer']/td") == ["50.0%", "25.0%", "25.0%"]
    assert "newcomer" in texts(path, "//*[@id='mistakes']//thead//th")


def test_accuracy_is_broken_down_by_senses_length_and_frequency(evaluation, path):
    write_evaluation_page(evaluation, path, corpus=["An apple a day.", "我买了蘋果。"])

    def columns(name):
        return texts(path, f"//*[@id='{name}']//*[@class='columns']/div")

    assert columns("by-senses") == ["67 2n=3", "0 3n=1"]
    assert columns("by-length") == ["100 18–35n=1", "0 36–44n=1", "100 45–98n=1", "0 99+n=1"]
    assert columns("by-frequency") == ["0 0n=2", "100 1+n=2"]


def test_errors_stand_worst_first_and_as_text(evaluation, path):
    write_evaluation_page(evaluation, path)
    assert texts(path, "//*[@id='mistakes']//tbody//th/span") == ["<i>mole</i>", "bank"]
    assert texts(path, "//*[@id='mistakes']//td[@class='text']")[0].startswith("<b>Other</b>")


def test_results_mark_the_best_scorer_and_the_significant_differences(ranked, path):
    right = ranked("a", ("gold", "A", 0.9, {}), ("other", "B", 0.1, {}))
    wrong = ranked("a", ("other", "B", 0.9, {}), ("gold", "A", 0.1, {}))
    hits = {"first": 20, "alike": 21, "strong": 40, "weak": 0}
    rankings = {name: [right] * count + [wrong] * (40 - count) for name, count in hits.items()}
    entry = Entry(expression="a", senses=right.senses, labels=("gold",))
    write_evaluation_page(Evaluation([entry] * 40, rankings), path)
    assert texts(path, "//*[@id='results']//tr[td/span/@class='bar']/th") == ["strong best"]
    marks = texts(path, "//*[@id='results']//td//*[starts-with(@class, 'badge')]")
    assert marks == ["not significant", "significantly better", "significantly worse", "not significant"]


def test_a_faultless_scorer_with_no_votes_gets_a_page(ranked, path):
    ranking = ranked("a", ("gold", "", 1.0, {}), ("other", "B", 0.0, {}))
    entry = Entry(expression="a", senses=ranking.senses, labels=("gold",))
    write_evaluation_page(Evaluation([entry], {"predictions": [ranking]}), path, corpus=[])
    assert "There are none" in texts(path, "//*[@id='mistakes']")[0]
    assert texts(path, "//*[@id='venn']") == []


def test_the_page_draws_every_figure_in_a_browser(visit, evaluation, path):
    write_evaluation_page(evaluation, path, corpus=["apple"])
    page = visit(path, color_scheme="dark", viewport={"width": 375, "height": 700})
    for figure in ("results", "venn", "reliability", "by-senses", "by-length", "by-frequency", "mistakes"):
        assert page.locator(f"#{figure}").bounding_box()["height"] > 100
    assert page.locator("#by-senses .column").first.bounding_box()["height"] == pytest.approx(150 * 2 / 3, abs=1)
    assert page.locator(".bin title").all_text_contents()[-1] == "2 entries: stated 90.0%, right 100.0%"
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert set(page.eval_on_selector_all(".scroll", "all => all.map(s => s.scrollWidth - s.clientWidth)")) == {0}


def test_occurrences_are_whole_words_in_any_form():
    documents = ["Apple pie, a pineapple and an APPLE.", "New  York is not new.", "产品和服务。我买了蘋果"]
    expressions = ["apple", "apple pie", "New York", "和服", "苹果", "absent"]
    assert count_occurrences(expressions, documents) == [2, 1, 1, 0, 1, 0]


@pytest.mark.parametrize(("right", "total"), [(0, 1), (6, 6), (70, 100)])
def test_the_interval_is_wilsons(right, total):
    assert wilson_interval(right, total) == pytest.approx(
        binomtest(right, total).proportion_ci(method="wilson"), abs=1e-4
    )


def test_unseen_expressions_get_a_bin_of_their_own():
    assert quantile_edges([0] * 500 + list(range(50, 110))) == [0, 1, 60, 70, 80, 90, 100]
