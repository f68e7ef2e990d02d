"""Which region each tweet is in, from names or from polygons."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from ..arrays import is_first
from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..tallies import tally
from ..tweets import Tweets, as_texts, number_names

# Generalised coasts leave out beaches, piers and whole islands. A polygon reaches out as far as its outline
# is coarse, but no further than this share of its size, or this many degrees (about 28 km).
_REACH_IN_EDGES = 2
_REACH_OF_SIZE = 0.1
_LONGEST_REACH = 0.25
# Metres from its centre within which any city lies. Larger places are states and countries.
_LARGEST_CITY = 100_000
_METRES_PER_DEGREE = 111_000
_CHUNK_POINTS = 2_000
_CHUNK_TESTS = 100_000
# The outlines of all regions together keep about this many points, since they are stored with the result.
_OUTLINE_POINTS = 20_000
# An outline strays from its polygons by at most this share of their perimeter.
_OUTLINE_TOLERANCE = 0.0005


@dataclass(frozen=True)
class Regions:
    """`of_tweet` numbers each tweet's region in `names`, -1 for none. Names are in natural order, all in use.

    `short_names` lack what tells namesakes apart: "Limburg" for "Limburg (Belgium)".
    `outlines` has each region's simplified polygons in WGS 84 by name, where polygons were given.
    """

    of_tweet: np.ndarray
    names: list[str]
    short_names: list[str]
    outlines: dict[str, shapely.Geometry] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> np.ndarray:
        return tally(self.of_tweet, len(self))

    @property
    def name_of_tweet(self) -> np.ndarray:
        """None for a tweet in no region."""
        return np.array([*self.names, None], object)[self.of_tweet]

    def chosen(self, name: str) -> np.ndarray:
        """Marks the region that a user means by this name, or all regions for an empty name."""
        if not name.strip():
            return np.ones(len(self), bool)
        for names in (self.names, self.short_names):
            found = [number for number, other in enumerate(names) if _key(other) == _key(name)]
            if len(found) == 1:
                return np.arange(len(self)) == found[0]
        largest = [self.names[number] for number in np.argsort(-self.sizes, kind="stable")[:8]]
        near = [self.names[number] for number in found] or difflib.get_close_matches(name.title(), self.names)
        problem = "which names several regions" if found else "but no tweet is in a region of that name"
        raise TweetAtlasError(
            f'PRIMARY_REGION is "{name}", {problem}. '
            f"Give a name such as {', '.join(near or largest)}, or leave it empty to rank every region."
        )

    def number(self, names: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """The region of each name, -1 for an unknown one. Of namesakes, the one with most tweets is meant."""
        known = {_key(self.short_names[number]): number for number in np.argsort(self.sizes, kind="stable")}
        known.update({_key(name): number for number, name in enumerate(self.names)})
        codes, spellings = number_names(names, progress)
        return np.array([*(known.get(_key(spelling), -1) for spelling in spellings), -1])[codes]


def regions_from_names(names: Sequence[str] | np.ndarray, progress: Progress = SILENT) -> Regions:
    """From one name for each tweet. Names that differ in case or spacing are one region."""
    return _merge(*number_names(as_texts(names), progress))


def regions_from_polygons(
    tweets: Tweets,
    polygons: Sequence[shapely.Geometry | None] | np.ndarray,
    names: Sequence[str],
    groups: Sequence[str] | None = None,
    progress: Progress = SILENT,
) -> Regions:
    """From polygons in WGS 84. Those of one name are one region, unless their `groups` (countries) differ."""
    polygons = np.array(polygons, object)
    polygon_of_tweet = _locate(tweets, polygons, progress.part(0, 0.95))
    used = np.flatnonzero(tally(polygon_of_tweet))
    full_names = list(names)
    if groups is not None:
        namesakes = Counter(
            key for key, _ in {(_key(names[number]), groups[number]) for number in used.tolist()}
        )
        full_names = [
            f"{name} ({group})" if namesakes[_key(name)] > 1 else name
            for name, group in zip(names, groups, strict=True)
        ]
    regions = _merge(polygon_of_tweet, full_names, names)
    region_of_polygon = regions.number(np.array(full_names, object)[used])
    return replace(regions, outlines=_outlines(polygons[used], region_of_polygon, regions))


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts names with their numbers by value.

    >>> sorted(["Region 10", "region 9", "Region 100"], key=natural_key)
    ['region 9', 'Region 10', 'Region 100']
    """
    parts = re.split(r"(\d{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _outlines(polygons: np.ndarray, region: np.ndarray, regions: Regions) -> dict[str, shapely.Geometry]:
    """Each region's polygons as one multipolygon, simplified. Those with fewest tweets may be left out."""
    parts, polygon_of_part = shapely.get_parts(polygons, return_index=True)
    is_kept = (shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & (region[polygon_of_part] >= 0)
    parts, region = parts[is_kept], region[polygon_of_part[is_kept]]
    perimeter = np.bincount(region, shapely.length(parts), len(regions))
    parts = shapely.simplify(parts, _OUTLINE_TOLERANCE * perimeter[region])
    points = np.bincount(region, shapely.get_num_coordinates(parts), len(regions))
    busiest_first = np.argsort(-regions.sizes, kind="stable")
    fits = np.empty(len(regions), bool)
    fits[busiest_first] = np.cumsum(points[busiest_first]) - points[busiest_first] < _OUTLINE_POINTS
    by_name: dict[str, list[shapely.Geometry]] = {}
    for number, polygon in zip(region[fits[region]].tolist(), parts[fits[region]], strict=True):
        by_name.setdefault(regions.names[number], []).append(polygon)
    return {name: shapely.multipolygons(members) for name, members in by_name.items()}


def _key(name: str) -> str:
    # A field of real numbers gives "12.0" for the code that people type as "12".
    return " ".join(name.casefold().split()).removesuffix(".0")


def _merge(codes: np.ndarray, spellings: Sequence[str], short: Sequence[str] | None = None) -> Regions:
    """One region for each name in use, under its most common spelling."""
    uses = tally(codes, len(spellings)).tolist()
    keys = list(map(_key, spellings))
    usual: dict[str, int] = {}
    for number in sorted(
        range(len(keys)), key=lambda number: (natural_key(keys[number]), -uses[number], spellings[number])
    ):
        if uses[number] and keys[number]:
            usual.setdefault(keys[number], number)
    numbers = {key: number for number, key in enumerate(usual)}
    of_spelling = np.array([*(numbers.get(key, -1) for key in keys), -1], np.int32)
    names, short_names = (
        [" ".join(source[number].split()) for number in usual.values()]
        for source in (spellings, short or spellings)
    )
    return Regions(of_spelling[codes], names, short_names)


def _locate(tweets: Tweets, polygons: np.ndarray, progress: Progress) -> np.ndarray:
    """The smallest polygon that holds each tweet, else the nearest within reach, else -1."""
    areas = np.nan_to_num(shapely.area(polygons))
    usable = np.flatnonzero(np.isfinite(shapely.bounds(polygons)).all(axis=1) & (areas > 0))
    usable = usable[np.argsort(areas[usable], kind="stable")]
    polygon_of_tweet = np.full(len(tweets), -1, np.int32)
    if not len(usable):
        return polygon_of_tweet
    rows = np.flatnonzero(tweets.located)
    lon = np.where(np.abs(tweets.lon[rows]) > 180, (tweets.lon[rows] + 180) % 360 - 180, tweets.lon[rows])
    order = np.argsort(lon)
    rows, lon, polygons = rows[order], lon[order], polygons[usable]
    lat = tweets.lat[rows]
    shapely.prepare(polygons)
    found = polygon_holding(lon, lat, polygons, progress.part(0, 0.6))
    outside = np.flatnonzero(found < 0)
    found[outside] = _nearest(lon[outside], lat[outside], polygons, progress.part(0.6, 1))
    if near := np.count_nonzero(found[outside] >= 0):
        progress.info(f"Tweets just outside every polygon, which join the nearest: {near:,}.")
    if tweets.uncertainty is not None:
        vague = (found >= 0) & _is_vague(tweets.uncertainty[rows], polygons, found)
        found[vague] = -1
        if vague.any():
            progress.info(f"Tweets whose place is a country or state of several regions: {vague.sum():,}.")
    polygon_of_tweet[rows] = np.append(usable, -1)[found]
    return polygon_of_tweet


def polygon_holding(lon: np.ndarray, lat: np.ndarray, polygons: np.ndarray, progress: Progress) -> np.ndarray:
    """The first polygon that holds each point, or -1. The points are sorted by longitude."""
    found = np.full(len(lon), -1)
    for number, (west, south, east, north) in enumerate(shapely.bounds(polygons)):
        progress.report(number / len(polygons))
        strip = slice(np.searchsorted(lon, west), np.searchsorted(lon, east, "right"))
        is_boxed = (found[strip] < 0) & (lat[strip] >= south) & (lat[strip] <= north)
        boxed = strip.start + np.flatnonzero(is_boxed)
        for first in range(0, len(boxed), _CHUNK_TESTS):
            progress.check()
            tested = boxed[first : first + _CHUNK_TESTS]
            found[tested[shapely.intersects_xy(polygons[number], lon[tested], lat[tested])]] = number
    return found


def _nearest(lon: np.ndarray, lat: np.ndarray, polygons: np.ndarray, progress: Progress) -> np.ndarray:
    edge = shapely.length(polygons) / shapely.get_num_coordinates(polygons)
    reach = np.minimum(_REACH_IN_EDGES * edge, _REACH_OF_SIZE * np.sqrt(shapely.area(polygons)))
    reach = np.minimum(reach, _LONGEST_REACH)
    boxes = shapely.bounds(polygons) + np.outer(reach, [-1, -1, 1, 1])
    nearest, tree = np.full(len(lon), -1), shapely.STRtree(shapely.box(*boxes.T))
    for rows in progress.chunks(len(lon), _CHUNK_POINTS):
        points = shapely.points(lon[rows], lat[rows])
        point, polygon = tree.query(points)
        # With prepared polygons this test is indexed, which measuring a distance is not.
        close = shapely.dwithin(polygons[polygon], points[point], reach[polygon])
        point, polygon = point[close], polygon[close]
        distance = shapely.distance(points[point], polygons[polygon])
        near = np.lexsort((polygon, distance, point))
        near = near[is_first(point[near])]
        nearest[rows.start + point[near]] = polygon[near]
    return nearest


def _is_vague(uncertainty: np.ndarray, polygons: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Marks places known to be far larger than the polygon at their centre: "United States" is not Kansas."""
    west, south, east, north = shapely.bounds(polygons).T
    diagonal = _METRES_PER_DEGREE * np.hypot(
        (east - west) * np.cos(np.radians(south + north) / 2), north - south
    )
    return np.isfinite(uncertainty) & (uncertainty > np.maximum(diagonal, _LARGEST_CITY)[found])
