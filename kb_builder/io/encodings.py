"""The encoding of a file that a person saved, such as a table or a text."""

import codecs
import re
from collections.abc import Callable
from itertools import islice

from kb_builder.io.streams import HEAD_BYTES, Source
from spacy_primal._compute.imports import DeferredModule

chardet = DeferredModule("chardet")

_WORDS = re.compile(rb"(?:[\x81-\xfe]\d[\x81-\xfe]\d|[\x40-\xff])+").findall
"""A character of GB 18030 may have four bytes, of which two are those of digits."""
_ASCII_AND_MARKS = bytes(range(0xA1))
"""Windows has its curly quotes and dashes right after ASCII."""
_NON_ASCII_WORDS = re.compile(r"[A-Za-z]{0,10}[^\0-\x7f][^\0-@\[-`{-\x7f]*").findall
_WORDS_SHOWN, _WORD_CHARACTERS = 5, 16


def text_encoding(source: Source, note: Callable[[str], None] | None = None) -> str:
    """The encoding that the user named, or else the one that the start of the file suggests.

    Only a person can tell whether a guess is right, so `note` is given some words as they were decoded.
    """
    if source.encoding or _is_utf_8(source.head):
        return source.unicode_encoding
    sample = _foreign_words(source.head) or source.head
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
        max_bytes=len(sample),
    )
    encoding: str = found["encoding"] or "utf-8"
    if note and not encoding.startswith("utf"):
        words = (word[:_WORD_CHARACTERS] for word in _NON_ASCII_WORDS(source.head.decode(encoding, "replace")))
        shown = ", ".join(map(repr, islice(dict.fromkeys(words), _WORDS_SHOWN)))
        note(
            f"Read {source.name} as {encoding}, which gives {shown}. If that is garbled, name another with `encoding=`."
        )
    return encoding


def _is_utf_8(head: bytes) -> bool:
    """Most files are, and loading chardet to be told so would take a quarter of a short command's time."""
    try:
        codecs.utf_8_decode(head, "strict", len(head) < HEAD_BYTES)
    except UnicodeDecodeError:
        return False
    return True


def _foreign_words(head: bytes) -> bytes:
    """The words in another script. An English table with a few Chinese terms must be judged by those alone."""
    if b"\0" in head or head.startswith(codecs.BOM_UTF8):  # the file as a whole shows its form of Unicode
        return b""
    words = _WORDS(b" ".join([word for word in head.split() if not word.isascii()]))
    # Such a word has more other bytes than accents would give it.
    return b" ".join(w for w in words if len(w.translate(None, _ASCII_AND_MARKS)) >= max(3, len(w) / 2))
