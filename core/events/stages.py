"""The first stages of any event finder, each kept until a setting that it depends on changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from ..progress import Progress
from ..tweets import Tweets
from .engine.neighbours import Neighbours
from .pattern import PointPattern, make_pattern
from .settings import ScanSettings

Value = TypeVar("Value")


class Stages:
    """Only the latest value of each stage is kept, so vary the distance and the time most slowly."""

    def __init__(self, tweets: Tweets) -> None:
        self.tweets = tweets
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def stage(self, name: str, key: Hashable, make: Callable[[], Value]) -> Value:
        if name not in self._kept or self._kept[name][0] != key:
            self._kept.pop(name, None)
            self._kept[name] = key, make()
        return self._kept[name][1]

    def pattern_key(self, settings: ScanSettings) -> Hashable:
        """Equal for settings that give the same pattern. The distance matters if it leaves tweets out."""
        uncertainty = self.tweets.uncertainty
        too_coarse = 0 if uncertainty is None else int(np.count_nonzero(uncertainty > settings.eps_space))
        return too_coarse, settings.metric_crs

    def neighbours_key(self, settings: ScanSettings) -> Hashable:
        return settings.eps_space, settings.eps_time, settings.metric_crs

    def pattern(self, settings: ScanSettings, progress: Progress) -> PointPattern:
        return self.stage(
            "pattern",
            self.pattern_key(settings),
            lambda: make_pattern(self.tweets, settings.eps_space, settings.metric_crs, progress),
        )

    def neighbours(self, settings: ScanSettings, progress: Progress) -> Neighbours:
        """Neighbours in space and time."""
        pattern = self.pattern(settings, progress.part(0, 0.8))
        return self.stage(
            "neighbours",
            self.neighbours_key(settings),
            lambda: Neighbours(
                pattern.points, pattern.time, settings.eps_space, settings.eps_time, progress.part(0.8, 1)
            ),
        )
