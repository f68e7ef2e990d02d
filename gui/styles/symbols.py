"""The pieces that result layers and printed maps are drawn with."""

from __future__ import annotations

from qgis.core import (
    QgsFeatureRequest,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor


def faded(name: str, alpha: int) -> QColor:
    colour = QColor(name)
    colour.setAlpha(alpha)
    return colour


def dot(colour: str, size: float, alpha: int = 255, shape: str = "circle") -> QgsMarkerSymbol:
    symbol = QgsMarkerSymbol.createSimple({"name": shape, "size": str(size), "outline_style": "no"})
    symbol.setColor(faded(colour, alpha))
    return symbol


def outline(marker: QgsMarkerSymbol, colour: str, width: float) -> None:
    shape = marker.symbolLayer(0)
    shape.setStrokeStyle(Qt.PenStyle.SolidLine)
    shape.setStrokeColor(QColor(colour))
    shape.setStrokeWidth(width)


def draw_in_order(layer: QgsVectorLayer, symbol: QgsSymbol, field: str, ascending: bool = True) -> None:
    renderer = QgsSingleSymbolRenderer(symbol)
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([QgsFeatureRequest.OrderByClause(field, ascending)]))
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)


def label_with(layer: QgsVectorLayer, settings: QgsPalLayerSettings) -> None:
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)
