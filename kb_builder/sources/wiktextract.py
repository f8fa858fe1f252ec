"""Wiktionary as wiktextract writes it: a line for each word and part of speech."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from kb_builder.io.json_records import json_records
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import Source
from spacy_primal.entries import Entry, Sense, derived_id
from spacy_primal.languages import language_tag

_VARIANT_TAGS = frozenset(["alternative", "Simplified-Chinese", "Traditional-Chinese", "abbreviation"])
_UNWANTED_TAGS = frozenset(["misspelling", "obsolete"])


class _Word(Struct, gc=False):
    word: str = ""


class _Form(Struct, gc=False):
    form: str = ""
    tags: tuple[str, ...] = ()


class _Sense(Struct, gc=False):
    glosses: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    alt_of: tuple[_Word, ...] = ()
    form_of: tuple[_Word, ...] = ()


class _Line(Struct, gc=False):
    word: str | None = None
    lang_code: str | None = None
    senses: tuple[_Sense, ...] = ()
    forms: tuple[_Form, ...] = ()
    redirect: str | None = None


_DECODER = msgspec.json.Decoder(_Line)


def read(sources: list[Source], reading: Reading) -> Iterator[Entry]:
    """Stream each line's senses in the dictionary's order."""
    for source in sources:
        for parts in json_records(source, reading, _DECODER, lambda line: _parts(line, reading)):
            yield from parts


def _parts(line: _Line, reading: Reading) -> list[Entry]:
    if line.redirect is not None or not line.senses:
        reading.left_out["redirects and words with no senses"] += 1
        return []
    word = (line.word or "").strip()
    if not word:
        raise Fault('"word" is missing or empty.', "Correct the record.")
    lang = language_tag(line.lang_code) or reading.default_lang
    if not reading.wants(lang):
        reading.left_out["senses in other languages"] += len(line.senses)
        return []
    forms = (form for form in line.forms if not _VARIANT_TAGS.isdisjoint(form.tags))
    aliases = tuple(dict.fromkeys(form.form for form in forms if _UNWANTED_TAGS.isdisjoint(form.tags)))
    parts = []
    for given in line.senses:
        # A subsense repeats the glosses of the senses above it, and ends with its own.
        gloss = given.glosses[-1].strip() if given.glosses else ""
        if given.alt_of or given.form_of:
            reading.left_out["senses that only point to another word"] += 1
        elif not gloss:
            reading.left_out["senses with no gloss"] += 1
        else:
            reading.used["senses"] += 1
            sense = Sense(id=derived_id(lang, word, gloss), description=gloss, aliases=aliases)
            parts.append(Entry(expression=word, senses=(sense,), lang=lang, ordered=True))
    return parts
