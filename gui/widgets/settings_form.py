"""A form generated from a `Settings` dataclass."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import Any

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from ...core.settings import Settings
from .editors import Editor, editor_for
from .parts import column, folded, label, row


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
        self.editors: dict[str, Editor] = {}
        common = FormGrid()
        for name, default, about in kind.described():
            editor = self.editors[name] = editor_for(name, default, about)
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
