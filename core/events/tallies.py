"""Counts and choices within groups, for all groups at once."""

from __future__ import annotations

import numpy as np

from ..arrays import is_first


def rank_in_run(ordered: np.ndarray) -> np.ndarray:
    """Each value's place, from 0, within its run of equal values."""
    places = np.arange(len(ordered))
    return places - np.maximum.accumulate(np.where(is_first(ordered), places, 0))
