"""The settings of the event finders. Those that both share have the paper's defaults."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any

from ..settings import Settings, setting
from .model import SEED_AUTHORS


def eps_space(default: float) -> Any:
    help = "Tweets further apart than this are not neighbours."
    return setting(default, "Distance", help, unit="m", symbol="ε1", minimum=0.001, maximum=1_000_000)


def eps_time(default: float) -> Any:
    help = "Tweets further apart in time than this are not neighbours."
    return setting(default, "Time apart", help, unit="s", symbol="ε2", minimum=0.001, maximum=10**10)


def eps_text(default: float) -> Any:
    help = "How unlike two tweets may read, from 0 (the same) to 1 (ignore the text)."
    return setting(default, "Text difference", help, symbol="ε3", minimum=0, maximum=1)


def min_tweets(default: int) -> Any:
    help = "A tweet needs this many neighbours, itself included, to start or extend an event."
    return setting(default, "Fewest tweets", help, symbol="MinPts", minimum=1, maximum=1_000_000)


def user_diversity(default: float) -> Any:
    help = "Distinct authors divided by tweets, among neighbours. 0 lets one account make an event."
    return setting(default, "Author diversity", help, symbol="μ", minimum=0, maximum=1, advanced=True)


@dataclass(frozen=True)
class ScanSettings(Settings):
    eps_space: float = eps_space(250.0)
    eps_time: float = eps_time(3600.0)
    eps_text: float = eps_text(0.8)
    min_tweets: int = min_tweets(10)
    user_diversity: float = user_diversity(0.5)
    metric_crs: str = setting(
        "",
        "Measure in CRS",
        "A projected CRS for plane distances. Left empty, distances are true metres anywhere.",
        advanced=True,
    )
    seed: int = setting(
        0, "Random seed", "The same seed gives the same result.", minimum=0, maximum=2**31 - 1, advanced=True
    )

    def too_few_nearby(self) -> tuple[str, str]:
        """The condition that a tweet outside any crowd fails, and its remedy."""
        return (
            f"have fewer than {self.min_tweets} tweets within {self.eps_space:g} m and {self.eps_time:g} s",
            "Raise the distance (EPS_SPACE) or the time apart (EPS_TIME), or lower MIN_TWEETS.",
        )


@dataclass(frozen=True)
class FindSettings(ScanSettings):
    """The settings of `find_events`. The inherited ones describe its smallest scale, the venue."""

    eps_time: float = eps_time(7200.0)
    eps_text: float = eps_text(0.65)
    min_tweets: int = min_tweets(3)
    user_diversity: float = setting(
        0.1,
        "Author diversity",
        "Distinct authors divided by tweets in an event, leaving out its busiest account.",
        symbol="μ",
        minimum=0,
        maximum=1,
        advanced=True,
    )
    min_authors: int = setting(
        4,
        "Fewest authors",
        "An event needs this many distinct authors. One wider than a venue needs twice as many.",
        minimum=SEED_AUTHORS,
        maximum=1_000_000,
    )
    min_score: float = setting(
        10.0,
        "Least score",
        "How far an event must stand above the usual. Lower finds more, and more that is chance.",
        minimum=0,
        maximum=1_000_000,
        advanced=True,
    )
    max_p_value: float = setting(
        0.2,
        "Largest p-value",
        "Leave out an event if a collection without any would show one as strong more often than this.",
        minimum=0,
        maximum=1,
        advanced=True,
    )


class TextModel(Enum):
    HASHTAGS = "HDP by hashtags"
    KEYWORDS = "HDP by keywords"
    NONE = "none"


@dataclass(frozen=True)
class TweetScanSettings(ScanSettings):
    text_model: TextModel = setting(
        TextModel.HASHTAGS, "Text model", "How tweets are pooled to train the topic model. HDP needs gensim."
    )
    keywords: int = setting(
        2000,
        "Keywords to pool by",
        "How many of the top TF-IDF words get a pool, when pooling by keywords.",
        minimum=1,
        maximum=100_000,
        advanced=True,
    )

    @property
    def uses_text(self) -> bool:
        return self.text_model is not TextModel.NONE and self.eps_text < 1
