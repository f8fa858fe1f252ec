"""The KB that is served, which follows its path through rebuilds."""

import gc
import logging
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from kb_builder.report.kb_page import kb_values
from spacy_primal.errors import PrimalError
from spacy_primal.kb.hierarchy import Hierarchy
from spacy_primal.kb.related import EntitiesById
from spacy_primal.kb.search import all_types
from spacy_primal.kb.statistics import least_certain
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.linker import Linker

MOST_RESULTS = 200
"""The length of the page's list of entries."""

log = logging.getLogger("spacy_primal.serve")


class LoadedKb:
    """One build of the KB, with its linker and what is worked out once. A request keeps to the one that it began with.

    Attributes:
        kb: For look-ups, which are short.
        scanned: The same file, for queries that read all of it. They would hold up the look-ups on one connection.
    """

    def __init__(self, path: Path, make_linker: Callable[[KnowledgeBase], Linker]) -> None:
        self.kb, self.scanned = KnowledgeBase.open(path), KnowledgeBase.open(path)
        self.linker = make_linker(self.kb)
        self.hierarchy = Hierarchy(self.kb)
        # The first link loads dictionaries and tables, and would show damage. No request should wait for that.
        for language in self.kb.info.languages:
            for entry in self.kb.tables.sample(language, 20)[:1]:
                self.linker(f"{entry.expression}: {entry.senses[0].description[:200]}")

    @cached_property
    def totals(self) -> dict[str, Any]:
        """What the page shows of the whole KB."""
        return kb_values(self.scanned)

    @cached_property
    def doubts(self) -> list[int]:
        """The numbers of the least certain entries, or of the first ones if none has several senses."""
        return least_certain(self.scanned, MOST_RESULTS) or list(range(1, min(len(self.scanned), MOST_RESULTS) + 1))

    @cached_property
    def type_names(self) -> dict[str, str]:
        """The name of each type by its id, the commonest first."""
        types = all_types(self.scanned)
        entities = EntitiesById(self.scanned, types)
        return {type_: entities.name(type_, self.main_language) for type_ in types}

    @property
    def main_language(self) -> str:
        """The language of which the KB has most entries."""
        return max(self.kb.info.languages, key=self.kb.info.languages.__getitem__, default="")


class LiveKb:
    """The newest KB at a path that could be loaded.

    Attributes:
        loaded: That KB. A file that is missing, half copied or damaged leaves it as it is.
    """

    def __init__(self, path: Path, make_linker: Callable[[KnowledgeBase], Linker]) -> None:
        self._path, self._make_linker = path, make_linker
        self._lock = threading.Lock()
        self._tried = self._version()
        self.loaded = LoadedKb(path, make_linker)

    def _version(self) -> tuple[int, ...] | None:
        try:
            file = self._path.stat()
        except OSError:
            return None
        return file.st_ino, file.st_size, file.st_mtime_ns

    def has_changed(self) -> bool:
        """Whether the file is another than the one that was last tried. This is cheap enough for every request."""
        return self._version() != self._tried

    def refresh(self) -> None:
        """Load the file if it has changed. Of several threads one does so, and the others wait for it."""
        with self._lock:
            if (version := self._version()) == self._tried:
                return
            try:
                self.loaded = LoadedKb(self._path, self._make_linker)
            except (PrimalError, OSError) as error:
                log.warning("Warning: the earlier KB is still served. %s", error)
            else:
                log.info("Changed over to the new %s.", self._path.name)
                gc.collect()  # a linker's caches refer to it, so only the collector frees an old one and its file
            self._tried = version
