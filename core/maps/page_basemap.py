"""The basemap of the web page: plates of ever finer detail, of which the reader sees the best that fits."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from ..progress import Progress
from .basemap import paths_of, theme_shapes
from .content import MapContent, Underlay
from .labels import PlaceName, names_around, place_names
from .masking import plain
from .plane import Plane, is_inside
from .themes import PIXELS_PER_MM, THEMES

# A plate is stored as if it were this many pixels wide, and a reader's map is about _VIEW_PIXELS.
_PLATE_PIXELS, _VIEW_PIXELS = 2_400, 900
_WORLD_SCALE = 25_000
# Metres: the side of a plate that has all of Natural Earth's detail, and of the widest before the world's.
_CLOSE_SIDE, _WIDEST_SIDE = 200_000, 9_000_000
_CLOSE_PLATES, _ENTRIES_WITH_NAMES = 8, 150
_MOST_NAMES_OF_PLATE = 700
_MOST_UNDERLAY_VERTICES = 150_000


def basemap_data(content: MapContent, underlays: Sequence[Underlay], progress: Progress) -> dict[str, Any]:
    plane = content.plane
    spots = np.array([entry.position for subject in content.subjects for entry in subject.entries]).reshape(
        -1, 2
    )
    spots = spots[np.isfinite(spots[:, 0])]
    frames = _plate_frames(content, spots)
    plates, names = [], names_around(plane, *plane.unproject(spots[:_ENTRIES_WITH_NAMES]).T)
    for done, frame in enumerate(frames):
        progress.report(done / len(frames))
        scale = _WORLD_SCALE if frame is None else np.ptp(frame, axis=0).max() / _PLATE_PIXELS
        plates.append(_plate(plane, None if frame is None else tuple(frame.ravel().tolist()), scale))
        names += place_names(plane, frame, 2 * scale)[: _MOST_NAMES_OF_PLATE // (4 if frame is None else 1)]
    home = np.ptp(content.frame, axis=0).max() / _VIEW_PIXELS
    around = _square(content.frame.mean(axis=0), 2 * home * _VIEW_PIXELS)
    for scale in (home, home / 3):
        names += place_names(plane, around, scale)[:_MOST_NAMES_OF_PLATE]
    regions = [] if content.regions is None else [content.regions]
    return {
        "themes": {
            name: {
                "isArea": bool(style.fill),
                "width": style.width_mm * PIXELS_PER_MM,
                "closest": style.closest,
                "dashed": style.dashed,
            }
            for name, style in THEMES.items()
        },
        "plates": plates,
        "names": [
            _name(name) for name in sorted(set(names), key=_importance) if np.isfinite(name.position[0])
        ],
        "underlays": [
            _underlay(underlay, plane, around, home / 8, progress)
            for underlay in (*underlays[::-1], *regions)
        ],
    }


def steps(pairs: np.ndarray) -> list[int]:
    """Pairs of whole numbers, each as its difference from the last: far fewer digits."""
    return np.diff(pairs.astype(np.int64), axis=0, prepend=0).ravel().tolist()


def _plate_frames(content: MapContent, spots: np.ndarray) -> list[np.ndarray | None]:
    """None for the world, then the surroundings, the frame, and the top entries where that is coarse."""
    middle, side = content.frame.mean(axis=0).round(-4), np.ptp(content.frame, axis=0).max()
    near = max(2.4 * side, _CLOSE_SIDE)
    sides = [] if content.plane.is_world else [max(5 * near, 2_500_000), near]
    frames = [
        _square(middle, side) for side in sorted({min(side, _WIDEST_SIDE) for side in sides}, reverse=True)
    ]
    close = [frame for frame in frames if np.ptp(frame[:, 0]) <= 5 * _CLOSE_SIDE]
    for spot in spots:
        reach = _square(spot, _CLOSE_SIDE / 2)
        if len(frames) < _CLOSE_PLATES and not any(is_inside(reach, frame).all() for frame in close):
            close.append(_square(spot, _CLOSE_SIDE))
            frames.append(close[-1])
    return [None, *frames]


@lru_cache(maxsize=4)
def _plate(plane: Plane, bounds: tuple[float, ...] | None, scale: float) -> dict[str, Any]:
    """Each theme in a few tiers, which appear one after the other as the reader zooms in."""
    frame, step = None if bounds is None else np.reshape(bounds, (2, 2)), max(round(scale / 2), 1)
    tiers = []
    for name in THEMES:
        for wider, closer in pairwise([np.inf, 4 * scale, 1.5 * scale, scale / 2]):
            shapes = theme_shapes(name, plane, frame, closer, 0.7 * scale, unless_at=wider)
            if len(shapes):
                widest = None if wider == np.inf else round(1.4 * closer)
                tiers.append({"theme": name, "widest": widest, "paths": _paths(shapes, step)})
    return {"frame": bounds, "step": step, "tiers": tiers}


def _underlay(
    underlay: Underlay, plane: Plane, frame: np.ndarray, tolerance: float, progress: Progress
) -> dict[str, Any]:
    shapes, source = plane.draw(underlay.shapes, frame, tolerance)
    order = np.argsort(-shapely.length(shapes), kind="stable")
    kept = order[np.cumsum(shapely.get_num_coordinates(shapes[order])) <= _MOST_UNDERLAY_VERTICES]
    if len(kept) < len(shapes):
        progress.warn(
            f"A layer is too detailed: the page has its longest {len(kept):,} of {len(shapes):,} shapes."
        )
    shapes, names = shapes[kept], underlay.names[source[kept]]
    middles = shapely.get_coordinates(shapely.point_on_surface(shapes[names != ""])).round().tolist()
    step = max(round(tolerance), 1)
    return {
        "colour": underlay.colour,
        "isArea": bool((shapely.get_dimensions(shapes) == 2).any()),
        "step": step,
        "paths": _paths(shapes, step),
        "names": [
            [plain(name), "own", *at, 0, 0, None]
            for name, at in zip(names[names != ""], middles, strict=True)
        ],
    }


def _paths(shapes: np.ndarray, step: int) -> list[list[int]]:
    return [steps(np.round(path / step)) for path in paths_of(shapes)]


def _name(name: PlaceName) -> list[Any]:
    closest, widest = name.scales
    return [
        name.text,
        name.kind,
        *map(round, (*name.position, name.radius, closest)),
        round(min(widest, 1e6)),
    ]


def _importance(name: PlaceName) -> tuple[float, str, tuple[float, float]]:
    return -name.weight, name.text, name.position


def _square(middle: np.ndarray, side: float) -> np.ndarray:
    return (middle + np.array([[-side], [side]]) / 2).round()
