"""Which places go by a name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property

import numpy as np

from ..arrays import ranges
from .gazetteer import FOLDER, read_columns
from .spelling import KEY_BITS, name_keys

_TRAILING_BITS = KEY_BITS - 23


class NameForm(IntEnum):
    MAIN = 0
    OTHER = 1  # in another language, or of old
    SHORT = 2  # without a word such as "County" or "River"
    CODE = 3  # capitals, such as "TX" or "NYC"


@dataclass(frozen=True)
class NameIndex:
    """One entry for each name of each place, sorted by key.

    key: see `spelling`. place: a row of the gazetteer. form: a `NameForm`. segments: its number of words.
    """

    key: np.ndarray
    place: np.ndarray
    form: np.ndarray
    segments: np.ndarray

    def holds(self, keys: np.ndarray) -> np.ndarray:
        """Which keys are those of names. A table of leading bits spares most of the search."""
        held = self._leading_bits[keys >> _TRAILING_BITS]
        held[held] = self.key.take(np.searchsorted(self.key, keys[held]), mode="clip") == keys[held]
        return held

    def entries_of(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each match of a key with an entry: the position in `keys`, and the entry."""
        first = np.searchsorted(self.key, keys)
        counts = np.searchsorted(self.key, keys, "right") - first
        return np.repeat(np.arange(len(keys)), counts), ranges(first, counts)

    def first_entries(self, entries: np.ndarray) -> np.ndarray:
        """The first entry of each entry's name, which serves as that name's number."""
        return np.searchsorted(self.key, self.key[entries])

    def extended(self, names: Sequence[str], places: np.ndarray) -> NameIndex:
        """With these main names of these places too."""
        key, segments = name_keys(names)
        order = np.argsort(key)
        at = np.searchsorted(self.key, key[order])
        added = (key, places, np.full(len(key), NameForm.MAIN), segments.clip(max=255))
        columns = (self.key, self.place, self.form, self.segments)
        return NameIndex(*(np.insert(old, at, new[order]) for old, new in zip(columns, added, strict=True)))

    @cached_property
    def _leading_bits(self) -> np.ndarray:
        taken = np.zeros(1 << (KEY_BITS - _TRAILING_BITS), bool)
        taken[self.key >> _TRAILING_BITS] = True
        return taken


@cache
def load_name_index() -> NameIndex:
    """The names that come with the plugin, read on first use."""
    stored = read_columns(FOLDER / "names.npz")
    return NameIndex(np.cumsum(stored["key_steps"]), stored["place"], stored["form"], stored["segments"])
