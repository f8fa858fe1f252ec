from random import Random

import numpy as np

from spacy_primal.ranking.layers.vocabulary import SPECIAL_UNITS, Vocabulary
from spacy_primal.ranking.training.corpus import Corpus
from spacy_primal.ranking.training.embeddings import learn_embeddings


def test_units_are_not_alike_merely_for_being_of_one_language():
    random, languages = Random(0), ["가나다라마바사아자차카타", "abcdefghijkl"]
    documents = [" ".join(random.choices(units, k=12)) for units in languages for _ in range(300)]
    units = [*SPECIAL_UNITS, *"".join(languages)]
    vectors = learn_embeddings(Corpus(documents, Vocabulary(units, 32)), units, 8, np.random.default_rng(0))
    korean = vectors[2:14] / 8**0.5
    assert np.allclose(np.linalg.norm(korean, axis=1), 1)
    assert abs((korean @ korean.T)[np.triu_indices(12, 1)].mean()) < 0.2
