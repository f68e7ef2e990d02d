"""Rows as every reader hands them over."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

BATCH_ROWS = 5_000
# Ends the name of a column that a format has made from others of the same table.
DECODED = " (decoded)"
_LONGEST_EXCERPT = 1_000


@dataclass(frozen=True)
class Skipped:
    """A line that was left out, with its start. `line` is None for a whole file."""

    file: str
    line: int | None
    reason: str
    content: str = ""

    def __post_init__(self) -> None:
        excerpt = self.content[:_LONGEST_EXCERPT].strip().encode(errors="replace").decode()
        object.__setattr__(self, "content", excerpt.replace("\0", ""))


@dataclass(frozen=True)
class Batch:
    """Rows of one table, as text by column. `lines` says where each starts in the file.

    `sheet` tells the tables of a workbook or database apart, and `is_result` marks one that the plugin
    wrote. Where the rows have a known `format`, `roles` gives the column that it names for each role, and
    `origins` the place in the record from which a column was made.
    """

    file: str
    lines: Sequence[int] = ()
    columns: dict[str, list[str]] = field(default_factory=dict)
    skipped: Sequence[Skipped] = ()
    sheet: str = ""
    is_result: bool = False
    format: str = ""
    roles: dict[str, str] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def table(self) -> str:
        return f"{self.file}, {self.sheet}" if self.sheet else self.file

    def skip(self, rows: Iterable[int], reason: str) -> list[Skipped]:
        contents = ((row, filter(None, (cells[row] for cells in self.columns.values()))) for row in rows)
        return [Skipped(self.file, self.lines[row], reason, ", ".join(cells)) for row, cells in contents]


def by_column(names: Sequence[str], cells: Iterable[str]) -> dict[str, list[str]]:
    """`cells` are those of whole rows, end to end."""
    stripped = list(map(str.strip, cells))
    return {name: stripped[at :: len(names)] for at, name in enumerate(names)}
