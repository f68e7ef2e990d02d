"""What is usual: how many people post at a place, or use a word there, at the same hours on other days."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy import sparse

from ...arrays import count_distinct, distinct, ranges, squared_distances
from ...durations import DAY
from ...progress import Progress
from ...tallies import extremes, squared_lengths, surprise, tally
from ...threads import map_on_threads
from ..scene import Scene

# The day itself, then the days that it is compared with.
DAYS = np.array([0, *range(-7, 0), *range(1, 8)])
FEWEST_OTHER_DAYS = 2
# A landmark is busy even on its quiet days. A stadium is not, however many matches the week has.
QUIET_SHARE = 1 / 3
BUSY_SURPRISE = 3.0
# Even a place that was empty on other days is expected to see someone now and then.
BASE_AUTHORS = 0.5

_SITES_AT_ONCE = 1000
_WORDS_AT_ONCE = 2000
_TWEETS_AT_ONCE = 1_000_000
_CELL_HASH = np.array([1, 2**21 + 7, 2**42 + 11])


@dataclass(frozen=True)
class Sites:
    """Where and when each of some groups is: a disc in metres, and a stretch of time."""

    centre: np.ndarray
    radius: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def __len__(self) -> int:
        return len(self.radius)

    def take(self, rows: np.ndarray | slice) -> Sites:
        return Sites(*(getattr(self, item.name)[rows] for item in fields(self)))

    def lasting(self, seconds: float) -> Sites:
        """The same sites, each widened to last at least this long."""
        margin = np.maximum(seconds - (self.end - self.start), 0) / 2
        return replace(self, start=self.start - margin, end=self.end + margin)


def sites_of(label: np.ndarray, points: np.ndarray, time: np.ndarray, count: int) -> Sites:
    """The site of each group. Its radius is the root mean square distance from the centre."""
    inside = label >= 0
    label, points, time = label[inside], points[inside], time[inside]
    sizes = np.maximum(tally(label, count), 1)
    centre = np.column_stack([tally(label, count, axis) / sizes for axis in points.T])
    radius = np.sqrt(tally(label, count, squared_lengths(points - centre[label])) / sizes)
    return Sites(centre, radius, *extremes(label, time, count))


class History:
    """Answers in authors for each site, and NaN where too few other days have tweets to compare with."""

    def __init__(self, scene: Scene, eps_space: float, eps_time: float) -> None:
        self._scene, self._eps_space, self._eps_time = scene, eps_space, eps_time

    def at_places(self, sites: Sites, progress: Progress) -> np.ndarray:
        cell = self._cells[1]
        index = np.sort(cell.astype(np.int64) << 32 | np.arange(len(cell)))
        return self._usual(sites.lasting(2 * self._eps_time), self._cells_around(sites), index, progress)

    def of_words(
        self, sites: Sites, word: np.ndarray, uses: sparse.csr_matrix, progress: Progress
    ) -> np.ndarray:
        """For one word at each site. `uses` is tweets x words."""
        # A word that is used there on every day, at whatever hour, names the place and not an event.
        sites, (known, cell) = sites.lasting(DAY), self._cells
        words, word = np.unique(word, return_inverse=True)
        postings = uses[:, words].tocsc()
        usual = np.empty(len(sites))
        # A key is a word in a cell. It must fit 31 bits, so words are taken some at a time.
        for some in progress.chunks(len(words), min((2**31 - 1) // max(len(known), 1), _WORDS_AT_ONCE)):
            bounds = postings.indptr[some.start : some.stop + 1]
            rows = postings.indices[bounds[0] : bounds[-1]]
            index = (np.repeat(np.arange(len(bounds) - 1) * len(known), np.diff(bounds)) + cell[rows]) << 32
            index |= rows
            index.sort()
            asked = np.flatnonzero((word >= some.start) & (word < some.stop))
            around = self._cells_around(sites.take(asked))
            keys = np.where(around >= 0, (word[asked, None] - some.start) * len(known) + around, -1)
            keys[np.searchsorted(index, keys << 32) == np.searchsorted(index, (keys + 1) << 32)] = -1
            share = progress.part(some.start / len(words), some.stop / len(words))
            usual[asked] = self._usual(sites.take(asked), keys, index, share)
        return usual

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The codes of the cells that have tweets, and the number of each tweet's cell."""
        codes = self._codes(self._scene.points)
        known = distinct(codes)
        return known, np.searchsorted(known, codes).astype(np.int32)

    def _cells_around(self, sites: Sites) -> np.ndarray:
        """Cells are twice the reach, so a disc touches only those at the corners of its box. -1 is empty."""
        known, reach = self._cells[0], self._eps_space
        corners = np.array(list(product((-reach, reach), repeat=sites.centre.shape[1])))
        codes = self._codes(sites.centre[:, None] + corners)
        cells = np.minimum(np.searchsorted(known, codes), len(known) - 1)
        return np.where(known[cells] == codes, cells, -1)

    def _codes(self, points: np.ndarray) -> np.ndarray:
        return np.floor(points / (2 * self._eps_space)).astype(np.int64) @ _CELL_HASH[: points.shape[-1]]

    def _usual(self, sites: Sites, keys: np.ndarray, index: np.ndarray, progress: Progress) -> np.ndarray:
        """`index` ascends, and holds key << 32 | row for the tweets under each key. Key -1 has none."""
        parts = [slice(first, first + _SITES_AT_ONCE) for first in range(0, len(sites), _SITES_AT_ONCE)]
        answers = map_on_threads(
            lambda part: self._usual_of_some(sites.take(part), keys[part], index, progress), parts, progress
        )
        return np.concatenate([np.empty(0), *answers])

    def _usual_of_some(
        self, sites: Sites, keys: np.ndarray, index: np.ndarray, progress: Progress
    ) -> np.ndarray:
        scene = self._scene
        middle, half = (sites.start + sites.end) / 2, (sites.end - sites.start) / 2
        moments = middle[:, None] + np.maximum(np.round(2 * half / DAY), 1)[:, None] * DAY * DAYS
        first = np.searchsorted(scene.time, moments - half[:, None] - 1)
        last = np.searchsorted(scene.time, moments + half[:, None] + 1)

        site, column = np.nonzero(keys >= 0)
        key = keys[site, column, None] << 32
        low = np.searchsorted(index, key | first[site]).ravel()
        lengths = np.searchsorted(index, key | last[site]).ravel() - low
        window = (site[:, None] * len(DAYS) + np.arange(len(DAYS))).ravel()
        reach = np.square(np.clip(2 * sites.radius, self._eps_space / 2, self._eps_space))
        authors, tweets = np.zeros((2, first.size))
        batch = np.cumsum(np.bincount(window, lengths))[window] // _TWEETS_AT_ONCE
        for number in np.unique(batch):
            progress.check()
            chosen = np.flatnonzero(batch == number)
            rows = index[ranges(low[chosen], lengths[chosen])] & 0xFFFFFFFF
            within = np.repeat(window[chosen], lengths[chosen])
            owner = within // len(DAYS)
            near = squared_distances(scene.points, rows, sites.centre, owner) <= reach[owner]
            authors += count_distinct(within[near], scene.voice[rows[near]], first.size)
            tweets += np.bincount(within[near], minlength=first.size)
        recorded = (moments >= scene.time[0]) & (moments <= scene.time[-1]) & (last > first)
        elsewhere = last - first - tweets.reshape(first.shape)
        return _on_ordinary_days(authors.reshape(first.shape), elsewhere, recorded)


