"""Import tweets: a file, folder or archive of any usual kind, as a point layer."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
)

from ...core.errors import TweetAtlasError
from ...core.importing.result import SKIPPED_FIELDS
from ...core.importing.settings import ImportSettings
from ..layers.writing.columns import BOOLEAN, LONG, REAL, TEXT, TIME, Column
from .base import POINTS, Algorithm
from .run import Run

if TYPE_CHECKING:
    from ...core.importing.importer import Imported

ALIASES = {
    "tweet_id": "Tweet id",
    "time": "Time (UTC)",
    "user": "Author",
    "text": "Text",
    "precision": "Precision",
    "uncertainty_m": "Uncertainty (m)",
    "is_retweet": "Retweet",
    "mentions": "Mentions",
    "reply_to": "Reply to",
    "links": "Links",
}
_KINDS = {str: TEXT, int: LONG, float: REAL, bool: BOOLEAN}
_COUNTS = {
    "READ": ("read", "Records read"),
    "EXACT": ("exact", "Located exactly"),
    "PLACE": ("place", "Located by place"),
    "NOT_LOCATED": ("not_located", "Not located"),
    "MERGED": ("merged", "Repeats merged"),
    "SKIPPED_COUNT": ("skipped", "Skipped"),
}


class _FileOrFolder(QgsProcessingParameterFile):
    """QGIS's own parameter takes one or the other."""

    def checkValueIsAcceptable(self, value: Any, context: QgsProcessingContext | None = None) -> bool:
        return bool(value) if isinstance(value, str) else super().checkValueIsAcceptable(value, context)


class ImportTweetsAlgorithm(Algorithm):
    NAME = "importtweets"
    TITLE = "Import tweets"
    GROUP = "Data"

    def define(self) -> None:
        self.add(
            _FileOrFolder("INPUT", "File or folder of tweets"),
            "JSON, delimited text, a workbook or a GIS file; or a folder, .zip, .tar or .gz of them.",
        )
        self.add_settings(ImportSettings)
        self.add_sink("OUTPUT", "Tweets", POINTS)
        self.add_sink("SKIPPED", "Skipped lines", optional=True)
        self.add_numbers(**{name: label for name, (_, label) in _COUNTS.items()})
        self.addOutput(
            QgsProcessingOutputString("REPORT", "What was taken from where, with doubts and notes (JSON)")
        )

    def execute(self, run: Run) -> dict[str, Any]:
        from ...core.importing.importer import import_batches, read_batches

        if not run.text("INPUT"):
            raise TweetAtlasError("INPUT is empty. Choose a file or a folder of tweets.")
        path, settings = Path(run.text("INPUT")), run.settings(ImportSettings)
        said: list[str] = []
        progress = replace(
            run.progress, info=_noting(run.progress.info, said), warn=_noting(run.progress.warn, said)
        )
        with (
            closing(
                read_batches(path, progress.part(0, 0.6), settings.encoding, run.outputs.paths())
            ) as batches,
            import_batches(path.name, batches, settings, progress) as imported,
        ):
            _write(imported, run)
        report, counts = imported.report, imported.counts
        notes = [line for line in said if line not in (*report.doubts, report.table())]
        run.progress.info(str(counts))
        return {
            **{name: getattr(counts, count) for name, (count, _) in _COUNTS.items()},
            "REPORT": json.dumps(
                {**asdict(report), "notes": notes, "counts": asdict(counts)}, ensure_ascii=False
            ),
        }


def _noting(tell: Callable[[str], None], said: list[str]) -> Callable[[str], None]:
    def note(line: str) -> None:
        said.append(line)
        tell(line)

    return note


def _write(imported: Imported, run: Run) -> None:
    from ...core.projection import WGS84
    from ..layers.writing.bulk import write_points
    from ..layers.writing.sinks import points
    from ..styles.events import style_imported

    if run.outputs.wants("OUTPUT"):
        columns = [
            Column(name, TIME if name == "time" else _KINDS[kind], alias=ALIASES.get(name, ""))
            for name, kind in imported.fields.items()
        ]
        parts = imported.batches(run.progress.part(0.6, 1))
        batches = ((lon, lat, list(values.values())) for lon, lat, values in parts)
        if table := run.outputs.package_table("OUTPUT", columns, style_imported):
            write_points(table, columns, batches)
        else:
            crs = QgsCoordinateReferenceSystem(WGS84)
            sink = run.outputs.open("OUTPUT", columns, Qgis.WkbType.Point, crs, style_imported)
            for lon, lat, values in batches:
                sink.add(values, points(lon, lat))
    if run.outputs.wants("SKIPPED"):
        columns = [Column(name, _KINDS[kind], alias=name.title()) for name, kind in SKIPPED_FIELDS.items()]
        sink = run.outputs.open("SKIPPED", columns)
        for lines in imported.skipped(run.progress):
            sink.add(list(lines.values()))
