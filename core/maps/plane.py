"""Where a published map lies: its projection, its frame, and the hexagons that stand in for positions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from ..arrays import count_distinct, unique_pairs
from ..progress import SILENT, Progress
from ..projection import EARTH_RADIUS, WGS84, reproject
from ..tweets import Tweets, number_names

# Metres between the centres of neighbouring hexagons. Nothing is published more finely than this.
CELL = 200
# Whole multiples, so that each larger cell gathers equally many of the smallest.
CELL_SIZES = tuple(CELL * times for times in (1, 2, 3, 5, 10, 15, 25, 50, 100, 150, 250, 500, 1250))
ROW_HEIGHT = 3**0.5 / 2

# A cell under COARSE_CELL metres could be a home, unless it holds this many authors.
FEWEST_AUTHORS = 3
COARSE_CELL = 2_000
# Cells that leave out more than this share of the tweets give a false picture, and larger ones are taken.
_MOST_WITHHELD = 0.5

# Snapped points can lie on the border of two larger cells; this settles those alike everywhere.
_NUDGE = np.array([0.7, 0.3])
_NEVER_FAR = 30_000
_NARROWEST_FRAME = 3_000
_WIDEST_AZIMUTHAL = np.radians(45)
_FAR_SIDE_DEGREES = 8


@dataclass(frozen=True)
class Plane:
    """An equal-area projection in metres: azimuthal about the centre, or Equal Earth for the whole world."""

    lon: float
    lat: float
    is_world: bool = False

    @classmethod
    def around(cls, directions: np.ndarray) -> Plane:
        """The plane for these unit vectors. Its centre is rounded, since it is published too."""
        middle = (directions.min(axis=0) + directions.max(axis=0)) / 2
        lon, lat = (np.round(2 * degrees(middle)) / 2).tolist()
        if (directions @ unit_vectors(lon, lat)).min() > np.cos(_WIDEST_AZIMUTHAL):
            return cls(lon, lat)
        return cls(0 if abs(lon) < 120 else 150, 0, True)

    @property
    def crs(self) -> str:
        kind = "eqearth" if self.is_world else f"laea +lat_0={self.lat:g}"
        return f"+proj={kind} +lon_0={self.lon:g} +datum=WGS84 +units=m +no_defs"

    def project(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        return reproject(lon, lat, WGS84, self.crs)

    def unproject(self, points: np.ndarray) -> np.ndarray:
        return reproject(points[:, 0], points[:, 1], self.crs, WGS84)

    def window(self, frame: np.ndarray | None) -> tuple[float, float, float, float]:
        """West, south, east and north in degrees around a frame. Longitudes run on past ±180."""
        return _window(self, None if frame is None else tuple(map(tuple, frame)))

    def draw(
        self, shapes: np.ndarray, frame: np.ndarray | None, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Shapes in WGS 84 as pieces in the plane, cut to the frame and simplified to `tolerance` metres.

        Also returns the number of the shape that each piece is from.
        """
        # Cutting in degrees first spares projecting the whole world, and parts what crosses the map's edge.
        west, south, east, north = self.window(frame)
        turns = [turn for turn in (-360, 0, 360) if west + turn < 180 and east + turn > -180]
        cut = [shapely.clip_by_rect(shapes, west + turn, south, east + turn, north) for turn in turns]
        pieces, source = np.concatenate(cut), np.tile(np.arange(len(shapes)), len(turns))
        kept = shapely.get_num_coordinates(pieces) > 0
        if not self.is_world:
            # An azimuthal plane would smear what lies at the far side of the Earth all round its rim.
            antipodes = shapely.multipoints([(self.lon + turn, -self.lat) for turn in (-180, 180)])
            kept[kept] = shapely.distance(pieces[kept], antipodes) > _FAR_SIDE_DEGREES
        pieces = shapely.simplify(pieces[kept], np.degrees(tolerance / EARTH_RADIUS), preserve_topology=False)
        # Long straight edges must bend with the projection. GEOS fails on a line that has shrunk to a point.
        is_long = shapely.length(pieces) > 1
        parts, whole = shapely.get_parts(pieces[is_long], return_index=True)
        real = shapely.length(parts) > 0
        source = np.append(source[kept][~is_long], source[kept][is_long][whole[real]])
        pieces = np.append(pieces[~is_long], shapely.segmentize(parts[real], 1))
        pieces = shapely.transform(pieces, lambda points: self.project(*points.T))
        if frame is not None:
            pieces = shapely.clip_by_rect(pieces, *frame.ravel())
        seen = ~shapely.is_empty(pieces)
        return pieces[seen], source[seen]

    def units_per_metre(self) -> float:
        """Along the parallel through the centre."""
        if not self.is_world:
            return 1.0
        return float(self.project(np.array([self.lon + 1.0]), np.zeros(1))[0, 0]) / 111_319.49


