"""Where the tagged events come from: a field, which can be filled from the map, or a table of ids."""

from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsProject, QgsVectorLayer
from qgis.gui import QgisInterface, QgsFieldComboBox, QgsMapLayerComboBox
from qgis.PyQt import sip
from qgis.PyQt.QtCore import pyqtSignal, pyqtSlot
from qgis.PyQt.QtWidgets import QComboBox, QFileDialog, QTabWidget, QWidget

from ...core.errors import TweetAtlasError
from ..layers.project.tagging import TAG_FIELD, tag_selected
from ..widgets.parts import button, column, label, panel, row, shrinking, tool
from ..widgets.settings_form import FormGrid

_USUAL_FIELDS = (TAG_FIELD, "event", "truth", "tagged_event", "event_id_input")
_MOST_NAMES = 500
# Listing the names reads a whole field on the main thread. In a larger layer they are typed.
_MOST_ROWS_TO_LIST = 100_000


class TruthChooser(QTabWidget):
    """`said(text, is_error)` reports every edit and refusal."""

    said = pyqtSignal(str, bool)
    namesChanged = pyqtSignal(list)

    def __init__(self, iface: QgisInterface | None) -> None:
        super().__init__()
        self._iface = iface
        self._layer: QgsVectorLayer | None = None
        self.addTab(self._field_page(), "Tags in a field")
        self.addTab(self._table_page(), "Table of ids")

    def set_layer(self, layer: QgsVectorLayer | None) -> None:
        if self._layer is not None and not sip.isdeleted(self._layer):
            self._layer.selectionChanged.disconnect(self._count_selected)
        self._layer = layer
        # Listing the names reads the whole field, so it is done once, below.
        self.field.blockSignals(True)
        self.field.setLayer(layer)
        self._tweet_id.setLayer(layer)
        if layer is not None:
            layer.selectionChanged.connect(self._count_selected)
            names = {name.casefold(): name for name in layer.fields().names()}
            self.field.setField(next((names[name] for name in _USUAL_FIELDS if name in names), ""))
        self.field.blockSignals(False)
        self._count_selected()
        self._list_names()

    def parameters(self) -> dict[str, Any]:
        if self.currentIndex() == 0:
            if not self.field.currentField():
                raise TweetAtlasError(
                    "Choose the field with the tagged events, or select tweets and tag them."
                )
            return {"TRUTH_FIELD": self.field.currentField()}
        if self.table.currentLayer() is None:
            raise TweetAtlasError("Choose or open a table of tweet ids and events.")
        return {
            "TRUTH_TABLE": self.table.currentLayer(),
            "TRUTH_ID_FIELD": self._table_id.currentField(),
            "TRUTH_EVENT_FIELD": self._table_event.currentField(),
            "ID_FIELD": self._tweet_id.currentField(),
        }

    def _field_page(self) -> QWidget:
        self.field = field_box()
        self.field.fieldChanged.connect(self._list_names)
        self.name = shrinking(QComboBox(editable=True))
        self.name.setCompleter(None)
        self.name.lineEdit().setPlaceholderText("Event name")
        select = tool("mActionSelectRectangle.svg", "Select tweets on the map")
        select.clicked.connect(self._select_on_map)
        self.tag, self.untag = button("Tag", self._tag), button("Untag", lambda: self._write(None))
        self._selected = label(look="hint")
        form = FormGrid()
        form.add("Field", self.field, "An event's name for its tweets, empty for the rest.")
        return _page(form, row(select, self.name, self.tag, self.untag, stretch=1), self._selected)

    def _table_page(self) -> QWidget:
        self.table = shrinking(QgsMapLayerComboBox())
        self.table.setFilters(Qgis.LayerFilter.VectorLayer)
        self.table.setAllowEmptyLayer(True)
        self.table.setLayer(None)
        browse = tool("mActionFileOpen.svg", "Open a table")
        browse.clicked.connect(self._open_table)
        self._table_id, self._table_event, self._tweet_id = field_box(), field_box(), field_box()
        for box in (self._table_id, self._table_event):
            self.table.layerChanged.connect(box.setLayer)
        form = FormGrid()
        form.add("Its id", self._table_id)
        form.add("Its event", self._table_event)
        form.add("The tweets' id", self._tweet_id, "Fields left empty are detected.")
        return _page(row(self.table, browse, stretch=0), form)

    def _open_table(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Open a table of tweet ids and events")
        if not path:
            return
        table = QgsVectorLayer(path, "Tagged events", "ogr")
        if table.isValid():
            self.table.setLayer(QgsProject.instance().addMapLayer(table))
        else:
            self.said.emit(f"{path} is not a table that QGIS reads. Save it as CSV.", True)

    def _select_on_map(self) -> None:
        if self._iface is not None and self._layer is not None:
            if node := QgsProject.instance().layerTreeRoot().findLayer(self._layer):
                node.setItemVisibilityCheckedParentRecursive(True)
            self._iface.setActiveLayer(self._layer)
            self._iface.actionSelectRectangle().trigger()

    # Declared without arguments, so that PyQt makes no lists of ids.
    @pyqtSlot()
    def _count_selected(self) -> None:
        count = 0 if self._layer is None else self._layer.selectedFeatureCount()
        self.tag.setEnabled(count > 0)
        self.untag.setEnabled(count > 0)
        self._selected.setText(
            f"Tweets selected: {count:,}" if count else "To tag an event, select its tweets on the map."
        )

    def _list_names(self) -> None:
        layer, field, values = self._layer, self.field.currentField(), []
        if layer is not None and field and layer.featureCount() <= _MOST_ROWS_TO_LIST:
            values = layer.uniqueValues(layer.fields().indexOf(field), _MOST_NAMES)
        self._offer_names([str(value) for value in values if isinstance(value, (str, int)) and value != ""])

    def _offer_names(self, names: list[str]) -> None:
        names = sorted(set(names))
        offer(self.name, names)
        self.namesChanged.emit(names)

    def _tag(self) -> None:
        if name := self.name.currentText().strip():
            self._write(name)
        else:
            self.said.emit("Type a name for the event first.", True)

    def _write(self, name: str | None) -> None:
        if self._layer is None or (name is None and not self.field.currentField()):
            return
        try:
            field = tag_selected(self._layer, self.field.currentField(), name)
        except TweetAtlasError as error:
            self.said.emit(str(error), True)
            return
        if field != self.field.currentField():
            self.field.setField(field)
        elif name is not None:
            self._offer_names([*map(self.name.itemText, range(self.name.count())), name])
        count = self._layer.selectedFeatureCount()
        done = f"Untagged {count:,} tweets" if name is None else f'Tagged {count:,} tweets as "{name}"'
        self.said.emit(
            f'{done} in the field "{field}". Save the layer\'s edits to keep this, or use Edit > Undo.', False
        )


def field_box() -> QgsFieldComboBox:
    box = shrinking(QgsFieldComboBox())
    box.setAllowEmptyFieldName(True)
    return box


def offer(box: QComboBox, names: list[str]) -> None:
    """Replace the choices of an editable box, and keep what is typed in it."""
    typed = box.currentText()
    box.clear()
    box.addItems(names)
    box.setCurrentIndex(-1)
    box.setEditText(typed)


def _page(*parts: Any) -> QWidget:
    layout = column(*parts, None)
    layout.setContentsMargins(8, 8, 8, 4)
    return panel(layout)
