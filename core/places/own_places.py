"""The user's own districts, streets and venues."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ..errors import TweetAtlasError
from .gazetteer import on_sphere


class OwnPlaces:
    """Named shapely points, lines or polygons in WGS 84. Those without a name or a shape are left out.

    lon, lat: a point on each shape. radius: metres from there to its farthest vertex.
    """

    def __init__(self, shapes: Sequence[shapely.Geometry] | np.ndarray, names: Sequence[str]) -> None:
        if len(shapes) != len(names):
            raise TweetAtlasError(f"There are {len(names)} names for {len(shapes)} places.")
        shapes = np.asarray(shapes, object)
        has_name = np.array([bool(name and name.strip()) for name in names], bool)
        usable = np.flatnonzero(has_name & (shapely.get_num_coordinates(shapes) > 0))
        self.shapes = shapely.make_valid(shapes[usable])
        self.names = [" ".join(names[row].split()) for row in usable]
        self.lon, self.lat = shapely.get_coordinates(shapely.point_on_surface(self.shapes)).T

        vertices, shape = shapely.get_coordinates(self.shapes, return_index=True)
        metres = np.linalg.norm(on_sphere(*vertices.T) - on_sphere(self.lon, self.lat)[shape], axis=1)
        self.radius = np.zeros(len(usable))
        np.maximum.at(self.radius, shape, metres)

    def __len__(self) -> int:
        return len(self.names)
