"""The layers of a printed map. They hold cells and marks, never tweets, and live inside the project."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsGraduatedSymbolRenderer,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProject,
    QgsProperty,
    QgsRendererRange,
    QgsSimpleLineCallout,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextBackgroundSettings,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSizeF
from qgis.PyQt.QtGui import QColor

from ...core.maps.plane import Cells
from ...core.maps.sheet import BADGE_RADIUS, Sheet, hexagons
from ...core.maps.world import Areas
from ..layers.columns import INTEGER, REAL, TEXT, Column, fields_of
from ..layers.file_sink import FileSink, open_bare
from ..layers.geopackage import Table
from ..layers.sink import as_geometries
from ..styles.symbols import draw_in_order, faded, label_with
from .sheet_text import INK, text_format

LAND, SEA = "#faf9f5", "#e1eaf0"

_ACTIVITY_COLOUR, _OPACITIES = "#33475b", (0.08, 0.14, 0.22, 0.33, 0.48)
_LOCAL_COLOURS = ("#fbd9a5", "#f9bb68", "#f39425", "#dd6b0a", "#a84400")
_MOST_STATES_NAMED = 72


class SheetLayers:
    """Each is a file attached to the project, which is saved with it. None is added to the project yet."""

    def __init__(self, project: QgsProject, sheet: Sheet, has_basemap: bool) -> None:
        self._project, self._frame = project, sheet.frame
        self.crs = QgsCoordinateReferenceSystem.fromProj(sheet.plane.crs)
        self.results = [self._marks(sheet)] if sheet.marks else []
        if len(sheet.unnumbered):
            self.results.append(self._unnumbered(sheet.unnumbered))
        # Over a basemap, the streets must show through.
        greys = [_fill(_ACTIVITY_COLOUR, opacity * (0.7 if has_basemap else 1)) for opacity in _OPACITIES]
        if sheet.local is None:
            self.density, self.under = self._density("Activity", sheet.density, greys), []
        else:
            oranges = [_fill(colour, 0.7 if has_basemap else 1) for colour in _LOCAL_COLOURS]
            self.density = self._density("Local tweets", sheet.local, oranges)
            self.under = [_drawn_with(self._cells("Other tweets", sheet.density), greys[1])]
        self.land = self._land(sheet)

    def all(self) -> list[QgsVectorLayer]:
        return [*self.results, self.density, *self.under, *self.land]

    def _marks(self, sheet: Sheet) -> QgsVectorLayer:
        marks = sheet.marks
        columns = [
            Column("number", INTEGER, [mark.entry.number for mark in marks]),
            Column("label", TEXT, [mark.entry.label for mark in marks]),
            Column("colour", TEXT, [mark.entry.colour for mark in marks]),
            Column("diameter_mm", REAL, [2 * mark.radius for mark in marks]),
            Column("right_mm", REAL, [mark.offset[0] for mark in marks]),
            Column("down_mm", REAL, [-mark.offset[1] for mark in marks]),
        ]
        name = f"{sheet.noun.capitalize()}, sized by its tweets"
        layer = self._layer(name, shapely.points([mark.entry.position for mark in marks]), columns)
        # A hollow circle leaves the local tweets under it in view.
        alpha, outline = (190, "white") if sheet.local is None else (0, marks[0].entry.colour)
        symbol = QgsMarkerSymbol.createSimple({"size": "4", "outline_width": "0.3", "outline_color": outline})
        circle = symbol.symbolLayer(0)
        circle.setColor(faded(marks[0].entry.colour, alpha))
        for key, expression in (
            (QgsSymbolLayer.Property.Size, "coalesce(diameter_mm, 4)"),
            (QgsSymbolLayer.Property.FillColor, f"set_color_part(colour, 'alpha', {alpha})"),
        ):
            circle.setDataDefinedProperty(key, QgsProperty.fromExpression(expression))
        draw_in_order(layer, symbol, "diameter_mm", ascending=False)
        label_with(layer, _badges())
        return layer

    def _unnumbered(self, positions: np.ndarray) -> QgsVectorLayer:
        layer = self._layer("Other event", shapely.points(positions))
        dot = {"size": "1.1", "color": "white", "outline_color": INK, "outline_width": "0.18"}
        # Place names keep clear of the dots.
        obstacles = QgsPalLayerSettings()
        obstacles.drawLabels = False
        label_with(layer, obstacles)
        return _drawn_with(layer, QgsMarkerSymbol.createSimple(dot))

    def _cells(self, name: str, cells: Cells) -> QgsVectorLayer:
        shapes = hexagons(cells, self._frame)
        seen = ~shapely.is_empty(shapes)
        return self._layer(name, shapes[seen], [Column("count", INTEGER, cells.count[seen])])

    def _density(self, name: str, cells: Cells, fills: list[QgsFillSymbol]) -> QgsVectorLayer:
        layer, starts = self._cells(name, cells), cells.class_starts()
        ranges = []
        for place, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
            fill = fills[round(place * (len(fills) - 1) / max(len(starts) - 1, 3))]
            label = f"{start:,}" + ("+" if end is None else f"–{end - 1:,}" * (end > start + 1))
            ranges.append(QgsRendererRange(start - 0.5, (end or 2**31) - 0.5, fill.clone(), label))
        layer.setRenderer(QgsGraduatedSymbolRenderer("count", ranges))
        return layer

    def _land(self, sheet: Sheet) -> list[QgsVectorLayer]:
        borders = self._areas("Countries", sheet.countries, {"style": "no", "outline_color": "#aeb4b8"})
        state_line = LAND if sheet.plane.is_world else "#d3d3cc"
        states = self._areas("States", sheet.states, {"color": LAND, "outline_color": state_line})
        in_view = shapely.intersects(sheet.states.shapes, shapely.box(*sheet.outline_frame.ravel())).sum()
        if not sheet.plane.is_world:
            label_with(
                states if in_view <= _MOST_STATES_NAMED and not sheet.has_locator else borders,
                _place_names(sheet),
            )
        return [borders, states]

    def _areas(self, name: str, areas: Areas, style: dict[str, str]) -> QgsVectorLayer:
        layer = self._layer(
            name, areas.shapes, [Column("name", TEXT, areas.names)], Qgis.WkbType.MultiPolygon
        )
        return _drawn_with(layer, QgsFillSymbol.createSimple({"outline_width": "0.15", **style}))

    def _layer(
        self, name: str, shapes: np.ndarray, columns: Sequence[Column] = (), kind: Qgis.WkbType | None = None
    ) -> QgsVectorLayer:
        columns = columns or [Column("count", INTEGER, [1] * len(shapes))]
        geometries = as_geometries(shapes)
        kind = kind or (geometries[0].wkbType() if geometries else Qgis.WkbType.Polygon)
        path = Path(self._project.createAttachedFile("map.gpkg"))
        sink = FileSink(Table(path, "map"), fields_of(columns), kind, self.crs)
        sink.add([column.values for column in columns], geometries)
        sink.close()
        layer = open_bare(str(path), name)
        layer.setCrs(self.crs)
        return layer


def _fill(colour: str, opacity: float = 1) -> QgsFillSymbol:
    symbol = QgsFillSymbol.createSimple({"outline_style": "no"})
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    symbol.setColor(tint)
    return symbol


def _drawn_with(layer: QgsVectorLayer, symbol: QgsSymbol) -> QgsVectorLayer:
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    return layer


def _badges() -> QgsPalLayerSettings:
    disc = QgsTextBackgroundSettings()
    disc.setEnabled(True)
    disc.setType(QgsTextBackgroundSettings.ShapeType.ShapeCircle)
    disc.setSizeType(QgsTextBackgroundSettings.SizeType.SizeFixed)
    disc.setSize(QSizeF(2 * BADGE_RADIUS, 2 * BADGE_RADIUS))
    disc.setStrokeColor(QColor("white"))
    disc.setStrokeWidth(0.25)
    text = text_format(8.5, "white", bold=True)
    text.setBackground(disc)
    leader = QgsSimpleLineCallout()
    leader.setEnabled(True)
    leader.setLabelAnchorPoint(QgsSimpleLineCallout.LabelAnchorPoint.LabelCentroid)
    leader.setLineSymbol(QgsLineSymbol.createSimple({"color": INK, "width": "0.18", "capstyle": "round"}))
    settings = QgsPalLayerSettings()
    settings.fieldName, settings.placement, settings.priority = "number", Qgis.LabelPlacement.OverPoint, 10
    settings.zIndex = 1
    settings.setFormat(text)
    settings.setCallout(leader)
    settings.placementSettings().setOverlapHandling(Qgis.LabelOverlapHandling.AllowOverlapIfRequired)
    properties = settings.dataDefinedProperties()
    properties.setProperty(
        QgsPalLayerSettings.Property.OffsetXY, QgsProperty.fromExpression("array(right_mm, down_mm)")
    )
    properties.setProperty(QgsPalLayerSettings.Property.ShapeFillColor, QgsProperty.fromField("colour"))
    return settings


def _place_names(sheet: Sheet) -> QgsPalLayerSettings:
    settings = QgsPalLayerSettings()
    settings.fieldName, settings.placement, settings.priority = "name", Qgis.LabelPlacement.Horizontal, 1
    settings.fitInPolygonOnly = True
    settings.setFormat(text_format(5 if sheet.has_locator else 6.5, "#69727b"))
    settings.obstacleSettings().setIsObstacle(False)
    return settings
