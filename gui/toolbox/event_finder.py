"""What the two event algorithms share."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from qgis.core import QgsProcessingOutputString

from ...core.errors import TweetAtlasError
from ...core.events.result import ROLE_NAMES, Event, EventResult
from ...core.events.settings import ScanSettings
from ...core.progress import Progress
from ...core.tweets import Tweets
from ..layers.writing.columns import BOOLEAN, INTEGER, REAL, TEXT, TIME, Column
from .base import POINTS, POLYGONS, Algorithm
from .run import Run


class EventAlgorithm(Algorithm):
    GROUP = "Events"
    SETTINGS: ClassVar[type[ScanSettings]]

    def find(self, tweets: Tweets, settings: Any, progress: Progress) -> EventResult:
        raise NotImplementedError

    def other_inputs(self, run: Run) -> dict[str, Any]:
        """Further arguments of `find`."""
        return {}

    def define(self) -> None:
        self.add_source()
        self.add_tweet_fields("text", "time", "user")
        self.add_settings(self.SETTINGS)
        self.add_sink("OUTPUT", "Tweets by event", POINTS)
        self.add_sink("EVENTS", "Events", POLYGONS, optional=True)
        self.add_numbers(EVENT_COUNT="Number of events")
        self.addOutput(QgsProcessingOutputString("ADVICE", "Why no event was found"))

    def execute(self, run: Run) -> dict[str, Any]:
        from ..styles import events as event_styles

        source, progress = run.sources["INPUT"], run.progress
        settings = run.settings(self.SETTINGS)
        if not source.has_points:
            raise TweetAtlasError(
                f'The layer "{source.name}" has no points. Open its file with Import tweets first.'
            )
        others = self.other_inputs(run)
        result = self.find(
            run.tweets(progress.part(0, 0.15))[0], settings, progress.part(0.15, 0.7), **others
        )
        advice = "" if result.events else result.advice()
        if advice:
            progress.warn(f"No events were found. {advice}")
        else:
            progress.info(
                f"Found {len(result.events):,} events with {np.count_nonzero(result.event_id):,} tweets."
            )
        columns = [
            Column("event_id", INTEGER, np.ma.masked_equal(result.event_id, 0), "Event"),
            Column("role", TEXT, np.array(ROLE_NAMES, object)[result.role], "Role", ROLE_NAMES),
        ]
        run.outputs.copy("OUTPUT", source, columns, progress.part(0.7, 0.96), event_styles.style_tweets)
        for name, key, events, style in (
            ("EVENTS", "event_id", result.events, event_styles.style_events),
            ("LANDMARKS", "landmark_id", result.landmarks, event_styles.style_landmarks),
        ):
            footprints = [event.footprint for event in events]
            run.outputs.write(
                name, _event_columns(key, events), progress.part(0.96, 1), footprints, source.crs, style
            )
        return {"EVENT_COUNT": len(result.events), "ADVICE": advice}


def _event_columns(key: str, events: list[Event]) -> list[Column]:
    columns = [
        Column(key, INTEGER, [event.event_id for event in events], "Rank"),
        Column("label", TEXT, [event.label for event in events], "Label"),
        Column("keywords", TEXT, [", ".join(event.keywords) for event in events], "Keywords"),
        Column("start", TIME, [event.start for event in events], "Start (UTC)"),
        Column("end", TIME, [event.end for event in events], "End (UTC)"),
        Column("tweets", INTEGER, [event.tweets for event in events], "Tweets"),
        Column("users", INTEGER, [event.users for event in events], "Authors"),
        Column("score", REAL, [event.score for event in events], "Score"),
        Column("example", TEXT, [event.example for event in events], "Most typical tweet"),
        Column("place", TEXT, [event.place or None for event in events], "Place"),
    ]
    if key != "event_id":
        return columns
    return [
        *columns,
        Column("scale", TEXT, [event.scale for event in events], "Scale"),
        Column("radius_m", REAL, [event.radius_m for event in events], "Radius (m)"),
        Column("peak", TIME, [event.peak for event in events], "Peak (UTC)"),
        Column("p_value", REAL, [event.p_value for event in events], "p-value"),
        Column("part_of", INTEGER, [event.part_of for event in events], "Part of"),
        Column("relayed", BOOLEAN, [event.relayed for event in events], "Relayed by feeds"),
    ]
