"""Positions that stand for a whole place. A box is a row of west, south, east and north."""

from __future__ import annotations

from itertools import compress

import numpy as np

from ...arrays import is_first
from ...places.gazetteer import load_gazetteer, on_sphere
from ...places.name_index import load_name_index
from ...places.spelling import name_keys
from ...projection import EARTH_RADIUS

# A point this near to the centre or a corner of its box was worked out from the box.
_SAME_DEGREES = 2e-6
_VENUE_METRES, _NAMESAKE_METRES = 200, 20_000
_LEAST_AGREEING, _LEAST_CROWD = 4, 15


def locate_boxes(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A point for each box, and the metres from it to the farthest corner."""
    points = _centres(boxes)
    corners = (
        np.linalg.norm(on_sphere(*points.T) - on_sphere(boxes[:, 0], lat), axis=1) for lat in boxes.T[1::2]
    )
    metres = 2 * EARTH_RADIUS * np.arcsin((np.maximum(*corners) / (2 * EARTH_RADIUS)).clip(0, 1))
    # Twitter's box for a land across the antimeridian spans the globe: that of the USA centres on Spain.
    points[(boxes[:, 0] < -170) & (boxes[:, 2] > 170), 0] = -180
    return points, metres.round(1)


def is_from_box(pairs: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Tools fill their two coordinate columns from the place where a tweet has no point."""
    at_centre = (np.abs(pairs - _centres(boxes)) < _SAME_DEGREES).all(axis=1)
    at_corner = (np.abs(pairs[:, None] - boxes.reshape(-1, 2, 2)) < _SAME_DEGREES).any(axis=1).all(axis=1)
    return at_centre | at_corner


def reach_of_pins(names: list[str], pairs: np.ndarray) -> np.ndarray:
    """Metres for named pins: the radius of the town or area there that bears the name, else a venue's."""
    places, index = load_gazetteer(), load_name_index()
    pins, entries = index.entries_of(name_keys([name.partition(",")[0] for name in names])[0])
    rows = index.place[entries]
    apart = np.linalg.norm(on_sphere(*pairs[pins].T) - on_sphere(places.lon[rows], places.lat[rows]), axis=1)
    is_there = apart < places.radius[rows] + _NAMESAKE_METRES
    metres = np.full(len(names), np.inf)
    np.minimum.at(metres, pins[is_there], places.radius[rows[is_there]])
    return np.where(np.isinf(metres), _VENUE_METRES, metres.clip(_VENUE_METRES))


def name_areas(names: list[str]) -> bool:
    """Whether most of these name towns or larger areas, and not venues."""
    sample = list(dict.fromkeys(filter(None, names)))[:200]
    known = set(load_name_index().entries_of(name_keys(sample)[0])[0].tolist()) if sample else set()
    return 2 * sum("," in name or at in known for at, name in enumerate(sample)) > len(sample)


def are_corners(places: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Which points are their place's corner: its commonest point, or one south-west of all the others."""
    _, places = np.unique(places, return_inverse=True)
    _, spot_of, sizes = np.unique(places + 1j * (lon + np.pi * lat), return_inverse=True, return_counts=True)
    # With the sizes negated, all three tests ask for the least within the place.
    measures = np.column_stack([-sizes[spot_of], lon, lat])
    least = np.full((places.max(initial=0) + 1, 3), np.inf)
    np.minimum.at(least, places, measures)
    is_least = measures == least[places]
    return is_least[:, 0] | is_least[:, 1:].all(axis=1)


def are_geocoded(names: np.ndarray, authors: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Which points were looked up from a place's name. `names` and `authors` are hashes, one for each point.

    Different people who give one name are then at the very same spot, which people with a GPS never are.
    """
    spots = lon + np.pi * lat
    order = np.lexsort([authors, spots, names])
    new_name = is_first(names[order])
    new_spot = new_name | is_first(spots[order])
    # A visit is an author at one spot under one name.
    new_visit, spot_of = new_spot | is_first(authors[order]), np.cumsum(new_spot) - 1
    visitors, name_of_spot = np.bincount(spot_of[new_visit]), np.cumsum(new_name)[new_spot] - 1
    commonest = np.zeros(new_name.sum(), np.int64)
    np.maximum.at(commonest, name_of_spot, visitors)
    is_shared = (visitors == commonest[name_of_spot]) & (visitors > 1)
    agreeing, possible = (commonest - 1).sum(), new_visit.sum() - len(commonest)
    # At a stadium, people from everywhere share one spot.
    is_one_venue = 5 * len(set(spots[order][new_spot][is_shared].tolist())) <= is_shared.sum() + 3 > 4
    geocoded = np.zeros(len(names), bool)
    if agreeing >= max(_LEAST_AGREEING, 0.6 * possible) and not is_one_venue:
        geocoded[order] = is_shared[spot_of] | (agreeing >= 0.9 * possible)
    return geocoded


def crowding(authors: list[str], pairs: np.ndarray) -> str:
    """Says so if far more authors than points are there, as after geocoding; else it is empty."""
    is_point = np.abs(pairs).sum(axis=1) > 0
    people, points = len(set(compress(authors, is_point))), len(np.unique(pairs[is_point] @ [1, np.pi]))
    is_crowded = people >= max(2 * points, _LEAST_CROWD) and points > 1
    return f"{people:,} authors share only {points:,} points, which are taken as exact." * is_crowded


def _centres(boxes: np.ndarray) -> np.ndarray:
    west, south, east, north = boxes.T
    middle = (west + east) / 2
    return np.column_stack(
        [np.where(west > east, middle - np.copysign(180, middle), middle), (south + north) / 2]
    )
