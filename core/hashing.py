"""Hashes that are the same in every run and on every machine, and numbering by hashes."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from .progress import SILENT, Progress

# 2 ** 64 over the golden ratio: its multiples lie as far apart as any can.
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def hash_texts(texts: Sequence[str] | np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """An unsigned 64-bit hash of each text. Unlike strings, these sort without holding the GIL."""
    hashes = np.empty(len(texts), np.uint64)
    for rows in progress.chunks(len(texts)):
        digests = [blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts[rows]]
        hashes[rows] = np.frombuffer(b"".join(digests), "<u8")
    return hashes


def mix_bits(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64: spreads unsigned 64-bit numbers evenly, one to one."""
    numbers = numbers + _GOLDEN_RATIO
    numbers = (numbers ^ numbers >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> 27) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> 31


def number_hashes(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number unsigned 64-bit values in order of first appearance, and mark each first one.

    Values are dropped into a table, where the first in each slot settles all that equal it. The few others
    try again in other slots. That is several times as fast as np.unique's sort.
    """
    places = np.arange(len(hashes), dtype=np.int32)
    first, unsettled, scrambled = places.copy(), places, hashes
    while len(unsettled):
        bits = len(unsettled).bit_length()
        scrambled = scrambled * _GOLDEN_RATIO
        slot = (scrambled >> np.uint64(64 - bits)).astype(np.intp)
        table = np.full(1 << bits, len(hashes), np.int32)
        np.minimum.at(table, slot, unsettled)
        first[unsettled] = in_slot = table.take(slot)
        differs = np.flatnonzero(hashes.take(in_slot) != hashes.take(unsettled))
        unsettled, scrambled = unsettled[differs], scrambled[differs]
    is_first = first == places
    return (np.cumsum(is_first, dtype=np.int32) - 1).take(first), is_first
