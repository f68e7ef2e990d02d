"""Which polygon each tweet is in."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import is_first
from ..progress import Progress
from ..tweets import Tweets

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


def locate(tweets: Tweets, polygons: np.ndarray, progress: Progress) -> np.ndarray:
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
    found = _holding(lon, lat, polygons, progress.part(0, 0.6))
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


def _holding(lon: np.ndarray, lat: np.ndarray, polygons: np.ndarray, progress: Progress) -> np.ndarray:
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
