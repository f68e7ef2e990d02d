"""QGIS's world map, read once as the backdrop of every export."""

from __future__ import annotations

from functools import cache

from ...core.maps.world import Areas, World
from ...core.progress import SILENT
from ..layers.basemap import world_map
from ..layers.source import Source


@cache
def read_world() -> World:
    tables = (Source(world_map(table)) for table in ("countries", "states_provinces"))
    return World(*(_areas(table) for table in tables))


def _areas(source: Source) -> Areas:
    name = source.field("name", "The world map")
    return Areas(source.shapes(SILENT), source.read([name], SILENT).texts(name))
