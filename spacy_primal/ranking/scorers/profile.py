"""The multilingual member of the default hybrid: what it learns in one language holds in the others."""

from torch import Tensor

from spacy_primal.ranking.layers.features import FeatureExtractor
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.readout import FeatureLayer, Readout
from spacy_primal.ranking.protocol import Batch


class Profile(NeuralScorer):
    """A small network over each description's profile."""

    def __init__(self, extractor: FeatureExtractor) -> None:
        super().__init__()
        self.extractor = extractor
        self.layer = FeatureLayer(2 * extractor.width)
        self.readout = Readout()

    def forward(self, batch: Batch) -> Tensor:
        """(descriptions,)"""
        whole, lead, facts = self.extractor(batch)
        scores: Tensor = self.readout(self.layer([whole, lead], facts))
        return scores
