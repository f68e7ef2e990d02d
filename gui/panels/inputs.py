"""The dock's choosers of layers and fields."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from qgis.core import Qgis, QgsMapLayer, QgsProject
from qgis.gui import QgsFieldComboBox, QgsMapLayerComboBox
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..widgets.parts import shrinking


class Inputs(QObject):
    """Layer and field choosers by Processing parameter. `changed` is emitted for the user's choices only."""

    changed = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.layers: dict[str, QgsMapLayerComboBox] = {}
        self.fields: dict[str, QgsFieldComboBox] = {}
        # Left alone, a box would move to some other layer when its own is removed.
        QgsProject.instance().layersWillBeRemoved.connect(self._forget)

    def add_layer(self, name: str, filters: Any, optional: bool = True) -> QgsMapLayerComboBox:
        box = self.layers[name] = shrinking(QgsMapLayerComboBox())
        box.setFilters(Qgis.LayerFilters(filters))
        if optional:
            box.setAllowEmptyLayer(True, "None")
            box.setLayer(None)
        box.activated.connect(self.changed)
        return box

    def add_field(self, name: str, of: str) -> QgsFieldComboBox:
        box = self.fields[name] = shrinking(QgsFieldComboBox())
        box.setAllowEmptyFieldName(True)
        box.setLayer(self.layers[of].currentLayer())
        box.setField("")

        def follow(layer: QgsMapLayer | None) -> None:
            # QGIS also says that the layer changed when others join or leave the list.
            if layer is not box.layer():
                box.setLayer(layer)
                box.setField("")

        self.layers[of].layerChanged.connect(follow)
        box.activated.connect(self.changed)
        return box

    def values(self, *names: str) -> dict[str, str]:
        """Those of the named choices, or of all, that are made."""
        chosen = {name: box.currentLayer().id() for name, box in self.layers.items() if box.currentLayer()}
        chosen.update({name: box.currentField() for name, box in self.fields.items() if box.currentField()})
        return {name: value for name, value in chosen.items() if not names or name in names}

    def restore(self, values: Mapping[str, str]) -> None:
        for name, box in self.layers.items():
            layer = QgsProject.instance().mapLayer(str(values.get(name, "")))
            if layer is not None or box.allowEmptyLayer():
                box.setLayer(layer)
        for name, box in self.fields.items():
            box.setField(str(values.get(name, "")))

    def _forget(self, removed: list[str]) -> None:
        for box in self.layers.values():
            if box.allowEmptyLayer() and box.currentLayer() and box.currentLayer().id() in removed:
                box.setLayer(None)
