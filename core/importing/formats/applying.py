"""The table of formats put to work: records and tables are recognised, and their roles read."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import filterfalse
from operator import ior
from typing import Any

from ..columns.names import NAMES, key_of
from ..containers import UnreadableFile
from ..records.batches import DECODED, Batch
from ..records.header import MOST_COLUMNS
from ..records.json_values import DEEPEST
from ..values.cells import MISSING
from .parts import Record, at, listed
from .table import FORMATS, OWN_TWEETS, TABLE_FORMATS, Format, Place

NESTED = (dict, list)
# The values at one path, by row. Rows without one are absent.
Found = dict[int, Any]
Convert = Callable[[Any], Any] | None
# A tree of keys. Each has either further steps, or a store for its values and their conversion.
Steps = list[tuple[Any, Any, Found, Convert]]
# For each mark, whether it must be absent, and its choices of a path and a test of the value.
Marks = list[tuple[bool, list[tuple[list[str], Any]]]]

# Plain values that another column gives in a better form, or that only serve to display a tweet.
_SUPERSEDED = {
    "tweet_id", "renderedContent", "in_reply_to_status_id", "in_reply_to_user_id", "quoted_status_id",
    "truncated", "retweeted", "favorited", "bookmarked", "filter_level", "_type",
}  # fmt: skip
# A script that trims tweets may give the position a form of its own.
_OWN_POSITIONS = ("coordinates", "geo", "geometry", "location")
_COLUMN_OF = {role: names.split()[0] for role, names in NAMES.items()}
_MONGO_TYPES = {"$date", "$oid", "$numberLong", "$numberInt", "$numberDouble"}
_to_json = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True, check_circular=False).encode
_PLAIN: dict[type, Callable[[Any], str]] = {
    str: str.strip, int: repr, float: repr, bool: ("false", "true").__getitem__,
}  # fmt: skip


def _parse_marks(kind: Format, keys_of: Callable[[str], list[str]]) -> Marks:
    return [
        (
            mark.startswith("!"),
            [
                (keys_of(path), pattern and re.compile(pattern).match)
                for path, _, pattern in (choice.partition("=") for choice in mark.lstrip("!").split("|"))
            ],
        )
        for mark in kind.marks.split()
    ]


_RECORD_MARKS = {kind: _parse_marks(kind, lambda path: path.split(".")) for kind in FORMATS}
_TABLE_MARKS = {kind: _parse_marks(kind, lambda path: [key_of(path)]) for kind in TABLE_FORMATS}


def format_of(record: Record, marks_of: dict[Format, Marks] = _RECORD_MARKS) -> Format | None:
    # This runs for every record, so it is written out as loops.
    for kind, marks in marks_of.items():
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


class Posts:
    """JSON records of one format, or of none, on their way to a batch.

    What is wanted of a record is taken at once, so that the rest is freed while it is still in the cache.
    """

    def __init__(self, kind: Format | None) -> None:
        self.characters = 0
        self.lines: list[int] = []
        self._kind, self._also = kind, kind.also.split() if kind else []
        self._plain: defaultdict[Any, Found] = defaultdict(dict)
        self._found: dict[tuple[str, Convert], Found] = {}
        self._steps: Steps = []
        self._whole: Steps = []
        places = [*kind.roles.values(), " ".join(_OWN_POSITIONS)] if kind else []
        for paths, convert in map(_parts_of, places):
            for path in paths.replace("+", "").split():
                self._want(path, convert)

    def add(self, line: int, record: Record) -> None:
        row, plain = len(self.lines), self._plain
        self.lines.append(line)
        if self._kind is None:
            for key, value in _flatten(record).items():
                plain[key][row] = cell = _to_cell(value)
                self.characters += len(cell)
            return
        _walk(record, self._steps, row)
        if self._whole:
            _walk({"": record}, self._whole, row)
        for key in self._also:
            record = {**record, **inner} if type(inner := record.get(key)) is dict else record
        for key, value in record.items():
            if value is not None and type(value) in _PLAIN:
                plain[key][row] = value

    def batch(self, file: str) -> Batch:
        kind, count = self._kind, len(self.lines)
        batch = Batch(file, self.lines, format=kind.name if kind else "")
        columns = batch.columns
        for role, place in kind.roles.items() if kind else ():
            name, (values, origin) = _COLUMN_OF.get(role, role), _take(place, lambda *key: self._found[key])
            # Where a record lists no links at all, those in its text are taken.
            if values or role != "links":
                columns[name] = _column(values, count)
            if values and role in NAMES:
                batch.roles[role], batch.origins[name] = name, origin.strip(".") or name
        if kind and not (batch.roles.keys() & {"point", "lon", "pin"} or any(columns.get("place_id", ()))):
            columns |= {key: _column(own, count) for key in _OWN_POSITIONS if (own := self._found[key, None])}
        if len(self._plain) > MOST_COLUMNS:
            raise UnreadableFile(f"its records have over {MOST_COLUMNS:,} keys, which is the limit")
        used = {path.split(".", path.startswith(tuple(self._also)))[-1] for path, _ in self._found}
        for key in filterfalse((used | _SUPERSEDED if kind else used).__contains__, self._plain):
            name, cells = str(key).replace("\0", ""), _column(self._plain[key], count)
            columns[name] = (
                [a or b for a, b in zip(columns[name], cells, strict=True)] if name in columns else cells
            )
        return batch

    def _want(self, path: str, convert: Convert) -> None:
        if (path, convert) in self._found:
            return
        *parents, last = (int(key) if key.isdigit() else key for key in path.strip(".").split("."))
        found, steps = self._found.setdefault((path, convert), {}), self._steps if last != "" else self._whole
        for key in parents:
            if not any(step[0] == key and step[1] for step in steps):
                steps.append((key, [], {}, None))
            steps = next(step[1] for step in steps if step[0] == key and step[1] is not None)
        steps.append((last, None, found, convert))


def _walk(value: Any, steps: Steps, row: int) -> None:
    get = value.get if type(value) is dict else dict(enumerate(listed(value))).get
    for key, further, found, convert in steps:
        if (inner := get(key)) is None:
            continue
        if further:
            _walk(inner, further, row)
        elif inner == "":
            continue
        elif not convert:
            found[row] = inner
        elif (inner := convert(inner) if inner else "") is not None:
            # Lists that are kept would set off the garbage collector.
            found[row] = " ".join(inner) if type(inner) is list else inner


def recognise(batch: Batch) -> Batch:
    """A table with the roles of its format, if it has one. Values that need reading become new columns."""
    by_key = {key_of(name): name for name in reversed(batch.columns)}

    def cells_at(path: str, convert: Convert) -> Found:
        cells = batch.columns.get(by_key.get(key_of(path), ""), ())
        read = ((row, (convert or str)(cell)) for row, cell in enumerate(cells) if cell not in MISSING)
        return {row: value for row, value in read if value is not None}

    first_values = {key: next(filter(None, batch.columns[name]), "") for key, name in by_key.items()}
    kind = None if batch.format else format_of(first_values, _TABLE_MARKS)
    if kind is None:
        return batch
    columns, roles, origins = dict(batch.columns), {}, {}
    for role in filter(NAMES.__contains__, kind.roles):
        place = kind.roles[role]
        if isinstance(place, str) and "+" not in place:
            present = [by_key[key] for key in map(key_of, place.split()) if key in by_key]
            if filled := [name for name in present if any(columns[name])]:
                roles[role] = filled[0]
        elif role not in ("mentions", "links"):
            values, origin = _take(place, cells_at)
            origin = " + ".join(by_key[key_of(path)] for path in origin.split(" + ") if path)
            if values:
                name = roles[role] = origin + DECODED
                columns[name], origins[name] = _column(values, len(batch)), origin
    is_result = batch.is_result or kind is OWN_TWEETS or bool(kind.skip)
    return replace(
        batch, columns=columns, roles=roles, origins=origins, format=kind.name, is_result=is_result
    )


def _flatten(value: Record, prefix: str = "", depth: int = 1) -> Record:
    """Nested keys as `author.handle`. Geometries keep their shape, since their parts mean nothing apart."""
    if not prefix and set(NESTED).isdisjoint(map(type, value.values())):
        return value
    flat = {}
    for key, inner in value.items():
        if isinstance(inner, NESTED) and depth + _depth(inner) > DEEPEST:
            raise RecursionError
        is_open = type(inner) is dict and depth < 4 and key_of(str(key)) not in ("geometry", "boundingbox")
        if is_open and not _is_typed_value(inner):
            flat.update(_flatten(inner, f"{prefix}{key}.", depth + 1))
        else:
            flat[f"{prefix}{key}"] = inner
    return flat


def _to_cell(value: Any) -> str:
    if type(value) is dict and _is_typed_value(value):
        return _to_cell(*value.values())
    return "" if value is None else _PLAIN.get(type(value), _to_json)(value)


def _parts_of(place: Place) -> tuple[str, Convert]:
    return (place, None) if isinstance(place, str) else place


def _take(place: Place, values_at: Callable[[str, Convert], Found]) -> tuple[Found, str]:
    """The values of one entry, and the paths that gave them."""
    paths, convert = _parts_of(place)
    taken: Found = {}
    origins = []
    for choices in paths.split("+"):
        present = {path: values for path in choices.split() if (values := values_at(path, convert))}
        part: Found = reduce(ior, reversed(present.values()), {})
        taken |= part | {row: f"{taken[row]} {part[row]}".strip() for row in taken.keys() & part.keys()}
        # The path that most records have need not be the first choice.
        origins += sorted(present, key=lambda path: -len(present[path]))[:1]
    return taken, " + ".join(origins)


def _column(values: Found, count: int) -> list[str]:
    kinds = set(map(type, values.values()))
    to_cell = _PLAIN.get(kinds.pop(), _to_cell) if len(kinds) == 1 else _to_cell
    cells = [""] * count
    for row, value in values.items():
        cells[row] = to_cell(value)
    return cells


def _depth(value: Record | list[Any]) -> int:
    items = value.values() if isinstance(value, dict) else value
    return 1 + max((_depth(item) for item in items if isinstance(item, NESTED)), default=0)


def _is_typed_value(value: Record) -> bool:
    """MongoDB exports {"$date": ...} and {"$numberLong": ...}."""
    return len(value) == 1 and value.keys() <= _MONGO_TYPES
