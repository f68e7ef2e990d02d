"""The paper's way to choose the distance and the time: sorted k-distance curves, each with its knee."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import even_steps
from ..errors import TweetAtlasError
from ..events.scene import Scene, make_scene
from ..events.settings import ScanSettings
from ..progress import SILENT, Progress
from ..settings import Settings, setting
from ..tweets import Tweets
from .nearest import kth_distances
from .value_lists import numbers_in

_PAPER = ScanSettings()
_CRS = next(about for name, _, about in _PAPER.described() if name == "metric_crs")
_SMALLEST_RATIO, _LARGEST_RATIO = 0.0001, 100
_KNEE_SAMPLE = 20_000
# A point with a larger share of all tweets is a city's pin, or a crowd that any distance would find.
_PIN_SHARE = 0.05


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
    curve_points: int = setting(
        50_000,
        "Most tweets on a curve",
        "Of more tweets, this many are measured, evenly spread. All count as their neighbours.",
        minimum=10,
        maximum=100_000_000,
        advanced=True,
    )
    metric_crs: str = setting(_PAPER.metric_crs, _CRS.label, _CRS.help, advanced=True)


@dataclass(frozen=True)
class Curve:
    """k-distances in metres, descending, of all the `tweets` or an even sample. `knee` is in metres too."""

    ratio: float
    distances: np.ndarray
    tweets: int
    knee: float

    @property
    def reach(self) -> tuple[float, float]:
        """The metres and seconds at the knee."""
        return reach_at(self.knee, self.ratio)

    @property
    def crowded_share(self) -> float:
        """The share of tweets that have enough neighbours at the knee."""
        return float(np.mean(self.distances <= self.reach[0]))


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
    arrivals = _arrivals(scene)
    if len(arrivals) < settings.min_tweets:
        arrivals = np.arange(len(scene))

    def measure(rows: np.ndarray | slice, most: int, ratio: float, step: Progress) -> np.ndarray:
        points, time = scene.points[rows], scene.time[rows]
        sample = even_steps(len(time), most)
        return np.sort(kth_distances(points, time, ratio, settings.min_tweets, sample, step))

    curves = []
    for number, ratio in enumerate(ratios):
        step = progress.part(0.05, 1).step(number, len(ratios))
        distances = measure(slice(None), settings.curve_points, ratio, step.part(0, 0.6))
        knee = _knee(measure(arrivals, _KNEE_SAMPLE, ratio, step.part(0.6, 1)))
        curves.append(Curve(ratio, distances[::-1], len(scene), knee))
    return curves


def _arrivals(scene: Scene) -> np.ndarray:
    """The tweets that tell how near people come to each other: the first of each stay, away from pins.

    In real tweets, the short end of a curve is mostly single accounts that post again and again.
    """
    order = np.argsort(scene.voice, kind="stable")
    stays = (
        (np.diff(scene.voice[order]) == 0)
        & (np.diff(scene.time[order]) <= _PAPER.eps_time)
        & (np.linalg.norm(np.diff(scene.points[order], axis=0), axis=1) <= _PAPER.eps_space)
    )
    rows = np.sort(order[np.append(True, ~stays)])
    place = scene.lon[rows] + 1j * scene.lat[rows]
    places, counts = np.unique(place[even_steps(len(place), _KNEE_SAMPLE)], return_counts=True)
    return rows[~np.isin(place, places[counts > _PIN_SHARE * counts.sum()])]


def _knee(ascending: np.ndarray) -> float:
    """Where the short half of the distances parts best into crowded and ordinary tweets (Otsu's rule).

    Most tweets are in no event, so the long half says nothing.
    """
    short = ascending[: max(len(ascending) // 2, 2)]
    before = np.arange(1, len(short))
    between = np.cumsum(short - short.mean())[:-1] ** 2 / (before * (len(short) - before))
    return float(short[between.argmax()])


def suggested(curves: Sequence[Curve]) -> Curve:
    """The curve nearest to the paper's ratio. The curves alone cannot tell how long events last."""
    return min(curves, key=lambda curve: abs(np.log(curve.ratio * _PAPER.eps_time / _PAPER.eps_space)))


def reach_at(distance: float, ratio: float) -> tuple[float, float]:
    """A point of a curve as whole metres and seconds that take in at least as much."""
    metres = max(np.ceil(distance), 1)
    return float(metres), float(np.ceil(metres / ratio))


def curve_table(curves: Sequence[Curve]) -> dict[str, np.ndarray]:
    """The curves end to end. `knee` marks the point of each that is nearest to its knee."""
    parts = []
    for curve in curves:
        metres = curve.distances
        is_knee = np.arange(len(metres)) == np.abs(metres - curve.knee).argmin()
        rank = even_steps(curve.tweets, len(metres)) + 1
        parts.append((np.full(len(metres), curve.ratio), rank, metres, metres / curve.ratio, 1 * is_knee))
    columns = map(np.concatenate, zip(*parts, strict=True))
    return dict(zip(("ratio", "rank", "distance", "seconds", "knee"), columns, strict=True))
