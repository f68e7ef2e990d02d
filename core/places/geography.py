"""What the gazetteer knows about positions: time zones, towns to label, and where people live."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import even_steps, starts_of
from .gazetteer import PlaceKind, load_gazetteer, on_sphere
from .name_index import NameForm, load_name_index
from .spelling import name_keys

_SAMPLE_POINTS = 5000
_CELLS_ROUND = 3600
# A place counts as this many times less populous under a name that is not its main one.
_OTHER_NAME_DISCOUNT = 10


@dataclass(frozen=True)
class Towns:
    """Towns and districts, the most populous first. `radius` is in metres, and a guess from population."""

    names: list[str]
    lon: np.ndarray
    lat: np.ndarray
    population: np.ndarray
    radius: np.ndarray
    is_district: np.ndarray


def towns_in_box(west: float, south: float, east: float, north: float, most: int = 500) -> Towns:
    """The most populous towns and districts in a box. One across the antimeridian is 170 to -170."""
    places = load_gazetteer()
    width = east - west if east >= west else east - west + 360
    rows = np.flatnonzero((places.lat >= south) & (places.lat <= north) & (places.kind <= PlaceKind.TOWN))
    rows = rows[(places.lon[rows] - west) % 360 <= width]
    rows = rows[np.argsort(-places.population[rows], kind="stable")[:most]]
    return Towns(
        [places.name(row) for row in rows],
        places.lon[rows],
        places.lat[rows],
        places.population[rows],
        places.radius[rows],
        places.kind[rows] == PlaceKind.DISTRICT,
    )


def people_nearby(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """The people in towns within about 25 km of each position; 0 at sea, and for one out of range.

    It counts a square of 5 by 5 cells, each a tenth of a degree wide.
    """
    town_cells, people_before = _people_by_cell()
    valid = is_position(lon, lat)
    # (points, 5): the middle cell of each row of the square.
    middles = (
        _cells(np.asarray(lon)[valid], np.asarray(lat)[valid])[:, None] + np.arange(-2, 3) * _CELLS_ROUND
    )
    west, east = np.searchsorted(town_cells, middles - 2), np.searchsorted(town_cells, middles + 3)
    people = np.zeros(len(valid))
    people[valid] = (people_before[east] - people_before[west]).sum(axis=1)
    return people


def zone_of_points(lon: np.ndarray, lat: np.ndarray) -> str:
    """The time zone that most of the points lie in, such as "Europe/Amsterdam"; "UTC" without any."""
    xyz = sample_points(lon, lat)
    if not len(xyz):
        return "UTC"
    places = load_gazetteer()
    _, nearest = places.town_tree.query(xyz)
    return places.zone_names[np.bincount(places.zone[nearest]).argmax()]


def zone_of_name(text: str) -> str:
    """The time zone of a typed place such as "Beijing", "Texas" or "Portland, Maine"; "" if there is none.

    Of namesakes the most populous is meant. An area has the zone that most of its people live in.
    """
    places, index = load_gazetteer(), load_name_index()
    part, entries = index.entries_of(name_keys(text.split(","))[0])
    rows = index.place[entries]
    fits = (part == 0) & (places.kind[rows] != PlaceKind.NATURAL)
    for later in range(1, text.strip(", ").count(",") + 1):
        holders = [places.town[rows], places.county[rows], places.state[rows], places.country[rows]]
        fits &= np.isin(holders, rows[part == later]).any(axis=0)
    if not fits.any():
        return ""
    weight = places.population[rows] / np.where(index.form[entries] == NameForm.MAIN, 1, _OTHER_NAME_DISCOUNT)
    return places.zone_names[places.zone[rows[fits][weight[fits].argmax()]]]


def is_position(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    return (np.abs(lon) <= 360) & (np.abs(lat) <= 90)


def sample_points(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """(points, 3) on the sphere: some thousands of the valid positions, the same in any order of rows."""
    valid = is_position(lon, lat)
    lon, lat = np.asarray(lon, float)[valid], np.asarray(lat, float)[valid]
    picked = np.argsort(lon + np.pi * lat)[even_steps(len(lon), _SAMPLE_POINTS)]
    return on_sphere(lon[picked], lat[picked])


def _cells(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    size = 360 / _CELLS_ROUND
    return ((lat + 90) // size * _CELLS_ROUND + (lon + 180) % 360 // size).astype(np.int64)


@cache
def _people_by_cell() -> tuple[np.ndarray, np.ndarray]:
    """The cell of each town in rising order, and the people of all towns before it."""
    places = load_gazetteer()
    towns = np.flatnonzero(places.kind == PlaceKind.TOWN)
    cells = _cells(places.lon[towns], places.lat[towns])
    order = np.argsort(cells)
    return cells[order], starts_of(places.population[towns[order]])
