"""Positions that look exact and are not: rounded coordinates, and the one point that stands for a town."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import count_runs, distinct, is_first, pack_pairs, unpack_pairs
from ..durations import DAY
from ..places.gazetteer import PlaceKind, load_gazetteer, on_sphere
from ..places.name_index import load_name_index
from ..places.spelling import name_keys
from ..projection import EARTH_RADIUS
from ..tallies import count_authors, extremes, look_up, rank_in_run, renumber, tally
from ..text.term_matrix import TermMatrix, rate_elsewhere
from ..text.words import normalise
from .model import LIFT, MINORITY, SCALE_RADII, SEED_AUTHORS, SMALL_CROWD, TOWN_RADIUS
from .pattern import PointPattern

_AUTHORS_READ = 100


def rounding_error(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Half the diagonal of the grid that each position was rounded to, in metres; 0 past two decimals."""

    def on_grid(rows: np.ndarray, decimals: int) -> tuple[np.ndarray, int]:
        for axis in (lon, lat):
            # The tolerance lets coordinates have been through a 32-bit float.
            rows = rows[np.abs(axis[rows] - axis[rows].round(decimals)) < 8e-6]
        return rows, len(distinct(pack_pairs(np.round(lon[rows] * 1e3), np.round(lat[rows] * 1e3 + 9e4))))

    error = np.zeros(len(lon))
    rows, finer = on_grid(np.arange(len(lon)), 3)
    for decimals in (2, 1, 0):
        rows, points = on_grid(rows, decimals)
        # One in a hundred points of a grid is on the next coarser one by chance.
        if points < LIFT * (finer / 100 + 1):
            break
        step = np.radians(10.0**-decimals) * EARTH_RADIUS
        error[rows], finer = step * np.hypot(1, np.cos(np.radians(lat[rows]))) / 2, points
    return error


def pin_radius(
    pattern: PointPattern, independent: np.ndarray, terms: TermMatrix, vocabulary: list[str]
) -> np.ndarray:
    """For each tweet, how far it may be from a pin that it sits on; else 0.

    Phones never agree to the last digit, so a point that several authors share on several days, or a crowd
    on one, was picked from a list. It is a venue if they have a name for it, other than their town's.
    Otherwise it stands for the town, or for all that is nearer to it than to the next such point.
    """
    pin, readers = _shared_points(pattern, independent)
    count = int(pin.max(initial=-1)) + 1
    if not count:
        return np.zeros(len(pattern))
    first = readers[is_first(pin[readers])]
    xyz = on_sphere(pattern.lon[first], pattern.lat[first])
    named, word = _common_words(pin, readers, terms)
    area_radius = _radius_of_area_named([vocabulary[number] for number in word.tolist()], xyz[named])

    is_venue = tally(named[np.isnan(area_radius)], count) > 0
    radius = extremes(np.where(np.isnan(area_radius), -1, named), np.nan_to_num(area_radius), count)[0]
    nameless = ~is_venue & np.isinf(radius)
    spacing = cKDTree(xyz[nameless]).query(xyz[nameless], [2])[0][:, 0]
    radius[nameless] = np.clip(spacing, SCALE_RADII[0], TOWN_RADIUS)
    return look_up(np.where(is_venue, 0, radius), pin, 0)


def _shared_points(pattern: PointPattern, independent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each tweet's pin or -1, and rows by pin that hold one tweet each of some of its authors."""
    rows = np.flatnonzero(pattern.uncertainty == 0)
    keys = pack_pairs(np.round(pattern.lon[rows] * 1e6), np.round((pattern.lat[rows] + 90) * 1e6))
    points, tweets = count_runs(np.sort(keys))
    points = points[tweets >= 2 * SEED_AUTHORS]
    found = np.searchsorted(points, keys)
    shared = look_up(points, np.where(found < len(points), found, -1)) == keys
    rows, point = rows[shared], found[shared]
    start, end = extremes(point, pattern.time[rows], len(points))
    authors = count_authors(np.where(independent[rows], point, -1), pattern.author[rows], len(points))
    is_pin = authors >= np.where(end - start > DAY, 2 * SEED_AUTHORS, 2 * SMALL_CROWD)
    pin = np.full(len(pattern), -1)
    pin[rows] = renumber(point, is_pin)
    rows = np.flatnonzero((pin >= 0) & independent)
    rows = rows[np.unique(pack_pairs(pin[rows], pattern.author[rows]), return_index=True)[1]]
    every = np.ceil(tally(pin[rows]) / _AUTHORS_READ)[pin[rows]]
    return pin, rows[rank_in_run(pin[rows]) % every == 0]


def _common_words(pin: np.ndarray, readers: np.ndarray, terms: TermMatrix) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a pin and a word that many of its authors use, and far fewer use elsewhere."""
    used = terms.uses[readers]
    keys, users = count_runs(np.sort(pack_pairs(np.repeat(pin[readers], np.diff(used.indptr)), used.indices)))
    at, word = unpack_pairs(keys)
    share, tweets = users / tally(pin[readers])[at], tally(pin)[at]
    frequency = terms.frequency[word]
    elsewhere = rate_elsewhere(
        np.minimum(share * tweets, frequency), frequency, tweets, len(pin), terms.commonness[word]
    )
    common = (users >= SEED_AUTHORS) & (share >= MINORITY) & (share >= LIFT**2 * elsewhere)
    return at[common], word[common]


def _radius_of_area_named(words: list[str], xyz: np.ndarray) -> np.ndarray:
    """The radius of the smallest town or larger area around each point that its word names; else NaN."""
    if not words:
        return np.empty(0)
    places, names = load_gazetteer(), load_name_index()
    asked, entry = names.entries_of(name_keys(words)[0])
    area = names.place[entry]
    # One word of "San Juan" is no name in the index, so the areas around are spelt out too.
    nearest = places.towns_around(xyz)[1]
    around = np.hstack(
        [
            places.town[nearest],
            places.county[nearest],
            places.state[nearest[:, :1]],
            places.country[nearest[:, :1]],
        ]
    )
    parts = {
        row: normalise(places.name(row)).replace("-", " ").split()
        for row in distinct(around[around >= 0]).tolist()
    }
    spelt = [
        (number, row)
        for number, rows in enumerate(around.tolist())
        for row in rows
        if words[number] in parts.get(row, ())
    ]
    asked, area = np.hstack([[asked, area], np.array(spelt, np.int64).reshape(-1, 2).T])
    radius = places.radius[area]
    holds = np.linalg.norm(places.xyz[area] - xyz[asked], axis=1) <= radius + SCALE_RADII[1]
    holds &= (places.kind[area] != PlaceKind.NATURAL) & (
        (places.kind[area] > PlaceKind.DISTRICT) | (radius > SCALE_RADII[1])
    )
    smallest = extremes(asked[holds], np.maximum(radius[holds], SCALE_RADII[0]), len(words))[0]
    return np.where(np.isinf(smallest), np.nan, smallest)
