"""Lines of delimited text that are no standard row: mended where that is safe, else named."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from .dialect import Dialect, Lines
from .header import TableLayout, is_typed

_MOST_BARE_BREAKS = 30
# An oddity that a file has this often comes from the way it was written; a rarer one is taken for damage.
_HABIT = 3
_LEADING_TEXT = (
    "start with lines of text alone. They are read as texts with line breaks, but a row that was cut off "
    "looks the same. To be sure, save the file with its texts in quotes"
)
_ENDS_EARLY = "have fewer cells than the table. The rest are left empty; check that they were not cut off"
_LOOKS_LIKE_ROWS = (
    "have a quoted text with lines that look like rows. They are read as one text, as CSV demands"
)


@dataclass(frozen=True)
class Mended:
    """What `count` lines hold: a row, perhaps with a `doubt` to warn of, or a `reason` to leave them out."""

    row: list[str] | None = None
    count: int = 1
    reason: str = ""
    doubt: str = ""


class Mender:
    def __init__(self, lines: Lines, dialect: Dialect, layout: TableLayout) -> None:
        self._held, self._dialect, self._grid = lines.held, dialect, layout
        self._separator, self._width = dialect.separator, len(layout.names)
        mark = re.escape(self._separator)
        self._lenient = re.compile(rf'( *".*?" *|[^{mark}]*){mark}', re.DOTALL)

    def holds_rows(self, lines: list[str]) -> bool:
        """Whether the lines of what seems one row would each fit the table on their own."""
        if not self._grid.kinds and self._separator != "\t":
            return False
        # Most cells of several lines fail this test, which is far quicker than splitting.
        wide = [line for line in lines if line.count(self._separator) >= self._width - 1 > 0]
        return len(wide) > 1 and len(list(islice(filter(self._split, wide), 2))) == 2

    def mend(self, at: int) -> Mended:
        """What starts at this line of the window."""
        line = self._held[at]
        parsed, count = self._dialect.row_at(self._held, at)
        holds_rows = bool(parsed) and count > 1 and self.holds_rows(self._held[at : at + count])
        is_sound = bool(parsed) and not (holds_rows and (len(parsed) != self._width or self._has_strays))
        if is_sound and len(parsed) == self._width:
            return Mended(
                parsed if holds_rows else None, count, self._grid.reason_to_skip(parsed), _LOOKS_LIKE_ROWS
            )
        row = self._split(line)
        is_unfinished = row is None or self._is_open(row)
        if not line.endswith("\n") and len(parsed) < self._width and is_unfinished:
            return Mended(reason="the last line is cut off")
        if is_sound and (narrowed := self._narrow(parsed)):
            return Mended(narrowed, count)
        if is_unfinished and (joined := self._join(at)):
            return joined
        if row:
            return Mended(row)
        if is_sound and (row := self._widen(parsed)):
            return Mended(row, count, doubt=_ENDS_EARLY)
        found = len(parsed) if is_sound else line.count(self._separator) + 1
        return Mended(reason=f"{found} cell(s) that do not fit the table's {self._width} columns")

    def _is_open(self, row: list[str]) -> bool:
        """Whether the last cell starts a quote that it does not end."""
        return self._dialect.quoted and row[-1].startswith('"')

    def _join(self, at: int) -> Mended | None:
        """A row whose text has line breaks but no sound quotes."""
        held, mark = self._held, self._separator
        # Where the text comes first, its last line looks like a whole row.
        is_text = self._is_leading_text(held[at].split(mark))
        for end in range(at + 1, min(at + _MOST_BARE_BREAKS, len(held)) if self._grid.kinds else 0):
            if not is_text and self._starts_row(held[end], held[at]):
                break
            row = self._split("".join(held[at : end + 1]))
            if not row or self._is_open(row):
                continue
            if any(map(self._holds_cells, row)) or any("\n" in row[at] for at in self._grid.single_words):
                break
            is_doubtful = is_text and not _closes_quote(held[at], held[end], row[0])
            if is_doubtful and not self._breaks_bare:
                return Mended(reason="only text: a row that was cut off, or the start of the next row's text")
            return Mended(row, end + 1 - at, doubt=_LEADING_TEXT * is_doubtful)
        return None

    def _starts_row(self, line: str, before: str) -> bool:
        """Whether a line is a row, or starts with a number or time just as the line `before` does."""
        cells, suits_first = line.split(self._separator), self._grid.kinds.get(0)
        is_alike = line.find(self._separator) == before.find(self._separator) > 0
        if suits_first and is_alike and suits_first(_unquoted(cells[0])):
            return True
        return bool(self._split(line) or self._widen(cells))

    def _is_leading_text(self, cells: list[str]) -> bool:
        return self._grid.prose[:1] == [0] and not any(is_typed(cell.strip()) for cell in cells)

    @cached_property
    def _has_strays(self) -> bool:
        """Whether the lines around have quotes that no CSV writer makes. Only then are others doubted."""
        mark = re.escape(self._separator)
        sound = rf'(?<![^{mark}\n]) *"[^"]*(?:""[^"]*)*(?:"(?![^{mark}\n])|\Z)'
        return '"' in re.sub(
            sound, "", "".join(self._held).replace('\\"', '""' if self._dialect.backslashes else '\\"')
        )

    @cached_property
    def _breaks_bare(self) -> bool:
        """Whether texts were written as they are, line breaks and all. Then no separator is in quotes."""
        rows = [row for row, _ in self._dialect.rows(self._held, len(self._held) - 1) if any(row)]
        pieces = sum(
            len(row) < self._width <= len(after) and self._is_leading_text(row)
            for row, after in pairwise(rows)
        )
        quoted = sum(self._separator in row[0] or "\n" in row[0] for row in rows if len(row) == self._width)
        return pieces >= _HABIT and pieces > 2 * quoted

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


def _closes_quote(first: str, last: str, text: str) -> bool:
    """Whether the first of some lines opens a quote around `text`, and the last only closes it."""
    return first.startswith('"') and not last.startswith('"') and not text.startswith('"')
