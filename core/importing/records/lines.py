"""The lines of a text, some thousands at a time."""

from __future__ import annotations

from collections.abc import Iterator
from io import StringIO

from ..containers import LONGEST_LINE, UnreadableFile, too_long
from .batches import BATCH_ROWS

MOST_CELL_LINES = 2_000


class Lines:
    """A window on the file. `first` is the number of its first line; rows may start up to `safe`."""

    def __init__(self, name: str, pieces: Iterator[str]) -> None:
        self.held: list[str] = []
        self.first, self.safe = 1, 0
        self.failure: UnreadableFile | None = None
        self._name, self._pieces, self._unfinished = name, pieces, StringIO()

    def drop(self, count: int) -> None:
        del self.held[:count]
        self.first += count

    def fill(self) -> None:
        size = sum(map(len, self.held))
        while len(self.held) < BATCH_ROWS + MOST_CELL_LINES and size < LONGEST_LINE:
            try:
                piece = next(self._pieces, None)
            except UnreadableFile as failure:
                piece, self.failure = None, failure
            if piece is None:
                self.held += [last] if (last := self._unfinished.getvalue()) else []
                self.safe, self._unfinished = len(self.held), StringIO()
                return
            size += len(piece)
            self._take(piece)
        if not self.held:
            raise too_long(self._name, self.first)
        self.safe = max(len(self.held) - MOST_CELL_LINES, (len(self.held) + 1) // 2)

    def _take(self, piece: str) -> None:
        *whole, rest = piece.split("\n")
        if whole:
            whole[0], self._unfinished = self._unfinished.getvalue() + whole[0], StringIO()
        # Adding to a string would copy a very long line anew for each piece.
        self._unfinished.write(rest)
        if self._unfinished.tell() >= LONGEST_LINE:
            raise too_long(self._name, self.first + len(self.held))
        self.held += [line + "\n" for line in whole]


def onwards(lines: list[str], at: int) -> Iterator[str]:
    # islice would walk the list from its start for every damaged row.
    return map(lines.__getitem__, range(at, len(lines)))
