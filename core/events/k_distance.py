"""The paper's way to choose the distance and the time: sorted k-distance curves, each with its knee."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import distinct
from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..settings import Settings, setting
from ..tweets import Tweets
from .nearest import kth_distances
from .scene import make_scene
from .settings import ScanSettings
from .value_lists import numbers_in

_PAPER = ScanSettings()
_CRS = next(about for name, _, about in _PAPER.described() if name == "metric_crs")
_SMALLEST_RATIO, _LARGEST_RATIO = 0.0001, 100


@dataclass(frozen=True)
class KDistanceSettings(Settings):
    min_tweets: int = setting(
        _PAPER.min_tweets,
        "Fewest tweets",
        "A curve shows how far each tweet must reach to take in this many tweets, itself included.",
        symbol="MinPts",
        minimum=2,
        maximum=1000,
    )
    ratios: str | Sequence[float] = setting(
        "0.01, 0.03, 0.07, 0.3, 1",
        "Ratios",
        "Metres that count as one second, a curve for each. The paper chose 0.07: 250 m to an hour.",
        symbol="ε1/ε2",
    )
    metric_crs: str = setting(_PAPER.metric_crs, _CRS.label, _CRS.help, advanced=True)


@dataclass(frozen=True)
class Curve:
    """Every tweet's k-distance in metres, descending, and the position of the knee among them."""

    ratio: float
    distances: np.ndarray
    knee: int

    @property
    def reach(self) -> tuple[float, float]:
        """The metres and seconds at the knee."""
        return reach_at(float(self.distances[self.knee]), self.ratio)


def k_distance_curves(
    tweets: Tweets, settings: KDistanceSettings | None = None, progress: Progress = SILENT
) -> list[Curve]:
    """One curve for each ratio, of the tweets that the paper's default distance would not leave out."""
    settings = settings or KDistanceSettings()
    ratios = numbers_in(settings.ratios, "RATIOS")
    if not ratios or ratios[0] < _SMALLEST_RATIO or ratios[-1] > _LARGEST_RATIO:
        raise TweetAtlasError(f"RATIOS needs one or more numbers from {_SMALLEST_RATIO} to {_LARGEST_RATIO}.")
    scene = make_scene(tweets, _PAPER.eps_space, settings.metric_crs, progress.part(0, 0.05).quiet())
    for loss in scene.excluded:
        if loss.tweets:
            progress.warn(
                f"Left out of the curves: {loss.tweets:,} of {len(tweets):,} tweets {loss.condition}."
            )
    if len(scene) < settings.min_tweets:
        raise TweetAtlasError(
            f"Only {len(scene):,} tweets have an exact enough position and a time, and MIN_TWEETS is "
            f"{settings.min_tweets}. Lower it, or use more tweets."
        )
    curves = []
    for number, ratio in enumerate(ratios):
        step = progress.part(0.05, 1).part(number / len(ratios), (number + 1) / len(ratios))
        distances = np.sort(kth_distances(scene.points, scene.time, ratio, settings.min_tweets, step))[::-1]
        curves.append(Curve(ratio, distances, knee_of(distances)))
    return curves


def knee_of(distances: np.ndarray) -> int:
    """Where the short half of a descending curve parts best into crowded and ordinary tweets (Otsu's rule).

    Most tweets are in no event, so the long half says nothing. The sharpest bend would not do: on real
    tweets it lies among a few accounts that post from one point.
    """
    start = len(distances) // 2
    short = distances[start:]
    if len(short) < 2:
        return start
    before = np.arange(1, len(short))
    between = np.cumsum(short - short.mean())[:-1] ** 2 / (before * (len(short) - before))
    return start + 1 + int(between.argmax())


def suggested(curves: Sequence[Curve]) -> Curve:
    """The curve nearest to the paper's ratio. The curves alone cannot tell how long events last."""
    return min(curves, key=lambda curve: abs(np.log(curve.ratio * _PAPER.eps_time / _PAPER.eps_space)))


def reach_at(distance: float, ratio: float) -> tuple[float, float]:
    """A point of a curve as whole metres and seconds that take in at least as much."""
    metres = max(np.ceil(distance), 1)
    return float(metres), float(np.ceil(metres / ratio))


def curve_table(curves: Sequence[Curve], most_points: int) -> dict[str, np.ndarray]:
    """The curves end to end, each at up to `most_points` even steps and at its knee."""
    parts = []
    for curve in curves:
        count = len(curve.distances)
        steps = np.linspace(0, count - 1, min(count, most_points)).round().astype(int)
        at = distinct(np.append(steps, curve.knee))
        metres = curve.distances[at]
        is_knee = (at == curve.knee).astype(int)
        parts.append((np.full(len(at), curve.ratio), at + 1, metres, metres / curve.ratio, is_knee))
    columns = map(np.concatenate, zip(*parts, strict=True))
    return dict(zip(("ratio", "rank", "distance", "seconds", "knee"), columns, strict=True))
