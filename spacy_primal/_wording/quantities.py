"""Counts, shares and long texts, as messages and pages give them."""


def counted(number: int, singular: str) -> str:
    """As in "1 entry" and "1,200 entries"."""
    plural = singular[:-1] + "ies" if singular.endswith("y") else singular + "s"
    return f"{number:,} {singular if number == 1 else plural}"


def totals(entries: int, senses: int) -> str:
    """As in "1 entry with 2 senses"."""
    return f"{counted(entries, 'entry')} with {counted(senses, 'sense')}"


def percent(share: float) -> str:
    """A probability in whole per cent. Rounding never makes it look impossible or certain."""
    rounded = f"{share:.0%}"
    if 0 < share < 1 - 1e-9:
        return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded)
    return rounded


def shorten(text: str, most: int) -> str:
    """The text on one line of at most `most` characters."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"
