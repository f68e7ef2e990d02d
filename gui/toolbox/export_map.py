"""Export results as a printed map or a web page."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingOutputString,
    QgsProcessingParameterFileDestination,
    QgsProject,
)
from qgis.PyQt.QtCore import QThread

from ...core.errors import TweetAtlasError
from ...core.maps.content import ExportSettings, prepare_map
from ...core.maps.page import write_page
from ...core.maps.sheet import make_sheet
from ..export.backdrop import read_world
from ..export.findings import is_event_output, read_findings
from ..export.kept_layouts import layout_for
from ..export.printing import print_layout
from ..export.sheet_text import unprintable
from .base import POLYGONS, Algorithm
from .run import Run

FORMATS = {".png": "PNG image", ".pdf": "PDF document", ".svg": "SVG drawing", ".html": "Web page"}
FILE_FILTER = ";;".join(f"{name} (*{suffix})" for suffix, name in FORMATS.items())

_ROLES = ("text", "time", "user")


class ExportMapAlgorithm(Algorithm):
    NAME = "exportmap"
    TITLE = "Export map"
    GROUP = "Export"

    def flags(self) -> Qgis.ProcessingAlgorithmFlags:
        return super().flags() | Qgis.ProcessingAlgorithmFlag.NoThreading

    def define(self) -> None:
        self.add_source(help="The tweets that Find events, Find local tweets or Summarise topics gave.")
        self.add_source(
            "EVENTS",
            "Events",
            POLYGONS,
            optional=True,
            help="Left empty, events are named from their tweets.",
        )
        self.add_settings(ExportSettings)
        self.add_tweet_fields(*_ROLES)
        self.add(QgsProcessingParameterFileDestination("OUTPUT", "Map", FILE_FILTER))
        self.addOutput(QgsProcessingOutputString("LAYOUT", "Name of the print layout"))

    def execute(self, run: Run) -> dict[str, Any]:
        settings, progress, path = run.settings(ExportSettings), run.progress, run.outputs.file("OUTPUT")
        suffix = path.suffix.lower()
        if suffix not in FORMATS:
            raise TweetAtlasError(f'OUTPUT is "{path.name}". End the name in one of {", ".join(FORMATS)}.')
        if suffix != ".html" and QThread.currentThread() != QgsApplication.instance().thread():
            raise TweetAtlasError(
                "Print layouts need QGIS's main thread. Call processing.run outside a task."
            )
        source, events = run.sources["INPUT"], run.sources.get("EVENTS")
        chosen = {role: run.text(f"{role.upper()}_FIELD") for role in _ROLES}
        findings = read_findings(source, events, chosen, progress.part(0, 0.3))
        local_first = events is None and not is_event_output(source)
        content = prepare_map(findings, settings, read_world(), local_first, progress.part(0.3, 0.6))
        progress.info(f"{content.subtitle}.")
        if suffix == ".html":
            write_page(content, path, read_world(), progress.part(0.6, 1))
            return {"LAYOUT": ""}
        sheet = make_sheet(content, settings.top_n, read_world())
        if missing := unprintable("".join([sheet.title, *(row.label + row.lines[0] for row in sheet.key)])):
            progress.warn(f"No font on this computer has {missing}. Install one that does, such as Noto.")
        progress.report(0.7)
        # qgis_process may run without a project.
        project = run.context.project() or QgsProject()
        layout = layout_for(project, sheet, settings.basemap)
        progress.report(0.8)
        print_layout(layout, path)
        return {"LAYOUT": layout.name()}
