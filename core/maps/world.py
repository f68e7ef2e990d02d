"""Countries and states as a map's backdrop, and as names for where it lies."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import shapely

from .plane import Plane, degrees

# On a narrower map than this, in metres, the world map's coasts would run through the wrong streets.
NARROWEST_WITH_OUTLINES = 120_000

_COAST_DEGREES = 0.25
_FAR_SIDE_DEGREES = 8
_SHARE_TO_NAME = 0.9


@dataclass(frozen=True)
class Areas:
    """Named polygons."""

    shapes: np.ndarray
    names: np.ndarray

    def drawn(self, plane: Plane, frame: np.ndarray | None, tolerance: float) -> Areas:
        """From WGS 84 to the plane, cut to the frame and simplified to `tolerance` metres."""
        # Cutting in degrees first spares projecting the whole world, and parts what crosses the map's edge.
        up = across = 179.99
        if frame is not None and not plane.is_world:
            up = 1.5 * np.abs(frame).max() / 100_000
            across = min(up / np.cos(np.radians(min(abs(plane.lat) + up, 89.9))), across)
        south, north = max(plane.lat - up, -89.9), min(plane.lat + up, 89.9)
        middles = plane.lon + np.array([-360, 0, 360])
        pieces = [shapely.clip_by_rect(self.shapes, at - across, south, at + across, north) for at in middles]
        shapes, names = np.concatenate(pieces), np.tile(self.names, 3)
        kept = shapely.area(shapes) > 0
        if not plane.is_world:
            # An azimuthal plane would smear what lies at the far side of the Earth all round its rim.
            antipodes = shapely.multipoints([(plane.lon + turn, -plane.lat) for turn in (-180, 180)])
            kept[kept] = shapely.distance(shapely.envelope(shapes[kept]), antipodes) > _FAR_SIDE_DEGREES
        shapes = shapely.transform(shapely.segmentize(shapes[kept], 1), lambda at: plane.project(*at.T))
        shapes = shapely.simplify(shapes, tolerance, preserve_topology=False)
        if frame is not None:
            shapes = shapely.clip_by_rect(shapes, *frame.ravel())
        seen = shapely.area(shapes) > tolerance**2
        return Areas(shapes[seen], names[kept][seen])

    def names_at(self, lon: np.ndarray, lat: np.ndarray) -> list[str]:
        """The nearest area counts, since the coasts are coarse. Far out at sea the name is empty."""
        points, nearest = shapely.STRtree(self.shapes).query_nearest(
            shapely.points(lon, lat), _COAST_DEGREES, all_matches=False
        )
        names = np.full(len(lon), "", object)
        names[points] = self.names[nearest]
        return names.tolist()


@dataclass(frozen=True)
class World:
    countries: Areas
    states: Areas

    def place_of(self, directions: np.ndarray) -> str:
        """The one or two states, or else countries, that hold nearly all of these unit vectors; or ""."""
        for areas in (self.states, self.countries):
            counts = Counter(filter(None, areas.names_at(*degrees(directions).T)))
            for most in (1, 2):
                named = dict(counts.most_common(most))
                if sum(named.values()) >= _SHARE_TO_NAME * len(directions):
                    return " and ".join(named)
        return ""
