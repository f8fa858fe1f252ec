"""The model that a run starts from."""

import copy

import torch
from msgspec.structs import replace

from spacy_primal.model import Calibration, Model
from spacy_primal.scorers.config import Preset
from spacy_primal.scorers.units import SPECIAL_UNITS, Vocabulary

_KEPT_ALWAYS = ("presence.", "derivation.", "heads.")
"""Most sources cannot teach these, so even a run from scratch begins with the base model's."""


def starting_model(base: Model, preset: Preset, units: list[str], *, warm: bool) -> Model:
    """A model whose vocabulary has the most frequent of `units`. A warm one has all that `base` learned."""
    known = base.vocabulary if warm else Vocabulary(SPECIAL_UNITS, preset.max_length)
    calibration = copy.deepcopy(base.calibration)
    if not warm:
        calibration = replace(Calibration(), with_order=calibration.with_order, heads=calibration.heads)
    model = Model(preset, known.extended(units, preset.vocabulary_size), base.profiler.pieces, calibration)
    own = model.state_dict()
    with torch.no_grad():
        for name, weights in base.state_dict().items():
            # The correction belongs to the Relation model as it was, which the run will change.
            if (warm or name.startswith(_KEPT_ALWAYS)) and name != "derivation.correction":
                own[name][tuple(map(slice, weights.shape))] = weights  # new units get new rows
    return model
