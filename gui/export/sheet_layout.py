"""A sheet as a QGIS print layout: A4 landscape, wider when the key needs more columns. Millimetres."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from qgis.core import (
    Qgis,
    QgsFillSymbol,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLayoutItemShape,
    QgsLayoutMeasurement,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsLegendRenderer,
    QgsLegendStyle,
    QgsLineSymbol,
    QgsMapLayer,
    QgsPrintLayout,
    QgsProject,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor

from ...core.maps.plane import distance_text
from ...core.maps.sheet import BADGE_RADIUS, MAP_SIZE, KeyRow, Sheet
from .sheet_layers import LAND, SEA, SheetLayers
from .sheet_text import INK, MUTED, add_label, text_format, width_of

_MARGIN, _PAGE_HEIGHT = 12, 210
_MAP = QRectF(_MARGIN, 31, *MAP_SIZE)
_KEY_LEFT, _KEY_WIDTH, _KEY_ROWS, _ROW_HEIGHT = _MAP.right() + 7, 78, 12, 12.7
_FOOT = 194
_LOCATOR_SIDE = 30
_RULE = "#c5cbd1"


def build_layout(
    project: QgsProject, sheet: Sheet, layers: SheetLayers, basemaps: Sequence[QgsMapLayer], map_credit: str
) -> QgsPrintLayout:
    columns = max(math.ceil(len(sheet.key) / _KEY_ROWS), 1)
    width = (_KEY_LEFT + columns * _KEY_WIDTH if sheet.key else _MAP.right()) + _MARGIN
    layout = QgsPrintLayout(project)
    layout.initializeDefaults()
    layout.undoStack().blockCommands(True)
    layout.pageCollection().page(0).setPageSize(QgsLayoutSize(width, _PAGE_HEIGHT))
    across = width - 2 * _MARGIN

    title_points = max(13, min(22, 22 * 0.97 * across / width_of(sheet.title, 22, bold=True)))
    title = add_label(layout, "Title", sheet.title, QRectF(_MARGIN, 9, across, 11), title_points, bold=True)
    title.setVAlign(Qt.AlignmentFlag.AlignVCenter)
    add_label(layout, "Subtitle", sheet.subtitle, QRectF(_MARGIN, 21, across, 7), 11, MUTED)

    land = [] if sheet.has_locator else layers.land
    drawn = [*layers.results, layers.density, *layers.under, *basemaps, *land]
    main = _add_map(layout, "Map", _MAP, sheet.frame, layers, drawn, SEA if land else LAND)
    layout.setReferenceMap(main)
    if sheet.has_locator:
        _add_locator(layout, sheet, layers, main)
    _add_legend(layout, sheet, layers, main)
    _add_scale_bar(layout, sheet, main)
    _add_key(layout, sheet, columns)

    _add_rule(layout, _MARGIN, _FOOT - 1.5, across)
    credits = " · ".join(filter(None, [sheet.credits, map_credit, "Made with Tweet Atlas and QGIS"]))
    add_label(layout, "Notes", sheet.notes, QRectF(_MARGIN, _FOOT, across, 4), 7, MUTED)
    add_label(layout, "Credits", credits, QRectF(_MARGIN, _FOOT + 3.4, across, 10), 7, MUTED, lines=3)
    layout.undoStack().blockCommands(False)
    return layout


def _add_map(
    layout: QgsPrintLayout,
    name: str,
    box: QRectF,
    frame: np.ndarray,
    layers: SheetLayers,
    drawn: Sequence[QgsMapLayer],
    background: str,
) -> QgsLayoutItemMap:
    item = QgsLayoutItemMap(layout)
    item.setId(name)
    item.attemptSetSceneRect(box)
    item.setCrs(layers.crs)
    item.setLayers(drawn)
    item.setKeepLayerSet(True)
    # The canvas's annotations are the analyst's notes, not part of the map.
    item.setDrawAnnotations(False)
    item.zoomToExtent(QgsRectangle(*frame.ravel()))
    item.setBackgroundColor(QColor(background))
    item.setFrameEnabled(True)
    item.setFrameStrokeColor(QColor(_RULE))
    item.setFrameStrokeWidth(QgsLayoutMeasurement(0.2))
    layout.addLayoutItem(item)
    return item


def _add_locator(layout: QgsPrintLayout, sheet: Sheet, layers: SheetLayers, main: QgsLayoutItemMap) -> None:
    """In the corner that lies farthest from every mark and badge."""
    inner = _MAP.adjusted(2, 2, -2 - _LOCATOR_SIDE, -2 - _LOCATOR_SIDE)
    corners = [inner.topLeft(), inner.topRight(), inner.bottomLeft(), inner.bottomRight()]
    boxes = [QRectF(corner.x(), corner.y(), _LOCATOR_SIDE, _LOCATOR_SIDE) for corner in corners]
    spots = []
    for mark in sheet.marks:
        x, y = (mark.entry.position - sheet.frame[0]) * _MAP.width() / sheet.width
        spots += [(_MAP.left() + x + dx, _MAP.bottom() - y - dy) for dx, dy in ((0, 0), mark.offset)]

    def clearance(box: QRectF) -> float:
        gaps = (max(abs(x - box.center().x()), abs(y - box.center().y())) for x, y in spots)
        return min([*gaps, _LOCATOR_SIDE])

    box = max(boxes, key=clearance)
    if clearance(box) < _LOCATOR_SIDE / 2 + BADGE_RADIUS:
        return
    locator = _add_map(layout, "Locator", box, sheet.outline_frame, layers, layers.land, SEA)
    locator.overview().setLinkedMap(main)
    outline = {"color": "#d7263d", "outline_color": "#d7263d", "outline_width": "1", "joinstyle": "miter"}
    locator.overview().setFrameSymbol(QgsFillSymbol.createSimple(outline))


def _add_legend(layout: QgsPrintLayout, sheet: Sheet, layers: SheetLayers, main: QgsLayoutItemMap) -> None:
    legend = QgsLayoutItemLegend(layout)
    legend.setId("Legend")
    legend.setLinkedMap(main)
    legend.setAutoUpdateModel(False)
    root = legend.model().rootGroup()
    root.clear()
    QgsLegendRenderer.setNodeLegendStyle(root.addLayer(layers.density), QgsLegendStyle.Style.Hidden)
    for layer in (*layers.under, *layers.results):
        root.addLayer(layer)
    legend.setTitle(f"{sheet.density_unit} per {distance_text(sheet.density.size)} cell")
    for part in (QgsLegendStyle.Style.Title, QgsLegendStyle.Style.SymbolLabel):
        legend.rstyle(part).setTextFormat(text_format(7.5, MUTED))
    legend.rstyle(QgsLegendStyle.Style.Title).setMargin(QgsLegendStyle.Side.Bottom, 0.6)
    legend.rstyle(QgsLegendStyle.Style.SymbolLabel).setMargin(QgsLegendStyle.Side.Left, 1.2)
    legend.setSplitLayer(True)
    legend.setColumnCount(len(layers.density.renderer().ranges()) + len(layers.under) + len(layers.results))
    legend.setColumnSpace(2.5)
    legend.setBoxSpace(0)
    legend.setSymbolWidth(4)
    legend.setSymbolHeight(4)
    legend.setBackgroundEnabled(False)
    layout.addLayoutItem(legend)
    legend.attemptMove(QgsLayoutPoint(_MAP.left(), _MAP.bottom() + 3))


def _add_scale_bar(layout: QgsPrintLayout, sheet: Sheet, main: QgsLayoutItemMap) -> None:
    rounds = (digit * 10**power for power in range(2, 8) for digit in (1, 2, 5))
    metres = max(length for length in rounds if length <= sheet.width / 5)
    bar = QgsLayoutItemScaleBar(layout)
    bar.setId("Scale bar")
    bar.setStyle("Line Ticks Up")
    bar.setLinkedMap(main)
    if sheet.plane.is_world:
        # QGIS would measure along the map's edge, which here is off the Earth.
        stretch = sheet.plane.units_per_metre()
        bar.setUnits(Qgis.DistanceUnit.Unknown)
        bar.setMapUnitsPerScaleBarUnit(1000 * stretch)
        bar.setUnitsPerSegment(metres * stretch)
        bar.setUnitLabel("km at the equator")
    else:
        in_km = metres >= 1000
        bar.setUnits(Qgis.DistanceUnit.Kilometers if in_km else Qgis.DistanceUnit.Meters)
        bar.setUnitsPerSegment(metres / 1000 if in_km else metres)
        bar.setUnitLabel("km" if in_km else "m")
    bar.setNumberOfSegments(1)
    bar.setNumberOfSegmentsLeft(0)
    bar.setHeight(1.5)
    bar.setLabelBarSpace(1)
    bar.setBoxContentSpace(0)
    bar.setTextFormat(text_format(7.5, MUTED))
    line = QgsLineSymbol.createSimple({"color": INK, "width": "0.25"})
    bar.setLineSymbol(line.clone())
    bar.setDivisionLineSymbol(line)
    layout.addLayoutItem(bar)
    bar.resizeToMinimumWidth()
    bar.attemptMove(QgsLayoutPoint(_MAP.right() - bar.rect().width(), _MAP.bottom() + 4.5))


def _add_key(layout: QgsPrintLayout, sheet: Sheet, columns: int) -> None:
    if not sheet.key:
        return
    _add_rule(layout, _KEY_LEFT, _MAP.top(), columns * _KEY_WIDTH)
    heading = QRectF(_KEY_LEFT, _MAP.top() + 1.5, _KEY_WIDTH, 4)
    add_label(layout, "Key heading", sheet.key_heading.upper(), heading, 7.5, MUTED, bold=True)
    rows = math.ceil(len(sheet.key) / columns)
    for place, row in enumerate(sheet.key):
        left, top = _KEY_LEFT + place // rows * _KEY_WIDTH, _MAP.top() + 7.5 + place % rows * _ROW_HEIGHT
        _add_key_row(layout, row, left, top)


def _add_key_row(layout: QgsPrintLayout, row: KeyRow, left: float, top: float) -> None:
    name = f"Key {row.number}"
    disc = QRectF(left, top, 2 * BADGE_RADIUS, 2 * BADGE_RADIUS)
    _add_shape(layout, f"{name} badge", QgsLayoutItemShape.Shape.Ellipse, disc, row.colour)
    points = 8.5 if row.number < 100 else 6.5
    number = add_label(
        layout, f"{name} number", str(row.number), disc.adjusted(-2, 0, 2, 0), points, "white", bold=True
    )
    number.setHAlign(Qt.AlignmentFlag.AlignHCenter)
    number.setVAlign(Qt.AlignmentFlag.AlignVCenter)
    left, across = left + 7.3, _KEY_WIDTH - 8
    points = max(8, min(9.5, 9.5 * 0.97 * across / max(width_of(row.label, 9.5, bold=True), 1)))
    add_label(layout, f"{name} label", row.label, QRectF(left, top + 0.4, across, 4.4), points, bold=True)
    for line, text in enumerate(filter(None, row.lines)):
        while ", " in text and width_of(text, 7.5) > 0.98 * across:
            text = text.rpartition(", ")[0]
        box = QRectF(left, top + 4.5 + 3.2 * line, across, 3.4)
        add_label(layout, f"{name} line {line + 1}", text, box, 7.5, MUTED)


def _add_rule(layout: QgsPrintLayout, left: float, top: float, width: float) -> None:
    _add_shape(layout, "Rule", QgsLayoutItemShape.Shape.Rectangle, QRectF(left, top, width, 0.2), _RULE)


def _add_shape(
    layout: QgsPrintLayout, name: str, kind: QgsLayoutItemShape.Shape, box: QRectF, colour: str
) -> None:
    shape = QgsLayoutItemShape(layout)
    shape.setId(name)
    shape.setShapeType(kind)
    shape.setSymbol(QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"}))
    layout.addLayoutItem(shape)
    shape.attemptSetSceneRect(box)
