"""The parts of the import dialog: a file's first rows, and what was taken from where."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from html import escape
from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from ...core.importing.load import Loaded
from ...core.importing.records.batches import Batch
from ...core.importing.result import SKIPPED_FIELDS, Counts
from ..widgets.parts import column, folded, label
from .import_dialog import in_dialog_words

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


_LONGEST_NAME = 26


class ReportView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.doubts, self.counts, self.table, self.notes = (
            label(look="notice"),
            label(),
            label(),
            label(look="hint"),
        )
        self.table.setTextFormat(Qt.TextFormat.RichText)
        self._folded_notes = folded("Notes", column(self.notes))
        self.setLayout(column(self.doubts, self.counts, self.table, self._folded_notes))

    def show_report(self, report: Mapping[str, Any]) -> None:
        """`report` is the REPORT of `importtweets`; any part may be missing."""
        taken = report.get("taken", ())
        rows = [_row("th", ("Taken as", "From", "By")), *(_row("td", cells) for cells in taken)]
        self.table.setText(f'<table cellspacing="0">{"".join(rows)}</table>' if taken else "")
        self.counts.setText(str(Counts(**report["counts"])) if "counts" in report else "")
        for part, key in ((self.doubts, "doubts"), (self.notes, "notes")):
            part.setText("\n\n".join(map(in_dialog_words, report.get(key, ()))))
        for part in (self.doubts, self.counts, self.table, self.notes):
            part.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            # Shown by itself, a label would appear through the box that is folded around it.
            (self._folded_notes if part is self.notes else part).setVisible(bool(part.text()))


def _row(tag: str, cells: tuple[str, ...]) -> str:
    # The end of a long path says the most.
    shown = (
        escape(cell if len(cell) <= _LONGEST_NAME else f"…{cell[1 - _LONGEST_NAME :]}") for cell in cells
    )
    return (
        "<tr>"
        + "".join(f'<{tag} align="left" style="padding-right: 10px">{cell}</{tag}>' for cell in shown)
        + "</tr>"
    )
