"""The type of a printed map: one font, and labels that fit their box and are never evaluated."""

from __future__ import annotations

import re
from functools import cache

from qgis.core import QgsLayout, QgsLayoutItemLabel, QgsTextFormat
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFont, QFontInfo, QFontMetricsF

INK, MUTED = "#1c2530", "#566270"

_FAMILIES = ("Segoe UI", "Helvetica Neue", "Arial", "Liberation Sans", "Noto Sans", "DejaVu Sans")
_MM_PER_POINT = 25.4 / 72
_MEASURING_PIXELS = 200
# A layout label runs [% expressions %] and fills in $CURRENT_DATE.
_STARTS_CODE = re.compile(r"\[(?=%)|\$(?=CURRENT_DATE)")


def text_format(points: float, colour: str = INK, bold: bool = False) -> QgsTextFormat:
    text = QgsTextFormat()
    text.setFont(_font(bold))
    text.setForcedBold(bold)
    text.setSize(points)
    text.setColor(QColor(colour))
    return text


def width_of(text: str, points: float, bold: bool = False) -> float:
    """In millimetres."""
    return _metrics(bold).horizontalAdvance(text) * points * _MM_PER_POINT / _MEASURING_PIXELS


def unprintable(text: str) -> str:
    """The characters of `text` that no font on this computer has."""
    metrics = _metrics(bold=False)
    return "".join(
        sorted(sign for sign in set(text) if sign.isprintable() and not metrics.inFontUcs4(ord(sign)))
    )


def add_label(
    layout: QgsLayout,
    name: str,
    text: str,
    box: QRectF,
    points: float,
    colour: str = INK,
    bold: bool = False,
    lines: int = 1,
) -> QgsLayoutItemLabel:
    """A label that shows `text` to the letter, or its start if it is longer than so many lines."""
    room = box.width() * (lines - 0.15 * (lines - 1)) * 0.98 / (points * _MM_PER_POINT) * _MEASURING_PIXELS
    fitted = _metrics(bold).elidedText(text, Qt.TextElideMode.ElideRight, room)
    label = QgsLayoutItemLabel(layout)
    label.setId(name)
    label.setText(_STARTS_CODE.sub(r"[%'\g<0>'%]", fitted))
    label.setTextFormat(text_format(points, colour, bold))
    label.setHAlign(Qt.AlignmentFlag.AlignLeft)
    label.setMargin(0)
    layout.addLayoutItem(label)
    label.attemptSetSceneRect(box)
    return label


@cache
def _family() -> str:
    return next((name for name in _FAMILIES if QFontInfo(QFont(name)).family() == name), QFont().family())


def _font(bold: bool) -> QFont:
    font = QFont(_family())
    font.setBold(bold)
    return font


def _metrics(bold: bool) -> QFontMetricsF:
    font = _font(bold)
    font.setPixelSize(_MEASURING_PIXELS)
    return QFontMetricsF(font)
