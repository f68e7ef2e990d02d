"""The Words page: who says something, when and where."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsProject, QgsVectorLayer
from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import QDateTime, Qt, QTimer, QTimeZone, pyqtSlot
from qgis.PyQt.QtGui import QShowEvent, QStandardItem
from qgis.PyQt.QtWidgets import QLabel, QWidget

from ...core.briefing.brief import percent, words_brief
from ...core.briefing.curation import muted_queries
from ...core.briefing.following import SHARE_COLOURS, Areas, Followed, follow_words, hexagon_areas, regions
from ...core.briefing.search import TweetSearch, parse_query
from ...core.errors import TweetAtlasError
from ...core.phrasing import shortened
from ...core.progress import Progress
from ..dialogs.brief_dialog import BriefDialog
from ..layers.project.followed_words import SearchCache, answer_group, remove_answer, show_answer
from ..layers.project.indexes import Activity
from ..layers.project.results import add_group, show_only
from ..layers.reading.places import find_name_field
from ..layers.reading.source import Source
from ..widgets.loader import Loader, LoaderBar
from ..widgets.parts import button, column, halves, label, panel, restyle, row
from ..widgets.tables import LazyTable, cell, tweet_row
from .canvas import zoom_to
from .curator import Curator
from .timeline import Timeline
from .workspace import Workspace

_FIELDS = ("TEXT_FIELD", "TIME_FIELD", "USER_FIELD")
_HELP = (
    "Follow finds the tweets of “{}” that say your words. It shows when they rose above the usual, and "
    "where the largest share of people say them.\n\n"
    "fire, smoke: either word\npower cut: this phrase\nflood*: flood, flooded, flooding\n"
    "fire, -fire sale: without the second\nfrom:name: all that one account wrote"
)
_TIMELINE_TIP = (
    "Matching tweets over time (square-root scale); the line is their usual number.\n"
    "Drag to map a period, click to map all."
)


@dataclass(frozen=True)
class _Answer:
    """`ranked` are the areas to list. `is_new` is False when only the period or the mutes changed."""

    search: TweetSearch
    followed: Followed
    ranked: np.ndarray
    is_new: bool


class WordsPage(QWidget):
    """Tweets and areas are prepared when the page is first seen, and kept, so that answers come at once."""

    def __init__(self, workspace: Workspace, curator: Curator) -> None:
        super().__init__()
        self.workspace, self._curator = workspace, curator
        self.answer: _Answer | None = None
        self.loader, self._cache = Loader(self), SearchCache(self)
        self._prepare: Callable[[Progress], tuple[TweetSearch, list[Areas]]] | None = None
        self._prepared_for: object = None
        self._layer_ids: list[str] = []
        self._tweets_id = workspace.inputs.values().get("INPUT")
        self._clearing = QTimer(self, singleShot=True, timeout=self.clear)
        self._asked, self._mutes = "", list[str]()
        self.words = QgsFilterLineEdit(placeholderText="fire, smoke, power cut")
        self.words.setShowSearchIcon(True)
        self.words.setAccessibleName("Words to follow")
        self.follow_button = button("Follow", self.follow, main=True)
        self.regions = workspace.inputs.add_layer("WORD_AREAS", Qgis.LayerFilter.PolygonLayer)
        self.regions.setAllowEmptyLayer(True, "Hexagons")
        self.timeline = Timeline(workspace.clock, _TIMELINE_TIP, SHARE_COLOURS[2], 4.6)
        self.summary, self._help = label(look="hint"), label()
        self.areas = LazyTable(["Highest shares", "Authors", "Share"], wide=0)
        self.tweets = LazyTable(["Time", "Tweet"], wide=1, wrap=True)
        self.keep_button = button("Keep as layers", self._keep)
        self.keep_button.setToolTip("Save the tweets with all their fields, the areas and the curve")
        self.brief_button = button("Brief…", self._open_brief, main=True)
        self.brief_button.setToolTip("The curve, the map and the best tweets, on one page to read or save")
        self._lay_out()
        self.words.returnPressed.connect(self.follow)
        self.words.cleared.connect(self.clear)
        self.regions.activated.connect(self._ask_again)
        self.regions.layerChanged.connect(self._watch_regions)
        self.timeline.periodChanged.connect(self._ask_again)
        self.areas.chosen.connect(self._choose_area)
        self.loader.loaded.connect(self._show)
        self.loader.failed.connect(self._fail)
        self._cache.forgotten.connect(self._unprepare)
        curator.editsChanged.connect(self._follow_mutes)
        workspace.tweets_box.layerChanged.connect(self._other_tweets)
        workspace.clock.currentIndexChanged.connect(lambda: self._list_tweets())
        workspace.tasks.busyChanged.connect(self.keep_button.setDisabled)
        self._update()

    def follow(self) -> None:
        self._asked = self.words.text()
        self.timeline.period = None
        self.workspace.tasks.show_message("")
        self._ask(is_new=True)

    def clear(self) -> None:
        self._clearing.stop()
        if self._asked:
            self.loader.cancel()
            remove_answer()
        self.answer, self._asked = None, ""
        self._update()

    def reopen(self) -> None:
        """Ask again what a project was saved with."""
        self.clear()
        self._asked = remove_answer()
        self.words.setText(self._asked)
        self._ask_again()

    def layers(self) -> list[QgsVectorLayer]:
        """The answer's tweets and areas, unless the user has removed either."""
        layers = [QgsProject.instance().mapLayer(key) for key in self._layer_ids]
        return [] if self.answer is None or any(layer is None for layer in layers) else layers

    def is_on_map(self) -> bool:
        return (group := answer_group()) is not None and group.isVisible()

    def release(self) -> None:
        self._cache.forget()
        self.loader.close()
        for dialog in self.findChildren(BriefDialog):
            dialog.reject()

    def showEvent(self, event: QShowEvent) -> None:
        self.words.setFocus()
        self._prepare_ahead()

    def _lay_out(self) -> None:
        lists, buttons = halves(self.areas, self.tweets, 0.4), row(self.keep_button, None, self.brief_button)
        self._results = panel(column(self.timeline, self.summary, lists, buttons, stretch=2))
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        asking = row(self.words, self.follow_button, stretch=0)
        choosing = row(QLabel("Share of authors in"), self.regions, stretch=1)
        layout = column(
            asking, choosing, self._help, self._results, LoaderBar(self.loader, "Reading the tweets")
        )
        for part in (self._help, self._results):
            layout.setStretchFactor(part, 1)
        self.setLayout(layout)

    def _preparer(self) -> Callable[[Progress], tuple[TweetSearch, list[Areas]]]:
        """What gives the tweets and their areas in the background. Only its first call takes long."""
        workspace, polygons = self.workspace, self.regions.currentLayer()
        fields, selected_only = workspace.inputs.values(*_FIELDS), workspace.selected_only.isChecked()
        read_tweets = self._cache.reader(workspace.tweets(), fields, selected_only)
        polygons_id = None if polygons is None else polygons.id()
        if self._prepare is None or self._prepared_for != (read_tweets, polygons_id):
            source, kept = None if polygons is None else Source(polygons), list[Areas]()

            def prepare(progress: Progress) -> tuple[TweetSearch, list[Areas]]:
                search = read_tweets(progress.part(0, 0.35))
                search.words(progress.part(0.35, 0.85))
                if not kept:
                    kept.extend(_tilings(search, source, progress.part(0.85, 1)))
                return search, kept

            self._prepare, self._prepared_for = prepare, (read_tweets, polygons_id)
        return self._prepare

    def _watch_regions(self) -> None:
        if (layer := self.regions.currentLayer()) is not None:
            for signal in (layer.layerModified, layer.dataChanged, layer.subsetStringChanged):
                signal.connect(self._unprepare)

    @pyqtSlot()
    def _unprepare(self) -> None:
        self._prepare = self._prepared_for = None

    def _prepare_ahead(self) -> None:
        if self.workspace.tweets() is None or self._prepare is not None or self.loader.busy:
            return
        try:
            prepare = self._preparer()
        except TweetAtlasError as error:
            self._fail(str(error))
            return

        def without_answer(progress: Progress) -> None:
            prepare(progress)

        self.loader.load(without_answer)

    def _ask(self, is_new: bool) -> None:
        query, period, mutes = self._asked, self.timeline.period, self._mutes
        if self.workspace.tweets() is None:
            return
        try:
            parse_query(query)
            prepare = self._preparer()
        except TweetAtlasError as error:
            self._fail(str(error))
            return

        def answer(progress: Progress) -> _Answer:
            search, tilings = prepare(progress.part(0, 0.9))
            followed = follow_words(search, query, tilings, period, mutes, progress.part(0.9, 1))
            return _Answer(search, followed, followed.ranked_areas(), is_new)

        self.loader.load(answer)

    def _ask_again(self) -> None:
        if self._asked:
            self._ask(is_new=False)

    def _follow_mutes(self) -> None:
        if (mutes := muted_queries(self._curator.edits)) != self._mutes:
            self._mutes = mutes
            self._ask_again()

    def _other_tweets(self) -> None:
        # QGIS also says that the layer changed when the answer's layers pass through the list.
        before, self._tweets_id = self._tweets_id, self.workspace.inputs.values().get("INPUT")
        if self._tweets_id == before:
            return
        self._cache.forget()
        # Layers may not be removed while the project is removing others.
        if self._asked:
            self._clearing.start()
        self._update()

    def _show(self, answer: _Answer | None) -> None:
        if answer is None:
            return
        for dialog in self.findChildren(BriefDialog):
            dialog.reject()
        self.answer, followed = answer, answer.followed
        layers = show_answer(answer.search.tweets, followed, self._title())
        self._layer_ids = [layer.id() for layer in layers]
        if self.isVisible():
            show_only(layers)
        elif (group := answer_group()) is not None:
            group.setItemVisibilityChecked(False)
        if answer.is_new:
            self.workspace.iface.setActiveLayer(layers[0])
            zoom_to(self.workspace.iface.mapCanvas(), layers[1], np.flatnonzero(followed.main_areas()) + 1)
        curve = followed.curve
        self.timeline.setVisible(curve is not None)
        if curve is not None and curve.baseline is not None:
            self.timeline.show_activity(
                Activity(curve.edges, curve.baseline, curve.count, True), followed.period
            )
        muted = shortened("; ".join(self._mutes), 60)
        self.summary.setText(followed.summary() + (f" Muted: {muted}." if muted else ""))
        self.areas.show_rows(len(answer.ranked) + 1, self._area_cells)
        self.areas.mark(0)
        self._list_tweets()
        self._update()

    def _area_cells(self, positions: list[int]) -> list[list[QStandardItem]]:
        if self.answer is None:
            return []
        followed = self.answer.followed
        areas = [int(self.answer.ranked[position - 1]) for position in positions if position]
        rows = [("All areas", followed.all_matching, followed.all_authors)] * (0 in positions)
        rows += zip(
            followed.areas.names_of(areas), followed.matching[areas], followed.authors[areas], strict=True
        )
        return [
            [cell(name, name), cell(f"{some:,} of {authors:,}"), cell(percent(some / max(authors, 1)))]
            for name, some, authors in rows
        ]

    def _choose_area(self, position: int) -> None:
        if self.answer is None:
            return
        self._list_tweets()
        if layers := self.layers():
            areas = (
                self.answer.ranked[[position - 1]]
                if position
                else self.answer.followed.main_areas().nonzero()[0]
            )
            layers[1].selectByIds((areas + 1).tolist() if position else [])
            zoom_to(self.workspace.iface.mapCanvas(), layers[1], areas + 1, 5 if position else 1.2)

    def _list_tweets(self) -> None:
        if self.answer is None:
            return
        followed, tweets = self.answer.followed, self.answer.search.tweets
        rows, time = followed.rows, tweets.time
        for position in filter(None, self.areas.marked()):
            rows = np.intersect1d(
                rows, followed.areas.tweet[followed.areas.area == self.answer.ranked[position - 1]]
            )
        if time is not None:
            rows = rows[np.argsort(time[rows], kind="stable")]

        def cells(row: int) -> list[QStandardItem]:
            when = "" if time is None else self.workspace.clock.format(time[row], "d MMM HH:mm")
            return tweet_row(
                when, *("" if column is None else column[row] for column in (tweets.text, tweets.user))
            )

        self.tweets.show_rows(len(rows), lambda positions: list(map(cells, rows[positions])))

    def _title(self) -> str:
        return f"Words: {shortened(self.answer.followed.query, 40)}" if self.answer else ""

    def _keep(self) -> None:
        if self.answer is None:
            return
        followed, title, inputs = self.answer.followed, self._title(), self.workspace.inputs
        parameters: dict[str, Any] = {"INPUT": self.workspace.source(), **inputs.values(*_FIELDS)}
        parameters.update(
            WORDS=followed.query, REGIONS=self.regions.currentLayer(), MUTE="\n".join(self._mutes)
        )
        for name, moment in zip(("START", "END"), followed.period or (), strict=False):
            parameters[name] = QDateTime.fromMSecsSinceEpoch(round(1000 * moment), QTimeZone.utc())
        names = {"OUTPUT": "Matching tweets", "AREAS": "Share of authors", "CURVE": "Curve"}

        def load(results: dict[str, Any]) -> None:
            add_group(f"{title} (kept)", {name: results.get(output) for output, name in names.items()})

        files = {"OUTPUT": "tweets", "AREAS": "areas", "CURVE": "curve"}
        self.workspace.run("followwords", parameters, title, files, load)

    def _open_brief(self) -> None:
        if self.answer is not None:
            make = partial(words_brief, self.answer.search, self.answer.followed)
            BriefDialog(make, self.workspace.clock.zone, self).show()

    def _fail(self, message: str) -> None:
        self.workspace.tasks.show_message(message, error=True)

    def _update(self) -> None:
        layer, answered = self.workspace.tweets(), self.answer is not None
        self.follow_button.setEnabled(layer is not None)
        restyle(self.follow_button, "" if answered else "main")
        self._help.setText(
            "Open some tweets on the Data page first." if layer is None else _HELP.format(layer.name())
        )
        self._help.setVisible(not answered)
        self._results.setVisible(answered)
        self.brief_button.setEnabled(self.answer is not None and len(self.answer.followed.rows) > 0)


def _tilings(search: TweetSearch, polygons: Source | None, progress: Progress) -> list[Areas]:
    if polygons is None:
        return hexagon_areas(search, progress=progress)
    field = find_name_field(polygons)
    names = polygons.read([field], progress.part(0, 0)).texts(field) if field else None
    return [regions(search.tweets, polygons.shapes(progress.part(0, 0)), names, progress)]
