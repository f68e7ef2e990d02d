"""Which file and table an output parameter names, and whether that is somebody else's."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessingContext,
    QgsProcessingDestinationParameter,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameters,
)

from .geopackage import Table

_names_provider = re.compile(r"[a-z0-9]{2,}:").match


def destination(
    definition: QgsProcessingDestinationParameter, value: Any, context: QgsProcessingContext
) -> tuple[Table | None, bool]:
    """The table that an output replaces, if any; and whether we write it ourselves.

    QGIS writes a layer in memory, in a database other than a GeoPackage, or one that is appended to.
    """
    if not isinstance(definition, QgsProcessingParameterFeatureSink):
        file = QgsProcessingParameters.parameterAsFileOutput(definition, value, context)
        return Table(Path(file).absolute()), True
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        if value.useRemapping():
            return None, False
        value = value.sink
    text = QgsProcessingParameters.parameterAsOutputLayer(definition, value, context)
    if text.startswith(("ogr:dbname=", "spatialite:")):
        uri = QgsDataSourceUri(text.partition(":")[2].removeprefix("//"))
        path = Path(uri.database()).absolute()
        return Table(path, uri.table()), path.suffix.lower() == ".gpkg"
    text = text.removeprefix("ogr:")
    if _names_provider(text):
        return server_table(text.partition(":")[2].removeprefix("//")), False
    file, _, table = text.partition("|layername=")
    path = Path(file if Path(file).suffix else f"{file}.gpkg").absolute()
    # Any other file is replaced whole, whichever of its tables is named.
    return Table(path, table if table and path.suffix.lower() == ".gpkg" else None), True


def server_table(source: str) -> Table | None:
    """A table on a database server, with the database's address as its path; only for `overlap`."""
    uri = QgsDataSourceUri(source)
    if not uri.table():
        return None
    return Table(Path(uri.service(), uri.host(), uri.database()), f"{uri.schema() or 'public'}.{uri.table()}")


def overlap(first: Table, second: Table) -> bool:
    """Whether writing one would spoil the other. Without a name, a table stands for its whole file."""
    one, other = (_main_file(table.path) for table in (first, second))
    same_file = one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
    tables_differ = first.name and second.name and first.name.casefold() != second.name.casefold()
    return same_file and not tables_differ


def _main_file(path: Path) -> Path:
    return path.with_suffix(".shp") if path.suffix.lower() == ".dbf" else path
