"""A map to put under the results: OpenStreetMap, or the world map that QGIS ships."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsDataSourceUri,
    QgsFillSymbol,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)

TILE_URL = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"

_KIND_KEY = "tweet_atlas/basemap"


def add_basemap(project: QgsProject, online: bool) -> QgsMapLayer:
    """Put the basemap at the bottom, unless it is there. It takes the place of the other kind."""
    kind = "tiles" if online else "world"
    for layer in project.mapLayers().values():
        if layer.customProperty(_KIND_KEY) == kind and layer.isValid():
            if node := project.layerTreeRoot().findLayer(layer):
                node.setItemVisibilityCheckedParentRecursive(True)
            return layer
    project.removeMapLayers(
        [key for key, layer in project.mapLayers().items() if layer.customProperty(_KIND_KEY)]
    )
    layer = _tiles() if online else _world()
    layer.setCustomProperty(_KIND_KEY, kind)
    layer.setFlags(layer.flags() & ~QgsMapLayer.LayerFlag.Identifiable)
    project.addMapLayer(layer, False)
    project.layerTreeRoot().addLayer(layer).setExpanded(False)
    return layer


def world_map_path() -> Path:
    return Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")


def world_map(table: str) -> QgsVectorLayer:
    """The table "countries" or "states_provinces" of QGIS's own world map, read-only."""
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.forceReadOnly = True
    return QgsVectorLayer(f"{world_map_path()}|layername={table}", "World map", "ogr", options)


def _tiles() -> QgsMapLayer:
    uri = QgsDataSourceUri()
    # With the tiles' resolution stated, their lettering keeps its size in print and on fine screens.
    for key, value in {"type": "xyz", "url": TILE_URL, "zmax": "19", "tilePixelRatio": "1"}.items():
        uri.setParam(key, value)
    layer = QgsRasterLayer(bytes(uri.encodedUri()).decode(), "OpenStreetMap", "wms")
    # Faded, its colours do not compete with those of the events.
    layer.hueSaturationFilter().setSaturation(-70)
    layer.brightnessFilter().setBrightness(12)
    return _credited(layer, "© OpenStreetMap contributors")


def _world() -> QgsMapLayer:
    layer = world_map("states_provinces")
    symbol = {"color": "#f4f2ec", "outline_color": "#d5d2c8", "outline_width": "0.15"}
    layer.setRenderer(QgsSingleSymbolRenderer(QgsFillSymbol.createSimple(symbol)))
    return _credited(layer, "Natural Earth")


def _credited(layer: QgsMapLayer, credit: str) -> QgsMapLayer:
    metadata = layer.metadata()
    metadata.setRights([credit])
    layer.setMetadata(metadata)
    layer.serverProperties().setAttribution(credit)
    return layer
