"""Give the top local tweets a topic, a label and a category."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from qgis.core import QgsProcessingParameterFile

from ...core.errors import TweetAtlasError
from ...core.text.settings import SummarySettings
from ..layers.writing.columns import INTEGER, TEXT, Column
from .base import POINTS, TABLE, Algorithm
from .local_inputs import LOCAL_GROUP
from .run import Run
from .train_topics import MODEL_FILTER


class SummariseTopicsAlgorithm(Algorithm):
    NAME = "summarisetopics"
    TITLE = "Summarise topics"
    GROUP = LOCAL_GROUP

    def define(self) -> None:
        self.add_source(label="Local tweets", kind=TABLE, help="The result of Find local tweets.")
        self.add_tweet_fields("text", "user")
        self.add(
            QgsProcessingParameterFile(
                "MODEL", "Topic model", optional=True, fileFilter=f"{MODEL_FILTER};;All files (*.*)"
            ),
            "Made by Train topics. Its topics come first. Left empty, all come from the tweets.",
        )
        self.add_settings(SummarySettings)
        self.add_sink("OUTPUT", "Local tweets by topic", POINTS)

    def execute(self, run: Run) -> dict[str, Any]:
        from ...core.importing.values.cells import to_numbers
        from ...core.local.regions import regions_from_names
        from ...core.local.topics import summarise_topics
        from ...core.text.topic_model import load_model
        from ..layers.reading.places import recorded_outlines
        from ..styles.local import specificity_field, style_local_tweets

        source, progress, settings = run.sources["INPUT"], run.progress, run.settings(SummarySettings)
        ranking = ("region", "local_rank", specificity_field(source.fields))
        if lacking := [name for name in ranking if source.fields.lookupField(name) < 0]:
            raise TweetAtlasError(
                f'The layer "{source.name}" has no field {", ".join(lacking)}. Run Find local tweets first.'
            )
        run.used["MODEL"] = run.text("MODEL")
        model = load_model(run.text("MODEL")) if run.text("MODEL") else None
        region, rank, specificity = (source.field(name, "INPUT") for name in ranking)
        tweets, rows = run.tweets(progress.part(0, 0.15), (region, rank, specificity))
        if tweets.text is None:
            raise TweetAtlasError(f'No text was found in the layer "{source.name}". Name it in TEXT_FIELD.')
        ranks, scores = (
            rows.columns[name].astype(float)
            if source.fields.field(name).isNumeric()
            else to_numbers(rows.texts(name))
            for name in (rank, specificity)
        )
        regions = regions_from_names(rows.texts(region), progress.part(0.15, 0.2))
        regions = replace(regions, outlines=recorded_outlines(source))
        summary = summarise_topics(tweets, regions, ranks, model, settings, progress.part(0.2, 0.75))
        columns = [
            Column("topic", INTEGER, np.ma.masked_equal(summary.topic, 0), "Topic number"),
            Column("topic_label", TEXT, summary.label, "Topic"),
            Column("category", TEXT, summary.category, "Category"),
            Column("topic_where", TEXT, summary.where, "Where"),
        ]
        run.outputs.record["outlines"] = source.record.get("outlines", {})
        run.outputs.copy(
            "OUTPUT",
            source,
            columns,
            progress.part(0.75, 1),
            lambda layer: style_local_tweets(layer, scores),
        )
        summarised, in_topics = np.count_nonzero(summary.label), np.count_nonzero(summary.topic)
        progress.info(f"Of the top {summarised:,} tweets, {in_topics:,} have a topic.")
        return {}
