"""Gatherings, and the visits that make them up: what one author posts during one stay."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...arrays import is_first, pack_pairs
from ...durations import DAY, HOUR
from ...tallies import extremes, look_up, renumber, squared_lengths, tally
from ..engine.clustering import Clusters
from ..pattern import PointPattern
from ..settings import ScanSettings

_VISITS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Visits:
    """In order of gathering, then of time. `of_tweet` is -1 for a tweet in no gathering.

    A visit has the place and time of its middle tweet, and `crowd` is that tweet's neighbour count.
    """

    of_tweet: np.ndarray
    gathering: np.ndarray
    author: np.ndarray
    points: np.ndarray
    time: np.ndarray
    crowd: np.ndarray

    def __len__(self) -> int:
        return len(self.time)

    def to_tweets(self, label: np.ndarray) -> np.ndarray:
        """A label of each visit as a label of each tweet."""
        return look_up(label, self.of_tweet)

    def batches(self) -> list[slice]:
        """Runs of whole gatherings, each an independent job."""
        cuts = np.unique(np.searchsorted(self.gathering, self.gathering[::_VISITS_AT_ONCE])).tolist()
        return [slice(first, last) for first, last in pairwise([*cuts, len(self)])]

    def take(self, rows: slice) -> Visits:
        """Some visits, without the way back to their tweets."""
        columns = (self.gathering, self.author, self.points, self.time, self.crowd)
        return Visits(self.of_tweet[:0], *(column[rows] for column in columns))


def find_visits(
    pattern: PointPattern, clusters: Clusters, settings: ScanSettings, wanted: np.ndarray
) -> Visits:
    """The visits of the space-time clusters that the mask wants."""
    gathering = _cut_at_lulls(renumber(clusters.label, wanted), pattern.time, settings.eps_time)
    rows = np.flatnonzero(gathering >= 0)
    speaker = pack_pairs(gathering[rows], pattern.author[rows])
    order = np.argsort(speaker, kind="stable")
    rows, begins = rows[order], is_first(speaker[order])
    again = np.flatnonzero(~begins)
    now, before = rows[again], rows[again - 1]
    begins[again] = (pattern.time[now] - pattern.time[before] > 2 * settings.eps_time) | (
        squared_lengths(pattern.points[now] - pattern.points[before]) > settings.eps_space**2
    )
    first = np.flatnonzero(begins)
    middle = rows[first + np.diff(first, append=len(rows)) // 2]
    order = np.argsort(pack_pairs(gathering[middle], middle))
    number = np.empty(len(order), np.int32)
    number[order] = np.arange(len(order))
    of_tweet = np.full(len(pattern), -1, np.int32)
    of_tweet[rows] = number[np.cumsum(begins) - 1]
    middle = middle[order]
    return Visits(
        of_tweet,
        np.cumsum(is_first(gathering[middle])) - 1,
        pattern.author[middle],
        pattern.points[middle],
        pattern.time[middle],
        clusters.sizes[middle],
    )


def _cut_at_lulls(label: np.ndarray, time: np.ndarray, eps_time: float) -> np.ndarray:
    """A place that never falls silent is one endless cluster: cut it into days, at its quietest hour."""
    period = DAY * np.ceil(4 * eps_time / DAY)
    count = int(label.max(initial=-1)) + 1
    start, end = extremes(label, time, count)
    endless = end - start > period
    number = renumber(label, endless)
    rows = np.flatnonzero(number >= 0)
    hour = (time[rows] % DAY // HOUR).astype(int)
    hourly = tally(number[rows] * 24 + hour, 24 * int(endless.sum())).reshape(-1, 24)
    lull = (np.roll(hourly, 1, 1) + hourly).argmin(axis=1) * HOUR
    day = (time[rows] - lull[number[rows]]) // period
    cut = label.astype(np.int64)
    cut[rows] = count + np.unique(pack_pairs(day, number[rows]), return_inverse=True)[1]
    return cut
