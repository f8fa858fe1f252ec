"""What each signal counts for. `bundle.linking_weights` fits the weights."""

from collections.abc import Mapping
from functools import cache

import msgspec

from spacy_primal._files.paths import PACKAGE_DATA

BUNDLED_WEIGHTS = PACKAGE_DATA / "linking_weights.json"

Weights = Mapping[str, float]
"""By the name of a signal."""


@cache
def bundled_weights(context: str) -> Weights:
    """The weights of the context model with this name."""
    return msgspec.json.decode(BUNDLED_WEIGHTS.read_bytes(), type=dict[str, dict[str, float]])[context]
