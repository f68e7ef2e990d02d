"""What is usual: how many people post at a place, or use a word there, at the same hours on other days.

It rests on counts of authors in separate windows of place and time, which add up over parts of a collection.
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np
from scipy import sparse

from ..arrays import count_distinct, pack_pairs, ranges, squared_distances, unpack_pairs
from ..durations import DAY
from ..progress import Progress
from ..tallies import extremes, squared_lengths, tally
from ..threads import map_on_threads
from .cells import CellIndex
from .model import CONTROL_DAYS, LEAST_LLR, LIFT, PRIOR, QUIET_SHARE, llr
from .pattern import PointPattern

# The day itself, then the days that it is compared with.
DAYS = np.array([0, *CONTROL_DAYS])

_SITES_AT_ONCE = 1000
_WORDS_AT_ONCE = 2000
_TWEETS_AT_ONCE = 1_000_000
# The levels of cell, about 2 and 32 km, in which a site's surroundings show how much was being collected.
_SURROUNDINGS = (1, 3)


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
    """The site of each group. Its radius is the root mean square distance from its mean."""
    inside = label >= 0
    label, points, time = label[inside], points[inside], time[inside]
    sizes = np.maximum(tally(label, count), 1)
    centre = np.column_stack([tally(label, count, axis) / sizes for axis in points.T])
    radius = np.sqrt(tally(label, count, squared_lengths(points - centre[label])) / sizes)
    return Sites(centre, radius, *extremes(label, time, count))


@dataclass(frozen=True)
class BaselineCounts:
    """For each site: its authors on the day itself, and on an ordinary other day with as much collected.

    `controls` is how many such days the estimate is worth. `lately` is the least that two days running saw,
    just before or just after, if that is more than `expected`.
    """

    observed: np.ndarray
    expected: np.ndarray
    controls: np.ndarray
    lately: np.ndarray


def days_to_compare(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Sites x `DAYS`: the shift in seconds to each. A window of several days moves by its own length."""
    return np.maximum(np.round((end - start) / DAY), 1)[:, None] * DAY * DAYS


