"""A report as one HTML file that needs nothing else. All text in it is escaped."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import VERSION
from ..progress import SILENT, Progress
from ..resources import templates
from .figures import as_png, stacked_panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Headline:
    """A figure shown large at the top, with its 95% `interval` if it has one."""

    label: str
    value: Any
    note: str = ""
    interval: tuple[float, float] | None = None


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

    def data_uris(self) -> tuple[str, str]:
        """The picture for a wide screen, and the one for a phone."""
        wide = as_png(self.figure)
        with stacked_panels(self.figure):
            narrow = as_png(self.figure)
        return _data_uri(wide), _data_uri(narrow)


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs (plain strings), tables and plots."""

    heading: str
    blocks: Sequence[str | Table | Plot]


@dataclass(frozen=True)
class Report:
    """`warnings` stand under the headlines. The sections are followed by `terms` with their meanings,
    `inputs` and `parameters` as names and values, and the `references` to cite beside the plugin.
    """

    title: str
    subtitle: str = ""
    headlines: Sequence[Headline] = ()
    sections: Sequence[Section] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    terms: Mapping[str, str] = field(default_factory=dict)
    inputs: Mapping[str, Any] = field(default_factory=dict)
    references: Sequence[str] = ()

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


def file_checksum(path: Path, progress: Progress = SILENT) -> str:
    """The SHA-256 of a file, as `sha256sum` prints it."""
    digest = sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            progress.check()
            digest.update(block)
    return digest.hexdigest()


def values_checksum(columns: Sequence[np.ndarray], progress: Progress = SILENT) -> str:
    """The SHA-256 of columns of numbers or text, the same on every system."""
    digest = sha256()
    for column in columns:
        for rows in SILENT.chunks(len(column)):
            progress.check()
            if column.dtype == object:
                digest.update("\0".join([*map(str, column[rows]), ""]).encode(errors="surrogatepass"))
            else:
                # NaN has several bit patterns.
                digest.update(np.where(np.isnan(column[rows]), np.inf, column[rows]).astype("<f8").tobytes())
    return digest.hexdigest()


def _data_uri(png: bytes) -> str:
    return "data:image/png;base64," + b64encode(png).decode()


def _is_numeric(value: Any) -> bool:
    return shown(value)[:1] in set("–-0123456789")
