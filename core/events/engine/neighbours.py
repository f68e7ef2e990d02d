"""The exact pairs of tweets that are neighbours, found block by block with a grid and a sweep in time.

On clustered tweets this is about four times as fast as a k-d tree, which visits pairs one at a time.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from itertools import product
from threading import Lock
from typing import TypeVar

import numpy as np
from scipy.spatial.distance import cdist

from ...arrays import ranges, squared_distances
from ...progress import SILENT, Progress
from ...threads import map_on_threads
from .blocks import REACH, Block, cells_of, plan_blocks, search_space, window
from .pairs import PairList, PairMatrix, Pairs, TextDistances

# A key is a cell's number above a tweet's place in time. Far cells may share a number, or overflow
# it: that only adds candidates.
_PLACE_BITS = 24
_STRIDES = np.array([1, 8_209, 8_209**2], np.int64) << _PLACE_BITS


def sweep(
    cells: np.ndarray, time: np.ndarray, eps_time: float
) -> tuple[np.ndarray, Iterator[tuple[np.ndarray, np.ndarray]]]:
    """Each pair within `eps_time` that shares a cell or is in touching cells, once.

    `cells` has a row for each axis and `time` ascends. Returns an order of the tweets, and batches
    of pairs as positions in that order, which keeps neighbours close in memory.
    """
    count, strides = len(time), _STRIDES[: len(cells)]
    keys = np.sort((cells * strides[:, None]).sum(axis=0) + np.arange(count))
    order = keys & (1 << _PLACE_BITS) - 1
    ends = np.searchsorted(time, time + eps_time, "right")
    starts = np.cumsum(np.bincount(ends, minlength=count + 1))
    earliest, past_latest = keys - order + starts[order], keys - order + ends[order]

    def pairs(step: int) -> tuple[np.ndarray, np.ndarray]:
        low = np.searchsorted(keys, earliest + step) if step else np.arange(1, count + 1)
        lengths = np.searchsorted(keys, past_latest + step) - low
        return np.repeat(np.arange(count), lengths), ranges(low, lengths)

    steps = np.array(list(product((-1, 0, 1), repeat=len(cells)))) @ strides
    return order, map(pairs, steps[steps >= 0])


Answer = TypeVar("Answer")

# Pairs are kept for the next pass up to this size; the rest are found again.
KEPT_BYTES = 256 * 2**20


class Neighbours:
    """Pairs within `eps_space` metres and `eps_time` seconds. `time` must ascend.

    Time is linear in the number of pairs. Memory is one block for each thread, and `KEPT_BYTES`.
    """

    def __init__(
        self,
        points: np.ndarray,
        time: np.ndarray,
        eps_space: float,
        eps_time: float,
        progress: Progress = SILENT,
    ) -> None:
        # `take` copies the whole of an array that is laid out the other way, and it runs for every block.
        self.points = np.asfortranarray(points)
        self.time, self.eps_space, self.eps_time = np.ascontiguousarray(time), eps_space, eps_time
        self.text: TextDistances | None = None
        self.eps_text = 1.0
        self._space = search_space(points, time, eps_space, eps_time)
        self._blocks = plan_blocks(self._space, time, progress)
        self._without_text: Neighbours | None = None
        self._forget()

    def __len__(self) -> int:
        return len(self.time)

    def with_text(self, text: TextDistances, eps_text: float) -> Neighbours:
        """The pairs that are also within `eps_text`. Those kept here are reused."""
        narrower = copy(self)
        narrower.text, narrower.eps_text, narrower._without_text = text, eps_text, self
        narrower._forget()
        return narrower

    def map(self, job: Callable[[Pairs], Answer], progress: Progress = SILENT) -> Iterator[Answer]:
        """`job` of each block's pairs, run on threads. Each tweet is an own tweet of one block."""
        return map_on_threads(lambda number: job(self._pairs(number)), range(len(self._blocks)), progress)

    def separation(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The paper's distance: the largest of space, time and text, each as a share of its eps."""
        metres = np.sqrt(squared_distances(self.points, first, self.points, second))
        shares = np.maximum(
            metres / self.eps_space, np.abs(self.time[first] - self.time[second]) / self.eps_time
        )
        if self.text is not None and self.eps_text > 0:
            shares = np.maximum(shares, self.text.distance(first, second) / self.eps_text)
        return shares

    def _forget(self) -> None:
        self._kept: dict[int, Pairs] = {}
        self._room = KEPT_BYTES
        self._lock = Lock()

    def _pairs(self, number: int) -> Pairs:
        if number in self._kept:
            return self._kept[number]
        if self._without_text is not None and self.text is not None:
            pairs = self._without_text._pairs(number).narrowed(self.text, self.eps_text)
        else:
            block = self._blocks[number]
            pairs = self._dense_pairs(block) if block.dense else self._sparse_pairs(block)
        with self._lock:
            if pairs.nbytes <= self._room:
                self._room -= pairs.nbytes
                self._kept[number] = pairs
        return pairs

    def _sparse_pairs(self, block: Block) -> Pairs:
        tweets = window(self._space, block.own, block.around)
        cells = cells_of(self._space[1:].take(tweets, axis=1))
        order, candidates = sweep(cells, self.time[tweets], self.eps_time)
        points = self.points.T.take(tweets[order], axis=1).T
        position = order.astype(_position_type(tweets))
        found = []
        for first, second in candidates:
            close = squared_distances(points, first, points, second) <= self.eps_space**2
            found.append((position.take(first.compress(close)), position.take(second.compress(close))))
        return PairList(tweets, _owned(tweets, block), *map(np.concatenate, zip(*found, strict=True)))

    def _dense_pairs(self, block: Block) -> Pairs:
        tweets = window(self._space, block.own, block.around)
        close = np.ones((len(tweets), len(block.own)), bool)
        # In a pile, one look at the extent usually spares a test of every cell.
        if np.square(np.ptp(self.points[tweets], axis=0)).sum() > self.eps_space**2 / REACH:
            close &= cdist(self.points[tweets], self.points[block.own], "sqeuclidean") <= self.eps_space**2
        if self.time[tweets[-1]] > self.time[tweets[0]] + self.eps_time:
            own_time, time = self.time[block.own], self.time[tweets, None]
            close &= (time <= own_time + self.eps_time) & (own_time <= time + self.eps_time)
        return PairMatrix(tweets, _owned(tweets, block), np.packbits(close, axis=1))


def _owned(tweets: np.ndarray, block: Block) -> np.ndarray:
    own = np.zeros(len(tweets), bool)
    own[np.searchsorted(tweets, block.own)] = True
    return own


def _position_type(tweets: np.ndarray) -> np.dtype:
    return np.dtype(np.uint16 if len(tweets) <= 2**16 else np.int32)
