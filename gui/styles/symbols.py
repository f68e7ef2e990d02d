"""The symbols, labels and map tips that layers and prints are drawn with. Tweet text stays text."""

from __future__ import annotations

from qgis.core import (
    QgsExpression,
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

from ..layers.record import read_record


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


def escaped(expression: str) -> str:
    """A piece of a map tip that shows an expression's value as plain text, and nothing for NULL."""
    text = f"coalesce(to_string({expression}), '')"
    return f"[% replace({text}, array('&', '<', '>'), array('&amp;', '&lt;', '&gt;')) %]"


def tweet_field(layer: QgsVectorLayer, role: str) -> str | None:
    """The field that holds "text", "time" or "user": the one that the run used, else an import's."""
    name = read_record(layer).get("parameters", {}).get(f"{role.upper()}_FIELD")
    return next((field for field in (name, role) if field in layer.fields().names()), None)


def tip(heading: str, body: str, footing: str, subheading: str = "") -> str:
    """A map tip's template from expressions."""
    under = subheading and f"<div><i>{escaped(subheading)}</i></div>"
    return (
        f'<div style="max-width: 300px"><b>{escaped(heading)}</b>{under}'
        f"<div>{escaped(body)}</div><small>{escaped(footing)}</small></div>"
    )


def tweet_tip(layer: QgsVectorLayer, heading: str = "NULL") -> str:
    """The template for a tweet's text, author and time, under the expression `heading`."""
    fields = [tweet_field(layer, role) for role in ("text", "user", "time")]
    text, user, time = (QgsExpression.quotedColumnRef(name) if name else "NULL" for name in fields)
    return tip(heading, text, f"concat({user}, '  ', {time})")
