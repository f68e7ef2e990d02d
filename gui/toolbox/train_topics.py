"""Train a topic model on news articles, feeds and the pages that tweets link to."""

from __future__ import annotations

import re
from itertools import chain, count
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterString,
)

from ...core.errors import TweetAtlasError
from ...core.extras import require
from ...core.links import is_public
from ...core.text.settings import TrainSettings
from .base import TABLE, Algorithm
from .fetching import Fetcher, FetchSettings
from .local_inputs import LOCAL_GROUP
from .run import Run

MODEL_FILTER = "Topic models (*.topics)"
MOST_FEEDS = 200

_ADDRESSES = re.compile(r"(?i)[\s,;]+(?=https?://)")


class TrainTopicsAlgorithm(Algorithm):
    NAME = "traintopics"
    TITLE = "Train topics"
    GROUP = LOCAL_GROUP
    address_rule = staticmethod(is_public)

    def define(self) -> None:
        self.add(
            QgsProcessingParameterFile("ARTICLES", "Table or feed file of articles", optional=True),
            "A table with a text column, and perhaps a title and a category; or an RSS or Atom file.",
        )
        folder = Qgis.ProcessingFileParameterBehavior.Folder
        self.add(
            QgsProcessingParameterFile("FOLDER", "Folder of articles", folder, optional=True),
            "Text files, web pages, feeds and tables. Each subfolder is a category.",
        )
        self.add(
            QgsProcessingParameterString("FEEDS", "Feed addresses", multiLine=True, optional=True),
            "RSS or Atom feeds, one address or file on each line.",
        )
        self.add_source(label="Tweets with links", kind=TABLE, optional=True)
        self.add_field("LINKS_FIELD", "Field with the links", help="Left empty: links, else the text.")
        self.add_settings(FetchSettings)
        self.add_settings(TrainSettings)
        self.add(QgsProcessingParameterFileDestination("MODEL", "Topic model", MODEL_FILTER))
        self.add_numbers(
            ARTICLE_COUNT="Articles read",
            TOPIC_COUNT="Topics learnt",
            FAILED_DOWNLOADS="Downloads that gave no article",
        )

    def execute(self, run: Run) -> dict[str, Any]:
        from ...core.text.articles import from_feed, from_page, read_articles
        from ...core.text.training import train_on_articles

        settings, progress = run.settings(TrainSettings), run.progress
        fetcher = Fetcher(run.settings(FetchSettings), self.address_rule)
        paths, feeds = _paths_and_feeds(run)
        links = fetcher.links(run, progress.part(0, 0.02))
        if not (paths or feeds or links):
            raise TweetAtlasError(
                "There is nothing to train on. Give ARTICLES, FOLDER or FEEDS, or tweets with FETCH_LINKS."
            )
        fetched = 0.5 if links else 0.1
        articles = chain(
            *(read_articles(path, progress.part(0.02, 0.05)) for path in paths),
            fetcher.articles("feeds", feeds, from_feed, progress.part(0.05, 0.1)),
            fetcher.articles("links", links, from_page, progress.part(0.1, fetched)),
        )
        # Counted as they pass, since training stops reading at its limit.
        counter = count()
        counted = (article for article, _ in zip(articles, counter, strict=False))
        model = train_on_articles(counted, settings, progress.part(fetched, 0.98))
        read = next(counter)
        model.save(run.outputs.file("MODEL"))
        progress.info("Largest topics: " + "; ".join(map(model.label, model.keywords[:10])))
        categories = f"Categories: {', '.join(model.categories)}." if model.categories else "No categories."
        progress.info(f"Learnt {len(model.keywords)} topics from {read:,} articles. {categories}")
        return {
            "ARTICLE_COUNT": read,
            "TOPIC_COUNT": len(model.keywords),
            "FAILED_DOWNLOADS": fetcher.failed,
        }


def _paths_and_feeds(run: Run) -> tuple[list[Path], list[str]]:
    lines = dict.fromkeys(filter(None, map(str.strip, _ADDRESSES.sub("\n", run.text("FEEDS")).splitlines())))
    feeds = [line for line in lines if "://" in line]
    if len(feeds) > MOST_FEEDS:
        raise TweetAtlasError(f"FEEDS has {len(feeds):,} addresses. Give at most {MOST_FEEDS}.")
    if feeds:
        require("feedparser")
    files = [line for line in lines if "://" not in line]
    if unknown := [name for name in files if not Path(name).exists()]:
        raise TweetAtlasError(
            f'FEEDS has "{unknown[0]}", which is neither a file nor an address with https://.'
        )
    return [Path(name) for name in (run.text("ARTICLES"), run.text("FOLDER"), *files) if name], feeds
