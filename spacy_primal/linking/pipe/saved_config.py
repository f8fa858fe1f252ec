"""Letting `spacy.load(path, config=…)` name any KB or space in place of a saved pipeline's copy.

spaCy applies overrides before it makes the pipe, and leaves no trace of them. The pipe can only compare the path that
it is given with the one that was saved. So the saved config spells each path in a way that nobody types, `./././my.kb`,
which still names the same file for `spacy train` and for any other reader of that config.
"""

import posixpath
import re
from pathlib import Path, PurePath

from spacy.util import dot_to_object, load_config

_VARIABLE = re.compile(r"\$\{([\w.:]+)\}")


def respell_paths(folder: Path, paths: dict[str, str | None]) -> dict[str, str | None]:
    """Respell a pipe's paths in the config of the pipeline that it is being saved with, and return them as saved.

    Args:
        folder: The pipe's own folder. If no pipeline's config stands beside it, nothing changes.
        paths: The pipe's paths, by config key.
    """
    file = folder.parent / "config.cfg"
    if not file.is_file() or folder.name not in (config := load_config(file)).get("components", {}):
        return paths
    respelled = {key: path and _respelled(PurePath(path)) for key, path in paths.items()}
    for key, path in respelled.items():
        section, name = config["components"][folder.name], key
        # A path that is given as ${paths.kb} can be overridden there too.
        while variable := _VARIABLE.fullmatch(str(section.get(name))):
            parent, _, name = variable[1].replace(":", ".").rpartition(".")
            section = dot_to_object(config, parent)
        if section.get(name):
            section[name] = path
    config.to_disk(file, interpolate=False)
    return respelled


def _respelled(path: PurePath) -> str:
    return posixpath.join(path.parent.as_posix(), ".", ".", path.name)
