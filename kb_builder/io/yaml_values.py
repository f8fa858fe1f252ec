"""The values of a YAML file, in which every scalar is text: `no` is not False, and `1.10` is not 1.1.

They are built from libyaml's events. PyYAML's own loaders keep one value of a repeated key, hold a whole list in
memory, and have no limit on nesting or on what aliases repeat.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from kb_builder.io import limits
from kb_builder.io.encodings import text_encoding
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source, too_long
from kb_builder.io.trees import NullWord, Tree, as_list, mapping
from spacy_primal.errors import PrimalError


def yaml_values(source: Source, reading: Reading) -> Iterator[Tree]:
    """Each document, or each item of a document that is a list."""
    with source.text(text_encoding(source, reading.summary.notes.append)) as text:
        try:
            yield from _Builder(source, yaml.parse(text, yaml.CBaseLoader)).values()
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise PrimalError(
                f"{source.name}{f', line {mark.line + 1}' if mark else ''}: broken YAML: "
                f"{getattr(error, 'problem', None) or str(error).splitlines()[0]}.\n"
                "Repair the file. A text that holds a colon and a space needs quotation marks."
            ) from error


class _Builder:
    def __init__(self, source: Source, events: Iterator[Any]) -> None:
        self._source = source
        self._events = events
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """For each anchor: its value, its size, and the levels that it holds."""
        self._size = 0
        """The bytes of all values so far, with those that aliases repeat."""
        self._record_start = self._repeated = self._deepest = 0

    def values(self) -> Iterator[Tree]:
        for event in self._events:
            # The start and the end of an outermost list pass by, so its items come one at a time.
            if isinstance(event, yaml.SequenceStartEvent):
                starts = self._until(yaml.SequenceEndEvent)
            else:
                starts = iter([event] if isinstance(event, yaml.NodeEvent) else [])
            for start in starts:
                self._record_start = self._size
                if (value := self._value(start, 1)) is not None:
                    yield start.start_mark.line + 1, value, start is event

    def _until(self, end: type) -> Iterator[Any]:
        while type(event := next(self._events)) is not end:
            yield event

    def _value(self, event: Any, depth: int) -> Any:
        before, deepest = self._size, self._deepest
        self._size += 1
        self._deepest = depth
        value: Any
        if type(event) is yaml.ScalarEvent:
            value = event.value
            self._size += len(value) if value.isascii() else len(value.encode())
            if not event.style and value in ("", "~", "null"):
                value = NullWord(value) if value else None
        elif type(event) is yaml.AliasEvent:
            value = self._repeat(event)
        elif depth > limits.NESTING:
            raise self._too_deep(event)
        elif type(event) is yaml.SequenceStartEvent:
            value = [self._value(item, depth + 1) for item in self._until(yaml.SequenceEndEvent)]
        else:
            value = mapping([self._member(key, depth + 1) for key in self._until(yaml.MappingEndEvent)])
            for defaults in as_list(value.pop("<<", [])):
                if isinstance(defaults, dict):
                    value = defaults | value
        if self._size - self._record_start > limits.RECORD_BYTES:
            raise too_long(self._place(event))
        if event.anchor and type(event) is not yaml.AliasEvent:
            self._anchors[event.anchor] = value, self._size - before, self._deepest - depth
        self._deepest = max(self._deepest, deepest)
        return value

    def _member(self, event: Any, depth: int) -> tuple[str, Any]:
        if not isinstance(key := self._value(event, depth), str):
            raise self._error(event, "a key is no text", "Put it in quotation marks")
        return str(key), self._value(next(self._events), depth)

    def _repeat(self, alias: Any) -> Any:
        if alias.anchor not in self._anchors:
            raise self._error(alias, f"*{alias.anchor} names no earlier value", "Put a text in quotation marks")
        value, size, levels = self._anchors[alias.anchor]
        self._deepest += levels
        if self._deepest > limits.NESTING + 1:
            raise self._too_deep(alias)
        self._size += size
        self._repeated += size
        if self._repeated > limits.RECORD_BYTES:
            problem = f"the aliases repeat more than the limit of {limits.RECORD_BYTES // 2**20} MB"
            raise self._error(alias, problem, "Write the values out")
        return value

    def _too_deep(self, event: Any) -> PrimalError:
        return self._error(event, f"the YAML passes the limit of {limits.NESTING} levels", "Flatten the record")

    def _place(self, event: Any) -> str:
        return f"{self._source.name}, line {event.start_mark.line + 1}"

    def _error(self, event: Any, problem: str, repair: str) -> PrimalError:
        return PrimalError(f"{self._place(event)}: {problem}.\n{repair}.")
