"""Which region each tweet is in, from names or from polygons."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..tweets import Tweets, as_texts, number_names

# Generalised coasts leave out beaches, piers and whole islands. A point outside every polygon joins the
# nearest one that is within this share of its own size, and within this many degrees (about 28 km).
_REACH_OF_SIZE = 0.1
_LONGEST_REACH = 0.25
_CHUNK_POINTS = 5_000


@dataclass(frozen=True)
class Regions:
    """`of_tweet` numbers each tweet's region in `names`, -1 for none. Names are sorted, and all in use.

    `short_names` lack what tells namesakes apart: "Limburg" for "Limburg (Belgium)".
    """

    of_tweet: np.ndarray
    names: list[str]
    short_names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.of_tweet + 1, minlength=len(self) + 1)[1:]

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
    polygon_of_tweet = np.full(len(tweets), -1, np.int32)
    located = np.flatnonzero(tweets.located)
    polygon_of_tweet[located] = _locate(
        tweets.lon[located], tweets.lat[located], np.array(polygons, object), progress
    )
    if groups is None:
        return _merge(polygon_of_tweet, names)
    used = np.flatnonzero(np.bincount(polygon_of_tweet + 1)[1:])
    namesakes = Counter(key for key, _ in {(_key(names[number]), groups[number]) for number in used})
    full_names = [
        f"{name} ({group})" if namesakes[_key(name)] > 1 else name
        for name, group in zip(names, groups, strict=True)
    ]
    return _merge(polygon_of_tweet, full_names, names)


def _key(name: str) -> str:
    # A field of real numbers gives "12.0" for the code that people type as "12".
    return " ".join(name.casefold().split()).removesuffix(".0")


def _merge(codes: np.ndarray, spellings: Sequence[str], short: Sequence[str] | None = None) -> Regions:
    """One region for each name in use, under its most common spelling."""
    uses = np.bincount(codes + 1, minlength=len(spellings) + 1)[1:].tolist()
    keys = list(map(_key, spellings))
    usual: dict[str, int] = {}
    for number in sorted(
        range(len(keys)), key=lambda number: (keys[number], -uses[number], spellings[number])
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


def _locate(lon: np.ndarray, lat: np.ndarray, polygons: np.ndarray, progress: Progress) -> np.ndarray:
    """The smallest polygon that holds each point, else the nearest within reach, else -1."""
    lon = np.where(np.abs(lon) > 180, (lon + 180) % 360 - 180, lon)
    found = np.full(len(lon), -1, np.int32)
    areas = np.nan_to_num(shapely.area(polygons))
    usable = np.flatnonzero(np.isfinite(shapely.bounds(polygons)).all(axis=1) & (areas > 0))
    usable = usable[np.argsort(areas[usable], kind="stable")]
    by_lon = np.argsort(lon)
    lon, lat = lon[by_lon], lat[by_lon]
    for done, number in enumerate(usable):
        progress.report(0.7 * done / len(usable))
        west, south, east, north = polygons[number].bounds
        strip = slice(np.searchsorted(lon, west), np.searchsorted(lon, east, "right"))
        boxed = strip.start + np.flatnonzero(
            (found[strip] < 0) & (lat[strip] >= south) & (lat[strip] <= north)
        )
        if len(boxed):
            shapely.prepare(polygons[number])
            found[boxed[shapely.intersects_xy(polygons[number], lon[boxed], lat[boxed])]] = number
    outside = np.flatnonzero(found < 0)
    if len(outside) and len(usable):
        reach = np.minimum(_REACH_OF_SIZE * np.sqrt(areas[usable]), _LONGEST_REACH)
        nearest = _nearest(lon[outside], lat[outside], polygons[usable], reach, progress.part(0.7, 1))
        found[outside] = np.append(usable, -1)[nearest]
    in_order = np.empty_like(found)
    in_order[by_lon] = found
    return in_order


def _nearest(
    lon: np.ndarray, lat: np.ndarray, polygons: np.ndarray, reach: np.ndarray, progress: Progress
) -> np.ndarray:
    """The nearest polygon that has each point within its reach, else -1."""
    nearest = np.full(len(lon), -1)
    tree = shapely.STRtree(polygons)
    for rows in progress.chunks(len(lon), _CHUNK_POINTS):
        points = shapely.points(lon[rows], lat[rows])
        (point, polygon), distance = tree.query_nearest(points, reach.max(), return_distance=True)
        near = distance <= reach[polygon]
        nearest[rows.start + point[near]] = polygon[near]
    return nearest
