"""The first rows of a file as they would be imported, with the means to correct what was detected."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QTimeZone
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QVBoxLayout,
    QWidget,
)

from ...core.errors import TweetAtlasError
from ...core.importing.preview import Preview, Start, preview, read_start
from ...core.importing.settings import NO_COLUMN, AxisOrder, DateOrder, ImportSettings, Precision
from ...core.progress import Progress
from ..widgets.loader import Loader
from ..widgets.messages import Level, Messages
from ..widgets.parts import button, label, row, shrinking
from .import_tables import ImportTables

_ROLES = {
    "text": "Text",
    "time": "Time",
    "user": "Author",
    "id": "Tweet id",
    "lon": "Longitude",
    "lat": "Latitude",
    "point": "Both in one",
}
_LABELS = {
    **{f"{role.upper()}_COLUMN": name for role, name in _ROLES.items()},
    "AXIS_ORDER": "Order in a pair",
    "TIME_ZONE": "Time zone",
    "DATE_ORDER": "Date order",
    "ENCODING": "Encoding",
    "CRS": "CRS",
    "PRECISION": "Coordinates are",
}
_FORMS = (
    "TEXT_COLUMN USER_COLUMN ID_COLUMN ENCODING",
    "TIME_COLUMN TIME_ZONE DATE_ORDER CRS PRECISION",
    "LON_COLUMN LAT_COLUMN POINT_COLUMN AXIS_ORDER",
)
_ENCODINGS = (
    "utf-8",
    "utf-16",
    *(f"cp125{digit}" for digit in "0123456"),
    "cp932",
    "gb18030",
    "big5",
    "cp949",
)
_SYSTEMS = ("GCJ-02", "BD-09", "EPSG:3857", "EPSG:27700")

_Lines = list[tuple[Level, str]]


class ImportDialog(QDialog):
    """Reads on a thread of its own. Once accepted, `parameters` gives those of `importtweets`."""

    def __init__(self, path: str | Path, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._path = Path(path)
        self._starts: dict[str, tuple[Start, _Lines]] = {}
        self._detected: Mapping[str, str] = {}
        self.columns = {role: _choice({"Detect": ""}) for role in _ROLES}
        self.time_zone = _typed_choice(
            "UTC",
            [bytes(zone).decode() for zone in QTimeZone.availableTimeZoneIds()],
        )
        self.date_order, self.axis_order = _enum_choice(DateOrder), _enum_choice(AxisOrder)
        self.encoding = _typed_choice("Detect", _ENCODINGS)
        self.crs, self.precision = _typed_choice("WGS 84", _SYSTEMS), _enum_choice(Precision)
        self.swap = button("Swap longitude and latitude", self._swap)
        self.swap.setAutoDefault(False)
        self.tables = ImportTables()
        self.summary, self.messages = label("Reading the first rows…"), Messages()
        self.messages.reword = in_dialog_words
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = self._buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self._lay_out()
        # It outlives the dialog, so that closing never waits for GDAL to open a large workbook.
        self._loader = Loader(QgsApplication.instance())
        self._loader.loaded.connect(self._show)
        self._loader.failed.connect(self._show_failure)
        self._is_open = True
        self.finished.connect(self._release)
        for box in self._boxes():
            box.activated.connect(self._refresh)
            if box.isEditable():
                box.lineEdit().editingFinished.connect(self._refresh)
        self._refresh()

    @property
    def busy(self) -> bool:
        return self._is_open and self._loader.busy

    def parameters(self) -> dict[str, Any]:
        """What is left on "Detect" is detected again, on the whole file."""
        return {"INPUT": str(self._path), **self._settings().as_parameters()}

    def _boxes(self) -> list[QComboBox]:
        """In the order of `_LABELS`."""
        others = self.axis_order, self.time_zone, self.date_order, self.encoding, self.crs, self.precision
        return [*self.columns.values(), *others]

    def _lay_out(self) -> None:
        self.setWindowTitle(f"Import {self._path.name}")
        self.resize(min(58 * self.fontMetrics().height(), self.screen().availableSize().width()), 600)
        named = dict(zip(_LABELS, zip(_LABELS.values(), self._boxes(), strict=True), strict=True))
        forms = [_form([named[name] for name in names.split()]) for names in _FORMS]
        self.crs.setToolTip("Of projected columns, as an EPSG code; or GCJ-02 or BD-09 for Chinese sources")
        self.time_zone.setToolTip("For times that name no zone of their own")
        forms[2].addRow(self.swap)
        choices = row(*forms)
        choices.setSpacing(18)
        for position in range(len(forms)):
            choices.setStretch(position, 1)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addLayout(choices)
        layout.addWidget(self.tables, 1)
        layout.addWidget(self.messages)
        layout.addLayout(row(self.summary, self._buttons, stretch=0))
        # Only a button that is already in the dialog can be its default.
        self.import_button.setDefault(True)

    def _settings(self) -> ImportSettings:
        chosen = {role: box.currentData() for role, box in self.columns.items()}
        if any(chosen[role] not in ("", NO_COLUMN) for role in ("lon", "lat")):
            # The other stays as shown, which after a swap is not what its name says.
            chosen.update({role: chosen[role] or self._detected.get(role, "") for role in ("lon", "lat")})
        return ImportSettings(
            time_zone=self.time_zone.currentText().strip(),
            date_order=DateOrder(self.date_order.currentData()),
            axis_order=AxisOrder(self.axis_order.currentData()),
            encoding=self.encoding.currentText().strip(),
            crs=self.crs.currentText().strip(),
            precision=Precision(self.precision.currentData()),
            **{f"{role}_column": name for role, name in chosen.items()},
        )

    def _refresh(self) -> None:
        if not self._is_open:
            return
        path, settings, starts = self._path, self._settings(), self._starts

        def read(progress: Progress) -> tuple[Start, Preview, _Lines]:
            lines: _Lines = []
            progress = replace(progress, warn=lambda text: lines.append((Level.WARNING, text)))
            if settings.encoding not in starts:
                starts.clear()
                try:
                    starts[settings.encoding] = read_start(path, settings.encoding, progress), lines
                except OSError as error:
                    raise TweetAtlasError(f"{path.name} cannot be opened: {error}") from None
            # What reading the file warned of still holds when only a choice has changed.
            start, warned = starts[settings.encoding]
            lines = list(warned)
            return start, preview(start, settings, progress), lines

        self._loader.load(read)

    def _swap(self) -> None:
        boxes = self.columns["lon"], self.columns["lat"]
        names = [self.columns[role].currentData() or self._detected.get(role) for role in ("lat", "lon")]
        for box, name in zip(boxes, names, strict=True):
            box.setCurrentIndex(max(box.findData(name), 0))
        self._refresh()

    def _show(self, answer: tuple[Start, Preview, _Lines]) -> None:
        start, shown, lines = answer
        loaded = shown.loaded
        self._offer(list(start.table.columns), loaded.roles if loaded else {})
        self.tables.show_rows(start.table, loaded)
        counts = str(loaded.counts) if loaded else ""
        self.summary.setText(counts if start.is_whole else counts.replace("Read", "Of the first"))
        lines = [*lines, (Level.ERROR, shown.problem)] if shown.problem else lines
        self.messages.show_lines(lines)
        self.import_button.setEnabled(not (shown.problem and start.is_whole))

    def _show_failure(self, message: str) -> None:
        self.summary.clear()
        self.messages.show_lines([(Level.ERROR, message)])
        self.import_button.setEnabled(False)

    def _offer(self, names: list[str], roles: Mapping[str, str]) -> None:
        if "day" in roles:
            roles = {**roles, "time": " + ".join(roles[part] for part in ("year", "month", "day"))}
        self._detected = {**self._detected, **roles}
        for role, box in self.columns.items():
            chosen = box.currentData()
            box.clear()
            box.addItem("Detect" if chosen else f"{roles[role]} (auto)" if role in roles else "Not found", "")
            box.addItem("None", NO_COLUMN)
            for name in names:
                box.addItem(name[:60], name)
            box.setCurrentIndex(max(box.findData(chosen), 0))
        self.swap.setEnabled("lon" in roles)
        self.axis_order.setEnabled("point" in roles)

    def _release(self) -> None:
        if self._is_open:
            self._is_open, loader = False, self._loader
            loader.loaded.disconnect()
            loader.failed.disconnect()
            loader.loaded.connect(lambda _: loader.close())
            loader.loaded.connect(loader.deleteLater)
            loader.load(lambda progress: None)


def in_dialog_words(message: str) -> str:
    """Messages name the algorithm's parameters, which go by their labels here."""
    message = message.replace("Open the file with Import tweets and set", "Set")
    return re.sub(rf"\b({'|'.join(_LABELS)})\b", lambda found: f"“{_LABELS[found[0]]}”", message)


def _form(rows: Sequence[tuple[str, QWidget]]) -> QFormLayout:
    form = QFormLayout()
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.setSpacing(6)
    for name, editor in rows:
        form.addRow(name, editor)
    return form


def _choice(items: Mapping[str, str]) -> QComboBox:
    box = shrinking(QComboBox())
    for text, value in items.items():
        box.addItem(text, value)
    return box


def _enum_choice(kind: type[Enum]) -> QComboBox:
    return _choice({member.value: member.value for member in kind})


def _typed_choice(when_empty: str, items: Sequence[str]) -> QComboBox:
    box = _choice({item: item for item in ("", *items)})
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.lineEdit().setPlaceholderText(when_empty)
    return box
