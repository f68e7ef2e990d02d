"""Fast sorts of integer keys, and hashes to sort by."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

import numpy as np

from ..arrays import is_first, starts_of
from ..progress import SILENT, Progress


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
    if score.dtype == np.float32:
        # With its sign folded in, a float's bits sort as it does, and fit in one key with the group.
        bits = (score + np.float32(0)).view(np.int32).astype(np.int64)
        order = sort_with_order(
            group.astype(np.int64) << 32 | np.where(bits < 0, bits + 2**32, 2**31 - 1 - bits)
        )[1]
    else:
        order = np.lexsort((-score, group))
    rank = np.empty(len(group), np.int32)
    rank[order] = np.arange(1, len(group) + 1) - starts_of(np.bincount(group))[group[order]]
    return rank


def hashes(texts: Sequence[str] | np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """32 bits for each text that are the same in every run, unlike Python's own hash."""
    numbers = np.empty(len(texts), np.uint64)
    for rows in progress.chunks(len(texts)):
        numbers[rows] = [zlib.crc32(text.encode("utf-8", "surrogatepass")) for text in texts[rows]]
    return numbers


def scramble(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64: spreads unsigned 64-bit numbers evenly, one to one."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> 27) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> 31
