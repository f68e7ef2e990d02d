"""Discs and stretches of time, and the tweets in them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import even_steps
from ...durations import DAY
from ...tallies import squared_lengths
from ..cells import CellIndex
from ..model import (
    CLEAR_LLR,
    LIFT,
    NEAR_DAYS,
    SMALL_CROWD,
    llr,
)
from ..pattern import PointPattern

_POINTS_READ = 1500
_RAGGED_LEVELS = 4
# Radii are tried in steps of this factor.
RUNG = 1.25
HORIZON = NEAR_DAYS * DAY


@dataclass(frozen=True)
class Window:
    """A disc in metres, and the rows from `first` to `last`, both included."""

    centre: np.ndarray
    radius: float
    first: int
    last: int


class Windows:
    """Looks into a pattern. Only `independent` tweets are exposure, each at scales that its place allows."""

    def __init__(
        self, pattern: PointPattern, index: CellIndex, independent: np.ndarray, eps_space: float
    ) -> None:
        self.pattern, self.index, self.independent = pattern, index, independent
        self.radii = eps_space * RUNG ** np.arange(np.log(4e7 / eps_space) // np.log(RUNG))
        self.independent_rows = np.flatnonzero(independent)
        self._holds_all = max(index.extent, pattern.uncertainty.max())

    def span(self, window: Window) -> tuple[float, float]:
        return float(self.pattern.time[window.first]), float(self.pattern.time[window.last])

    def distance(self, rows: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """The radius of the smallest disc in which each tweet counts."""
        return np.maximum(
            np.sqrt(squared_lengths(self.pattern.points[rows] - centre)), self.pattern.uncertainty[rows]
        )

    def inside(self, rows: np.ndarray, window: Window) -> np.ndarray:
        """Those of some sorted rows that are in a window."""
        rows = rows[np.searchsorted(rows, window.first) : np.searchsorted(rows, window.last, "right")]
        return (
            rows
            if window.radius >= self._holds_all
            else rows[self.distance(rows, window.centre) <= window.radius]
        )

    def tweets_in(self, window: Window) -> np.ndarray:
        if window.radius >= self._holds_all:
            first, last = self.independent_rows.searchsorted((window.first, window.last + 1))
            return self.independent_rows[first:last]
        rows = self.index.within(window.centre, window.radius, window.first, window.last + 1)
        return rows[self.independent[rows] & (self.pattern.uncertainty[rows] <= window.radius)]

    def with_control_days(self, window: Window) -> Window:
        time = self.pattern.time
        first, last = np.searchsorted(time, [time[window.first] - HORIZON, time[window.last] + HORIZON])
        return replace(window, first=int(first), last=int(last) - 1)

    def count_in_discs(self, rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """Centres x radii. Of many rows, an even sample is read."""
        read = rows[even_steps(len(rows), _POINTS_READ)]
        points, centres = self.pattern.points[read] - centres[0], centres - centres[0]
        squared = squared_lengths(centres)[:, None] + squared_lengths(points) - 2 * centres @ points.T
        squared = np.maximum(squared, np.maximum(self.pattern.uncertainty[read], self.radii[0]) ** 2)
        rung = np.ceil(np.log(squared / self.radii[0] ** 2) / np.log(RUNG**2)).astype(np.int64)
        rungs = len(self.radii)
        cell = np.minimum(rung, rungs - 1) + np.arange(len(centres))[:, None] * rungs
        counts = np.bincount(cell.ravel(), minlength=len(centres) * rungs).reshape(-1, rungs)
        return counts.cumsum(axis=1) * (len(rows) / max(len(read), 1))

    def ragged_core(self, uses: np.ndarray, window: Window) -> Window | None:
        """No disc fits a route or a coast. Half of the uses choose cells, and the other half test them."""
        if len(uses) < SMALL_CROWD:
            return None
        tweets = self.tweets_in(window)
        tweets = tweets[even_steps(len(tweets), _POINTS_READ * 4)]
        choosing, testing = uses[::2], uses[1::2]
        for level in range(min(self.index.level_for(self.index.extent), _RAGGED_LEVELS)):
            cell = self.index.grid(level).cell
            cells, chosen = np.unique(cell[choosing], return_counts=True)
            ordered = np.sort(cell[tweets])
            exposure = (ordered.searchsorted(cells, "right") - ordered.searchsorted(cells)) / len(tweets)
            is_hot = chosen / len(choosing) >= 1.5 * exposure
            inside, share = int(np.isin(cell[testing], cells[is_hot]).sum()), exposure[is_hot].sum()
            room = (1 - share) / max(share, 1 / len(tweets))
            as_elsewhere = (len(testing) - inside) / max(room, 1e-9)
            if (
                3 * inside >= 2 * len(testing)
                and inside >= LIFT * as_elsewhere
                and llr(inside, as_elsewhere, room) >= CLEAR_LLR
            ):
                centre = np.median(self.pattern.points[uses], axis=0)
                return replace(
                    window, centre=centre, radius=float(np.quantile(self.distance(uses, centre), 0.95))
                )
        return None
