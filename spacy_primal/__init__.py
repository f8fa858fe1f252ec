"""Find the primal meaning among an expression's senses, and link mentions with it.

Importing this package loads neither torch nor spaCy.
"""

from typing import TYPE_CHECKING

from spacy_primal._compute.imports import export_lazily

if TYPE_CHECKING:
    from spacy_primal._compute.progress import Progress as Progress
    from spacy_primal.component import PrimalMeaning as PrimalMeaning
    from spacy_primal.entries import Entity as Entity
    from spacy_primal.entries import Entry as Entry
    from spacy_primal.entries import RankedEntry as RankedEntry
    from spacy_primal.entries import RankedSense as RankedSense
    from spacy_primal.entries import Sense as Sense
    from spacy_primal.errors import BadRecord as BadRecord
    from spacy_primal.errors import PrimalError as PrimalError
    from spacy_primal.evaluation.ranking import Difference as Difference
    from spacy_primal.evaluation.ranking import Evaluation as Evaluation
    from spacy_primal.evaluation.ranking import Metrics as Metrics
    from spacy_primal.evaluation.ranking import RankingFigures as RankingFigures
    from spacy_primal.kb.format import KbInfo as KbInfo
    from spacy_primal.kb.store import KnowledgeBase as KnowledgeBase
    from spacy_primal.linking.annotation import register_extensions as register_extensions
    from spacy_primal.linking.context import ContextModel as ContextModel
    from spacy_primal.linking.context import ContextOptions as ContextOptions
    from spacy_primal.linking.context import Odds as Odds
    from spacy_primal.linking.linker import Linker as Linker
    from spacy_primal.linking.mentions.passage import Mention as Mention
    from spacy_primal.linking.mentions.passage import NearName as NearName
    from spacy_primal.linking.mentions.passage import Passage as Passage
    from spacy_primal.linking.rendering import render as render
    from spacy_primal.linking.space.space import Space as Space
    from spacy_primal.ranking.protocol import Batch as Batch
    from spacy_primal.ranking.protocol import Query as Query
    from spacy_primal.ranking.protocol import Scorer as Scorer
    from spacy_primal.ranking.ranker import Ranker as Ranker

__version__ = "0.2.0"

_MODULES = {
    "BadRecord": "errors",
    "Batch": "ranking.protocol",
    "ContextModel": "linking.context",
    "ContextOptions": "linking.context",
    "Difference": "evaluation.ranking",
    "Entity": "entries",
    "Entry": "entries",
    "Evaluation": "evaluation.ranking",
    "KbInfo": "kb.format",
    "KnowledgeBase": "kb.store",
    "Linker": "linking.linker",
    "Mention": "linking.mentions.passage",
    "NearName": "linking.mentions.passage",
    "Metrics": "evaluation.ranking",
    "Odds": "linking.context",
    "Passage": "linking.mentions.passage",
    "PrimalError": "errors",
    "PrimalMeaning": "component",
    "Progress": "_compute.progress",
    "Query": "ranking.protocol",
    "RankedEntry": "entries",
    "RankedSense": "entries",
    "Ranker": "ranking.ranker",
    "RankingFigures": "evaluation.ranking",
    "Scorer": "ranking.protocol",
    "Sense": "entries",
    "Space": "linking.space.space",
    "register_extensions": "linking.annotation",
    "render": "linking.rendering",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:
    __getattr__, __dir__ = export_lazily(__name__, _MODULES)
