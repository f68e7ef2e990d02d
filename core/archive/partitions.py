"""Cut an archive into boxes of time and space. The plan follows from the data, never from the workers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import even_steps
from ..projection import EARTH_RADIUS

# Cuts in time keep wide events in one piece, so they are preferred until margins double the work.
_MOST_WORK = 2.0
# A cut in space may have this share of the tweets in its margins. More, and it runs through a city.
_MOST_SHARED = 0.25
_CUTS_TRIED, _POINTS_READ = 40, 20_000


@dataclass(frozen=True)
class Margin:
    """How far a partition sees beyond its own box."""

    seconds: float = 0.0
    metres: float = 0.0

    @property
    def degrees(self) -> float:
        """Of latitude, with one part in a hundred to spare for the Earth's flattening."""
        return float(np.degrees(1.01 * self.metres / EARTH_RADIUS))

    def degrees_east(self, lat: np.ndarray | float) -> np.ndarray:
        return self.degrees / np.cos(np.radians(np.minimum(np.abs(lat) + self.degrees, 90)))


@dataclass(frozen=True)
class Box:
    """A partition owns the tweets from each lower bound up to, but not including, the upper one."""

    start: float = -np.inf
    end: float = np.inf
    west: float = -180.0
    east: float = 180.0
    south: float = -90.0
    north: float = 91.0

    @property
    def area(self) -> tuple[float, float, float, float]:
        return self.west, self.east, self.south, self.north

    def holds(self, points: np.ndarray, margin: Margin | None = None) -> np.ndarray:
        """Marks the `points`, 3 x tweets of time, longitude and latitude, in the box or its margin."""
        (time, lon, lat), reach = points, margin or Margin()
        # Rounding can make a first remainder 360.
        lon = (lon + 180) % 360 % 360 - 180
        in_lon = (lon >= self.west) & (lon < self.east)
        if reach.metres and not in_lon.all():
            in_lon |= np.minimum((self.west - lon) % 360, (lon - self.east) % 360) <= reach.degrees_east(lat)
        in_time = (time >= self.start - reach.seconds) & (time < self.end + reach.seconds)
        return in_lon & in_time & (lat >= self.south - reach.degrees) & (lat < self.north + reach.degrees)


def plan_partitions(sample: np.ndarray, most: float, margin: Margin) -> list[Box]:
    """Boxes that cover all time and space, each with at most `most` of the `sample` in it and its margin.

    `sample` is 3 x tweets: time, longitude and latitude. A place too busy for that gets larger partitions.
    """
    return _divide(Box(), sample[:, np.lexsort(sample[::-1])], max(int(most), 1), margin)


def _divide(box: Box, seen: np.ndarray, most: int, margin: Margin) -> list[Box]:
    """`seen` is the sample in the box and its margin, in order of time."""
    time = seen[0]
    if len(time) <= most:
        return [box]
    bounds = np.array(_cuts_in_time(time, most, margin.seconds))
    loads = np.searchsorted(time, bounds[1:] + margin.seconds) - np.searchsorted(
        time, bounds[:-1] - margin.seconds
    )
    is_enough = loads.max() <= most and loads.sum() <= _MOST_WORK * len(time)
    if not is_enough and (halves := _cut_in_space(box, seen[:, even_steps(len(time), _POINTS_READ)], margin)):
        return [
            part for half in halves for part in _divide(half, seen[:, half.holds(seen, margin)], most, margin)
        ]
    if loads.max() == len(time):
        return [box]
    return [replace(box, start=start, end=end) for start, end in pairwise(bounds.tolist())]


def _cuts_in_time(time: np.ndarray, most: int, margin: float) -> list[float]:
    """The bounds of slabs that are as long as `most` allows, but no shorter than a margin."""
    bounds, start = [-np.inf], time[0]
    while (last := np.searchsorted(time, start - margin) + most) < len(time):
        start = max(time[last] - margin, time[min(np.searchsorted(time, start), len(time) - 1)] + margin)
        if start > time[-1]:
            break
        bounds.append(start)
    return [*bounds, np.inf]


def _cut_in_space(box: Box, seen: np.ndarray, margin: Margin) -> tuple[Box, Box] | None:
    """Two halves, parted where few tweets are; None if every cut would run through the crowd."""
    _, lon, lat = seen
    options = []
    for axis, low, high in (((lon + 180) % 360 - 180, "west", "east"), (lat, "south", "north")):
        marks = np.quantile(axis, np.linspace(0, 1, _CUTS_TRIED))
        aside = 3 * margin.degrees
        for cut in np.unique([*(marks[1:] + marks[:-1]) / 2, *marks - aside, *marks + aside]).tolist():
            if getattr(box, low) < cut < getattr(box, high):
                halves = replace(box, **{high: cut}), replace(box, **{low: cut})
                shares = [half.holds(seen, margin).mean() for half in halves]
                shared = sum(shares) - 1
                if shared <= _MOST_SHARED and max(shares) <= 0.9:
                    options.append((max(shares) + shared / _MOST_SHARED, halves))
    return min(options, key=lambda option: option[0])[1] if options else None
