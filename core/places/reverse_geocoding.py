"""Where something is, in words, at its own scale.

The gazetteer has centres and no borders, so a point belongs to the town or district that most likely
reaches it. Near a border that can be the neighbour.
"""

from __future__ import annotations

import re

import numpy as np
import shapely

from ..projection import EARTH_RADIUS
from ..tallies import best_of
from .gazetteer import Gazetteer, PlaceKind, load_gazetteer, on_sphere
from .geography import is_position, sample_points
from .own_places import OwnPlaces

# A place can name a circle of up to this many times its own radius.
_STRETCH = 2.0
# A circle this small has the name of its centre, however small the village there.
_SPOT_METRES = 2500.0
_NEAR_METRES, _FARTHEST_METRES = 15_000.0, 500_000.0
# An own point or line names a circle up to this large, from inside it or from this near.
_VENUE_METRES, _DOORSTEP_METRES = 1000.0, 150.0
# Smaller towns are named with their state.
_WELL_KNOWN_POPULATION = 100_000
_METROPOLIS_RADII, _METROPOLIS_METRES = 7, 70_000.0
# A great city also names its farther surroundings, where the state is too large to say where they are.
_GREAT_POPULATION, _SURROUNDINGS_METRES, _LARGE_STATE_METRES = 500_000, 100_000.0, 300_000.0
_RIVAL_CITIES = 3
# A spot in a city without districts is "central" within this share of its radius, and else has a bearing.
_CENTRAL_SHARE = 0.3
# The share of a set of points, and of the people in a circle, that a name must cover.
_SHARE_OF_POINTS, _SHARE_OF_CIRCLE = 0.8, 0.65
_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
# Many countries have a state of such a name.
_is_mere_direction = re.compile(
    r"(?:(?:north|south|east|west)(?:ern)?|central|centre|capital|province|region|district|division|[ -])+",
    re.IGNORECASE,
).fullmatch


def name_circles(
    lon: np.ndarray, lat: np.ndarray, radius: np.ndarray | float, own: OwnPlaces | None = None
) -> list[str]:
    """Such as "Bronx, New York", "near Utrecht", "Detroit area" or "North Holland". Radii are metres.

    A name is "" without a position, in mid-ocean, and for a circle that spans many countries.

    >>> name_circles([4.9], [52.6], [30_000])
    ['North Holland']
    """
    lon, lat, radius = (np.array(column, float) for column in np.broadcast_arrays(lon, lat, radius))
    names = np.full(len(lon), "", object)
    rows = np.flatnonzero(is_position(lon, lat))
    radius = np.clip(np.nan_to_num(radius), 0, 2 * EARTH_RADIUS)
    if own is not None and len(own):
        names[rows] = _own_names(own, lon[rows], lat[rows], radius[rows])
        rows = rows[names[rows] == ""]
    if len(rows):
        places, xyz = load_gazetteer(), on_sphere(lon[rows], lat[rows])
        for row, centre, home in zip(rows, xyz, _likeliest_places(places, xyz), strict=True):
            names[row] = _name_circle(places, centre, radius[row], home)
    return names.tolist()


def name_area(lon: np.ndarray, lat: np.ndarray, share: float = _SHARE_OF_POINTS) -> str:
    """The area that holds this share of the points: "Buffalo", "Texas and Florida", "Netherlands"; or ""."""
    xyz = sample_points(lon, lat)
    if not len(xyz):
        return ""
    places = load_gazetteer()
    metres, nearest = places.town_tree.query(xyz)
    if np.median(metres) > _FARTHEST_METRES:
        return ""
    homes = np.where(metres < _NEAR_METRES, _likeliest_places(places, xyz), nearest)
    return _name_cover(places, homes, xyz, np.ones(len(xyz)), share)


