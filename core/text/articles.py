"""News articles from text files, web pages, feeds, tables and folders of those."""

from __future__ import annotations

import html
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from ..errors import TweetAtlasError
from ..extras import require
from ..importing.columns.names import key_of
from ..importing.containers import File, UnreadableFile, list_files, read_text
from ..importing.records.gdal_tables import DRIVERS
from ..importing.records.json_records import JsonReader
from ..importing.records.reading import read_file
from ..importing.values.cells import MISSING, wordiness
from ..progress import SILENT, Progress

LARGEST_DOCUMENT_BYTES = 5_000_000

_FEEDS = (".rss", ".atom", ".xml", ".rdf")
_PAGES = (".html", ".htm", ".xhtml")
_TABLES = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".gz", ".bz2", ".xz", *DRIVERS)
_TITLE_NAMES = "title headline heading titulo titre titel titolo"
_CATEGORY_NAMES = """category categories categoria categorie kategorie categoryname section rubric rubrique
    topic theme subject label labels class genre type"""
_MARKUP = re.compile(r"<[^<>]*>")


class Article(NamedTuple):
    text: str
    category: str = ""


def read_articles(path: str | Path, progress: Progress = SILENT) -> Iterator[Article]:
    """The articles of a file, folder or zip. A subfolder names the category of all that it holds."""
    path = Path(path)
    skipped: list[str] = []
    with ExitStack() as stack:
        files = list_files(path, stack)
        if not files:
            raise TweetAtlasError(f"{path} is empty. Choose a folder that holds articles.")
        top = len(posixpath.commonpath([posixpath.dirname(file.name) for file in files]))
        for done, file in enumerate(files):
            part = progress.step(done, len(files))
            part.report(0)
            folder = posixpath.dirname(file.name)[top:].strip("/").partition("/")[0]
            try:
                for article in _read(file, len(files) == 1, part):
                    yield Article(article.text, folder or article.category)
            except UnreadableFile as reason:
                skipped.append(f"{file.name}: {reason}")
    if len(skipped) == len(files):
        raise TweetAtlasError(
            f"No articles could be read from {skipped[0]}. Give a table with a text column, an RSS or Atom "
            "feed, or a folder of text files or web pages."
        )
    if skipped:
        progress.warn(f"{len(skipped):,} of {len(files):,} files gave no article, such as {skipped[0]}.")


def extras_for(file: Path) -> list[str]:
    """The optional packages that reading this file needs."""
    return [
        name
        for name, kinds in (("feedparser", _FEEDS), ("trafilatura", _PAGES))
        if file.suffix.lower() in kinds
    ]


def from_page(content: bytes) -> list[Article]:
    """The article on a web page, without menus, adverts and comments."""
    page = str(from_bytes(content).best() or "")
    text = page and require("trafilatura").extract(page, include_comments=False, include_tables=False)
    if not text:
        raise UnreadableFile("no article text")
    return [Article(text)]


def from_feed(content: bytes) -> list[Article]:
    """An entry's category is that of its tags which the feed uses most, or else the feed's title."""
    try:
        # Given bare bytes, feedparser would try them as a file name.
        feed = require("feedparser").parse(BytesIO(content), resolve_relative_uris=False)
    except (ValueError, OverflowError) as error:
        raise UnreadableFile("the feed has invalid characters") from error
    tags = [
        sorted({tag.get("label") or tag.get("term") or "" for tag in e.get("tags", [])} - {""})
        for e in feed.entries
    ]
    uses = Counter(tag for of_entry in tags for tag in of_entry)
    # A tag that is on every entry tells none of them apart.
    uses.subtract({tag: count for tag, count in uses.items() if count == len(tags)})
    title = _plain(feed.feed.get("title", ""))
    articles = [
        Article(text, max(of_entry, key=uses.__getitem__, default=title))
        for entry, of_entry in zip(feed.entries, tags, strict=True)
        if (text := _entry_text(entry))
    ]
    if not articles:
        raise UnreadableFile("the feed is empty" if feed.get("version") else "not an RSS or Atom feed")
    return articles


def _entry_text(entry: Any) -> str:
    bodies = [entry.get("summary", ""), *(part.get("value", "") for part in entry.get("content", []))]
    return _plain(f"{entry.get('title', '')}\n{max(bodies, key=len)}")


def _plain(markup: str) -> str:
    return html.unescape(_MARKUP.sub(" ", markup)).strip()


def _read(file: File, is_alone: bool, progress: Progress) -> Iterator[Article]:
    """One text file among many is an article; on its own it is a table."""
    if file.suffix in _TABLES or (is_alone and file.suffix not in _FEEDS + _PAGES):
        yield from _from_table(file, progress)
    elif file.opened_size > LARGEST_DOCUMENT_BYTES:
        raise UnreadableFile(f"larger than {LARGEST_DOCUMENT_BYTES // 1_000_000} MB")
    elif file.suffix in _FEEDS + _PAGES:
        with file.open() as stream:
            yield from (from_feed if file.suffix in _FEEDS else from_page)(stream.read())
    elif file.suffix not in ("", ".txt", ".text", ".md"):
        raise UnreadableFile("not a text file, web page, feed or table")
    elif text := "".join(read_text(file, "", progress.quiet())).strip():
        yield Article(text)
    else:
        raise UnreadableFile("it is empty")


def _from_table(file: File, progress: Progress) -> Iterator[Article]:
    chosen: dict[str, tuple[str, str, str]] = {}
    read = left_out = 0
    for batch in read_file(file, "", JsonReader(), progress):
        left_out += len(batch.skipped)
        if len(batch) and batch.table not in chosen:
            names = chosen[batch.table] = _choose_columns(batch.columns)
            found = zip(("title", "text", "category"), names, strict=True)
            progress.info(
                f"{batch.table}: " + ", ".join(f"{role} = {name or '(none)'}" for role, name in found)
            )
        columns = [batch.columns.get(name, [""] * len(batch)) for name in chosen.get(batch.table, ())]
        for cells in zip(*columns, strict=True):
            title, text, category = ("" if cell in MISSING else cell for cell in cells)
            if title or text:
                read += 1
                yield Article(f"{title}\n{text}".strip(), category)
            else:
                left_out += 1
    if not read:
        raise UnreadableFile("it has no column of text")
    if left_out:
        progress.warn(f"{left_out:,} rows of {file.name} have no text or cannot be read.")


def _choose_columns(columns: dict[str, list[str]]) -> tuple[str, str, str]:
    """The names of the title, the text and the category; "" for what the table lacks."""
    by_key = {key_of(name): name for name in reversed(columns)}
    title, category = (
        next((by_key[key] for key in keys.split() if key in by_key), "")
        for keys in (_TITLE_NAMES, _CATEGORY_NAMES)
    )
    filled = {
        name: list(filter(None, cells)) for name, cells in columns.items() if name not in (title, category)
    }
    prose = [name for name, cells in filled.items() if wordiness(cells) >= 3]
    return title, max(prose, key=lambda name: sum(map(len, filled[name])), default=""), category
