"""An import that has been read and settled, ready to be handed out a batch at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import compress
from typing import Any

import numpy as np

from ..progress import SILENT, Progress
from .columns.kept import typed
from .spool import Spool
from .values.positions import PRECISIONS, Positions

# `time` is in seconds since 1970.
FIELDS: dict[str, type] = {
    "tweet_id": str, "time": float, "user": str, "text": str, "precision": str, "uncertainty_m": float,
    "is_retweet": bool, "mentions": str, "reply_to": str, "links": str,
}  # fmt: skip
SKIPPED_FIELDS: dict[str, type] = {"file": str, "line": int, "reason": str, "content": str}


@dataclass(frozen=True)
class Counts:
    exact: int
    place: int
    not_located: int
    merged: int
    skipped: int

    @property
    def read(self) -> int:
        return sum(astuple(self))

    def __str__(self) -> str:
        return (
            f"Read {self.read:,}: {self.exact:,} located exactly, {self.place:,} by place, "
            f"{self.not_located:,} not located, {self.merged:,} merged, {self.skipped:,} skipped."
        )


@dataclass(frozen=True)
class Imported:
    """`fields` gives each column's type, and `roles` what the first table's columns were taken for."""

    counts: Counts
    fields: dict[str, type]
    roles: dict[str, str]
    time: np.ndarray
    positions: Positions
    kept: np.ndarray
    has_ids: bool
    cells: Spool
    skipped_cells: Spool

    def batches(self, progress: Progress = SILENT) -> Iterator[tuple[np.ndarray, np.ndarray, dict[str, Any]]]:
        """Longitudes, latitudes and the values of `fields`, with None or NaN for no value."""
        end = 0
        for cells in self.cells:
            progress.report(end / len(self.kept))
            first, end = end, end + len(cells["text"])
            keep = self.kept[first:end]
            rows = first + np.flatnonzero(keep)
            if not keep.all():
                cells = {name: list(compress(column, keep.tolist())) for name, column in cells.items()}
            own = {
                "tweet_id": self._ids(cells["tweet_id"], rows),
                "time": self.time[rows],
                "precision": np.array(PRECISIONS, object)[self.positions.precision[rows]],
                "uncertainty_m": self.positions.uncertainty[rows],
                "is_retweet": list(map(bool, cells["is_retweet"])),
            }
            blank = [""] * len(rows)
            values = {
                name: own[name] if name in own else typed(cells.get(name, blank), kind)
                for name, kind in self.fields.items()
            }
            yield self.positions.lon[rows], self.positions.lat[rows], values

    def skipped(self, progress: Progress = SILENT) -> Iterator[dict[str, list[Any]]]:
        """The values of `SKIPPED_FIELDS`."""
        for cells in self.skipped_cells:
            progress.check()
            yield {name: typed(cells[name], kind) for name, kind in SKIPPED_FIELDS.items()}

    def _ids(self, cells: list[str], rows: np.ndarray) -> list[str]:
        if all(cells):
            return cells
        # Among real ids, a bare number could be taken for one.
        prefix = "row-" * self.has_ids
        return [cell or f"{prefix}{row + 1}" for cell, row in zip(cells, rows.tolist(), strict=True)]
