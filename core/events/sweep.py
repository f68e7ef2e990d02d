"""Candidate neighbours from a grid in space and a sweep in time.

On clustered tweets this is about four times as fast as a k-d tree, which visits pairs one at a time.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..arrays import ranges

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
