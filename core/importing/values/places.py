"""The arithmetic of places. A box is a row of west, south, east and north."""

from __future__ import annotations

import numpy as np

from ...projection import EARTH_RADIUS

# A point this near to the centre or a corner of its box was worked out from the box.
_SAME_DEGREES = 2e-6


def locate_boxes(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A point for each box, and the metres that a tweet may lie from it."""
    points = _centres(boxes)
    metres = _reach(points, boxes)
    # Twitter's box for a land across the antimeridian spans the globe: that of the USA centres on Spain.
    points[(boxes[:, 0] < -170) & (boxes[:, 2] > 170), 0] = -180
    return points, metres


def is_from_box(pairs: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Tools fill their two coordinate columns from the place where a tweet has no point."""
    at_centre = (np.abs(pairs - _centres(boxes)) < _SAME_DEGREES).all(axis=1)
    at_corner = (np.abs(pairs[:, None] - boxes.reshape(-1, 2, 2)) < _SAME_DEGREES).any(axis=1).all(axis=1)
    return at_centre | at_corner


def are_corners(places: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Which points are their place's corner: its commonest point, or one south-west of all the others."""
    spots = np.column_stack([places, lon, lat])
    _, spot_of, sizes = np.unique(spots, axis=0, return_inverse=True, return_counts=True)
    # With the sizes negated, all three tests ask for the least within the place.
    measures = np.column_stack([-sizes[spot_of.ravel()], lon, lat])
    least = np.full((places.max(initial=0) + 1, 3), np.inf)
    np.minimum.at(least, places, measures)
    is_least = measures == least[places]
    return is_least[:, 0] | is_least[:, 1:].all(axis=1)


def _centres(boxes: np.ndarray) -> np.ndarray:
    west, south, east, north = boxes.T
    middle = (west + east) / 2
    return np.column_stack(
        [np.where(west > east, middle - np.copysign(180, middle), middle), (south + north) / 2]
    )


def _reach(centres: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Metres on the sphere from each centre to the farthest corner."""
    (lon, lat), (west, south, _, north) = np.radians(centres).T, np.radians(boxes).T
    corners = np.array([south, north])
    chord = np.sin((corners - lat) / 2) ** 2 + np.cos(lat) * np.cos(corners) * np.sin((west - lon) / 2) ** 2
    return np.round(2 * EARTH_RADIUS * np.arcsin(np.sqrt(chord.max(axis=0).clip(0, 1))), 1)
