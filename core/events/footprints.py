"""The area that each event covers."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import is_first
from ..projection import EARTH_RADIUS

MARGIN_METRES = 30.0

_CORNERS = np.exp(2j * np.pi * np.arange(12) / 12)


def footprints(
    lon: np.ndarray,
    lat: np.ndarray,
    label: np.ndarray,
    count: int,
    margin: np.ndarray | float = MARGIN_METRES,
) -> list[shapely.Polygon]:
    """For clusters 0 to count - 1, the hull of their tweets plus a margin in metres, in WGS 84 degrees.

    Each is built in a plane that touches the Earth at one of its tweets. One that crosses the
    antimeridian stays whole, with longitudes a little past 180.
    """
    if not count:
        return []
    members = np.flatnonzero(label >= 0)
    members = members[np.argsort(label[members], kind="stable")]
    cluster, lon, lat = label[members], np.radians(lon[members]), np.radians(lat[members])
    origin_lon, origin_lat = lon[is_first(cluster)], lat[is_first(cluster)]
    plane = _to_plane(lon - origin_lon[cluster], lat, origin_lat[cluster])

    corners, cluster = _hulls(plane, cluster)
    angle = np.broadcast_to(margin, count)[cluster, None, None] / EARTH_RADIUS
    widened = corners[:, None] + angle * np.column_stack([_CORNERS.real, _CORNERS.imag])
    ring, cluster = _hulls(widened.reshape(-1, 2), np.repeat(cluster, len(_CORNERS)))

    east, lat = _from_plane(ring, origin_lat[cluster])
    degrees = np.degrees(np.column_stack([origin_lon[cluster] + east, lat]))
    polygons = shapely.polygons(shapely.linearrings(degrees, indices=cluster))
    # A ring around a pole is no polygon in degrees, so all that lies beyond its furthest corner serves.
    pole = np.copysign(np.pi / 2, origin_lat)
    hulls = shapely.polygons(shapely.linearrings(ring, indices=cluster))
    for number in np.flatnonzero(shapely.intersects_xy(hulls, _to_plane(0 * pole, pole, origin_lat))):
        end = np.degrees(pole[number])
        rim = max(degrees[cluster == number, 1], key=lambda corner: abs(corner - end))
        polygons[number] = shapely.segmentize(shapely.box(-180, rim, 180, end), 30)
    broken = ~shapely.is_valid(polygons)
    polygons[broken] = shapely.convex_hull(polygons[broken])
    return list(polygons)


def _hulls(points: np.ndarray, cluster: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of each cluster's convex hull in order, and their clusters."""
    # Lines are built far faster than multipoints; a repeated first point lets one tweet be a line too.
    repeats = 1 + is_first(cluster)
    lines = shapely.linestrings(np.repeat(points, repeats, axis=0), indices=np.repeat(cluster, repeats))
    return shapely.get_coordinates(shapely.convex_hull(lines), return_index=True)


def _to_plane(east: np.ndarray, lat: np.ndarray, origin_lat: np.ndarray) -> np.ndarray:
    """The stereographic projection of a unit sphere, which holds all of it but the far point."""
    sin, cos, across = np.sin(origin_lat), np.cos(origin_lat), np.cos(lat) * np.cos(east)
    scale = 2 / np.maximum(1 + sin * np.sin(lat) + cos * across, 1e-9)
    return np.column_stack([scale * np.cos(lat) * np.sin(east), scale * (cos * np.sin(lat) - sin * across)])


def _from_plane(points: np.ndarray, origin_lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shrink = 4 / (4 + np.square(points).sum(axis=1))
    east, north, up = shrink * points[:, 0], shrink * points[:, 1], 2 * shrink - 1
    sin, cos = np.sin(origin_lat), np.cos(origin_lat)
    across = up * cos - north * sin
    return np.arctan2(east, across), np.arctan2(up * sin + north * cos, np.hypot(east, across))
