"""The one style of every plot. Figures are made without pyplot, whose global state threads cannot share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from threading import Lock
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.gridspec import SubplotSpec

# Okabe and Ito's colours, which colour-blind readers can tell apart, and which show on light and dark.
COLOURS = ("#2b83c6", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#8c8c8c", "#b5a300")

# A phone shows this width on about 350 px, so that text of 9 points is 11 px high.
_PHONE_INCHES = 4.0
_STACKED_PANEL_INCHES = 2.1
_LEGEND_CHARACTERS = 46

# matplotlib's caches are not made for two drawings at once.
_drawing = Lock()


def new_figure(width: float = 8.6, height: float = 3.8) -> Figure:
    """An empty figure, sized in inches. Give it panels with `add_axes`."""
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    return Figure(figsize=(width, height), layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.08))


def add_axes(
    figure: Figure, x_label: str, y_label: str, title: str = "", place: int | SubplotSpec = 111
) -> Axes:
    """A panel in the shared style. `place` is rows, columns and position, such as 121, or a grid's cells."""
    axes = figure.add_subplot(place)
    axes.set_prop_cycle(color=COLOURS)
    axes.set_xlabel(without_maths(x_label), fontsize=9.5)
    axes.set_ylabel(without_maths(y_label), fontsize=9.5)
    axes.set_title(without_maths(title), loc="left", fontsize=10.5, fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    axes.grid(color="#888888", alpha=0.2, linewidth=0.8)
    axes.set_axisbelow(True)
    return axes


def add_legend(figure: Figure, title: str = "") -> None:
    """The key of the first panel's labelled lines, above it, where it hides nothing and takes no width."""
    axes = figure.axes[0]
    handles, labels = axes.get_legend_handles_labels()
    longest = max(map(len, labels), default=0)
    axes.legend(
        handles,
        [without_maths(label) for label in labels],
        title=without_maths(title) or None,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        borderaxespad=2.2 if axes.get_title("left") else 0.2,
        ncols=max(_LEGEND_CHARACTERS // (longest + 5), 1),
        frameon=False,
        fontsize=9,
        title_fontsize=9,
        handlelength=1.4,
        handletextpad=0.4,
        columnspacing=0.9,
    )


@contextmanager
def stacked_panels(figure: Figure) -> Iterator[None]:
    """A finished figure laid out for a phone: narrow, with each panel under the one before."""
    count, size = len(figure.axes), (figure.get_figwidth(), figure.get_figheight())
    places: list[Any] = [axes.get_subplotspec() for axes in figure.axes]
    grid = figure.add_gridspec(count, 1)
    for row, axes in enumerate(figure.axes):
        axes.set_subplotspec(grid[row])
    figure.set_size_inches(_PHONE_INCHES, _STACKED_PANEL_INCHES * count + 1.2)
    yield
    for axes, place in zip(figure.axes, places, strict=True):
        axes.set_subplotspec(place)
    figure.set_size_inches(size)


def without_maths(text: str) -> str:
    """Text that matplotlib will not read as a formula."""
    return text.replace("$", r"\$")


def plain_ticks(axis: Axis) -> None:
    """Numbers such as 10,000 and 0.01, also on a logarithmic axis, whose own labels are formulas."""
    from matplotlib.ticker import LogLocator, NullLocator

    if axis.get_scale() == "log":
        low, high = axis.get_view_interval()
        # With under two ticks in view, matplotlib falls back on even steps, which crowd at the top.
        steps = (1, 2, 5) if high / low < 10 else (1, 3) if high / low < 100 else (1,)
        axis.set_major_locator(LogLocator(subs=steps))
    # Laying out minor ticks takes longer than all the rest of a plot.
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")


def recolour(figure: Figure, paper: str, ink: str) -> None:
    """Give a finished figure the colours of a window."""
    from matplotlib.text import Text

    figure.set_facecolor(paper)
    for axes in figure.axes:
        axes.set_facecolor(paper)
        axes.tick_params(which="both", colors=ink)
        axes.spines[:].set_color(ink)
    for text in figure.findobj(Text):
        text.set_color(ink)


def as_png(figure: Figure) -> bytes:
    image = BytesIO()
    with _drawing:
        figure.savefig(image, format="png", dpi=180, metadata={"Software": None})
    return image.getvalue()
