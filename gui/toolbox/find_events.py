"""`findevents`: the recommended way to find events."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import Qgis

from ...core.events.settings import FindSettings
from .base import POLYGONS
from .event_finder import EventAlgorithm

if TYPE_CHECKING:
    from ...core.events.result import EventResult
    from ...core.places.own_places import OwnPlaces
    from ...core.progress import Progress
    from ...core.tweets import Tweets
    from .run import Run


class FindEventsAlgorithm(EventAlgorithm):
    NAME = "findevents"
    TITLE = "Find events"
    SETTINGS = FindSettings

    def define(self) -> None:
        super().define()
        self.add_sink("LANDMARKS", "Landmarks", POLYGONS, optional=True)
        self.add_source(
            "PLACES",
            "Your own districts or venues",
            Qgis.ProcessingSourceType.VectorAnyGeometry,
            optional=True,
        )

    def other_inputs(self, run: Run) -> dict[str, Any]:
        from ..layers.reading.places import read_own_places

        source = run.sources.get("PLACES")
        if source is None:
            return {}
        run.used["PLACES"] = source.name
        return {"places": read_own_places(source, None, run.progress.part(0, 0))}

    def find(
        self, tweets: Tweets, settings: FindSettings, progress: Progress, places: OwnPlaces | None = None
    ) -> EventResult:
        from ...core.events.finder import find_events

        return find_events(tweets, settings, progress, places)
