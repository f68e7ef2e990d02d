"""Delimited text, read so that a stray quote or a bare separator costs no row."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from typing import Any

from ..progress import Progress
from .batches import BATCH_ROWS, Batch, Skipped, by_column
from .files import LONGEST_LINE, UnreadableFile, too_long
from .grid import MOST_COLUMNS, SAMPLE_ROWS, find_grid, is_typed, known_names, usual_width

MOST_CELL_LINES = 2_000

_SEPARATORS = ",\t;|"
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
        sample = [line[:100_000] for line in lines.held[:SAMPLE_ROWS]]
        self._separator = max(_SEPARATORS, key=lambda separator: _merit(sample, separator))
        self._quoted = _uses_quotes(sample, self._separator)
        self._backslashes = self._quoted and _escapes_with_backslash("".join(sample))
        self._padded = any(
            0 < line.count(self._separator + " ") == line.count(self._separator) for line in sample[:5]
        )
        mark = re.escape(self._separator)
        self._lenient = re.compile(rf'( *".*?" *|[^{mark}]*){mark}', re.DOTALL)
        reader = _rows(sample, self._separator, self._quoted, strict=False)
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
        if usual_width(rows) > MOST_COLUMNS:
            raise UnreadableFile(f"it has over {MOST_COLUMNS:,} columns, which is the limit")
        self._grid = find_grid(rows)
        self._width = len(self._grid.names)
        self._start = ends[self._grid.start - 1] if self._grid.start else 0
        if above := sum(any(row) for row in rows[: self._grid.start - any(self._grid.header)]):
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
                starts.append(lines.first + at)
                rows.append(row)
            at += count
        lines.drop(at)
        columns = by_column(self._grid.names, rows)
        if self._grid.names[0] == "WKT":
            # The plugin's own CSV files guard such cells against spreadsheets with an apostrophe.
            columns = {name: [_UNPROTECT("", cell) for cell in cells] for name, cells in columns.items()}
        return Batch(self._name, starts, columns, skipped)

    def _read_clean(self, at: int, starts: list[int], rows: list[list[str]]) -> int:
        """Take rows until one needs a closer look, and return its place."""
        held, first, safe, width = self._lines.held, self._lines.first, self._lines.safe, self._width
        base, reader = at, self._rows_from(at)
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

    def _rows_from(self, at: int) -> Any:
        held = self._lines.held
        lines: Iterator[str] = map(held.__getitem__, range(at, len(held)))
        if self._backslashes:
            lines = (line.replace('\\"', '""') for line in lines)
        return _rows(lines, self._separator, self._quoted, strict=True, padded=self._padded)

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
        reader = self._rows_from(at)
        try:
            parsed = next(reader)
        except csv.Error:
            parsed = []
        count = reader.line_num
        is_sound = bool(parsed) and (count == 1 or not self._swallows(held[at : at + count]))
        if is_sound and len(parsed) == self._width:
            return None, count, self._grid.reason_to_skip(parsed)
        row = self._split(line)
        is_open = row is not None and self._quoted and row[-1].startswith('"')
        if not line.endswith("\n") and len(parsed) < self._width and (row is None or is_open):
            return None, 1, "the last line is cut off"
        if is_sound and (narrowed := self._narrow(parsed)):
            return narrowed, count, ""
        if (row is None or is_open) and (joined := self._join(at)):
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
            if row and not (self._quoted and row[-1].startswith('"')):
                return row, end + 1 - at
        return None

    def _split(self, text: str) -> list[str] | None:
        """Text as one row, with no trust in its quotes; None if its cells do not fit the columns."""
        if text.count(self._separator) < self._width - 1:
            return None
        text = text.removesuffix("\n")
        bare = text.split(self._separator)
        if not self._quoted or '"' not in text:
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
    return not line.strip().strip(_SEPARATORS + ' "')


def _rows(
    lines: Iterator[str] | list[str], separator: str, quoted: bool, strict: bool, padded: bool = True
) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, strict=strict, skipinitialspace=padded)


def _merit(sample: list[str], separator: str) -> tuple[float, ...]:
    """Known names in a header count most, then rows of one width, then cells that are numbers or times."""
    rows = [
        row for row in _rows(sample, separator, _uses_quotes(sample, separator), strict=False) if any(row)
    ]
    width = usual_width(rows)
    even = [row for row in rows if len(row) == width]
    if width == 1 or not even:
        return (0, 0.5)
    known = max(known_names(row[:MOST_COLUMNS]) for row in rows[:30])
    typed = sum(is_typed(cell.strip()) for cell in even[-1][:MOST_COLUMNS])
    return (
        known if known > 1 else 0,
        min(len(even) / len(rows), 0.8) + 0.4 * (typed > 1),
        typed / width,
        width,
    )


def _uses_quotes(sample: list[str], separator: str) -> bool:
    """False where quotes are just part of the text, as in most tab-separated files."""
    cells = [cell.strip() for line in sample if '"' in line for cell in line.split(separator)]
    stray = sum('"' in cell.strip('"').replace('""', "").replace('\\"', "") for cell in cells)
    wrapped = sum(cell.startswith('"') + cell.endswith('"') for cell in cells)
    return separator != "\t" or wrapped >= 2 * stray


def _escapes_with_backslash(text: str) -> bool:
    return len(re.findall(r'\\"[^",;\t|\n]', text)) > len(re.findall(r'[^\\",;\t|\n]""|""[^",;\t|\n]', text))
