"""The offline basemap of a frame: Natural Earth's shapes and the gazetteer's names, thinned to the scale."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from .labels import Label, PlaceName, place_labels, place_names
from .natural_earth import read_theme
from .plane import Plane
from .themes import LAND, NAME_COLOUR, PIXELS_PER_MM, THEMES, WATER, ZOOM_0

# An island, lake or town under this many pixels across is a speck.
_SMALLEST_AREA = 2.5


@dataclass(frozen=True)
class Basemap:
    """`shapes` has each theme that can be trusted at this scale, in the plane and cut to the frame."""

    frame: np.ndarray
    metres_per_pixel: float
    shapes: dict[str, np.ndarray]
    names: list[PlaceName]

    @property
    def background(self) -> str:
        return WATER if "land" in self.shapes else LAND

    def labels(self, obstacles: np.ndarray | None = None, most: int = 36) -> list[Label]:
        """The names that find room. `obstacles` is (circles, 3): x, y and radius in the plane."""
        obstacles = np.empty((0, 3)) if obstacles is None else obstacles
        borders = self.shapes.get("borders", np.empty(0, object))
        return place_labels(self.names, self.frame, self.metres_per_pixel, obstacles, borders, most)


def make_basemap(plane: Plane, frame: np.ndarray, pixels: float = 600) -> Basemap:
    """For a map `pixels` wide, at 96 to the inch. `frame` is [[west, south], [east, north]] in the plane."""
    scale = float(frame[1, 0] - frame[0, 0]) / pixels
    shapes = {
        name: theme_shapes(name, plane, frame, scale, scale / 3)
        for name, style in THEMES.items()
        if scale >= style.closest
    }
    return Basemap(frame, scale, shapes, place_names(plane, frame, scale))


def theme_shapes(
    name: str,
    plane: Plane,
    frame: np.ndarray | None,
    scale: float,
    tolerance: float,
    unless_at: float = np.inf,
) -> np.ndarray:
    """What a theme shows at `scale` metres to a pixel, less what it shows at the wider scale `unless_at`.

    Without a frame, of the whole world.
    """
    theme, (west, south, east, north) = read_theme(name), plane.window(frame)
    widest = widest_scales(name)
    wanted = (widest >= scale) & (widest < unless_at)
    wanted &= (theme.bounds[:, 1] <= north) & (theme.bounds[:, 3] >= south)
    wanted &= np.any(
        [
            (theme.bounds[:, 0] + turn <= east) & (theme.bounds[:, 2] + turn >= west)
            for turn in (-360, 0, 360)
        ],
        axis=0,
    )
    if not wanted.any():
        return np.empty(0, object)
    shapes = theme.shapes(np.flatnonzero(wanted))
    if not theme.is_area:
        # Joined up, short stretches simplify well and their dashes run on.
        shapes = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(shapes)))
    return plane.draw(shapes, frame, tolerance)[0]


def widest_scales(name: str) -> np.ndarray:
    """For each shape of a theme, the most metres to a pixel at which it shows."""
    theme = read_theme(name)
    # Coasts and borders have level 0, and show on any map.
    by_rank = np.where(theme.min_zoom > 0, ZOOM_0 / 2 ** (theme.min_zoom + THEMES[name].delay), 1e7)
    extent = 111_000 * (theme.bounds[:, 2:] - theme.bounds[:, :2]).max(axis=1)
    return np.minimum(by_rank, extent / _SMALLEST_AREA) if theme.is_area else by_rank


def paths_of(shapes: np.ndarray) -> list[np.ndarray]:
    """The (vertices, 2) of every ring, line and point. Holes turn the other way from outer rings."""
    parts = shapely.get_parts(shapely.get_parts(shapes))
    is_area = shapely.get_dimensions(parts) == 2
    paths = np.concatenate([shapely.get_rings(shapely.normalize(parts[is_area])), parts[~is_area]])
    ends = np.cumsum(shapely.get_num_coordinates(paths))
    return [path for path in np.split(shapely.get_coordinates(paths), ends) if len(path)]


def draw_basemap(axes: Any, basemap: Basemap, obstacles: np.ndarray | None = None) -> None:
    """On matplotlib's `axes`, whose limits it sets. Shapes get zorder 0 and names 4. Credit themes.CREDIT."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path
    from matplotlib.patheffects import withStroke

    (west, south), (east, north) = basemap.frame
    axes.set(xlim=(west, east), ylim=(south, north), aspect="equal", facecolor=basemap.background)
    for name, shapes in basemap.shapes.items():
        if paths := [Path(vertices) for vertices in paths_of(shapes)]:
            style = THEMES[name]
            patch = PathPatch(
                Path.make_compound_path(*paths),
                facecolor=style.fill or "none",
                edgecolor=style.stroke or "none",
                linewidth=0.75 * PIXELS_PER_MM * style.width_mm,
                linestyle="--" if style.dashed else "-",
                zorder=0,
            )
            axes.add_artist(patch)
    for label in basemap.labels(obstacles):
        if label.has_dot:
            axes.plot(*label.position, "o", color=NAME_COLOUR, markersize=1.5, zorder=4)
        axes.text(
            *(label.position + label.side * label.gap * basemap.metres_per_pixel),
            label.text,
            color=NAME_COLOUR,
            fontsize=0.9 * label.points,
            fontstyle="italic" if label.kind == "district" else "normal",
            ha=("right", "center", "left")[int(label.side[0]) + 1],
            va=("top", "center", "bottom")[int(label.side[1]) + 1],
            parse_math=False,
            path_effects=[withStroke(linewidth=1.5, foreground=LAND)],
            zorder=4,
        )
