"""How often expressions occur in running text."""

from collections import Counter
from collections.abc import Iterable, Sequence

from spacy_primal.linking.mentions.words import split_words
from spacy_primal.text import expression_key


def count_occurrences(expressions: Sequence[str], documents: Iterable[str]) -> list[int]:
    """For each expression, its occurrences as whole words, in any case, width or Chinese script."""
    keys = [expression_key(expression) for expression in expressions]
    beginnings = {key[:size] for key in keys for size in range(1, len(key) + 1)}
    counts: Counter[str] = Counter()
    for text in map(expression_key, documents):
        words, starts = split_words(text)
        for first in [index for index, word in enumerate(words) if word in beginnings]:
            for last in range(first, len(words)):
                phrase = text[starts[first] : starts[last] + len(words[last])]
                if phrase not in beginnings:
                    break
                counts[phrase] += 1
    return [counts[key] for key in keys]
