"""A report as one HTML file that needs nothing else. All text in it is escaped."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import VERSION
from ..progress import SILENT, Progress
from ..resources import templates
from .figures import as_png

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Headline:
    """A figure shown large at the top."""

    label: str
    value: Any
    note: str = ""


@dataclass(frozen=True)
class Table:
    """Numbers are set to the right, floats with three decimals. The rows numbered in `marked` stand out."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    marked: Sequence[int] = ()

    def numeric(self) -> list[bool]:
        """Which columns start with a digit throughout, formatted numbers such as "250 m" included."""
        return [all(_is_numeric(row[column]) for row in self.rows) for column in range(len(self.header))]


@dataclass(frozen=True)
class Plot:
    figure: Figure
    caption: str

    def data_uri(self) -> str:
        return "data:image/png;base64," + b64encode(as_png(self.figure)).decode()


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs (plain strings), tables and plots."""

    heading: str
    blocks: Sequence[str | Table | Plot]


@dataclass(frozen=True)
class Report:
    """`warnings` stand under the headlines; `parameters`, as names and values, close the report."""

    title: str
    subtitle: str = ""
    headlines: Sequence[Headline] = ()
    sections: Sequence[Section] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    def html(self, progress: Progress = SILENT) -> str:
        pages = templates(trim_blocks=True, lstrip_blocks=True)
        pages.filters["shown"] = shown
        pages.tests["table"] = lambda block: isinstance(block, Table)
        pieces = []
        # Plots are drawn as the page reaches them, so Cancel waits for one at most.
        for piece in pages.get_template("report.html").generate(report=self, version=VERSION):
            progress.check()
            pieces.append(piece)
        return "".join(pieces)

    def write(self, path: Path | str, progress: Progress = SILENT) -> None:
        Path(path).write_text(self.html(progress), encoding="utf-8", errors="replace")


def shown(value: Any, float_format: str = ",.3f") -> str:
    """A value as a report shows it."""
    if value is None or value != value:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return format(value, "," if isinstance(value, Integral) else float_format)
    return str(value)


def _is_numeric(value: Any) -> bool:
    return shown(value)[:1] in set("–-0123456789")
