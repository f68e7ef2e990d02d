"""The separator and the quoting of delimited text, found from its first lines."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from .grid import MOST_COLUMNS, is_typed, known_names, usual_width

SEPARATORS = ",\t;|"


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


def find_dialect(sample: list[str]) -> Dialect:
    """`csv.Sniffer` is misled by tweets, which are full of commas and quotes."""
    candidates = [Dialect(separator, _uses_quotes(sample, separator)) for separator in SEPARATORS]
    best = max(
        candidates, key=lambda dialect: _merit(list(filter(any, dialect.reader(sample, strict=False))))
    )
    return replace(
        best,
        backslashes=best.quoted and _escapes_with_backslash("".join(sample)),
        padded=any(0 < line.count(best.separator + " ") == line.count(best.separator) for line in sample[:5]),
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
