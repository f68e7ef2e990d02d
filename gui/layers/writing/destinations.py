"""Which file and table an output parameter names, and whether that is somebody else's."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessingContext,
    QgsProcessingDestinationParameter,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameters,
    QgsVectorFileWriter,
)

from ....core.errors import TweetAtlasError
from ..geopackage import DatabaseTable

# In these files a table can be replaced alone. Any other file is replaced whole.
DATABASE_DRIVERS = ("GPKG", "SQLite", "SpatiaLite")
# These hold no fields of ours, and QGIS crashes on trying with DXF.
_WITHOUT_FIELDS = ("DXF", "DGN", "GPX")
_names_provider = re.compile(r"([a-z0-9]{2,}):(?://)?(.*)", re.DOTALL).fullmatch


@dataclass(frozen=True)
class FileDestination:
    """`driver` is "" for a file that is no layer, such as a report. `layer` is the name the user gave."""

    path: Path
    driver: str = ""
    layer: str | None = None

    @property
    def replaced(self) -> DatabaseTable:
        return DatabaseTable(self.path, self.layer if self.driver in DATABASE_DRIVERS else None)


@dataclass(frozen=True)
class ProviderDestination:
    """What QGIS writes for us: a layer in memory, a table on a server, or a layer that is appended to."""

    provider: str
    uri: str = ""

    @property
    def replaced(self) -> DatabaseTable | None:
        return server_table(self.uri) if self.provider != "memory" else None


def parse_destination(
    definition: QgsProcessingDestinationParameter, value: Any, context: QgsProcessingContext
) -> FileDestination | ProviderDestination:
    if not isinstance(definition, QgsProcessingParameterFeatureSink):
        file = QgsProcessingParameters.parameterAsFileOutput(definition, value, context)
        return FileDestination(Path(file).absolute())
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        if value.useRemapping():
            return ProviderDestination("")
        value = value.sink
    text = QgsProcessingParameters.parameterAsOutputLayer(definition, value, context)
    provider, uri = named.groups() if (named := _names_provider(text)) else ("ogr", text)
    if provider not in ("ogr", "spatialite"):
        # Processing accepts both names for PostgreSQL.
        return ProviderDestination("postgres" if provider == "postgis" else provider, uri)
    if provider == "spatialite" or uri.startswith("dbname="):
        file, layer = QgsDataSourceUri(uri).database(), QgsDataSourceUri(uri).table()
    else:
        file, _, layer = uri.partition("|layername=")
    if provider == "spatialite" and Path(file).suffix.lower() != ".gpkg":
        return FileDestination(Path(file).absolute(), "SpatiaLite", layer or None)
    path = Path(file if Path(file).suffix else f"{file}.gpkg").absolute()
    return FileDestination(path, driver_for(path), layer or None)


def driver_for(path: Path) -> str:
    driver = QgsVectorFileWriter.driverForExtension(path.suffix)
    if not driver or driver in _WITHOUT_FIELDS:
        raise TweetAtlasError(f'A "{path.suffix}" file cannot hold this layer. End the name in .gpkg.')
    return driver


def server_table(source: str) -> DatabaseTable | None:
    """A table on a database server, with the database's address as its path; only for `overlap`."""
    uri = QgsDataSourceUri(source)
    if not uri.table():
        return None
    return DatabaseTable(
        Path(uri.service(), uri.host(), uri.database()), f"{uri.schema() or 'public'}.{uri.table()}"
    )


def overlap(first: DatabaseTable, second: DatabaseTable) -> bool:
    """Whether writing one would spoil the other. Without a name, a table stands for its whole file."""
    one, other = (_main_file(table.path) for table in (first, second))
    same_file = one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
    tables_differ = first.name and second.name and first.name.casefold() != second.name.casefold()
    return same_file and not tables_differ


def _main_file(path: Path) -> Path:
    return path.with_suffix(".shp") if path.suffix.lower() == ".dbf" else path
