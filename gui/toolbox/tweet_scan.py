"""`tweetscan`: the paper's method, exactly."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.events.settings import TweetScanSettings
from ...core.progress import Progress
from ...core.tweets import Tweets
from .event_finder import EventAlgorithm

if TYPE_CHECKING:
    from ...core.events.result import EventResult


class TweetScanAlgorithm(EventAlgorithm):
    NAME = "tweetscan"
    TITLE = "Tweet-SCAN (as published)"
    SETTINGS = TweetScanSettings

    def find(self, tweets: Tweets, settings: TweetScanSettings, progress: Progress) -> EventResult:
        from ...core.events.tweetscan import tweet_scan

        return tweet_scan(tweets, settings, progress)
