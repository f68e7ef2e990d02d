"""How the offline basemap's layers look, in the map canvas and in a print layout."""

from __future__ import annotations

from collections.abc import Mapping

from qgis.core import (
    QgsFillSymbol,
    QgsLineSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRuleBasedRenderer,
    QgsTextFormat,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core.maps.themes import LAND, NAME_COLOUR, PIXELS_PER_MM, ThemeStyle

# The scale denominator of a map with one metre to a pixel.
SCALE_OF_METRE = 1000 * PIXELS_PER_MM


def style_themes(layer: QgsVectorLayer, themes: Mapping[str, ThemeStyle], follow_scale: bool = False) -> None:
    """By the field `theme`. With `follow_scale`, a shape shows up to the scale in its field `widest`."""
    root = QgsRuleBasedRenderer.Rule(None)
    for level, (name, style) in enumerate(themes.items()):
        stroke = {
            "outline_color": style.stroke,
            "outline_width": str(style.width_mm),
            "outline_style": "dash" if style.dashed else "solid" if style.stroke else "no",
            "joinstyle": "round",
        }
        symbol = (
            QgsFillSymbol.createSimple({"color": style.fill, **stroke})
            if style.fill
            else QgsLineSymbol.createSimple(stroke)
        )
        symbol.symbolLayer(0).setRenderingPass(level)
        rule = QgsRuleBasedRenderer.Rule(symbol, filterExp=f"theme = '{name}'", label=name.capitalize())
        if follow_scale:
            rule.setFilterExpression(f"{rule.filterExpression()} AND widest >= @map_scale")
            rule.setMaximumScale(style.closest * SCALE_OF_METRE)
        root.appendChild(rule)
    layer.setRenderer(QgsRuleBasedRenderer(root))


def name_labels(text: QgsTextFormat) -> QgsPalLayerSettings:
    """For the fields `name`, `kind` and `points`."""
    text.setColor(QColor(NAME_COLOUR))
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.5)
    text.buffer().setColor(QColor(LAND))
    text.buffer().setOpacity(0.85)
    labels = QgsPalLayerSettings()
    labels.fieldName, labels.priority = "name", 1
    labels.setFormat(text)
    labels.obstacleSettings().setIsObstacle(False)
    for key, expression in (
        (QgsPalLayerSettings.Property.Size, "points"),
        (QgsPalLayerSettings.Property.Bold, "kind = 'city'"),
        (QgsPalLayerSettings.Property.Italic, "kind = 'district'"),
        (QgsPalLayerSettings.Property.FontLetterSpacing, "if(kind = 'area', 0.25, 0)"),
        (QgsPalLayerSettings.Property.Color, f"if(kind = 'area', '#7d7585', '{NAME_COLOUR}')"),
    ):
        labels.dataDefinedProperties().setProperty(key, QgsProperty.fromExpression(expression))
    return labels
