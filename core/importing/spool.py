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
        # macOS stores accents as characters of their own; composed, equal words are equal text.
        texts = {name: unicodedata.normalize("NFC", "\0".join(cells)) for name, cells in columns.items()}
        self._sizes.append(
            {name: self._file.write(text.encode(errors="replace")) for name, text in texts.items()}
        )

    def __iter__(self) -> Iterator[dict[str, list[str]]]:
        self._file.seek(0)
        for sizes in self._sizes:
            yield {name: self._file.read(size).decode().split("\0") for name, size in sizes.items()}
