"""JSON objects as rows: tweets taken out of their wrappers, other records flattened as they are."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ..columns.names import is_known_name, key_of
from ..containers import UnreadableFile
from ..formats.twitter import NESTED, Record, at, flatten_tweet, tweets_of_page
from .batches import BATCH_ROWS, Batch, Skipped
from .header import MOST_COLUMNS
from .json_values import DEEPEST, read_objects, too_deep

_NOTICES = {
    "delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends",
    "control", "errors", "error", "meta", "info", "__twarc",
}  # fmt: skip
_WRAPPERS = ("tweet", "data", "_source", "doc", "result", "status", "json", "_json")
_LISTS = frozenset(["statuses", "results", "tweets", "features", "items", "records", "rows", "posts", "hits"])
# These keep their shape in one cell, since their parts mean nothing apart.
_WHOLE = frozenset({"geometry", "boundingbox"})
_BATCH_CHARACTERS = 8_000_000
_to_json = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True).encode


class JsonReader:
    """One for each import, since an account archive names its author in a file of its own."""

    def __init__(self) -> None:
        self._account = ""

    def read(self, name: str, pieces: Iterator[str]) -> Iterator[Batch]:
        rows = _Rows(name)
        try:
            for item in read_objects(name, pieces):
                if isinstance(item, Skipped):
                    rows.skipped.append(item)
                else:
                    self._add(rows, *item)
                if len(rows.lines) + len(rows.skipped) >= BATCH_ROWS or rows.size > _BATCH_CHARACTERS:
                    yield from rows.take()
        except UnreadableFile:
            yield from rows.take()
            raise
        yield from rows.take()

    def _add(self, rows: _Rows, line: int, value: Record) -> None:
        if rows.name.endswith("account.js"):
            self._account = str(at(value, "account", "username") or "")
            return
        try:
            for record in _records(value, 0):
                if isinstance(record, str):
                    rows.skipped.append(Skipped(rows.name, line, record, _to_json(value)))
                    continue
                if self._account and not record.get("screen_name"):
                    record["screen_name"] = self._account
                rows.add(line, record)
        except RecursionError:
            raise too_deep(rows.name, line) from None


class _Rows:
    def __init__(self, name: str) -> None:
        self.name, self.size = name, 0
        self.lines: list[int] = []
        self.skipped: list[Skipped] = []
        self._cells: list[dict[str, str]] = []
        self._names: dict[str, str] = {}

    def add(self, line: int, record: Record) -> None:
        cells = {key: value if type(value) is str else _cell(value) for key, value in record.items()}
        if not cells.keys() <= self._names.keys():
            if len(cells.keys() | self._names.keys()) > MOST_COLUMNS:
                raise UnreadableFile(f"its records have over {MOST_COLUMNS:,} keys, which is the limit")
            self._names.update(cells)
        self.lines.append(line)
        self._cells.append(cells)
        self.size += sum(map(len, cells.values()))

    def take(self) -> Iterator[Batch]:
        lines, cells, skipped = self.lines, self._cells, self.skipped
        self.lines, self._cells, self.skipped, self.size = [], [], [], 0
        for first in range(0, max(len(lines), bool(skipped)), BATCH_ROWS):
            part = slice(first, first + BATCH_ROWS)
            columns = {_cell(name): _column(cells[part], name) for name in self._names}
            yield Batch(self.name, lines[part], columns, () if first else skipped)


def _column(rows: list[dict[str, str]], name: str) -> list[str]:
    cells = [row.get(name, "").strip() for row in rows]
    return [cell.replace("\0", "") for cell in cells] if "\0" in "".join(cells) else cells


def _records(value: Any, depth: int) -> Iterator[Record | str]:
    """The flat records in an object, or for each thing that is none the reason why."""
    if depth > DEEPEST:
        raise RecursionError
    if not isinstance(value, dict) or not value:
        yield "not a record"
    elif tweet := flatten_tweet(value):
        yield tweet
    elif value.keys() <= _NOTICES or (value.keys() >= {"title", "detail", "type"}):
        yield f"a notice ({next(iter(value))}), not a tweet"
    elif "tweet_count" in value and "start" in value:
        yield "a count of tweets, not a tweet"
    elif value.get("type") == "Feature" and isinstance(value.get("properties"), dict):
        own = {"id": value.get("id"), **value["properties"]}
        yield {**(flatten_tweet(own) or _flatten(own)), "geometry": value.get("geometry")}
    elif (inner := _contents(value)) is not None:
        for item in inner:
            yield from _records(item, depth + 1)
    else:
        yield _flatten(value)


def _contents(value: Record) -> list[Any] | None:
    """What a page or another wrapper holds. None if the object is a record itself."""
    if any(isinstance(value[key], str) for key in filter(_names_text, value)):
        return None
    data = value.get("data")
    if isinstance(data, list) and isinstance(value.get("columns"), list):
        return [
            dict(zip(map(str, value["columns"]), row, strict=False)) if isinstance(row, list) else row
            for row in data
        ]
    if _is_records(data) or (
        at(data, "text") is not None and value.keys() <= _NOTICES | {"data", "includes", "matching_rules"}
    ):
        return tweets_of_page(value)
    for key in _WRAPPERS:
        inner = at(value, key, "tweet") or value.get(key)
        if isinstance(inner, dict) and (len(value) == 1 or "source_platform" in value or key == "_source"):
            return [inner]
        if isinstance(inner, dict) and flatten_tweet(inner):
            # What a collector noted beside the tweet, such as its query or a label, is kept.
            notes = {name: note for name, note in value.items() if not isinstance(note, NESTED)}
            return [{**notes, **inner}]
    for key, inner in value.items():
        if (key in _LISTS or len(value) == 1) and _is_records(inner):
            return inner
    if all(isinstance(inner, dict) for inner in value.values()):
        return _keyed_records(value)
    return None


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
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _flatten(value: Record, prefix: str = "", depth: int = 1) -> Record:
    if not prefix and set(NESTED).isdisjoint(map(type, value.values())):
        return value
    flat = {}
    for key, inner in value.items():
        if isinstance(inner, NESTED) and depth + _depth(inner) > DEEPEST:
            raise RecursionError
        if isinstance(inner, dict) and depth < 4 and not _is_one_value(str(key), inner):
            flat.update(_flatten(inner, f"{prefix}{key}.", depth + 1))
        else:
            flat[f"{prefix}{key}"] = inner
    return flat


def _depth(value: Record | list[Any]) -> int:
    items = value.values() if isinstance(value, dict) else value
    return 1 + max((_depth(item) for item in items if isinstance(item, NESTED)), default=0)


def _is_one_value(key: str, value: Record) -> bool:
    return key_of(key) in _WHOLE or _is_typed_value(value)


def _is_typed_value(value: Record) -> bool:
    """MongoDB exports {"$date": ...} and {"$numberLong": ...}."""
    return len(value) == 1 and str(next(iter(value))).startswith("$")


def _cell(value: Any) -> str:
    if type(value) is str:
        return value.strip().replace("\0", "")
    if value is None:
        return ""
    if type(value) is float or type(value) is int:
        return repr(value)
    if type(value) is bool:
        return "true" if value else "false"
    if isinstance(value, dict) and _is_typed_value(value):
        return _cell(next(iter(value.values())))
    return _to_json(value)