def full_name(places: Gazetteer, row: int) -> str:
    """A place with as much of what holds it as a stranger needs: "Harlem, Manhattan, New York"."""
    if places.kind[row] == PlaceKind.OWN:
        return places.name(row)
    chain = [row]
    while places.parent[chain[-1]] >= 0:
        chain.append(places.parent[chain[-1]])
    is_small = places.population[chain[-1]] < _WELL_KNOWN_POPULATION
    if (is_small or places.kind[row] == PlaceKind.COUNTY) and places.state[row] >= 0:
        state = places.state[row]
        chain.append(places.country[row] if _is_mere_direction(places.name(state)) else state)
    first, *holders = map(places.name, chain)
    # "Paris 16 Passy" needs no "Paris" after it.
    return ", ".join([first, *(name for name in dict.fromkeys(holders) if name not in first)])


def _likeliest_places(places: Gazetteer, xyz: np.ndarray) -> np.ndarray:
    """The row of each point's town or district. A small place wins close by, and a large one farther out."""
    metres, rows = places.towns_around(xyz)
    cost = (metres / places.radius[rows]) ** 2 + np.log(places.radius[rows])
    # A city does not reach across a border: the nearest place tells the state.
    cost[places.state[rows] != places.state[rows[:, :1]]] = np.inf
    # Nor does it reach past the centre of a larger one, as Giza would into Cairo. (points, 16, 16)
    people = np.where(places.kind[rows] == PlaceKind.TOWN, places.population[rows], np.nan)
    cost[((metres[:, None] < metres[..., None]) & (people[:, None] > people[..., None])).any(axis=2)] = np.inf
    return rows[np.arange(len(rows)), cost.argmin(axis=1)]


def _name_circle(places: Gazetteer, centre: np.ndarray, radius: float, home: int) -> str:
    while radius > _STRETCH * places.radius[home] and places.parent[home] >= 0:
        home = places.parent[home]
    if radius > max(_STRETCH * places.radius[home], _SPOT_METRES):
        towns = np.array(places.town_tree.query_ball_point(centre, radius), int)
        towns = towns[places.kind[towns] == PlaceKind.TOWN]
        if len(towns) > 1:
            xyz = places.xyz[towns]
            nearness = np.exp(-2 * ((xyz - centre) ** 2).sum(axis=1) / radius**2)
            return _name_cover(places, towns, xyz, places.population[towns] * nearness, _SHARE_OF_CIRCLE)
    if _is_within(places, centre, home):
        return _name_part(places, centre, radius, home)

    town = places.town[home]
    if _is_within(places, centre, town):
        return _name_part(places, centre, radius, town)
    if np.linalg.norm(centre - places.xyz[town]) < places.radius[town] + _NEAR_METRES:
        return f"near {full_name(places, town)}"
    metres, nearest = places.town_tree.query(centre)
    town = places.town[nearest]
    if metres < _NEAR_METRES:
        return f"near {full_name(places, town)}"
    if metres > _FARTHEST_METRES:
        return ""
    return f"{metres / 1000:.0f} km {_direction(places.xyz[nearest], centre)} of {full_name(places, town)}"


def _name_part(places: Gazetteer, centre: np.ndarray, radius: float, row: int) -> str:
    """A small circle in a city is in "central Detroit" or "north-west Detroit"."""
    is_city = places.kind[row] == PlaceKind.TOWN and places.population[row] >= _WELL_KNOWN_POPULATION
    middle = _CENTRAL_SHARE * places.radius[row]
    if not is_city or radius > min(middle, _VENUE_METRES):
        return full_name(places, row)
    is_central = np.linalg.norm(centre - places.xyz[row]) < middle
    return f"{'central' if is_central else _direction(places.xyz[row], centre)} {places.name(row)}"


def _name_areas(places: Gazetteer, rows: list[int]) -> str:
    names = [places.name(row) for row in rows]
    country = f", {places.name(places.country[rows[0]])}" if any(map(_is_mere_direction, names)) else ""
    return " and ".join(names) + country


