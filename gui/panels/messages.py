"""A run's messages as plain text: errors and warnings at once, the whole log on request."""

from __future__ import annotations

from enum import IntEnum

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QFrame, QHBoxLayout, QLabel, QPlainTextEdit, QToolButton, QWidget

_MOST_LINES_IN_VIEW = 5


class Level(IntEnum):
    DETAIL = -1
    INFO = 0
    WARNING = 1
    ERROR = 2


_ICONS = {Level.INFO: "mIconInfo.svg", Level.WARNING: "mIconWarning.svg", Level.ERROR: "mIconCritical.svg"}


class Messages(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lines: list[tuple[Level, str]] = []
        self._icon, self._text = QLabel(), QPlainTextEdit(readOnly=True)
        self._text.setFrameShape(QFrame.Shape.NoFrame)
        self._text.setStyleSheet("QPlainTextEdit { background: transparent; border: none }")
        self._text.document().setDocumentMargin(1)
        self._text.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._all = QToolButton(text="Log", checkable=True, autoRaise=True, toolTip="Show every message")
        self._all.toggled.connect(self._refresh)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self._icon, self._text, self._all):
            layout.addWidget(widget, int(widget is self._text), Qt.AlignmentFlag.AlignTop)
        self.hide()

    def text(self) -> str:
        """What is on show."""
        return self._text.toPlainText()

    def log(self) -> str:
        return "\n".join(text for level, text in self._lines if level is not Level.DETAIL)

    def show_lines(self, lines: list[tuple[Level, str]]) -> None:
        if lines != self._lines:
            self._lines = lines
            self._refresh()

    def add(self, text: str, level: Level = Level.INFO) -> None:
        self.show_lines([*self._lines, (level, text)])

    def _refresh(self) -> None:
        worst = max([Level.INFO, *(level for level, _ in self._lines)])
        brief = [line for line in self._lines if line[0] is worst][-1 if worst is Level.INFO else 0 :]
        self._text.setPlainText(
            "\n".join(text.strip() for _, text in (self._lines if self._all.isChecked() else brief))
        )
        self._icon.setPixmap(QgsApplication.getThemeIcon(_ICONS[worst]).pixmap(self.fontMetrics().height()))
        self._all.setVisible(len(brief) < len(self._lines))
        self.setVisible(bool(self._lines))
        self._fit()

    def _fit(self) -> None:
        # A plain-text document measures its height in lines.
        lines = min(max(int(self._text.document().size().height()), 1), _MOST_LINES_IN_VIEW)
        self._text.setFixedHeight(lines * self._text.fontMetrics().lineSpacing() + 8)
