"""Sorts of millions of integer keys, several times faster than `np.argsort` and `np.unique`."""

from __future__ import annotations

import numpy as np

from ..arrays import is_first, starts_of


def sort_with_order(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative keys sorted, and their stable order."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 64:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    # With its position in its low bits, a key sorts several times faster than argsort can.
    packed = keys.astype(np.uint64)
    packed <<= np.uint64(bits)
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    order = packed.astype(np.uint32).view(np.int32)
    order &= (1 << bits) - 1
    packed >>= np.uint64(bits)
    return packed.view(np.int64), order


def number_keys(keys: np.ndarray) -> np.ndarray:
    """Numbers from 0 up that are equal where the non-negative keys are."""
    ordered, order = sort_with_order(keys)
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = np.cumsum(is_first(ordered), dtype=np.int32) - 1
    return numbers


def rank_within(group: np.ndarray, score: np.ndarray) -> np.ndarray:
    """1 for each group's highest score. Equal scores keep their order."""
    levels, level = np.unique(-score, return_inverse=True)
    order = sort_with_order(group.astype(np.int64) * len(levels) + level)[1]
    rank = np.empty(len(group), np.int32)
    rank[order] = np.arange(1, len(group) + 1) - starts_of(np.bincount(group))[group[order]]
    return rank
