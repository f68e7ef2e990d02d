"""The exact distance in space and time from each tweet to its k-th nearest."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import is_first
from ..events.engine.blocks import search_space
from ..progress import SILENT, Progress
from ..threads import map_on_threads

_CANDIDATES_PER_JOB = 200_000
# The tree's axes are turned and shifted, which rounds them by less than this many metres.
_ROUNDING = 1e-6
_ALL = slice(None)


def kth_distances(
    points: np.ndarray,
    time: np.ndarray,
    ratio: float,
    count: int,
    of: np.ndarray | slice = _ALL,
    progress: Progress = SILENT,
) -> np.ndarray:
    """For the tweets `of`, the least max(metres, ratio x seconds) that takes in `count`, itself included.

    `time` ascends, and there are at least `count` tweets. A k-d tree has no such norm, so it fetches
    candidates by the cube that encloses it, and fetches more for each tweet whose answer is not yet sure.

    >>> kth_distances(np.array([[0.0, 0], [30, 40], [30, 40]]), np.array([0.0, 10, 700]), 0.1, count=2)
    array([50., 50., 69.])
    """
    # Tweets at one place and moment become one spot with a weight, as a tree cannot divide them.
    first = np.logical_or.reduce([is_first(axis) for axis in (time, *points.T)])
    spot = np.cumsum(first) - 1
    weight = np.bincount(spot)
    spots = _Spots(points[first], time[first], weight, ratio, count)
    distances, needed = np.zeros(len(weight)), np.zeros(len(weight), bool)
    needed[spot[of]] = weight[spot[of]] < count
    # In the tree's own order, each search finds the last one's nodes still in the cache.
    unsure = spots.tree.indices[needed[spots.tree.indices]]
    candidates, step = count + count // 2 + 2, progress.part(0, 0.9)
    while len(unsure):
        candidates = min(candidates, len(weight))
        size = max(_CANDIDATES_PER_JOB // candidates, 1)
        jobs = [unsure[start : start + size] for start in range(0, len(unsure), size)]
        answers = map_on_threads(partial(spots.rank, candidates=candidates), jobs, step)
        distances[unsure] = np.concatenate(list(answers))
        unsure = unsure[np.isnan(distances[unsure])]
        candidates, step = 3 * candidates, progress.part(0.9, 0.9)
    return distances[spot[of]]


class _Spots:
    def __init__(self, points: np.ndarray, time: np.ndarray, weight: np.ndarray, ratio: float, count: int):
        self.axes, self.time, self.weight = np.ascontiguousarray(points.T), time, weight
        self.ratio, self.count = ratio, count
        self.tree = cKDTree(search_space(points, time, 1, 1 / ratio).T, balanced_tree=False)

    def rank(self, spots: np.ndarray, candidates: int) -> np.ndarray:
        """The distance of each spot, NaN where one beyond its `candidates` could change it."""
        cube, near = (
            found.reshape(len(spots), -1)
            for found in self.tree.query(self.tree.data[spots], candidates, p=np.inf)
        )
        metres = np.sqrt(sum(np.square(axis.take(near) - axis[spots, None]) for axis in self.axes))
        apart = np.maximum(metres, self.ratio * np.abs(self.time.take(near) - self.time[spots, None]))
        order, each = np.argsort(apart, axis=1), np.arange(len(spots))
        tweets = np.cumsum(np.take_along_axis(self.weight.take(near), order, axis=1), axis=1)
        distance = apart[each, order[each, (tweets >= self.count).argmax(axis=1)]]
        sure = (distance <= cube[:, -1] + _ROUNDING) | (candidates == len(self.time))
        return np.where(sure, distance, np.nan)
