"""Reads sources, builds ranked KBs and exports them.

Importing this package loads neither torch nor spaCy.
"""

from typing import TYPE_CHECKING

from spacy_primal._compute.imports import export_lazily

if TYPE_CHECKING:
    from kb_builder._api.build import BuildSummary as BuildSummary
    from kb_builder._api.build import LearningSummary as LearningSummary
    from kb_builder._api.build import build as build
    from kb_builder._api.build_space import build_space as build_space
    from kb_builder._api.evaluate import evaluate as evaluate
    from kb_builder._api.evaluate_linking import evaluate_linking as evaluate_linking
    from kb_builder._api.export import ExportSummary as ExportSummary
    from kb_builder._api.export import export as export
    from kb_builder._api.link import LinkSummary as LinkSummary
    from kb_builder._api.link import link as link
    from kb_builder._api.read import read as read
    from kb_builder._api.to_graph import to_graph as to_graph
    from kb_builder._api.train import TrainSummary as TrainSummary
    from kb_builder._api.train import train as train
    from kb_builder.io.documents import Document as Document
    from kb_builder.io.documents import Span as Span
    from kb_builder.io.options import ReadOptions as ReadOptions
    from kb_builder.io.reading import Reading as Reading
    from kb_builder.io.streams import Source as Source
    from kb_builder.io.summary import SourceSummary as SourceSummary
    from kb_builder.linking.figures import LinkingFigures as LinkingFigures
    from kb_builder.serve import create_app as create_app
    from kb_builder.sources.formats import SourceFormat as SourceFormat
    from spacy_primal._compute.progress import Progress as Progress
    from spacy_primal.evaluation.ranking import Evaluation as Evaluation

_MODULES = {
    "BuildSummary": "_api.build",
    "Document": "io.documents",
    "ExportSummary": "_api.export",
    "LearningSummary": "_api.build",
    "LinkSummary": "_api.link",
    "LinkingFigures": "linking.figures",
    "ReadOptions": "io.options",
    "Reading": "io.reading",
    "Source": "io.streams",
    "SourceFormat": "sources.formats",
    "SourceSummary": "io.summary",
    "Span": "io.documents",
    "TrainSummary": "_api.train",
    "build": "_api.build",
    "build_space": "_api.build_space",
    "create_app": "serve",
    "evaluate": "_api.evaluate",
    "evaluate_linking": "_api.evaluate_linking",
    "export": "_api.export",
    "link": "_api.link",
    "read": "_api.read",
    "to_graph": "_api.to_graph",
    "train": "_api.train",
    # Types of spacy_primal that users meet through these functions.
    "Evaluation": "_api.evaluate",
    "Progress": "_api.read",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:
    __getattr__, __dir__ = export_lazily(__name__, _MODULES)
