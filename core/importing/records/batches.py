"""Rows as every reader hands them over."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

BATCH_ROWS = 5_000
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
        object.__setattr__(self, "content", excerpt)


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of one table, as text by column. `lines` says where each starts in the file.

    `sheet` tells the tables of a workbook or database apart.
    """

    file: str
    lines: Sequence[int] = ()
    columns: dict[str, list[str]] = field(default_factory=dict)
    skipped: Sequence[Skipped] = ()
    sheet: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def table(self) -> str:
        return f"{self.file}, {self.sheet}" if self.sheet else self.file


def by_column(names: Sequence[str], cells: Iterable[str]) -> dict[str, list[str]]:
    """`cells` are those of whole rows, end to end."""
    stripped = list(map(str.strip, cells))
    return {name: stripped[at :: len(names)] for at, name in enumerate(names)}
