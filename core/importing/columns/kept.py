"""The columns that an import passes through: their names, and their types where a type loses nothing."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

from ...phrasing import numbered
from ..values.cells import MISSING
from .names import key_of

# Up to 15 digits and no leading zero, so that neither an id nor a postcode changes.
_WHOLE = r"-?(?:0|[1-9]\d{0,14})"
_TESTS: dict[type, re.Pattern[str]] = {
    bool: re.compile("true|false", re.IGNORECASE),
    int: re.compile(_WHOLE, re.ASCII),
    float: re.compile(rf"{_WHOLE}(?:\.\d{{1,20}}(?:[eE]\+?0?\d)?|(?:\.\d+)?[eE]-\d\d?)?", re.ASCII),
}
_NAMES_ID = re.compile("(user|status|tweet|author|conversation|place|reply).*id(str)?$").search


class KeptColumns:
    def __init__(self, taken: Collection[str]) -> None:
        self._taken = {name.casefold() for name in taken}
        self._reserved = frozenset(self._taken)
        self._names: dict[str, str] = {}
        self._possible: dict[str, list[type]] = {}
        self._filled: set[str] = set()

    def add(self, name: str, cells: Sequence[str]) -> str:
        """Take note of more cells of a column, and return the column's name in the output."""
        if name not in self._names:
            self._names[name] = self._free_name(name)
            self._possible[self._names[name]] = [] if _NAMES_ID(key_of(name)) else list(_TESTS)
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
        stem = f"{plain}_input" if plain.casefold() in self._reserved else plain
        free = next(name for name in numbered(stem) if name.casefold() not in self._taken)
        self._taken.add(free.casefold())
        return free


def typed(cells: Sequence[str], kind: type) -> list[Any]:
    """Cells as values of `kind`, with None where empty."""
    if kind is str:
        return [cell or None for cell in cells]
    if kind is bool:
        return [None if cell in MISSING else cell.lower() == "true" for cell in cells]
    return [None if cell in MISSING else kind(cell) for cell in cells]
