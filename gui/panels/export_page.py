"""The dock's Export page: one button, with the title and other options folded away."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingContext, QgsProject, QgsSettings, QgsVectorLayer
from qgis.gui import QgisInterface, QgsCheckableComboBox
from qgis.PyQt.QtCore import QDir, Qt
from qgis.PyQt.QtGui import QPixmap, QShowEvent
from qgis.PyQt.QtWidgets import QApplication, QComboBox, QFileDialog, QLabel, QWidget

from ...core.maps.settings import MapOptions
from ...core.phrasing import counted
from ..export.underlays import offered_layers
from ..toolbox.export_map import FILE_FILTER, FORMATS
from ..widgets.jobs import Log
from ..widgets.messages import Level, Messages
from ..widgets.parts import button, column, folded, label, open_on_desktop
from ..widgets.settings_form import FormGrid, SettingsForm

_LAST_FILE_KEY = "tweet_atlas/last_export"
_EVENTS, _LOCAL = "Events", "Local tweets"
_PREVIEW_WIDTH = 300
_NONE_LISTED = "The list shows no events. Clear its filters."
_PRIVACY = (
    "Positions are gathered into cells, street addresses are masked, and so are accounts unless you "
    "name authors. A web page quotes tweets, with any people's names in them: read it before you publish it."
)


class ExportPage(QWidget):
    def __init__(self, iface: QgisInterface, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._iface = iface
        # Layers are kept by id, since the user may remove them at any time.
        self._inputs: dict[str, dict[str, str]] = {}
        self._time_zone = self._layout_name = ""
        self._path = Path()
        self._listed: list[int] | None = None
        self._about, privacy = label(), label(_PRIVACY, "hint")
        self.subject = QComboBox(toolTip="What the map shows")
        self.button = button("Export map…", self.export, main=True)
        self.messages = Messages()
        self.links = QLabel(visible=False, textInteractionFlags=Qt.TextInteractionFlag.TextBrowserInteraction)
        self.links.linkActivated.connect(self._follow)
        self._preview = QLabel(visible=False)
        self.options = SettingsForm(MapOptions)
        self.underlays = QgsCheckableComboBox()
        self.underlays.setDefaultText("None")
        own = FormGrid()
        own.add("Layers underneath", self.underlays, "Such as your own streets or districts.")
        options = folded("Title and options", column(self.options, own))
        asking = column(self._about, self.subject, self.button, privacy, options)
        self.setLayout(column(asking, self.messages, self.links, self._preview, None))
        self.set_results(None, None, None, None)
        QgsProject.instance().cleared.connect(self._forget)
        self.subject.currentTextChanged.connect(self._describe)

    def set_results(
        self,
        events_tweets_layer: QgsVectorLayer | None,
        events_layer: QgsVectorLayer | None,
        local_layer: QgsVectorLayer | None,
        time_zone_id: str | None,
    ) -> None:
        """Offer these results. The one that is new since the last call is the one chosen."""
        offered = {
            _EVENTS: {"INPUT": events_tweets_layer, "EVENTS": events_layer},
            _LOCAL: {"INPUT": local_layer},
        }
        inputs = {
            subject: {name: layer.id() for name, layer in layers.items() if layer is not None}
            for subject, layers in offered.items()
            if layers["INPUT"] is not None
        }
        chosen = next(
            (key for key in inputs if inputs[key] != self._inputs.get(key)), self.subject.currentText()
        )
        self._inputs, self._time_zone = inputs, time_zone_id or ""
        self.subject.clear()
        self.subject.addItems(inputs)
        self.subject.setCurrentText(chosen)
        self.subject.setVisible(len(inputs) > 1)
        self.button.setEnabled(bool(inputs))
        self._describe()
        self._offer_underlays()

    def set_listed(self, event_ids: list[int] | None) -> None:
        """The events that the list shows, which are the ones to export; None for all."""
        self._listed = event_ids
        self._describe()

    def showEvent(self, event: QShowEvent) -> None:
        self._offer_underlays()

    def export(self, local: bool | None = None) -> bool:
        """Ask for a file and write it. `local` picks local tweets or events, instead of the page's choice."""
        if local is not None:
            self.subject.setCurrentText(_LOCAL if local else _EVENTS)
        last = Path(QgsSettings().value(_LAST_FILE_KEY, str(Path(QDir.homePath(), "map.png"))))
        filters = dict(zip(FORMATS, FILE_FILTER.split(";;"), strict=True))
        name, chosen = QFileDialog.getSaveFileName(
            self, "Export map", str(last), FILE_FILTER, filters.get(last.suffix.lower(), "")
        )
        if not name:
            return False
        if not Path(name).suffix:
            name += next((suffix for suffix, text in filters.items() if text == chosen), ".png")
            if Path(name).exists():
                self.messages.show_lines(
                    [(Level.ERROR, f"{name} exists. Choose it by its full name to replace it.")]
                )
                return False
        QgsSettings().setValue(_LAST_FILE_KEY, name)
        return self.export_to(name)

    def export_to(self, path: Path | str) -> bool:
        """Write the file, in the format that its name gives. A failure is shown on the page."""
        layers = self._inputs.get(self.subject.currentText(), {})
        listed = self._listed if self.subject.currentText() == _EVENTS else None
        parameters = {
            **{name: key for name, key in layers.items() if QgsProject.instance().mapLayer(key) is not None},
            **self.options.settings().as_parameters(),
            "TIME_ZONE": self._time_zone,
            "EVENT_IDS": ",".join(map(str, listed or ())),
            "LAYERS": [
                key for key in self.underlays.checkedItemsData() if QgsProject.instance().mapLayer(key)
            ],
            "OUTPUT": str(path),
        }
        self._hide_result()
        if "INPUT" not in parameters:
            self.messages.add(
                "There are no results to export. Find events or local tweets first.", Level.ERROR
            )
            return False
        if listed == []:
            self.messages.add(_NONE_LISTED, Level.ERROR)
            return False
        context, log = QgsProcessingContext(), Log()
        context.setProject(QgsProject.instance())
        algorithm = QgsApplication.processingRegistry().createAlgorithmById("tweetatlas:exportmap")
        QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
        try:
            results, succeeded = algorithm.run(parameters, context, log)
        finally:
            QApplication.restoreOverrideCursor()
        self.messages.show_lines(log.lines)
        if succeeded:
            self._show_result(Path(results["OUTPUT"]), results["LAYOUT"])
        return succeeded

    def _describe(self) -> None:
        about = "Save a map to publish (PNG, PDF or SVG), or a web page to explore (HTML)."
        if not self._inputs:
            about = "There is nothing to export yet. Find events or local tweets first."
        elif self._listed is not None and self.subject.currentText() == _EVENTS:
            shown = f"The {counted(len(self._listed), 'event')} that the list shows will be numbered from 1."
            about = f"{about} {shown}" if self._listed else _NONE_LISTED
        self._about.setText(about)

    def _offer_underlays(self) -> None:
        chosen = self.underlays.checkedItemsData()
        self.underlays.clear()
        for layer in offered_layers(QgsProject.instance()):
            state = Qt.CheckState.Checked if layer.id() in chosen else Qt.CheckState.Unchecked
            self.underlays.addItemWithCheckState(layer.name(), state, layer.id())
        self.underlays.setEnabled(self.underlays.count() > 0)

    def _show_result(self, path: Path, layout_name: str) -> None:
        self._path, self._layout_name = path, layout_name
        self.messages.add(f"Saved {path}")
        links = {
            "file": "Open it",
            "folder": "Show folder",
            **({"layout": "Edit layout"} if layout_name else {}),
        }
        self.links.setText(" · ".join(f'<a href="{key}">{text}</a>' for key, text in links.items()))
        self.links.show()
        if path.suffix.lower() == ".png":
            ratio = self.devicePixelRatioF()
            picture = QPixmap(str(path)).scaledToWidth(
                round(_PREVIEW_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
            )
            picture.setDevicePixelRatio(ratio)
            self._preview.setPixmap(picture)
            self._preview.show()

    def _hide_result(self) -> None:
        self.messages.show_lines([])
        self.links.hide()
        self._preview.hide()

    def _forget(self) -> None:
        """Consent to name authors must not carry over to another project."""
        self._hide_result()
        self.options.set_parameters({"NAME_AUTHORS": False, "TITLE": ""})
        self._listed = None
        self.underlays.clear()

    def _follow(self, link: str) -> None:
        if link != "layout":
            open_on_desktop(self._path if link == "file" else self._path.parent)
        elif (layout := QgsProject.instance().layoutManager().layoutByName(self._layout_name)) is not None:
            self._iface.openLayoutDesigner(layout)
        else:
            self.messages.add(
                "That layout is no longer in the project. Export again for a new one.", Level.WARNING
            )
