"""The lettering of a map: which places it names, and where names and numbers go so that all stay readable."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import unique_pairs
from ..places.gazetteer import Gazetteer, PlaceKind, load_gazetteer, on_sphere
from .plane import Plane, is_inside
from .themes import ZOOM_0

POINTS = {"city": 7.5, "town": 7, "district": 7, "area": 6.5}

# Pixels to half a letter, for each point of type.
_HALF_LETTER = {"city": 0.42, "town": 0.37, "district": 0.37, "area": 0.48}
_ANGLES = np.radians(np.arange(45, 405, 15))
# The radii, in pixels, between which a place of each kind is named.
_NAMED_RADII = {
    PlaceKind.DISTRICT: (16, 900),
    PlaceKind.TOWN: (0, np.inf),
    PlaceKind.STATE: (40, 230),
    PlaceKind.COUNTRY: (22, 260),
}
_MOST_CANDIDATES = 20_000
# Pixels: the grid that keeps one candidate to a square, the gap between names, and a town that is a dot.
_GRID, _GAP, _DOT_RADIUS = 30, 14, 30
_CITY_POPULATION, _VILLAGE_POPULATION = 250_000, 1_500
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])


@dataclass(frozen=True)
class PlaceName:
    """`kind` is "district", "town", "city" or "area". `scales` are the metres to a pixel that it suits."""

    text: str
    kind: str
    position: tuple[float, float]
    radius: float
    population: int
    scales: tuple[float, float]

    @property
    def weight(self) -> float:
        """Its claim to room. A town tells more than a state with many times its people."""
        return self.population / (30 if self.kind == "area" else 1)


@dataclass(frozen=True)
class Label:
    """A name that starts `gap` pixels from its place, towards `side`: x and y of -1, 0 or 1, y upwards."""

    text: str
    kind: str
    points: float
    position: np.ndarray
    side: np.ndarray
    gap: float
    has_dot: bool


def place_names(plane: Plane, frame: np.ndarray | None, scale: float) -> list[PlaceName]:
    """The most populous place of every few pixels, at `scale` metres to a pixel. The largest come first."""
    places, (west, south, east, north) = load_gazetteer(), plane.window(frame)
    rows = np.flatnonzero((places.lat >= south) & (places.lat <= north))
    rows = rows[(places.lon[rows] - west) % 360 <= east - west]
    closest, widest = _suited_scales(places, rows)
    rows = rows[(closest <= scale) & (scale <= widest)]
    rows = rows[np.argsort(-places.population[rows].astype(np.int64), kind="stable")[:_MOST_CANDIDATES]]
    points = plane.project(places.lon[rows], places.lat[rows])
    seen = np.isfinite(points).all(axis=1) if frame is None else is_inside(points, frame)
    rows, points = rows[seen], points[seen]
    return _named(places, plane, rows[_first_in_squares(points, places.kind[rows], _GRID * scale)])


def names_around(plane: Plane, lon: np.ndarray, lat: np.ndarray) -> list[PlaceName]:
    """The towns and districts nearest to these positions, for a reader who zooms in on them."""
    places = load_gazetteer()
    return _named(places, plane, np.unique(places.towns_around(on_sphere(lon, lat))[1]))


def world_names() -> tuple[list[str], list[str], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For a map that zooms freely: names, kinds, longitudes, latitudes, and closest and widest scales."""
    places = load_gazetteer()
    rows = np.argsort(-places.population.astype(np.int64), kind="stable")
    rows = rows[(places.population[rows] >= _VILLAGE_POPULATION) | (places.kind[rows] == PlaceKind.DISTRICT)]
    (closest, suited), widest = _suited_scales(places, rows), np.zeros(len(rows))
    for scale in ZOOM_0 / 2.0 ** np.arange(15, 0, -1):
        named = np.flatnonzero((closest <= scale) & (scale <= suited))
        at = rows[named]
        points = 111_000 * np.column_stack(
            [places.lon[at] * np.cos(np.radians(places.lat[at])), places.lat[at]]
        )
        widest[named[_first_in_squares(points, places.kind[at], 3 * _GRID * scale)]] = 1.3 * scale
    rows, closest, widest = rows[widest > 0], closest[widest > 0], widest[widest > 0]
    names = [places.name(row) for row in rows.tolist()]
    return names, _kinds(places, rows), places.lon[rows], places.lat[rows], closest, widest


