"""Delimited text, read so that a stray quote or a bare separator costs no row."""

from __future__ import annotations

import csv
import re
from array import array
from collections.abc import Callable, Iterator
from itertools import islice, takewhile

from ..progress import Progress
from .batches import BATCH_ROWS, Batch, Skipped, by_column
from .dialect import SEPARATORS, find_dialect
from .files import LONGEST_LINE, UnreadableFile, too_long
from .grid import MOST_COLUMNS, SAMPLE_ROWS, find_grid, is_typed, usual_width

MOST_CELL_LINES = 2_000

_MOST_BARE_BREAKS = 30
_UNPROTECT = re.compile(r"^'(?=[-=+@])").sub


def read_delimited(name: str, pieces: Iterator[str], progress: Progress) -> Iterator[Batch]:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = _Lines(name, pieces)
    lines.fill()
    while blank := len(list(takewhile(_is_blank, lines.held))):
        lines.drop(blank)
        lines.fill()
    if lines.held:
        reader = _Reader(name, lines, progress)
        while lines.held:
            yield reader.next_batch()
            lines.fill()
        if reader.mended:
            progress.info(
                f"{name}: {len(reader.mended):,} row(s) with stray quotes, separators or line breaks were "
                f"mended, the first on line {reader.mended[0]:,}."
            )
    if lines.failure:
        raise lines.failure


