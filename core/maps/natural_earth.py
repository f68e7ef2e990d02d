"""Natural Earth's 1:10m themes as the plugin ships them. resources/basemap/README.md gives the format."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely

from ..arrays import ranges, starts_of
from ..resources import RESOURCES

STEP_DEGREES = 0.001
_FOLDER = RESOURCES / "basemap"


@dataclass(frozen=True)
class Theme:
    """Polygons or lines, here called shapes, which become shapely objects only when a map needs them.

    vertices: (vertices, 2) longitude and latitude in STEP_DEGREES.
    path_starts: (paths + 1,) the first vertex of each ring or line.
    shape_starts: (shapes + 1,) the first path of each shape.
    bounds: (shapes, 4) west, south, east and north in degrees.
    min_zoom: (shapes,) the zoom level of web maps from which Natural Earth shows each.
    """

    is_area: bool
    vertices: np.ndarray
    path_starts: np.ndarray
    shape_starts: np.ndarray
    bounds: np.ndarray
    min_zoom: np.ndarray

    def shapes(self, rows: np.ndarray) -> np.ndarray:
        """In WGS 84."""
        path_counts = np.diff(self.shape_starts)[rows]
        paths = ranges(self.shape_starts[rows], path_counts)
        lengths = np.diff(self.path_starts)[paths]
        points = self.vertices[ranges(self.path_starts[paths], lengths)] * STEP_DEGREES
        path_of_point = np.repeat(np.arange(len(paths)), lengths)
        if not self.is_area:
            return shapely.linestrings(points, indices=path_of_point)
        rings = shapely.linearrings(points, indices=path_of_point)
        return shapely.polygons(rings, indices=np.repeat(np.arange(len(rows)), path_counts))


@cache
def read_theme(name: str) -> Theme:
    with np.load(_FOLDER / f"{name}.npz") as stored:
        steps = np.ascontiguousarray(stored["step_bytes"].T).view("<u4").astype(np.int32)
        vertices = np.cumsum((steps >> 1) ^ -(steps & 1), axis=0, dtype=np.int32)
        path_starts, shape_starts = starts_of(stored["path_lengths"]), starts_of(stored["path_counts"])
        firsts = path_starts[shape_starts[:-1]]
        bounds = np.hstack([edge.reduceat(vertices, firsts) for edge in (np.minimum, np.maximum)])
        is_area, min_zoom = bool(stored["is_area"]), stored["min_zoom_tenths"] / 10
    return Theme(is_area, vertices, path_starts, shape_starts, bounds * STEP_DEGREES, min_zoom)


def write_theme(name: str, shapes: np.ndarray, min_zoom: np.ndarray) -> None:
    """Store single polygons, or single lines, in WGS 84."""
    is_area = shapely.get_dimensions(shapes[0]) == 2
    paths = shapely.get_rings(shapes) if is_area else shapes
    steps = np.diff(np.round(shapely.get_coordinates(paths) / STEP_DEGREES), axis=0, prepend=0).astype("<i4")
    # With the sign in the lowest bit, and like bytes together, nearly all higher bytes are runs of zeros.
    zigzag = ((steps << 1) ^ (steps >> 31)).astype("<u4")
    np.savez_compressed(
        _FOLDER / f"{name}.npz",
        is_area=is_area,
        step_bytes=np.ascontiguousarray(zigzag.view(np.uint8).T),
        path_lengths=shapely.get_num_coordinates(paths).astype("<i4"),
        path_counts=(shapely.get_num_interior_rings(shapes) + 1).astype("<i4"),
        min_zoom_tenths=np.round(10 * min_zoom).astype(np.uint8),
    )