def _on_ordinary_days(authors: np.ndarray, elsewhere: np.ndarray, recorded: np.ndarray) -> np.ndarray:
    """The mean of the ordinary other days. Each row is a site, and its first column the day itself.

    Collections have gaps and changes of pace, so a day counts for as much as was collected elsewhere.
    """
    volume = elsewhere + 20
    pace = (volume / volume[:, :1])[:, 1:]
    # An empty day between two recorded ones was a quiet day, as in a file of one stadium's matches.
    seen = np.where(recorded, DAYS, 0)
    within = (seen.min(axis=1, keepdims=True) <= DAYS) & (seen.max(axis=1, keepdims=True) >= DAYS)
    weight, level = np.minimum(pace, 1) * within[:, 1:], authors[:, 1:] / pace
    order = np.argsort(level, axis=1, kind="stable")
    weight, level = np.take_along_axis(weight, order, 1), np.take_along_axis(level, order, 1)
    quota = np.maximum(QUIET_SHARE * weight.sum(axis=1, keepdims=True), 1e-9)
    taken = np.diff(np.minimum(weight.cumsum(axis=1), quota), axis=1, prepend=0)
    quiet = (taken * level / quota).sum(axis=1, keepdims=True)
    # The quiet days are partly quiet by chance, so all days count that are not far above them.
    weight *= surprise(level, quiet + BASE_AUTHORS) < BUSY_SURPRISE
    usual = (weight * level).sum(axis=1) / np.maximum(weight.sum(axis=1), 1e-9)
    return np.where(recorded[:, 1:].sum(axis=1) >= FEWEST_OTHER_DAYS, usual, np.nan)