class _Lines:
    """A window on the file. `first` is the number of its first line; rows may start up to `safe`."""

    def __init__(self, name: str, pieces: Iterator[str]) -> None:
        self.held: list[str] = []
        self.first, self.safe = 1, 0
        self.failure: UnreadableFile | None = None
        self._name, self._pieces, self._unfinished = name, pieces, ""

    def drop(self, count: int) -> None:
        del self.held[:count]
        self.first += count

    def onwards(self, at: int) -> Iterator[str]:
        # islice would walk the list from its start for every damaged row.
        return map(self.held.__getitem__, range(at, len(self.held)))

    def fill(self) -> None:
        size = sum(map(len, self.held))
        while len(self.held) < BATCH_ROWS + MOST_CELL_LINES and size < LONGEST_LINE:
            try:
                piece = next(self._pieces, None)
            except UnreadableFile as failure:
                piece, self.failure = None, failure
            if piece is None:
                self.held += [self._unfinished] if self._unfinished else []
                self.safe, self._unfinished = len(self.held), ""
                return
            size += len(piece)
            self._take(piece)
        if not self.held:
            raise too_long(self._name, self.first)
        self.safe = max(len(self.held) - MOST_CELL_LINES, (len(self.held) + 1) // 2)

    def _take(self, piece: str) -> None:
        *whole, rest = piece.split("\n")
        if whole:
            whole[0], self._unfinished = self._unfinished + whole[0], ""
        self._unfinished += rest
        if len(self._unfinished) >= LONGEST_LINE:
            raise too_long(self._name, self.first + len(self.held))
        self.held += [line + "\n" for line in whole]


class _Reader:
    def __init__(self, name: str, lines: _Lines, progress: Progress) -> None:
        self._name, self._lines, self._progress = name, lines, progress
        self.mended = array("q")
        sample = [line[:100_000] for line in lines.held[:SAMPLE_ROWS]]
        self._dialect = find_dialect(sample)
        self._separator = self._dialect.separator
        mark = re.escape(self._separator)
        self._lenient = re.compile(rf'( *".*?" *|[^{mark}]*){mark}', re.DOTALL)
        rows, ends = zip(*self._sample_rows(sample), strict=True)
        if usual_width(rows) > MOST_COLUMNS:
            raise UnreadableFile(f"it has over {MOST_COLUMNS:,} columns, which is the limit")
        self._grid = find_grid(rows)
        self._width = len(self._grid.names)
        self._start = ends[self._grid.start - 1] if self._grid.start else 0
        header_rows = any(self._grid.header)
        if (above := sum(map(any, rows[: self._grid.start])) - header_rows) > 0:
            progress.info(f"{name}: {above} line(s) above the table are taken as its title.")

    def next_batch(self) -> Batch:
        lines, at, self._start = self._lines, self._start, 0
        starts: list[int] = []
        rows: list[list[str]] = []
        skipped = []
        while (at := self._read_clean(at, starts, rows)) < lines.safe:
            self._progress.check()
            row, count, reason = self._mend(at)
            if reason:
                skipped.append(Skipped(self._name, lines.first + at, reason, lines.held[at]))
            elif row:
                self.mended.append(lines.first + at)
                starts.append(lines.first + at)
                rows.append(row)
            at += count
        lines.drop(at)
        columns = by_column(self._grid.names, rows)
        if self._grid.names[0] == "WKT":
            # The plugin's own CSV files guard such cells against spreadsheets with an apostrophe.
            columns = {name: [_UNPROTECT("", cell) for cell in cells] for name, cells in columns.items()}
        return Batch(self._name, starts, columns, skipped)

    def _sample_rows(self, sample: list[str]) -> Iterator[tuple[list[str], int]]:
        """Rows with the line that each ends on. A stray quote spoils no line but its own."""
        at = 0
        while at < len(sample):
            row, count = self._parse(at)
            if row is None:
                row, count = next(self._dialect.reader([sample[at]], strict=False)), 1
            at += count
            yield row, at

    def _read_clean(self, at: int, starts: list[int], rows: list[list[str]]) -> int:
        """Take rows until one needs a closer look, and return its place."""
        held, first, safe, width = self._lines.held, self._lines.first, self._lines.safe, self._width
        base, reader = at, self._dialect.reader(self._lines.onwards(at))
        try:
            while at < safe:
                row = next(reader)
                end = base + reader.line_num
                if len(row) != width or (end - at > 1 and self._swallows(held[at:end])):
                    break
                if not row[0][:1].isdigit() and (self._grid.reason_to_skip(row) or not "".join(row).strip()):
                    break
                starts.append(first + at)
                rows.append(row)
                at = end
        except csv.Error:
            return at
        return at

    def _parse(self, at: int) -> tuple[list[str] | None, int]:
        """The row at this line as standard CSV, or None, and the number of lines read."""
        reader = self._dialect.reader(self._lines.onwards(at))
        try:
            return next(reader), reader.line_num
        except csv.Error:
            return None, reader.line_num

    def _is_open(self, row: list[str]) -> bool:
        """Whether the last cell starts a quote that it does not end."""
        return self._dialect.quoted and row[-1].startswith('"')

    def _swallows(self, lines: list[str]) -> bool:
        """Whether quotes that seem to hold one cell together are strays, in rows of their own."""
        if not self._grid.kinds and self._separator != "\t":
            return False
        return len(list(islice(filter(self._split, lines), 2))) == 2 and self._width > 1

    def _mend(self, at: int) -> tuple[list[str] | None, int, str]:
        """The row that starts at this line, how many lines it takes, and why it is left out if it is."""
        held = self._lines.held
        line = held[at]
        if _is_blank(line):
            return None, 1, ""
        standard, count = self._parse(at)
        parsed = standard or []
        is_sound = bool(parsed) and (count == 1 or not self._swallows(held[at : at + count]))
        if is_sound and len(parsed) == self._width:
            return None, count, self._grid.reason_to_skip(parsed)
        row = self._split(line)
        is_unfinished = row is None or self._is_open(row)
        if not line.endswith("\n") and len(parsed) < self._width and is_unfinished:
            return None, 1, "the last line is cut off"
        if is_sound and (narrowed := self._narrow(parsed)):
            return narrowed, count, ""
        if is_unfinished and (joined := self._join(at)):
            return *joined, ""
        if row:
            return row, 1, ""
        if is_sound and (row := self._widen(parsed)):
            return row, count, ""
        found = len(parsed) if is_sound else line.count(self._separator) + 1
        return None, 1, f"{found} cell(s) that do not fit the table's {self._width} columns"

    def _join(self, at: int) -> tuple[list[str], int] | None:
        """A row whose text has line breaks but no sound quotes, and how many lines it takes."""
        held, mark = self._lines.held, self._separator
        # Where the text comes first, its last line looks like a whole row.
        is_text = self._grid.prose[:1] == [0] and not any(map(is_typed, held[at].strip().split(mark)))
        for end in range(at + 1, min(at + _MOST_BARE_BREAKS, len(held)) if self._grid.kinds else 0):
            if not is_text and (self._split(held[end]) or self._widen(held[end].split(mark))):
                break
            row = self._split("".join(held[at : end + 1]))
            if row and not self._is_open(row):
                return None if any(map(self._holds_cells, row)) else (row, end + 1 - at)
        return None

    def _holds_cells(self, cell: str) -> bool:
        """Whether a cell of several lines has taken in the numbers or times of a row that was cut short."""
        lines = [line.split(self._separator) for line in cell.split("\n")] if "\n" in cell else []
        return any(is_typed(part.strip(' "')) for parts in lines if len(parts) > 1 for part in parts)

    def _split(self, text: str) -> list[str] | None:
        """Text as one row, with no trust in its quotes; None if its cells do not fit the columns."""
        if text.count(self._separator) < self._width - 1:
            return None
        text = text.removesuffix("\n")
        bare = text.split(self._separator)
        if not self._dialect.quoted or '"' not in text:
            return self._narrow(bare)
        return self._narrow(self._lenient.findall(text + self._separator), _unquoted) or self._narrow(
            bare, _unquoted
        )

    def _narrow(self, cells: list[str], clean: Callable[[str], str] = str) -> list[str] | None:
        """Cells as a row, with any surplus put back into the text that it was split from."""
        surplus = len(cells) - self._width
        if surplus < 0:
            return None
        rows = [] if "".join(map(clean, cells[self._width :])).strip() else [cells[: self._width]]
        for at in self._grid.prose[:5] if surplus else ():
            rows.append(
                [*cells[:at], self._separator.join(cells[at : at + surplus + 1]), *cells[at + surplus + 1 :]]
            )
        return next(filter(self._grid.fits, (list(map(clean, row)) for row in rows)), None)

    def _widen(self, cells: list[str]) -> list[str] | None:
        """Some programs leave out the empty cells at the end of a row."""
        row = cells + [""] * (self._width - len(cells))
        has_text = len(cells) > max([1, *self._grid.prose[:1]])
        return row if has_text and len(cells) < self._width and self._grid.fits(row) else None


def _unquoted(cell: str) -> str:
    plain = cell.strip()
    return plain[1:-1].replace('""', '"') if len(plain) > 1 and plain[0] == plain[-1] == '"' else cell


def _is_blank(line: str) -> bool:
    return not line.strip().strip(SEPARATORS + ' "')
