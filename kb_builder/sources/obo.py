"""Ontologies in OBO's flat file format (https://owlcollab.github.io/oboformat/doc/obo-syntax.html).

Only the few tags that a KB needs are parsed. Many published files break the grammar in other places, such as their
cross-references, and a strict parser refuses them whole.
"""

import re
from collections.abc import Iterable, Iterator

from kb_builder.io import limits
from kb_builder.io.encodings import text_encoding
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source, too_long
from spacy_primal.entries import Entry, Sense

_Stanza = dict[str, list[str]]
"""The values of each tag, as they are written."""

_TAGS = frozenset(["id", "name", "def", "synonym", "exact_synonym", "is_a", "instance_of", "is_obsolete"])
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*(\w*)')
_QUALIFIERS_AND_COMMENT = re.compile(r"\s(?:\{[^{}=]+=[^{}]*\}\s*)?(?:!.*)?$")
_ESCAPE = re.compile(r"\\(.)")
_FOUNDRY_ID = re.compile(r"[A-Za-z][A-Za-z_]*:\d+")
_OTHER_SCOPES = ("BROAD", "NARROW", "RELATED")


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream a sense for each term and instance."""
    for source in sources:
        with source.text(text_encoding(source, reading.summary.notes.append)) as text:
            for number, kind, stanza in _stanzas(source, source.all_lines(text)):
                if kind not in ("[Term]", "[Instance]"):
                    reading.left_out["relations"] += 1
                elif "true" in _values(stanza, "is_obsolete"):
                    reading.left_out["obsolete terms"] += 1
                elif not any(_values(stanza, "name")):
                    reading.left_out["terms with no name"] += 1
                else:
                    try:
                        entry = _entry(stanza, reading)
                    except Fault as fault:
                        reading.reject(fault.at(f"{source.name}, line {number}"), stanza["name"])
                    else:
                        reading.used["terms, as senses"] += 1
                        yield entry


def _stanzas(source: Source, lines: Iterable[str]) -> Iterator[tuple[int, str, _Stanza]]:
    """Each stanza after the number and the text of its first line, such as `[Term]`."""
    start, kind, size = 0, "", 0
    stanza: _Stanza = {}
    for number, line in enumerate(lines, 1):
        tag, _, value = line.partition(":")
        if (tag := tag.strip()) in _TAGS:
            stanza.setdefault(tag, []).append(value.strip())
            if (size := size + len(value)) > limits.RECORD_BYTES:
                raise too_long(f"{source.name}, line {start}")
        elif tag.startswith("["):
            if kind:
                yield start, kind, stanza
            start, kind, stanza, size = number, tag.split()[0], {}, 0
    if kind:
        yield start, kind, stanza


def _entry(stanza: _Stanza, reading: Reading) -> Entry:
    if len(ids := _values(stanza, "id")) != 1 or not ids[0]:
        raise Fault("the term does not have exactly one id.", "Correct the stanza.")
    id_, name = ids[0], next(filter(None, _values(stanza, "name")))
    synonyms = _quoted(stanza, "synonym") + _quoted(stanza, "exact_synonym")
    aliases = [text for text, scope in synonyms if scope not in _OTHER_SCOPES]
    if len(aliases) < len(synonyms):
        reading.summary.remarks["Broad, narrow and related synonyms, left out"] += len(synonyms) - len(aliases)
    definitions = _quoted(stanza, "def")
    sense = Sense(
        id=id_,
        description=definitions[0][0] if definitions else "",
        aliases=tuple([alias for alias in dict.fromkeys(aliases) if alias and alias != name]),
        iri=f"http://purl.obolibrary.org/obo/{id_.replace(':', '_')}" if _FOUNDRY_ID.fullmatch(id_) else None,
        types=tuple(_values(stanza, "instance_of")),
        broader=tuple(_values(stanza, "is_a")),
    )
    return Entry(expression=name, senses=(sense,), lang=reading.default_lang)


def _values(stanza: _Stanza, tag: str) -> list[str]:
    """The values of a tag that takes no quotation marks."""
    return [
        _unescaped(_QUALIFIERS_AND_COMMENT.sub("", value) if "!" in value or "{" in value else value)
        for value in stanza.get(tag, ())
    ]


def _quoted(stanza: _Stanza, tag: str) -> list[tuple[str, str]]:
    """Each quoted text of a tag, and the word after it, which is a synonym's scope."""
    found = []
    for value in stanza.get(tag, ()):
        if (match := _QUOTED.match(value)) is None:
            raise Fault(f'the text of "{tag}" does not stand in quotation marks.', "Correct the stanza.")
        found.append((_unescaped(match[1]), match[2]))
    return found


def _unescaped(text: str) -> str:
    return (_ESCAPE.sub(lambda match: " " if match[1] in "nWt" else match[1], text) if "\\" in text else text).strip()
