"""Operations on ragged and grouped arrays that numpy lacks."""

from __future__ import annotations

import numpy as np


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where runs of these lengths start when laid end to end, and lastly where they end."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """arange(start, start + length) for each pair, end to end."""
    offsets = starts_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def even_steps(count: int, most: int) -> np.ndarray:
    """All positions below `count`, or `most` of them evenly spread from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def is_first(ordered: np.ndarray) -> np.ndarray:
    """Marks the first of each run of equal values."""
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def distinct(values: np.ndarray) -> np.ndarray:
    """The sorted distinct numbers. np.unique hashes, which is far slower on millions of integers."""
    ordered = np.sort(values)
    return ordered[is_first(ordered)]


def count_distinct(group: np.ndarray, value: np.ndarray, groups: int) -> np.ndarray:
    """How many distinct values each group has. Both are non-negative integers."""
    span = int(value.max(initial=0)) + 1
    return np.bincount(distinct(group.astype(np.int64) * span + value) // span, minlength=groups)
