"""Builds a semantic space from a corpus, one-sense words with their definitions, and an optional thesaurus."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from spacy_primal._compute.arrays import unit
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal.errors import PrimalError
from spacy_primal.linking.space.bags import Bags, Floats, Integers
from spacy_primal.linking.space.clustering import cluster
from spacy_primal.linking.space.codes import Codebook
from spacy_primal.linking.space.corpus import MIN_OCCURRENCES, WINDOW, Corpus, WordNumbers
from spacy_primal.linking.space.forms import Form, Improved
from spacy_primal.linking.space.induction import induced_codebook
from spacy_primal.linking.space.neighbours import Neighbours, definition
from spacy_primal.linking.space.space import Space
from spacy_primal.linking.space.threshold import inflection_point

MIN_WORDS = 100
MIN_COVERAGE = 0.02
MIN_CODED_DEFINITIONS = 0.1
WORDS_PER_CLUSTER = 20
"""As in the paper's space, which has 726 clusters of 15,000 words."""
THRESHOLD_SAMPLE = 20_000


def frequent_words(corpus: Corpus, definitions: Mapping[str, str], limit: int) -> list[str]:
    """The most frequent one-sense words. Refuses a corpus that has too few."""
    words = sorted((w for w in definitions if corpus.count(w) >= MIN_OCCURRENCES), key=lambda w: (-corpus.count(w), w))
    if len(words) < MIN_WORDS:
        raise PrimalError(
            f"The corpus is too small for a space. In its {corpus.counts.sum():,} words, {len(words):,} of the "
            f"dictionary's one-sense words occur {MIN_OCCURRENCES} times or more, and {MIN_WORDS} are needed.\n"
            "Add text, or give a larger dictionary in its language."
        )
    return words[:limit]


def code_occurrences(corpus: Corpus, targets: Integers, codebook: Codebook) -> Floats:
    """Count how many occurrences of each target word have each code nearby, in an array of shape (targets, codes)."""
    codes, counts = codebook.codes_and_counts(corpus.words)
    shape = len(corpus.words), len(codebook.names)
    coded = csr_array((np.ones(len(codes), bool), codes, np.r_[0, counts.cumsum()]), shape=shape)
    found = np.zeros((len(targets), len(codebook.names)), np.uint32)
    for rows, neighbours in corpus.occurrences(targets, WINDOW):
        starts = np.arange(len(rows) + 1) * 2 * WINDOW
        near = csr_array((np.ones(neighbours.size, bool), neighbours.ravel(), starts), shape=(len(rows), shape[0]))
        present = (near @ coded).tocoo()  # a product of booleans: a code counts once for an occurrence
        np.add.at(found.ravel(), rows[present.row] * shape[1] + present.col, np.uint32(1))
    return found.astype(np.float32)


