import math
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_primal import Entry, PrimalError, Ranker, Sense

FRUIT = "A quince is the hard yellow fruit of a small tree in the rose family, cooked to make jam."
FILM = "Quince is a 2011 American comedy film directed by Ann Lee."
FIRM = "Quince Ltd is a software company based in Leeds, founded in 1998."
SCORERS = ["hybrid", "paper-hybrid", "pattern", "relation", "skip-thought", "umfs-we"]


def entry(*descriptions, **fields):
    senses = tuple(
        text if isinstance(text, Sense) else Sense(id=f"s{number}", description=text)
        for number, text in enumerate(descriptions)
    )
    return Entry(expression="quince", senses=senses, lang="en", **fields)


def built(ranker, *descriptions, **fields):
    return next(ranker.rank_entries([entry(*descriptions, **fields)], use_evidence=True))


def ids(ranked):
    return [sense.id for sense in ranked.senses]


class Indifferent:
    def score(self, batch):
        return [0] * len(batch.descriptions)


@pytest.fixture
def indifferent(ranker):
    return Ranker(ranker.model, Indifferent())


@pytest.fixture(scope="module")
def credulous():
    """A ranker that claims every edge of its trees."""
    ranker = Ranker.load()
    ranker.model.calibration.derivation_threshold = 0
    return ranker


def test_the_bundled_model_finds_everyday_primal_meanings(ranker):
    assert ranker.rank("quince", [FILM, FRUIT, FIRM]).primal.description == FRUIT
    fruit = "枇杷是蔷薇科的常绿小乔木，果实黄色，味甜，可以生吃。"
    assert (
        ranker.rank(
            "枇杷", ["《枇杷》是2012年上映的一部剧情片。", fruit, "枇杷是一家上海的软件公司。"]
        ).primal.description
        == fruit
    )


def test_a_name_shared_by_villages_has_no_primal_meaning_and_no_parents(credulous):
    counties = ["Kielce", "Radom", "Lublin", "Konin", "Opole", "Turek"]
    ranked = credulous.rank("Zalesie", [f"Zalesie is a village in {county} County, Poland." for county in counties])
    assert ranked.primal is None
    assert {sense.derived_from for sense in ranked.senses} == {None}
    assert ranked.senses[0].prior < 0.25


@pytest.mark.parametrize("scorer", SCORERS)
def test_ranking_ignores_the_order_of_senses_and_the_rest_of_the_batch(credulous, scorer):
    ranker = Ranker(credulous.model, scorer)
    senses = entry(FILM, FRUIT, FIRM, FIRM, "ᚠᚢ", "ᚦᚨ").senses  # two pairs that most members cannot tell apart
    alone = ranker.rank("quince", senses)
    others = [entry("word " * length, FILM) for length in range(1, 150)]
    crowded = list(ranker.rank_entries([*others, entry(*senses[::-1]), *others]))[len(others)]
    assert ids(crowded) == ids(alone)
    assert [s.derived_from for s in crowded.senses] == [s.derived_from for s in alone.senses]
    assert [s.score for s in crowded.senses] == pytest.approx([s.score for s in alone.senses], abs=1e-4)


def test_another_process_gives_the_same_ranking(ranker):
    texts = [FILM, FRUIT, FIRM, "ᚠᚢ", "ᚦᚨ"]
    code = f"from spacy_primal import Ranker; print([s.id for s in Ranker.load().rank('quince', {texts!a}).senses])"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(ids(ranker.rank("quince", texts)))


def test_traditional_and_simplified_chinese_rank_alike(ranker):
    traditional = ranker.rank("蘋果", ["蘋果是薔薇科的落葉喬木。", "蘋果是美國著名的電腦公司。", "2007年的電影。"])
    simplified = ranker.rank("苹果", ["苹果是蔷薇科的落叶乔木。", "苹果是美国著名的电脑公司。", "2007年的电影。"])
    assert [s.score for s in traditional.senses] == [s.score for s in simplified.senses]


