"""Reads sources, builds ranked KBs and exports them.

Importing this package loads neither torch nor spaCy.
"""

from typing import TYPE_CHECKING

from spacy_primal._compute.imports import export_lazily

if TYPE_CHECKING:
    from kb_builder._api.build import build as build
    from kb_builder._api.build_space import build_space as build_space
    from kb_builder._api.evaluate import evaluate as evaluate
    from kb_builder._api.evaluate_linking import evaluate_linking as evaluate_linking
    from kb_builder._api.export import export as export
    from kb_builder._api.read import read as read
    from kb_builder._api.to_graph import to_graph as to_graph
    from kb_builder._api.train import train as train
    from kb_builder.io.summary import SourceSummary as SourceSummary

_MODULES = {
    "SourceSummary": "io.summary",
    "build": "_api.build",
    "build_space": "_api.build_space",
    "evaluate": "_api.evaluate",
    "evaluate_linking": "_api.evaluate_linking",
    "export": "_api.export",
    "read": "_api.read",
    "to_graph": "_api.to_graph",
    "train": "_api.train",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:
    __getattr__, __dir__ = export_lazily(__name__, _MODULES)
