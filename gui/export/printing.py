"""Print a layout to a file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qgis.core import Qgis, QgsLayoutExporter, QgsPrintLayout, QgsProjectMetadata
from qgis.PyQt.QtCore import QDateTime

from ...core.errors import TweetAtlasError

_DPI = 300


def print_layout(layout: QgsPrintLayout, path: Path) -> None:
    exporter, suffix = QgsLayoutExporter(layout), path.suffix.lower()
    if suffix == ".png":
        written = exporter.renderPageToImage(0, dpi=_DPI).save(str(path), "PNG")
    else:
        settings = exporter.PdfExportSettings() if suffix == ".pdf" else exporter.SvgExportSettings()
        settings.dpi, settings.exportMetadata, settings.forceVectorOutput = _DPI, False, True
        settings.textRenderFormat = Qgis.TextRenderFormat.AlwaysText
        if suffix == ".pdf":
            settings.appendGeoreference = False
            with _without_metadata(layout):
                result = exporter.exportToPdf(str(path), settings)
        else:
            result = exporter.exportToSvg(str(path), settings)
        written = result == QgsLayoutExporter.ExportResult.Success and _is_whole(path)
    if not written:
        raise TweetAtlasError(f"{path.name} could not be written. The disk may be full.")
    if suffix == ".svg":
        # Qt names one font, and a reader who lacks it would get a serif.
        path.write_bytes(
            re.sub(rb'(<text [^>]*font-family="[^"]*)', rb"\1, Arial, sans-serif", path.read_bytes())
        )


@contextmanager
def _without_metadata(layout: QgsPrintLayout) -> Iterator[None]:
    """QGIS puts the project's author, by default the user's login name, in a PDF even when told not to."""
    project, bare = layout.project(), QgsProjectMetadata()
    metadata, was_dirty = QgsProjectMetadata(project.metadata()), project.isDirty()
    bare.setTitle(layout.name())
    bare.setCreationDateTime(QDateTime.currentDateTimeUtc())
    project.setMetadata(bare)
    try:
        yield
    finally:
        project.setMetadata(metadata)
        project.setDirty(was_dirty)


def _is_whole(path: Path) -> bool:
    # Qt reports success even when the disk fills up half way.
    return path.exists() and path.read_bytes().rstrip().endswith((b"%%EOF", b"</svg>"))
