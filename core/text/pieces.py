"""Number the pieces between spaces in many texts, without making a Python string of each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import ranges, starts_of
from ..hashing import mix_bits, number_hashes
from ..progress import Progress

_SPACE = ord(" ")
# Masks that keep the first 0 to 8 bytes of an integer.
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
# So few texts that they stay in the processor's cache.
_TEXTS_AT_ONCE = 5000


@dataclass(frozen=True)
class Pieces:
    """The pieces of some texts: those of text i are `numbers[starts[i]:starts[i + 1]]`.

    `new` holds the pieces that no earlier text has, in order of their numbers, each with a space after it.
    """

    starts: np.ndarray
    numbers: np.ndarray
    new: str


def number_pieces(texts: np.ndarray, rows: np.ndarray, progress: Progress) -> list[Pieces]:
    """The pieces of `texts[rows]`, some thousand texts at a time, numbered in order of first appearance.

    Spaces and control characters part pieces. Pieces are told apart by 64 bits, so the chance that any two
    of ten million are taken for one is three in a million.
    """
    chunks = [_Chunk(texts[rows[some]]) for some in progress.part(0, 0.8).chunks(len(rows), _TEXTS_AT_ONCE)]
    number, is_new = number_hashes(np.concatenate([np.empty(0, np.uint64), *(c.hashes for c in chunks)]))
    pieces = []
    while chunks:
        progress.check()
        chunk = chunks.pop(0)
        count = len(chunk.hashes)
        pieces.append(Pieces(chunk.starts, number[:count].take(chunk.numbers), chunk.spell(is_new[:count])))
        number, is_new = number[count:], is_new[count:]
    return pieces


class _Chunk:
    """Some texts' pieces, numbered among themselves, with the `hashes` and the bytes of the distinct ones."""

    def __init__(self, texts: np.ndarray) -> None:
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts.tolist()]
        data = np.maximum(np.frombuffer(b" ".join([b"", *encoded, b" " * 8]), np.uint8), _SPACE)
        filled = data > _SPACE
        edges = np.flatnonzero(filled[1:] != filled[:-1]) + 1
        start, length = edges[::2], edges[1::2] - edges[::2]
        text_starts = starts_of(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1)
        self.starts = np.searchsorted(start, text_starts)

        hashes = _hash_pieces(data, start, length)
        self.numbers, is_new = number_hashes(hashes)
        new = np.flatnonzero(is_new)
        self.hashes, self._lengths = hashes[new], length[new] + 1
        self._bytes = data.take(ranges(start[new], self._lengths))

    def spell(self, chosen: np.ndarray) -> str:
        """The marked ones of the distinct pieces, each with a space after it."""
        return self._bytes[np.repeat(chosen, self._lengths)].tobytes().decode("utf-8", "surrogatepass")


def _hash_pieces(data: np.ndarray, start: np.ndarray, length: np.ndarray) -> np.ndarray:
    """Up to eight bytes are their own hash. A longer piece's is the sum of those of its blocks of eight."""
    eight_bytes_at = np.ndarray(len(data) - 7, "<u8", data, strides=1)

    def read(start: np.ndarray, length: np.ndarray) -> np.ndarray:
        return eight_bytes_at[start] & _FIRST_BYTES.take(length, mode="clip")

    hashes, long = read(start, length), np.flatnonzero(length > 8)
    blocks = (length[long] + 7) // 8
    piece, offset = np.repeat(long, blocks), 8 * ranges(np.zeros_like(blocks), blocks)
    block = read(start[piece] + offset, length[piece] - offset)
    of_block = mix_bits(block ^ mix_bits(offset.astype(np.uint64)))
    hashes[long] = np.add.reduceat(of_block, starts_of(blocks)[:-1])
    return hashes
