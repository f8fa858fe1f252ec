import io
import json

import numpy as np
import pytest

from spacy_primal.linking.space import corpus as corpus_module
from spacy_primal.linking.space.building import code_occurrences
from spacy_primal.linking.space.codes import Codebook
from spacy_primal.linking.space.corpus import Corpus
from spacy_primal.linking.space.folder import load_space
from spacy_primal.linking.space.induction import induced_codebook
from spacy_primal.linking.space.neighbours import Neighbours
from spacy_primal.linking.space.threshold import inflection_point


@pytest.mark.parametrize("chunk", [2, 1000])
def test_salience_counts_a_code_once_an_occurrence_within_five_words_of_one_document(chunk, monkeypatch):
    monkeypatch.setattr(corpus_module, "CHUNK_WORDS", chunk)
    documents = ["Cat, dog: w x x x x red", "w x x x x x red", "cat", "W", "red"]
    corpus = Corpus(documents, io.BytesIO())
    codebook = Codebook.from_classes({"animal": ["cat", "dog"], "colour": ["red"], "pet": ["cat"], "none": ["w"]})
    assert corpus.count("w") == 3
    assert code_occurrences(corpus, np.array([corpus.numbers["w"]]), codebook).tolist() == [[1, 1, 1, 0]]


def test_a_bag_weighs_a_word_by_its_distance_and_its_number_of_codes():
    codebook = Codebook.from_classes({"animal": ["cat", "dog"], "pet": ["cat"]})
    bags = codebook.bags([Neighbours(["x", "dog"], ["cat"]), Neighbours([], []), Neighbours([], ["dog"])], 1.0)
    assert bags.dense(2) == pytest.approx(np.array([[1 / 2 + 0.5**0.5, 0.5**0.5], [0, 0], [1, 0]]))


def test_sparse_bags_split_and_multiply_as_their_matrix_does():
    codebook = Codebook.from_classes({"animal": ["cat", "dog"], "pet": ["cat"], "colour": ["red"]})
    bags = codebook.bags([Neighbours([], text.split()) for text in ("", "cat red cat", "x", "dog", "x")], 1.0)
    vectors = np.random.default_rng(0).random((2, 3), np.float32)
    products = [part.products(vectors) for part in bags.split([1, 3, 1])]
    assert np.hstack(products) == pytest.approx(vectors @ bags.dense(3).T)
    assert np.linalg.norm(bags.unit(bags.amounts).dense(3), axis=1) == pytest.approx([0, 1, 0, 1, 0])


def test_a_published_clusters_vectors_are_equations_2_3_7_and_8(toy, published):
    space = load_space(published)
    words = [f"riverword{n}" for n in range(20)]
    lines = [line.rstrip(".").split() for line in toy.corpus.read_text().splitlines()]  # the word stands second
    defined = {e["expression"]: e["senses"][0] for e in map(json.loads, toy.dictionary.read_text().splitlines())}

    def shares(texts):
        codes = [[code for word in text for code in space.codebook.of(word)] for text in texts]
        return np.mean([np.isin(np.arange(len(space.codebook.names)), own) for own in codes], axis=0)

    def unit(vector):
        return vector / np.linalg.norm(vector)

    contexts = [unit(shares([line for line in lines if line[1] == word])) for word in words]
    cluster = space.cluster_of[space.words.index(words[0])]
    assert space.contexts[:, cluster] == pytest.approx(unit(np.mean(contexts, axis=0)), abs=1e-6)
    assert space.definitions[cluster] == pytest.approx(unit(shares([defined[w].split() for w in words])), abs=1e-6)


def test_a_chinese_compound_gets_the_codes_of_its_parts_only_where_asked():
    codebook = Codebook.from_classes({"fruit": ["苹果"], "tree": ["树"], "letter": ["a", "果", "사"]})
    assert codebook.of("苹果树") == ()
    codebook.by_parts = True
    assert (codebook.of("苹果树"), codebook.of("aa"), codebook.of("사과")) == ((0, 1), (), ())


def test_the_threshold_is_where_the_curve_is_steepest_and_not_its_middle():
    distances = np.random.default_rng(0).beta(3, 8, 20_000).astype(np.float32)  # mode 0.222, median 0.259
    assert inflection_point(distances) == pytest.approx(2 / 9, abs=0.015)


def test_each_cluster_holds_the_one_sense_words_of_one_topic(either):
    space = load_space(either)
    topics = {(word.partition("word")[0], cluster) for word, cluster in zip(space.words, space.cluster_of, strict=True)}
    assert (len(space.words), len(topics), len(space.definitions)) == (120, 6, 6)


def test_the_published_search_finds_the_topics_by_itself(toy, tmp_path):
    assert np.bincount(load_space(toy.build(tmp_path, form="published")).cluster_of).tolist() == [20] * 6


def test_induced_classes_never_mix_topics(toy):
    codebook = induced_codebook(Corpus(toy.corpus.read_text().splitlines(), io.BytesIO()))
    assert len({(word[:3], codes) for word, codes in codebook.codes.items()}) == len(codebook.names) >= 6


def test_building_twice_gives_the_same_files(toy, improved, tmp_path):
    again = toy.build(tmp_path)
    assert all((again / file.name).read_bytes() == file.read_bytes() for file in improved.iterdir())
