"""What an import hands out: its fields, its counts, and cells that wait in a temporary file."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from itertools import repeat
from typing import IO

# `time` is in seconds since 1970.
FIELDS: dict[str, type] = {
    "tweet_id": str, "time": float, "user": str, "text": str, "precision": str, "uncertainty_m": float,
    "is_retweet": bool, "mentions": str, "reply_to": str, "links": str,
}  # fmt: skip
SKIPPED_FIELDS: dict[str, type] = {"file": str, "line": int, "reason": str, "content": str}


@dataclass(frozen=True)
class Counts:
    exact: int = 0
    place: int = 0
    not_located: int = 0
    merged: int = 0
    skipped: int = 0

    @property
    def read(self) -> int:
        return sum(astuple(self))

    def __add__(self, other: Counts) -> Counts:
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        return (
            f"Read {self.read:,}: {self.exact:,} located exactly, {self.place:,} by place, "
            f"{self.not_located:,} not located, {self.merged:,} merged, {self.skipped:,} skipped."
        )


class BatchFile:
    """Batches of text columns parked in a file, so that an import holds only numbers in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._sizes: list[dict[str, int]] = []

    def add(self, columns: Mapping[str, Sequence[str]]) -> None:
        self._sizes.append({name: self._file.write(_packed(cells)) for name, cells in columns.items()})

    def clear(self) -> None:
        self._file.truncate(self._file.seek(0))
        self._sizes.clear()

    def __iter__(self) -> Iterator[dict[str, list[str]]]:
        self._file.seek(0)
        for sizes in self._sizes:
            yield {name: _unpacked(self._file.read(size)) for name, size in sizes.items()}


def _packed(cells: Sequence[str]) -> bytes:
    """NULs part the cells, so any that a cell holds are dropped."""
    if not any(cells):
        return bytes(len(cells) - 1)
    if all(map(str.isascii, cells)):
        data = "\0".join(cells).encode()
    else:
        # macOS stores accents as characters of their own; composed, equal words are equal text.
        composed = map(partial(unicodedata.normalize, "NFC"), cells)
        data = b"\0".join(map(str.encode, composed, repeat("utf-8"), repeat("replace")))
    return data if data.count(0) < len(cells) else _packed([cell.replace("\0", "") for cell in cells])


def _unpacked(data: bytes) -> list[str]:
    # Decoded as a whole, one emoji would make every character take four bytes.
    return data.decode().split("\0") if data.isascii() else list(map(bytes.decode, data.split(b"\0")))
