"""Hashes that are the same in every run and on every machine, unlike Python's own."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from .progress import SILENT, Progress


def hash_texts(texts: Sequence[str] | np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """An unsigned 64-bit hash of each text. Unlike strings, these sort without holding the GIL."""
    hashes = np.empty(len(texts), np.uint64)
    for rows in progress.chunks(len(texts)):
        digests = [blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts[rows]]
        hashes[rows] = np.frombuffer(b"".join(digests), "<u8")
    return hashes


def mix_bits(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64: spreads unsigned 64-bit numbers evenly, one to one."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> 27) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> 31
