"""The time zone that the dock shows times in."""

from __future__ import annotations

import math

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime, QLocale, Qt, QTimeZone, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QCompleter

from ...core.places.geography import zone_of_name, zone_of_points
from ...core.projection import WGS84
from ..widgets.parts import shrinking

_SAMPLE_FEATURES = 2000
_TIP = "The time zone of the list and of exports. Type a town or a zone, or clear it for the tweets' own."


class ZoneBox(QComboBox):
    """Shows the tweets' own zone until the user picks one, or types a zone or a place.

    `chosen` is the user's choice, or "". `edited` follows a choice, and `refused` has the message
    for a text that names no zone.
    """

    edited = pyqtSignal()
    refused = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__(editable=True, toolTip=_TIP)
        self.chosen, self._zone_of_tweets = "", "UTC"
        shrinking(self).setMinimumContentsLength(17)
        names = [bytes(name).decode() for name in QTimeZone.availableTimeZoneIds()]
        self.addItems(["UTC", *(name for name in names if "/" in name)])
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.completer().setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer().setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.lineEdit().editingFinished.connect(self._read_typed)
        self.activated.connect(self._note_choice)

    @property
    def zone(self) -> str:
        return self.itemText(self.currentIndex())

    def set_zone(self, name: str) -> None:
        """Choose a zone. With "", or one that Qt does not know, the tweets' own is shown."""
        self.chosen = name if self.findText(name) >= 0 else ""
        self._show_zone()

    def follow_layer(self, layer: QgsVectorLayer | None) -> None:
        """Take the tweets' own zone from the first features of their layer."""
        self._zone_of_tweets = zone_of_points(*_first_positions(layer).T)
        self._show_zone()

    def format(self, seconds: float, pattern: str) -> str:
        if not math.isfinite(seconds):
            return ""
        moment = QDateTime.fromMSecsSinceEpoch(round(seconds * 1000), QTimeZone(self.zone.encode()))
        return QLocale.c().toString(moment, pattern)

    def span(self, start: float, end: float) -> str:
        day = "ddd d MMM yyyy"
        same_day = self.format(start, day) == self.format(end, day)
        until = self.format(end, "HH:mm" if same_day else "ddd d MMM, HH:mm")
        return f"{self.format(start, f'{day}, HH:mm')} to {until}"

    def _show_zone(self) -> None:
        self.setCurrentIndex(max(self.findText(self.chosen or self._zone_of_tweets), 0))
        self.setEditText(self.zone)

    def _note_choice(self) -> None:
        self.chosen = self.zone
        self.edited.emit()

    def _read_typed(self) -> None:
        typed = self.currentText().strip()
        if typed == self.zone:
            self.setEditText(typed)
            return
        index = self.findText(typed.replace(" ", "_"), Qt.MatchFlag.MatchFixedString)
        if index < 0:
            index = self.findText(zone_of_name(typed))
        if typed and index < 0:
            self.setEditText(self.zone)
            self.refused.emit(f'"{typed}" is no known time zone or place, so times stay in {self.zone}.')
            return
        self.set_zone(self.itemText(index))
        self.edited.emit()


def _first_positions(layer: QgsVectorLayer | None) -> np.ndarray:
    """(features, 2) longitudes and latitudes."""
    if layer is None or not layer.isValid() or layer.geometryType() != Qgis.GeometryType.Point:
        return np.empty((0, 2))
    request = QgsFeatureRequest().setNoAttributes().setLimit(_SAMPLE_FEATURES)
    request.setDestinationCrs(QgsCoordinateReferenceSystem(WGS84), QgsProject.instance().transformContext())
    points = (feature.geometry().vertexAt(0) for feature in layer.getFeatures(request))
    positions = np.array([(point.x(), point.y()) for point in points]).reshape(-1, 2)
    # Exporters write (0, 0) for "no position".
    return positions[positions.any(axis=1)]
