"""The paper's way to choose the distance and the time: sorted k-distance curves and their knees.

A knee is a step in a curve, from ordinary tweets down to those in crowds: a valley between two modes of
the k-distances. Every curve bends at its end, even one of random tweets, so a bend alone says nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import even_steps
from ..errors import TweetAtlasError
from ..events.pattern import PointPattern, make_pattern
from ..events.settings import ScanSettings
from ..progress import SILENT, Progress
from ..tweets import Tweets
from .nearest import kth_distances
from .settings import KDistanceSettings, Method, numbers_in

_PAPER = ScanSettings()
_SMALLEST_RATIO, _LARGEST_RATIO = 0.0001, 100

# The histogram of log k-distances has bins of this many decades, smoothed over this many bins.
_BIN, _SMOOTHING = 0.02, 4
# A valley is at most this high, against the lower of its rims, and this many standard errors deep.
_VALLEY_HEIGHT, _VALLEY_ERRORS = 0.5, 4
# Most tweets are in no event, so the paper looks for the knee among the short distances.
_CROWDED_SHARES = 0.01, 0.5
# A point with a larger share of all tweets is a city's pin.
_PIN_SHARE = 0.05
# Knees whose shares of crowded tweets are this near to each other part off the same crowds.
_SAME_CROWDS = 0.97


class Finding(Enum):
    """What a curve shows, from the least use to the most."""

    NO_KNEE = "no knee"
    REPEATS = "a knee of repeating accounts or one city pin"
    CHANCE = "a knee that shuffled times show too"
    PARTIAL = "a knee that leaves out many crowds"
    CROWDS = "a knee that parts crowds from the rest"


@dataclass(frozen=True)
class Curve:
    """k-distances in metres, descending, of all the `tweets` or an even sample. `knee` is in metres too."""

    ratio: float
    min_tweets: int
    distances: np.ndarray
    tweets: int
    knee: float | None
    finding: Finding

    @property
    def reach(self) -> tuple[float, float] | None:
        """The metres and seconds at the knee."""
        return None if self.knee is None else reach_at(self.knee, self.ratio)

    @property
    def crowded_share(self) -> float:
        """The share of tweets that have enough neighbours at the knee; 0 without one."""
        return 0.0 if self.knee is None else float(np.mean(self.distances <= self.knee))


@dataclass(frozen=True)
class Suggestion:
    """Metres and seconds at the knee of `curve`. Without a `curve`, they are a finder's defaults."""

    reach: tuple[float, float]
    curve: Curve | None
    verdict: str


def k_distance_curves(
    tweets: Tweets, settings: KDistanceSettings | None = None, progress: Progress = SILENT
) -> list[Curve]:
    """One curve for each ratio, of the tweets that the paper's default distance would not leave out."""
    settings = settings or KDistanceSettings()
    ratios = numbers_in(settings.ratios, "RATIOS")
    if not ratios or ratios[0] < _SMALLEST_RATIO or ratios[-1] > _LARGEST_RATIO:
        raise TweetAtlasError(f"RATIOS needs one or more numbers from {_SMALLEST_RATIO} to {_LARGEST_RATIO}.")
    pattern = make_pattern(tweets, _PAPER.eps_space, settings.metric_crs, progress.part(0, 0.05).quiet())
    for loss in pattern.excluded:
        if loss.tweets:
            progress.warn(
                f"Left out of the curves: {loss.tweets:,} of {len(tweets):,} tweets {loss.condition}."
            )
    if len(pattern) < settings.min_tweets:
        raise TweetAtlasError(
            f"Only {len(pattern):,} tweets have an exact enough position and a time, and MIN_TWEETS is "
            f"{settings.min_tweets}. Lower it, or use more tweets."
        )
    sample = even_steps(len(pattern), settings.curve_points)
    repeats = _repeats(pattern, sample)
    return [
        _curve(
            pattern, sample, repeats, ratio, settings.min_tweets, progress.part(0.05, 1).step(n, len(ratios))
        )
        for n, ratio in enumerate(ratios)
    ]


def suggested(curves: Sequence[Curve]) -> Suggestion:
    """The knee that holds the crowds most tightly, as in the paper's Figure 4b.

    A lower ratio buys little distance for much time once the distance is the crowds' own width, and a higher
    one little time for much distance. Between the two, metres x seconds is least, and fewest passers-by fit.
    """
    useful = [curve for curve in curves if curve.finding is Finding.CROWDS]
    if useful:
        most = max(curve.crowded_share for curve in useful)
        whole = {curve.reach: curve for curve in useful if curve.crowded_share >= _SAME_CROWDS * most}
        metres, seconds = min(filter(None, whole), key=lambda reach: reach[0] * reach[1])
        best = whole[metres, seconds]
        verdict = (
            f"Suggested: {metres:,.0f} m and {seconds:,.0f} s, "
            f"which take in the crowded {best.crowded_share:.0%} of tweets."
        )
        return Suggestion((metres, seconds), best, verdict)
    # MIN_TWEETS tells which finder the curves are for.
    default = min(
        (method.settings() for method in Method), key=lambda one: abs(one.min_tweets - curves[0].min_tweets)
    )
    finding = max((curve.finding for curve in curves), key=list(Finding).index)
    shown = "have no knee" if finding is Finding.NO_KNEE else f"have only {finding.value}"
    verdict = (
        f"The curves {shown}. Keep the defaults: {default.eps_space:,.0f} m and {default.eps_time:,.0f} s."
    )
    return Suggestion((default.eps_space, default.eps_time), None, verdict)


