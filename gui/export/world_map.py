"""The offline basemap as layers for the map canvas. They are unpacked once into the user's profile."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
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
from ..layers.columns import REAL, TEXT, Column, fields_of
from ..layers.file_sink import FileSink, open_bare
from ..layers.geopackage import Table
from ..layers.sink import as_geometries, points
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
        _write_themes(draft / "areas.gpkg", list(_AREAS), wgs84, progress.part(0, 0.15))
        _write_themes(draft / "lines.gpkg", list(_LINES), wgs84, progress.part(0.15, 0.3))
        _write_names(draft / "names.gpkg", wgs84, progress.part(0.3, 1))
        for path in draft.glob("*.gpkg"):
            _index(path)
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


def _index(path: Path) -> None:
    layer = open_bare(str(path))
    layer.dataProvider().createSpatialIndex()


def _write_themes(
    path: Path, themes: Sequence[str], wgs84: QgsCoordinateReferenceSystem, progress: Progress
) -> None:
    """Shapes of one tile that appear at about one scale are one feature, since many features draw slowly."""
    is_area = themes[0] in _AREAS
    kind = Qgis.WkbType.MultiPolygon if is_area else Qgis.WkbType.MultiLineString
    gather = shapely.multipolygons if is_area else shapely.multilinestrings
    sink = FileSink(
        Table(path, "map"), fields_of([Column("theme", TEXT), Column("widest", REAL)]), kind, wgs84
    )
    for done, name in enumerate(themes):
        progress.report(done / len(themes))
        if name == "sea":
            features, widest = gather([[shapely.box(-180, -85, 180, 85).segmentize(2)]]), np.full(1, 1e9)
        else:
            theme = read_theme(name)
            steps = np.round(2 * np.log2(np.maximum(widest_scales(name), 1)))
            keys = np.column_stack([steps, theme.bounds[:, :2] // _TILE_DEGREES])
            keys, feature = np.unique(keys, axis=0, return_inverse=True)
            order = np.argsort(feature.ravel(), kind="stable")
            features = gather(theme.shapes(order), indices=feature.ravel()[order])
            widest = 2 ** (keys[:, 0] / 2)
        sink.add([[name] * len(features), widest * SCALE_OF_METRE], as_geometries(features))
    sink.close()


def _write_names(path: Path, wgs84: QgsCoordinateReferenceSystem, progress: Progress) -> None:
    names, kinds, lon, lat, closest, widest = world_names()
    columns = [
        Column(
            "name",
            TEXT,
            [name.upper() if kind == "area" else name for name, kind in zip(names, kinds, strict=True)],
        ),
        Column("kind", TEXT, kinds),
        Column("points", REAL, [POINTS[kind] + 0.5 for kind in kinds]),
        Column("closest", REAL, closest * SCALE_OF_METRE),
        Column("widest", REAL, widest * SCALE_OF_METRE),
    ]
    sink = FileSink(Table(path, "map"), fields_of(columns), Qgis.WkbType.Point, wgs84)
    for rows in progress.chunks(len(names)):
        sink.add([column.values[rows] for column in columns], points(lon[rows], lat[rows]))
    sink.close()
