"""The import dialog's tables: the first rows as imported, as in the file, and those skipped."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QTabWidget

from ...core.importing.load import Loaded
from ...core.importing.records.batches import Batch
from ...core.importing.result import SKIPPED_FIELDS

_ROWS_SHOWN, _COLUMNS_SHOWN, _LONGEST_CELL = 100, 100, 300


class ImportTables(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.imported, self.original, self.skipped = _table(), _table(), _table()
        self.addTab(self.imported, "As imported")
        self.addTab(self.original, "As in the file")
        self.addTab(self.skipped, "Skipped")

    def show_rows(self, original: Batch, loaded: Loaded | None) -> None:
        _fill(self.original, original.columns)
        _fill(self.imported, _as_imported(loaded) if loaded else {})
        skipped = loaded.skipped if loaded else []
        _fill(
            self.skipped, {name.title(): [getattr(item, name) for item in skipped] for name in SKIPPED_FIELDS}
        )
        self.setTabVisible(self.indexOf(self.skipped), bool(skipped))
        if loaded is None:
            self.setCurrentWidget(self.original)


def _as_imported(loaded: Loaded) -> dict[str, Sequence[Any]]:
    first = {name: values[:_ROWS_SHOWN].tolist() for name, values in loaded.columns.items()}
    lon, lat = (axis[:_ROWS_SHOWN].round(5).tolist() for axis in (loaded.tweets.lon, loaded.tweets.lat))
    times = [
        None if math.isnan(seconds) else datetime(1970, 1, 1) + timedelta(seconds=int(seconds))
        for seconds in first["time"]
    ]
    return {
        "Text": first["text"],
        "Time (UTC)": times,
        "Author": first["user"],
        "Longitude": lon,
        "Latitude": lat,
        "Precision": first["precision"],
        "Tweet id": first["tweet_id"],
    }


def _fill(table: QTableWidget, columns: Mapping[str, Sequence[Any]]) -> None:
    shown = dict(list(columns.items())[:_COLUMNS_SHOWN])
    table.setRowCount(0)
    table.setColumnCount(len(shown))
    table.setRowCount(min(max(map(len, shown.values()), default=0), _ROWS_SHOWN))
    table.setHorizontalHeaderLabels([name[:60] for name in shown])
    for position, values in enumerate(shown.values()):
        for number, value in enumerate(values[:_ROWS_SHOWN]):
            text = "" if value is None or value != value else " ".join(str(value)[:_LONGEST_CELL].split())
            table.setItem(number, position, QTableWidgetItem(text))
    for position in range(len(shown)):
        table.resizeColumnToContents(position)
        table.setColumnWidth(position, min(table.columnWidth(position), 16 * table.fontMetrics().height()))


def _table() -> QTableWidget:
    table = QTableWidget(wordWrap=False, alternatingRowColors=True, tabKeyNavigation=False)
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    table.horizontalHeader().setStretchLastSection(True)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setResizeContentsPrecision(20)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 6)
    table.verticalHeader().hide()
    return table
