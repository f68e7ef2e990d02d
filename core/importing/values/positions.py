"""Where each tweet is, and how surely: at an exact point, in a place, or nowhere."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..columns.names import is_unnamed, key_of
from ..notes import Notes
from ..records.batches import Batch
from ..settings import ImportSettings, Precision
from .axes import PointSource, are_valid, is_offset_in_china, is_swapped, pair_source, to_wgs84
from .cells import FALSE, MISSING, TRUE, is_box, to_box, to_numbers, to_pair
from .places import are_corners, are_geocoded, crowding, is_from_box, locate_boxes, name_areas, reach_of_pins

PRECISIONS = ("exact", "place", "text", "profile", "none")
EXACT, PLACE, NONE = map(PRECISIONS.index, ("exact", "place", "none"))

_COARSE_METRES = 500
_is_coarse = re.compile(
    "place|cent(er|re|roid)|box|polygon|city|admin|country|geocod|profile|user|approx"
).search
_is_exact = re.compile("exact|gps|point|coord|precise|device|geo|tweet").search
_SNSCRAPE_PLACE = re.compile(r"fullName\W+(.*?)['\"],")
_has_number = re.compile(r"\d").search
NEGATIVE_HEMISPHERES = {"lon_sign": ("w", "nw", "sw", "west"), "lat_sign": ("s", "se", "sw", "south")}
_is_venue = re.compile(r"poi$|.*type\W+poi\b").match


@lru_cache(maxsize=256)
def precision_of(cell: str) -> str:
    """One of `PRECISIONS` for a cell that tells how a position was come by; "" for any other."""
    word = cell.lower()
    if word in PRECISIONS:
        return word
    return "place" if word in FALSE or _is_coarse(word) else "exact" * bool(word in TRUE or _is_exact(word))


@dataclass(frozen=True)
class Positions:
    lon: np.ndarray
    lat: np.ndarray
    precision: np.ndarray
    uncertainty: np.ndarray


@dataclass(frozen=True)
class _Part:
    """A batch's rows, until the order of their axes is settled.

    points: (rows, 2) for each source, best first. boxes: (rows, 4).
    stated: (rows, 2), the precision and uncertainty that the file gives for its points.
    """

    rows: slice
    points: dict[PointSource, np.ndarray]
    boxes: np.ndarray | None
    stated: np.ndarray | None


class PositionColumns:
    """Takes positions bit by bit. What one `settle` decides about their axes holds for later rows too."""

    def __init__(self, settings: ImportSettings, notes: Notes) -> None:
        self.swapped: dict[PointSource, bool] = {}
        self._settings, self._notes = settings, notes
        self._parts: list[_Part] = []
        self._pair_sources: dict[str, PointSource] = {}
        # By the column of place names ("" for snscrape's): (rows, 3) of row, name and author, the two hashed.
        self._named: dict[str, list[np.ndarray]] = {}
        self._crowding = ""

    def add(self, batch: Batch, roles: Mapping[str, str]) -> np.ndarray:
        """Returns which rows have something like a position."""
        cells = {role: batch.columns[name] for role, name in roles.items()}
        points, boxes = self._points(batch, roles, cells), None
        found = np.zeros(len(batch), bool)
        for source, pairs in points.items():
            is_position = are_valid(pairs) | are_valid(pairs[:, ::-1])
            self._count_unreadable(batch, source, np.flatnonzero(~is_position & pairs.any(axis=1)))
            found |= is_position
        if "box" in roles and not MISSING.issuperset(cells["box"]):
            boxes = np.array(list(map(to_box, cells["box"])))
            found |= np.isfinite(boxes[:, 0])
        first = self._parts[-1].rows.stop if self._parts else 0
        stated = _stated(cells, next(iter(points.values()))) if points else None
        self._parts.append(_Part(slice(first, first + len(batch)), points, boxes, stated))
        if points and "precision" not in cells:
            self._note_names(batch, roles, cells, first)
            if not first and "user" in cells and not batch.roles:
                self._crowding = crowding(cells["user"], next(iter(points.values())))
        return found

    def settle(self) -> Positions:
        for source in dict.fromkeys(source for part in self._parts for source in part.points):
            pairs = np.concatenate([part.points[source] for part in self._parts if source in part.points])
            as_given, turned = are_valid(pairs), are_valid(pairs[:, ::-1])
            if source not in self.swapped and (usable := as_given | turned).any():
                self.swapped[source] = not source.certain and is_swapped(source, pairs[usable], self._notes)
            self._notes.count(
                f"{{:,}} position(s) in {source} have a latitude beyond 90 degrees. "
                "Those tweets are kept without them.",
                np.flatnonzero(as_given & ~turned if self.swapped.get(source) else turned & ~as_given),
            )
        count = self._parts[-1].rows.stop if self._parts else 0
        located = Positions(np.empty(count), np.empty(count), np.empty(count, np.int8), np.empty(count))
        while self._parts:
            self._notes.progress.check()
            part = self._parts.pop()
            points, located.precision[part.rows], located.uncertainty[part.rows] = self._locate(part)
            located.lon[part.rows], located.lat[part.rows] = points.T
        if self._settings.precision is Precision.DETECT:
            self._find_place_centres(located)
            if self._crowding and np.sum(located.precision == EXACT) > np.sum(located.precision == PLACE):
                self._notes.ask(f"{self._crowding} If they are centres of towns, set PRECISION.")
        elif self._settings.precision is Precision.PLACES:
            located.precision[located.precision == EXACT] = PLACE
        self._named.clear()
        return located

    def swapped_names(self) -> set[tuple[str | None, ...]]:
        return {source.names for source, is_turned in self.swapped.items() if is_turned}

    def _points(
        self, batch: Batch, roles: Mapping[str, str], cells: dict[str, list[str]]
    ) -> dict[PointSource, np.ndarray]:
        settings, points = self._settings, {}
        if example := next(filter(_has_number, cells.get("point", ())), None):
            name = roles["point"]
            source = self._pair_sources.setdefault(name, pair_source(name, example, settings.axis_order))
            pair_of = {cell: to_pair(cell, source.lat_first) for cell in set(cells["point"])}
            points[source] = np.array(list(map(pair_of.__getitem__, cells["point"])))
        for lon, lat in (("lon", "lat"), ("place_lon", "place_lat")):
            if {lon, lat} <= roles.keys() and any(cells[lon]):
                names = roles[lon], roles[lat]
                certain = {lon, lat} <= settings.chosen_columns().keys() or lon in batch.roles
                source = PointSource(names, False, certain, not any(map(is_unnamed, names)), lon != "lon")
                points[source] = np.column_stack([to_numbers(cells[lon]), to_numbers(cells[lat])])
                for axis, (role, letters) in enumerate(NEGATIVE_HEMISPHERES.items()):
                    if role in cells and (lon == "lon" or "lon" not in roles):
                        rows = np.array([cell.lower() in letters for cell in cells[role]])
                        points[source][rows, axis] = -np.abs(points[source][rows, axis])
        if not settings.crs or is_offset_in_china(settings.crs):
            return points
        # A GIS file's own geometry is in degrees already.
        return {
            replace(source, certain=True): pairs
            if source.names == ("point_lon_lat",) and are_valid(pairs).any()
            else to_wgs84(pairs, settings.crs)
            for source, pairs in points.items()
        }

    def _count_unreadable(self, batch: Batch, source: PointSource, rows: np.ndarray) -> None:
        columns = [batch.columns[name] for name in source.names]
        written = (" ".join([cells[row] for cells in columns]) for row in rows.tolist() if columns[0][row])
        bad = [cell for cell in filter(_has_number, written) if "place_id" not in cell and not is_box(cell)]
        self._notes.count(
            f'{{:,}} position(s) in {source} are not degrees of longitude and latitude, such as "{{}}". '
            "Those tweets are kept without them. For projected coordinates, set CRS.",
            bad,
            asks=2 * len(bad) > len(batch),
        )

    def _note_names(
        self, batch: Batch, roles: Mapping[str, str], cells: dict[str, list[str]], first: int
    ) -> None:
        """Keep the names of places from which the rows' points may have been worked out."""
        if "box" in roles:
            return
        named = {role: cells[role] for role in ("place", "profile") if role in cells}
        if "place" in named:
            kinds = zip(named["place"], cells.get("place_type", named["place"]), strict=True)
            named["place"] = ["" if _is_venue(kind) else place for place, kind in kinds]
        is_printed = any("Coordinates(" in cell for cell in cells.get("point", ()))
        if "place" in named and (is_printed or roles["place"].endswith("fullName")):
            matches = zip(map(_SNSCRAPE_PLACE.search, named["place"]), named["place"], strict=True)
            columns = {"": [found[1] if found else cell for found, cell in matches]}
        elif batch.roles.keys() & {"text", "lon"}:
            return
        else:
            columns = {
                roles[role]: names
                for role, names in named.items()
                if roles[role] != roles.get("point")
                and (role == "profile" or key_of(roles[role]) in ("city", "town") or name_areas(names))
            }
        rows = np.arange(first, first + len(batch))
        for column, names in columns.items():
            authors = _hashes(cells["user"]) if "user" in cells else rows
            is_named = ~np.fromiter(map(MISSING.__contains__, names), bool, len(names))
            self._named.setdefault(column, []).append(
                np.column_stack([rows, _hashes(names), authors])[is_named]
            )

    def _find_place_centres(self, located: Positions) -> None:
        for column, parts in self._named.items():
            named = np.concatenate(parts)
            rows, names, authors = named[located.precision[named[:, 0]] == EXACT].T
            points = located.lon[rows], located.lat[rows]
            centres = rows[are_geocoded(names, authors, *points) if column else are_corners(names, *points)]
            located.precision[centres] = PLACE
            self._notes.count(
                f'{{:,}} position(s) are taken as places, since different authors with the same "{column}" '
                "are at the very same point. If they are exact after all, set PRECISION.",
                centres if column else (),
            )

    def _locate(self, part: _Part) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Points (rows, 2), precisions and uncertainties."""
        count, settings = part.rows.stop - part.rows.start, self._settings
        points, uncertainty = np.full((count, 2), np.nan), np.full(count, np.nan)
        precision = np.full(count, NONE, np.int8)
        for source, given in part.points.items():
            pairs = given[:, ::-1] if self.swapped.get(source) else given
            use = are_valid(pairs) & (precision == NONE)
            if part.boxes is not None and (len(source.names) == 2 or not source.certain):
                use &= ~is_from_box(pairs, part.boxes)
            is_place = source.of_places and settings.precision is not Precision.EXACT
            use |= is_place & (points == pairs).all(axis=1)
            points[use], precision[use] = pairs[use], PLACE if is_place else EXACT
        if part.stated is not None and settings.precision is not Precision.EXACT:
            use = (part.stated[:, 0] > EXACT) & (part.stated[:, 0] < NONE) & (precision != NONE)
            precision[use], uncertainty[use] = part.stated[use].T
        if part.boxes is not None:
            in_range = (np.abs(part.boxes) <= (180, 90, 180, 90)).all(axis=1)
            use = (precision == NONE) & in_range & part.boxes.any(axis=1)
            precision[use] = PLACE
            points[use], uncertainty[use] = locate_boxes(part.boxes[use])
        if is_offset_in_china(settings.crs):
            points = to_wgs84(points, settings.crs)
        return points, precision, uncertainty


def _stated(cells: dict[str, list[str]], pairs: np.ndarray) -> np.ndarray | None:
    if not cells.keys() & {"precision", "is_coarse", "uncertainty", "pin"}:
        return None
    if "pin" in cells:
        return np.column_stack([np.full(len(pairs), PLACE), reach_of_pins(cells["pin"], pairs)])
    metres = to_numbers(cells.get("uncertainty", [""] * len(pairs)))
    precision = np.where(metres > _COARSE_METRES, PLACE, EXACT)
    if "is_coarse" in cells:
        precision[[cell.lower() in TRUE for cell in cells["is_coarse"]]] = PLACE
    if "precision" in cells:
        said = np.array([PRECISIONS.index(precision_of(cell) or "exact") for cell in cells["precision"]])
        precision = np.where(said == EXACT, precision, said)
    return np.column_stack([precision, metres])


def _hashes(cells: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(hash, cells), np.int64, len(cells))
