"""The outputs of one run: checked at the start, written aside, and put in place together at the end."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
)

from ....core.errors import TweetAtlasError
from ....core.progress import SILENT, Progress
from ....core.projection import WGS84, reproject
from ..geopackage import DatabaseTable
from ..reading.source import Source, crs_text
from .bulk import copy_with_columns
from .columns import Column, fields_of
from .copying import copy_features, fields_of_copy, in_layer_terms, names_in_copy
from .destinations import FileDestination, ProviderDestination, overlap, parse_destination
from .sinks import FileSink, HeldSink, Sink, as_geometries
from .staging import StagedFile, commit_together, server_table_set_aside
from .styling import Style, Styling


class Outputs:
    """An output that the user skipped is simply not written. `record` is stored with each layer."""

    def __init__(
        self, algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> None:
        self.record: dict[str, Any] = {}
        self.files_to_load: list[str] = []
        self._algorithm, self._parameters, self._context = algorithm, parameters, context
        self._wanted: set[str] = set()
        self._files: dict[str, StagedFile] = {}
        self._in_providers: dict[str, ProviderDestination] = {}
        self._layer_ids: dict[str, str] = {}
        self._sinks: dict[str, Sink] = {}
        self._stylings: dict[str, Styling] = {}

    def reserve(self, inputs: Sequence[DatabaseTable]) -> None:
        """Refuse, before any work is done, an output that cannot be written or would replace an input."""
        taken = [("the input", table) for table in inputs]
        for definition in self._algorithm.destinationParameterDefinitions():
            name = definition.name()
            value = self._parameters.get(name, definition.defaultValue())
            if not value:
                continue
            self._wanted.add(name)
            target = parse_destination(definition, value, self._context)
            if (replaced := target.replaced) is not None:
                for owner, other in taken:
                    if overlap(replaced, other):
                        raise TweetAtlasError(
                            f"{name} would overwrite {owner} ({replaced.path}). Choose another file."
                        )
                taken.append((name, replaced))
            if isinstance(target, FileDestination):
                self._files[name] = StagedFile(target)
            else:
                self._in_providers[name] = target

    def wants(self, name: str) -> bool:
        return name in self._wanted

    def paths(self) -> list[Path]:
        """The files that this run will write to."""
        return [staged.path for staged in self._files.values()]

    def file(self, name: str) -> Path:
        """Where to write a file output, such as a report."""
        return self._files[name].draft

    def open(
        self,
        name: str,
        columns: Sequence[Column],
        wkb_type: Qgis.WkbType = Qgis.WkbType.NoGeometry,
        crs: QgsCoordinateReferenceSystem | None = None,
        style: Style | None = None,
    ) -> Sink:
        """A wanted layer output to add rows to bit by bit. The columns' values are not used."""
        self._note_styling(name, columns, style, [column.name for column in columns if column.alias])
        return self._sink(name, fields_of(columns), wkb_type, crs or QgsCoordinateReferenceSystem())

    def package_table(
        self, name: str, columns: Sequence[Column], style: Style | None = None
    ) -> DatabaseTable | None:
        """Where a writer of its own puts an output that goes to a GeoPackage. None for any other output."""
        self._note_styling(name, columns, style, [column.name for column in columns if column.alias])
        return self._package_draft(name)

    def write(
        self,
        name: str,
        columns: Sequence[Column],
        progress: Progress,
        polygons: Sequence[shapely.Polygon] | None = None,
        crs: QgsCoordinateReferenceSystem | None = None,
        style: Style | None = None,
    ) -> None:
        """A table, or with `polygons` (in WGS 84) a polygon layer in `crs`."""
        if not self.wants(name):
            return
        wkb_type = Qgis.WkbType.NoGeometry if polygons is None else Qgis.WkbType.Polygon
        geometries = [] if polygons is None else _geometries(polygons, crs)
        sink = self.open(name, columns, wkb_type, crs, style)
        for rows in progress.chunks(len(columns[0].values)):
            sink.add([column.values[rows] for column in columns], geometries[rows])

    def copy(
        self,
        name: str,
        source: Source,
        columns: Sequence[Column],
        progress: Progress,
        style: Style | None = None,
        points: np.ndarray | None = None,
    ) -> None:
        """Every feature and field of `source`, with `columns` added. Their values follow its rows as read.

        So do `points`, (rows, 2) in WGS 84, which become the features' positions where they are not NaN.
        """
        if not self.wants(name):
            return
        self._note_styling(
            name, columns, style, [*source.record.get("fields", ()), *(c.name for c in columns)]
        )
        new_names = names_in_copy(source, columns, progress.part(0, 0))
        draft, table = self._package_draft(name), source.whole_table
        # SQLite may need to put its passing files beside the input.
        if draft and table and points is None and os.access(table.path.parent, os.W_OK):
            if not copy_with_columns(table, draft, new_names, source.ids, columns, progress):
                raise source.changed()
        else:
            fields, key = fields_of_copy(source, new_names, columns), new_names.get(source.key, source.key)
            wkb_type, crs = source.wkb_type, source.crs
            if points is not None:
                wkb_type, crs, points = in_layer_terms(source, points)
            sink = self._sink(name, fields, wkb_type, crs, key or "")
            copy_features(source, new_names, columns, points, sink, progress)

    def commit(self, progress: Progress) -> dict[str, str]:
        """Put all that was written in place, and return where each output is."""
        held = {name: sink for name, sink in self._sinks.items() if isinstance(sink, HeldSink)}
        for name, sink in self._sinks.items():
            if name not in held:
                sink.close(progress)
        written = {name: staged for name, staged in self._files.items() if staged.draft.exists()}
        with ExitStack() as earlier_tables:
            for name, sink in held.items():
                progress.check()
                earlier_tables.enter_context(server_table_set_aside(self._in_providers[name]))
                sink.close()
            # Rows that were appended cannot be taken back, so neither can the run be cancelled now.
            commit_together(written.values(), SILENT if held else progress, earlier_tables.close)
        results = dict(self._layer_ids)
        for name, staged in written.items():
            results[name] = staged.uri()
            self._load_when_done(name, results[name])
        for name, styling in self._stylings.items():
            if name in written and written[name].table is not None:
                styling.save_in(written[name], results[name])
            elif (layer := self._context.temporaryLayerStore().mapLayer(results[name])) is not None:
                styling.apply(layer)
        return results

    def close(self) -> None:
        for sink in self._sinks.values():
            sink.abandon()
        for staged in self._files.values():
            staged.discard()

    def _package_draft(self, name: str) -> DatabaseTable | None:
        staged = self._files.get(name)
        return staged.draft_table if staged and staged.driver == "GPKG" else None

    def _sink(
        self,
        name: str,
        fields: QgsFields,
        wkb_type: Qgis.WkbType,
        crs: QgsCoordinateReferenceSystem,
        key: str = "",
    ) -> Sink:
        def open_writer() -> QgsFeatureSink:
            writer, self._layer_ids[name] = self._algorithm.parameterAsSink(
                self._parameters, name, self._context, fields, wkb_type, crs
            )
            return writer

        if staged := self._files.get(name):
            save_style = partial(self._stylings[name].save_beside, staged)
            sink: Sink = FileSink(staged.draft_table, fields, wkb_type, crs, key, save_style, staged.driver)
        elif self._in_providers[name].provider == "memory":
            sink = Sink(name, open_writer(), fields)
        else:
            sink = HeldSink(name, fields, open_writer)
        self._sinks[name] = sink
        return sink

    def _load_when_done(self, name: str, uri: str) -> None:
        value = self._parameters.get(name)
        if (
            name in self._stylings
            and isinstance(value, QgsProcessingOutputLayerDefinition)
            and value.destinationProject
        ):
            title = value.destinationName or self._algorithm.parameterDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(
                title, value.destinationProject, name, QgsProcessingUtils.LayerHint.Vector
            )
            self._context.addLayerToLoadOnCompletion(uri, details)
            self.files_to_load.append(uri)

    def _note_styling(
        self, name: str, columns: Sequence[Column], style: Style | None, own_fields: Sequence[str]
    ) -> None:
        record = {**self.record, "output": name, "fields": list(dict.fromkeys(own_fields))}
        self._stylings[name] = Styling(columns, style, record)


def _geometries(polygons: Sequence[shapely.Polygon], crs: QgsCoordinateReferenceSystem) -> list[QgsGeometry]:
    shapes = np.array(polygons, object)
    if len(shapes) and crs_text(crs) != WGS84:
        shapes = shapely.transform(
            shapes, lambda points: reproject(points[:, 0], points[:, 1], WGS84, crs_text(crs))
        )
        # A footprint that the CRS tears apart, at its edge, must still be a valid polygon.
        torn = ~shapely.is_valid(shapes)
        shapes[torn] = shapely.convex_hull(shapes[torn])
    return as_geometries(shapes)
