"""The settings of the recommended finder."""

from dataclasses import dataclass

from ...settings import setting
from ..settings import ScanSettings, eps_text, eps_time, min_tweets
from .grouping import SEED_AUTHORS


@dataclass(frozen=True)
class FindSettings(ScanSettings):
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
        "An event needs this many distinct authors. Accounts that keep repeating themselves count for less.",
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
