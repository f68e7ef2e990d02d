"""A quick scan of every word, in cells of every size, for runs of uses that come unusually close together.

Time in a cell is counted in its tweets, so a run's length is its exposure, and windows of all durations
are tried at once by comparing each use with the 6th, 12th, 24th... after it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import count_runs, is_first, pack_pairs, starts_of, unpack_pairs
from ...progress import Progress
from ...tallies import best_of
from ...text.term_matrix import TermMatrix
from ...threads import map_on_threads
from ..cells import CellIndex
from ..model import CLEAR_LLR, LIFT, SEED_AUTHORS, SESSION, llr
from ..pattern import PointPattern

SHORTEST_RUN = 2 * SEED_AUTHORS
_USES_AT_ONCE = 500_000
_SLICES, _COMMON_SHARE = 32, 0.003


@dataclass(frozen=True)
class Remarks:
    """Each word's uses by independent authors, once a session: `rows[starts[word]:starts[word + 1]]`.

    `is_keyword` marks the word, if any, that the collection was gathered by. Its share cannot rise, so its
    exposure is time, where that of any other word is tweets.
    """

    starts: np.ndarray
    rows: np.ndarray
    is_keyword: np.ndarray

    def of(self, word: int) -> np.ndarray:
        return self.rows[self.starts[word] : self.starts[word + 1]]

    def only(self, uses: dict[int, np.ndarray]) -> Remarks:
        """Just these uses of these words."""
        words, lengths = sorted(uses), np.zeros(len(self.is_keyword), np.int64)
        lengths[words] = [len(uses[word]) for word in words]
        return Remarks(starts_of(lengths), np.concatenate([uses[word] for word in words]), self.is_keyword)


@dataclass(frozen=True)
class Seeds:
    """Strongest first: a word's uses from row `first` to row `last`, in the cell at `level` that holds them.

    `rate` is the word's uses in that cell at other times, for each unit of exposure.
    """

    word: np.ndarray
    level: np.ndarray
    first: np.ndarray
    middle: np.ndarray
    last: np.ndarray
    rate: np.ndarray


def find_remarks(
    pattern: PointPattern, terms: TermMatrix, keywords: list[int], independent: np.ndarray, progress: Progress
) -> Remarks:
    """Words that are too rare or too steady to burst get no rows."""
    is_keyword = np.isin(np.arange(len(terms.frequency)), keywords[:1])
    wanted = (terms.frequency >= SHORTEST_RUN) & (is_keyword | ~_is_steady(terms))
    by_author = unpack_pairs(np.sort(pack_pairs(pattern.author, np.arange(len(pattern)))[independent]))[1]
    author, time = pattern.author[by_author], pattern.time[by_author]
    cuts = np.unique(np.searchsorted(author, author[:: _USES_AT_ONCE // 10]))

    def of_authors(some: np.ndarray) -> np.ndarray:
        used = terms.uses[by_author[some]]
        keep = wanted.take(used.indices)
        place = np.repeat(some, np.diff(used.indptr)).compress(keep)
        word, place = unpack_pairs(np.sort(pack_pairs(used.indices.compress(keep), place)))
        fresh = (
            is_first(word) | is_first(author.take(place)) | (np.diff(time.take(place), prepend=0) > SESSION)
        )
        return pack_pairs(word.compress(fresh), by_author.take(place.compress(fresh)))

    keys = np.concatenate(
        list(map_on_threads(of_authors, np.split(np.arange(len(author)), cuts[1:]), progress))
    )
    keys.sort()
    starts = np.searchsorted(keys, pack_pairs(np.arange(len(wanted) + 1), 0))
    return Remarks(starts, unpack_pairs(keys)[1].astype(np.int32), is_keyword)


def _is_steady(terms: TermMatrix) -> np.ndarray:
    """The collection's own stop words: common ones whose share never moves by `LIFT`."""
    uses = terms.uses
    common = np.flatnonzero(terms.frequency >= _COMMON_SHARE * uses.shape[0])
    bounds = uses.indptr[np.linspace(0, uses.shape[0], _SLICES + 1).astype(int)]
    counts = np.array(
        [np.bincount(part, minlength=uses.shape[1])[common] for part in np.split(uses.indices, bounds[1:-1])]
    )
    steady = np.zeros(uses.shape[1], bool)
    steady[common] = counts.max(axis=0) < LIFT * counts.min(axis=0)
    return steady


