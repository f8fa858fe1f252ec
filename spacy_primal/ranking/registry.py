"""A user's own scorer, named as `module:object`."""

import pkgutil
import sys
from pathlib import Path

from spacy_primal.errors import PrimalError
from spacy_primal.ranking.protocol import Scorer


def import_scorer(name: str) -> Scorer:
    """Import a scorer, or a class or function that makes one, looking in the working folder too."""
    # `python -m` searches the working folder and a console script does not; both must find the module.
    sys.path.append(folder := str(Path.cwd()))
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise PrimalError(f'Cannot import the scorer "{name}": {error}.\nName it as module:object.') from error
    finally:
        sys.path.remove(folder)
    repair = "Give an object with a method score(batch), or a class or function that makes one from no arguments."
    if isinstance(found, type) or (callable(found) and not isinstance(found, Scorer)):
        try:
            found = found()
        except TypeError as error:
            raise PrimalError(f'"{name}" is not a scorer: {error}.\n{repair}') from error
    if not isinstance(found, Scorer):
        raise PrimalError(f'"{name}" is not a scorer.\n{repair}')
    return found
