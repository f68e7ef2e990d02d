"""Progress, cancelling and the log, in the one object that long functions take."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from .errors import Cancelled

# One bulk call on more strings than this holds the GIL long enough to freeze a window.
CHUNK_ROWS = 20_000

_log = logging.getLogger("tweet_atlas")


@dataclass(frozen=True)
class Progress:
    """Reports a share from 0 to 1, and raises `Cancelled` at the next report once asked to stop."""

    on_share: Callable[[float], None] = lambda share: None
    is_cancelled: Callable[[], bool] = lambda: False
    info: Callable[[str], None] = _log.info
    warn: Callable[[str], None] = _log.warning
    start: float = 0.0
    end: float = 1.0

    def check(self) -> None:
        if self.is_cancelled():
            raise Cancelled

    def report(self, share: float) -> None:
        self.on_share(self._overall(share))
        self.check()

    def part(self, start: float, end: float) -> Progress:
        """The progress of a step that fills this stretch of the bar."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def step(self, done: int, count: int) -> Progress:
        """The progress of one of `count` equal steps, after `done` of them."""
        return self.part(done / count, (done + 1) / count)

    def quiet(self) -> Progress:
        """The same bar without the log, for a step that is repeated many times."""
        return replace(self, info=_log.debug, warn=_log.debug)

    def chunks(self, count: int, size: int = CHUNK_ROWS) -> Iterator[slice]:
        """Slices that cover `count` rows, with a report before each."""
        for first in range(0, count, size):
            self.report(first / count)
            yield slice(first, min(first + size, count))

    def _overall(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


SILENT = Progress()
