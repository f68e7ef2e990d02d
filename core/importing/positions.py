"""Where each tweet is, and how surely: axis order, exact points, and places."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from ..progress import Progress
from ..projection import EARTH_RADIUS
from .batches import Batch
from .cells import MISSING, to_box, to_numbers, to_pair
from .columns import is_unnamed, pair_order
from .settings import AxisOrder, ImportSettings

# Which points, given as longitudes and latitudes, are on or near land.
LandTest = Callable[[np.ndarray, np.ndarray], np.ndarray]

EXACT, PLACE, NONE = range(3)
PRECISIONS = ("exact", "place", "none")

_ANTARCTIC = -60
_AXIS_SAMPLE = 300
# A point this near to the centre or a corner of its box was worked out from the box.
_SAME_DEGREES = 2e-6
_SNSCRAPE_PLACE = re.compile(r"fullName\W+(.*?)['\"],")
_is_venue = re.compile(r"poi$|.*type\W+poi\b").match


@dataclass(frozen=True)
class Positions:
    lon: np.ndarray
    lat: np.ndarray
    precision: np.ndarray
    uncertainty: np.ndarray


@dataclass(frozen=True)
class _Source:
    """One column of pairs, or two of numbers. `certain`: its order is the format's or the user's word."""

    names: tuple[str, ...]
    lat_first: bool = False
    certain: bool = False
    named: bool = False


@dataclass(frozen=True)
class _Part:
    """A batch's rows. `stated`: a place's uncertainty as the file gives it, infinite if unknown, else NaN."""

    count: int
    points: dict[_Source, np.ndarray]
    boxes: np.ndarray | None
    stated: np.ndarray | None
    pinned_places: np.ndarray | None


class PositionColumns:
    """Takes positions bit by bit, and settles the order of their axes on all of them."""

    def __init__(self, settings: ImportSettings, on_land: LandTest | None) -> None:
        self.swapped: set[str] = set()
        self._settings, self._on_land = settings, on_land
        self._parts: list[_Part] = []
        self._pair_sources: dict[str, _Source] = {}
        self._place_numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._unreadable: Counter[tuple[str, ...]] = Counter()
        self._examples: dict[tuple[str, ...], str] = {}

    def add(self, batch: Batch, roles: Mapping[str, str]) -> np.ndarray:
        """Returns which rows have something like a position."""
        cells = {role: batch.columns[name] for role, name in roles.items()}
        points = {}
        if "point" in roles and not MISSING.issuperset(cells["point"]):
            source = self._pair_source(roles["point"], cells["point"])
            points[source] = np.array([to_pair(cell, source.lat_first) for cell in cells["point"]])
        if "lon" in roles:
            names, chosen = (roles["lon"], roles["lat"]), self._settings.chosen_columns()
            source = _Source(
                names, False, "lon" in chosen and "lat" in chosen, not any(map(is_unnamed, names))
            )
            points[source] = np.column_stack([to_numbers(cells["lon"]), to_numbers(cells["lat"])])
        found = np.zeros(len(batch), bool)
        for source, pairs in points.items():
            self._count_unreadable(batch, source, pairs)
            found |= _valid(pairs) | _valid(pairs[:, ::-1])
        boxes = None
        if "box" in roles and not MISSING.issuperset(cells["box"]):
            box_of = {cell: to_box(cell) for cell in set(cells["box"])}
            boxes = np.array([box_of[cell] for cell in cells["box"]])
            found |= np.isfinite(boxes[:, 0])
        self._parts.append(
            _Part(len(batch), points, boxes, _stated(cells), self._pinned_places(roles, cells))
        )
        return found

    def settle(self, progress: Progress) -> Positions:
        sources = dict.fromkeys(source for part in self._parts for source in part.points)
        swapped = {source for source in sources if self._is_swapped(source, progress)}
        self.swapped = {name for source in swapped for name in source.names}
        pinned = np.concatenate(
            [
                np.full(part.count, -1, np.int32) if part.pinned_places is None else part.pinned_places
                for part in self._parts
            ]
        )
        end = len(pinned)
        located = Positions(np.empty(end), np.empty(end), np.empty(end, np.int8), np.empty(end))
        while self._parts:
            progress.check()
            part = self._parts.pop()
            rows, end = slice(end - part.count, end), end - part.count
            (located.lon[rows], located.lat[rows]), located.precision[rows], located.uncertainty[rows] = (
                _locate(part, swapped)
            )
        located.precision[_place_corners(located, pinned)] = PLACE
        for names, number in self._unreadable.items():
            progress.warn(
                f"{number:,} position(s) in {_quoted(names)} are not degrees of longitude and latitude, such "
                f'as "{self._examples[names]}". Those tweets are kept without them.'
            )
        return located

    def _pair_source(self, name: str, cells: list[str]) -> _Source:
        if name not in self._pair_sources:
            lat_first, certain = pair_order(name)
            example, order = next(cell for cell in cells if cell not in MISSING), self._settings.axis_order
            if order is not AxisOrder.DETECT:
                lat_first, certain = order is AxisOrder.LAT_FIRST, True
            named = lat_first is not None or bool(re.search("(?i)lat|point|[NS]\\b", example))
            if lat_first is None:
                # Maps print "latitude, longitude"; GeoJSON and WKT have the longitude first.
                lat_first = "," in example and "[" not in example
            self._pair_sources[name] = _Source((name,), lat_first, certain, named)
        return self._pair_sources[name]

    def _count_unreadable(self, batch: Batch, source: _Source, pairs: np.ndarray) -> None:
        for row in np.flatnonzero(~(_valid(pairs) | _valid(pairs[:, ::-1])) & pairs.any(axis=1)).tolist():
            cells = [batch.columns[name][row] for name in source.names]
            if not MISSING.issuperset(cells) and "place_id" not in cells[0]:
                self._unreadable[source.names] += 1
                self._examples.setdefault(source.names, " ".join(cells)[:60])

    def _pinned_places(self, roles: Mapping[str, str], cells: dict[str, list[str]]) -> np.ndarray | None:
        """Numbers the places of rows where snscrape may have given a corner for a point; -1 elsewhere."""
        by_name = roles.get("place", "").endswith("fullName")
        if "place" not in cells or not (by_name or "point" in cells):
            return None
        rows = zip(
            cells.get("point", cells["place"]),
            cells["place"],
            cells.get("place_type", cells["place"]),
            strict=True,
        )
        return np.array(
            [
                self._place_numbers[found[1] if (found := _SNSCRAPE_PLACE.search(place)) else place]
                if (by_name or "Coordinates" in point) and place not in MISSING and not _is_venue(kind)
                else -1
                for point, place, kind in rows
            ],
            np.int32,
        )

    def _is_swapped(self, source: _Source, progress: Progress) -> bool:
        pairs = np.concatenate([part.points[source] for part in self._parts if source in part.points])
        as_given, turned = _valid(pairs), _valid(pairs[:, ::-1])
        swapped = False
        if (as_given | turned).any() and not source.certain:
            swapped = self._weigh(source, pairs[as_given | turned], progress)
        if lost := np.count_nonzero(as_given & ~turned if swapped else turned & ~as_given):
            progress.warn(
                f"{lost:,} position(s) in {_quoted(source.names)} have a latitude beyond 90 degrees. "
                "Those tweets are kept without them."
            )
        return swapped

    def _weigh(self, source: _Source, pairs: np.ndarray, progress: Progress) -> bool:
        # Taken evenly from the sorted points, so that the order of rows does not matter.
        picks = np.linspace(0, len(pairs) - 1, min(len(pairs), _AXIS_SAMPLE)).astype(int)
        sample = pairs[np.argsort(pairs @ [1, np.pi])[picks]]
        as_given, turned = self._plausible(sample), self._plausible(sample[:, ::-1])
        is_plain = len(source.names) == 2 and source.named
        swapped = turned >= 0.7 and turned - as_given > (0.3 if is_plain else 0.1)
        where = _quoted(source.names)
        if swapped and source.named:
            progress.warn(
                f"Longitude and latitude are swapped in {where}: as named, {1 - as_given:.0%} of the points "
                "are out of range, at sea or in Antarctica. They were read the other way round."
            )
        elif not source.named:
            is_doubtful = abs(turned - as_given) <= 0.1
            if len(source.names) == 1:
                first = "latitude" if source.lat_first != swapped else "longitude"
                taken, remedy = f"The {first} is taken to come first in {where}.", "AXIS_ORDER"
            else:
                taken, remedy = (
                    f'"{source.names[not swapped]}" is taken for the latitude.',
                    "LON_COLUMN and LAT_COLUMN",
                )
            if is_doubtful:
                progress.warn(
                    f"{taken} The values allow either order: check the map, and set {remedy} if need be."
                )
            else:
                progress.info(taken)
        return swapped

    def _plausible(self, pairs: np.ndarray) -> float:
        likely = _valid(pairs) & (pairs[:, 1] > _ANTARCTIC)
        # One or two tweets may well come from a ship.
        if self._on_land is not None and len(pairs) > 2:
            likely[likely] = self._on_land(*pairs[likely].T)
        return float(likely.mean())


def _quoted(names: tuple[str, ...]) -> str:
    return " and ".join(f'"{name}"' for name in names)


def _valid(pairs: np.ndarray) -> np.ndarray:
    """In range, and not the (0, 0) that stands for no position."""
    return (np.abs(pairs) <= (180, 90)).all(axis=1) & pairs.any(axis=1)


def _stated(cells: dict[str, list[str]]) -> np.ndarray | None:
    if "precision" not in cells:
        return None
    metres = to_numbers(cells.get("uncertainty", [""] * len(cells["precision"])))
    return np.where(
        np.array(cells["precision"], object) == "place", np.nan_to_num(metres, nan=np.inf), np.nan
    )


def _locate(part: _Part, swapped: set[_Source]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    points, uncertainty = np.full((part.count, 2), np.nan), np.full(part.count, np.nan)
    precision = np.full(part.count, NONE, np.int8)
    for source, given in part.points.items():
        pairs = given[:, ::-1] if source in swapped else given
        use = _valid(pairs) & (precision == NONE)
        if part.boxes is not None and len(source.names) == 2:
            use &= ~_from_box(pairs, part.boxes)
        points[use], precision[use] = pairs[use], EXACT
    if part.stated is not None:
        use = ~np.isnan(part.stated) & (precision == EXACT)
        precision[use], uncertainty[use] = PLACE, np.where(np.isinf(part.stated), np.nan, part.stated)[use]
    if part.boxes is not None:
        use = (
            (precision == NONE)
            & (np.abs(part.boxes) <= (180, 90, 180, 90)).all(axis=1)
            & part.boxes.any(axis=1)
        )
        points[use], precision[use] = _centres(part.boxes[use]), PLACE
        uncertainty[use] = _reach(points[use], part.boxes[use])
    return points.T, precision, uncertainty


def _centres(boxes: np.ndarray) -> np.ndarray:
    west, south, east, north = boxes.T
    middle = (west + east) / 2
    return np.column_stack(
        [np.where(west > east, middle - np.copysign(180, middle), middle), (south + north) / 2]
    )


def _from_box(pairs: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Tools fill their two coordinate columns from the place where a tweet has no point."""
    at_centre = (np.abs(pairs - _centres(boxes)) < _SAME_DEGREES).all(axis=1)
    at_corner = (np.abs(pairs[:, None] - boxes.reshape(-1, 2, 2)) < _SAME_DEGREES).any(axis=1).all(axis=1)
    return at_centre | at_corner


