"""Where each tweet is, and how surely: at an exact point, in a place, or nowhere."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from ...progress import Progress
from ..columns.names import is_unnamed
from ..columns.roles import is_box
from ..records.batches import Batch
from ..settings import ImportSettings
from .axes import LandTest, PointSource, are_valid, is_swapped, pair_source
from .cells import MISSING, to_box, to_numbers, to_pair
from .places import are_corners, is_from_box, locate_boxes

EXACT, PLACE, NONE = range(3)
PRECISIONS = ("exact", "place", "none")

_SNSCRAPE_PLACE = re.compile(r"fullName\W+(.*?)['\"],")
_has_number = re.compile(r"\d").search
_is_venue = re.compile(r"poi$|.*type\W+poi\b").match


@dataclass(frozen=True)
class Positions:
    lon: np.ndarray
    lat: np.ndarray
    precision: np.ndarray
    uncertainty: np.ndarray


@dataclass(frozen=True)
class _Part:
    """A batch's rows. `stated`: a place's uncertainty as the file gives it, infinite if unknown, else NaN."""

    count: int
    points: dict[PointSource, np.ndarray]
    boxes: np.ndarray | None
    stated: np.ndarray | None


class PositionColumns:
    """Takes positions bit by bit, and settles the order of their axes on all of them."""

    def __init__(self, settings: ImportSettings, on_land: LandTest | None) -> None:
        self.swapped: set[PointSource] = set()
        self._settings, self._on_land = settings, on_land
        self._parts: list[_Part] = []
        self._pair_sources: dict[str, PointSource] = {}
        self._pinned: list[np.ndarray] = []
        self._place_numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._unreadable: Counter[PointSource] = Counter()
        self._examples: dict[PointSource, str] = {}

    def add(self, batch: Batch, roles: Mapping[str, str]) -> np.ndarray:
        """Returns which rows have something like a position."""
        cells = {role: batch.columns[name] for role, name in roles.items()}
        points, boxes = self._points(roles, cells), None
        found = np.zeros(len(batch), bool)
        for source, pairs in points.items():
            is_position = are_valid(pairs) | are_valid(pairs[:, ::-1])
            others = np.flatnonzero(~is_position)
            self._count_unreadable(batch, source, others[pairs[others].any(axis=1)])
            found |= is_position
        if "box" in roles and not MISSING.issuperset(cells["box"]):
            box_of = {cell: to_box(cell) for cell in set(cells["box"])}
            boxes = np.array([box_of[cell] for cell in cells["box"]])
            found |= np.isfinite(boxes[:, 0])
        self._parts.append(_Part(len(batch), points, boxes, _stated(cells)))
        self._pinned.append(np.full(len(batch), self._pinned_places(roles, cells) or -1, np.int32))
        return found

    def settle(self, progress: Progress) -> Positions:
        for source in dict.fromkeys(source for part in self._parts for source in part.points):
            given = [part.points[source] for part in self._parts if source in part.points]
            if is_swapped(source, np.concatenate(given), self._on_land, progress):
                self.swapped.add(source)
        pinned = np.concatenate(self._pinned)
        end = len(pinned)
        located = Positions(np.empty(end), np.empty(end), np.empty(end, np.int8), np.empty(end))
        while self._parts:
            progress.check()
            part = self._parts.pop()
            rows, end = slice(end - part.count, end), end - part.count
            points, located.precision[rows], located.uncertainty[rows] = _locate(part, self.swapped)
            located.lon[rows], located.lat[rows] = points.T
        suspects = np.flatnonzero((pinned >= 0) & (located.precision == EXACT))
        corners = are_corners(pinned[suspects], located.lon[suspects], located.lat[suspects])
        located.precision[suspects[corners]] = PLACE
        for source, number in self._unreadable.items():
            progress.warn(
                f"{number:,} position(s) in {source} are not degrees of longitude and latitude, such "
                f'as "{self._examples[source]}". Those tweets are kept without them.'
            )
        return located

    def _points(self, roles: Mapping[str, str], cells: dict[str, list[str]]) -> dict[PointSource, np.ndarray]:
        """The pairs of each source, best first."""
        points = {}
        if example := next((cell for cell in cells.get("point", ()) if _has_number(cell)), None):
            name = roles["point"]
            source = self._pair_sources.setdefault(
                name, pair_source(name, example, self._settings.axis_order)
            )
            points[source] = np.array([to_pair(cell, source.lat_first) for cell in cells["point"]])
        for lon, lat in (("lon", "lat"), ("place_lon", "place_lat")):
            if lon in roles:
                names = roles[lon], roles[lat]
                source = PointSource(
                    names,
                    certain={lon, lat} <= self._settings.chosen_columns().keys(),
                    named=not any(map(is_unnamed, names)),
                    of_places=lon == "place_lon",
                )
                points[source] = np.column_stack([to_numbers(cells[lon]), to_numbers(cells[lat])])
        return points

    def _count_unreadable(self, batch: Batch, source: PointSource, rows: np.ndarray) -> None:
        for row in rows.tolist():
            written = " ".join(batch.columns[name][row] for name in source.names)
            if _has_number(written) and "place_id" not in written and not is_box(written):
                self._unreadable[source] += 1
                self._examples.setdefault(source, written[:60])

    def _pinned_places(self, roles: Mapping[str, str], cells: dict[str, list[str]]) -> list[int]:
        """Numbers the places of rows where snscrape may have given a corner for a point; -1 elsewhere."""
        by_name = roles.get("place", "").endswith("fullName")
        if "place" not in cells or not (by_name or "point" in cells):
            return []
        places = cells["place"]
        rows = zip(cells.get("point", places), places, cells.get("place_type", places), strict=True)
        return [
            self._place_numbers[found[1] if (found := _SNSCRAPE_PLACE.search(place)) else place]
            if (by_name or "Coordinates" in point) and place not in MISSING and not _is_venue(kind)
            else -1
            for point, place, kind in rows
        ]


def _stated(cells: dict[str, list[str]]) -> np.ndarray | None:
    if "precision" not in cells:
        return None
    metres = to_numbers(cells.get("uncertainty", [""] * len(cells["precision"])))
    return np.where(
        np.array(cells["precision"], object) == "place", np.nan_to_num(metres, nan=np.inf), np.nan
    )


def _locate(part: _Part, swapped: set[PointSource]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points, precisions and uncertainties."""
    points, uncertainty = np.full((part.count, 2), np.nan), np.full(part.count, np.nan)
    precision = np.full(part.count, NONE, np.int8)
    for source, given in part.points.items():
        pairs = given[:, ::-1] if source in swapped else given
        use = are_valid(pairs) & (precision == NONE)
        if part.boxes is not None and len(source.names) == 2:
            use &= ~is_from_box(pairs, part.boxes)
        points[use], precision[use] = pairs[use], PLACE if source.of_places else EXACT
    if part.stated is not None:
        use = ~np.isnan(part.stated) & (precision == EXACT)
        precision[use], uncertainty[use] = PLACE, np.where(np.isinf(part.stated), np.nan, part.stated)[use]
    if part.boxes is not None:
        in_range = (np.abs(part.boxes) <= (180, 90, 180, 90)).all(axis=1)
        use = (precision == NONE) & in_range & part.boxes.any(axis=1)
        precision[use] = PLACE
        points[use], uncertainty[use] = locate_boxes(part.boxes[use])
    return points, precision, uncertainty
