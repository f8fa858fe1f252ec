"""The registries through which another package adds scorers, context models and source formats.

Each is a registry of spaCy's `catalogue`. Add to one with its `register` decorator, or with an entry point in the group
`spacy_primal_scorers`, `spacy_primal_context_models` or `spacy_primal_source_formats`.
"""

import pkgutil
import sys
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

import catalogue

from spacy_primal.errors import PrimalError

scorers = catalogue.create("spacy_primal", "scorers", entry_points=True)
"""Scorers, or classes or functions that make one from no arguments, by the name that `scorer=` takes."""

context_models = catalogue.create("spacy_primal", "context_models", entry_points=True)
"""Functions that take the KB and `ContextOptions` and give a `ContextModel`, by the name that `context=` takes."""

source_formats = catalogue.create("spacy_primal", "source_formats", entry_points=True)
"""Source formats, by the name that `format=` takes."""

BUILT_IN_SCORERS = ("hybrid", "paper-hybrid", "pattern", "relation", "skip-thought", "umfs-we", "sentence-transformers")


class BuiltInScorer(NamedTuple):
    """What is registered for a scorer that needs a model's weights. A ranker makes the scorer from its own model."""

    name: str


for _name in BUILT_IN_SCORERS:
    scorers.register(_name, func=BuiltInScorer(_name))


def resolve(registry: catalogue.Registry, name: str, noun: str) -> Any:
    """What a name stands for: an object in the registry, or one that is named as `module:object`.

    Args:
        registry: Where to look.
        name: The registered name, or `module:object`. The module may be a file in the working folder.
        noun: What is looked for, for messages.
    """
    try:
        if name in registry:
            return registry.get(name)
    except (ImportError, AttributeError) as error:
        raise PrimalError(
            f'Cannot import the {noun} "{name}" from the package that adds it: {error}.\nInstall that package again.'
        ) from error
    if ":" not in name:
        raise PrimalError(
            f'There is no {noun} "{name}".\nUse one of {", ".join(_names(registry))}, or give module:object.'
        )
    # `python -m` searches the working folder and a console script does not; both must find the module.
    sys.path.append(folder := str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise PrimalError(f'Cannot import the {noun} "{name}": {error}.\nName it as module:object.') from error
    finally:
        sys.path.remove(folder)


def _names(registry: catalogue.Registry) -> list[str]:
    """Every name in the registry. Its own `get_all` would import each entry point, and one may be broken."""
    registered = catalogue.Registry(registry.namespace).get_all()
    added = (point.name for point in entry_points(group=registry.entry_point_namespace))
    return list(dict.fromkeys([*registered, *added]))
