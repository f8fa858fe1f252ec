"""Progress through the sources in megabytes, which is the only total that is known before they are read."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from kb_builder.io.streams import Source
from spacy_primal._compute.progress import Progress

_MEGABYTE = 10**6


@contextmanager
def metered(sources: Sequence[Source], progress: Progress) -> Iterator[None]:
    """Show how much of the plain files has been read. Compressed ones count as they are on disk."""
    files = [source for source in sources if source.is_file]
    total = sum(source.path.stat().st_size for source in files) // _MEGABYTE
    steps = progress.track(range(total), "Reading megabytes", total)
    reached = [0] * len(files)
    unshown = 0

    def advance(file: int, position: int) -> None:
        nonlocal unshown
        unshown += max(position - reached[file], 0)  # a reader may pass over a file twice
        reached[file] = max(position, reached[file])
        while unshown >= _MEGABYTE:
            unshown -= _MEGABYTE
            next(steps, None)

    for number, source in enumerate(files):
        source.on_read = partial(advance, number)
    try:
        yield
    finally:
        if isinstance(steps, Generator):
            steps.close()