def reach_at(distance: float, ratio: float) -> tuple[float, float]:
    """A point of a curve as whole metres and seconds that take in at least as much."""
    metres = max(np.ceil(distance), 1)
    return float(metres), float(np.ceil(metres / ratio))


def curve_table(curves: Sequence[Curve]) -> dict[str, np.ndarray]:
    """The curves end to end. `knee` marks the point of each that is nearest to its knee, if it has one."""
    parts = []
    for curve in curves:
        metres = curve.distances
        is_knee = np.zeros(len(metres), np.int64)
        if curve.knee is not None:
            is_knee[np.abs(metres - curve.knee).argmin()] = 1
        rank = even_steps(curve.tweets, len(metres)) + 1
        parts.append((np.full(len(metres), curve.ratio), rank, metres, metres / curve.ratio, is_knee))
    columns = map(np.concatenate, zip(*parts, strict=True))
    return dict(zip(("ratio", "rank", "distance", "seconds", "knee"), columns, strict=True))


def _curve(
    pattern: PointPattern,
    sample: np.ndarray,
    repeats: np.ndarray,
    ratio: float,
    min_tweets: int,
    progress: Progress,
) -> Curve:
    distances = kth_distances(pattern.points, pattern.time, ratio, min_tweets, sample, progress.part(0, 0.6))
    knee = _knee(distances)
    if knee is None:
        finding = Finding.NO_KNEE
    elif repeats[distances <= knee].mean() > 0.5:
        finding = Finding.REPEATS
    else:
        # The null: every place keeps its tweets and every moment too, but they are paired at random.
        shuffled = pattern.points[np.random.default_rng(0).permutation(len(pattern))]
        by_chance = kth_distances(shuffled, pattern.time, ratio, min_tweets, sample, progress.part(0.6, 1))
        finding = _against_chance(knee, np.sort(distances), np.sort(by_chance))
    return Curve(ratio, min_tweets, np.sort(distances)[::-1], len(pattern), knee, finding)


def _knee(distances: np.ndarray) -> float | None:
    """The middle of the deepest valley in the density of log k-distances, if there is a clear one."""
    counts = np.bincount((np.log10(np.maximum(distances, 1)) / _BIN).astype(np.int64))
    # Smoothed counts, scaled so that each is about as uncertain as a Poisson count of its size.
    density = (
        gaussian_filter1d(counts.astype(float), _SMOOTHING, mode="constant") * _SMOOTHING * np.sqrt(4 * np.pi)
    )
    rim = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    crowded = np.cumsum(counts) / len(distances)
    depth = np.where((crowded >= _CROWDED_SHARES[0]) & (crowded < _CROWDED_SHARES[1]), rim - density, 0)
    floor = np.flatnonzero(depth == depth.max())
    at = floor[len(floor) // 2]
    if density[at] > _VALLEY_HEIGHT * rim[at] or depth[at] <= _VALLEY_ERRORS * np.sqrt(rim[at] + density[at]):
        return None
    return float(10 ** ((at + 1) * _BIN))


def _against_chance(knee: float, observed: np.ndarray, by_chance: np.ndarray) -> Finding:
    """A knee helps if most tweets within it are beyond chance, and it holds most of those that are.

    Both arrays of k-distances ascend.
    """
    reaches = np.append(knee, observed)
    crowded = np.searchsorted(observed, reaches, "right")
    excess = crowded - np.searchsorted(by_chance, reaches, "right")
    if excess[0] < crowded[0] / 2:
        return Finding.CHANCE
    beyond_doubt = excess - 2 * np.sqrt(crowded)
    return Finding.PARTIAL if excess[0] < 2 / 3 * beyond_doubt.max() else Finding.CROWDS


def _repeats(pattern: PointPattern, sample: np.ndarray) -> np.ndarray:
    """Marks the tweets of `sample` that tell nothing of how near people come to each other.

    They are near to their author's previous tweet, or lie on a city's pin.
    """
    order = np.argsort(pattern.author, kind="stable")
    stays = np.zeros(len(pattern), bool)
    stays[order[1:]] = (
        (np.diff(pattern.author[order]) == 0)
        & (np.diff(pattern.time[order]) <= _PAPER.eps_time)
        & (np.linalg.norm(np.diff(pattern.points[order], axis=0), axis=1) <= _PAPER.eps_space)
    )
    _, place, counts = np.unique(
        pattern.lon[sample] + 1j * pattern.lat[sample], return_inverse=True, return_counts=True
    )
    return stays[sample] | (counts[place] > _PIN_SHARE * len(sample))
