"""Rank the tweets that are about their region."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.local.settings import LocalSettings
from ..layers.writing.columns import INTEGER, REAL, TEXT, Column
from .base import POINTS, Algorithm
from .local_inputs import LOCAL_GROUP, add_inputs, read_inputs
from .run import Run

if TYPE_CHECKING:
    from ...core.local.ranking import Phrases

_ACRONYMS = ("pmi", "tf", "idf")


class FindLocalTweetsAlgorithm(Algorithm):
    NAME = "findlocaltweets"
    TITLE = "Find local tweets"
    GROUP = LOCAL_GROUP

    def define(self) -> None:
        add_inputs(self)
        self.add_settings(LocalSettings)
        self.add_sink("OUTPUT", "Local tweets", POINTS)
        self.add_sink("PHRASES", "Local phrases", optional=True)

    def execute(self, run: Run) -> dict[str, Any]:
        from ...core.local.ranking import find_local_tweets
        from ..layers.reading.places import outlines_for_record
        from ..styles.local import style_local_tweets

        settings, progress = run.settings(LocalSettings), run.progress
        tweets, regions, network, _ = read_inputs(run, settings.scheme, progress.part(0, 0.2))
        result = find_local_tweets(tweets, regions, settings, network, progress.part(0.2, 0.7))
        columns = [
            Column("region", TEXT, regions.name_of_tweet, "Region"),
            Column("specificity", REAL, result.specificity, "Specificity"),
            Column("local_rank", INTEGER, np.ma.masked_equal(result.rank, 0), "Rank in region"),
            Column("evidence", TEXT, result.evidence, "Evidence"),
        ]
        run.outputs.record["outlines"] = outlines_for_record(regions)
        run.outputs.copy(
            "OUTPUT",
            run.sources["INPUT"],
            columns,
            progress.part(0.7, 0.95),
            lambda layer: style_local_tweets(layer, result.specificity),
        )
        del run.outputs.record["outlines"]
        run.outputs.write("PHRASES", _phrase_columns(result.phrases), progress.part(0.95, 1))
        progress.info(f"Ranked {np.count_nonzero(result.rank):,} tweets by how local they are.")
        return {}


def _phrase_columns(phrases: Phrases) -> list[Column]:
    return [
        Column("region", TEXT, phrases.region, "Region"),
        Column("rank", INTEGER, phrases.rank, "Rank in region"),
        Column("phrase", TEXT, phrases.phrase, "Phrase"),
        Column("score", REAL, phrases.score, "Score"),
        Column("tweets", INTEGER, phrases.tweets, "Tweets"),
        Column("authors", INTEGER, phrases.authors, "Authors"),
        *(
            Column(name, REAL, values, name.upper() if name in _ACRONYMS else name.capitalize())
            for name, values in phrases.factors.items()
        ),
    ]
