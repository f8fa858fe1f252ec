"""The words that open a person's name. `bundle.kinds` counts them, and stores them with its network."""

from functools import cache
from typing import NamedTuple

import safetensors.numpy

from spacy_primal._files.paths import PACKAGE_DATA

BUNDLED_KINDS = PACKAGE_DATA / "kinds.safetensors"


class NameWords(NamedTuple):
    """The capitalized words that open a person's name."""

    given: frozenset[str]
    """Given names, such as Laura."""
    titles: frozenset[str]
    """Titles and roles, such as President and Dr."""


@cache
def name_words() -> NameWords:
    """Those that were counted in Wikipedia."""
    arrays = safetensors.numpy.load_file(BUNDLED_KINDS)
    return NameWords(*(frozenset(arrays[name].tobytes().decode().split()) for name in NameWords._fields))
