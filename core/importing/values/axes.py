"""What two coordinates mean: which is the latitude, and where they lie in WGS 84."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from ...arrays import even_steps
from ...errors import TweetAtlasError
from ...places.geography import people_nearby
from ...projection import WGS84, reproject
from ..columns.names import key_of, pair_order
from ..notes import Notes
from ..settings import AxisOrder

_ANTARCTIC = -60
_SAMPLE_POINTS = 300
# A reading scores the mean log10 of the people near its points. A point where nobody can be scores less.
_IMPOSSIBLE, _INHABITED, _CLEARLY_BETTER = -3, 3, 2
_CHINA = (72.004, 0.8293), (137.8347, 55.8271)
_KRASOVSKY_RADIUS, _KRASOVSKY_E2 = 6_378_245.0, 0.006693421622965943


@dataclass(frozen=True)
class PointSource:
    """One column of pairs, or two of numbers.

    `certain`: its order is the format's or the user's word. `named`: a name or label at least suggests it.
    """

    names: tuple[str, ...]
    lat_first: bool = False
    certain: bool = False
    named: bool = False
    of_places: bool = False

    def __str__(self) -> str:
        return " and ".join(f'"{name}"' for name in self.names)


def pair_source(name: str, example: str, order: AxisOrder) -> PointSource:
    lat_first, certain = pair_order(name)
    if order is not AxisOrder.DETECT:
        lat_first, certain = order is AxisOrder.LAT_FIRST, True
    named = lat_first is not None or bool(re.search(r"(?i)lat|point|[NS]\b", example))
    if lat_first is None:
        # Maps print "latitude, longitude"; GeoJSON, WKT and projected pairs have the longitude first.
        lat_first = "," in example and not re.search(r"\[|(?<![.,\d])\d{4}", example)
    return PointSource((name,), lat_first, certain, named)


def are_valid(pairs: np.ndarray) -> np.ndarray:
    """In range, and not the (0, 0) that stands for no position."""
    lon, lat = np.abs(pairs.T)
    return (lon <= 180) & (lat <= 90) & (lon + lat > 0)


def is_swapped(source: PointSource, pairs: np.ndarray, notes: Notes) -> bool:
    """Whether a source's pairs (n, 2) must be turned round, by where people live. Reports its decision."""
    # Taken evenly from the sorted points, so that the order of rows does not matter.
    sample = pairs[np.argsort(pairs @ [1, np.pi])[even_steps(len(pairs), _SAMPLE_POINTS)]]
    readings = sample, sample[:, ::-1]
    scores = [
        np.where(are_valid(points) & (points[:, 1] > _ANTARCTIC), 0.0, _IMPOSSIBLE) for points in readings
    ]
    if abs(scores[0].mean() - scores[1].mean()) < _CLEARLY_BETTER:
        scores = [
            score + np.log10(1 + people_nearby(*points.T))
            for score, points in zip(scores, readings, strict=True)
        ]
    given, turned = (score.mean() for score in scores)
    is_clear = abs(turned - given) >= _CLEARLY_BETTER
    remedy = "AXIS_ORDER" if len(source.names) == 1 else "LON_COLUMN and LAT_COLUMN"
    # A name is overruled only by clear evidence, and one or two tweets may well come from a ship.
    may_overrule = is_clear and (given < 0 or (turned >= _INHABITED and len(pairs) > 2))
    swapped = turned > given and (may_overrule or not source.named)
    lon, lat = np.sort(readings[int(swapped)], axis=0)[len(sample) // 2]
    if swapped and source.named:
        (notes.ask if given >= _INHABITED else notes.warn)(
            f"Longitude and latitude are swapped in {source}: as named, the points are out of range or where "
            f"far fewer people live. They were read the other way round. To undo that, set {remedy}."
        )
    elif (turned > given and turned >= _INHABITED) if source.named else not is_clear:
        notes.ask(
            f"The positions in {source} are read as near longitude {lon:.1f}, latitude {lat:.1f}, but the "
            f"other order is plausible too. Check the map, and set {remedy} to settle it."
        )
    return bool(swapped)


def to_wgs84(pairs: np.ndarray, crs: str) -> np.ndarray:
    """Pairs (n, 2) in `crs`, easting first, as longitudes and latitudes. (0, 0) stays no position."""
    if not is_offset_in_china(crs):
        try:
            return np.where(pairs.any(axis=1)[:, None], reproject(pairs[:, 0], pairs[:, 1], crs, WGS84), 0)
        except TweetAtlasError:
            raise TweetAtlasError(
                f'CRS is "{crs}", which is unknown. Write it like EPSG:27700 or GCJ-02.'
            ) from None
    in_china = ((pairs > _CHINA[0]) & (pairs < _CHINA[1])).all(axis=1)
    shifted = _from_baidu(pairs[in_china]) if key_of(crs) == "bd09" else pairs[in_china]
    # The offset is published one way only. Each round undoes it about a hundred times more closely.
    true = shifted
    for _ in range(3):
        true = shifted - _gcj_offset(true)
    converted = pairs.copy()
    converted[in_china] = true
    return converted


def is_offset_in_china(crs: str) -> bool:
    return key_of(crs) in ("gcj02", "bd09")


def _gcj_offset(pairs: np.ndarray) -> np.ndarray:
    """The degrees (n, 2) that GCJ-02 adds to WGS 84: a polynomial and some waves, in metres."""
    x, y = (pairs - (105, 35)).T

    def waves(
        axis: np.ndarray, sizes: tuple[int, ...], periods: tuple[float, ...] = (1, 3, 12, 30)
    ) -> np.ndarray:
        return 2 / 3 * np.sin(np.pi * axis[:, None] / periods) @ sizes

    ripple, root = waves(x, (20, 20), (1 / 6, 1 / 2)) + 0.1 * x * y, np.sqrt(np.abs(x))
    east = 300 + x + 2 * y + 0.1 * x**2 + 0.1 * root + ripple + waves(x, (20, 40, 150, 300))
    north = -100 + 2 * x + 3 * y + 0.2 * y**2 + 0.2 * root + ripple + waves(y, (20, 40, 160, 320))
    lat = np.radians(pairs[:, 1])
    squeeze = 1 - _KRASOVSKY_E2 * np.sin(lat) ** 2
    normal = _KRASOVSKY_RADIUS / np.sqrt(squeeze)
    return np.degrees([east / (normal * np.cos(lat)), north * squeeze / (normal * (1 - _KRASOVSKY_E2))]).T


def _from_baidu(pairs: np.ndarray) -> np.ndarray:
    """BD-09 as GCJ-02."""
    x, y = (pairs - (0.0065, 0.006)).T
    radius = np.hypot(x, y) - 2e-5 * np.sin(np.radians(3000 * y))
    angle = np.arctan2(y, x) - 3e-6 * np.cos(np.radians(3000 * x))
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
