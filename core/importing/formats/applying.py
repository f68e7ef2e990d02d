"""The table of formats put to work: records and tables are recognised, and their roles read."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import filterfalse, repeat
from typing import Any

from ..columns.names import NAMES, key_of
from ..records.batches import Batch
from ..records.json_values import DEEPEST
from ..values.cells import MISSING
from .parts import Record, at
from .table import FORMATS, OWN_TWEETS, TABLE_FORMATS, Format, Place

NESTED = (dict, list)
# The values at one path, by row. Rows without one are absent.
Found = dict[int, Any]

# Plain values that another column gives in a better form, or that only serve to display a tweet.
_SUPERSEDED = {
    "tweet_id", "renderedContent", "in_reply_to_status_id", "in_reply_to_user_id", "quoted_status_id",
    "truncated", "retweeted", "favorited", "bookmarked", "filter_level", "_type",
}  # fmt: skip
# A script that trims tweets may give the position a form of its own.
_OWN_POSITIONS = ("coordinates", "geo", "geometry", "location")
_to_json = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True, check_circular=False).encode
_PLAIN: dict[type, Callable[[Any], str]] = {
    str: str.strip, int: repr, float: repr, bool: ("false", "true").__getitem__,
}  # fmt: skip


def _parse_marks(kind: Format) -> list[tuple[bool, list[tuple[list[str], Any]]]]:
    """For each mark, whether it must be absent, and its choices of a path and a test of the value."""
    return [
        (
            mark.startswith("!"),
            [
                (path.split("."), pattern and re.compile(pattern).match)
                for path, _, pattern in (choice.partition("=") for choice in mark.lstrip("!").split("|"))
            ],
        )
        for mark in kind.marks.split()
    ]


_MARKS = {kind: _parse_marks(kind) for kind in FORMATS}


def format_of(record: Record) -> Format | None:
    # This runs for every record, so it is written out as loops.
    for kind, marks in _MARKS.items():
        for must_be_absent, choices in marks:
            for keys, test in choices:
                is_there = keys[0] in record and (len(keys) == 1 or at(record, *keys) is not None)
                if is_there := is_there and (not test or bool(test(str(at(record, *keys))))):
                    break
            if is_there == must_be_absent:
                break
        else:
            return kind
    return None


class Paths:
    """Some records, read a path at a time. Each step of a path is taken once for all of them."""

    def __init__(self, records: list[Record]) -> None:
        self.count, self._found = len(records), {".": dict(enumerate(records))}

    def __call__(self, path: str) -> Found:
        if path not in self._found:
            parent, _, key = path.rpartition(".")
            outer = self(parent or ".").items()
            if key.isdigit():
                index = int(key)
                found = {row: item[index] for row, item in outer if type(item) is list and len(item) > index}
            else:
                found = {
                    row: inner
                    for row, item in outer
                    if type(item) is dict and (inner := item.get(key)) is not None
                }
            self._found[path] = found
        return self._found[path]


def read_posts(
    paths: Paths, kind: Format | None, roles: dict[str, str], origins: dict[str, str]
) -> dict[str, list[str]]:
    """The columns of records in one format, or of flat ones. `roles` and `origins` are added to."""
    if kind is None:
        records = list(paths(".").values())
        return {to_cell(key): _cells([record.get(key) for record in records]) for key in _keys_of(records)}
    found: dict[str, Found] = {}
    for role, place in kind.roles.items():
        name = NAMES[role].split()[0] if role in NAMES else role
        values, origin = _take(place, paths)
        # Where a record lists no links at all, those in its text are taken.
        if values or role != "links":
            found[name] = values
        if values and role in NAMES:
            roles[role] = name
            origins.setdefault(name, origin.strip(".") or name)
    located = set().union(*(found.get(name, ()) for name in ("point_lon_lat", "longitude", "place_id")))
    for key in _OWN_POSITIONS:
        if own := {row: item for row, item in paths(key).items() if row not in located and item}:
            found[key] = own
    columns = {name: _column(values, paths.count) for name, values in found.items()}
    for parent in (".", *kind.also.split()):
        items = [item if type(item) is dict else {} for item in map(paths(parent).get, range(paths.count))]
        for key in filterfalse(_used_keys(kind, parent).__contains__, _keys_of(items)):
            cells, name = _cells(list(map(dict.get, items, repeat(key))), plain_only=True), to_cell(key)
            if any(cells):
                pairs = zip(columns[name], cells, strict=True) if name in columns else ()
                columns[name] = [given or cell for given, cell in pairs] or cells
    return columns


def recognise(batch: Batch) -> Batch:
    """A table with the roles of its format, if it has one. Values that need reading become new columns."""
    by_key = {key_of(name): name for name in reversed(batch.columns)}

    def is_there(keys: list[str], test: Any) -> bool:
        name = by_key.get(key_of("".join(keys)))
        return name is not None and (not test or bool(test(next(filter(None, batch.columns[name]), ""))))

    def has_marks(kind: Format) -> bool:
        return all(any(is_there(*choice) for choice in choices) != absent for absent, choices in _MARKS[kind])

    def cells_at(path: str) -> Found:
        cells = batch.columns.get(by_key.get(key_of(path), ""), ())
        return {row: cell for row, cell in enumerate(cells) if cell not in MISSING}

    kind = None if batch.format else next(filter(has_marks, TABLE_FORMATS), None)
    if kind is None:
        return batch
    columns, roles = dict(batch.columns), {}
    for role in filter(NAMES.__contains__, kind.roles):
        place = kind.roles[role]
        if isinstance(place, str) and "+" not in place:
            present = [by_key[key] for key in map(key_of, place.split()) if key in by_key]
            if filled := [name for name in present if any(columns[name])]:
                roles[role] = filled[0]
        elif role not in ("mentions", "links"):
            values, origin = _take(place, cells_at)
            name = " + ".join(by_key[key_of(path)] for path in origin.split(" + ") if path) + " (decoded)"
            if values:
                roles[role], columns[name] = name, _column(values, len(batch))
    is_result = batch.is_result or kind is OWN_TWEETS or bool(kind.skip)
    return replace(batch, columns=columns, roles=roles, format=kind.name, is_result=is_result)


def flatten(value: Record, prefix: str = "", depth: int = 1) -> Record:
    """Nested keys as `author.handle`. Geometries keep their shape, since their parts mean nothing apart."""
    if not prefix and set(NESTED).isdisjoint(map(type, value.values())):
        return value
    flat = {}
    for key, inner in value.items():
        if isinstance(inner, NESTED) and depth + _depth(inner) > DEEPEST:
            raise RecursionError
        is_open = type(inner) is dict and depth < 4 and key_of(str(key)) not in ("geometry", "boundingbox")
        if is_open and not _is_typed_value(inner):
            flat.update(flatten(inner, f"{prefix}{key}.", depth + 1))
        else:
            flat[f"{prefix}{key}"] = inner
    return flat


def to_cell(value: Any) -> str:
    if type(value) in _PLAIN:
        return _PLAIN[type(value)](value).replace("\0", "")
    if type(value) is dict and _is_typed_value(value):
        return to_cell(next(iter(value.values())))
    return "" if value is None else _to_json(value)


def _take(place: Place, values_at: Callable[[str], Found]) -> tuple[Found, str]:
    """The values of one entry, and the paths that gave them. A function may give a list of words."""
    paths, convert = (place, None) if isinstance(place, str) else place
    taken: Found = {}
    origins = []
    for choices in paths.split("+"):
        part: Found = {}
        for path in choices.split():
            if (more := values_at(path)) and not part:
                origins.append(path)
            part = (
                {**more, **{row: item for row, item in part.items() if item != ""}}
                if part and more
                else part or more
            )
        if convert:
            part = {row: new for row, item in part.items() if (new := convert(item)) is not None}
        both = {row: _joined(taken[row], part[row]) for row in taken.keys() & part.keys()}
        taken = {**taken, **part, **both} if taken else part
    if convert:
        taken = {
            row: " ".join(dict.fromkeys(item)) if type(item) is list else item for row, item in taken.items()
        }
    return taken, " + ".join(origins)


def _joined(first: Any, second: Any) -> Any:
    return first + second if type(first) is type(second) is list else f"{first} {second}".strip()


@cache
def _used_keys(kind: Format, parent: str) -> set[str]:
    places = (place if isinstance(place, str) else place[0] for place in kind.roles.values())
    paths = (path.removeprefix(f"{parent}.") for place in places for path in place.split())
    return {*_SUPERSEDED, *_OWN_POSITIONS, *(path for path in paths if "." not in path)}


def _keys_of(records: list[Record]) -> list[str]:
    """In the order of their first appearance."""
    keys: Record = {}
    for record in records:
        keys.update(record)
    return list(keys)


def _column(values: Found, count: int) -> list[str]:
    return _cells(list(map(values.get, range(count)))) if values else [""] * count


def _cells(values: list[Any], plain_only: bool = False) -> list[str]:
    kinds = set(map(type, values))
    if len(kinds) == 1 and (convert := _PLAIN.get(type(values[0]))):
        return list(map(convert, values))
    if plain_only and not kinds.isdisjoint(NESTED):
        values = [None if type(value) in NESTED else value for value in values]
    return ["" if value is None else _PLAIN.get(type(value), to_cell)(value) for value in values]


def _depth(value: Record | list[Any]) -> int:
    items = value.values() if isinstance(value, dict) else value
    return 1 + max((_depth(item) for item in items if isinstance(item, NESTED)), default=0)


def _is_typed_value(value: Record) -> bool:
    """MongoDB exports {"$date": ...} and {"$numberLong": ...}."""
    return len(value) == 1 and next(iter(value)) in (
        "$date",
        "$oid",
        "$numberLong",
        "$numberInt",
        "$numberDouble",
    )
