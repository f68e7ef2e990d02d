"""`tweetscan`: the paper's method, exactly."""

from __future__ import annotations

from ...core.events.result import EventResult
from ...core.events.tweetscan import TweetScanSettings, tweet_scan
from ...core.progress import Progress
from ...core.tweets import Tweets
from .event_finder import EventAlgorithm


class TweetScanAlgorithm(EventAlgorithm):
    NAME = "tweetscan"
    TITLE = "Tweet-SCAN (as published)"
    SETTINGS = TweetScanSettings

    def find(self, tweets: Tweets, settings: TweetScanSettings, progress: Progress) -> EventResult:
        return tweet_scan(tweets, settings, progress)
