"""The layers of a printed map. They hold cells and marks, never tweets, and live inside the project."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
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

from ...core.maps.basemap import Basemap
from ...core.maps.labels import Label
from ...core.maps.plane import Cells
from ...core.maps.sheet import BADGE_RADIUS, Sheet, hexagons
from ...core.maps.themes import NAME_COLOUR, PIXELS_PER_MM, REGION_COLOUR, THEMES
from ..layers.geopackage import DatabaseTable
from ..layers.writing.columns import INTEGER, REAL, TEXT, Column, fields_of
from ..layers.writing.sinks import FileSink, as_geometries, open_bare
from ..styles.basemap import name_labels, style_themes
from ..styles.symbols import dot, draw_in_order, faded, label_with
from .sheet_text import INK, text_format

_ACTIVITY_COLOUR, _OPACITIES = "#33475b", (0.07, 0.13, 0.2, 0.3, 0.44)
_LOCAL_COLOURS = ("#fbd9a5", "#f9bb68", "#f39425", "#dd6b0a", "#a84400")
_AREA_ALPHA = 18
_POLYGONS, _LINES = Qgis.WkbType.MultiPolygon, Qgis.WkbType.MultiLineString


class SheetLayers:
    """Each is a file attached to the project, which is saved with it. None is added to the project yet."""

    def __init__(self, project: QgsProject, sheet: Sheet, has_basemap: bool, with_names: bool) -> None:
        self._project, self._frame = project, sheet.frame
        self.crs = QgsCoordinateReferenceSystem.fromProj(sheet.plane.crs)
        self.marks = [self._marks(sheet)] if sheet.marks else []
        # The legend explains only what the map has.
        self.explained = self.marks * any(mark.radius for mark in sheet.marks)
        self.results = []
        if len(sheet.unnumbered):
            self.results.append(self._unnumbered(sheet.unnumbered))
        if sheet.areas:
            self.results.append(self._areas(sheet))
        if len(sheet.regions):
            border = QgsLineSymbol.createSimple({"color": REGION_COLOUR, "width": "0.22"})
            self.results.append(
                _drawn_with(self._layer("Region's border", sheet.regions, kind=_LINES), border)
            )
        # Streets must show through the cells, and large cells must not hide the map.
        is_coarse = sheet.density.size > sheet.width / 30
        greys = [
            _fill(_ACTIVITY_COLOUR, opacity * (0.6 if has_basemap or is_coarse else 1))
            for opacity in _OPACITIES
        ]
        if sheet.local is None:
            self.density, self.under = self._density("Activity", sheet.density, greys), []
        else:
            oranges = [_fill(colour, 0.7 if has_basemap else 1) for colour in _LOCAL_COLOURS]
            self.density = self._density("Local tweets", sheet.local, oranges)
            self.under = [_drawn_with(self._cells("Other tweets", sheet.density), greys[1])]
        self.names = self._names("Place names", sheet.labels) if with_names else []
        self.land = self._themes("Basemap", sheet.basemap)
        self.locator = []
        if sheet.locator is not None:
            around = sheet.locator.basemap
            middle = np.array([[*around.frame.mean(axis=0), 3 * around.metres_per_pixel]])
            towns = replace(around, names=[name for name in around.names if name.kind != "area"])
            self.locator += self._names("Locator's names", towns.labels(middle, most=3), 0.72)
            self.locator += self._themes("Locator", around)

    def all(self) -> list[QgsVectorLayer]:
        return [*self.marks, *self.results, *self.names, self.density, *self.under, *self.land, *self.locator]

    def _marks(self, sheet: Sheet) -> QgsVectorLayer:
        marks = sheet.marks
        columns = [
            Column("number", INTEGER, [mark.entry.number for mark in marks]),
            Column("label", TEXT, [mark.entry.label for mark in marks]),
            Column("colour", TEXT, [mark.entry.colour for mark in marks]),
            Column("relayed", INTEGER, [int(mark.entry.relayed) for mark in marks]),
            Column("diameter_mm", REAL, [2 * mark.radius for mark in marks]),
            Column("right_mm", REAL, [mark.offset[0] for mark in marks]),
            Column("down_mm", REAL, [-mark.offset[1] for mark in marks]),
        ]
        name = f"{sheet.noun.capitalize()}, sized by its tweets"
        layer = self._layer(name, shapely.points([mark.position for mark in marks]), columns)
        # A hollow circle leaves the local tweets under it in view.
        alpha, outline = (190, "white") if sheet.local is None else (0, marks[0].entry.colour)
        symbol = QgsMarkerSymbol.createSimple({"size": "4", "outline_width": "0.3", "outline_color": outline})
        circle = symbol.symbolLayer(0)
        circle.setColor(faded(marks[0].entry.colour, alpha))
        for key, expression in (
            (QgsSymbolLayer.Property.Size, "coalesce(diameter_mm, 4)"),
            (QgsSymbolLayer.Property.FillColor, f"set_color_part(colour, 'alpha', if(relayed, 0, {alpha}))"),
            (QgsSymbolLayer.Property.StrokeColor, f"if(relayed, colour, '{outline}')"),
            (QgsSymbolLayer.Property.LayerEnabled, "coalesce(diameter_mm, 4) > 0"),
        ):
            circle.setDataDefinedProperty(key, QgsProperty.fromExpression(expression))
        draw_in_order(layer, symbol, "diameter_mm", ascending=False)
        label_with(layer, _badges())
        return layer

    def _areas(self, sheet: Sheet) -> QgsVectorLayer:
        """Faint, and the largest lowest, so that the events inside show. Dashed, or blue would be a lake."""
        entries, shapes = zip(*sheet.areas, strict=True)
        columns = [
            Column("number", INTEGER, [entry.number for entry in entries]),
            Column("colour", TEXT, [entry.colour for entry in entries]),
        ]
        layer = self._layer("Wide event", np.array(shapes), columns, _POLYGONS)
        symbol = QgsFillSymbol.createSimple(
            {
                "outline_color": entries[0].colour,
                "outline_width": "0.45",
                "outline_style": "dash",
                "joinstyle": "round",
            }
        )
        symbol.setColor(faded(entries[0].colour, _AREA_ALPHA))
        # Many areas over one spot must not add up to a blot.
        alpha = round(_AREA_ALPHA / max(len(entries) / 2, 1) ** 0.6)
        for key, expression in (
            (QgsSymbolLayer.Property.FillColor, f"set_color_part(colour, 'alpha', {alpha})"),
            (QgsSymbolLayer.Property.StrokeColor, "colour"),
        ):
            symbol.symbolLayer(0).setDataDefinedProperty(key, QgsProperty.fromExpression(expression))
        return _drawn_with(layer, symbol)

    def _unnumbered(self, positions: np.ndarray) -> QgsVectorLayer:
        layer = self._layer("Other event", shapely.points(positions))
        ring = {"size": "1.0", "color": "white", "outline_color": INK, "outline_width": "0.18"}
        return _drawn_with(layer, QgsMarkerSymbol.createSimple(ring))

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

    def _themes(self, title: str, basemap: Basemap) -> list[QgsVectorLayer]:
        layers = []
        for part, kind in (("lines", _LINES), ("areas", _POLYGONS)):
            names = [name for name in basemap.shapes if bool(THEMES[name].fill) == (kind == _POLYGONS)]
            themes = [name for name in names for _ in basemap.shapes[name]]
            if themes:
                shapes = np.concatenate([basemap.shapes[name] for name in names])
                layers.append(self._layer(f"{title} {part}", shapes, [Column("theme", TEXT, themes)], kind))
                style_themes(layers[-1], {name: THEMES[name] for name in names})
        return layers

    def _names(self, title: str, labels: list[Label], shrink: float = 1) -> list[QgsVectorLayer]:
        if not labels:
            return []
        right, up = np.array([label.side * label.gap for label in labels]).T / PIXELS_PER_MM
        columns = [
            Column("name", TEXT, [label.text for label in labels]),
            Column("kind", TEXT, ["town" if shrink < 1 else label.kind for label in labels]),
            Column("points", REAL, [label.points * shrink for label in labels]),
            Column("dot_mm", REAL, [0.7 * shrink * label.has_dot for label in labels]),
            Column("quadrant", INTEGER, [int(4 + label.side[0] - 3 * label.side[1]) for label in labels]),
            Column("right_mm", REAL, right),
            Column("down_mm", REAL, -up),
        ]
        layer = self._layer(title, shapely.points([label.position for label in labels]), columns)
        symbol = dot(NAME_COLOUR, 0.7)
        symbol.setDataDefinedSize(QgsProperty.fromField("dot_mm"))
        settings = _placed_by_fields(name_labels(text_format(7)))
        quadrant = QgsProperty.fromField("quadrant")
        settings.dataDefinedProperties().setProperty(QgsPalLayerSettings.Property.OffsetQuad, quadrant)
        label_with(layer, settings)
        return [_drawn_with(layer, symbol)]

    def _layer(
        self, name: str, shapes: np.ndarray, columns: Sequence[Column] = (), kind: Qgis.WkbType | None = None
    ) -> QgsVectorLayer:
        columns = columns or [Column("count", INTEGER, [1] * len(shapes))]
        geometries = as_geometries(shapes)
        kind = kind or (geometries[0].wkbType() if geometries else Qgis.WkbType.Polygon)
        path = Path(self._project.createAttachedFile("map.gpkg"))
        sink = FileSink(DatabaseTable(path, "map"), fields_of(columns), kind, self.crs)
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
    settings.fieldName, settings.priority = "number", 10
    settings.zIndex = 1
    settings.setFormat(text)
    settings.setCallout(leader)
    fill = QgsProperty.fromField("colour")
    settings.dataDefinedProperties().setProperty(QgsPalLayerSettings.Property.ShapeFillColor, fill)
    return _placed_by_fields(settings)


def _placed_by_fields(settings: QgsPalLayerSettings) -> QgsPalLayerSettings:
    """At `right_mm` and `down_mm` from the point, whatever else is there."""
    settings.placement = Qgis.LabelPlacement.OverPoint
    settings.placementSettings().setOverlapHandling(Qgis.LabelOverlapHandling.AllowOverlapIfRequired)
    offset = QgsProperty.fromExpression("array(right_mm, down_mm)")
    settings.dataDefinedProperties().setProperty(QgsPalLayerSettings.Property.OffsetXY, offset)
    return settings
