"""The columns that an import passes through: their names, and their types where a type loses nothing."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...phrasing import numbered
from ..records.batches import DECODED, Batch
from ..result import FIELDS
from ..values.cells import MISSING
from .names import is_unnamed, key_of

# Up to 15 digits and no leading zero, so that neither an id nor a postcode changes.
_WHOLE = r"-?(?:0|[1-9]\d{0,14})"
_TESTS: dict[type, re.Pattern[str]] = {
    bool: re.compile("true|false", re.IGNORECASE),
    int: re.compile(_WHOLE, re.ASCII),
    float: re.compile(rf"{_WHOLE}(?:\.\d{{1,20}}(?:[eE]\+?0?\d)?|(?:\.\d+)?[eE]-\d\d?)?", re.ASCII),
}
_NAMES_ID = re.compile("(user|status|tweet|author|conversation|place|reply).*id(str)?$").search
PROFILE_FIELD = "user_location"
# The output has all that these columns say. Others, which hold more, are kept as well.
_USED_UP = {"text", "time", "user", "id", "lon", "lat", "point", "clock", "long_text"}
_USED_UP_IF_OURS = {*FIELDS, "first_version_id"} - {"text", "time", "user", "tweet_id"}


class KeptColumns:
    def __init__(self, finds_types: bool) -> None:
        self._kinds = list(_TESTS) * finds_types
        self._taken = set(FIELDS)
        self._names: dict[str, str] = {}
        self._possible: dict[str, list[type]] = {}
        self._filled: set[str] = set()

    def of(self, batch: Batch, roles: Mapping[str, str]) -> dict[str, list[str]]:
        """The columns to pass through, under their names in the output."""
        used = {
            name for role, name in roles.items() if role in _USED_UP or name.casefold() in _USED_UP_IF_OURS
        }
        used.update({"retweet_text"} if "text" in batch.roles else ())
        if "id" in roles and batch.columns[roles["id"]][0].startswith("http"):
            used.remove(roles["id"])
        columns = {
            name: cells
            for name, cells in batch.columns.items()
            if name not in used and not name.endswith(DECODED) and (any(cells) or not is_unnamed(name))
        }
        if "profile" in roles and PROFILE_FIELD not in map(str.casefold, columns):
            columns[PROFILE_FIELD] = [
                "" if cell in MISSING else cell for cell in batch.columns[roles["profile"]]
            ]
        return {self._add(name, cells): cells for name, cells in columns.items()}

    def _add(self, name: str, cells: Sequence[str]) -> str:
        """Take note of more cells of a column, and return the column's name in the output."""
        if name not in self._names:
            self._names[name] = self._free_name(name)
            self._possible[self._names[name]] = [] if _NAMES_ID(key_of(name)) else self._kinds
        name = self._names[name]
        if self._possible[name] and (values := set(cells) - MISSING):
            self._filled.add(name)
            self._possible[name] = [
                kind for kind in self._possible[name] if all(map(_TESTS[kind].fullmatch, values))
            ]
        return name

    def types(self) -> dict[str, type]:
        return {
            name: kinds[0] if kinds and name in self._filled else str
            for name, kinds in self._possible.items()
        }

    def _free_name(self, name: str) -> str:
        plain = name.encode(errors="replace").decode() or "column"
        stem = f"{plain}_input" if plain.casefold() in FIELDS else plain
        free = next(name for name in numbered(stem) if name.casefold() not in self._taken)
        self._taken.add(free.casefold())
        return free


def typed(cells: list[str], kind: type) -> list[Any]:
    """Cells as values of `kind`, with None where empty."""
    if kind is str:
        return cells if all(cells) else [cell or None for cell in cells]
    values = {
        cell: None if cell in MISSING else cell.lower() == "true" if kind is bool else kind(cell)
        for cell in set(cells)
    }
    return list(map(values.__getitem__, cells))