@dataclass(frozen=True)
class Cells:
    """Hexagons as (column, row), sorted. One is centred at size * (column + row / 2, row * ROW_HEIGHT)."""

    size: int
    index: np.ndarray
    count: np.ndarray

    def centres(self) -> np.ndarray:
        return _centres(self.index, self.size)

    def corners(self, scale: float = 1) -> np.ndarray:
        """Six points for each hexagon."""
        angles = np.radians(np.arange(30, 390, 60))
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * scale * self.size / 3**0.5
        return self.centres()[:, None] + ring

    def class_starts(self) -> list[int]:
        """The lowest count of up to five classes, in round and about equal ratios."""
        lowest = FEWEST_AUTHORS if self.size < COARSE_CELL else 1
        top = max(float(np.quantile(self.count, 0.99)) if len(self.count) else 1, lowest + 1)
        rounds = np.outer(10 ** np.arange(8), [1, 2, 5]).ravel()
        wanted = np.geomspace(lowest, top, 5)
        starts = rounds[np.abs(np.log(rounds / wanted[:, None])).argmin(axis=1)].tolist()
        return sorted({lowest, *(start for start in starts[1:] if start > lowest)})


def snap(points: np.ndarray) -> np.ndarray:
    """The centre of each point's smallest cell; NaN where the point is not finite."""
    snapped = np.full(points.shape, np.nan)
    finite = np.isfinite(points).all(axis=1)
    snapped[finite] = _centres(_hexagons(points[finite], CELL), CELL)
    return snapped


def blur(points: np.ndarray) -> np.ndarray:
    """Snapped points, moved to the middle of their large cell."""
    return snap(_centres(_hexagons(points + _NUDGE, COARSE_CELL), COARSE_CELL))


def author_numbers(tweets: Tweets, progress: Progress = SILENT) -> np.ndarray | None:
    """A number from 0 for each tweet's author, -1 if unknown; None if all are. "@Ann" and "ann" are one."""
    if tweets.user is None:
        return None
    spelling, spellings = number_names(tweets.user, progress)
    author, names = number_names([name.strip().lstrip("@").casefold() for name in spellings])
    return np.append(author, -1)[spelling] if names else None


def blur_lonely(points: np.ndarray, author: np.ndarray | None) -> np.ndarray:
    """Snapped points. Those with few authors around are blurred, lest overlapping cells narrow them down."""
    rows = np.flatnonzero(np.isfinite(points[:, 0]))
    if author is not None:
        cells, cell_of_row = gather_cells(points[rows], COARSE_CELL, author[rows])
        rows = rows[cells.count[cell_of_row] < FEWEST_AUTHORS]
    points = points.copy()
    points[rows] = blur(points[rows])
    return points


def publishable_cells(points: np.ndarray, size: int, author: np.ndarray | None) -> Cells:
    """The hexagons that may be published, with their distinct authors, or their tweets if none is known.

    `points` is (tweets, 2), finite and snapped; `author` is (tweets,), from `author_numbers`.
    """
    return _publish(points, size, author)[0]


def finest_cells(points: np.ndarray, author: np.ndarray | None, smallest: float = CELL) -> Cells:
    """`publishable_cells` of the first size from `smallest` on at which they hold most of the tweets."""
    for size in CELL_SIZES:
        if size >= min(smallest, CELL_SIZES[-1]):
            cells, is_shown = _publish(points, size, author)
            if (~is_shown).sum() <= _MOST_WITHHELD * len(points):
                break
    return cells


def publishable_middle(points: np.ndarray, author: np.ndarray | None) -> np.ndarray:
    """The centre of the smallest publishable cell around the point nearest the median; NaN without points."""
    if not len(points):
        return np.full(2, np.nan)
    distance = np.hypot(*(points - np.median(points, axis=0)).T)
    middle = np.lexsort((*points.T, distance))[0]
    size = next(size for size in CELL_SIZES if _publish(points, size, author)[1][middle])
    return _centres(_hexagons(points[[middle]] + _NUDGE, size), size)[0]


def publishable_outline(points: np.ndarray) -> shapely.Polygon:
    """A rounded hull of the coarse cells of these points, so that no corner of it is a tweet."""
    return shapely.multipoints(blur(snap(points))).convex_hull.buffer(COARSE_CELL / 4, quad_segs=6)


def unit_vectors(lon: np.ndarray | float, lat: np.ndarray | float) -> np.ndarray:
    """Positions as directions from the Earth's centre, where no antimeridian splits them."""
    east, north = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1)