def space_of(
    corpus: Corpus,
    words: list[str],
    definitions: Mapping[str, str],
    thesaurus: Codebook | None,
    form: Form,
    *,
    clusters: int | None = None,
    lang: str | None = None,
    progress: Progress = SILENT,
) -> Space:
    """Cluster one-sense words by their contexts, and give each cluster a context vector and a definition vector.

    Args:
        corpus: The running text from which the words' contexts come.
        words: The one-sense words, most frequent first.
        definitions: The definition of each of them.
        thesaurus: The word classes to use as codes. With None, classes are induced from the corpus.
        form: The method as published or as improved.
        clusters: The number of clusters. By default the form decides where the dendrogram is cut.
        lang: The corpus's language.
        progress: Receives a note at each step.

    Raises:
        PrimalError: If the corpus, the definitions or the thesaurus have too little in common to make clusters.
    """
    improved = isinstance(form, Improved)
    codebook = _codebook(corpus, thesaurus, improved, progress)
    targets = np.array([corpus.numbers[word] for word in words])
    found = code_occurrences(corpus, targets, codebook)
    placed = np.flatnonzero(found.any(axis=1))
    if len(placed) < MIN_WORDS:
        raise PrimalError(
            f"Only {len(placed):,} one-sense words ever have a word with a code beside them, and {MIN_WORDS} are "
            "needed.\nGive running text as the corpus, with a sentence or a document on each line."
        )
    words, targets, found = [words[i] for i in placed], targets[placed], found[placed]
    counts = corpus.counts[targets].astype(np.float32)
    base_rates = (found.sum(axis=0) + 1) / (counts.sum() + 1)
    contexts = form.word_contexts(found / counts[:, None], base_rates)  # the quotient is the salience (2)
    del found
    bags = codebook.bags([definition(definitions[word], word) for word in words], form.decay)
    if (coded := len(np.unique(bags.texts))) < MIN_CODED_DEFINITIONS * len(words):
        raise PrimalError(
            f"Of {len(words):,} one-sense words, only {coded:,} have a definition with a word that has a code.\n"
            "Give a dictionary whose definitions are in the corpus's language."
        )

    progress.note(f"Clustering {len(words):,} one-sense words by their contexts over {len(base_rates):,} codes.")
    dendrogram = cluster(contexts, balanced=improved)
    if clusters is None and improved:
        clusters = len(words) // WORDS_PER_CLUSTER
    cluster_of = dendrogram.memberships(dendrogram.level_cut(clusters) if clusters else dendrogram.search_cut())
    members = csr_array((np.ones(len(words), np.float32), (cluster_of, np.arange(len(words)))))

    own_codes = codebook.bags([Neighbours([], [word]) for word in words], form.decay)
    defined_with = np.bincount(bags.codes, minlength=len(base_rates))
    definition_rarity = np.log((len(words) + 1) / (defined_with + 1)).astype(np.float32)
    space = Space(
        form=form,
        lang=lang,
        threshold=0.0,
        codebook=codebook,
        words=words,
        merges=dendrogram.merges,
        cluster_of=cluster_of,
        contexts=np.ascontiguousarray(unit(members @ contexts).T),
        definitions=unit(members @ form.word_definitions(bags, own_codes, definition_rarity)),
        context_rarity=-np.log(base_rates),
        definition_rarity=definition_rarity,
        own_distances=np.empty(0, np.float32),
    )
    distances = _own_distances(space, corpus, targets)
    return replace(space, own_distances=distances, threshold=inflection_point(distances))


def _codebook(corpus: Corpus, thesaurus: Codebook | None, improved: bool, progress: Progress) -> Codebook:
    """The thesaurus's classes, the induced ones or, in the improved form, both: a thesaurus has few names or terms."""
    if thesaurus is not None:
        covered = sum(map(corpus.count, thesaurus.codes)) / corpus.counts.sum()
        if covered < MIN_COVERAGE:
            raise PrimalError(
                f"The thesaurus has {covered:.1%} of the corpus's running words, and {MIN_COVERAGE:.0%} are needed.\n"
                "Give a thesaurus of the corpus's language, or leave it out to induce classes."
            )
        progress.note(f"The thesaurus has {len(thesaurus.names):,} classes and {covered:.0%} of the running words.")
        if not improved:
            return thesaurus
    progress.note("Inducing word classes from the corpus.")
    return replace(thesaurus or Codebook([], {}), by_parts=improved).joined(induced_codebook(corpus))


def _own_distances(space: Space, corpus: Corpus, targets: Integers) -> Floats:
    """The distance (6) between an occurrence of a word and the word's cluster, for an even sample."""

    def context_vectors(neighbours: WordNumbers) -> list[Bags]:
        return space.context_vectors(list(map(corpus.neighbour_words, neighbours)))

    stride = max(int(corpus.counts[targets].sum()) // THRESHOLD_SAMPLE, 1)
    cosines = np.array(
        [
            context.amounts @ space.contexts[context.codes, space.cluster_of[row]]
            for rows, neighbours in corpus.occurrences(targets, space.form.window, stride)
            for row, context in zip(rows, context_vectors(neighbours), strict=True)
        ],
        np.float32,
    )
    if not cosines.any():
        raise PrimalError(
            "All the one-sense words have the same codes around them, so they form no clusters.\n"
            "Give varied running text as the corpus."
        )
    # Contexts that share no code with their cluster pile up at exactly 1, which is no inflection.
    return np.sort(1 - cosines[cosines != 0])
