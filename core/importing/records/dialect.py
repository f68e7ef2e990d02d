"""The lines of delimited text, and its separator and quoting as found from the first of them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from io import StringIO
from typing import Any

from ..containers import LONGEST_LINE, UnreadableFile, too_long
from .batches import BATCH_ROWS
from .header import MOST_COLUMNS, is_typed, known_names, usual_width

SEPARATORS = ",\t;|"
MOST_CELL_LINES = 2_000
_LONGEST_SAMPLE = 100_000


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


@dataclass(frozen=True)
class Dialect:
    """`backslashes`: a quote in a cell is written \\". `padded`: a space follows each separator."""

    separator: str
    quoted: bool
    backslashes: bool = False
    padded: bool = True

    def reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        if self.backslashes:
            lines = (line.replace('\\"', '""') for line in lines)
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.separator, quoting=quoting, strict=strict, skipinitialspace=self.padded
        )

    def row_at(self, lines: list[str], at: int) -> tuple[list[str], int]:
        """The row at this line, empty if it is not standard CSV, and the number of lines read."""
        reader = self.reader(onwards(lines, at))
        try:
            return next(reader), reader.line_num
        except csv.Error:
            return [], reader.line_num

    def rows(self, lines: list[str], count: int) -> Iterator[tuple[list[str], int]]:
        """The rows on the first lines, with where each ends. A stray quote spoils no line but its own."""
        at = 0
        while at < count:
            row, taken = self.row_at(lines, at)
            if not row:
                row, taken = next(self.reader([lines[at][:_LONGEST_SAMPLE]], strict=False)), 1
            at += taken
            yield row, at


def find_dialect(lines: list[str]) -> Dialect:
    """`csv.Sniffer` is misled by tweets, which are full of commas and quotes."""
    sample = [line[:_LONGEST_SAMPLE] for line in lines]
    candidates = [Dialect(separator, _uses_quotes(sample, separator)) for separator in SEPARATORS]
    rows = {dialect: list(filter(any, dialect.reader(sample, strict=False))) for dialect in candidates}
    best = max(candidates, key=lambda dialect: _merit(rows[dialect]))
    mark, least = best.separator, max(usual_width(rows[best]) - 1, 1)
    return replace(
        best,
        backslashes=best.quoted and _escapes_with_backslash("".join(sample)),
        padded=any(least <= line.count(mark + " ") == line.count(mark) for line in sample[:5]),
    )


def _merit(rows: list[list[str]]) -> tuple[float, ...]:
    """Known names in a header count most, then rows of one width, then cells that are numbers or times."""
    width = usual_width(rows)
    even = [row for row in rows if len(row) == width]
    if width == 1 or not even:
        return (0, 0.5)
    known = max(known_names(row[:MOST_COLUMNS]) for row in rows[:30])
    typed = sum(is_typed(cell.strip()) for cell in even[-1][:MOST_COLUMNS])
    return (
        known if known > 1 else 0,
        min(len(even) / len(rows), 0.8) + 0.4 * (typed > 1),
        not any("\t" in cell for cell in even[-1]),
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
