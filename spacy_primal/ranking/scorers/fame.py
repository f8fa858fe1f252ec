"""The member `fame` of the default hybrid, which also orders the priors of the senses that are not primal."""

from torch import Tensor

from spacy_primal.ranking.layers.cues import CUES
from spacy_primal.ranking.layers.features import FeatureExtractor
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.readout import FeatureLayer, Readout
from spacy_primal.ranking.protocol import Batch


class Fame(NeuralScorer):
    """Guesses from a description alone how often its entity is referred to.

    Few sources have such counts, so training leaves it as the bundled model has it.
    """

    def __init__(self, extractor: FeatureExtractor) -> None:
        super().__init__()
        self.extractor = extractor
        self.layer = FeatureLayer(2 * extractor.width, CUES)
        self.readout = Readout()

    def forward(self, batch: Batch) -> Tensor:
        """The log of one more than each description's number of references, of shape (descriptions,)."""
        whole, lead, scalars = self.extractor(batch)
        logs: Tensor = self.readout(self.layer([whole, lead], scalars[:, :CUES]))
        return logs
