"""The dock's look, and the small pieces that its pages are built from."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path

from qgis.core import QgsApplication
from qgis.gui import QgsCollapsibleGroupBoxBasic, QgsScrollArea
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSplitter,
    QToolButton,
    QWidget,
)

from ...core.reports.palette import ACCENT_COLOUR

Action = Callable[[], object]

# A translucent tint reads in light and dark themes alike.
NOTICE_STYLE = "background: rgba(240, 170, 30, 50); border-radius: 4px"


def style_sheet(widget: QWidget) -> str:
    """The looks of labels and buttons, to suit the theme that `widget` is drawn in."""
    widget.ensurePolished()
    dark = widget.palette().windowText().color().lightness() > 128
    return f"""
        QLabel[look="hint"] {{ color: {"#a0a6ad" if dark else "#59616a"} }}
        QLabel[look="notice"] {{ {NOTICE_STYLE}; padding: 8px }}
        QPushButton[look="main"] {{
            background: {ACCENT_COLOUR}; color: white; font-weight: bold;
            border: 1px solid transparent; border-radius: 4px; padding: 4px 14px
        }}
        QPushButton[look="main"]:hover, QPushButton[look="main"]:focus {{ background: #22669c }}
        QPushButton[look="main"]:disabled {{ background: rgba(128, 128, 128, 70); color: #888 }}
    """


def label(text: str = "", look: str = "") -> QLabel:
    """Wrapped plain text. `look` is "title", "hint" or "notice"."""
    widget = QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    widget.setProperty("look", look)
    # Without this, one long word or path would widen the dock.
    widget.setMinimumWidth(1)
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * {"title": 1.1, "hint": 0.9}.get(look, 1))
    font.setBold(look == "title")
    widget.setFont(font)
    return widget


def link_label(on_link: Callable[[str], object]) -> QLabel:
    """A line of hints with links. Whatever is put in it must be escaped."""
    widget = label(look="hint")
    widget.setTextFormat(Qt.TextFormat.RichText)
    widget.setTextInteractionFlags(
        Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
    )
    widget.linkActivated.connect(on_link)
    return widget


def button(text: str, action: Action, main: bool = False) -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("look", "main" if main else "")
    widget.clicked.connect(lambda: action())
    return widget


def restyle(widget: QWidget, look: str) -> None:
    widget.setProperty("look", look)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


def tool(icon: str, tip: str, text: str = "", checkable: bool = False) -> QToolButton:
    widget = QToolButton(text=text or tip, toolTip=tip, autoRaise=True, checkable=checkable)
    widget.setIcon(QgsApplication.getThemeIcon(icon))
    if text:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return widget


def add_menu(widget: QToolButton, actions: Mapping[str, Action]) -> QToolButton:
    menu = QMenu(widget)
    for text, action in actions.items():
        menu.addAction(text).triggered.connect(lambda _=False, action=action: action())
    widget.setMenu(menu)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def shrinking(box: QComboBox) -> QComboBox:
    """A combo box whose longest entry does not set the dock's width."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(8)
    return box


def row(*parts: QWidget | QLayout | None, stretch: int | None = None) -> QBoxLayout:
    """Side by side. None is empty space; `stretch` is the position of the part that grows."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, stretch)


def column(*parts: QWidget | QLayout | None, stretch: int | None = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, stretch)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def halves(upper: QWidget, lower: QWidget, upper_share: float) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
    for half in (upper, lower):
        splitter.addWidget(half)
    splitter.setSizes([round(2000 * share) for share in (upper_share, 1 - upper_share)])
    return splitter


def folded(title: str, layout: QLayout) -> QWidget:
    box = QgsCollapsibleGroupBoxBasic(title)
    layout.setContentsMargins(6, 6, 6, 6)
    box.setLayout(layout)
    box.setCollapsed(True)
    return box


def scrolled(widget: QWidget) -> QgsScrollArea:
    area = QgsScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setWidget(widget)
    area.viewport().setAutoFillBackground(False)
    widget.setAutoFillBackground(False)
    return area


def open_on_desktop(path: Path | None) -> bool:
    return path is not None and path.exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))


def _box(direction: QBoxLayout.Direction, parts: tuple, stretch: int | None) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(0, 0, 0, 0)
    for position, part in enumerate(parts):
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(position == stretch))
        else:
            layout.addWidget(part, int(position == stretch))
    return layout
