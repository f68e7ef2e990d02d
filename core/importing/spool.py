"""Columns of text parked in a temporary file, so that an import holds only numbers in memory."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import IO


class Spool:
    """Cells must be free of NULs, which part them."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._sizes: list[dict[str, int]] = []

    def add(self, columns: Mapping[str, Sequence[str]]) -> None:
        self._sizes.append({name: self._file.write(_packed(cells)) for name, cells in columns.items()})

    def __iter__(self) -> Iterator[dict[str, list[str]]]:
        self._file.seek(0)
        for sizes in self._sizes:
            yield {name: _unpacked(self._file.read(size)) for name, size in sizes.items()}


def _packed(cells: Sequence[str]) -> bytes:
    if not all(map(str.isascii, cells)):
        # macOS stores accents as characters of their own; composed, equal words are equal text.
        cells = [unicodedata.normalize("NFC", cell) for cell in cells]
    return "\0".join(cells).encode(errors="replace")


def _unpacked(data: bytes) -> list[str]:
    # Decoded as a whole, one emoji would make every character take four bytes.
    return data.decode().split("\0") if data.isascii() else list(map(bytes.decode, data.split(b"\0")))
