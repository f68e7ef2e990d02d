"""Posts out of the pages and envelopes around them, filled in from what came beside them."""

from __future__ import annotations

import html
import re
from functools import lru_cache
from typing import Any

from ..columns.names import is_known_name
from ..records.json_values import DEEPEST, parse_literal
from .applying import NESTED, format_of
from .parts import Record, at, listed
from .table import Format

_NOTICES = {
    "delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends",
    "control", "errors", "error", "meta", "info", "__twarc",
}  # fmt: skip
_ENVELOPES = ("tweet", "post", "data", "node", "_source", "doc", "result", "status", "json", "_json")
_LISTS = {
    "statuses", "results", "tweets", "features", "items", "records", "rows", "posts", "hits", "messages",
    "orderedItems",
}  # fmt: skip
_NOTICE = Format("Notices", "", skip="a notice, not a tweet")
_NO_RECORD = Format("Other values", "", skip="not a record")
_LEFT_OUT_OF_NOTE = re.compile(r"^(?:@\w+ )+|… ?(?:https://t\.co/\w+ ?)*$|https://t\.co/\w+")
_NOTE_START = 40


def unwrap(value: Any, depth: int = 0) -> list[tuple[Format | None, Record]]:
    """The records in an object, each with its format if that is known."""
    if depth > DEEPEST:
        raise RecursionError
    if type(value) is not dict or not value:
        return [(_NO_RECORD, value)]
    if kind := format_of(value):
        return [(kind, value)]
    if value.keys() <= _NOTICES or value.keys() >= {"title", "detail", "type"}:
        return [(_NOTICE, value)]
    inner = _contents(value)
    return [(None, value)] if inner is None else [pair for item in inner for pair in unwrap(item, depth + 1)]


class Includes:
    """The authors, places and other tweets that API v2 sends apart from a page's own tweets."""

    def __init__(self, includes: Any) -> None:
        self._users, self._places, self._others = (
            {
                str(at(item, "id")): item
                for key in keys.split()
                for item in listed(at(includes, key))
                if at(item, "id")
            }
            for keys in ("users", "places", "tweets posts")
        )

    def fill_in(self, tweet: Any) -> Any:
        for key, id_key in (("author", "author_id"), ("in_reply_to_user", "in_reply_to_user_id")):
            if user := self._users.get(str(at(tweet, id_key))):
                tweet[key] = user
        if place := self._places.get(str(at(tweet, "geo", "place_id"))):
            tweet["geo"] = {**place, **tweet["geo"]}
        for reference in listed(at(tweet, "referenced_tweets") or at(tweet, "referenced_posts")):
            if other := self._others.get(str(at(reference, "id"))):
                reference.update(
                    {key: other.get(key) for key in ("text", "entities", "note_tweet", "note_post")}
                )
        return tweet


class Companions:
    """What an account archive and academictwitteR keep in files beside the tweets."""

    def __init__(self) -> None:
        self.has_any, self._folder = False, ""
        self._account: Record = {}
        self._notes: dict[str, list[str]] = {}
        self._includes = Includes({})

    def start(self, name: str) -> None:
        """What was learnt holds within its folder."""
        if (folder := name.rpartition("/")[0]) != self._folder:
            self.has_any, self._folder, self._account, self._notes = False, folder, {}, {}
            self._includes = Includes({})

    def learn(self, value: Record) -> bool:
        """Returns whether the object is such a companion's."""
        if type(name := at(value, "account", "username")) is str:
            self._account = {"screen_name": name}
        elif type(text := at(value, "noteTweet", "core", "text")) is str:
            self._notes.setdefault(_bare(text)[:_NOTE_START], []).append(text)
        elif listed(value.get("users")) or listed(value.get("places")):
            self._includes = Includes(value)
        else:
            return False
        self.has_any = True
        return True

    def fill_in(self, tweet: Record) -> Record:
        # A long post's note has an id of its own, so it is found by the text that it continues.
        if self._notes and "…" in (text := str(tweet.get("full_text"))):
            start = _bare(html.unescape(text))
            for note in self._notes.get(start[:_NOTE_START], ()):
                if _bare(note).startswith(start):
                    addressed = re.match(r"(?:@\w+ )+", text)
                    tweet["full_text"] = (addressed[0] if addressed and note[0] != "@" else "") + note
        return self._includes.fill_in({**self._account, **tweet})


def _bare(text: str) -> str:
    return "".join(_LEFT_OUT_OF_NOTE.sub("", text).split())


def _contents(value: Record) -> list[Any] | None:
    """What a page or another wrapper holds. None if the object is a record itself."""
    if value.get("type") == "Feature" and type(value.get("properties")) is dict:
        return [{"id": value.get("id"), **value["properties"], "geometry": value.get("geometry")}]
    if any(type(value[key]) is str for key in filter(_names_text, value)):
        return None
    if "event" in value and type(value.get("payload")) is str:
        return [parse_literal(value["payload"])]
    data = value.get("data")
    if type(data) is list and type(value.get("columns")) is list:
        names = list(map(str, value["columns"]))
        return [dict(zip(names, row, strict=False)) if type(row) is list else row for row in data]
    is_streamed = at(data, "text") is not None and value.keys() <= _NOTICES | {
        "data",
        "includes",
        "matching_rules",
    }
    if is_streamed or _is_records(data):
        return list(map(Includes(value.get("includes")).fill_in, listed(data) or [data]))
    for key in _ENVELOPES:
        if type(inner := at(value, key, "tweet") or value.get(key)) is not dict:
            continue
        if len(value) == 1 or "source_platform" in value or key == "_source":
            return [inner]
        if format_of(inner):
            # What a collector noted beside the post, such as its query or a label, is kept.
            notes = {name: note for name, note in value.items() if not isinstance(note, NESTED)}
            thread = [value["parent"]] if at(value, "parent", key) else []
            return [{**notes, **inner}, *thread, *listed(value.get("replies"))]
    for key, inner in value.items():
        if (key in _LISTS or len(value) == 1) and _is_records(inner):
            return inner
    if all(type(inner) is dict for inner in value.values()) and (keyed := _keyed_records(value)):
        return keyed
    return [
        item for inner in filter(_holds_posts, value.values()) for item in listed(inner) or [inner]
    ] or None


def _holds_posts(value: Any, depth: int = 12) -> bool:
    """Whether a post of a known format lies anywhere inside."""
    if type(value) not in NESTED or not depth:
        return False
    if type(value) is dict and (kind := format_of(value)):
        return bool(kind.roles)
    return any(_holds_posts(inner, depth - 1) for inner in (value.values() if type(value) is dict else value))


@lru_cache(maxsize=4096)
def _names_text(key: Any) -> bool:
    # Services put a "status" or a "message" beside the list that they send.
    return key not in ("status", "message", "msg") and is_known_name(str(key), "text")


def _keyed_records(value: dict[str, Record]) -> list[Record] | None:
    """Records under their ids, or columns under their names as pandas writes them."""
    if all(str(key).isdigit() for key in value):
        return [{"id": key, **record} for key, record in value.items()]
    rows = next(iter(value.values()))
    if rows and all(str(key).isdigit() for key in rows) and any(is_known_name(str(name)) for name in value):
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    return None


def _is_records(value: Any) -> bool:
    return type(value) is list and bool(value) and type(value[0]) is dict
