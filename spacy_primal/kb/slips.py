"""How a written name differs from another by a slip or two."""

from typing import Literal, NamedTuple

_LEAST_LENGTH_FOR_TWO = 7


class Slip(NamedTuple):
    """One slip, by which `meant` was written as `written`.

    Attributes:
        kind: A character was `dropped`, `added` or `changed`, or two neighbours were `swapped`.
        place: Its offset in the written name.
        written: What stands there in the written name.
        meant: What stands there in the other.
    """

    kind: Literal["dropped", "added", "changed", "swapped"]
    place: int
    written: str
    meant: str


def slips_between(written: str, meant: str) -> list[Slip]:
    """The one slip that makes a name of another, or the two for a long name. None, if they are equal or differ more."""
    gap = abs(len(written) - len(meant))
    if gap < 2 and (slips := _slips(written, meant, 0, 1)):
        return slips
    return (gap <= 2 and len(written) >= _LEAST_LENGTH_FOR_TWO and _slips(written, meant, 0, 2)) or []


def _slips(written: str, meant: str, offset: int, most: int) -> list[Slip] | None:
    if written == meant:
        return []
    if not most or abs(len(written) - len(meant)) > most:
        return None
    place = next((at for at, pair in enumerate(zip(written, meant, strict=False)) if pair[0] != pair[1]), None)
    place = min(len(written), len(meant)) if place is None else place
    own, other, place = written[place:], meant[place:], offset + place
    tries = [Slip("dropped", place, "", other[0])] if other else []
    tries += [Slip("added", place, own[0], "")] if own else []
    tries += [Slip("changed", place, own[0], other[0])] if own and other else []
    tries += [Slip("swapped", place, own[:2], other[:2])] if len(own) > 1 and own[:2] == other[1::-1] else []
    for slip in tries:
        size = len(slip.written)
        if (rest := _slips(own[size:], other[len(slip.meant) :], place + size, most - 1)) is not None:
            return [slip, *rest]
    return None
