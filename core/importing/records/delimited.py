"""Delimited text, read so that a stray quote or a bare separator costs no row."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from ...progress import Progress
from ..containers import LONGEST_LINE, UnreadableFile
from .batches import Batch, Skipped, by_column
from .dialect import SEPARATORS, Lines, find_dialect, onwards
from .header import MOST_COLUMNS, SAMPLE_ROWS, find_grid, usual_width
from .mending import Mender

_MENDED = "with stray quotes, separators or line breaks were mended"
_UNPROTECT = re.compile(r"^'(?=[-=+@])").sub


def read_delimited(name: str, pieces: Iterator[str], progress: Progress) -> Iterator[Batch]:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = Lines(name, pieces)
    lines.fill()
    while blank := len(list(takewhile(_is_blank, lines.held))):
        lines.drop(blank)
        lines.fill()
    if lines.held:
        reader = _Reader(name, lines, progress)
        while lines.held:
            yield reader.next_batch()
            lines.fill()
        reader.report()
    if lines.failure:
        raise lines.failure


class _Reader:
    def __init__(self, name: str, lines: Lines, progress: Progress) -> None:
        self._name, self._lines, self._progress = name, lines, progress
        self._noted: Counter[str] = Counter()
        self._first_noted: dict[str, int] = {}
        sample = lines.held[:SAMPLE_ROWS]
        self._dialect = find_dialect(sample)
        rows, ends = zip(*self._dialect.rows(lines.held, len(sample)), strict=True)
        if usual_width(rows) > MOST_COLUMNS:
            raise UnreadableFile(f"it has over {MOST_COLUMNS:,} columns, which is the limit")
        self._grid = find_grid(rows)
        self._mender = Mender(lines, self._dialect, self._grid)
        self._start = ends[self._grid.start - 1] if self._grid.start else 0
        header_rows = any(self._grid.header)
        if (above := sum(map(any, rows[: self._grid.start])) - header_rows) > 0:
            progress.info(f"{name}: {above} line(s) above the table are taken as its title.")

    def next_batch(self) -> Batch:
        lines, at, self._start = self._lines, self._start, 0
        starts: list[int] = []
        cells: list[str] = []
        skipped = []
        while (at := self._read_clean(at, starts, cells)) < lines.safe:
            self._progress.check()
            if _is_blank(lines.held[at]):
                at += 1
                continue
            found, line = self._mender.mend(at), lines.first + at
            if found.reason:
                skipped.append(Skipped(self._name, line, found.reason, lines.held[at]))
            elif found.row:
                self._note(found.doubt or _MENDED, line)
                starts.append(line)
                cells += found.row
            at += found.count
        lines.drop(at)
        columns = by_column(self._grid.names, cells)
        if self._grid.names[0] == "WKT":
            # The plugin's own CSV files guard such cells against spreadsheets with an apostrophe.
            columns = {name: [_UNPROTECT("", cell) for cell in column] for name, column in columns.items()}
        return Batch(self._name, starts, columns, skipped)

    def report(self) -> None:
        for note, count in self._noted.items():
            tell = self._progress.info if note == _MENDED else self._progress.warn
            tell(f"{self._name}: {count:,} row(s) {note}. The first is on line {self._first_noted[note]:,}.")

    def _note(self, note: str, line: int) -> None:
        self._noted[note] += 1
        self._first_noted.setdefault(note, line)

    def _read_clean(self, at: int, starts: list[int], cells: list[str]) -> int:
        """Take rows until one needs a closer look, and return its place."""
        held, first, safe, layout = self._lines.held, self._lines.first, self._lines.safe, self._grid
        width, reader, start = len(layout.names), self._dialect.reader(onwards(held, at)), at
        with suppress(csv.Error):
            for row in reader if at < safe else ():
                end = start + reader.line_num
                if len(row) != width or (end - at > 1 and self._mender.holds_rows(held[at:end])):
                    break
                if not row[0][:1].isdigit() and (layout.reason_to_skip(row) or not any(map(str.strip, row))):
                    break
                starts.append(first + at)
                cells += row
                if (at := end) >= safe:
                    break
        return at


def _is_blank(line: str) -> bool:
    return not line.strip().strip(SEPARATORS + ' "')
