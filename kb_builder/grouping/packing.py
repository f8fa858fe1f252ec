"""Serialized entries, for the steps of a build that only compare them or pass them on."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from spacy_primal.entries import Entry

encode_entry = msgspec.msgpack.Encoder().encode
decode_entry = msgspec.msgpack.Decoder(Entry).decode


class Packed(NamedTuple):
    """An entry in MessagePack, with the fields that are needed without decoding it."""

    key: str
    """As `entry_key` gives it."""
    content: bytes
    """All but the next two fields, which come from the file and not from the record."""
    label_source: str | None
    ordered: bool
    senses: int
    exported: bool
    """It has a ranking already."""


def pack(key: str, entry: Entry) -> Packed:
    """Serialize an entry. `key` is its `entry_key`."""
    content = encode_entry(replace(entry, label_source=None, ordered=False))
    return Packed(key, content, entry.label_source, entry.ordered, len(entry.senses), entry.ranking is not None)


def unpack(packed: Packed) -> Entry:
    """The entry that was packed."""
    return replace(decode_entry(packed.content), label_source=packed.label_source, ordered=packed.ordered)
