"""Where a layer is stored, and whether its file can stand in for it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from qgis.core import Qgis, QgsProviderRegistry, QgsVectorLayer

from .destinations import server_table
from .geopackage import Table, table_names


@dataclass(frozen=True)
class Storage:
    """`table` is the layer's file or database, with a name where that is known.

    The rest is for a GeoPackage on disk: the field that holds its feature ids, and whether the layer
    shows just what the table holds.
    """

    table: Table | None
    key: str = ""
    shown_as_stored: bool = False


def storage_of(layer: QgsVectorLayer) -> Storage:
    uri = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    if not uri.get("path"):
        return Storage(server_table(layer.source()))
    path, name = Path(uri["path"]), uri.get("layerName") or None
    is_package = layer.providerType() == "ogr" and layer.storageType() == "GPKG"
    if not is_package or uri.get("layerId") or uri.get("vsiPrefix"):
        return Storage(Table(path, name))
    table, fields = Table(path, name or next(iter(table_names(path)), None)), layer.fields()
    if layer.primaryKeyAttributes() != [0] or layer.isEditable():
        return Storage(table)
    as_stored = (
        all(fields.fieldOrigin(index) == Qgis.FieldOrigin.Provider for index in range(len(fields)))
        and layer.crs() == layer.dataProvider().crs()
        and not (layer.subsetString() or uri.get("geometryType"))
    )
    return Storage(table, fields.at(0).name(), as_stored)
