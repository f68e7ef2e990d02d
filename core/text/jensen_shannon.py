"""The paper's text distance: the square root of the base-2 Jensen-Shannon divergence."""

from __future__ import annotations

import numpy as np

from ..arrays import cells_of_mask
from ..progress import SILENT, Progress

_PAIRS_AT_ONCE = 1_000
_ROUNDING = 1e-4


class JensenShannon:
    """Distances between tweets, of which tweet i has the topic distribution `topics[row_of[i]]`.

    A tweet whose row is -1 has no known word, and is at distance 1 from all others.
    """

    def __init__(self, topics: np.ndarray, row_of: np.ndarray, progress: Progress = SILENT) -> None:
        self._topics, self._row_of, self._progress = topics, row_of, progress
        self._entropy = np.empty(len(topics))
        for start in range(0, len(topics), _PAIRS_AT_ONCE):
            progress.check()
            rows = slice(start, start + _PAIRS_AT_ONCE)
            self._entropy[rows] = _entropy(topics[rows].astype(np.float64))

    def distance(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        first, second = self._row_of[first], self._row_of[second]
        known = np.flatnonzero((first >= 0) & (second >= 0))
        divergence = np.ones(len(first))
        for start in range(0, len(known), _PAIRS_AT_ONCE):
            # The pairs of one crowded block take seconds.
            self._progress.check()
            pairs = known[start : start + _PAIRS_AT_ONCE]
            one, other = first[pairs], second[pairs]
            mean = np.add(self._topics[one], self._topics[other], dtype=np.float64) / 2
            divergence[pairs] = _entropy(mean) - (self._entropy[one] + self._entropy[other]) / 2
        return np.sqrt(divergence.clip(0, 1))

    def within(self, rows: np.ndarray, columns: np.ndarray, eps: float, among: np.ndarray) -> np.ndarray:
        # The divergence lies between H and H / ln 2, for the squared Hellinger distance H.
        # One matrix product gives H, and leaves few pairs to work out.
        hellinger = 1 - self._roots(rows) @ self._roots(columns).T
        close = among & (hellinger <= eps**2 * np.log(2) - _ROUNDING)
        row, column = cells_of_mask(among & ~close & (hellinger <= eps**2 + _ROUNDING))
        close[row, column] = self.distance(rows[row], columns[column]) <= eps
        return close

    def _roots(self, tweets: np.ndarray) -> np.ndarray:
        rows = self._row_of[tweets]
        roots = np.zeros((len(rows), self._topics.shape[1]), self._topics.dtype)
        roots[rows >= 0] = np.sqrt(self._topics[rows[rows >= 0]])
        return roots


def _entropy(distributions: np.ndarray) -> np.ndarray:
    return -(distributions * np.log2(np.maximum(distributions, 1e-300))).sum(axis=1)
