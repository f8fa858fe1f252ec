"""A file, plain or compressed, as bytes and as lines of text."""

import codecs
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, AnyStr, Self

from xopen import xopen

from kb_builder.io import limits
from kb_builder.io.files import STDIN
from spacy_primal.errors import PrimalError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

HEAD_BYTES = 2**18


class _Unpacked(io.RawIOBase):
    """A file's bytes, decompressed. It is opened once, so that a pipe's start can be looked at and then read."""

    def __init__(self, path: Path, name: str) -> None:
        self._name = name
        self._files = ExitStack()
        # Opened by descriptor, the file has no name, so xopen tells the compression from the content alone.
        descriptor = None if path == STDIN else os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        packed = sys.stdin.buffer if descriptor is None else self._files.enter_context(os.fdopen(descriptor, "rb"))
        self._file = packed
        self.on_read: Callable[[int], None] | None = None
        self._stream = xopen(packed, "rb", threads=0)
        if self._stream is not packed:
            self._files.push(self._stream)
        try:
            self.head = self._read(HEAD_BYTES)
        except PrimalError:
            self.close()
            raise
        self._unread_head = io.BytesIO(self.head)

    def _read(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except Exception as error:  # each decompressor that xopen may choose has error classes of its own
            raise PrimalError(f"{self._name} is cut short or damaged: {error}.\nFetch the file again.") from error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._unread_head.read(len(view)) or self._read(len(view))
        view[: len(data)] = data
        if self.on_read is not None:
            self.on_read(self._file.tell())
        return len(data)

    def close(self) -> None:
        self._files.close()
        super().close()


class Source:
    """One plain or compressed file, or standard input, as a format's reader gets it.

    Read it once, with `placed_lines`, `text` or `binary`. Looking at `head` or `head_text` consumes nothing.

    Attributes:
        path: The file, or `-` for standard input.
        name: What messages call it.
        encoding: The encoding that the user named, if any.
    """

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self.name = "standard input" if path == STDIN else str(path)
        self.encoding = encoding
        self.on_read: Callable[[int], None] | None = None
        """A callback that gets the position in the file on disk after each read."""
        self._unpacked: _Unpacked | None = None

    def __reduce__(self) -> tuple[type[Self], tuple[Path, str | None]]:
        return type(self), (self.path, self.encoding)

    def _opened(self) -> _Unpacked:
        if self._unpacked is None:
            self._unpacked = _Unpacked(self.path, self.name)
        self._unpacked.on_read = self.on_read
        return self._unpacked

    @property
    def head(self) -> bytes:
        """The first bytes, decompressed."""
        return self._opened().head

    @property
    def unicode_encoding(self) -> str:
        """The encoding that the user named, or else the form of Unicode that the first bytes show."""
        named = self.encoding and codecs.lookup(self.encoding).name
        return "utf-8-sig" if named == "utf-8" else named or json.detect_encoding(self.head)

    @property
    def head_text(self) -> str:
        """The start of the text, good enough to tell its format."""
        return self.head.decode(self.unicode_encoding, "replace")

    @property
    def is_file(self) -> bool:
        """Whether it can be opened again, unlike a pipe."""
        return self.path != STDIN and self.path.is_file()

    def release(self) -> None:
        """Close the file until it is needed, if it can be opened again."""
        if self._unpacked is not None and self.is_file:
            self._unpacked.close()
            self._unpacked = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The bytes, from the start."""
        try:
            with io.BufferedReader(self._opened(), HEAD_BYTES) as stream:
                yield stream
        finally:
            self._unpacked = None

    @contextmanager
    def text(self, encoding: str | None = None, newline: str | None = None) -> Iterator[IO[str]]:
        """The text, from the start, as a context manager.

        Args:
            encoding: The default is `unicode_encoding`.
            newline: As for `open`.
        """
        encoding = encoding or self.unicode_encoding
        with self.binary() as stream, io.TextIOWrapper(stream, encoding, newline=newline) as text:
            try:
                yield text
            except UnicodeDecodeError as error:
                near = error.object[max(error.start - 40, 0) : error.start].decode(encoding, "ignore")
                raise PrimalError(
                    f"{self.name}: the text after {near!r} is not {encoding.removesuffix('-sig').upper()}.\n"
                    "Save it as UTF-8, or name its encoding with `encoding=`."
                ) from error

    def lines(self, stream: IO[AnyStr]) -> Iterator[tuple[int, AnyStr]]:
        """The lines of this source's open stream that are not blank, after their numbers."""
        limit = limits.RECORD_BYTES
        for number, line in enumerate(iter(partial(stream.readline, limit), stream.read(0)), 1):
            if len(line) > limit // 4 and (len(line) == limit or is_too_long(line)):
                raise too_long(f"{self.name}, line {number}")
            if not line.isspace():
                yield number, line

    def placed_lines(self) -> Iterator[tuple[str, str]]:
        """Each line that is not blank, after its place (`file, line 3`)."""
        with self.text() as text:
            for number, line in self.lines(text):
                yield f"{self.name}, line {number}", line

    def all_lines(self, text: IO[str]) -> Iterator[str]:
        """Every line of this source's open text. For short lines this is much faster than `lines`."""

        def batches() -> Iterator[list[str]]:
            while chunk := text.read(2**16):
                rest = text.readline(limits.RECORD_BYTES)
                if is_too_long(chunk.rpartition("\n")[2] + rest):
                    raise too_long(self.name)
                yield io.StringIO(chunk + rest, newline="").readlines()

        return chain.from_iterable(batches())


def is_too_long(record: str | bytes) -> bool:
    """Whether a record passes the limit. Text counts as UTF-8, in which a character has up to four bytes."""
    if isinstance(record, str) and len(record) > limits.RECORD_BYTES // 4 and not record.isascii():
        record = record.encode(errors="replace")
    return len(record) >= limits.RECORD_BYTES


def too_long(place: str) -> PrimalError:
    """The error for a record beyond the limit. Skipping it would mean reading it, so it always ends the run."""
    return PrimalError(
        f"{place}: the record is longer than the limit of {limits.RECORD_BYTES // 2**20} MB.\n"
        "Check the file's format, or split the record."
    )
