"""A map to put under the results: OpenStreetMap, or the offline world map."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsDataSourceUri,
    QgsLayerTreeGroup,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
)

from ....core.maps.themes import CREDIT

OPENSTREETMAP_CREDIT = "© OpenStreetMap contributors, openstreetmap.org/copyright"
TILE_URL = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"

_KIND_KEY = "tweet_atlas/basemap"


def add_basemap(project: QgsProject, online: bool) -> QgsMapLayer:
    """Put the basemap at the bottom, unless it is there, in place of any other. Returns its lowest layer."""
    kind, root = "tiles" if online else "natural earth", project.layerTreeRoot()
    ours = [layer for layer in root.layerOrder() if is_basemap(layer)]
    if ours and all(layer.customProperty(_KIND_KEY) == kind and layer.isValid() for layer in ours):
        for layer in ours:
            root.findLayer(layer).setItemVisibilityCheckedParentRecursive(True)
        return ours[-1]
    layers = [_tiles()] if online else _world()
    project.removeMapLayers([key for key, layer in project.mapLayers().items() if is_basemap(layer)])
    for group in root.findGroups():
        if is_basemap(group) and not group.children():
            root.removeChildNode(group)
    parent = root
    if len(layers) > 1:
        parent = root.addGroup("Basemap")
        parent.setCustomProperty(_KIND_KEY, kind)
        parent.setExpanded(False)
    for layer in layers:
        layer.setCustomProperty(_KIND_KEY, kind)
        layer.setFlags(
            layer.flags() & ~QgsMapLayer.LayerFlag.Identifiable & ~QgsMapLayer.LayerFlag.Searchable
        )
        project.addMapLayer(layer, False)
        parent.addLayer(layer).setExpanded(False)
    return layers[-1]


def is_basemap(item: QgsMapLayer | QgsLayerTreeGroup) -> bool:
    """Whether `add_basemap` made it. Such a layer is no input for anything."""
    return bool(item.customProperty(_KIND_KEY))


def credit_of(layer: QgsMapLayer, or_name: bool = True) -> str:
    """Its attribution, else its rights. Paper has no links, so OpenStreetMap's address is spelled out."""
    stated = layer.serverProperties().attribution() or " ".join(layer.metadata().rights())
    credit = " ".join((stated or layer.name() * or_name).split())
    if "openstreetmap" not in (credit + layer.source()).lower() or "openstreetmap.org/copyright" in credit:
        return credit
    # Other makers' tiles name their own share too.
    is_theirs = credit.lower().strip("© ") in ("", "openstreetmap", "openstreetmap contributors")
    return OPENSTREETMAP_CREDIT if is_theirs else f"{credit}; {OPENSTREETMAP_CREDIT}"


def world_map_path() -> Path:
    """QGIS's own file of countries and states, which have names there."""
    return Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")


def _tiles() -> QgsMapLayer:
    uri = QgsDataSourceUri()
    # With the tiles' resolution stated, their lettering keeps its size in print and on fine screens.
    for key, value in {"type": "xyz", "url": TILE_URL, "zmax": "19", "tilePixelRatio": "1"}.items():
        uri.setParam(key, value)
    layer = QgsRasterLayer(bytes(uri.encodedUri()).decode(), "OpenStreetMap", "wms")
    # Faded, its colours do not compete with those of the events.
    layer.hueSaturationFilter().setSaturation(-70)
    layer.brightnessFilter().setBrightness(12)
    return _credited(layer, OPENSTREETMAP_CREDIT)


def _world() -> list[QgsMapLayer]:
    from ...export.world_map import world_map_layers

    return [_credited(layer, CREDIT) for layer in world_map_layers()]


def _credited(layer: QgsMapLayer, credit: str) -> QgsMapLayer:
    metadata = layer.metadata()
    metadata.setRights([credit])
    layer.setMetadata(metadata)
    layer.serverProperties().setAttribution(credit)
    return layer
