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
    QgsMapClippingRegion,
    QgsMapLayer,
    QgsPrintLayout,
    QgsProject,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor

from ...core.maps.clock import without_weekdays
from ...core.maps.sheet import BADGE_RADIUS, LOCATOR_SIDE, MAP_SIZE, KeyRow, Locator, Sheet
from .sheet_layers import SheetLayers
from .sheet_text import INK, MUTED, add_label, text_format, width_of

_MARGIN, _PAGE_HEIGHT = 12, 210
_MAP = QRectF(_MARGIN, 31, *MAP_SIZE)
_KEY_LEFT, _KEY_WIDTH, _KEY_ROWS, _ROW_HEIGHT = _MAP.right() + 7, 78, 12, 12.7
_FOOT = 194
_RULE = "#c5cbd1"


def build_layout(
    project: QgsProject,
    sheet: Sheet,
    layers: SheetLayers,
    underlays: Sequence[QgsMapLayer],
    basemaps: Sequence[QgsMapLayer],
    map_credit: str,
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

    drawn = [*layers.marks, *layers.results, *layers.names, layers.density, *layers.under]
    drawn += [*underlays, *basemaps, *layers.land]
    main = _add_map(layout, "Map", _MAP, sheet.frame, layers, drawn, sheet.basemap.background)
    layout.setReferenceMap(main)
    if underlays:
        _clip_to_frame(layout, main)
    if sheet.locator is not None:
        _add_locator(layout, sheet.locator, layers, main)
    _add_legend(layout, sheet, layers, main)
    _add_scale_bar(layout, sheet, main)
    _add_key(layout, sheet, columns)

    _add_rule(layout, _MARGIN, _FOOT - 1.5, across)
    credits = " · ".join(filter(None, [sheet.credits, map_credit, "Made with Tweet Atlas and QGIS"]))
    lines = 1 if width_of(sheet.notes, 7) < 0.97 * across else 2
    add_label(
        layout, "Notes", sheet.notes, QRectF(_MARGIN, _FOOT, across, 3.4 * lines), 7, MUTED, lines=lines
    )
    box = QRectF(_MARGIN, _FOOT + 0.4 + 3 * lines, across, 9)
    add_label(layout, "Credits", credits, box, 7, MUTED, lines=3)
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


def _clip_to_frame(layout: QgsPrintLayout, main: QgsLayoutItemMap) -> None:
    """Qt's SVG does no clipping, and the user's layers do not end at the frame as ours do."""
    edge = _add_shape(layout, "Map's edge", QgsLayoutItemShape.Shape.Rectangle, _MAP, _RULE)
    clipping = main.itemClippingSettings()
    clipping.setEnabled(True)
    clipping.setSourceItem(edge)
    clipping.setFeatureClippingType(QgsMapClippingRegion.FeatureClippingType.ClipToIntersection)
    clipping.setForceLabelsInsideClipPath(True)


def _add_locator(layout: QgsPrintLayout, inset: Locator, layers: SheetLayers, main: QgsLayoutItemMap) -> None:
    left, up = inset.corner.tolist()
    box = QRectF(_MAP.left() + left, _MAP.bottom() - up - LOCATOR_SIDE, LOCATOR_SIDE, LOCATOR_SIDE)
    around = inset.basemap
    locator = _add_map(layout, "Locator", box, around.frame, layers, layers.locator, around.background)
    locator.setFrameStrokeColor(QColor(MUTED))
    locator.overview().setLinkedMap(main)
    outline = {
        "color": "215,38,61,70",
        "outline_color": "#d7263d",
        "outline_width": "0.5",
        "joinstyle": "miter",
    }
    locator.overview().setFrameSymbol(QgsFillSymbol.createSimple(outline))


def _add_legend(layout: QgsPrintLayout, sheet: Sheet, layers: SheetLayers, main: QgsLayoutItemMap) -> None:
    legend = QgsLayoutItemLegend(layout)
    legend.setId("Legend")
    legend.setLinkedMap(main)
    legend.setAutoUpdateModel(False)
    root = legend.model().rootGroup()
    root.clear()
    QgsLegendRenderer.setNodeLegendStyle(root.addLayer(layers.density), QgsLegendStyle.Style.Hidden)
    explained = [*layers.under, *layers.explained, *layers.results]
    for layer in explained:
        root.addLayer(layer)
    legend.setTitle(sheet.density_title)
    for part in (QgsLegendStyle.Style.Title, QgsLegendStyle.Style.SymbolLabel):
        legend.rstyle(part).setTextFormat(text_format(7.5, MUTED))
    legend.rstyle(QgsLegendStyle.Style.Title).setMargin(QgsLegendStyle.Side.Bottom, 0.6)
    legend.rstyle(QgsLegendStyle.Style.SymbolLabel).setMargin(QgsLegendStyle.Side.Left, 1.2)
    legend.setSplitLayer(True)
    legend.setColumnCount(len(layers.density.renderer().ranges()) + len(explained))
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
    bar.attemptMove(QgsLayoutPoint(_MAP.right() - bar.rect().width(), _MAP.bottom() + 1.5))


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
    remarks = [
        full if width_of(text + full, 7.5) < across - 4 else brief
        for text, (full, brief) in zip(row.lines, row.remarks, strict=True)
    ]
    lines = [pair for pair in zip(row.lines, remarks, strict=True) if any(pair)]
    for line, (text, remark) in enumerate(lines, 1):
        box = QRectF(left, top + 1.3 + 3.2 * line, across, 3.4)
        _add_key_line(layout, f"{name} line {line}", text, remark, box, INK if line < len(lines) else MUTED)


def _add_key_line(
    layout: QgsPrintLayout, name: str, text: str, remark: str, box: QRectF, colour: str
) -> None:
    """Where room is short, a period loses its weekdays, and a list such as district, town, state its end."""
    if remark:
        split = box.width() - width_of(remark, 7.5) / 0.97 - 0.5
        label = add_label(layout, f"{name} remark", remark, box.adjusted(split, 0, 0, 0), 7.5, MUTED)
        label.setHAlign(Qt.AlignmentFlag.AlignRight)
        box.setWidth(split)
    if width_of(text, 7.5) > 0.98 * box.width():
        text = without_weekdays(text)
    while ", " in text and ":" not in text and width_of(text, 7.5) > 0.98 * box.width():
        text = text.rpartition(", ")[0]
    add_label(layout, name, text, box, 7.5, colour)


def _add_rule(layout: QgsPrintLayout, left: float, top: float, width: float) -> None:
    _add_shape(layout, "Rule", QgsLayoutItemShape.Shape.Rectangle, QRectF(left, top, width, 0.2), _RULE)


def _add_shape(
    layout: QgsPrintLayout, name: str, kind: QgsLayoutItemShape.Shape, box: QRectF, colour: str
) -> QgsLayoutItemShape:
    shape = QgsLayoutItemShape(layout)
    shape.setId(name)
    shape.setShapeType(kind)
    shape.setSymbol(QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"}))
    layout.addLayoutItem(shape)
    shape.attemptSetSceneRect(box)
    return shape
