"""Land or sea, by the world map that comes with QGIS."""

from __future__ import annotations

import numpy as np
from osgeo import ogr

from .basemap import world_map_path
from .geopackage import opened

# The map's coasts are coarse, and people tweet from ferries and beaches.
_CELL_DEGREES = 0.25


def on_land(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Which points have land within some tens of kilometres. Safe on any thread; all do without the map."""
    path = world_map_path()
    if not path.exists():
        return np.ones(len(lon), bool)
    cells, cell_of = np.unique(
        np.round(np.column_stack([lon, lat]) / _CELL_DEGREES), axis=0, return_inverse=True
    )
    with opened(path) as world:
        layer = world.GetLayerByName("states_provinces")
        found = [_has_land(layer, cell) for cell in cells]
    return np.array(found, bool)[cell_of.ravel()]


def _has_land(layer: ogr.Layer, cell: np.ndarray) -> bool:
    layer.SetSpatialFilterRect(*(np.concatenate([cell - 1, cell + 1]) * _CELL_DEGREES).tolist())
    return layer.GetNextFeature() is not None
