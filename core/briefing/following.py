"""Follow words: their tweets, their curve over time, and each area's share of authors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from ..arrays import count_distinct, even_steps
from ..maps.clock import usual_span
from ..maps.plane import (
    CELL_SIZES,
    COARSE_CELL,
    ROW_HEIGHT,
    Plane,
    gather_cells,
    is_near_the_rest,
    unit_vectors,
)
from ..phrasing import counted
from ..places.reverse_geocoding import name_circles
from ..progress import SILENT, Progress
from ..projection import EARTH_RADIUS, WGS84, reproject
from ..tweets import Tweets
from .curves import WordCurve, baseline_of, count_in_bins, round_edges
from .search import TweetSearch

# One or two who say a word make a high share of any quiet area by chance, so maps give those no share.
FEWEST_MATCHING = 3
# That nobody says it means little among fewer authors than this.
FEWEST_FOR_NONE = 10
SHARE_COLOURS = ("#fec44f", "#f98a2b", "#d9480f", "#8c1d04")
# The colours and labels of areas without a share: with a few matching authors, with none, and nearly empty.
UNRATED = (("#fdf3c0", "1 or 2 say it"), ("#c3c7cc", "None"), ("#e6e8ea", f"None of under {FEWEST_FOR_NONE}"))

# More across a map would vanish under the dots of the tweets.
_HEXAGONS_ACROSS = 50
_SIZES = 7
# More than this are slow to draw, and too small to read.
_MOST_HEXAGONS = 3_000
# Hexagons grow until this share of the matching authors is in those that have a share.
_RATED_SHARE = 1 / 3
_MOST_BINS = 170
_SAMPLE = 20_000


@dataclass(frozen=True)
class Areas:
    """Polygons in WGS 84, their widths in metres, and their names ("" for none).

    `tweet` and `area` are pairs: a tweet counts in each area that holds it and is wider than its uncertainty.
    `hexagon_size` is 0 for the user's own polygons.
    """

    shapes: np.ndarray
    width: np.ndarray
    names: np.ndarray
    tweet: np.ndarray
    area: np.ndarray
    hexagon_size: int = 0

    def names_of(self, areas: Sequence[int]) -> list[str]:
        """An area without a name of its own is called after where it lies."""
        chosen = np.array(areas, np.int64)
        lon, lat = shapely.get_coordinates(shapely.centroid(self.shapes[chosen])).T
        places = name_circles(lon, lat, self.width[chosen] / 4)
        return [
            self.names[area] or place or "Unnamed area" for area, place in zip(chosen, places, strict=True)
        ]


@dataclass(frozen=True)
class Followed:
    """`rows` are the matching tweets. `authors` and `matching` count distinct authors in each of the `areas`.

    `curve` covers the whole collection even where a `period` limits the rest, and is None without times.
    """

    query: str
    period: tuple[float, float] | None
    rows: np.ndarray
    curve: WordCurve | None
    areas: Areas
    authors: np.ndarray
    matching: np.ndarray
    all_authors: int
    all_matching: int
    unplaced: int
    has_authors: bool

    @property
    def share(self) -> np.ndarray:
        """From 0 to 1; NaN for an area without authors."""
        return self.matching / np.where(self.authors > 0, self.authors, np.nan)

    def summary(self) -> str:
        if not len(self.rows):
            return f"No tweet says “{self.query}”{' in that period' if self.period else ''}."
        found = counted(len(self.rows), "tweet")
        if self.has_authors:
            found += f" by {self.all_matching:,} of {counted(self.all_authors, 'author')}."
        else:
            found += ". Their authors are unknown, so shares are of tweets."
        unplaced = f" In no area, or placed too vaguely for one: {self.unplaced:,}." * bool(self.unplaced)
        scattered = f" No area has {FEWEST_MATCHING} who say it." * bool(
            self.matching.max(initial=0) < FEWEST_MATCHING
        )
        return found + scattered + unplaced

    def ranked_areas(self) -> np.ndarray:
        """Areas with a share, by the lower end of Wilson's 95% interval: 30 of 100 come before 4 of 10."""
        areas = np.flatnonzero(self.matching >= FEWEST_MATCHING)
        share, z2_per_author = self.share[areas], 1.96**2 / self.authors[areas]
        spread = np.sqrt(z2_per_author * (share * (1 - share) + z2_per_author / 4))
        return areas[np.argsort(-(share + z2_per_author / 2 - spread) / (1 + z2_per_author), kind="stable")]

    def main_areas(self) -> np.ndarray:
        """Marks the areas that a map should frame: those of the matching authors, without far-off ones."""
        weight = self.matching if self.matching.any() else self.authors
        areas, main = np.flatnonzero(weight), np.zeros(len(weight), bool)
        if len(areas):
            centres = shapely.bounds(self.areas.shapes[areas]).reshape(-1, 2, 2).mean(axis=1)
            each = np.repeat(np.arange(len(areas)), weight[areas])
            main[areas[each[is_near_the_rest(unit_vectors(*centres.T)[each])]]] = True
        return main

    def class_breaks(self) -> np.ndarray:
        """Round, even steps of share from 0, one class for each of up to four `SHARE_COLOURS`."""
        top = self.share[self.ranked_areas()[:3]].max(initial=1e-4)
        steps = np.outer(10.0 ** np.arange(-5, 0), [1, 2, 2.5, 5]).ravel()
        step = steps[steps * len(SHARE_COLOURS) >= top - 1e-12][0]
        return np.arange(np.ceil(top / step - 1e-9) + 1) * step

    def share_classes(self) -> list[tuple[str, str]]:
        """The colour and label of each class, lowest first."""
        percents = [f"{100 * share:g}" for share in self.class_breaks().round(9)[:-1]]
        labels = [*(f"{low}–{high}%" for low, high in pairwise(percents)), f"Over {percents[-1]}%"]
        return (
            list(zip(SHARE_COLOURS[-len(labels) :], labels, strict=True)) if len(self.ranked_areas()) else []
        )


