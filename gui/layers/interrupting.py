"""Cancel for a long call into GDAL, which takes no callback."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from ...core.progress import Progress

_POLL_SECONDS = 0.05


@contextmanager
def interrupted_by(stop: Callable[[], object], progress: Progress) -> Iterator[None]:
    """On Cancel, another thread calls `stop` until the block ends. Its outcome is then `Cancelled`."""
    done = Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            if progress.is_cancelled():
                stop()

    progress.check()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(watch)
        try:
            yield
        finally:
            done.set()
            progress.check()
