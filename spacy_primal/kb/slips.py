"""How a written name differs from another by one slip."""

from typing import Literal, NamedTuple


class Slip(NamedTuple):
    """One slip, by which `meant` was written as `written`.

    Attributes:
        kind: A character was `dropped`, `added` or `changed`, or two neighbours were `swapped`.
        place: The offset at which the names first differ.
        written: What stands there in the written name.
        meant: What stands there in the other.
    """

    kind: Literal["dropped", "added", "changed", "swapped"]
    place: int
    written: str
    meant: str


def slip_between(written: str, meant: str) -> Slip | None:
    """The slip that makes one name of the other, or None if they are equal or differ by more."""
    place, shorter = 0, min(len(written), len(meant))
    while place < shorter and written[place] == meant[place]:
        place += 1
    own, other = written[place:], meant[place:]
    if own == other:
        return None
    if own == other[1:]:
        return Slip("dropped", place, "", other[0])
    if own[1:] == other:
        return Slip("added", place, own[0], "")
    if own[1:] == other[1:]:
        return Slip("changed", place, own[0], other[0])
    if own[2:] == other[2:] and own[:2] == other[1::-1]:
        return Slip("swapped", place, own[:2], other[:2])
    return None
