"""The model that a run starts from."""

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

_KEPT_ALWAYS = ("presence.", "derivation.", "heads.")
"""Most sources cannot teach these, so even a run from scratch begins with the base model's."""
_MOST_EXAMPLES = 1000
_LEAST_TRUST = 0.05


def starting_model(base: Model, preset: Preset, units: list[str], *, warm: bool) -> Model:
    """A model whose vocabulary has the most frequent of `units`. A warm one has all that `base` learned."""
    known = base.vocabulary if warm else Vocabulary(SPECIAL_UNITS, preset.max_length)
    calibration = copy.deepcopy(base.calibration)
    if not warm:
        calibration = replace(Calibration(), with_order=calibration.with_order, heads=calibration.heads)
    model = Model(preset, known.extended(units, preset.vocabulary_size), base.extractor.pieces, calibration)
    own = model.state_dict()
    with torch.no_grad():
        for name, weights in base.state_dict().items():
            # The correction belongs to the Relation model as it was, which the run will change.
            if (warm or name.startswith(_KEPT_ALWAYS)) and name != "derivation.correction":
                own[name][tuple(map(slice, weights.shape))] = weights  # new units get new rows
    return model


def shrink_overconfident_scorers(model: Model, data: TrainingData) -> None:
    """Shrink each supervised member's scores as far as the new labels show them to be too sure.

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
        (trust,) = fit_weights(member.eval().score(labelled.batch)[:, None], labelled, np.ones(1), least=_LEAST_TRUST)
        with torch.no_grad():
            for weights in parameters:
                weights *= min(trust, 1)
