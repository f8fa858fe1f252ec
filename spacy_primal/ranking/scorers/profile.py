"""The multilingual member of the default hybrid: what it learns in one language holds in the others."""

from torch import Tensor

from spacy_primal.ranking.layers.features import Profiler
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.readout import ProfileLayer, Readout
from spacy_primal.ranking.protocol import Batch


class Profile(NeuralScorer):
    """A small network over each description's profile."""

    def __init__(self, profiler: Profiler) -> None:
        super().__init__()
        self.profiler = profiler
        self.layer = ProfileLayer(2 * profiler.width)
        self.readout = Readout()

    def forward(self, batch: Batch) -> Tensor:
        """(descriptions,)"""
        whole, lead, facts = self.profiler(batch)
        scores: Tensor = self.readout(self.layer([whole, lead], facts))
        return scores
