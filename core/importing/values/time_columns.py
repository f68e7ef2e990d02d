"""When each tweet was sent, from the date, clock and offset columns of every table."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ...progress import Progress
from ..notes import Notes
from ..records.batches import Batch
from ..settings import ImportSettings
from .cells import MISSING
from .times import TimeColumn, with_offset


class TimeColumns:
    """Columns of one name are settled together, whichever files they are in."""

    def __init__(self, settings: ImportSettings, notes: Notes) -> None:
        self._settings, self._notes, self._count = settings, notes, 0
        self._columns: dict[str, tuple[TimeColumn, list[slice]]] = {}

    def add(self, batch: Batch, roles: Mapping[str, str]) -> np.ndarray:
        """Returns which rows have a time."""
        rows = slice(self._count, self._count + len(batch))
        self._count = rows.stop
        if "time" not in roles:
            return np.zeros(len(batch), bool)
        name, settings = roles["time"], self._settings
        cells = batch.columns[name]
        if "clock" in roles:
            clocks = batch.columns[roles["clock"]]
            cells = [
                day if clock in MISSING else f"{day} {clock}"
                for day, clock in zip(cells, clocks, strict=True)
            ]
        if "offset" in roles and not settings.time_zone:
            named, cells = cells, list(map(with_offset, cells, batch.columns[roles["offset"]]))
            self._notes.doubt(
                '{:,} time(s) such as "{}" name an unknown zone, so the offset in the same row is used. It '
                "may be an hour off across a change to summer time; set TIME_ZONE to be sure.",
                [before for before, after in zip(named, cells, strict=True) if before != after],
            )
        if name not in self._columns:
            self._columns[name] = TimeColumn(name, settings.time_zone, settings.date_order), []
        column, stretches = self._columns[name]
        stretches.append(rows)
        readable = column.add(cells)
        self._notes.doubt(
            '{:,} time(s) cannot be read, such as "{}". Those tweets are kept without one.',
            [cells[row] for row in np.flatnonzero(~readable).tolist() if cells[row] not in MISSING],
        )
        return readable

    def settle(self, progress: Progress) -> np.ndarray:
        time = np.full(self._count, np.nan)
        for column, stretches in self._columns.values():
            seconds = column.settle(progress)
            for rows in stretches:
                time[rows], seconds = np.split(seconds, [rows.stop - rows.start])
        return time
