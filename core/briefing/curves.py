"""Tweets over time: round bins, the baseline, and a burst's onset and peak."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import pdtrc

from ..durations import DAY, HOUR, MINUTE

_STEPS = (
    *(minutes * MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * HOUR for hours in (1, 2, 3, 6, 12)),
    *(days * DAY for days in (1, 2, 7)),
)
# A bin this unlikely under the baseline, divided among all bins, is a burst and is left out of it.
_BURST_P_VALUE = 0.05
# A burst has begun once its bins stay above this share of its peak.
_ONSET_SHARE = 0.1


@dataclass(frozen=True)
class WordCurve:
    """`edges` (bins + 1) are seconds since 1970. `count`, `total` and `baseline` are tweets in each bin."""

    edges: np.ndarray
    count: np.ndarray
    total: np.ndarray
    baseline: np.ndarray | None = None

    @property
    def step(self) -> float:
        return float(self.edges[1] - self.edges[0])

    @property
    def peak_bin(self) -> int:
        return int(np.argmax(self.count))

    def peak(self, known: float | None = None) -> float:
        """The middle of the busiest bin, unless a moment within it is `known`."""
        start, end = self.edges[self.peak_bin : self.peak_bin + 2]
        return known if known is not None and start <= known <= end else float(start + end) / 2

    def onset(self, times: np.ndarray) -> float:
        """The first of the counted `times` in the rise to the peak. One low bin does not break the rise."""
        low = self.count[: self.peak_bin] < _ONSET_SHARE * self.count.max()
        lulls = np.flatnonzero(low & np.append(True, low)[:-1])
        return float(times[times >= self.edges[lulls[-1] + 1 if len(lulls) else 0]].min())


def round_edges(start: float, end: float, most_bins: int) -> np.ndarray:
    """The edges of at most about `most_bins` bins of a round length, which cover the span."""
    shortest = (end - start) / most_bins
    step = next((step for step in _STEPS if step >= shortest), np.ceil(shortest / _STEPS[-1]) * _STEPS[-1])
    return np.arange(start // step, end // step + 2, dtype=float) * step


def count_in_bins(times: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Times outside the edges, and NaN, are not counted."""
    inside = times[(times >= edges[0]) & (times < edges[-1])]
    bins = ((inside - edges[0]) // (edges[1] - edges[0])).astype(np.int64)
    return np.bincount(bins, minlength=len(edges) - 1)


def curve_of(times: np.ndarray) -> WordCurve | None:
    """An event's own curve, in bins that hold a few tweets each. None without times."""
    times = times[np.isfinite(times)]
    if not len(times):
        return None
    edges = round_edges(times.min(), times.max(), int(np.clip(3 * np.sqrt(len(times)), 6, 120)))
    count = count_in_bins(times, edges)
    return WordCurve(edges, count, count)


def baseline_of(count: np.ndarray, total: np.ndarray) -> np.ndarray:
    """The count to expect in each bin, if it kept its usual ratio to the other tweets.

    The other tweets carry the daily rhythm and any change in sampling. The ratio is a Poisson rate,
    fitted again without the bins that burst until no more do.
    """
    # One more tweet to a bin keeps the ratio defined in a collection where every tweet matches.
    exposure = total - count + 1.0
    usual = np.ones(len(count), bool)
    while True:
        baseline = exposure * count[usual].sum() / exposure[usual].sum()
        bursts = usual & (count > 1) & (pdtrc(count - 1, baseline) < _BURST_P_VALUE / len(count))
        if not bursts.any():
            return baseline
        usual &= ~bursts
