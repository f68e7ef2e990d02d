"""How imported tweets, tweets by event, events and landmarks look."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsCentroidFillSymbolLayer,
    QgsExpression,
    QgsFillSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRendererCategory,
    QgsSimpleLineCallout,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextFormat,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core.reports.palette import ACCENT_COLOUR, EVENT_COLOURS, LANDMARK_COLOUR, NOISE_COLOUR
from .playback import play_events, play_tweets
from .symbols import dot, draw_in_order, faded, label_with, outline, tip, tweet_tip

_COLOURS = ", ".join(map(QgsExpression.quotedString, EVENT_COLOURS))
EVENT_COLOUR = f'array({_COLOURS})[("event_id" - 1) % {len(EVENT_COLOURS)}]'

_FILL, _STROKE = QgsSymbolLayer.Property.FillColor, QgsSymbolLayer.Property.StrokeColor
_ENABLED = QgsSymbolLayer.Property.LayerEnabled
# Of a footprint, on a map some 200 mm wide.
_HALF_WIDTH_MM = (
    "coalesce(try(100 * bounds_width(transform(@geometry, @layer_crs, @map_crs)) / @map_extent_width), 0)"
)


def style_imported(layer: QgsVectorLayer) -> None:
    if layer.isSpatial():
        layer.setRenderer(QgsSingleSymbolRenderer(dot(ACCENT_COLOUR, 1.2, 130)))
    layer.setMapTipTemplate(tweet_tip(layer))
    play_tweets(layer)


def style_tweets(layer: QgsVectorLayer) -> None:
    # One symbol with a computed colour serves any number of events.
    in_event = dot(EVENT_COLOURS[0], 1.7)
    in_event.symbolLayer(0).setDataDefinedProperty(_FILL, QgsProperty.fromExpression(EVENT_COLOUR))
    categories = [
        (["core", "border"], in_event, "In an event"),
        ("landmark", dot(LANDMARK_COLOUR, 1.5, 150, "diamond"), "At a landmark"),
        (["noise", "excluded"], dot(QColor(NOISE_COLOUR).lighter(122).name(), 0.9, 110), "Other tweets"),
    ]
    for level, (_, symbol, _) in enumerate(reversed(categories)):
        symbol.symbolLayer(0).setRenderingPass(level)
    renderer = QgsCategorizedSymbolRenderer("role", [QgsRendererCategory(*entry) for entry in categories])
    renderer.setUsingSymbolLevels(True)
    layer.setRenderer(renderer)
    # A symbol of its own is drawn last, above the other nights' tweets on the same spot.
    selected = dot("#ffe766", 1.9)
    outline(selected, "#333333", 0.2)
    _select_with(layer, selected)
    layer.setMapTipTemplate(tweet_tip(layer, """'Event ' || "event_id" """))
    play_tweets(layer)


def style_events(layer: QgsVectorLayer) -> None:
    scale = f"coalesce({_field(layer, 'scale')}, 'venue')"
    is_wide, is_mapped = f"{scale} <> 'venue'", f"{scale} <> 'everywhere'"
    relayed = f"coalesce({_field(layer, 'relayed')}, false)"
    # A ring keeps an event visible at any scale. Rings shrink with rank, so those of one venue nest.
    ring = dot(EVENT_COLOURS[0], 4)
    ring.setDataDefinedSize(QgsProperty.fromExpression('2 + 5.5 / "event_id" ^ 0.4'))
    symbol = _footprint(EVENT_COLOURS[0], ring)
    area, centre = symbol.symbolLayer(0), symbol.symbolLayer(1)
    # A wide event is a faint area through which smaller ones show. Only from afar is it a hollow ring.
    for part, alpha in ((area, f"if({is_wide}, 16, 28)"), (ring.symbolLayer(0), f"if({is_wide}, 0, 70)")):
        _define(part, _FILL, f"set_color_part({EVENT_COLOUR}, 'alpha', if({relayed}, 0, {alpha}))")
        _define(part, _STROKE, EVENT_COLOUR)
        _define(part, QgsSymbolLayer.Property.StrokeStyle, f"if({relayed}, 'dot', 'solid')")
    _define(centre, _ENABLED, f"NOT {is_wide} OR ({is_mapped} AND {_HALF_WIDTH_MM} < 1.5)")

    name = f"""concat("event_id", '  ', "label", if({relayed}, ' (relayed)', ''))"""
    labels = _labels("event_id", name, priority=10, most=16, is_wide=is_wide)
    for key, rule in (
        (QgsPalLayerSettings.Property.Color, f"darker({EVENT_COLOUR}, 120)"),
        (QgsPalLayerSettings.Property.Show, is_mapped),
    ):
        labels.dataDefinedProperties().setProperty(key, QgsProperty.fromExpression(rule))
    _dress(layer, "event_id", symbol, labels)
    # Talk that is everywhere would cover the map, so it is outlined only while it is selected.
    _define(area, _ENABLED, is_mapped)


def style_landmarks(layer: QgsVectorLayer) -> None:
    symbol = _footprint(LANDMARK_COLOUR, dot(LANDMARK_COLOUR, 2.8, 70, "diamond"))
    labels = _labels("landmark_id", '"label"', priority=2, most=6)
    text = labels.format()
    text.setSize(8)
    text.setForcedBold(False)
    text.setForcedItalic(True)
    labels.setFormat(text)
    _dress(layer, "landmark_id", symbol, labels)


def _field(layer: QgsVectorLayer, name: str) -> str:
    """For an expression. Tweet-SCAN's layers, and those of version 0.1, lack some fields."""
    return f'"{name}"' if name in layer.fields().names() else "NULL"


