"""Taking values from what a graph says about one subject, by prefixed name."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from kb_builder.io.reading import Fault
from kb_builder.io.triples import Facts, Value
from kb_builder.rdf.notation import expand

N = TypeVar("N", int, float)


def values(facts: Facts, name: str) -> Sequence[Value]:
    """Every value of a property."""
    return facts.get(expand(name), ())


def first(facts: Facts, name: str) -> str | None:
    """The text or IRI of a property's first value, if it has any."""
    found = facts.get(expand(name))
    return found[0][0] if found else None


def required(facts: Facts, name: str) -> Value:
    """The one value of a property. Raises `Fault` if there is none, or more."""
    found = facts.get(expand(name), ())
    if not found:
        raise Fault(f"a {name} is missing.", "Add it, or fetch the whole file again.")
    if len(found) > 1:
        raise Fault(
            f"there are {len(found)} values for one {name}.",
            "Keep one. If two versions of the graph were loaded together, give only the later.",
        )
    return found[0]


def number(facts: Facts, name: str, kind: Callable[[str], N]) -> N:
    """The one value of a property, as an `int` or a `float`."""
    text = required(facts, name)[0]
    try:
        return kind(text)
    except ValueError:
        raise Fault(f'the {name} "{text}" is not a number of the right kind.', "Correct it.") from None