def screen(
    remarks: Remarks, index: CellIndex, pattern: PointPattern, independent: np.ndarray, progress: Progress
) -> Seeds:
    """Runs that are worth a closer look. A tweet counts in cells that are wider than its uncertainty."""
    time, uncertainty = pattern.time, pattern.uncertainty
    top = index.level_for(max(index.extent, uncertainty.max(initial=0)))
    cuts = np.unique(
        np.searchsorted(remarks.starts, np.arange(0, len(remarks.rows), _USES_AT_ONCE), "right") - 1
    )
    batches = np.split(np.arange(len(remarks.is_keyword)), cuts[1:])
    found = [np.empty((7, 0))]
    levels = range(min(1, top), top + 1)
    for level in levels:
        grid = index.grid(level)
        cell, order = unpack_pairs(grid.keys)
        counted = (independent & (uncertainty <= grid.size))[order]
        scan = _LevelScan(level, cell[counted], order[counted], time, remarks)
        found += map_on_threads(scan.seeds_of, batches, progress.step(level - levels[0], len(levels)))
    table = np.hstack(found)
    *columns, rate, _ = table[:, np.argsort(-table[-1], kind="stable")]
    word, level_of, first, middle, last = np.array(columns, np.int64)
    return Seeds(word, level_of, first, middle, last, rate)


class _LevelScan:
    """The tweets of one grid, by cell and then by time. A position is a place in that order."""

    def __init__(
        self, level: int, cell: np.ndarray, order: np.ndarray, time: np.ndarray, remarks: Remarks
    ) -> None:
        self.level, self.cell, self.order, self.time, self.remarks = level, cell, order, time, remarks
        self.tweets_in_cell = np.bincount(cell)
        self.position = np.full(len(time), -1, np.int32)
        self.position[order] = np.arange(len(order))

    def seeds_of(self, words: np.ndarray) -> np.ndarray:
        """Columns of the fields of `Seeds`, and lastly how soon each is to be tried."""
        word, position, lengths = self._series(words)
        starts = starts_of(lengths)[:-1]
        by_time = self.remarks.is_keyword[word[starts]]
        whole = np.where(
            by_time, self.time[-1] - self.time[0], self.tweets_in_cell[self.cell[position[starts]]]
        )
        clock = position.astype(float)
        if by_time.any():
            clock = np.where(np.repeat(by_time, lengths), self.time[self.order[position]], clock)
        series = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        # The exposure between two uses, were they spread evenly.
        spacing = (whole / lengths).take(series)

        found, run = [np.empty((7, 0))], SHORTEST_RUN
        while run <= lengths.max(initial=0):
            step = run // SEED_AUTHORS
            head, tail = slice(0, len(clock) - run + 1, step), slice(run - 1, None, step)
            # A run may hold most of its series, and then the word's rate at other times is still far lower.
            span = clock[tail] - clock[head] + 1
            first = np.flatnonzero((series[head] == series[tail]) & (span * 1.5 <= run * spacing[head]))
            span, first = span[first], first * step
            rest = np.maximum(whole[series[first]] - span, 1)
            others = lengths[series[first]] - run
            lifted = np.flatnonzero(run * rest >= LIFT * others * span)
            first, span, rest, others = first[lifted], span[lifted], rest[lifted], others[lifted]
            ratio = llr(run - 1, others * span / rest, rest / span)
            strong = np.flatnonzero(ratio >= CLEAR_LLR)
            # Of overlapping runs, the best.
            peak = np.cumsum(np.diff(first[strong], prepend=-run) >= run) - 1
            best = strong[best_of(peak, ratio[strong], int(peak.max(initial=-1)) + 1)]
            rows = [self.order[position[first[best] + offset]] for offset in (0, run // 2, run - 1)]
            # A keyword's sharpest runs go first, or a quake's long tail would cover its aftershock.
            priority = ratio[best] / np.where(by_time[series[first[best]]], np.sqrt(run), 1)
            rate = (others[best] + 0.5) / rest[best]
            found.append(np.array([word[first[best]], np.full(len(best), self.level), *rows, rate, priority]))
            run *= 2
        return np.hstack(found)

    def _series(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The uses of one word in one cell are a series. Returns the long ones' uses, and their lengths."""
        bounds = self.remarks.starts[words[0] : words[-1] + 2] if len(words) else np.zeros(1, np.int64)
        position = self.position.take(self.remarks.rows[bounds[0] : bounds[-1]])
        keys = pack_pairs(np.repeat(words, np.diff(bounds)), position).compress(position >= 0)
        keys.sort()
        word, position = unpack_pairs(keys)
        lengths = count_runs(pack_pairs(word, self.cell.take(position)))[1]
        long = lengths >= SHORTEST_RUN
        keep = np.repeat(long, lengths)
        return word.compress(keep), position.compress(keep), lengths[long]
