"""The records of a JSON file, one at a time, whether it has one on each line, an array, or indented objects."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, TypeVar

import msgspec

from kb_builder.io import limits
from kb_builder.io.reading import Fault, Reading
from kb_builder.io.streams import HEAD_BYTES, Source, is_too_long, too_long
from kb_builder.io.trees import Tree, mapping
from spacy_primal.errors import PrimalError

R = TypeVar("R")
T = TypeVar("T")

_JSON_ERRORS = (msgspec.DecodeError, RecursionError, UnicodeError)
_ANY = msgspec.json.Decoder()
_NOT_BY_LINE = re.compile(r"\s*(?:\[|\{[ \t]*[\r\n]|\{.*(?:: *[\[{] *\r?\n|, *\r?\n(?!\{)))")
"""An array, or an object that goes on after its first line."""
starts_as_json = re.compile(r'[\s\[]*\{\s*"').match
"""Whether a text opens an object with a key, alone or in an array."""
_BETWEEN_RECORDS = re.compile(r"[\s,]*")


def json_texts(source: Source) -> Iterator[tuple[int, str | bytes]]:
    """Each record's JSON, after the number of the line on which it starts."""
    if _NOT_BY_LINE.match(source.head_text):
        with source.text() as text:
            yield from _values(source, text)
    else:
        yield from json_lines(source)


def json_lines(source: Source) -> Iterator[tuple[int, str | bytes]]:
    """The numbered lines. UTF-8 stays bytes, which parse faster, and where a bad byte spoils only its own line."""
    if source.unicode_encoding == "utf-8" and (b"\n" in source.head or b"\r" not in source.head):
        with source.binary() as stream:
            yield from source.lines(stream)
    else:
        with source.text() as text:
            yield from source.lines(text)


def json_records(
    source: Source,
    reading: Reading,
    decoder: "msgspec.json.Decoder[R]",
    convert: Callable[[R], T],
    texts: Iterable[tuple[int, str | bytes]] | None = None,
) -> Iterator[T]:
    """Decode and convert each record, and reject those that fail. `convert` may raise `Fault`."""
    decode = decoder.decode
    for number, text in json_texts(source) if texts is None else texts:
        try:
            converted = convert(decode(text))
        except (Fault, *_JSON_ERRORS) as error:
            fault = error if isinstance(error, Fault) else _json_fault(error)
            reading.reject(fault.at(f"{source.name}, line {number}"), text)
        else:
            yield converted


def json_strings(value: object, reading: Reading) -> tuple[str, ...]:
    """The distinct texts and whole numbers in an optional field that holds one of them, or a list of them.

    Other people's files may use the same key for nested data. That is counted in the summary, and stops nothing.
    """
    found: dict[str, None] = {}
    for item in value if isinstance(value, list) else (value,):
        if isinstance(item, str):
            if text := item.strip():
                found[text] = None
        elif type(item) is int or (type(item) is float and item.is_integer()):
            found[str(int(item))] = None
        elif item is not None:
            reading.summary.remarks["Types and broader entities left out, since they are neither text nor ids"] += 1
    return tuple(found)


def _values(source: Source, stream: IO[str]) -> Iterator[tuple[int, str]]:
    """Cut the text into values through a sliding window. Past broken syntax there is no telling where one starts."""
    parse = json.JSONDecoder().raw_decode
    window, start, line, in_array = "", 0, 1, False
    while True:
        at = _BETWEEN_RECORDS.match(window, start).end()  # type: ignore[union-attr]
        line += window.count("\n", start, at)
        start = at
        if window.startswith("]" if in_array else "[", at):
            in_array, start = not in_array, at + 1
            continue
        try:
            start = parse(window, at)[1]
        except RecursionError as error:
            raise _json_fault(error).at(f"{source.name}, line {line}") from error
        except json.JSONDecodeError as error:
            # A value that the window cuts fails at the window's end, or at the start of its last string.
            cut = len(window) - error.pos < 16 or error.msg.startswith("Unterminated")
            if cut and len(window) - at >= limits.RECORD_BYTES:
                raise too_long(f"{source.name}, line {line}") from error
            if cut and (more := stream.read(max(HEAD_BYTES, len(window) - at))):
                window, start = window[at:] + more, 0
            elif at == len(window) and not in_array:
                return
            else:
                line += window.count("\n", at, error.pos)
                problem = "the JSON is cut short" if cut else f"broken JSON: {error.msg.removesuffix(' at')}"
                raise PrimalError(f"{source.name}, line {line}: {problem}.\nRepair the file.") from error
        else:
            if is_too_long(value := window[at:start]):
                raise too_long(f"{source.name}, line {line}")
            yield line, value
            line += window.count("\n", at, start)


def _json_fault(error: Exception) -> Fault:
    """What one of `_JSON_ERRORS` means to a user."""
    if isinstance(error, msgspec.ValidationError):
        return Fault(f"{error}.", "Correct the record.")
    if isinstance(error, UnicodeError) or "UTF-8" in str(error):
        return Fault("the text is not UTF-8.", "Name its encoding with `encoding=`.")
    if isinstance(error, RecursionError):
        return Fault("the JSON is nested too deeply.", "Flatten the record.")
    return Fault(f"{error}.", "Make each record one whole JSON object, with null for NaN.")


def json_values(source: Source, reading: Reading) -> Iterator[Tree]:
    """Each record as plain values. A file's only object may hold all the records, so it keeps repeated keys."""
    is_array = source.head_text.lstrip().startswith("[")
    texts = json_texts(source)
    first = list(islice(texts, 2))
    is_whole = len(first) == 1 and not is_array
    decode = _ANY.decode
    for number, text in chain(first, texts):
        try:
            value = decode(text)
            if is_whole:
                value = json.loads(text, object_pairs_hook=mapping)
        except _JSON_ERRORS as error:
            reading.reject(_json_fault(error).at(f"{source.name}, line {number}"), text)
        else:
            yield number, value, is_whole


def decode_json(place: str, line: str | bytes, decoder: "msgspec.json.Decoder[T]") -> T:
    """One line of JSON Lines as the decoder's type."""
    try:
        return decoder.decode(line)
    except _JSON_ERRORS as error:
        raise _json_fault(error).at(place) from error
