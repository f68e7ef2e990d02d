"""Which places go by a name."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from ..arrays import ranges
from .gazetteer import FOLDER, read_columns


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

    def entries_of(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each match of a key with an entry: the position in `keys`, and the entry."""
        first = np.searchsorted(self.key, keys)
        counts = np.searchsorted(self.key, keys, "right") - first
        return np.repeat(np.arange(len(keys)), counts), ranges(first, counts)


@cache
def load_name_index() -> NameIndex:
    """The names that come with the plugin, read on first use."""
    stored = read_columns(FOLDER / "names.npz")
    return NameIndex(np.cumsum(stored["key_steps"]), stored["place"], stored["form"], stored["segments"])
