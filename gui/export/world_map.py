"""The offline basemap as layers for the map canvas. They are unpacked once into the user's profile."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRuleBasedRenderer,
    QgsTextFormat,
    QgsVectorLayer,
)

from ...core.maps.basemap import widest_scales
from ...core.maps.labels import POINTS, world_names
from ...core.maps.natural_earth import read_theme
from ...core.maps.themes import NAME_COLOUR, THEMES, WATER, ThemeStyle
from ...core.progress import SILENT, Progress
from ..layers.geopackage import DatabaseTable
from ..layers.writing.columns import REAL, TEXT, Column, fields_of
from ..layers.writing.sinks import FileSink, as_geometries, open_bare, points
from ..styles.basemap import SCALE_OF_METRE, name_labels, style_themes
from ..styles.symbols import dot, label_with

_AREAS = {"sea": ThemeStyle(WATER, "", closest=THEMES["land"].closest)} | {
    name: style for name, style in THEMES.items() if style.fill
}
_LINES = {name: style for name, style in THEMES.items() if not style.fill}
_TILE_DEGREES = 5


def world_map_folder() -> Path:
    """The number goes up with the shipped data, and saved projects keep the files that they name."""
    return Path(QgsApplication.qgisSettingsDirPath(), "tweet_atlas", "world_map_1")


def unpack_world_map(folder: Path, wgs84: QgsCoordinateReferenceSystem, progress: Progress = SILENT) -> None:
    """Takes a few seconds, on any thread. The folder appears whole or not at all."""
    if folder.exists():
        return
    draft = folder.with_name(uuid4().hex)
    draft.mkdir(parents=True)
    try:
        kind = Qgis.WkbType
        _write(draft / "areas.gpkg", *_themes(list(_AREAS)), kind.MultiPolygon, wgs84, progress.part(0, 0.15))
        _write(
            draft / "lines.gpkg",
            *_themes(list(_LINES)),
            kind.MultiLineString,
            wgs84,
            progress.part(0.15, 0.3),
        )
        _write(draft / "names.gpkg", *_names(), kind.Point, wgs84, progress.part(0.3, 1))
        if not folder.exists():
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def world_map_layers() -> list[QgsVectorLayer]:
    """Names, lines and areas, from the top down."""
    folder = world_map_folder()
    unpack_world_map(folder, QgsCoordinateReferenceSystem("EPSG:4326"))
    names = open_bare(str(folder / "names.gpkg"), "Place names")
    lines = open_bare(str(folder / "lines.gpkg"), "Roads, rivers and borders")
    areas = open_bare(str(folder / "areas.gpkg"), "World map")
    style_themes(areas, _AREAS, follow_scale=True)
    style_themes(lines, _LINES, follow_scale=True)
    root = QgsRuleBasedRenderer.Rule(None)
    shown = "widest >= @map_scale AND closest <= @map_scale"
    for kinds, alpha in (("IN ('town', 'city')", 255), ("IN ('district', 'area')", 0)):
        rule = QgsRuleBasedRenderer.Rule(dot(NAME_COLOUR, 0.7, alpha), filterExp=f"{shown} AND kind {kinds}")
        root.appendChild(rule)
    names.setRenderer(QgsRuleBasedRenderer(root))
    labels = name_labels(QgsTextFormat())
    labels.placement, labels.dist = Qgis.LabelPlacement.OrderedPositionsAroundPoint, 0.6
    # Below those of events, whose priority starts at 10 and falls with rank.
    priority = QgsProperty.fromExpression("clamp(0, log(2, widest / @map_scale) / 2, 1.5)")
    labels.dataDefinedProperties().setProperty(QgsPalLayerSettings.Property.Priority, priority)
    label_with(names, labels)
    for layer in (names, lines, areas):
        layer.setReadOnly(True)
    return [names, lines, areas]


def _themes(names: Sequence[str]) -> tuple[list[Column], Iterator[QgsGeometry]]:
    """Shapes of one tile that appear at about one scale are one feature, since many features draw slowly."""
    gather = shapely.multipolygons if names[0] in _AREAS else shapely.multilinestrings
    themes, features, scales = [], [], []
    for name in names:
        if name == "sea":
            # In tiles, since a national grid cannot hold the whole world. They overlap, so no seams show.
            west, south = np.mgrid[-180:180:10, -85:85:10].reshape(2, -1)
            tiles = shapely.box(west, south, (west + 10.2).clip(max=180), south + 10.2)
            shapes, widest = gather(shapely.segmentize(tiles, 2)[:, None]), np.full(len(tiles), 1e9)
        else:
            theme = read_theme(name)
            half_levels = np.round(2 * np.log2(np.maximum(widest_scales(name), 1)))
            keys = np.column_stack([half_levels, theme.bounds[:, :2] // _TILE_DEGREES])
            keys, feature = np.unique(keys, axis=0, return_inverse=True)
            order = np.argsort(feature.ravel(), kind="stable")
            shapes, widest = (
                gather(theme.shapes(order), indices=feature.ravel()[order]),
                2 ** (keys[:, 0] / 2),
            )
        themes += [name] * len(shapes)
        features += as_geometries(shapes)
        scales += (widest * SCALE_OF_METRE).tolist()
    return [Column("theme", TEXT, themes), Column("widest", REAL, scales)], iter(features)


def _names() -> tuple[list[Column], Iterator[QgsGeometry]]:
    names, kinds, lon, lat, closest, widest = world_names()
    names = [name.upper() if kind == "area" else name for name, kind in zip(names, kinds, strict=True)]
    columns = [
        Column("name", TEXT, names),
        Column("kind", TEXT, kinds),
        Column("points", REAL, [POINTS[kind] + 0.5 for kind in kinds]),
        Column("closest", REAL, closest * SCALE_OF_METRE),
        Column("widest", REAL, widest * SCALE_OF_METRE),
    ]
    return columns, points(lon, lat)


def _write(
    path: Path,
    columns: list[Column],
    geometries: Iterator[QgsGeometry],
    kind: Qgis.WkbType,
    crs: QgsCoordinateReferenceSystem,
    progress: Progress,
) -> None:
    sink = FileSink(DatabaseTable(path, "map"), fields_of(columns), kind, crs)
    try:
        for rows in progress.chunks(len(columns[0].values)):
            sink.add([column.values[rows] for column in columns], geometries)
        sink.close()
    finally:
        sink.abandon()
    layer = open_bare(str(path))
    layer.dataProvider().createSpatialIndex()
