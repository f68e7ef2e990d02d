"""`locatetweets`: positions for posts without coordinates, from the places that they name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ...core.errors import TweetAtlasError
from ...core.places.settings import LocateSettings
from ..layers.writing.columns import REAL, TEXT, Column
from .base import POINTS, POLYGONS, TABLE, Algorithm

if TYPE_CHECKING:
    from ...core.places.locator import LocatedTweets
    from ...core.places.mentions import Mentions
    from ...core.progress import Progress
    from ..layers.reading.values import Rows
    from .run import Run


class LocateTweetsAlgorithm(Algorithm):
    NAME = "locatetweets"
    TITLE = "Locate tweets by the places they name"
    GROUP = "Data"

    def define(self) -> None:
        self.add_source(kind=TABLE)
        self.add_tweet_fields("text")
        self.add_field("PROFILE_FIELD", "Profile location field", help="Detected when left empty.")
        self.add_source(
            "AREA",
            "Study area",
            POLYGONS,
            optional=True,
            help="Of places with one name, that in here is meant.",
        )
        self.add_source(
            "PLACES",
            "Your own streets, venues or districts",
            Qgis.ProcessingSourceType.VectorAnyGeometry,
            optional=True,
            help="Their names are sought too, and win over the gazetteer's.",
        )
        self.add_field("PLACE_NAME_FIELD", "Their name field", of="PLACES", help="Detected when left empty.")
        self.add_tweet_fields("id")
        self.add_settings(LocateSettings)
        self.add_sink("OUTPUT", "Located tweets", POINTS)
        self.add_sink("MENTIONS", "Places mentioned", POINTS, optional=True)
        self.add_numbers(
            BY_TEXT="Located by their text", BY_PROFILE="Located by their profile", NOT_LOCATED="Not located"
        )

    def execute(self, run: Run) -> dict[str, Any]:
        from ...core.places.locator import locate_tweets
        from ..layers.reading.places import read_own_places, read_study_area
        from ..layers.reading.tweets import find_fields

        settings, progress, sources = run.settings(LocateSettings), run.progress, run.sources
        if not sources["INPUT"].has_points and sources["INPUT"].wkb_type != Qgis.WkbType.NoGeometry:
            raise TweetAtlasError("INPUT has lines or polygons. Choose a layer of points, or a table.")
        area = read_study_area(sources["AREA"], progress.part(0, 0)) if "AREA" in sources else None
        own = None
        if "PLACES" in sources:
            own = read_own_places(
                sources["PLACES"], run.field("PLACE_NAME_FIELD", "PLACES"), progress.part(0, 0)
            )

        profile = find_fields(sources["INPUT"], {"profile": run.text("PROFILE_FIELD")}).get("profile")
        run.used["PROFILE_FIELD"] = profile
        progress.info(f"Profile locations: {profile or '(none)'}")
        tweets, rows = run.tweets(progress.part(0, 0.15), [profile] if profile else [])
        profiles = rows.texts(profile) if profile else None
        located = locate_tweets(tweets, settings, progress.part(0.15, 0.6), profiles, area, own)

        _write_tweets(run, located, rows, progress.part(0.6, 0.85))
        if run.outputs.wants("MENTIONS"):
            id_field = run.used.get("ID_FIELD")
            ids = rows.texts(id_field) if id_field else sources["INPUT"].ids.astype(str)
            _write_mentions(run, located.mentions, ids, progress.part(0.85, 1))
        counts = map(located.count, ("text", "profile", "none"))
        return dict(zip(("BY_TEXT", "BY_PROFILE", "NOT_LOCATED"), counts, strict=True))


def _write_tweets(run: Run, located: LocatedTweets, rows: Rows, progress: Progress) -> None:
    from ...core.importing.values.positions import PRECISIONS
    from ..styles.places import style_located

    tweets, precision = located.tweets, located.precision.copy()
    if "precision" in rows.columns:
        # What an earlier run placed stays marked as such.
        earlier = rows.texts("precision")
        kept = (precision == "place") & ((earlier == "text") | (earlier == "profile"))
        precision[kept] = earlier[kept]
    metres = np.where((precision == "exact") | (precision == "none"), np.nan, np.asarray(tweets.uncertainty))
    columns = [
        Column("precision", TEXT, precision, "Precision", PRECISIONS),
        Column("uncertainty_m", REAL, metres, "Uncertainty (m)"),
    ]
    points = np.where(located.placed[:, None], np.column_stack([tweets.lon, tweets.lat]), np.nan)
    run.outputs.copy("OUTPUT", run.sources["INPUT"], columns, progress, style_located, points)


def _write_mentions(run: Run, mentions: Mentions, ids: np.ndarray, progress: Progress) -> None:
    from ...core.projection import WGS84
    from ..layers.writing.sinks import points
    from ..styles.places import style_mentions

    columns = [
        Column("tweet_id", TEXT, ids[mentions.text], "Tweet id"),
        Column("name", TEXT, mentions.name, "As written"),
        Column("place", TEXT, mentions.place, "Place"),
        Column("lon", REAL, mentions.lon, "Longitude"),
        Column("lat", REAL, mentions.lat, "Latitude"),
        Column("uncertainty_m", REAL, mentions.uncertainty, "Uncertainty (m)"),
        Column("confidence", REAL, mentions.confidence, "Confidence"),
    ]
    sink = run.outputs.open(
        "MENTIONS", columns, Qgis.WkbType.Point, QgsCoordinateReferenceSystem(WGS84), style_mentions
    )
    for some in progress.chunks(len(mentions)):
        sink.add([column.values[some] for column in columns], points(mentions.lon[some], mentions.lat[some]))
