"""Operations on ragged and grouped arrays that numpy lacks."""

from __future__ import annotations

import numpy as np


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where runs of these lengths start when laid end to end, and lastly where they end."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=starts[1:])
    return starts


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """arange(start, start + length) for each pair, end to end."""
    offsets = starts_of(lengths)
    values = (starts - offsets[:-1]).repeat(lengths)
    values += np.arange(len(values))
    return values


def pack_pairs(first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
    """One 64-bit key for each pair of 32-bit integers, which sorts as the pair does. `second` is >= 0.

    Never shift by hand: before numpy 2, the default integer on Windows has 32 bits.
    """
    return np.asarray(first).astype(np.int64) << 32 | np.asarray(second).astype(np.int64, copy=False)


def unpack_pairs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two halves of keys made by `pack_pairs`."""
    return keys >> 32, keys & 0xFFFFFFFF


def unique_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The halves of the sorted distinct pairs, and for each given pair its number among them."""
    keys, number = np.unique(pack_pairs(first, second), return_inverse=True)
    return *unpack_pairs(keys), number


def even_steps(count: int, most: int) -> np.ndarray:
    """All positions below `count`, or `most` of them evenly spread from the first to the last."""
    return np.arange(count) if count <= most else np.linspace(0, count - 1, most).round().astype(int)


def is_first(ordered: np.ndarray) -> np.ndarray:
    """Marks the first of each run of equal values."""
    first = np.empty(len(ordered), bool)
    first[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def count_runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The value and the length of each run of equal values."""
    first = np.flatnonzero(is_first(ordered))
    return ordered[first], np.diff(first, append=len(ordered))


def distinct(values: np.ndarray) -> np.ndarray:
    """The sorted distinct numbers. np.unique hashes, which is far slower on millions of integers."""
    ordered = np.sort(values)
    return ordered.compress(is_first(ordered))


def are_in(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin` where the second array is sorted already."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered.take(ordered.searchsorted(values), mode="clip") == values


def count_distinct(group: np.ndarray, value: np.ndarray, groups: int) -> np.ndarray:
    """How many distinct values each group has. Both are non-negative integers."""
    span = int(value.max(initial=0)) + 1
    return np.bincount(distinct(group.astype(np.int64) * span + value) // span, minlength=groups)


def squared_distances(
    points: np.ndarray, rows: np.ndarray, others: np.ndarray, their_rows: np.ndarray
) -> np.ndarray:
    """From each of `points[rows]` to its one of `others[their_rows]`, an axis at a time."""
    total = np.zeros(len(rows))
    for axis, other_axis in zip(points.T, others.T, strict=True):
        apart = axis[rows]
        apart -= other_axis[their_rows]
        apart *= apart
        total += apart
    return total


def by_first_appearance(codes: np.ndarray) -> np.ndarray:
    """Non-negative codes numbered anew from 0, in the order that they first come."""
    first = np.full(int(codes.max(initial=-1)) + 1, len(codes), np.int32)
    np.minimum.at(first, codes, np.arange(len(codes), dtype=np.int32))
    number = np.empty_like(first)
    number[np.argsort(first)] = np.arange(len(first))
    return number[codes]


def cells_of_mask(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of a matrix's true cells. np.nonzero is far slower where they are few."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])
