"""Nested data as the JSON, YAML and Parquet readers give it: dicts, lists, texts and numbers."""

from typing import Any

Tree = tuple[int, Any, bool]
"""The number of a value's line or row, the value, and whether it is a whole document and so may hold many records."""


class NullWord(str):
    """YAML's unquoted `null`. As an expression it is a word, and in any other field it says that there is nothing."""

    __slots__ = ()


def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object's members. A repeated key, as for a term with two senses, gets a list of all its values."""
    if len(members := dict(pairs)) == len(pairs):
        return members
    given: dict[str, list[Any]] = {}
    for key, value in pairs:
        given.setdefault(key, []).append(value)
    return {
        key: values[0] if len(values) == 1 else [item for value in values for item in as_list(value)]
        for key, values in given.items()
    }


def as_list(value: Any) -> list[Any]:
    """The value if it is a list, or else a list of it."""
    return value if isinstance(value, list) else [value]


def holds_objects(value: Any) -> bool:
    """Whether the value is a list with some object in it."""
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)
