"""The scorer `pattern`, the paper's Pattern Detection: does a description read like that of a primal meaning?"""

from torch import Tensor, nn

from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.sense_encoder import SenseEncoder
from spacy_primal.ranking.layers.vocabulary import Vocabulary
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.protocol import Batch


class Pattern(NeuralScorer):
    """A linear layer over each sense's vector (equation 6, before its softmax)."""

    def __init__(self, preset: Preset, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.encoder = SenseEncoder(preset, vocabulary)
        self.output = nn.Linear(preset.hidden_size, 1, bias=False)

    def forward(self, batch: Batch) -> Tensor:
        """The logit w_p · v_i of each description, of shape (descriptions,)."""
        scores: Tensor = self.output(self.encoder(batch))
        return scores[:, 0]
