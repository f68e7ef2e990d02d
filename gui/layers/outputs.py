"""The outputs of one run: checked at the start, written aside, and put in place together at the end."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFields,
    QgsGeometry,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProcessingUtils,
)

from ...core.errors import TweetAtlasError
from ...core.progress import Progress
from ...core.projection import WGS84, reproject
from .columns import Column, fields_of
from .copying import copy_features, fields_of_copy, names_in_copy
from .destinations import destination, overlap
from .dressing import Look, Style
from .file_sink import FileSink, driver_for
from .geopackage import Table
from .sink import Sink, as_geometries
from .source import Source, crs_text
from .staging import StagedFile, commit_together
from .table_copying import change_fields, clone_table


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
        self._layer_ids: dict[str, str] = {}
        self._sinks: list[Sink] = []
        self._looks: dict[str, Look] = {}

    def reserve(self, inputs: Sequence[Table]) -> None:
        """Refuse, before any work is done, an output that cannot be written or would replace an input."""
        taken = [("the input", table) for table in inputs]
        for definition in self._algorithm.destinationParameterDefinitions():
            name = definition.name()
            value = self._parameters.get(name, definition.defaultValue())
            if not value:
                continue
            self._wanted.add(name)
            target, is_ours = destination(definition, value, self._context)
            if target is None:
                continue
            for owner, other in taken:
                if overlap(target, other):
                    raise TweetAtlasError(
                        f"{name} would overwrite {owner} ({target.path}). Choose another file."
                    )
            taken.append((name, target))
            if is_ours:
                if isinstance(definition, QgsProcessingParameterFeatureSink):
                    driver_for(target.path)
                self._files[name] = StagedFile(target.path, target.name)

    def wants(self, name: str) -> bool:
        return name in self._wanted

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
        self._note_look(name, columns, style)
        return self._sink(name, fields_of(columns), wkb_type, crs or QgsCoordinateReferenceSystem())

    def package_table(self, name: str, columns: Sequence[Column], style: Style | None = None) -> Table | None:
        """Where a writer of its own puts an output that goes to a GeoPackage. None for any other output."""
        self._note_look(name, columns, style)
        return self._draft_table(name)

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
    ) -> None:
        """Every feature and field of `source`, with `columns` added. Their values follow its rows as read."""
        if not self.wants(name):
            return
        self._note_look(name, columns, style)
        new_names = names_in_copy(source, columns, progress.part(0, 0))
        draft = self._draft_table(name)
        # GDAL cannot rename a table's key.
        if source.whole_table is not None and draft is not None and source.key not in new_names:
            clone_table(source.whole_table, draft, progress.part(0, 0.3))
            if not change_fields(draft, new_names, source.ids, columns, progress.part(0.3, 1)):
                raise source.changed()
        else:
            fields, key = fields_of_copy(source, new_names, columns), new_names.get(source.key, source.key)
            sink = self._sink(name, fields, source.wkb_type, source.crs, key or "")
            copy_features(source, new_names, columns, sink, progress)

    def commit(self, progress: Progress) -> dict[str, str]:
        """Put all that was written in place, and return where each output is."""
        for sink in self._sinks:
            sink.close(progress)
        results = dict(self._layer_ids)
        written = {name: staged for name, staged in self._files.items() if staged.draft.exists()}
        commit_together(written.values(), progress)
        for name, staged in written.items():
            results[name] = staged.uri()
            self._load_when_done(name, results[name])
        for name, look in self._looks.items():
            if name in written and written[name].table is not None:
                look.save_in(written[name])
            elif (layer := self._context.temporaryLayerStore().mapLayer(results[name])) is not None:
                look.apply(layer)
        return results

    def close(self) -> None:
        for sink in self._sinks:
            sink.abandon()
        for staged in self._files.values():
            staged.discard()

    def _draft_table(self, name: str) -> Table | None:
        staged = self._files.get(name)
        return Table(staged.draft, staged.table) if staged and staged.table else None

    def _sink(
        self,
        name: str,
        fields: QgsFields,
        wkb_type: Qgis.WkbType,
        crs: QgsCoordinateReferenceSystem,
        key: str = "",
    ) -> Sink:
        if staged := self._files.get(name):
            dress = partial(self._looks[name].save_beside, staged)
            sink: Sink = FileSink(Table(staged.draft, staged.table), fields, wkb_type, crs, key, dress)
        else:
            writer, self._layer_ids[name] = self._algorithm.parameterAsSink(
                self._parameters, name, self._context, fields, wkb_type, crs
            )
            sink = Sink(name, writer, fields)
        self._sinks.append(sink)
        return sink

    def _load_when_done(self, name: str, uri: str) -> None:
        value = self._parameters.get(name)
        if (
            name in self._looks
            and isinstance(value, QgsProcessingOutputLayerDefinition)
            and value.destinationProject
        ):
            title = value.destinationName or self._algorithm.parameterDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(
                title, value.destinationProject, name, QgsProcessingUtils.LayerHint.Vector
            )
            self._context.addLayerToLoadOnCompletion(uri, details)
            self.files_to_load.append(uri)

    def _note_look(self, name: str, columns: Sequence[Column], style: Style | None) -> None:
        self._looks[name] = Look(columns, style, {**self.record, "output": name})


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
