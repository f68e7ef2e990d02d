"""Colours that let what lies beneath show through."""

from qgis.PyQt.QtGui import QColor


def faded(name: str, alpha: int) -> QColor:
    colour = QColor(name)
    colour.setAlpha(alpha)
    return colour