def degrees(directions: np.ndarray) -> np.ndarray:
    """Longitude and latitude, along the last axis."""
    x, y, z = directions.T
    return np.degrees(np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], axis=-1))


def is_near_the_rest(directions: np.ndarray, crowd: np.ndarray | None = None) -> np.ndarray:
    """False for the few points that would shrink all others to a speck if the map took them in.

    None is far that lies about as near as nine in ten of the `crowd`. Both are unit vectors.
    """
    middle = np.median(directions, axis=0)
    distance = EARTH_RADIUS * np.linalg.norm(directions - middle, axis=1)
    reach = max(4 * np.quantile(distance, 0.75, method="lower"), _NEVER_FAR)
    if crowd is not None:
        reach = max(reach, 1.5 * EARTH_RADIUS * np.quantile(np.linalg.norm(crowd - middle, axis=1), 0.9))
    return distance <= reach


def frame_around(focus: np.ndarray, points: np.ndarray) -> np.ndarray:
    """[[west, south], [east, north]] of the `focus`, with a margin and the bulk of the `points` near it."""
    low, high = focus.min(axis=0), focus.max(axis=0)
    reach = max((high - low).max(), _NARROWEST_FRAME)
    near = points[(np.abs(points - (low + high) / 2) <= reach).all(axis=1)]
    if len(near):
        bulk = np.quantile(near, [0.04, 0.96], axis=0)
        low, high = np.minimum(low, bulk[0]), np.maximum(high, bulk[1])
    half = np.maximum((high - low) / 2 + 0.1 * reach, _NARROWEST_FRAME / 2)
    return np.array([(low + high) / 2 - half, (low + high) / 2 + half]).round(-2)


def is_inside(points: np.ndarray, frame: np.ndarray) -> np.ndarray:
    return ((points >= frame[0]) & (points <= frame[1])).all(axis=-1)


def distance_text(metres: float) -> str:
    return f"{metres:g} m" if metres < 1000 else f"{metres / 1000:,g} km"


@lru_cache(maxsize=16)
def _window(plane: Plane, frame: tuple[tuple[float, ...], ...] | None) -> tuple[float, float, float, float]:
    whole = (plane.lon - 179.99, -89.9, plane.lon + 179.99, 89.9)
    if frame is None:
        return whole
    grid = np.stack(np.meshgrid(*np.linspace(frame[0], frame[1], 9).T), axis=-1).reshape(-1, 2)
    lon, lat = plane.unproject(grid).T
    if not np.isfinite(lon).all():
        return whole
    lon = (lon - plane.lon + 180) % 360 - 180 + plane.lon
    if np.ptp(lon) > 180:
        return whole
    across, up = 0.05 * np.ptp(lon), 0.05 * np.ptp(lat)
    return lon.min() - across, max(lat.min() - up, -89.9), lon.max() + across, min(lat.max() + up, 89.9)


def _publish(points: np.ndarray, size: int, author: np.ndarray | None) -> tuple[Cells, np.ndarray]:
    """The publishable cells, and for each point whether it lies in one."""
    cells, cell_of_point = gather_cells(points, size, author)
    is_safe = (size >= COARSE_CELL) | ((cells.count >= FEWEST_AUTHORS) & (author is not None))
    return Cells(size, cells.index[is_safe], cells.count[is_safe]), is_safe[cell_of_point]


def gather_cells(points: np.ndarray, size: int, author: np.ndarray | None) -> tuple[Cells, np.ndarray]:
    """All cells that hold a point, publishable or not, and each point's number among them."""
    column, row = _hexagons(points + _NUDGE, size).T
    westmost = column.min(initial=0)
    rows, columns, cell = unique_pairs(row, column - westmost)
    if author is None:
        count = np.bincount(cell)
    else:
        # An unknown author may be one of the known ones.
        count = np.maximum(count_distinct(cell[author >= 0], author[author >= 0], len(rows)), 1)
    return Cells(size, np.column_stack([columns + westmost, rows]), count), cell


def _hexagons(points: np.ndarray, size: int) -> np.ndarray:
    """The nearest centre is the nearer of those in the rows below and above."""
    x, y = points.T / size
    rows = np.floor(y / ROW_HEIGHT) + np.array([[0], [1]])
    columns = np.round(x - rows / 2)
    upper = np.less(*((x - columns - rows / 2) ** 2 + (y - rows * ROW_HEIGHT) ** 2)[::-1])
    return np.column_stack([np.where(upper, *columns[::-1]), np.where(upper, *rows[::-1])]).astype(np.int64)


def _centres(index: np.ndarray, size: int) -> np.ndarray:
    return size * np.column_stack([index[:, 0] + index[:, 1] / 2, index[:, 1] * ROW_HEIGHT])
