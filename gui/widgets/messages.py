"""A run's messages as plain text and in the dock's words: errors at once, the whole log on request."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import IntEnum

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QResizeEvent
from qgis.PyQt.QtWidgets import QHBoxLayout, QLabel, QToolButton, QWidget

from ...core.events.settings import FindSettings, TweetScanSettings
from ...core.importing.settings import ImportSettings
from ...core.local.settings import LocalSettings
from ...core.settings import Settings
from ...core.text.settings import SummarySettings
from .parts import label, scrolled


def _labels(*kinds: type[Settings]) -> dict[str, str]:
    return {name.upper(): f"“{about.label}”" for kind in kinds for name, _, about in kind.described()}


# The controls' names, under a sentence that leads to those that are out of sight.
_CONTROLS = {
    "": {
        **_labels(TweetScanSettings, FindSettings, LocalSettings, SummarySettings),
        "LANDMARKS": "Landmarks",
    },
    "See Data > Check the columns.": _labels(ImportSettings),
    "See Data > Fields.": {"TEXT_FIELD": "“Text”", "USER_FIELD": "user field"},
    "See Data > Fields. Without times, use the Local tweets page.": {"TIME_FIELD": "“Time”"},
    "See “Regions” in the settings.": {"REGIONS": "region polygons", "REGION_FIELD": "region field"},
    "See “More settings”.": {"USERS": "“Users' regions”", "FRIENDS": "“Friends”"},
}


def in_dock_words(message: str) -> str:
    for direction, labels in _CONTROLS.items():
        before = message
        for name, control in labels.items():
            # The same letters in quotes or in a path are the user's own name for something.
            word = rf'(?<![\w"/\\]){name}(?![\w"/\\]|\.\w)'
            message = re.sub(word, control, message.replace(f" ({name})", ""))
        if direction and message != before:
            message = f"{message.rstrip()} {direction}"
    return message


_MOST_LINES_IN_VIEW = 5


class Level(IntEnum):
    DETAIL = -1
    INFO = 0
    WARNING = 1
    ERROR = 2


_ICONS = {Level.INFO: "mIconInfo.svg", Level.WARNING: "mIconWarning.svg", Level.ERROR: "mIconCritical.svg"}


class Messages(QWidget):
    """`reword` may be replaced, to put each message in the words of the widget around it."""

    def __init__(self) -> None:
        super().__init__()
        self.reword: Callable[[str], str] = str
        self._lines: list[tuple[Level, str]] = []
        self._icon, self._text = QLabel(), label()
        self._text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for part in (self._icon, self._text):
            part.setContentsMargins(0, 3, 0, 0)
        self._view = scrolled(self._text)
        self._view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._all = QToolButton(text="Log", checkable=True, autoRaise=True, toolTip="Show every message")
        self._all.toggled.connect(self._refresh)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self._icon, self._view, self._all):
            layout.addWidget(widget, int(widget is self._view), Qt.AlignmentFlag.AlignTop)
        self.hide()

    def text(self) -> str:
        """What is on show."""
        return self._text.text()

    def log(self) -> str:
        return "\n".join(self.reword(text) for level, text in self._lines if level is not Level.DETAIL)

    def show_lines(self, lines: list[tuple[Level, str]]) -> None:
        if lines != self._lines:
            self._lines = lines
            self._refresh()

    def add(self, text: str, level: Level = Level.INFO) -> None:
        self.show_lines([*self._lines, (level, text)])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _refresh(self) -> None:
        worst = max([Level.INFO, *(level for level, _ in self._lines)])
        brief = [line for line in self._lines if line[0] is worst][-1 if worst is Level.INFO else 0 :]
        shown = self._lines if self._all.isChecked() else brief
        self._text.setText("\n".join(self.reword(text.strip()) for _, text in shown))
        self._icon.setPixmap(QgsApplication.getThemeIcon(_ICONS[worst]).pixmap(self.fontMetrics().height()))
        self._all.setVisible(len(brief) < len(self._lines))
        self.setVisible(bool(self._lines))
        self._fit()

    def _fit(self) -> None:
        # The scroll bar's room is always left out, so that its coming and going cannot change the height.
        taken = 2 * self.fontMetrics().height() + self._all.sizeHint().width() * (not self._all.isHidden())
        needed = self._text.heightForWidth(self.width() - taken - self.fontMetrics().height())
        self._view.setFixedHeight(
            min(max(needed, 0), _MOST_LINES_IN_VIEW * self.fontMetrics().lineSpacing() + 3) + 2
        )