def place_labels(
    names: list[PlaceName],
    frame: np.ndarray,
    scale: float,
    obstacles: np.ndarray,
    borders: np.ndarray,
    most: int,
) -> list[Label]:
    """Each name in turn takes the nearest spot in its own country that is clear of names and obstacles.

    `obstacles` is (circles, 3): x, y and radius. They and the `borders` are in the plane, like `frame`.
    """
    size, frontier = np.ptp(frame, axis=0) / scale, shapely.STRtree(borders)
    centres, radii = (obstacles[:, :2] - frame[0]) / scale, obstacles[:, 2] / scale
    taken = np.empty((0, 4))  # the middle and the half size of each name, in pixels
    labels: list[Label] = []
    for name in sorted(names, key=lambda name: -name.weight):
        spot = (name.position - frame[0]) / scale
        if (np.abs(spot - taken[:, :2]) < taken[:, 2:] + _GAP / 2).all(axis=1).any():
            continue
        text = name.text.upper() if name.kind == "area" else name.text
        half = np.array([len(text) * _HALF_LETTER[name.kind], 0.6]) * POINTS[name.kind]
        has_dot = name.kind in ("town", "city") and name.radius < _DOT_RADIUS * scale
        # A city is where the marks crowd, and is still worth naming from beyond them, but not from afar.
        farthest = max(16, 2 * name.radius / scale)
        reach = (
            [gap for gap in (2.5, 9, 16, 24, 32, 42) if gap <= farthest] if name.kind == "city" else [2.5, 7]
        )
        sides = np.vstack([np.zeros((1 - has_dot, 2)), np.tile(_SIDES, (len(reach), 1))])
        gaps = np.append(np.zeros(1 - has_dot), np.repeat(reach, len(_SIDES)))
        gaps /= np.maximum(np.hypot(*sides.T), 1)
        middles = spot + sides * (half + gaps[:, None])
        crowding = np.abs(middles[:, None] - taken[:, :2]) < half + taken[:, 2:] + _GAP
        to_circles = np.linalg.norm(np.maximum(np.abs(middles[:, None] - centres) - half, 0), axis=2)
        is_free = ~crowding.all(axis=2).any(axis=1) & (to_circles > radii).all(axis=1)
        is_free &= ((middles > half + 4) & (middles < size - half - 4)).all(axis=1)
        ways = shapely.linestrings(frame[0] + scale * np.stack(np.broadcast_arrays(spot, middles), axis=1))
        abroad = frontier.query(ways, "intersects")[0]
        is_free[abroad[gaps[abroad] > _GAP / 2]] = False
        if is_free.any():
            best = is_free.argmax()
            taken = np.vstack([taken, [*middles[best], *half]])
            placing = (np.array(name.position), sides[best], gaps[best], has_dot)
            labels.append(Label(text, name.kind, POINTS[name.kind], *placing))
            if len(labels) == most:
                break
    return labels


def place_badges(centres: np.ndarray, radii: np.ndarray, badge: float, size: np.ndarray) -> np.ndarray:
    """An offset from each circle's centre for its badge of radius `badge`, on a map from (0, 0) to `size`.

    A badge takes the nearest spot that is on the map and clear of the other badges, and that covers no
    circle if there is such a spot close by. Crowded badges fan outwards, so that few leaders cross.
    The badge of a circle without a radius sits on its centre if it can.
    """
    directions = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    placed = np.empty((0, 2))
    for centre, radius in zip(centres, radii, strict=True):
        reach = radius + badge * ((1.15 if radius else 1e-3) + 1.1 * np.arange(8 + len(centres) // 3))
        offsets = (reach[:, None, None] * directions).reshape(-1, 2)
        spots = centre + offsets
        length = np.hypot(*offsets.T)
        neighbours = centres[np.hypot(*(centres - centre).T) < 10 * badge]
        outwards = centre - neighbours.mean(axis=0)
        cost = length - badge * (offsets @ outwards) / (length * (np.hypot(*outwards) + 0.1))
        cost += 6 * badge * ((_distances(spots, centres) < radii + badge) & (radii > 0)).any(axis=1)
        for along in np.linspace(0.2, 0.9, 8):
            cost += badge * (_distances(centre + along * offsets, placed) < badge).any(axis=1)
        for along in np.linspace(0.3, 0.9, 7):
            earlier = centres[: len(placed)]
            cost += badge * (_distances(spots, earlier + along * (placed - earlier)) < badge).any(axis=1)
        blocked = (_distances(spots, placed) < 2.15 * badge).any(axis=1)
        blocked |= ((spots < badge) | (spots > size - badge)).any(axis=1)
        placed = np.vstack([placed, spots[np.argmin(cost.round(6) + 1e6 * blocked)]])
    return placed - centres


def _suited_scales(places: Gazetteer, rows: np.ndarray) -> np.ndarray:
    """(2, rows): the closest and the widest scale at which each place is named."""
    radii = np.array([_NAMED_RADII.get(kind, (np.inf, np.inf)) for kind in PlaceKind])[places.kind[rows]]
    return (places.radius[rows, None] / np.maximum(radii[:, ::-1], 1e-3)).T


def _first_in_squares(points: np.ndarray, kind: np.ndarray, side: float) -> np.ndarray:
    """The positions of the first settlement, and of the first state or country, in each square of a grid."""
    column, row = ((points - points.min(axis=0, initial=0)) // side).T
    square = 2 * unique_pairs(column, row)[2] + (kind > PlaceKind.TOWN)
    return np.sort(np.unique(square, return_index=True)[1])


def _kinds(places: Gazetteer, rows: np.ndarray) -> list[str]:
    kind, is_large = places.kind[rows], places.population[rows] >= _CITY_POPULATION
    cases = {"area": kind > PlaceKind.TOWN, "city": is_large, "district": kind == PlaceKind.DISTRICT}
    return np.select(list(cases.values()), list(cases), "town").tolist()


def _named(places: Gazetteer, plane: Plane, rows: np.ndarray) -> list[PlaceName]:
    points, scales = plane.project(places.lon[rows], places.lat[rows]), _suited_scales(places, rows).T
    return [
        PlaceName(
            places.name(row),
            kind,
            (x, y),
            float(places.radius[row]),
            int(places.population[row]),
            (low, high),
        )
        for row, kind, (x, y), (low, high) in zip(
            rows, _kinds(places, rows), points.tolist(), scales.tolist(), strict=True
        )
    ]


def _distances(spots: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.linalg.norm(spots[:, None] - others, axis=2)
