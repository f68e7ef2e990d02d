"""Any file, folder or archive as rows of text, whatever they are about."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain

from ...progress import SILENT, Progress
from ..containers import File, UnreadableFile, members, read_text
from .batches import Batch, Skipped
from .delimited import read_delimited
from .gdal_tables import DRIVERS, read_with_gdal
from .json_records import JsonReader
from .json_values import is_json

_is_no_table = re.compile(r"\.(html?|pdf|png|jpe?g|gif|webp|svg|mp4|ogg|qg[sz]|zst|7z|rar)").fullmatch


def read_files(
    files: Sequence[File], encoding: str = "", progress: Progress = SILENT
) -> Generator[Batch, None, None]:
    """The rows of every table, some thousands at a time. What cannot be read is in `skipped`."""
    json_reader = JsonReader()
    for outer, share in _by_size(files, progress):
        with ExitStack() as stack:
            try:
                inner = members(outer, stack, share)
            except UnreadableFile as failure:
                inner = []
                yield Batch(outer.name, skipped=[Skipped(outer.name, None, str(failure))])
            for file, part in _by_size(inner, share):
                try:
                    batches = read_file(file, encoding, json_reader, part)
                    yield from (replace(b, is_result=True) for b in batches) if outer.is_result else batches
                except UnreadableFile as failure:
                    yield Batch(file.name, skipped=[Skipped(file.name, None, str(failure))])


def read_file(file: File, encoding: str, json_reader: JsonReader, progress: Progress) -> Iterator[Batch]:
    if not file.opened_size:
        progress.info(f"{file.name} is empty.")
    elif _is_no_table(file.suffix):
        raise UnreadableFile(f"{file.suffix} files are not read")
    elif file.suffix in DRIVERS:
        yield from read_with_gdal(file, encoding, progress)
    else:
        pieces = read_text(file, encoding, progress)
        head = next(pieces, "")
        if is_json(head):
            yield from json_reader.read(file.name, chain([head], pieces))
        else:
            yield from read_delimited(file.name, chain([head], pieces), progress)


def _by_size(files: Sequence[File], progress: Progress) -> Iterator[tuple[File, Progress]]:
    total, done = sum(file.size + 1 for file in files), 0
    for file in files:
        yield file, progress.part(done / total, (done + file.size + 1) / total)
        done += file.size + 1
