"""Keep a sheet's layout in the project, with the basemaps that it draws."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsLayerTreeGroup,
    QgsMapLayer,
    QgsPrintLayout,
    QgsProject,
    QgsRectangle,
)

from ...core.maps.sheet import Sheet
from ...core.maps.themes import CREDIT
from ...core.phrasing import numbered
from ..layers.project.basemap import credit_of
from .sheet_layers import SheetLayers
from .sheet_layout import build_layout

_SHEET_KEY = "tweet_atlas/sheet"
_LAYER_COUNT_KEY = "tweet_atlas/sheet_layers"


def layout_for(
    project: QgsProject, sheet: Sheet, with_basemap: bool, underlays: Sequence[QgsMapLayer] = ()
) -> QgsPrintLayout:
    """The project's layout of this very sheet, with whatever the user changed in it; else a new one."""
    basemaps = _basemaps(project, sheet) if with_basemap else []
    key = " ".join([sheet.fingerprint(), *(layer.id() for layer in (*underlays, *basemaps))])
    manager = project.layoutManager()
    groups = _groups_in_use(project)
    for layout in manager.printLayouts():
        if layout.customProperty(_SHEET_KEY) == key and key in groups:
            if len(groups[key].findLayers()) >= int(layout.customProperty(_LAYER_COUNT_KEY)):
                return layout
            layout.setCustomProperty(_SHEET_KEY, f"old {key}")
            groups[key].setCustomProperty(_SHEET_KEY, f"old {key}")

    layers = SheetLayers(project, sheet, bool(basemaps), with_names=not any(map(_is_lettered, basemaps)))
    names = numbered(sheet.title, "{} ({})")
    name = next(name for name in names if manager.layoutByName(name) is None)
    group = project.layerTreeRoot().addGroup(f"Layout: {name}")
    group.setCustomProperty(_SHEET_KEY, key)
    group.setItemVisibilityChecked(False)
    for layer in project.addMapLayers(layers.all(), False):
        group.addLayer(layer).setExpanded(False)
    group.setExpanded(False)
    credits = dict.fromkeys(
        [*map(credit_of, basemaps), *(credit_of(layer, False) for layer in underlays), CREDIT]
    )
    layout = build_layout(
        project, sheet, layers, underlays, basemaps, f"Map: {'; '.join(filter(None, credits))}"
    )
    layout.setName(name)
    layout.setCustomProperty(_SHEET_KEY, key)
    layout.setCustomProperty(_LAYER_COUNT_KEY, len(layers.all()))
    manager.addLayout(layout)
    return layout


def _groups_in_use(project: QgsProject) -> dict[str, QgsLayerTreeGroup]:
    """The layer groups of our layouts. Those whose layout the user has deleted are removed."""
    keys = {layout.customProperty(_SHEET_KEY) for layout in project.layoutManager().printLayouts()}
    groups = {}
    for group in project.layerTreeRoot().findGroups():
        key = group.customProperty(_SHEET_KEY)
        if key and key in keys:
            groups[key] = group
        elif key:
            layers = [node.layer() for node in group.findLayers() if node.layer()]
            files = {
                layer.id(): layer.source() for layer in layers if layer.source() in project.attachedFiles()
            }
            if len(files) == len(group.children()):
                project.layerTreeRoot().removeChildNode(group)
                project.removeMapLayers(list(files))
                for file in files.values():
                    project.removeAttachedFile(file)
    return groups


def _basemaps(project: QgsProject, sheet: Sheet) -> list[QgsMapLayer]:
    """Visible tiles and images that reach the map."""
    root = project.layerTreeRoot()
    return [
        layer
        for layer in root.layerOrder()
        if layer.isValid()
        and _is_backdrop(layer)
        and root.findLayer(layer).isVisible()
        and _reaches(layer, sheet, project)
    ]


def _is_backdrop(layer: QgsMapLayer) -> bool:
    """A vector layer may hold tweets, and a raster of values may be a heatmap of their very spots."""
    if layer.type() != Qgis.LayerType.Raster:
        return layer.type() == Qgis.LayerType.VectorTile
    # Tile and map services give one band of ready-made colours.
    return layer.bandCount() >= 3 or layer.dataProvider().dataType(1) == Qgis.DataType.ARGB32


def _reaches(layer: QgsMapLayer, sheet: Sheet, project: QgsProject) -> bool:
    to_layer = QgsCoordinateTransform(
        QgsCoordinateReferenceSystem.fromProj(sheet.plane.crs), layer.crs(), project
    )
    try:
        return to_layer.transformBoundingBox(QgsRectangle(*sheet.frame.ravel())).intersects(layer.extent())
    except QgsCsException:
        return sheet.plane.is_world


def _is_lettered(layer: QgsMapLayer) -> bool:
    """A map service names places itself, and an image in a file does not."""
    return layer.providerType() != "gdal"
