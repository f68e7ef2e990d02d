"""The table of formats put to work: records and tables are recognised, and their roles read."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import repeat
from operator import contains
from typing import Any

from ..columns.names import NAMES, key_of
from ..containers import UnreadableFile
from ..records.batches import Batch
from ..records.header import MOST_COLUMNS
from ..records.json_values import DEEPEST
from ..values.cells import MISSING
from .parts import Record, at, listed
from .table import FORMATS, OWN_TWEETS, TABLE_FORMATS, Format, Place

NESTED = (dict, list)
# The value at one path in each row, or None. Empty if no row has one.
Found = list[Any]
Convert = Callable[[Any], Any] | None
# A tree of keys. Each has either further steps, or a place for its values by row and their conversion.
Steps = list[tuple[Any, Any, dict[int, Any], Convert]]

# Plain values that another column gives in a better form, or that only serve to display a tweet.
_SUPERSEDED = {
    "tweet_id", "renderedContent", "in_reply_to_status_id", "in_reply_to_user_id", "quoted_status_id",
    "truncated", "retweeted", "favorited", "bookmarked", "filter_level", "_type",
}  # fmt: skip
# A script that trims tweets may give the position a form of its own.
_OWN_POSITIONS = ("coordinates", "geo", "geometry", "location")
_COLUMN_OF = {role: names.split()[0] for role, names in NAMES.items()}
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


class Posts:
    """JSON records of one format, or of none, on their way to a batch.

    What is wanted of a record is taken at once, so that the rest is freed while it is still in the cache.
    """

    def __init__(self, kind: Format | None) -> None:
        self.characters = 0
        self.lines: list[int] = []
        self._kind, self._also = kind, kind.also.split() if kind else []
        self._plain: list[Record] = []
        self._found: dict[tuple[str, Convert], dict[int, Any]] = {}
        self._whole: list[tuple[dict[int, Any], Any]] = []
        self._steps: Steps = []
        for paths, convert in map(
            _parts_of, [*kind.roles.values(), " ".join(_OWN_POSITIONS)] if kind else ()
        ):
            for path in paths.replace("+", "").split():
                if (path, convert) not in self._found:
                    self._want(path, convert)

    def add(self, line: int, record: Record) -> None:
        row = len(self.lines)
        if self._kind is None:
            plain = {key: to_cell(value) for key, value in _flatten(record).items()}
            self.characters += sum(map(len, plain.values()))
        else:
            _walk(record, self._steps, row)
            for found, convert in self._whole:
                found[row] = convert(record)
            for key in self._also:
                record = {**record, **inner} if type(inner := record.get(key)) is dict else record
            plain = {key: value for key, value in record.items() if type(value) in _PLAIN}
        self.lines.append(line)
        self._plain.append(plain)

    def batch(self, file: str) -> Batch:
        kind, count = self._kind, len(self.lines)
        columns, roles, origins = {}, {}, {}
        for role, place in kind.roles.items() if kind else ():
            name, (values, origin) = _COLUMN_OF.get(role, role), _take(place, self._values_at)
            # Where a record lists no links at all, those in its text are taken.
            if values or role != "links":
                columns[name] = _cells(values) or [""] * count
            if values and role in NAMES:
                roles[role], origins[name] = name, origin.strip(".") or name
        if not (roles.keys() & {"point", "lon", "pin"} or any(columns.get("place_id", ()))):
            own = {key: self._values_at(key, None) for key in _OWN_POSITIONS}
            columns.update({key: _cells(values) for key, values in own.items() if any(values)})
        used = {path.split(".", path.startswith(tuple(self._also)))[-1] for path, _ in self._found}
        keys: Record = {}
        for plain in self._plain:
            keys.update(plain)
        if len(keys) > MOST_COLUMNS:
            raise UnreadableFile(f"its records have over {MOST_COLUMNS:,} keys, which is the limit")
        for key in keys:
            if not kind or (key not in used and key not in _SUPERSEDED):
                name, cells = to_cell(key), _cells(list(map(dict.get, self._plain, repeat(key))))
                columns[name] = _either(columns.get(name, []), cells)
        return Batch(
            file, self.lines, columns, format=kind.name if kind else "", roles=roles, origins=origins
        )

    def _want(self, path: str, convert: Convert) -> None:
        found = self._found[path, convert] = {}
        if path == ".":
            self._whole.append((found, convert))
            return
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        steps = self._steps
        for key in parents:
            if not any(step[0] == key and step[1] is not None for step in steps):
                steps.append((key, [], {}, None))
            steps = next(step[1] for step in steps if step[0] == key and step[1] is not None)
        steps.append((last, None, found, convert))

    def _values_at(self, path: str, convert: Convert) -> Found:
        found = self._found.get((path, convert))
        return list(map(found.get, range(len(self.lines)))) if found else []


def _walk(value: Any, steps: Steps, row: int) -> None:
    get = value.get if type(value) is dict else dict(enumerate(listed(value))).get
    for key, further, found, convert in steps:
        if (inner := get(key)) is None:
            continue
        if further:
            _walk(inner, further, row)
        else:
            found[row] = convert(inner) if convert and inner else inner


def recognise(batch: Batch) -> Batch:
    """A table with the roles of its format, if it has one. Values that need reading become new columns."""
    by_key = {key_of(name): name for name in reversed(batch.columns)}

    def is_there(keys: list[str], test: Any) -> bool:
        name = by_key.get(key_of("".join(keys)))
        return name is not None and (not test or bool(test(next(filter(None, batch.columns[name]), ""))))

    def has_marks(kind: Format) -> bool:
        return all(any(is_there(*choice) for choice in choices) != absent for absent, choices in _MARKS[kind])

    def cells_at(path: str, convert: Convert) -> Found:
        cells = batch.columns.get(by_key.get(key_of(path), ""), ())
        return (
            []
            if MISSING.issuperset(cells)
            else [None if cell in MISSING else (convert or str)(cell) for cell in cells]
        )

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
                roles[role], columns[name] = name, _cells(values)
    is_result = batch.is_result or kind is OWN_TWEETS or bool(kind.skip)
    return replace(batch, columns=columns, roles=roles, format=kind.name, is_result=is_result)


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


def to_cell(value: Any) -> str:
    if type(value) in _PLAIN:
        return _PLAIN[type(value)](value).replace("\0", "")
    if type(value) is dict and _is_typed_value(value):
        return to_cell(next(iter(value.values())))
    return "" if value is None else _to_json(value)


def _parts_of(place: Place) -> tuple[str, Convert]:
    return (place, None) if isinstance(place, str) else place


def _take(place: Place, values_at: Callable[[str, Convert], Found]) -> tuple[Found, str]:
    """The values of one entry, and the paths that gave them. A function may give a list of words."""
    paths, convert = _parts_of(place)
    taken: Found = []
    origins = []
    for choices in paths.split("+"):
        present = {path: values for path in choices.split() if (values := values_at(path, convert))}
        part = reduce(_either, present.values(), list[Any]())
        taken = list(map(_joined, taken, part)) if taken and part else taken or part
        # The path that most records have need not be the first choice.
        origins += sorted(present, key=lambda path: -sum(map(bool, present[path])))[:1]
    if convert:
        taken = [" ".join(item and dict.fromkeys(item)) if type(item) is list else item for item in taken]
    return taken if any(item is not None for item in taken) else [], " + ".join(origins)


def _either(first: Found, second: Found) -> Found:
    if not first or all(first):
        return first or second
    return [other if one is None or one == "" else one for one, other in zip(first, second, strict=True)]


def _joined(first: Any, second: Any) -> Any:
    if not (first and second):
        return second or first
    return first + second if type(first) is type(second) is list else f"{first} {second}"


def _cells(values: list[Any]) -> list[str]:
    if len(kinds := set(map(type, values))) == 1 and kinds <= _PLAIN.keys():
        cells = list(map(_PLAIN[kinds.pop()], values))
    else:
        cells = ["" if value is None else _PLAIN.get(type(value), to_cell)(value) for value in values]
    return [cell.replace("\0", "") for cell in cells] if any(map(contains, cells, repeat("\0"))) else cells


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
