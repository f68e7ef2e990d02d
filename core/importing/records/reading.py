"""Any file, folder or archive as rows of text, whatever they are about."""

from __future__ import annotations

from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from ...progress import SILENT, Progress
from ..containers import File, UnreadableFile, list_files, read_text
from .batches import Batch, Skipped
from .delimited import read_delimited
from .gdal_tables import DRIVERS, read_with_gdal
from .json_records import JsonReader
from .json_values import is_json


def read_batches(
    path: str | Path, progress: Progress = SILENT, encoding: str = "", outputs: Collection[Path] = ()
) -> Generator[Batch, None, None]:
    """The rows of every table at a path, some thousands at a time. What cannot be read is in `skipped`."""
    with ExitStack() as stack:
        written = {output.resolve() for output in outputs}
        files = [
            file for file in list_files(Path(path), stack) if Path(file.location).resolve() not in written
        ]
        total, done, json_reader = sum(file.size + 1 for file in files), 0, JsonReader()
        for file in files:
            part = progress.part(done / total, (done + file.size + 1) / total)
            done += file.size + 1
            try:
                yield from read_file(file, encoding, json_reader, part)
            except UnreadableFile as failure:
                yield Batch(file.name, skipped=[Skipped(file.name, None, str(failure))])


def read_file(file: File, encoding: str, json_reader: JsonReader, progress: Progress) -> Iterator[Batch]:
    if not file.opened_size:
        progress.info(f"{file.name} is empty.")
    elif file.suffix in DRIVERS:
        yield from read_with_gdal(file, encoding, progress)
    else:
        pieces = read_text(file, encoding, progress)
        head = next(pieces, "")
        if is_json(head):
            yield from json_reader.read(file.name, chain([head], pieces))
        else:
            yield from read_delimited(file.name, chain([head], pieces), progress)
