"""An index of tweets by square cell and time, at every size of cell."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import distinct, pack_pairs, ranges, squared_distances, unpack_pairs

# Each level's cells are this many times as wide as the last one's.
STEP = 4

_HASH = np.array([1, 2**21 + 7, 2**42 + 11], np.int64)


@dataclass(frozen=True)
class Grid:
    """`codes` names the cells with tweets, `cell` numbers each tweet's, and `keys` are sorted (cell, row)."""

    size: float
    codes: np.ndarray
    cell: np.ndarray
    keys: np.ndarray

    def cells_at(self, points: np.ndarray) -> np.ndarray:
        """The cell of each point; -1 for an empty one."""
        codes = _codes(points, self.size)
        cells = np.minimum(np.searchsorted(self.codes, codes), len(self.codes) - 1)
        return np.where(self.codes[cells] == codes, cells, -1)

    def cells_around(self, centres: np.ndarray) -> np.ndarray:
        """Centres x corners: the cells that a disc as wide as a cell can touch."""
        corners = np.array(list(product((-0.5, 0.5), repeat=centres.shape[1]))) * self.size
        return self.cells_at(centres[:, None] + corners)

    def count(self, cell: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """How many of the rows from `first` up to `last` are in `cell`."""
        low, high = (np.searchsorted(self.keys, pack_pairs(cell, row)) for row in (first, last))
        return high - low


class CellIndex:
    """Points in order of time, so that a stretch of time is a range of rows. Grids are built on first use."""

    def __init__(self, points: np.ndarray, smallest: float) -> None:
        self.points, self._smallest = np.asfortranarray(points), smallest
        self._grids: dict[int, Grid] = {}
        self.extent = float(np.linalg.norm(np.ptp(points, axis=0))) if len(points) else 0.0

    def grid(self, level: int) -> Grid:
        if level not in self._grids:
            size = self._smallest * STEP**level
            codes = _codes(self.points, size)
            known = distinct(codes)
            cell = np.searchsorted(known, codes).astype(np.int32)
            self._grids[level] = Grid(size, known, cell, np.sort(pack_pairs(cell, np.arange(len(cell)))))
        return self._grids[level]

    def level_for(self, width: float) -> int:
        """The first level whose cells are at least this wide."""
        return int(np.ceil(np.log(max(width / self._smallest, 1)) / np.log(STEP)))

    def within(self, centre: np.ndarray, radius: float, first: int, last: int) -> np.ndarray:
        """The sorted rows from `first` up to `last` that lie in a disc."""
        grid = self.grid(self.level_for(min(2 * radius, self.extent)))
        cells = distinct(grid.cells_around(centre[None])[0])
        low, high = (np.searchsorted(grid.keys, pack_pairs(cells, row)) for row in (first, last))
        # Where the cells hold most rows, reading them all in order is quicker.
        if 2 * radius >= self.extent or STEP * (high - low).sum() > last - first:
            squared = sum(
                np.square(axis[first:last] - middle)
                for axis, middle in zip(self.points.T, centre, strict=True)
            )
            return first + np.flatnonzero(squared <= radius**2)
        rows = np.sort(unpack_pairs(grid.keys[ranges(low, high - low)])[1])
        return rows[squared_distances(self.points, rows, centre[None], np.zeros(1, int)) <= radius**2]


def _codes(points: np.ndarray, size: float) -> np.ndarray:
    # Without the shift, every border of a large cell would be one of all smaller cells too.
    return np.floor(points / size + 0.4).astype(np.int64) @ _HASH[: points.shape[-1]]
