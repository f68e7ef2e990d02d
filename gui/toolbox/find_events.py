"""`findevents`: the recommended way to find events."""

from __future__ import annotations

from ...core.events.finder import FindSettings, find_events
from ...core.events.result import EventResult
from ...core.progress import Progress
from ...core.tweets import Tweets
from .base import POLYGONS
from .event_finder import EventAlgorithm


class FindEventsAlgorithm(EventAlgorithm):
    NAME = "findevents"
    TITLE = "Find events"
    SETTINGS = FindSettings

    def define(self) -> None:
        super().define()
        self.add_sink("LANDMARKS", "Landmarks", POLYGONS, optional=True)

    def find(self, tweets: Tweets, settings: FindSettings, progress: Progress) -> EventResult:
        return find_events(tweets, settings, progress)