def follow_words(
    search: TweetSearch,
    query: str,
    tilings: Sequence[Areas] = (),
    period: tuple[float, float] | None = None,
    mute: Sequence[str] = (),
    progress: Progress = SILENT,
    muted: np.ndarray | None = None,
) -> Followed:
    """Who says `query`, when and where. Tweets that match a query in `mute`, or are `muted`, count nowhere.

    `tilings` are the areas to choose from, finest first, by default `hexagons`. Rarer words get larger ones.
    Keep `search` and `tilings` between questions: making them is nearly all of the cost.
    """
    tweets = search.tweets
    matches = search.find(query, progress.part(0, 0.7))
    heard = ~search.find_any(list(mute), progress.part(0.7, 0.7))
    if muted is not None:
        heard &= ~muted
    curve = None if tweets.time is None else _curve(tweets.time[heard], matches[heard])
    if period is not None and tweets.time is not None:
        heard &= (tweets.time >= period[0]) & (tweets.time <= period[1])
    matches &= heard

    for areas in tilings or hexagon_areas(search, progress=progress.part(0.7, 1)):
        matching = _authors_by_area(search, areas, matches)
        if matching[matching >= FEWEST_MATCHING].sum() >= _RATED_SHARE * matching.sum():
            break
    unplaced = matches.copy()
    unplaced[areas.tweet] = False
    return Followed(
        query=query,
        period=period,
        rows=np.flatnonzero(matches),
        curve=curve,
        areas=areas,
        authors=_authors_by_area(search, areas, heard),
        matching=matching,
        all_authors=int(np.count_nonzero(np.bincount(search.person[heard]))),
        all_matching=int(np.count_nonzero(np.bincount(search.person[matches]))),
        unplaced=int(unplaced.sum()),
        has_authors=search.has_authors,
    )


def hexagon_areas(search: TweetSearch, sizes: Sequence[int] = (), progress: Progress = SILENT) -> list[Areas]:
    """The equal-area hexagons that hold tweets, for each of `sizes` in metres or a few that suit the data."""
    tweets = search.tweets
    rows = np.flatnonzero(tweets.located)
    if not len(rows):
        return [regions(tweets, np.empty(0, object))]
    plane = plane_for(tweets, rows)
    points = plane.project(tweets.lon[rows], tweets.lat[rows])
    finite = np.isfinite(points).all(axis=1)
    rows, points, uncertainty = rows[finite], points[finite], tweet_uncertainty(tweets)[rows[finite]]
    tried, tilings = sizes or _sizes_for(points, uncertainty, search.has_authors), []
    for done, size in enumerate(tried):
        progress.report(done / len(tried))
        fits = uncertainty <= size
        cells, cell = gather_cells(points[fits], size, None)
        if len(cells.count) > _MOST_HEXAGONS and not sizes and size < tried[-1]:
            continue
        shapes, names = _in_degrees(cells.corners(), plane), np.full(len(cells.count), "", object)
        tilings.append(Areas(shapes, np.full(len(shapes), float(size)), names, rows[fits], cell, size))
    return tilings


