"""Whether an entry has a primal meaning at all."""

import torch
from torch import Tensor

from spacy_primal.ranking.layers.features import Profiler
from spacy_primal.ranking.layers.neural import Network
from spacy_primal.ranking.layers.readout import ProfileLayer, Readout
from spacy_primal.ranking.protocol import Batch

_HIDDEN = 96


class Presence(Network):
    """Judges the set of profiles. It shares no weights with the scorers, so that training them leaves it alone."""

    def __init__(self, profiler: Profiler) -> None:
        super().__init__()
        self.profiler = profiler
        self.layer = ProfileLayer(2 * profiler.width, hidden=_HIDDEN)
        self.readout = Readout(2 * _HIDDEN)

    def forward(self, batch: Batch) -> Tensor:
        """(queries,): the logit of `has_primal`."""
        whole, lead, facts = self.profiler(batch)
        rows, queries = self.layer([whole, lead], facts), self.segments(batch)
        logits: Tensor = self.readout(torch.cat([queries.sums(rows) / queries.sizes, queries.maxima(rows)], dim=1))
        return logits
