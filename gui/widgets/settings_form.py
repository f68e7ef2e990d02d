"""A form generated from a `Settings` dataclass."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem
from qgis.gui import QgsDoubleSpinBox, QgsFilterLineEdit, QgsProjectionSelectionWidget
from qgis.PyQt.QtCore import QLocale, pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLabel, QSizePolicy, QWidget

from ...core.settings import Description, Settings
from ..layers.source import crs_text
from .parts import column, folded, label, row, shrinking

_SECONDS_IN = {"s": 1, "min": 60, "h": 3600, "days": 86400}


class FormGrid(QGridLayout):
    """Rows of a name and an editor, each with a line of help beneath."""

    def __init__(self) -> None:
        super().__init__()
        self.setVerticalSpacing(2)
        self.setColumnStretch(0, 1)
        self.setColumnStretch(1, 1)

    def add(self, name: str, editor: QWidget, help: str = "", symbol: str = "") -> list[QWidget]:
        """Returns the row's widgets, for hiding it."""
        line = self.rowCount() if self.count() else 0
        title, note = QLabel(name), label(symbol, "hint")
        title.setBuddy(editor)
        note.setToolTip("Its symbol in the paper")
        editor.setAccessibleName(name)
        editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        note.setIndent(4)
        self.addLayout(row(title, note, stretch=1), line, 0)
        self.addWidget(editor, line, 1)
        if not help:
            return [title, note, editor]
        hint = label(help, "hint")
        hint.setContentsMargins(0, 0, 0, 6)
        self.addWidget(hint, line + 1, 0, 1, 2)
        return [title, note, editor, hint]


class SettingsForm(QWidget):
    """`changed` is emitted for the user's edits only. A page may add rows of its own to `rare`."""

    changed = pyqtSignal()

    def __init__(self, kind: type[Settings]) -> None:
        super().__init__()
        self.kind, self.rare = kind, FormGrid()
        self.editors: dict[str, _Editor] = {}
        common = FormGrid()
        for name, default, about in kind.described():
            editor = self.editors[name] = _editor(name, default, about)
            editor.changed.connect(self.changed)
            (self.rare if about.advanced else common).add(
                about.label, editor.widget, about.help, about.symbol
            )
        self.setLayout(column(common, *[folded("More settings", self.rare)] if self.rare.count() else []))
        self.set_settings(kind())

    def settings(self) -> Any:
        return self.kind(**{name: editor.get() for name, editor in self.editors.items()})

    def set_settings(self, settings: Settings) -> None:
        self.blockSignals(True)
        for name, editor in self.editors.items():
            editor.set(getattr(settings, name))
        self.blockSignals(False)

    def set_parameters(self, parameters: Mapping[str, Any]) -> None:
        """Take over those Processing parameters that the form has."""
        for name, default, _ in self.kind.described():
            if (value := parameters.get(name.upper())) is not None:
                self.editors[name].set(list(type(default))[value] if isinstance(default, Enum) else value)


@dataclass(frozen=True)
class _Editor:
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


def _editor(name: str, default: Any, about: Description) -> _Editor:
    if isinstance(default, Enum):
        choices, box = list(type(default)), shrinking(QComboBox())
        box.addItems([choice.value for choice in choices])
        return _Editor(
            box,
            lambda: choices[box.currentIndex()],
            lambda choice: box.setCurrentIndex(choices.index(choice)),
            box.currentIndexChanged,
        )
    if isinstance(default, bool):
        tick = QCheckBox()
        return _Editor(tick, tick.isChecked, tick.setChecked, tick.toggled)
    if name.endswith("_crs"):
        picker = QgsProjectionSelectionWidget()
        picker.setOptionVisible(QgsProjectionSelectionWidget.CrsOption.CrsNotSet, True)
        picker.setNotSetText("None")
        return _Editor(
            picker,
            lambda: crs_text(picker.crs()) if picker.crs().isValid() else "",
            lambda text: picker.setCrs(QgsCoordinateReferenceSystem(text)),
            picker.crsChanged,
        )
    if isinstance(default, str):
        line = QgsFilterLineEdit()
        return _Editor(line, lambda: line.text().strip(), line.setText, line.textChanged)
    if about.unit == "s":
        duration = _Duration(about)
        return _Editor(duration, duration.seconds, duration.set_seconds, duration.changed)
    number = _Number(about, whole=isinstance(default, int))
    number.setSuffix(f" {about.unit}".rstrip())
    number.setClearValue(default)
    return _Editor(number, lambda: type(default)(number.value()), number.setValue, number.valueChanged)
