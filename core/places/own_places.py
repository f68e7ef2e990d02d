"""The user's own districts, streets and venues."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ..errors import TweetAtlasError
from .gazetteer import Gazetteer, PlaceKind, on_sphere

# The geoparser weighs a place by its people. The user's word makes each as well known as a town of this size.
_NOTIONAL_POPULATION = 50_000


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
        self.names = [" ".join(names[row].split()) for row in usable.tolist()]
        self.lon, self.lat = shapely.get_coordinates(shapely.point_on_surface(self.shapes)).T

        vertices, shape = shapely.get_coordinates(self.shapes, return_index=True)
        metres = np.linalg.norm(on_sphere(*vertices.T) - on_sphere(self.lon, self.lat)[shape], axis=1)
        self.radius = np.zeros(len(usable))
        np.maximum.at(self.radius, shape, metres)

    def __len__(self) -> int:
        return len(self.names)

    def joined_by_name(self) -> OwnPlaces:
        """One place for each name, since a street comes in many pieces."""
        pieces: dict[str, list[shapely.Geometry]] = {}
        for name, shape in zip(self.names, self.shapes, strict=True):
            pieces.setdefault(name, []).append(shape)
        return OwnPlaces([shapely.GeometryCollection(shapes) for shapes in pieces.values()], list(pieces))

    def added_to(self, places: Gazetteer) -> Gazetteer:
        """The gazetteer with these as its last rows, each in the areas of its nearest town."""
        _, nearest = places.town_tree.query(on_sphere(self.lon, self.lat))
        added = {name: getattr(places, name)[nearest] for name in ("county", "state", "country", "zone")}
        added |= {"lon": self.lon, "lat": self.lat, "radius": self.radius}
        for name, value in (("population", _NOTIONAL_POPULATION), ("kind", PlaceKind.OWN), ("parent", -1)):
            added[name] = np.full(len(self), value, getattr(places, name).dtype)
        columns: dict[str, Any] = {name: np.append(getattr(places, name), new) for name, new in added.items()}
        lines = "".join(f"{name}\n" for name in self.names).encode()
        return replace(places, name_lines=places.name_lines + lines, **columns)
