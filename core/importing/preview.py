"""What an import would make of the first rows of a file."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import TweetAtlasError
from ..progress import Progress
from .importer import import_batches, read_batches
from .load import Loaded, gather
from .records.batches import Batch
from .settings import DateOrder, ImportSettings
from .values.times import OpenDateOrder

PREVIEW_ROWS = 5_000


@dataclass(frozen=True)
class Start:
    """The first batches at a path. `is_whole`: there are no more."""

    name: str
    batches: list[Batch]
    is_whole: bool

    @property
    def table(self) -> Batch:
        """The batch with the most cells, so not that of a sheet of notes."""
        return max(self.batches, key=lambda batch: len(batch) * len(batch.columns), default=Batch(self.name))


@dataclass(frozen=True)
class Preview:
    """With a `problem`, the import would fail. `loaded` is then None, or shows one reading of the dates."""

    loaded: Loaded | None
    problem: str = ""


def read_start(path: Path, encoding: str, progress: Progress) -> Start:
    batches: list[Batch] = []
    rows = 0
    with closing(read_batches(path, progress, encoding)) as source:
        for batch in source:
            if rows >= PREVIEW_ROWS:
                return Start(path.name, batches, False)
            batches.append(batch)
            rows += len(batch) + len(batch.skipped)
    return Start(path.name, batches, True)


def preview(start: Start, settings: ImportSettings, progress: Progress) -> Preview:
    try:
        with import_batches(start.name, start.batches, settings, progress) as imported:
            return Preview(gather(imported, progress))
    except OpenDateOrder:
        shown = preview(start, replace(settings, date_order=DateOrder.DAY_FIRST), progress)
        doubt = "The dates can be read in several orders; they are shown day first. Choose the date order."
        if start.is_whole:
            return replace(shown, problem=doubt)
        progress.warn(f"{doubt} If you do not, later rows must settle it.")
        return shown
    except TweetAtlasError as error:
        return Preview(None, str(error))
