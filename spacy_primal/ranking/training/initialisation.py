"""Initialises the model that a run trains, from a base model or from scratch."""

import copy

import numpy as np
import torch
from msgspec.structs import replace

from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.vocabulary import SPECIAL_UNITS, Vocabulary
from spacy_primal.ranking.model import Calibration, Model
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.training.calibration import fit_weights
from spacy_primal.ranking.training.data import TrainingData

_KEPT_ALWAYS = ("fame.", "presence.", "derivation.", "heads.")
"""Most sources cannot teach these, so even a run from scratch begins with the base model's."""
_MOST_EXAMPLES = 1000
_LEAST_SCALE = 0.05


def starting_model(base: Model, preset: Preset, units: list[str], *, warm: bool) -> Model:
    """Make the model that training starts from.

    Args:
        base: The model that supplies the piece embeddings and the weights to copy.
        preset: The new model's sizes.
        units: The units of the training text, most frequent first. They extend the vocabulary.
        warm: Whether to copy all of the base model's weights, and not only those under `_KEPT_ALWAYS`.
    """
    known = base.vocabulary if warm else Vocabulary(SPECIAL_UNITS, preset.max_length)
    calibration = copy.deepcopy(base.calibration)
    if not warm:
        fresh = Calibration()
        calibration = replace(calibration, records=fresh.records, fusion=fresh.fusion, scales=fresh.scales)
    model = Model(preset, known.extended(units, preset.vocabulary_size), base.extractor.pieces, calibration)
    own = model.state_dict()
    with torch.no_grad():
        for name, weights in base.state_dict().items():
            # The correction belongs to the Relation model as it was, which the run will change.
            if (warm or name.startswith(_KEPT_ALWAYS)) and name != "derivation.correction":
                own[name][tuple(map(slice, weights.shape))] = weights  # new units get new rows
    return model


def shrink_overconfident_scorers(model: Model, data: TrainingData) -> None:
    """Apply temperature scaling to each supervised member's last layer, where the new labels show it to be too sure.

    What an encyclopedia taught may say little of a dictionary, and a few labels could not undo it by gradient steps.
    """
    numbers = data.training(data.examples.has_gold)
    labelled = data.examples.load(numbers[:: 1 + len(numbers) // _MOST_EXAMPLES])
    readout = model.profile.readout
    last_layers: dict[NeuralScorer, list[torch.Tensor]] = {
        model.pattern: [model.pattern.output.weight],
        model.relation: [model.relation.matrix],
        model.ngrams: [model.ngrams.weights],
        model.profile: [*readout.direct.parameters(), *readout.deep[-1].parameters()],
    }
    for member, parameters in last_layers.items():
        (scale,) = fit_weights(member.eval().score(labelled.batch)[:, None], labelled, np.ones(1), minimum=_LEAST_SCALE)
        with torch.no_grad():
            for weights in parameters:
                weights *= min(scale, 1)
