"""The widget that edits each kind of setting."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem
from qgis.gui import QgsDoubleSpinBox, QgsFilterLineEdit, QgsProjectionSelectionWidget
from qgis.PyQt.QtCore import QLocale, pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QSizePolicy, QWidget

from ...core.durations import DAY, HOUR, MINUTE
from ...core.settings import Description
from ..layers.reading.source import crs_text
from .parts import row, shrinking

_SECONDS_IN = {"s": 1, "min": MINUTE, "h": HOUR, "days": DAY}


@dataclass(frozen=True)
class Editor:
    widget: QWidget
    get: Callable[[], Any]
    set: Callable[[Any], object]
    changed: Any


class _Number(QgsDoubleSpinBox):
    def __init__(self, about: Description, whole: bool = False) -> None:
        super().__init__()
        self.setDecimals(0 if whole else 6)
        self.setRange(-1e9 if about.minimum is None else about.minimum, about.maximum or 2**31 - 1)
        self.setSingleStep(0.05 if about.maximum == 1 else 50 if about.unit == "m" else 1)

    def textFromValue(self, value: float) -> str:
        """Without the trailing zeros."""
        locale = self.locale()
        locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
        return locale.toString(value, "g", 12)


class _Duration(QWidget):
    changed = pyqtSignal()

    def __init__(self, about: Description) -> None:
        super().__init__()
        self._least, self._most = about.minimum or 0, about.maximum or 2**31
        self._number, self._unit = _Number(about), QComboBox()
        self._number.setShowClearButton(False)
        self._number.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._unit.addItems(_SECONDS_IN)
        self._number.valueChanged.connect(self.changed)
        self._unit.currentIndexChanged.connect(self.changed)
        self.setLayout(row(self._number, self._unit, stretch=0))

    def seconds(self) -> float:
        return min(max(self._number.value() * _SECONDS_IN[self._unit.currentText()], self._least), self._most)

    def set_seconds(self, seconds: float) -> None:
        unit = next((unit for unit, size in reversed(_SECONDS_IN.items()) if seconds % size == 0), "s")
        self._unit.setCurrentText(unit)
        self._number.setValue(seconds / _SECONDS_IN[unit])


def editor_for(name: str, default: Any, about: Description) -> Editor:
    if isinstance(default, Enum):
        choices, box = list(type(default)), shrinking(QComboBox())
        box.addItems([choice.value for choice in choices])
        return Editor(
            box,
            lambda: choices[box.currentIndex()],
            lambda choice: box.setCurrentIndex(choices.index(choice)),
            box.currentIndexChanged,
        )
    if isinstance(default, bool):
        tick = QCheckBox()
        return Editor(tick, tick.isChecked, tick.setChecked, tick.toggled)
    if name.endswith("_crs"):
        picker = QgsProjectionSelectionWidget()
        picker.setOptionVisible(QgsProjectionSelectionWidget.CrsOption.CrsNotSet, True)
        picker.setNotSetText("None")
        return Editor(
            picker,
            lambda: crs_text(picker.crs()) if picker.crs().isValid() else "",
            lambda text: picker.setCrs(QgsCoordinateReferenceSystem(text)),
            picker.crsChanged,
        )
    if isinstance(default, str):
        line = QgsFilterLineEdit()
        return Editor(line, lambda: line.text().strip(), line.setText, line.textChanged)
    if about.unit == "s":
        duration = _Duration(about)
        return Editor(duration, duration.seconds, duration.set_seconds, duration.changed)
    number = _Number(about, whole=isinstance(default, int))
    number.setSuffix(f" {about.unit}".rstrip())
    number.setClearValue(default)
    return Editor(number, lambda: type(default)(number.value()), number.setValue, number.valueChanged)