def test_one_sense_is_certain(ranker):
    ranked = ranker.rank("quince", [FILM])
    assert [(s.rank, s.score, s.prior) for s in ranked.senses] == [(1, 1, 1)]
    assert ranked.has_primal == 1


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize("others", [[FILM], [FILM, FIRM]])
def test_a_sense_with_no_description_comes_last(ranker, scorer, others):
    assert Ranker(ranker.model, scorer).rank("quince", [" ", *others]).senses[-1].description == " "


def assert_well_formed(ranked):
    assert [sense.rank for sense in ranked.senses] == list(range(1, len(ranked.senses) + 1))
    assert sum(sense.score for sense in ranked.senses) == pytest.approx(1)
    assert sum(sense.prior for sense in ranked.senses) == pytest.approx(1)
    assert all(math.isfinite(sense.score) and sense.prior > 0 for sense in ranked.senses)
    reached = {sense.id for sense in ranked.senses if sense.derived_from is None}
    assert ranked.primal or len(reached) == len(ranked.senses)
    assert ranked.senses[0].id in reached
    while more := {sense.id for sense in ranked.senses if sense.derived_from in reached} - reached:
        reached |= more
    assert len(reached) == len(ranked.senses)


@given(st.text(), st.lists(st.text(st.characters()), min_size=1, max_size=5))
def test_any_text_gives_distributions_and_a_tree(credulous, expression, descriptions):
    ranked = credulous.rank(expression, descriptions)
    assert_well_formed(ranked)
    assert all(sense.derived_from for sense in ranked.senses[1:] if ranked.primal and sense.votes)


def test_500_senses(credulous):
    ranked = credulous.rank("quince", [FRUIT, *(f"Quince is a {1500 + n} film." for n in range(499))])
    assert_well_formed(ranked)
    assert ranked.senses[0].description == FRUIT


def test_a_prediction_ignores_labels_counts_titles_and_order(ranker):
    film = Sense(id="s0", description=FILM, count=1000, title="Quince")
    fruit = Sense(id="s1", description=FRUIT, title="Quince (fruit)")
    plain, told = ranker.rank_entries([entry(FILM, FRUIT), entry(film, fruit, labels=("s0",), ordered=True)])
    assert [s.prior for s in told.senses] == pytest.approx([s.prior for s in plain.senses], abs=1e-5)
    assert (ids(told), told.basis) == (["s1", "s0"], "model")


def test_a_label_takes_the_whole_score_and_roots_the_tree(credulous):
    ranked = built(credulous, FILM, FIRM, FRUIT, labels=("s0",))
    assert [sense.derived_from is None for sense in ranked.senses] == [True, False, False]
    assert ids(ranked) == ["s0", "s2", "s1"]
    assert ([s.score for s in ranked.senses], ranked.has_primal, ranked.basis) == ([1, 0, 0], 1, "label")
    assert_well_formed(ranked)


def test_a_label_may_name_a_sense_with_no_description(credulous):
    ranked = built(credulous, FILM, "", FRUIT, labels=("s1",))
    assert ranked.primal.id == "s1"
    assert_well_formed(ranked)


def test_the_model_chooses_among_several_labels(ranker):
    assert built(ranker, FILM, FIRM, FRUIT, labels=("s0", "s2")).primal.id == "s2"


def test_a_null_label_leaves_the_priors_to_renown_alone(ranker, indifferent):
    ranked, unscored = (built(own, FILM, FRUIT, labels=()) for own in (ranker, indifferent))
    assert (ranked.primal, ranked.has_primal) == (None, 0)
    assert {s.id: s.prior for s in ranked.senses} == {s.id: s.prior for s in unscored.senses}


def test_a_well_known_sense_has_a_higher_prior_than_an_obscure_one_below_the_first_rank(ranker):
    giant = "Quince is an American multinational technology company, and one of the largest in the world by revenue."
    priors = {sense.description: sense.prior for sense in built(ranker, FRUIT, FILM, giant, labels=("s0",)).senses}
    assert priors[FRUIT] > priors[giant] > 1.5 * priors[FILM]


