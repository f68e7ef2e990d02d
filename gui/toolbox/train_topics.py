"""Train a topic model on news articles, feeds and the pages that tweets link to."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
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
from ...core.importing.files import UnreadableFile
from ...core.progress import Progress
from ...core.settings import Settings, setting
from ...core.text.articles import Article, from_feed, from_page, read_articles
from ...core.text.links import is_public, most_linked
from ...core.text.training import TrainSettings, train_on_articles
from ..downloads import download
from ..layers.reading import find_fields
from .base import TABLE, Algorithm
from .local_inputs import LOCAL_GROUP
from .run import Run

MODEL_FILTER = "Topic models (*.topics)"
MOST_FEEDS = 200

_ADDRESSES = re.compile(r"(?i)[\s,;]+(?=https?://)")


@dataclass(frozen=True)
class FetchSettings(Settings):
    fetch_links: bool = setting(
        False,
        "Fetch the pages that the tweets link to",
        "Visits those sites from this computer, so they see your address. Public http(s) addresses only.",
    )
    max_links: int = setting(
        500,
        "Most links to fetch",
        "The most shared links come first.",
        minimum=1,
        maximum=20_000,
        advanced=True,
    )
    timeout: int = setting(
        15,
        "Time for each download",
        "Slower ones count as failed.",
        unit="s",
        minimum=1,
        maximum=300,
        advanced=True,
    )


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
        settings, progress = run.settings(TrainSettings), run.progress
        self._fetching = run.settings(FetchSettings)
        paths, feeds = _paths_and_feeds(run)
        links = self._links(run, progress.part(0, 0.02))
        if not (paths or feeds or links):
            raise TweetAtlasError(
                "There is nothing to train on. Give ARTICLES, FOLDER or FEEDS, or tweets with FETCH_LINKS."
            )
        self._read, self._failed = 0, 0
        fetched = 0.5 if links else 0.1
        articles = chain(
            *(read_articles(path, progress.part(0.02, 0.05)) for path in paths),
            self._fetch("feeds", feeds, from_feed, progress.part(0.05, 0.1)),
            self._fetch("links", links, from_page, progress.part(0.1, fetched)),
        )
        model = train_on_articles(self._counted(articles), settings, progress.part(fetched, 0.98))
        model.save(run.outputs.file("MODEL"))
        progress.info("Largest topics: " + "; ".join(map(model.label, model.keywords[:10])))
        categories = f"Categories: {', '.join(model.categories)}." if model.categories else "No categories."
        progress.info(f"Learnt {len(model.keywords)} topics from {self._read:,} articles. {categories}")
        return {
            "ARTICLE_COUNT": self._read,
            "TOPIC_COUNT": len(model.keywords),
            "FAILED_DOWNLOADS": self._failed,
        }

    def _counted(self, articles: Iterator[Article]) -> Iterator[Article]:
        for article in articles:
            self._read += 1
            yield article

    def _links(self, run: Run, progress: Progress) -> list[str]:
        source, most = run.sources.get("INPUT"), self._fetching.max_links
        if not self._fetching.fetch_links:
            if source is not None:
                progress.warn("The tweets are not used, since FETCH_LINKS is off.")
            return []
        if source is None:
            raise TweetAtlasError("FETCH_LINKS needs a layer of tweets as INPUT.")
        require("trafilatura")
        chosen = run.field("LINKS_FIELD")
        fields = [chosen] if chosen else find_fields(source, {"links": "", "text": ""}).values()
        rows = source.read(list(fields), progress.part(0, 0.5))
        # The text holds the same links shortened, so it serves only where there are no others.
        links = next(
            filter(None, (most_linked(rows.texts(name), progress.part(0.5, 1)) for name in fields)), []
        )
        if not links:
            progress.warn(f'The tweets of "{source.name}" link to no pages. Check LINKS_FIELD.')
        elif len(links) > most:
            progress.info(f"Fetching the {most:,} most shared of {len(links):,} links.")
        return links[:most]

    def _fetch(
        self, noun: str, urls: Sequence[str], parse: Callable[[bytes], list[Article]], progress: Progress
    ) -> Iterator[Article]:
        failures: Counter[str] = Counter()
        for page in download(urls, self.address_rule, self._fetching.timeout, progress):
            try:
                if page.failure:
                    raise UnreadableFile(page.failure)
                yield from parse(page.content)
            except UnreadableFile as reason:
                failures[str(reason)] += 1
                if noun == "feeds":
                    progress.warn(f"{page.url} gave no articles: {reason}.")
        self._failed += failures.total()
        if failures:
            reasons = ", ".join(f"{reason}: {count:,}" for reason, count in sorted(failures.items()))
            progress.warn(f"{failures.total():,} of {len(urls):,} {noun} gave no article ({reasons}).")
        elif urls:
            progress.info(f"Fetched all {len(urls):,} {noun}.")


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
