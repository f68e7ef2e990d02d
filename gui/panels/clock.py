"""The time zone that the dock shows times in."""

from __future__ import annotations

import math

from qgis.PyQt.QtCore import QDateTime, QLocale, Qt, QTimeZone
from qgis.PyQt.QtWidgets import QComboBox, QCompleter

from ..widgets.parts import shrinking


class Clock(QComboBox):
    """Typing part of a name, such as "york", finds its zone."""

    def __init__(self) -> None:
        super().__init__(editable=True, toolTip="The time zone of the list and of exports. Type a city.")
        shrinking(self).setMinimumContentsLength(12)
        names = [bytes(name).decode() for name in QTimeZone.availableTimeZoneIds()]
        self.addItems(["UTC", *(name for name in names if "/" in name)])
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.completer().setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer().setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.lineEdit().editingFinished.connect(lambda: self.setEditText(self.zone))

    @property
    def zone(self) -> str:
        return self.itemText(self.currentIndex())

    def set_zone(self, name: str) -> None:
        self.setCurrentIndex(max(self.findText(name), 0))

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
