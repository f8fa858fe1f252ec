"""The rows of a Parquet file, a few at a time."""

import shutil
from collections.abc import Container, Generator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any

from kb_builder.io import limits
from kb_builder.io.streams import Source, too_long
from spacy_primal.errors import PrimalError

_MAGIC = b"PAR1"
_ROWS_AT_ONCE = 256


def is_parquet(source: Source) -> bool:
    """Whether a file starts as Parquet does: with its magic number, and then Thrift and not text."""
    return source.head.startswith(_MAGIC) and source.head[4:5] < b" "


def parquet_rows(
    source: Source, wanted: Container[str] | None = None
) -> Generator[tuple[int, dict[str, Any]], None, None]:
    """Each row after its number from 1. With `wanted`, other columns are not read."""
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise PrimalError(
            f'{source.name} is Parquet, which needs pyarrow.\nInstall the extra: pip install "spacy-primal[parquet]".'
        ) from error
    with ExitStack() as stack:
        stream = _seekable(source, stack)
        number = 1
        try:
            # Without these options, a whole row group would be held in memory.
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            columns = [name for name in file.schema_arrow.names if wanted is None or name in wanted]
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
                for at in range(len(batch)) if batch.nbytes > limits.RECORD_BYTES else ():
                    if batch.slice(at, 1).nbytes > limits.RECORD_BYTES:
                        raise too_long(f"{source.name}, row {number + at}")
                yield from enumerate(batch.to_pylist(), number)
                number += len(batch)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            problem = str(error).splitlines()[0].removesuffix(".")
            raise PrimalError(f"{source.name} is cut short or damaged: {problem}.\nFetch the file again.") from error


def _seekable(source: Source, stack: ExitStack) -> IO[bytes]:
    """Parquet's index stands at its end, so a pipe or a compressed file is first copied to a temporary one."""
    if source.is_file:
        file = stack.enter_context(source.path.open("rb"))
        if file.read(len(_MAGIC)) == _MAGIC:
            source.release()
            return file
    copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
    with source.binary() as stream:
        shutil.copyfileobj(stream, copy)
    return copy
