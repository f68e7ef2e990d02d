"""Tables of any length that fetch only the rows in view."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from typing import Any

from qgis.core import Qgis, QgsFeatureRequest, QgsVectorLayer
from qgis.PyQt.QtCore import QItemSelectionModel, QModelIndex, Qt, QTimer, pyqtSignal
from qgis.PyQt.QtGui import QResizeEvent, QStandardItem, QStandardItemModel
from qgis.PyQt.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from ..styles.symbols import tweet_field

Fetch = Callable[[list[int]], list[list[QStandardItem]]]

_LONGEST_TEXT = 600
_ROWS_TO_MEASURE = 200


class LazyTable(QTableView):
    """The model is Qt's own: one in Python would wait on a running task for every cell that it paints.

    `chosen` is emitted for the user's choices only. With `wrap`, there is no header and rows fit their text.
    After `allow_several`, `severalChosen` is emitted in its place when none or several rows are highlighted.
    """

    chosen = pyqtSignal(int)
    severalChosen = pyqtSignal()

    def __init__(self, headers: Sequence[str], wide: int, wrap: bool = False) -> None:
        super().__init__()
        self._fetch: Fetch = lambda rows: []
        self._model = QStandardItemModel(0, len(headers), self)
        self._model.setHorizontalHeaderLabels(headers)
        self.setModel(self._model)
        self.setWordWrap(wrap)
        self.setShowGrid(False)
        self.setAlternatingRowColors(wrap)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(3 * self.fontMetrics().height())
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setVisible(not wrap)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        # With 0, "only the rows in view", a table on another tab measures every row that it has.
        header.setResizeContentsPrecision(_ROWS_TO_MEASURE)
        header.setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
        self._narrow = [column for column in range(len(headers)) if column != wide]
        # Qt settles the widths of columns and scroll bars only when it is next idle.
        self._settled = QTimer(self, singleShot=True, interval=20, timeout=self._fit_rows)
        header.sectionResized.connect(lambda: self._settled.start())
        self.verticalScrollBar().valueChanged.connect(self._fill)
        self.selectionModel().selectionChanged.connect(self._selected)
        self.activated.connect(self._again)

    def show_rows(self, count: int = 0, fetch: Fetch = lambda rows: []) -> None:
        """`fetch` gives the cells of the rows asked for."""
        self.blockSignals(True)
        self._model.setRowCount(0)
        self._fetch = fetch
        self._model.setRowCount(count)
        self.blockSignals(False)
        self.scrollToTop()
        self._fill()

    def allow_several(self) -> None:
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)

    def fix_width(self, column: int, characters: int) -> None:
        """Cut this column's texts short, where it would otherwise widen to fit them."""
        self._narrow.remove(column)
        self.setColumnWidth(column, characters * self.fontMetrics().averageCharWidth())

    def marked(self) -> list[int]:
        spans = self.selectionModel().selection()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def mark(self, *rows: int) -> None:
        """Highlight rows as if they had been chosen."""
        flags, selection = QItemSelectionModel.SelectionFlag, self.selectionModel()
        self.blockSignals(True)
        selection.clearSelection()
        for row in rows:
            selection.select(self._model.index(row, 0), flags.Select | flags.Rows)
        if rows:
            selection.setCurrentIndex(self._model.index(rows[0], 0), flags.NoUpdate)
            self.scrollTo(self._model.index(rows[0], 0))
        self.blockSignals(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill()

    def _in_view(self) -> range:
        first = max(self.rowAt(0), 0)
        most = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2
        return range(max(first - 2, 0), min(first + most, self._model.rowCount()))

    def _fill(self) -> None:
        empty = [row for row in self._in_view() if self._model.item(row) is None]
        for row, items in zip(empty, self._fetch(empty) if empty else [], strict=False):
            for column, item in enumerate(items):
                self._model.setItem(row, column, item)
        for column in self._narrow if empty else []:
            self.resizeColumnToContents(column)
        self._fit_rows()
        self._settled.start()

    def _fit_rows(self) -> None:
        for row in self._in_view() if self.wordWrap() else []:
            self.setRowHeight(row, self.sizeHintForRow(row) + 4)

    def _selected(self) -> None:
        if len(rows := self.marked()) == 1:
            self.chosen.emit(rows[0])
        else:
            self.severalChosen.emit()

    def _again(self, index: QModelIndex) -> None:
        self.chosen.emit(index.row())


def cell(value: str | int, tip: str = "") -> QStandardItem:
    item = QStandardItem(value if isinstance(value, str) else f"{value:,}")
    if not isinstance(value, str):
        item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    if tip:
        item.setToolTip(plain_tip(tip))
    return item


def plain_tip(text: str) -> str:
    """Qt would take a tool tip that looks like HTML for HTML."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>")


def tweet_cells(
    layer: QgsVectorLayer | None, fids: list[int], notes: Sequence[Any]
) -> list[list[QStandardItem]]:
    """For each tweet a note, such as its time, and its text, with the author as a tool tip."""
    if layer is None:
        return []
    names = [tweet_field(layer, role) for role in ("text", "user")]
    request = QgsFeatureRequest().setFilterFids(fids).setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    found = {
        feature.id(): [str(feature[name] or "") if name else "" for name in names]
        for feature in layer.getFeatures(request)
    }
    return [tweet_row(note, *found.get(fid, ("", ""))) for fid, note in zip(fids, notes, strict=True)]


def tweet_row(note: Any, text: str, user: str) -> list[QStandardItem]:
    return [cell(note), cell(" ".join(text[:_LONGEST_TEXT].split()), user and f"By {user}")]