def on_ordinary_days(
    counts: np.ndarray, exposure: np.ndarray, local_time: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rate for each unit of exposure on ordinary other days, and those days' exposure.

    All three arguments are sites x other days, but `local_time` has the day itself in front. The rate is the
    highest of three: over all days, over working or weekend days alike, and over the same weekday.
    """
    weekday = (local_time // DAY + 3) % 7
    same_kind, same_day = (weekday[:, 1:] >= 5) == (weekday[:, :1] >= 5), weekday[:, 1:] == weekday[:, :1]
    # Three sets of days x sites x days.
    alike = np.array([exposure > 0, same_kind, same_day])
    # One busy day proves no habit.
    alike[1:] &= (alike[1:] * exposure).sum(axis=2, keepdims=True) > 1
    rate, controls = without_busy_days(np.vstack(counts * alike), np.vstack(exposure * alike))
    return rate.reshape(3, -1).max(axis=0), controls[: len(counts)]


def without_busy_days(counts: np.ndarray, exposure: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For sites x days: the rate on the days that are not far above the quietest, and their exposure."""
    rate = counts / np.maximum(exposure, 1e-9)
    order = np.argsort(rate, axis=1, kind="stable")
    rate, exposure = np.take_along_axis(rate, order, 1), np.take_along_axis(exposure, order, 1)
    quota = np.maximum(QUIET_SHARE * exposure.sum(axis=1, keepdims=True), 1e-9)
    taken = np.diff(np.minimum(exposure.cumsum(axis=1), quota), axis=1, prepend=0)
    quiet = (taken * rate / quota).sum(axis=1, keepdims=True)
    # The quiet days are partly quiet by chance, so all days count that are not far above them.
    exposure = exposure * (llr(rate * exposure, quiet * exposure + 0.5) < LEAST_LLR)
    controls = exposure.sum(axis=1)
    return (rate * exposure).sum(axis=1) / np.maximum(controls, 1e-9), controls


def solar_time(time: np.ndarray, lon: np.ndarray | float) -> np.ndarray:
    """Seconds by the sun, less four hours: a night belongs to the day before it."""
    return time + DAY * (lon / 360 - 1 / 6)


class Baseline:
    """Counts authors within `eps_space` of the centres of sites."""

    def __init__(self, pattern: PointPattern, index: CellIndex, eps_space: float, eps_time: float) -> None:
        self._pattern, self._index, self._eps_space, self._eps_time = pattern, index, eps_space, eps_time
        for level in (0, *_SURROUNDINGS):
            index.grid(level)

    def of_crowds(self, sites: Sites, progress: Progress) -> BaselineCounts:
        grid = self._index.grid(0)
        sites = sites.lasting(2 * self._eps_time)
        return BaselineCounts(*self._count(sites, grid.cells_around(sites.centre), grid.keys, progress))

    def of_words(
        self, sites: Sites, word: np.ndarray, uses: sparse.csr_matrix, progress: Progress
    ) -> BaselineCounts:
        """For one word at each site. `uses` is tweets x words."""
        # A word that is used there on every day, at whatever hour, names the place and not an event.
        sites, grid = sites.lasting(DAY), self._index.grid(0)
        words, word = np.unique(word, return_inverse=True)
        postings, cells = uses[:, words].tocsc(), len(grid.codes)
        counts = np.empty((len(fields(BaselineCounts)), len(sites)))
        # A term is a word in a cell. It must fit 31 bits, so words are taken some at a time.
        for some in progress.chunks(len(words), min((2**31 - 1) // max(cells, 1), _WORDS_AT_ONCE)):
            bounds = postings.indptr[some.start : some.stop + 1]
            rows = postings.indices[bounds[0] : bounds[-1]]
            term = np.repeat(np.arange(len(bounds) - 1) * cells, np.diff(bounds)) + grid.cell[rows]
            keys = np.sort(pack_pairs(term, rows))
            asked = np.flatnonzero((word >= some.start) & (word < some.stop))
            around = grid.cells_around(sites.centre[asked])
            terms = np.where(around >= 0, (word[asked, None] - some.start) * cells + around, -1)
            low, high = (np.searchsorted(keys, pack_pairs(terms + step, 0)) for step in (0, 1))
            share = progress.part(some.start / len(words), some.stop / len(words))
            counts[:, asked] = self._count(sites.take(asked), np.where(high > low, terms, -1), keys, share)
        return BaselineCounts(*counts)

    def _count(self, sites: Sites, terms: np.ndarray, keys: np.ndarray, progress: Progress) -> np.ndarray:
        """`BaselineCounts` as rows. `keys` are sorted (term, row), and `terms` sites x cells or -1."""

        def of_some(some: slice) -> np.ndarray:
            return self._count_some(sites.take(some), terms[some], keys, progress)

        parts = [slice(first, first + _SITES_AT_ONCE) for first in range(0, len(sites), _SITES_AT_ONCE)]
        return np.hstack(
            [np.empty((len(fields(BaselineCounts)), 0)), *map_on_threads(of_some, parts, progress)]
        )

    def _count_some(
        self, sites: Sites, terms: np.ndarray, keys: np.ndarray, progress: Progress
    ) -> np.ndarray:
        # All arrays here are sites x `DAYS`.
        time, shift = self._pattern.time, days_to_compare(sites.start, sites.end)
        first = np.searchsorted(time, sites.start[:, None] + shift - 1)
        last = np.searchsorted(time, sites.end[:, None] + shift + 1)
        authors, tweets = self._authors_and_tweets(sites, terms, keys, first, last, progress)

        middle = (sites.start + sites.end)[:, None] / 2 + shift
        # An empty day between two recorded ones was a quiet day, as in a file of one stadium's matches.
        recorded = np.where((middle >= time[0]) & (middle <= time[-1]) & (last > first), DAYS, 0)
        in_span = (recorded.min(axis=1, keepdims=True) <= DAYS) & (
            recorded.max(axis=1, keepdims=True) >= DAYS
        )
        exposure = (self._pace(sites, first, last, tweets) * in_span)[:, 1:]
        lon = self._pattern.lon[self._nearby_row(sites)]
        expected, controls = on_ordinary_days(authors[:, 1:], exposure, solar_time(middle, lon[:, None]))
        running = [authors[:, np.isin(DAYS, days)].min(axis=1) for days in ((-2, -1), (1, 2))]
        return np.array([authors[:, 0], expected, controls, np.max([expected, *running], axis=0)])

    def _authors_and_tweets(
        self,
        sites: Sites,
        terms: np.ndarray,
        keys: np.ndarray,
        first: np.ndarray,
        last: np.ndarray,
        progress: Progress,
    ) -> tuple[np.ndarray, np.ndarray]:
        site, column = np.nonzero(terms >= 0)
        term = terms[site, column, None]
        low = np.searchsorted(keys, pack_pairs(term, first[site])).ravel()
        lengths = np.searchsorted(keys, pack_pairs(term, last[site])).ravel() - low
        window = (site[:, None] * len(DAYS) + np.arange(len(DAYS))).ravel()
        reach = np.square(np.clip(2 * sites.radius, self._eps_space / 2, self._eps_space))
        authors, tweets = np.zeros((2, first.size))
        batch = np.cumsum(np.bincount(window, lengths))[window] // _TWEETS_AT_ONCE
        for number in np.unique(batch):
            progress.check()
            chosen = np.flatnonzero(batch == number)
            rows = unpack_pairs(keys[ranges(low[chosen], lengths[chosen])])[1]
            within = np.repeat(window[chosen], lengths[chosen])
            owner = within // len(DAYS)
            near = squared_distances(self._pattern.points, rows, sites.centre, owner) <= reach[owner]
            authors += count_distinct(within[near], self._pattern.author[rows[near]], first.size)
            tweets += np.bincount(within[near], minlength=first.size)
        return authors.reshape(first.shape), tweets.reshape(first.shape)

    def _pace(self, sites: Sites, first: np.ndarray, last: np.ndarray, own: np.ndarray) -> np.ndarray:
        """What each day is worth: less than 1 if less was collected then, around the site or anywhere.

        It is never more, so a lull elsewhere on the day itself cannot make a steady place look busy.
        """
        grids = [self._index.grid(level) for level in _SURROUNDINGS]
        nearby = [grid.count(grid.cells_at(sites.centre)[:, None], first, last) for grid in grids]
        volume = np.maximum(np.array([last - first, *nearby]) - own, 0) + PRIOR
        pace = volume / volume[..., :1]
        # The edge of a late district may cross a site's own cell, so the next ones are asked too.
        new = np.flatnonzero(own[:, 0] >= 2 * LIFT * (np.quantile(own[:, 1:], QUIET_SHARE, axis=1) + 1))
        around = grids[0].cells_around(sites.centre[new]).T[..., None]
        volume = grids[0].count(around, first[new], last[new])
        # Only a cell with nothing at all shows that nothing was collected.
        others = volume[..., :1] - own[new, :1] * (around == grids[0].cells_at(sites.centre[new])[:, None])
        unrecorded = np.where(volume > 0, 1, PRIOR / np.maximum(others, PRIOR))
        pace[1, new] = np.minimum(pace[1, new], unrecorded.min(axis=0))
        # An event next door makes the surroundings busier too, so there only a fall beyond `LIFT` counts.
        pace[1:] *= LIFT
        return np.minimum(pace.min(axis=0), 1)

    def _nearby_row(self, sites: Sites) -> np.ndarray:
        """A tweet in each site's surroundings."""
        grid = self._index.grid(_SURROUNDINGS[-1])
        return unpack_pairs(
            grid.keys[np.searchsorted(grid.keys, pack_pairs(grid.cells_at(sites.centre), 0))]
        )[1]
