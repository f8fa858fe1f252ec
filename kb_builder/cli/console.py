"""Where a command's progress and results go."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from kb_builder.cli.flags import with_flags
from spacy_primal._compute.imports import DeferredModule
from spacy_primal._compute.progress import Progress

_rich_console, _rich_progress = DeferredModule("rich.console"), DeferredModule("rich.progress")


T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 15


class ConsoleProgress(Progress):
    """Progress on standard error: bars with the time left on a terminal, plain lines elsewhere."""

    def __init__(self) -> None:
        self._bars: Any = None

    def track(self, items: Iterable[T], step: str, total: int | None = None) -> Iterator[T]:
        """Yield the items, counting them as the work of `step`."""
        return self._draw(items, step, total) if sys.stderr.isatty() else self._log(items, step, total)

    def note(self, message: str) -> None:
        """Print a line, above the bars if there are any."""
        print(with_flags(message), file=sys.stderr, flush=True)

    def close(self) -> None:
        """Give the terminal its cursor back."""
        if self._bars is not None:
            self._bars.stop()
            self._bars = None

    def _draw(self, items: Iterable[T], step: str, total: int | None) -> Iterator[T]:
        if self._bars is None:
            self._bars = _rich_progress.Progress(
                _rich_progress.TextColumn("{task.description}", markup=False),
                _rich_progress.BarColumn(),
                _rich_progress.MofNCompleteColumn(),
                _rich_progress.TimeRemainingColumn(),
                console=_rich_console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bars.start()
        bars = self._bars
        task = bars.add_task(step, total=total)
        try:
            yield from bars.track(items, total=total, task_id=task)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                self.close()

    def _log(self, items: Iterable[T], step: str, total: int | None) -> Iterator[T]:
        start = last = time.monotonic()
        for done, item in enumerate(items, 1):
            yield item
            if (now := time.monotonic()) - last > _SECONDS_BETWEEN_LINES:
                last, line = now, f"{step}: {done:,}"
                if total and done <= total:
                    line += f" of {total:,}, {timedelta(seconds=round((now - start) * (total - done) / done))} left"
                self.note(line)


@contextmanager
def console_progress() -> Iterator[ConsoleProgress]:
    """Progress for one command, cleared however the command ends."""
    progress = ConsoleProgress()
    try:
        yield progress
    finally:
        progress.close()


def note_written(output: Path | None) -> None:
    """Name the file that has the results, unless they went to standard output."""
    if output not in (None, Path("-")):
        print(f"Wrote {output}.", file=sys.stderr)
