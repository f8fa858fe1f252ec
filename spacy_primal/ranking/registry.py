"""From a scorer's name to the scorer: a built-in one, one that another package has registered, or `module:object`."""

import inspect
import sys
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from spacy_primal import registry
from spacy_primal._files.fingerprints import files_fingerprint
from spacy_primal.errors import PrimalError
from spacy_primal.ranking.protocol import Scorer
from spacy_primal.registry import BUILT_IN_SCORERS, BuiltInScorer


def find_scorer(name: str) -> Scorer | BuiltInScorer:
    """The scorer that a name stands for. A class or a function is called, to make it."""
    found = registry.resolve(registry.scorers, name, "scorer")
    if isinstance(found, BuiltInScorer):
        return found
    if name in BUILT_IN_SCORERS:
        # A KB records its scorer by name, and an update trusts that name.
        raise PrimalError(f'Another package has replaced the scorer "{name}".\nRegister it under a name of its own.')
    repair = "Give an object with a method score(batch), or a class or function that makes one from no arguments."
    if isinstance(found, type) or (callable(found) and not isinstance(found, Scorer)):
        try:
            found = found()
        except TypeError as error:
            raise PrimalError(f'"{name}" is not a scorer: {error}.\n{repair}') from error
    if not isinstance(found, Scorer):
        raise PrimalError(f'"{name}" is not a scorer.\n{repair}')
    return found


def is_found_in_any_process(scorer: str | Scorer) -> bool:
    """Whether this is a name that a new process can resolve too. A call of `register` holds only in its own."""
    return isinstance(scorer, str) and (scorer in BUILT_IN_SCORERS or ":" in scorer or _entry_point(scorer) is not None)


def source_fingerprint(name: str, scorer: Scorer) -> str | None:
    """A digest of the code behind a user's scorer, or None if the code does not tell how it will score.

    An object that a program made or registered may have any settings, so only one that is imported by name has one.
    """
    if (point := _entry_point(name)) is not None:
        module_name, version = point.module, point.dist.version if point.dist else ""
    elif ":" in name:
        module_name, version = name.partition(":")[0], ""
    else:
        return None
    modules = (sys.modules.get(module_name), inspect.getmodule(type(scorer)))
    files = {getattr(module, "__file__", None) for module in modules}
    return files_fingerprint(Path(file) for file in files if file) + version


def _entry_point(name: str) -> EntryPoint | None:
    return next(iter(entry_points(group=registry.scorers.entry_point_namespace, name=name)), None)