def test_the_bundled_model_claims_no_derivation_of_its_own(ranker):
    assert {sense.derived_from for sense in built(ranker, FILM, FIRM, FRUIT, labels=("s2",)).senses} == {None}


@pytest.mark.parametrize(
    ("expression", "own", "longer"),
    [
        ("QTA", "The Quince Traders' Association (QTA) is a trade body.", "Qta Hill is a mountain in Norway."),
        ("笙", "笙是一种用竹管制成的吹奏乐器。", "芦笙舞是一种流行于西南地区的民间舞蹈。"),
    ],
)
def test_a_longer_name_that_only_contains_the_expression_is_not_its_primal_meaning(ranker, expression, own, longer):
    assert ranker.rank(expression, [longer, own]).senses[0].description == own


@pytest.mark.parametrize(("count", "likeliest"), [(2, FRUIT), (1000, FILM)])
def test_counts_move_the_prior_and_never_the_score(ranker, count, likeliest):
    ranked = built(ranker, Sense(id="s0", description=FILM, count=count), FRUIT)
    assert max(ranked.senses, key=lambda sense: sense.prior).description == likeliest
    assert [s.score for s in ranked.senses] == [s.score for s in built(ranker, FILM, FRUIT).senses]


@pytest.mark.parametrize("descriptions", [(FILM, FIRM), (FIRM, FILM)])
def test_order_decides_where_it_means_something_and_the_model_is_unsure(indifferent, descriptions):
    assert ids(built(indifferent, *descriptions, ordered=True)) == ["s0", "s1"]
    assert [s.score for s in built(indifferent, *descriptions).senses] == [0.5, 0.5]


def test_the_bare_title_is_strong_evidence(indifferent):
    titled = [
        Sense(id=title, description=text, title=title) for title, text in (("Quince Ltd", FIRM), ("Quince", FILM))
    ]
    assert built(indifferent, *titled).senses[0].id == "Quince"
    assert built(indifferent, *titled).senses[0].score > 0.9


def test_given_derivations_are_kept_unless_they_close_a_cycle(ranker):
    pairs = (("s0", "s1"), ("s1", "s0"), ("s0", "s2"), ("s2", "s0"))
    ranked = built(ranker, FILM, FIRM, FRUIT, labels=("s2",), derivations=pairs)
    assert {s.id: s.derived_from for s in ranked.senses} == {"s2": None, "s1": "s0", "s0": "s2"}


def test_senses_may_be_dicts_and_a_repeated_one_counts_once(ranker):
    ranked = ranker.rank("quince", [FILM, FILM, {"id": 7, "description": FRUIT, "title": "Quince"}])
    assert (len(ranked.senses), ranked.primal.id, ranked.primal.title) == (2, "7", "Quince")


@pytest.mark.parametrize(
    ("senses", "message"),
    [
        ([], "has no senses"),
        (FRUIT, "one string"),
        ({"a": FRUIT, "b": FILM}, "one dict"),
        ([{"id": "a"}], "description"),
        ([None], "malformed"),
        ([{"id": "a", "description": FILM}, {"id": "a", "description": FIRM}], "its own id"),
    ],
)
def test_bad_senses_get_a_clear_error(ranker, senses, message):
    with pytest.raises(PrimalError, match=message):
        ranker.rank("quince", senses)


@pytest.mark.parametrize("scores", [[1], [1, math.nan], [[1], [2, 3]], None])
def test_a_scorer_that_breaks_the_protocol_is_named(ranker, scores):
    class Broken:
        def score(self, batch):
            return scores

    with pytest.raises(PrimalError, match='"Broken" did not give 2 finite numbers'):
        Ranker(ranker.model, Broken()).rank("quince", [FILM, FRUIT])
