"""The two pictures of a brief: a curve over time, and a map of cells or areas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from ..durations import DAY, HOUR
from ..maps.basemap import draw_basemap, make_basemap
from ..maps.clock import Clock
from ..maps.plane import Plane, distance_text
from ..reports.figures import add_axes, as_png, new_figure
from .curves import WordCurve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.path import Path

CURVE_INCHES, MAP_INCHES = (7.2, 1.75), (4.1, 4.1)

_INK = "#20262c"
_MOST_TICKS = 8
_TICK_STEPS = (60, 300, 900, 1800, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY)
_NARROWEST_MAP = 5_000


@dataclass(frozen=True)
class Patch:
    """Polygons of one colour, in the plane's metres, and their line in the key ("" for none)."""

    shapes: np.ndarray
    colour: str
    label: str = ""


def step_text(seconds: float) -> str:
    """
    >>> step_text(60), step_text(900), step_text(7200)
    ('minute', '15 minutes', '2 hours')
    """
    unit, name = next(pair for pair in ((DAY, "day"), (HOUR, "hour"), (60, "minute")) if seconds >= pair[0])
    return name if seconds == unit else f"{seconds / unit:g} {name}s"


def curve_picture(curve: WordCurve, clock: Clock, colours: Sequence[str], marks: dict[str, float]) -> bytes:
    """`colours` has one for each bin, and `marks` are named moments, earliest first."""
    figure = new_figure(*CURVE_INCHES)
    axes = add_axes(figure, "", f"Tweets per\n{step_text(curve.step)}")
    axes.bar(curve.edges[:-1], curve.count, 0.9 * curve.step, align="edge", color=colours, linewidth=0)
    tallest = max(curve.count.max(), 1)
    if curve.baseline is not None:
        axes.stairs(curve.baseline, curve.edges, baseline=None, color=_INK, linewidth=1, label="Usual")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), frameon=False, fontsize=9, borderpad=0)
        tallest = max(tallest, curve.baseline.max())
    start, end = curve.edges[[0, -1]]
    for level, (name, moment) in enumerate(marks.items()):
        top, is_late = tallest * (1.1 + 0.2 * (len(marks) - 1 - level)), moment > start + 0.7 * (end - start)
        axes.vlines(moment, 0, top, color=_INK, linewidth=0.8, linestyles=":")
        text = f" {name} {clock.at(moment):%H:%M} "
        axes.text(moment, top, text, ha="right" if is_late else "left", va="center", fontsize=9, color=_INK)
    axes.set(xlim=(start, end), ylim=(0, tallest * (1.05 + 0.2 * len(marks))))
    axes.locator_params(axis="y", integer=True, nbins=4)
    axes.grid(False, axis="x")
    _mark_times(axes, start, end, clock)
    return as_png(figure)


def map_picture(plane: Plane, focus: np.ndarray, patches: Sequence[Patch], key_title: str) -> bytes:
    """The map is framed on `focus`, (points, 2). Later patches cover earlier ones."""
    from matplotlib.collections import PatchCollection
    from matplotlib.patches import PathPatch, Rectangle

    figure = new_figure(*MAP_INCHES)
    axes = figure.add_subplot()
    frame = _frame(focus)
    draw_basemap(axes, make_basemap(plane, frame))
    for patch in patches:
        paths = [PathPatch(_path(shape)) for shape in shapely.get_parts(patch.shapes) if shape.area]
        style: dict[str, Any] = {
            "facecolor": patch.colour,
            "edgecolor": "white",
            "linewidth": 0.3,
            "alpha": 0.75,
        }
        axes.add_collection(PatchCollection(paths, zorder=2.5, **style), autolim=False)
    keyed = [patch for patch in reversed(patches) if patch.label]
    figure.legend(
        [Rectangle((0, 0), 1, 1, facecolor=patch.colour, alpha=0.75) for patch in keyed],
        [patch.label for patch in keyed],
        title=key_title,
        loc="lower center",
        ncol=4,
        frameon=False,
        fontsize=8,
        title_fontsize=8,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1,
        borderpad=0,
    )
    figure.set_layout_engine("none")
    axes.set_position((0.005, 0.135, 0.99, 0.86))
    axes.set(xlim=frame[:, 0], ylim=frame[:, 1], xticks=[], yticks=[])
    _scale_bar(axes, frame, plane)
    return as_png(figure)


def _mark_times(axes: Axes, start: float, end: float, clock: Clock) -> None:
    """Ticks at round times of the zone's own clock, with the date wherever it changes."""
    shortest = (end - start) / _MOST_TICKS
    step = next((step for step in _TICK_STEPS if step >= shortest), np.ceil(shortest / DAY) * DAY)
    offset = clock.at(start).utcoffset()
    first = start + (-start - (offset.total_seconds() if offset else 0)) % min(step, DAY)
    ticks, labels, last_day = np.arange(first, end + 1, step), [], ""
    for tick in ticks:
        # Noon names the day whatever summer time has done to midnight.
        day, _, hour = clock.moment(tick + (DAY / 2 if step >= DAY else 0)).partition(", ")
        labels.append(
            day.replace(" ", "\n", 1) if step >= DAY else hour if day == last_day else f"{hour}\n{day}"
        )
        last_day = day
    axes.set_xticks(ticks, labels)


def _frame(focus: np.ndarray) -> np.ndarray:
    """[[west, south], [east, north]] in the shape of the map's panel."""
    low, high = focus.min(axis=0), focus.max(axis=0)
    shape = np.array([0.99 * MAP_INCHES[0] / (0.86 * MAP_INCHES[1]), 1])
    half = shape * max(0.6 * ((high - low) / shape).max(), _NARROWEST_MAP / 2)
    return np.array([(low + high) / 2 - half, (low + high) / 2 + half])


def _path(polygon: shapely.Polygon) -> Path:
    from matplotlib.path import Path

    # Normalised, holes run against their shell and so are left unfilled.
    rings = shapely.get_rings(shapely.normalize(polygon))
    return Path.make_compound_path(*(Path(shapely.get_coordinates(ring), closed=True) for ring in rings))


def _scale_bar(axes: Axes, frame: np.ndarray, plane: Plane) -> None:
    if plane.is_world:
        return
    size = frame[1] - frame[0]
    lengths = np.outer(10 ** np.arange(2, 8), [1, 2, 5]).ravel()
    length, (x, y) = lengths[lengths <= size[0] / 4][-1], frame[0] + 0.035 * size
    axes.plot([x, x + length], [y, y], color=_INK, linewidth=1.5, solid_capstyle="butt", zorder=9)
    axes.text(x, y + 0.015 * size[1], distance_text(length), fontsize=8, color=_INK, zorder=9)
