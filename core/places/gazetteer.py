"""The world's towns, administrative areas and large natural features, as one table."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..projection import EARTH_RADIUS
from ..resources import RESOURCES

FOLDER = RESOURCES / "places"
# Positions are stored as whole thousandths of a degree, and radii as hundreds of metres.
DEGREE_STEP, RADIUS_STEP = 0.001, 100.0

_CITY_POPULATION = 100_000
_NEAREST_TOWNS, _NEAREST_CITIES = 12, 4


class PlaceKind(IntEnum):
    DISTRICT = 0  # a part of a town
    TOWN = 1
    COUNTY = 2  # a second-order division, whatever its country calls it
    STATE = 3  # a first-order division
    COUNTRY = 4
    NATURAL = 5  # a continent, sea, island, range, lake or river
    OWN = 6  # from the user's layer


@dataclass(frozen=True)
class Gazetteer:
    """Columns with one row for each place. Districts and towns come first.

    lon, lat: the centre in WGS 84 degrees.
    radius: metres. An area's takes in its towns; a town's is that of its people at an urban density.
    parent: the row of the borough or town that a district is part of, else -1.
    county, state, country: the rows of the areas that hold the place, itself included, else -1.
    zone: a position in `zone_names`.
    """

    lon: np.ndarray
    lat: np.ndarray
    radius: np.ndarray
    population: np.ndarray
    kind: np.ndarray
    parent: np.ndarray
    county: np.ndarray
    state: np.ndarray
    country: np.ndarray
    zone: np.ndarray
    zone_names: list[str]
    name_lines: bytes = field(repr=False)

    def __len__(self) -> int:
        return len(self.lon)

    def name(self, row: int) -> str:
        return self.name_lines[self._line_ends[row] + 1 : self._line_ends[row + 1]].decode()

    @cached_property
    def xyz(self) -> np.ndarray:
        """(places, 3) metres from the Earth's centre."""
        return on_sphere(self.lon, self.lat)

    @cached_property
    def town(self) -> np.ndarray:
        """The row of the whole town for each district, and its own for any other place."""
        step_up = np.where(self.parent < 0, np.arange(len(self)), self.parent)
        return step_up[step_up]

    @cached_property
    def town_tree(self) -> Any:
        """A k-d tree of the districts and towns, numbered by their rows."""
        count = np.count_nonzero(self.kind <= PlaceKind.TOWN)
        return _kd_tree(self.xyz[:count])

    def towns_around(self, xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Metres to, and rows of, the nearest towns and districts and then the nearest cities: (points, 16).

        Cities are sought apart, since a city reaches past many nearer villages. A row may come twice.
        """
        cities, city_tree = self._cities
        metres, rows = self.town_tree.query(xyz, _NEAREST_TOWNS)
        city_metres, city_numbers = city_tree.query(xyz, _NEAREST_CITIES)
        return np.hstack([metres, city_metres]), np.hstack([rows, cities[city_numbers]])

    @cached_property
    def _cities(self) -> tuple[np.ndarray, Any]:
        rows = np.flatnonzero((self.kind == PlaceKind.TOWN) & (self.population >= _CITY_POPULATION))
        return rows, _kd_tree(self.xyz[rows])

    @cached_property
    def _line_ends(self) -> np.ndarray:
        return np.append(-1, np.flatnonzero(np.frombuffer(self.name_lines, np.uint8) == ord("\n")))


@cache
def load_gazetteer() -> Gazetteer:
    """The gazetteer that comes with the plugin, read on first use."""
    stored = read_columns(FOLDER / "places.npz")
    return Gazetteer(
        lon=np.cumsum(stored["lon_steps"]) * DEGREE_STEP,
        lat=np.cumsum(stored["lat_steps"]) * DEGREE_STEP,
        radius=stored["radius"] * RADIUS_STEP,
        zone_names=stored["zone_names"].tobytes().decode().split(),
        name_lines=stored["names"].tobytes(),
        **{
            key: stored[key] for key in ("population", "kind", "parent", "county", "state", "country", "zone")
        },
    )


def on_sphere(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """(points, 3) metres from the centre of a spherical Earth, which is near enough for names."""
    lon, lat = np.radians(lon), np.radians(lat)
    from_axis = np.cos(lat)
    return EARTH_RADIUS * np.column_stack([from_axis * np.cos(lon), from_axis * np.sin(lon), np.sin(lat)])


def _kd_tree(xyz: np.ndarray) -> Any:
    # The importer uses the gazetteer too, and need not wait for scipy.
    from scipy.spatial import cKDTree

    return cKDTree(xyz, leafsize=32, balanced_tree=False, compact_nodes=False)


def write_columns(path: Path, columns: dict[str, np.ndarray]) -> None:
    """Store integer columns as planes of their first, second... bytes, which deflate far better."""
    planes = {
        f"{name}.{column.dtype.str[1:]}": np.ascontiguousarray(column[:, None].view(np.uint8).T)
        for name, column in columns.items()
    }
    np.savez_compressed(path, **planes)  # type: ignore[arg-type]


def read_columns(path: Path) -> dict[str, np.ndarray]:
    """The columns stored by `write_columns`."""
    columns = {}
    with np.load(path) as stored:
        for key in stored.files:
            name, dtype = key.split(".")
            columns[name] = np.column_stack(list(stored[key])).view(f"<{dtype}").ravel()
    return columns
