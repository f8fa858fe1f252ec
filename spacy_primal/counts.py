"""Numbers of things, as messages give them."""


def counted(number: int, singular: str) -> str:
    """As in "1 entry" and "1,200 entries"."""
    plural = singular[:-1] + "ies" if singular.endswith("y") else singular + "s"
    return f"{number:,} {singular if number == 1 else plural}"


def totals(entries: int, senses: int) -> str:
    """As in "1 entry with 2 senses"."""
    return f"{counted(entries, 'entry')} with {counted(senses, 'sense')}"
