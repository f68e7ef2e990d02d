"""The plots for choosing and checking event parameters, drawn from the tables that the algorithms write."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..phrasing import shortened
from ..reports.figures import COLOURS, add_axes, add_legend, plain_ticks
from .settings import LABELS, Study
from .studies import PAIR_KINDS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Columns = Mapping[str, np.ndarray]

CURVE_PANELS = ("distance", "seconds")

_LONGEST_NAME = 50


def draw_curves(figure: Figure, curves: Columns, reach: tuple[float, float]) -> None:
    """A panel for each of `CURVE_PANELS`, ruled at `reach`, and one that sets the ratios side by side.

    Values under 1 are drawn at 1.
    """
    grid = figure.add_gridspec(2, 2, width_ratios=(5, 4))
    places = grid[:, 0], grid[0, 1], grid[1, 1]
    of_ratio = {ratio: curves["ratio"] == ratio for ratio in np.unique(curves["ratio"])}
    for panel, (column, label) in enumerate(zip(CURVE_PANELS, ("eps_space", "eps_time"), strict=True)):
        axes = add_axes(figure, "Tweets, loneliest first", LABELS[label], place=places[panel])
        values = np.maximum(curves[column], 1)
        for ratio, rows in of_ratio.items():
            knee = np.flatnonzero(curves["knee"][rows]).tolist()
            style = "o-" if knee else "-"
            axes.semilogy(
                curves["rank"][rows], values[rows], style, markevery=knee or None, label=f"{ratio:g}"
            )
        axes.axhline(reach[panel], color=COLOURS[6], linestyle="--", linewidth=1)
        # A few far-off tweets would squeeze the part that matters.
        low, high = np.quantile(values, [0.002, 0.97])
        axes.set_ylim(0.8 * min(low, reach[panel]), 2 * max(high, reach[panel]))
        plain_ticks(axes.xaxis)
        plain_ticks(axes.yaxis)
        axes.locator_params("x", nbins=3, integer=True)
    add_legend(figure, "ε1/ε2 (m/s)")

    share = crowded_share(curves, reach)
    axes = add_axes(figure, LABELS["eps_space"], LABELS["eps_time"], f"To take in {share:.0%}", places[2])
    metres = np.maximum([np.quantile(curves["distance"][rows], share) for rows in of_ratio.values()], 1)
    seconds = metres / list(of_ratio)
    axes.loglog(metres, seconds, color=COLOURS[6], linewidth=1)
    for point in zip(metres, seconds, strict=True):
        axes.plot(*point, "s")
    axes.plot(*reach, "+", color=COLOURS[6], markersize=16)
    plain_ticks(axes.xaxis)
    plain_ticks(axes.yaxis)


def crowded_share(curves: Columns, reach: tuple[float, float]) -> float:
    """The share of tweets with enough neighbours within `reach`, on the curve nearest to its ratio."""
    ratio = curves["ratio"][np.abs(np.log(curves["ratio"] * reach[1] / reach[0])).argmin()]
    return float(np.mean(curves["distance"][curves["ratio"] == ratio] <= reach[0]))


def draw_matches(figure: Figure, matches: Columns) -> None:
    sizes = matches["tweets"]
    shares = _share_axes(figure, "Recall: share of its tweets found", "Precision", "Each tagged event", 121)
    shares.set_xlim(-0.04, 1.04)
    area = 15 + 200 * sizes / sizes.max()
    shares.scatter(matches["recall"], matches["precision"], area, alpha=0.5, linewidths=0, clip_on=False)
    by_size = _share_axes(figure, "Tagged tweets", "F1", "By size", 122)
    by_size.plot(sizes, matches["f1"], "o", alpha=0.5, markeredgewidth=0)
    by_size.set_xlim(left=0)
    by_size.locator_params("x", integer=True)


def draw_study(figure: Figure, kind: Study, table: Columns) -> None:
    """`table` is the trials of all studies, or for the study of two events their distances."""
    if kind is Study.PAIR:
        _draw_pair(figure, table)
        return
    trials = {name: column[table["study"] == kind.value] for name, column in table.items()}
    if kind is Study.GRID:
        _draw_grid(figure, trials)
        return
    varied = "eps_text" if kind is Study.TEXT else "user_diversity"
    scores = _share_axes(figure, LABELS[varied], "F-measure", place=121)
    scores.plot(trials[varied], trials["f_measure"], "o-", markersize=4)
    counts = add_axes(figure, LABELS[varied], "Events (dashed: confirmed)", place=122)
    counts.plot(trials[varied], trials["events"], "o-", markersize=4, color=COLOURS[1])
    counts.plot(trials[varied], trials["confirmed"], "s--", markersize=3, color=COLOURS[2])
    _count_axis(counts, trials["events"])


def draw_trials(figure: Figure, trials: Columns) -> None:
    """The score against each parameter that was varied. The first row is the best."""
    varied = [name for name in LABELS if len(np.unique(trials[name])) > 1] or ["eps_space"]
    default = np.array(["defaults" in (note or "") for note in trials["note"]])
    # Trials fan out within their column in a fixed pattern, so that equal scores stay visible.
    offsets = (np.arange(len(default)) * 0.618 + 0.5) % 1 * 0.4 - 0.2
    across = 2 if len(varied) == 4 else min(len(varied), 3)
    grid = 100 * -(-len(varied) // across) + 10 * across
    for number, name in enumerate(varied):
        axes = add_axes(figure, LABELS[name], "Score", place=grid + number + 1)
        values, column = np.unique(trials[name], return_inverse=True)
        x, y = column + offsets, trials["score"]
        axes.plot(x, y, "o", markersize=3.5, alpha=0.45, markeredgewidth=0, label="Tried")
        axes.plot(x[default], y[default], "D", markersize=6, label="Defaults")
        axes.plot(x[:1], y[:1], "*", markersize=12, color=COLOURS[3], label="Best")
        step = -(-len(values) // 4)
        axes.set_xticks(range(0, len(values), step), [f"{value:,g}" for value in values[::step]])
        axes.set_xlim(-0.5, len(values) - 0.5)
        axes.margins(y=0.1)
        axes.tick_params(labelsize=8)
    add_legend(figure)


def _draw_grid(figure: Figure, trials: Columns) -> None:
    axes = add_axes(figure, LABELS["eps_text"], "F-measure")
    reaches = np.column_stack([trials["eps_space"], trials["eps_time"]])
    for (metres, seconds), style in zip(np.unique(reaches, axis=0), ("o--", "o-", "s--", "s-"), strict=True):
        rows = (reaches == (metres, seconds)).all(axis=1)
        label = f"{metres:,g} m, {seconds:,g} s"
        axes.plot(trials["eps_text"][rows], trials["f_measure"][rows], style, markersize=4, label=label)
    axes.set_ylim(trials["f_measure"].min() - 0.05, min(trials["f_measure"].max() + 0.05, 1.02))
    add_legend(figure, "ε1, ε2")


def _draw_pair(figure: Figure, distances: Columns) -> None:
    for number, kind in enumerate(PAIR_KINDS):
        rows, is_last = distances["pairs_of"] == kind, kind == PAIR_KINDS[-1]
        name = shortened(distances["events"][rows][0], _LONGEST_NAME)
        labels = ("Text difference of two tweets" if is_last else ""), "Pairs"
        axes = add_axes(figure, *labels, "Between the two" if is_last else f"Within {name}", 311 + number)
        starts, ends, pairs = (distances[key][rows] for key in ("distance_from", "distance_to", "pairs"))
        axes.bar((starts + ends) / 2, pairs, 0.9 * (ends - starts), color=COLOURS[number])
        axes.set_xlim(0, 1)
        axes.tick_params(labelbottom=is_last)
        _count_axis(axes, pairs)
        axes.set_ylim(bottom=0)


def _share_axes(figure: Figure, x_label: str, y_label: str, title: str = "", place: int = 111) -> Axes:
    axes = add_axes(figure, x_label, y_label, title, place)
    axes.set_ylim(-0.04, 1.04)
    return axes


def _count_axis(axes: Axes, counts: np.ndarray) -> None:
    most = max(counts.max(), 1)
    axes.set_ylim(-0.04 * most, 1.04 * most)
    axes.locator_params("y", integer=True, steps=[1, 2, 5, 10], nbins="auto")
    plain_ticks(axes.yaxis)
