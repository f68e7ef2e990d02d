"""`followwords`: the tweets that say some words, their curve over time, and each area's share of authors."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import QgsProcessingParameterDateTime, QgsProcessingParameterString

from ...core.errors import TweetAtlasError
from ...core.phrasing import counted
from ..layers.writing.columns import INTEGER, REAL, TIME, Column
from .base import POINTS, POLYGONS, Algorithm
from .run import Run

if TYPE_CHECKING:
    from ...core.briefing.curves import WordCurve
    from ...core.briefing.following import Followed


class FollowWordsAlgorithm(Algorithm):
    NAME = "followwords"
    TITLE = "Follow words"
    GROUP = "Events"

    def define(self) -> None:
        self.add_source()
        self.add(
            QgsProcessingParameterString("WORDS", "Words"),
            "Words or phrases with commas between, such as: fire, power cut, flood*, -fire sale",
        )
        self.add_source("REGIONS", "Areas", POLYGONS, optional=True, help="Left empty, hexagons are used.")
        self.add_tweet_fields("text", "time", "user")
        for name, label in (("START", "From (UTC)"), ("END", "Until (UTC)")):
            period = QgsProcessingParameterDateTime(name, label, optional=True)
            self.add(period, "Limits the tweets and shares, but not the curve.", advanced=True)
        self.add(
            QgsProcessingParameterString("MUTE", "Mute", multiLine=True, optional=True),
            "Words or from:account, one to a line. Their tweets count nowhere.",
            advanced=True,
        )
        self.add_sink("OUTPUT", "Matching tweets", POINTS)
        self.add_sink("AREAS", "Share of authors", POLYGONS, optional=True)
        self.add_sink("CURVE", "Curve", optional=True)
        self.add_numbers(TWEET_COUNT="Number of matching tweets")

    def execute(self, run: Run) -> dict[str, Any]:
        from ...core.briefing.curation import MUTED
        from ...core.briefing.following import follow_words, hexagon_areas, regions
        from ...core.briefing.search import TweetSearch, parse_query
        from ..styles.words import style_matches, style_shares

        source, polygons, progress = run.sources["INPUT"], run.sources.get("REGIONS"), run.progress
        query, mute = run.text("WORDS"), [line for line in run.text("MUTE").splitlines() if line.strip()]
        for asked in (query, *mute):
            parse_query(asked)
        run.used["WORDS"] = query
        # A field of the user's own may be called role too.
        has_roles = "role" in source.record.get("fields", ()) and "role" in source.fields.names()
        tweets, rows = run.tweets(progress.part(0, 0.2), also=["role"] * has_roles)
        muted = rows.texts("role") == MUTED if has_roles else np.zeros(len(tweets), bool)
        if muted.any():
            progress.info(f"Left out {counted(int(muted.sum()), 'tweet')} muted in the list of events.")
        search = TweetSearch(tweets, progress.part(0.2, 0.25))
        if polygons is None:
            tilings = hexagon_areas(search, progress=progress.part(0.25, 0.4))
        else:
            if not len(polygons.read([], progress.part(0.25, 0.25)).lon):
                raise TweetAtlasError(f'The REGIONS layer "{polygons.name}" is empty. Check its filter.')
            shapes = polygons.shapes(progress.part(0.25, 0.25))
            tilings = [regions(search.tweets, shapes, None, progress.part(0.25, 0.4))]
        period = self._period(run, search.tweets.time is not None)
        followed = follow_words(search, query, tilings, period, mute, progress.part(0.4, 0.8), muted)
        (progress.info if len(followed.rows) else progress.warn)(followed.summary())

        run.outputs.copy("OUTPUT", source.only(followed.rows), [], progress.part(0.8, 0.95), style_matches)
        style, writing = partial(style_shares, followed=followed), progress.part(0.95, 1)
        if polygons is None:
            crs = source.crs if source.has_points else None
            run.outputs.write(
                "AREAS", share_columns(followed), writing, list(followed.areas.shapes), crs, style
            )
        else:
            run.outputs.copy("AREAS", polygons, share_columns(followed), writing, style)
        if followed.curve is None:
            progress.info("The tweets have no times, so the curve is empty.")
        run.outputs.write("CURVE", _curve_columns(followed.curve), progress.part(1, 1))
        return {"TWEET_COUNT": len(followed.rows)}

    def _period(self, run: Run, has_times: bool) -> tuple[float, float] | None:
        from ..layers.reading.values import epoch_seconds

        given = [self.parameterAsDateTime(run.parameters, name, run.context) for name in ("START", "END")]
        start, end = epoch_seconds(given, zoneless_is_utc=True)
        if np.isnan(start) and np.isnan(end):
            return None
        if not has_times:
            raise TweetAtlasError("START and END need the tweets' times. Name their field as TIME_FIELD.")
        if start > end:
            raise TweetAtlasError("START is later than END. Swap them.")
        return float(np.nan_to_num(start, nan=-np.inf)), float(np.nan_to_num(end, nan=np.inf))


def share_columns(followed: Followed) -> list[Column]:
    return [
        Column("authors", INTEGER, followed.authors, "Authors"),
        Column("matching", INTEGER, followed.matching, "Authors who say it"),
        Column("share", REAL, followed.share, "Share"),
    ]


def _curve_columns(curve: WordCurve | None) -> list[Column]:
    edges, count, total, baseline = ([],) * 4 if curve is None else vars(curve).values()
    return [
        Column("start", TIME, edges[:-1], "Start (UTC)"),
        Column("end", TIME, edges[1:], "End (UTC)"),
        Column("tweets", INTEGER, total, "All tweets"),
        Column("matching", INTEGER, count, "Matching tweets"),
        Column("usual", REAL, baseline, "Usual number of matching tweets"),
    ]