def _reach(centres: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Metres on the sphere from each centre to the farthest corner."""
    (lon, lat), (west, south, _, north) = np.radians(centres).T, np.radians(boxes).T
    corners = np.array([south, north])
    chord = np.sin((corners - lat) / 2) ** 2 + np.cos(lat) * np.cos(corners) * np.sin((west - lon) / 2) ** 2
    return np.round(2 * EARTH_RADIUS * np.arcsin(np.sqrt(chord.max(axis=0).clip(0, 1))), 1)


def _place_corners(located: Positions, places: np.ndarray) -> np.ndarray:
    """The rows at a place's corner, which is its commonest point or lies south-west of all the others."""
    rows = np.flatnonzero((places >= 0) & (located.precision == EXACT))
    spots = np.column_stack([places[rows], located.lon[rows], located.lat[rows]])
    _, spot_of, sizes = np.unique(spots, axis=0, return_inverse=True, return_counts=True)
    # With the sizes negated, all three tests ask for the least within the place.
    measures = np.column_stack([-sizes[spot_of.ravel()], spots[:, 1:]])
    least = np.full((places.max(initial=0) + 1, 3), np.inf)
    np.minimum.at(least, places[rows], measures)
    is_least = measures == least[places[rows]]
    return rows[is_least[:, 0] | is_least[:, 1:].all(axis=1)]
