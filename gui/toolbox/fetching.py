"""Articles from the web: feeds, and the pages that tweets link to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...core.errors import TweetAtlasError
from ...core.extras import require
from ...core.links import AddressRule, most_linked
from ...core.progress import Progress
from ...core.settings import Settings, setting
from .run import Run

if TYPE_CHECKING:
    from ...core.text.articles import Article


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


class Fetcher:
    """`failed` counts the downloads that gave no article."""

    def __init__(self, settings: FetchSettings, rule: AddressRule) -> None:
        self._settings, self._rule, self.failed = settings, rule, 0

    def links(self, run: Run, progress: Progress) -> list[str]:
        """The most shared links of INPUT; none unless the user allows fetching them."""
        from ..layers.reading.tweets import find_fields

        source, most = run.sources.get("INPUT"), self._settings.max_links
        if not self._settings.fetch_links:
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

    def articles(
        self, noun: str, urls: Sequence[str], parse: Callable[[bytes], list[Article]], progress: Progress
    ) -> Iterator[Article]:
        from ...core.importing.containers import UnreadableFile
        from ..downloads import download

        failures: Counter[str] = Counter()
        for page in download(urls, self._rule, self._settings.timeout, progress):
            try:
                if page.failure:
                    raise UnreadableFile(page.failure)
                yield from parse(page.content)
            except UnreadableFile as reason:
                failures[str(reason)] += 1
                if noun == "feeds":
                    progress.warn(f"{page.url} gave no articles: {reason}.")
        self.failed += failures.total()
        if failures:
            reasons = ", ".join(f"{reason}: {count:,}" for reason, count in sorted(failures.items()))
            progress.warn(f"{failures.total():,} of {len(urls):,} {noun} gave no article ({reasons}).")
        elif urls:
            progress.info(f"Fetched all {len(urls):,} {noun}.")
