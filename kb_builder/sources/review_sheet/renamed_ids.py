"""Finding a sense by the id that it has in a stored sheet or KB, where today's build gives it another."""

from hashlib import blake2b

from spacy_primal.entries import Entry, Sense
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key


def current_id(marked: Sense, entry: Entry, stored_lang: str | None) -> str:
    """The id that a marked sense has in `entry`, or else the id as it was stored.

    A stored `expression#id` is a bare id once the source's ids are not taken for sense numbers. A derived id changes
    with the language's code: when an entry that had no language gets one, or when a stored `eng` is read as `en`.

    Args:
        marked: The sense as the mark names it.
        entry: The entry as the sources give it today.
        stored_lang: The language's code, as the sheet or KB spells it.
    """
    ids = [sense.id for sense in entry.senses]
    if marked.id in ids:
        return marked.id
    if unqualified := [id_ for id_ in ids if marked.id.endswith(f"#{id_}")]:
        return max(unqualified, key=len)
    code = (stored_lang or "").partition("-")[0].lower()
    for sense in entry.senses:
        if marked.id.endswith(tuple(_derived_id(old, entry.expression, sense.description) for old in (code, ""))):
            return sense.id
    if code == base_language(code):
        return marked.id
    # Under an alias, the id was derived from an expression that the entry does not tell.
    alike = [sense.id for sense in entry.senses if sense.by_alias and sense.description == marked.description]
    return alike[0] if len(alike) == 1 else marked.id


def _derived_id(code: str, expression: str, description: str) -> str:
    """The id as format version 1 stored it. It stays as it is, whatever becomes of `entries.derived_id`."""
    content = "\0".join((code, expression_key(expression), description))
    return blake2b(content.encode(errors="surrogatepass"), digest_size=8).hexdigest()
