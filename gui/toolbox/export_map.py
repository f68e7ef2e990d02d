"""Export results as a printed map or a web page."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProject,
)
from qgis.PyQt.QtCore import QThread

from ...core.errors import TweetAtlasError
from ...core.maps.settings import ExportSettings
from .base import POLYGONS, Algorithm
from .run import Run

if TYPE_CHECKING:
    from pathlib import Path

    from ...core.maps.content import MapContent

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
        vectors = Qgis.ProcessingSourceType.VectorAnyGeometry
        self.add(
            QgsProcessingParameterMultipleLayers(
                "LAYERS", "Layers to draw underneath", vectors, optional=True
            ),
            "Such as your own streets or districts. They are published as they are.",
        )
        self.add_tweet_fields(*_ROLES)
        self.add(QgsProcessingParameterFileDestination("OUTPUT", "Map", FILE_FILTER))
        self.addOutput(QgsProcessingOutputString("LAYOUT", "Name of the print layout"))

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        from ..export.underlays import OwnLayer

        self._own_layers = list(map(OwnLayer, self.parameterAsLayerList(parameters, "LAYERS", context)))
        return super().prepareAlgorithm(parameters, context, feedback)

    def execute(self, run: Run) -> dict[str, Any]:
        from ...core.maps.content import prepare_map
        from ...core.maps.page import write_page
        from ..export.findings import is_event_output, read_findings

        settings, progress, path = run.settings(ExportSettings), run.progress, run.outputs.file("OUTPUT")
        suffix = path.suffix.lower()
        if suffix not in FORMATS:
            raise TweetAtlasError(f'OUTPUT is "{path.name}". End the name in one of {", ".join(FORMATS)}.')
        if suffix != ".html" and QThread.currentThread() != QgsApplication.instance().thread():
            raise TweetAtlasError(
                "Print layouts need QGIS's main thread. Call processing.run outside a task."
            )
        source, events = run.sources["INPUT"], run.sources.get("EVENTS")
        for layer in self._own_layers:
            layer.check(source)
        chosen = {role: run.text(f"{role.upper()}_FIELD") for role in _ROLES}
        findings = read_findings(source, events, chosen, progress.part(0, 0.3))
        local_first = events is None and not is_event_output(source)
        content = prepare_map(findings, settings, local_first, progress.part(0.3, 0.6))
        progress.info(f"{content.subtitle}.")
        if suffix == ".html":
            underlays = [layer.underlay(progress.part(0.6, 0.6)) for layer in self._own_layers]
            write_page(content, path, underlays, progress.part(0.6, 1))
            return {"LAYOUT": ""}
        return {"LAYOUT": self._print(run, content, settings, path)}

    def _print(self, run: Run, content: MapContent, settings: ExportSettings, path: Path) -> str:
        """Returns the layout's name."""
        from ...core.maps.sheet import make_sheet
        from ..export.kept_layouts import layout_for
        from ..export.printing import print_layout
        from ..export.sheet_text import unprintable

        sheet = make_sheet(content, settings.top_n)
        if missing := unprintable("".join([sheet.title, *(row.label + row.lines[0] for row in sheet.key)])):
            run.progress.warn(f"No font on this computer has {missing}. Install one that does, such as Noto.")
        run.progress.report(0.7)
        # qgis_process may run without a project.
        project = run.context.project() or QgsProject()
        underlays = [layer.in_project(project) for layer in self._own_layers]
        layout = layout_for(project, sheet, settings.basemap, underlays)
        run.progress.report(0.8)
        print_layout(layout, path)
        return layout.name()
