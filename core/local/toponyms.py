"""What the gazetteer says of a region's terms: that they name a place in the region, or one far from it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import cKDTree

from ..arrays import is_first, pack_pairs
from ..places.gazetteer import PlaceKind, load_gazetteer, on_sphere
from ..places.name_index import NameForm, load_name_index
from ..places.spelling import name_keys
from ..progress import SILENT
from .regions import Regions, polygon_holding
from .sorting import sort_with_order

# How many times more a term scores for being surely the name of a town in its region.
PLACE_ODDS = 50
# The same for a state or country. People name theirs without saying anything of it.
AREA_ODDS = 0.15
# A town of this many people is as likely to be meant by its name as anything else is.
OTHER_MEANING = 10_000
# People name a far place as often as one in their own region that has this many times fewer people.
FAR_DISCOUNT = 50
# A place counts as this much smaller under an old or foreign name, a shortened one or a code.
OTHER_NAME_SHARE = 0.02

# A place is in the region of the nearest spot, up to this many metres away.
_REACH = 100_000
# A region with a spot this close to a place's edge is not far from it.
_NEAR = 10_000
_CELLS_PER_DEGREE = 100
# A fourth coordinate keeps each region's spots further from all others' than any two points on Earth.
_REGION_GAP = 1e8


@dataclass(frozen=True)
class RegionExtents:
    """Spots that each region holds, to about a kilometre: `xyz` is (spots, 3) metres, `region` (spots,)."""

    xyz: np.ndarray
    region: np.ndarray

    @classmethod
    def of(cls, lon: np.ndarray, lat: np.ndarray, region: np.ndarray, regions: Regions) -> RegionExtents:
        """From each tweet's position (`lon` is NaN without one) and region, and the towns within outlines."""
        of_tweets = (column[np.isfinite(lon)] for column in (lon, lat, region))
        lon, lat, region = map(np.concatenate, zip(of_tweets, _towns_within(regions), strict=True))
        column, row = (np.round(axis * _CELLS_PER_DEGREE).astype(np.int64) for axis in (lon % 360, lat + 90))
        keys, order = sort_with_order(pack_pairs(region, row << 16 | column))
        spots = order[is_first(keys)]
        xyz = on_sphere(column[spots] / _CELLS_PER_DEGREE, row[spots] / _CELLS_PER_DEGREE - 90)
        return cls(xyz, region[spots])

    def metres_to_any(self, xyz: np.ndarray) -> np.ndarray:
        """From each point to the nearest spot; infinite beyond reach."""
        return self._tree.query(xyz, distance_upper_bound=_REACH)[0]

    def metres_to(self, region: np.ndarray, xyz: np.ndarray) -> np.ndarray:
        """From each point to the nearest spot of its `region`; infinite for a region without positions."""
        points = np.column_stack([xyz, region * _REGION_GAP])
        return self._tree_by_region.query(points, distance_upper_bound=_REGION_GAP / 2)[0]

    @cached_property
    def _tree(self) -> cKDTree:
        return cKDTree(self.xyz, balanced_tree=False)

    @cached_property
    def _tree_by_region(self) -> cKDTree:
        return cKDTree(np.column_stack([self.xyz, self.region * _REGION_GAP]), balanced_tree=False)


def _towns_within(regions: Regions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lon, lat and region of the towns in the outlines. Tweets may all sit on a state's one pin."""
    if not regions.outlines:
        return np.empty(0), np.empty(0), np.empty(0, np.int32)
    places = load_gazetteer()
    towns = np.flatnonzero(places.kind <= PlaceKind.TOWN)
    towns = towns[np.argsort(places.lon[towns], kind="stable")]
    outlines = np.array([regions.outlines.get(name) for name in regions.names], object)
    by_size = np.argsort(shapely.area(outlines), kind="stable")[
        : np.count_nonzero(shapely.is_geometry(outlines))
    ]
    shapely.prepare(outlines)
    found = polygon_holding(places.lon[towns], places.lat[towns], outlines[by_size], SILENT)
    return places.lon[towns[found >= 0]], places.lat[towns[found >= 0]], by_size[found[found >= 0]]


def town_names(extents: RegionExtents) -> list[str]:
    """The names of several words of towns in reach of any region, so that "ann arbor" can be one term."""
    if not len(extents.region):
        return []
    places, index = load_gazetteer(), load_name_index()
    rows = index.place[(index.segments > 1) & (index.form == NameForm.MAIN)]
    xyz = places.xyz[rows]
    in_box = ((xyz > extents.xyz.min(axis=0) - _REACH) & (xyz < extents.xyz.max(axis=0) + _REACH)).all(axis=1)
    return [places.name(row) for row in rows[in_box][np.isfinite(extents.metres_to_any(xyz[in_box]))]]


def place_odds(names: list[str], region: np.ndarray, extents: RegionExtents) -> np.ndarray:
    """For each name and region: above 1 for a place in the region, below 1 for a far one, else 1.

    It is the mean of the odds of all that the name may mean, each weighed by how likely it is meant.
    """
    name, weight, odds = _meanings(names, region, extents)
    total = OTHER_MEANING + np.bincount(name, weight, len(names))
    return (OTHER_MEANING + np.bincount(name, weight * odds, len(names))) / total


def place_shares(names: list[str], region: np.ndarray, extents: RegionExtents) -> np.ndarray:
    """For each name and region, how likely it is that a place is meant, whether near or far."""
    name, weight, _ = _meanings(names, region, extents)
    as_place = np.bincount(name, weight, len(names))
    return as_place / (as_place + OTHER_MEANING)


def _meanings(
    names: list[str], region: np.ndarray, extents: RegionExtents
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each place that bears one of the names: the name's position, the place's weight, and its odds."""
    places, index = load_gazetteer(), load_name_index()
    name, entry = index.entries_of(name_keys([name.removesuffix("'s") for name in names])[0])
    place = index.place[entry]
    metres = extents.metres_to(region[name], places.xyz[place])
    is_near = metres <= places.radius[place] + _NEAR
    is_inside = metres < _REACH
    is_inside[is_inside] = metres[is_inside] <= extents.metres_to_any(places.xyz[place[is_inside]]) + 1
    is_far = ~is_inside & ~is_near & np.isfinite(metres)
    is_town = places.kind[place] <= PlaceKind.COUNTY
    odds = np.select([is_inside & is_town, is_inside, is_far], [PLACE_ODDS, AREA_ODDS, 0], 1)
    people = places.population[place] * np.where(index.form[entry] == NameForm.MAIN, 1, OTHER_NAME_SHARE)
    return name, people / np.where(is_inside | is_near, 1, FAR_DISCOUNT), odds