def _is_within(places: Gazetteer, xyz: np.ndarray, row: int) -> bool:
    return bool(np.linalg.norm(xyz - places.xyz[row]) < 1.3 * places.radius[row] + 700)


def _direction(origin: np.ndarray, target: np.ndarray) -> str:
    east = np.cross([0, 0, 1], origin)
    north = np.cross(origin, east) / EARTH_RADIUS
    return _COMPASS[round(np.arctan2(target @ east, target @ north) / (np.pi / 4)) % 8]


def _name_cover(
    places: Gazetteer, homes: np.ndarray, xyz: np.ndarray, weight: np.ndarray, share: float
) -> str:
    """The narrowest name for `share` of the weight of some points, each with the row of its town."""
    weight = weight / weight.sum()

    def holding(area_of_place: np.ndarray, most: int) -> list[int]:
        """The `most` heaviest areas, if they hold the share."""
        areas, area = np.unique(area_of_place[homes], return_inverse=True)
        totals = np.bincount(area, weight) * (areas >= 0)
        heaviest = np.argsort(-totals, kind="stable")[:most]
        return areas[heaviest].tolist() if totals[heaviest].sum() >= share else []

    def share_within(metres: float, centre: np.ndarray) -> float:
        return float(weight[np.linalg.norm(xyz - centre, axis=1) <= metres].sum())

    def reach_of(town: int) -> float:
        return min(_METROPOLIS_RADII * places.radius[town], _METROPOLIS_METRES)

    for town in holding(places.town, 1):
        if share_within(reach_of(town), places.xyz[town]) >= share:
            return full_name(places, town)
    for state in holding(places.state, 1):
        fills_state = share_within(places.radius[state] / 4, weight @ xyz) < share
        if fills_state:
            return _name_areas(places, [state])
    towns, town_of_point = np.unique(places.town[homes], return_inverse=True)
    claim = np.bincount(town_of_point, weight) * places.radius[towns]
    cities = towns[np.argsort(-claim, kind="stable")[:_RIVAL_CITIES]]
    is_great = places.population[cities] >= _GREAT_POPULATION
    is_great &= places.radius[places.state[cities]] > _LARGE_STATE_METRES
    reaches = [(cities[0], reach_of(cities[0])), *((city, _SURROUNDINGS_METRES) for city in cities[is_great])]
    for city, metres in reaches:
        if share_within(metres, places.xyz[city]) >= share:
            return f"{places.name(city)} area"
    for level, most in ((places.county, 1), (places.state, 1), (places.state, 2), (places.country, 1)):
        if areas := holding(level, most):
            return _name_areas(places, areas)
    return " and ".join(map(places.name, holding(places.country, 2)))


def _own_names(own: OwnPlaces, lon: np.ndarray, lat: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """The nearest point or line that fits each circle, else the smallest polygon round its centre; or ""."""
    centres = shapely.points((lon + 180) % 360 - 180, lat)
    degrees = np.degrees(_VENUE_METRES / EARTH_RADIUS) / np.cos(np.radians(lat)).clip(0.01)
    circle, shape = shapely.STRtree(own.shapes).query(shapely.buffer(centres, degrees, quad_segs=1))
    ends = on_sphere(*shapely.get_coordinates(shapely.shortest_line(centres[circle], own.shapes[shape])).T)
    metres, radius = np.linalg.norm(ends[::2] - ends[1::2], axis=1), radius[circle]

    is_polygon = shapely.get_dimensions(own.shapes)[shape] == 2
    fits = radius <= np.maximum(_STRETCH * own.radius[shape] * is_polygon, _VENUE_METRES)
    fits &= metres <= np.where(is_polygon, 0, np.maximum(radius, _DOORSTEP_METRES))
    cost = np.where(is_polygon, own.radius[shape], metres)
    best = best_of(circle[fits], -cost[fits], len(lon))
    return np.array([*own.names, ""], object)[np.append(shape[fits], -1)[best]]