def regions(
    tweets: Tweets, polygons: np.ndarray, names: np.ndarray | None = None, progress: Progress = SILENT
) -> Areas:
    """The user's `polygons`, in WGS 84, as areas. They may overlap, and None stands for no shape."""
    latitude = np.radians(shapely.bounds(polygons)[:, 1::2].mean(axis=1))
    square_metres = shapely.area(polygons) * np.cos(latitude) * np.radians(EARTH_RADIUS) ** 2
    # That of a hexagon with the same area.
    width = np.sqrt(np.nan_to_num(square_metres) / ROW_HEIGHT)
    located, pairs = np.flatnonzero(tweets.located), [np.empty((2, 0), np.int64)]
    tree = shapely.STRtree(polygons)
    shapely.prepare(polygons)
    for some in progress.chunks(len(located)):
        rows = located[some]
        lon, lat = (tweets.lon[rows] + 180) % 360 - 180, tweets.lat[rows]
        point, area = tree.query(shapely.points(lon, lat))
        inside = shapely.intersects_xy(polygons[area], lon[point], lat[point])
        pairs.append(np.array([rows[point[inside]], area[inside]]))
    tweet, area = np.hstack(pairs)
    fits = tweet_uncertainty(tweets)[tweet] <= width[area]
    names = np.full(len(polygons), "", object) if names is None else names
    return Areas(polygons, width, names, tweet[fits], area[fits])


def plane_for(tweets: Tweets, rows: np.ndarray) -> Plane:
    """An equal-area plane for the bulk of these located tweets."""
    sample = rows[even_steps(len(rows), _SAMPLE)]
    directions = unit_vectors(tweets.lon[sample], tweets.lat[sample])
    return Plane.around(directions[is_near_the_rest(directions)])


def tweet_uncertainty(tweets: Tweets) -> np.ndarray:
    return np.zeros(len(tweets)) if tweets.uncertainty is None else np.nan_to_num(tweets.uncertainty)


def _sizes_for(points: np.ndarray, uncertainty: np.ndarray, has_authors: bool) -> list[int]:
    across = np.ptp(np.quantile(points, [0.05, 0.95], axis=0), axis=0).max()
    typical_uncertainty = np.quantile(uncertainty, 0.5, method="lower")
    # Without names, no export could show that a finer cell holds several people.
    smallest = max(across / _HEXAGONS_ACROSS, typical_uncertainty, 0 if has_authors else COARSE_CELL)
    return [size for size in CELL_SIZES if size >= min(smallest, CELL_SIZES[-1])][:_SIZES]


def _in_degrees(corners: np.ndarray, plane: Plane) -> np.ndarray:
    """Polygons from `corners`, (hexagons, 6, 2) in the plane."""
    x, y = corners.reshape(-1, 2).T
    corners = reproject(x, y, plane.crs, WGS84).reshape(-1, 6, 2)
    # A corner past the edge of the world map has no position, and one past the antimeridian stays near.
    on_earth = np.isfinite(corners).all(axis=2, keepdims=True)
    first = corners[np.arange(len(corners)), on_earth[..., 0].argmax(axis=1)][:, None]
    corners = np.nan_to_num(np.where(on_earth, corners, first), posinf=0, neginf=0)
    corners[..., 0] += 360 * np.round((corners[:, :1, 0] - corners[..., 0]) / 360)
    return shapely.polygons(corners)


def _authors_by_area(search: TweetSearch, areas: Areas, chosen: np.ndarray) -> np.ndarray:
    pairs = chosen[areas.tweet]
    return count_distinct(areas.area[pairs], search.person[areas.tweet[pairs]], len(areas.shapes))


def _curve(times: np.ndarray, matches: np.ndarray) -> WordCurve | None:
    if (span := usual_span(times)) is None:
        return None
    edges = round_edges(*span, _MOST_BINS)
    count, total = count_in_bins(times[matches], edges), count_in_bins(times, edges)
    return WordCurve(edges, count, total, baseline_of(count, total))
