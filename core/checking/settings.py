"""The settings of choosing and checking, which QGIS lists without loading the analysis."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from ..errors import TweetAtlasError
from ..events.settings import FindSettings, ScanSettings, TweetScanSettings
from ..settings import Settings, setting

LABELS = {
    "eps_space": "Distance ε1 (m)",
    "eps_time": "Time apart ε2 (s)",
    "eps_text": "Text difference ε3",
    "min_tweets": "Fewest tweets",
    "user_diversity": "Author diversity μ",
}
VARIED = tuple(LABELS)
MEASURES = {
    "F_MEASURE": "F-measure",
    "PURITY": "Purity",
    "INVERSE_PURITY": "Inverse purity",
    "BCUBED_PRECISION": "BCubed precision",
    "BCUBED_RECALL": "BCubed recall",
    "BCUBED_F": "BCubed F",
}
LONGEST_LIST = 50
# Twice the events, with no more of them confirmed, must raise the F-measure by a quarter to be worth it.
FALSE_EVENT_WEIGHT = 0.33

_PAPER = ScanSettings()
_CRS = next(about for name, _, about in _PAPER.described() if name == "metric_crs")


class Method(Enum):
    RECOMMENDED = "recommended"
    PUBLISHED = "as published"

    @property
    def settings(self) -> type[ScanSettings]:
        return FindSettings if self is Method.RECOMMENDED else TweetScanSettings

    @property
    def algorithm(self) -> str:
        return "findevents" if self is Method.RECOMMENDED else "tweetscan"


class Study(Enum):
    TEXT = "text difference"
    DIVERSITY = "author diversity"
    GRID = "distance and time"
    PAIR = "two events"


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
        4_000,
        "Most tweets on a curve",
        "Of more tweets, this many are measured, evenly spread. All count as their neighbours.",
        minimum=10,
        maximum=100_000_000,
        advanced=True,
    )
    metric_crs: str = setting(_PAPER.metric_crs, _CRS.label, _CRS.help, advanced=True)


def _values(label: str, automatic: str) -> Any:
    return setting("", label, f"Numbers, separated by commas. Left empty: {automatic}.")


@dataclass(frozen=True)
class SearchSettings(Settings):
    eps_space_values: str | Sequence[float] = _values(
        "Distances to try (m)", "the start, its half and double"
    )
    eps_time_values: str | Sequence[float] = _values("Times to try (s)", "the start, its half and double")
    eps_text_values: str | Sequence[float] = _values(
        "Text differences to try", "the start, 0.1 less and more, and 1"
    )
    min_tweets_values: str | Sequence[float] = _values(
        "Fewest tweets to try", "the start, its half and double"
    )
    user_diversity_values: str | Sequence[float] = _values(
        "Author diversities to try", "the start, 0 and 0.5"
    )
    max_trials: int = setting(
        100,
        "Most settings to try",
        "Where the values make more combinations, a seeded sample of them is tried.",
        minimum=2,
        maximum=2_000,
    )
    folds: int = setting(
        5, "Folds", "The tagged days are dealt into this many groups.", minimum=2, maximum=366, advanced=True
    )
    false_event_weight: float = setting(
        FALSE_EVENT_WEIGHT,
        "Weight of false events",
        "Settings are ranked by the F-measure times the share of confirmed events to this power. "
        "0 ranks by the F-measure alone.",
        minimum=0,
        maximum=10,
        advanced=True,
    )


def numbers_in(values: str | Sequence[float], parameter: str) -> list[float]:
    """The distinct numbers of a list, ascending.

    >>> numbers_in("500; 100, 250", "RATIOS")
    [100.0, 250.0, 500.0]
    """
    text = (values if isinstance(values, str) else " ".join(map(str, values))).strip(" []()")
    try:
        numbers = sorted({float(part) for part in re.split(r"[,;\s]+", text) if part})
    except ValueError:
        numbers = [math.nan]
    # In "0,5; 0,8", "0,07" and "3,600" a comma is part of a number.
    ambiguous = re.search(r"\d,\d", text) and re.search(r"[;\s]|,0\d|(?<![\d.])\d,\d{3}\b", text)
    if ambiguous or not all(map(math.isfinite, numbers)):
        raise TweetAtlasError(
            f'{parameter} is "{text}". Give numbers such as "0.5, 250, 3600": a point for decimals, '
            "no thousands separators and no units."
        )
    if len(numbers) > LONGEST_LIST:
        raise TweetAtlasError(f"{parameter} has {len(numbers)} values. Give at most {LONGEST_LIST}.")
    return numbers
