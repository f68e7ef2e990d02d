"""Rows that are the same tweet."""

from __future__ import annotations

import numpy as np

from ..arrays import is_first
from .values.positions import Positions


def keys_of(ids: list[str], texts: list[str], rounded: list[int]) -> np.ndarray:
    """A number that stands for id and text together; 0 where the id is missing or `rounded`."""
    keys = np.fromiter(map(hash, zip(ids, texts, strict=True)), np.int64, len(ids))
    keys[rounded] = 0
    return keys if all(ids) else keys * np.fromiter(map(bool, ids), bool, len(ids))


def find_repeats(keys: np.ndarray, time: np.ndarray, positions: Positions) -> np.ndarray:
    """Marks all but the best located of the rows that agree in id, text and time."""
    ordered = np.sort(keys)
    shared = ordered[~is_first(ordered) & (ordered != 0)]
    repeats = np.zeros(len(keys), bool)
    if len(shared):
        rows = np.flatnonzero(shared[np.searchsorted(shared, keys).clip(max=len(shared) - 1)] == keys)
        when = np.nan_to_num(time[rows], nan=np.inf)
        where = [
            column[rows]
            for column in (positions.lat, positions.lon, positions.uncertainty, positions.precision)
        ]
        order = np.lexsort([*where, when, keys[rows]])
        repeats[rows[order]] = ~(is_first(keys[rows][order]) | is_first(when[order]))
    return repeats
