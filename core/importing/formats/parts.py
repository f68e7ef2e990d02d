"""Readers for the parts of a record that a path alone does not give."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote_plus

Record = dict[str, Any]

_HANDLE = re.compile(r"(?<!\w)@([\w.-]*\w)")
_BREAK, _TAG = re.compile(r"<br ?/?>|</(?:p|li)>"), re.compile("</?[a-z][^<>]*>")
_FLICKR_STREET = 14


def at(value: Any, *keys: str) -> Any:
    """The value down a path of keys; None where the path ends early."""
    for key in keys:
        if type(value) is not dict:
            return None
        value = value.get(key)
    return value


def listed(value: Any) -> list[Any]:
    return value if type(value) is list else []


def names_in(people: Any, keys: tuple[str, ...] = ("screen_name", "acct", "username")) -> list[str]:
    names = []
    for item in listed(people):
        if name := next(filter(None, map(item.get, keys)), "") if type(item) is dict else item:
            names.append(str(name))
    return names


def links_in(urls: Any) -> list[str]:
    """Where links lead. API v2 lists a tweet's own pictures among them; those are left out."""
    links = []
    for item in listed(urls):
        if type(item) is dict and not str(item.get("display_url")).startswith(
            ("pic.twitter.com", "pic.x.com")
        ):
            item = item.get("unwound_url") or item.get("expanded_url") or item.get("url")
        if type(item) is str:
            links.append(item)
    return links


def box_text(rings: Any) -> Any:
    """Printing numbers is slow, and a few places have most of the tweets."""
    try:
        return _ring_text(tuple(map(tuple, rings[0])))
    except (TypeError, LookupError):
        return None


@lru_cache(maxsize=20_000)
def _ring_text(corners: tuple[Any, ...]) -> str:
    return json.dumps([corners], default=str)


def v2_original(tweet: Record) -> Any:
    """The tweet that is retweeted."""
    references = listed(tweet.get("referenced_tweets") or tweet.get("referenced_posts"))
    return next((item for item in references if at(item, "type") in ("retweeted", "reposted")), None)


def v2_original_text(tweet: Record) -> Any:
    original = v2_original(tweet)
    return at(original, "note_tweet", "text") or at(original, "note_post", "text") or at(original, "text")


def v2_mentions(tweet: Record) -> list[str]:
    # Without the authors' names, the people whom they address must go by number too.
    keys = ("username",) if _is_named(tweet) else ("id", "username")
    return [name for entities in _v2_entities(tweet) for name in names_in(at(entities, "mentions"), keys)]


def v2_addressed(tweet: Record) -> Any:
    return at(tweet, "in_reply_to_user", "username") if _is_named(tweet) else tweet.get("in_reply_to_user_id")


def v2_links(tweet: Record) -> list[str] | None:
    entities = _v2_entities(tweet)
    return [link for found in entities for link in links_in(at(found, "urls"))] if entities else None


def _is_named(tweet: Record) -> bool:
    return bool(at(tweet, "author", "username") or tweet.get("username"))


def _v2_entities(tweet: Record) -> list[Any]:
    items = (tweet, v2_original(tweet))
    parts = (part for item in items for part in (item, at(item, "note_tweet") or at(item, "note_post")))
    return [entities for part in parts if (entities := at(part, "entities")) is not None]


def snscrape_point(point: Any) -> str:
    """As snscrape prints it in tables too, which tells that it may be a corner of the place."""
    return f"Coordinates(longitude={at(point, 'longitude')}, latitude={at(point, 'latitude')})"


def handles_in(text: Any) -> list[str]:
    return _HANDLE.findall(str(text))


def bluesky_features(facets: Any, key: str) -> list[str]:
    return names_in([item for facet in listed(facets) for item in listed(at(facet, "features"))], (key,))


def bluesky_author(name_or_uri: Any) -> str:
    return str(name_or_uri).removeprefix("at://").partition("/")[0]


def bluesky_uri(event: Record) -> str:
    return f"at://{event.get('did')}/app.bsky.feed.post/{at(event, 'commit', 'rkey')}"


def telegram_text(text: Any) -> str:
    """Formatted text is a list of plain pieces and of objects."""
    return "".join(
        str(at(piece, "text") or "") if type(piece) is dict else str(piece)
        for piece in listed(text) or [text]
    )


def without_tags(markup: Any) -> str:
    """HTML as text with line breaks. Its entities are left, since those of every text are read later."""
    return _TAG.sub("", _BREAK.sub("\n", str(markup))).strip()


def flickr_words(value: Any) -> str:
    """A title, description or tags: plain in a search, and wrapped in the details of a photo."""
    if type(value) is not dict:
        return str(value)
    return without_tags(value.get("_content") or " ".join(names_in(value.get("tag"), ("raw", "_content"))))


def flickr_metres(accuracy: Any) -> float | None:
    """Flickr's accuracy is a zoom level: 1 is the world, 11 a city and 16 a street."""
    level = int(accuracy) if str(accuracy).isdecimal() else 0
    return round(2e7 / 2**level, -1) if 0 < level < _FLICKR_STREET else None


def url_decoded(text: Any) -> str:
    return unquote_plus(str(text).replace(",", " "))
