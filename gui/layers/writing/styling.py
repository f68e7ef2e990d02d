"""The aliases, style and record of a result layer, saved with its file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from qgis.core import QgsVectorLayer

from ..record import RECORD_KEY, store_record
from .columns import Column
from .sinks import open_bare
from .staging import StagedFile

Style = Callable[[QgsVectorLayer], None]


@dataclass(frozen=True)
class Styling:
    """What a result layer carries besides its features."""

    columns: Sequence[Column]
    style: Style | None
    record: dict[str, Any]

    def apply(self, layer: QgsVectorLayer) -> None:
        for column in self.columns:
            layer.setFieldAlias(layer.fields().lookupField(column.name), column.alias)
        store_record(layer, self.record)
        if self.style is not None:
            self.style(layer)

    def save_beside(self, file: StagedFile, draft: QgsVectorLayer) -> None:
        """Stage it as a .qml file, for any format but a database."""
        # Files that differ only in their suffix share this one, so it may be the user's own work.
        qml = file.path.with_suffix(".qml")
        if (
            file.table is None
            and draft.isSpatial()
            and (not qml.exists() or RECORD_KEY.encode() in qml.read_bytes())
        ):
            replace(self, record={**self.record, "suffix": file.path.suffix.lower()}).apply(draft)
            draft.saveNamedStyle(str(file.draft.with_suffix(".qml")))

    def save_in(self, file: StagedFile, uri: str) -> None:
        """Store it in a committed database."""
        layer = open_bare(uri, file.path.stem)
        if layer.isValid():
            self.apply(layer)
            # QGIS 3.44 renamed the method.
            save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)
            save(file.table, "Tweet Atlas", True, "")
