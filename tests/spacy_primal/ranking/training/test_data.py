import numpy as np
import pytest

from spacy_primal import Entry, Sense
from spacy_primal.ranking.layers.vocabulary import SPECIAL_UNITS, Vocabulary
from spacy_primal.ranking.training import corpus
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.embeddings import learn_embeddings
from spacy_primal.ranking.training.examples import make_example

RANDOM = np.random.default_rng(0)


def entry(name="x", size=3, **fields):
    return Entry(expression=name, senses=tuple(Sense(id=f"s{n}", description=f"d{n}") for n in range(size)), **fields)


@pytest.mark.parametrize(
    ("fields", "weak", "gold"),
    [
        ({"labels": ("s2",), "ordered": True}, False, ["d2"]),
        ({"labels": ("s2",)}, True, ["d0"]),
        ({"ordered": True}, False, ["d0"]),
        ({}, False, []),
        ({"labels": (), "ordered": True}, False, []),
        ({"labels": ("s400",), "size": 500}, False, ["d400"]),
    ],
)
def test_which_sense_an_entry_teaches(fields, weak, gold):
    example = make_example(entry(**fields), weak=weak)
    assert [example.query.descriptions[number] for number in example.gold] == gold


def examples(numbers):
    return [make_example(entry(f"name{number}", labels=("s0",)), weak=False) for number in numbers]


def names(data):
    trained = data.examples.load(data.training(data.examples.has_gold))
    return ({query.expression for query in labelled.batch} for labelled in (trained, data.validation))


def test_an_expression_is_held_out_of_every_run_or_of_none():
    trained, held_out = names(TrainingData(examples(range(1000)), None))
    assert 120 < len(held_out) < 180
    assert not trained & held_out
    assert not trained & list(names(TrainingData(examples(range(300)), None)))[1]


def test_dev_entries_are_not_trained_on_even_if_the_sources_have_them():
    trained, held_out = names(TrainingData(examples(range(4)), examples([2, 3])))
    assert (trained, held_out) == ({"name0", "name1"}, {"name2", "name3"})


def test_neighbours_stay_within_a_document():
    text = corpus.Corpus(["一。二。", "One. Two. Three."], Vocabulary(SPECIAL_UNITS, 10))
    assert text.neighbours(np.arange(5), 1).tolist() == [1, -1, 3, 4, -1]
    assert text.neighbours(np.arange(5), -1).tolist() == [-1, 0, -1, 2, 3]


def test_a_large_corpus_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr(corpus, "MOST_CHARACTERS", 1000)
    sample = corpus.sample_documents((f"{n:05}" for n in range(10_000)), RANDOM)
    assert 150 < len(sample) <= 200
    assert (sample[0] < "00500", sample[-1] > "09500") == (True, True)


def test_units_in_like_contexts_get_like_embeddings():
    lines = [f"we {verb} the {noun} today" for verb in ("peel", "eat") for noun in ("pear", "plum")]
    lines += [f"they {verb} a {noun} fast" for verb in ("drive", "park") for noun in ("car", "van")]
    vocabulary = Vocabulary(SPECIAL_UNITS, 10).extended(corpus.count_units(lines), 100)
    vectors = learn_embeddings(corpus.Corpus(lines, vocabulary), vocabulary.units, 6, RANDOM)
    pear, plum, car = (vectors[vocabulary.units.index(unit)] for unit in ("pear", "plum", "car"))
    assert pear @ plum > 5 > 1 > pear @ car
