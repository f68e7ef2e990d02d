"""Number the pieces between spaces in many texts, without making a Python string of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..arrays import ranges, starts_of

_SPACE = ord(" ")
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_MIXER, _SLOT_BITS = np.uint64(0x9E3779B97F4A7C15), 18


def number_pieces(
    texts: Sequence[str] | np.ndarray, numbers: defaultdict[bytes, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The number of each piece, by its UTF-8 bytes, and where the pieces of each text start.

    Spaces and control characters part pieces. `numbers` meets new pieces in order of appearance.
    """
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    data = np.maximum(np.frombuffer(b" ".join([b"", *encoded, b" " * 8]), np.uint8), _SPACE)
    filled = data > _SPACE
    edges = np.flatnonzero(filled[1:] != filled[:-1]) + 1
    start, length = edges[::2], edges[1::2] - edges[::2]
    text_starts = starts_of(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1)

    twin = _first_twins(data, start, length)
    new = np.flatnonzero(twin == np.arange(len(twin)))
    pieces = data.take(ranges(start[new], length[new] + 1)).tobytes().split()
    number = np.empty(len(twin), np.int32)
    number[new] = np.fromiter(map(numbers.__getitem__, pieces), np.int32, len(new))
    return number.take(twin), np.searchsorted(start, text_starts)


def _first_twins(data: np.ndarray, start: np.ndarray, length: np.ndarray) -> np.ndarray:
    """For most short pieces the first one that equals it, and for any other piece itself.

    Up to eight bytes fit one integer, so a table of integers spares four in five look-ups of a string.
    """
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    itself = np.arange(len(start), dtype=np.int32)
    key = np.where(length <= 8, eights[start] & _FIRST_BYTES.take(length, mode="clip"), 0)
    slot = (key * _MIXER >> np.uint64(64 - _SLOT_BITS)).astype(np.intp)
    first = np.full(1 << _SLOT_BITS, len(start), np.int32)
    np.minimum.at(first, slot, itself)
    twin = first.take(slot)
    return np.where((key > 0) & (key.take(twin) == key), twin, itself)
