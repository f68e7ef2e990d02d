"""The header of a table and the kinds of its columns, found from its first rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..columns.names import is_known_name, unnamed
from ..values.cells import MISSING, is_number, is_pair, wordiness
from ..values.times import is_written_time

Row = Sequence[str]

MOST_COLUMNS = 1_500
SAMPLE_ROWS = 300
_HEADER_WITHIN = 30
_is_id = re.compile(r"x?\d+").fullmatch
_is_total = re.compile(r"(grand |sub)?(totals?|totaal|totale|sum|summe|gesamt):?", re.IGNORECASE).fullmatch


def _is_figure(cell: str) -> bool:
    return bool(_is_id(cell)) or is_number(cell)


_KINDS: tuple[Callable[[str], bool], ...] = (_is_figure, is_written_time, is_pair)


@dataclass(frozen=True)
class TableLayout:
    """`start` is the first row of data. `kinds` tests the cells of each column of numbers, times or pairs.

    `prose` lists the other columns, wordiest first, and `single_words` those of them without spaces.
    """

    names: list[str]
    header: list[str]
    start: int
    kinds: dict[int, Callable[[str], bool]]
    prose: list[int]
    single_words: list[int]

    def fits(self, row: Row) -> bool:
        """Whether the cells seem to stand in their own columns."""
        filled = [
            (test, row[at].strip()) for at, test in self.kinds.items() if row[at].strip() not in MISSING
        ]
        return (
            (bool(filled) or not self.kinds)
            and all(test(cell) for test, cell in filled)
            and not any(" " in row[at].strip() or row[at].count('"') % 2 for at in self.single_words)
        )

    def reason_to_skip(self, row: Row) -> str:
        if row[0].strip() != self.header[0] and not _is_total(row[0]):
            return ""
        cells = [cell.strip() for cell in row]
        if cells == self.header and any(cells):
            return "repeats the header"
        if _is_total(row[0]) and all(not cell or is_number(cell) for cell in cells[1:]) and not all(cells):
            return "a row of totals"
        return ""


def find_grid(rows: Sequence[Row]) -> TableLayout:
    """`rows` are the first of a table, not all blank. Titles and notes may stand above the header."""
    rows = [[cell.strip() for cell in row] for row in rows]
    width = usual_width(rows)
    at = _header_row(rows, width)
    start = _first_full_row(rows) if at is None else at + 1
    header = [""] * width if at is None else list(rows[at])
    body = [row for row in rows[start:] if any(row)]
    if at is not None and _has_row_names(body, len(header)):
        header.insert(0, "")
    columns = _columns(_with_whole_text(body, header), len(header))
    kinds = _kinds(columns)
    prose = sorted(
        set(range(len(header))) - set(kinds), key=lambda index: (-wordiness(columns[index]), index)
    )
    single_words = [
        index for index in prose[1:] if len(columns[index]) > 2 and wordiness(columns[index]) == 1
    ]
    layout = TableLayout(_distinct_names(header), header, start, kinds, prose, single_words)
    return replace(layout, start=next((at for at in range(start) if _is_no_title(rows[at], layout)), start))


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: widths[width] * min(width, 3), default=1)


def known_names(row: Row) -> int:
    return sum(len(cell) < 50 and is_known_name(cell) for cell in row)


def is_typed(cell: str) -> bool:
    return any(test(cell) for test in _KINDS)


def _is_no_title(row: Row, layout: TableLayout) -> bool:
    """Data may stand above a header, as in files that were joined. With no header, it may be damaged."""
    if len(row) != len(layout.header):
        return any(row) and not any(layout.header)
    return bool(layout.kinds) and row != layout.header and layout.fits(row)


def _header_row(rows: Sequence[Row], width: int) -> int | None:
    top = range(min(len(rows), _HEADER_WITHIN))
    best = max(top, key=lambda at: known_names(rows[at]))
    if known_names(rows[best]) >= 2 and not any(map(is_written_time, rows[best])):
        return best
    first = _first_full_row(rows)
    cells = rows[first]
    kinds = _kinds(_columns([row for row in rows[first + 1 :] if any(row)], width))
    if kinds:
        is_data = any(at < len(cells) and test(cells[at]) for at, test in kinds.items())
        is_data |= any(map(is_written_time, cells))
        # pandas numbers the columns of a table that has no names.
        is_numbered = [cell for cell in cells if cell] == list(map(str, range(width - (not cells[0]))))
        return first if not is_data or (is_numbered and width > 2) else None
    is_plain = all(len(cell) < 40 and (known_names([cell]) or not is_typed(cell)) for cell in cells)
    return first if is_plain else None


def _first_full_row(rows: Sequence[Row]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    usual = sorted(count for count in filled if count)[sum(map(bool, filled)) // 2]
    return next(at for at, count in enumerate(filled) if 2 * count > usual)


def _has_row_names(body: Sequence[Row], width: int) -> bool:
    """R numbers the rows, and may give that column no cell in the header."""
    numbered = [row[0] for row in body if len(row) == width + 1]
    return (
        len(numbered) > max(2, 0.95 * len(body))
        and any(row[-1] for row in body)
        and all(cell == str(number) for number, cell in enumerate(numbered[:10], 1))
        and all(len(row) <= width + 1 for row in body)
    )


def _with_whole_text(body: Sequence[Row], header: Row) -> Sequence[Row]:
    """Where every row has too many cells, they end in separators or their text has bare ones in it."""
    at = next((at for at, name in enumerate(header) if is_known_name(name, "text")), None)
    if at is None or any(len(row) == len(header) for row in body):
        return body
    if not any(any(row[len(header) :]) for row in body):
        return [row[: len(header)] for row in body]
    ends = [max(at + 1 + len(row) - len(header), at + 1) for row in body]
    return [[*row[:at], " ".join(row[at:end]), *row[end:]] for row, end in zip(body, ends, strict=True)]


def _columns(body: Sequence[Row], width: int) -> list[list[str]]:
    whole = [row for row in body if len(row) == width][:60]
    return [[row[at] for row in whole if row[at] not in MISSING] for at in range(width)]


def _kinds(columns: list[list[str]]) -> dict[int, Callable[[str], bool]]:
    return {
        at: test
        for at, cells in enumerate(columns)
        for test in reversed(_KINDS)
        if cells and sum(map(test, cells)) >= 0.7 * len(cells)
    }


def _distinct_names(header: Row) -> list[str]:
    names: dict[str, None] = {}
    for at, cell in enumerate(header):
        name = " ".join(cell.split()) or unnamed(at)
        while name in names:
            name = f"{name}_{at + 1}"
        names[name] = None
    return list(names)
