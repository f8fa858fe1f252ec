"""Where results are written: standard output, or a file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from xopen import xopen

from spacy_primal._files.outputs import replacing_file
from spacy_primal._files.paths import StrPath


@contextmanager
def result_stream(output: StrPath | None) -> Iterator[IO[bytes]]:
    """Standard output, or a file (compressed as its suffix says) that is put in place once it is whole."""
    if output is None or str(output) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing_file(output) as draft, xopen(draft, "wb", threads=0) as stream:
        yield stream