def _define(part: QgsSymbolLayer, key: QgsSymbolLayer.Property, expression: str) -> None:
    part.setDataDefinedProperty(key, QgsProperty.fromExpression(expression))


def _select_with(layer: QgsVectorLayer, symbol: QgsSymbol) -> None:
    layer.selectionProperties().setSelectionRenderingMode(Qgis.SelectionRenderingMode.CustomSymbol)
    layer.selectionProperties().setSelectionSymbol(symbol)


def _footprint(colour: str, marker: QgsMarkerSymbol) -> QgsFillSymbol:
    symbol = QgsFillSymbol.createSimple({"outline_color": colour, "outline_width": "0.35"})
    symbol.symbolLayer(0).setFillColor(faded(colour, 28))
    outline(marker, colour, 0.4)
    centre = QgsCentroidFillSymbolLayer()
    centre.setSubSymbol(marker)
    symbol.appendSymbolLayer(centre)
    return symbol


def _labels(
    rank: str, expression: str, priority: int, most: int, is_wide: str = "false"
) -> QgsPalLayerSettings:
    text = QgsTextFormat()
    text.setSize(8.5)
    text.setForcedBold(True)
    text.setColor(QColor(LANDMARK_COLOUR))
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.9)
    text.buffer().setColor(QColor("white"))
    labels = QgsPalLayerSettings()
    labels.setFormat(text)
    labels.fieldName, labels.isExpression, labels.autoWrapLength = expression, True, 26
    # Labels fan out around the centre, on leader lines, so that each night at a venue finds room.
    labels.placement = Qgis.LabelPlacement.OrderedPositionsAroundPoint
    # A wide event is labelled on its northern edge, away from the events inside it.
    north = "closest_point(@geometry, make_point(x(centroid(@geometry)), y_max(@geometry)))"
    labels.geometryGenerator = f"if({is_wide}, {north}, centroid(@geometry))"
    labels.geometryGeneratorEnabled = True
    labels.geometryGeneratorType = Qgis.GeometryType.Point
    labels.obstacleSettings().setIsObstacle(False)
    leader = QgsSimpleLineCallout()
    leader.setEnabled(True)
    leader.lineSymbol().setColor(QColor(LANDMARK_COLOUR))
    leader.lineSymbol().setWidth(0.15)
    labels.setCallout(leader)
    # Features are drawn in order of rank, so this labels the top ones in view, however many there are.
    labels.limitNumLabels, labels.maxNumLabels = True, most
    # Clear of the footprint, and of the ring.
    clearance = f"if({is_wide}, 2, clamp(3.5, {_HALF_WIDTH_MM}, 30))"
    rules = {
        QgsPalLayerSettings.Property.LabelDistance: f'{clearance} + ("{rank}" - 1) % 3 * 2.5',
        QgsPalLayerSettings.Property.Priority: f'{priority} / "{rank}" ^ 0.4',
    }
    for key, rule in rules.items():
        labels.dataDefinedProperties().setProperty(key, QgsProperty.fromExpression(rule))
    return labels


def _dress(layer: QgsVectorLayer, rank: str, symbol: QgsFillSymbol, labels: QgsPalLayerSettings) -> None:
    draw_in_order(layer, symbol, rank)
    selected = symbol.clone()
    selected.symbolLayer(0).setStrokeWidth(1)
    selected.symbolLayer(1).subSymbol().symbolLayer(0).setStrokeWidth(1)
    _select_with(layer, selected)
    label_with(layer, labels)
    layer.setDisplayExpression('"label"')
    start, end = (f"""format_date("{name}", 'd MMM yyyy HH:mm')""" for name in ("start", "end"))
    counts = """"tweets" || ' tweets' || coalesce(' by ' || "users" || ' authors', '')"""
    facts = f"concat({counts}, ', ', {start}, ' to ', {end}, ' UTC')"
    scale, part_of = f"nullif({_field(layer, 'scale')}, 'venue')", f"'part of ' || {_field(layer, 'part_of')}"
    notes = f"array({_field(layer, 'place')}, {scale}, {part_of})"
    where = f"array_to_string(array_filter({notes}, @element <> ''), ' · ')"
    layer.setMapTipTemplate(tip(labels.fieldName, '"example"', facts, where))
    play_events(layer)
