"""The ranked list of events, with its timeline and the chosen event's tweets."""

from __future__ import annotations

import html
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QStandardItem
from qgis.PyQt.QtWidgets import QComboBox

from ...core.briefing.brief import Brief, BriefSettings, event_brief
from ...core.durations import DAY
from ...core.errors import TweetAtlasError
from ...core.events.result import SCALES, Event
from ...core.phrasing import counted, shortened
from ...core.progress import Progress
from ...core.reports.palette import EVENT_COLOURS, event_colour
from ..dialogs.brief_dialog import BriefDialog
from ..layers.project.indexes import EventIndex
from ..layers.project.results import Result, find_results
from ..layers.reading.source import Source
from ..styles.symbols import tweet_field
from ..widgets.loader import LoaderBar
from ..widgets.parts import button, column, halves, label, link_label, panel, row, tool
from ..widgets.tables import LazyTable, cell, tweet_cells
from .browser import Browser
from .canvas import play_back, zoom_to
from .curator import Curator
from .edit_menu import EditMenu
from .timeline import Timeline
from .workspace import Workspace

EVENT_ALGORITHMS = ("findevents", "tweetscan")

_RANK, _LABEL, _START, _TWEETS, _PLACE = range(5)
_TIMELINE_TIP = (
    "Tweets over time (square-root scale); blue ones are in events.\n"
    "Drag to list a period, click to list all."
)
_NONE = np.empty(0, np.int64)


class EventBrowser(Browser):
    """`rows` are the listed events in order, and `chosen` the highlighted ones, as rows of the index."""

    MAIN = "EVENTS"

    listChanged = pyqtSignal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Pick an event on the map")
        self.rows = self.chosen = self._tweet_fids = _NONE
        self.curator = Curator(workspace.tasks, self)
        self._clock, self._reason, self._ids_after_edit = workspace.clock, "", list[int]()
        self._dots = {
            (colour, ring): _dot(colour, ring) for colour in EVENT_COLOURS for ring in (False, True)
        }
        self.search, self.scale = QgsFilterLineEdit(), QComboBox(toolTip="List the events of one scale")
        self.search.setShowSearchIcon(True)
        self.scale.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.timeline = Timeline(self._clock, _TIMELINE_TIP)
        self.events = LazyTable(["", "Event", "Start", "Tweets", "Place"], wide=_LABEL)
        self.tweets = LazyTable(["Time", "Tweet"], wide=1, wrap=True)
        self.title, self.facts = label(look="title"), label(look="hint")
        self.family, self.count = link_label(self._follow_link), link_label(self._follow_link)
        self.show_all = tool("mActionZoomFullExtent.svg", "List and show all events")
        self.play = tool("mActionPlay.svg", "Play back the chosen event, else the period", checkable=True)
        self.brief_button = button("Brief…", self._open_brief)
        self.brief_button.setToolTip("How it began and spread, on one page to read or save")
        self.edit_menu = EditMenu(self)
        self._lay_out()
        self.search.textChanged.connect(self._filter)
        self.scale.activated.connect(self._filter)
        self.timeline.periodChanged.connect(self._filter)
        self._clock.currentIndexChanged.connect(self._redraw)
        self.events.chosen.connect(lambda position: self.choose(int(self.rows[position])))
        self.events.severalChosen.connect(lambda: self.choose(*self.rows[self.events.marked()]))
        self.events.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.show_all.clicked.connect(self._show_all)
        self.play.toggled.connect(self._play)
        self.curator.editsChanged.connect(self._show_count)
        self.curator.rewriting.connect(self._note_choice)
        self.curator.rewritten.connect(self.refresh)

    @property
    def current(self) -> int | None:
        """The chosen event, if there is just one."""
        return int(self.chosen[0]) if len(self.chosen) == 1 else None

    @property
    def is_ready(self) -> bool:
        """Whether the list shows what the layers hold, and so may be edited or exported."""
        return self.index is not None and not (self.loader.busy or self.curator.loader.busy)

    def chosen_events(self) -> list[Event]:
        return [self.index.events[event] for event in np.sort(self.chosen)]

    def listed_ids(self) -> list[int] | None:
        """The ids of the events that the list shows; None when that is all of them."""
        shows_all = self.index is None or len(self.rows) == len(self.index)
        return None if shows_all else sorted(self.index.rank[self.rows].tolist())

    def marked_author(self) -> str:
        """Who wrote the highlighted tweet."""
        layer, marked = self.layer("OUTPUT"), self.tweets.marked()
        if layer is None or not marked or (name := tweet_field(layer, "user")) is None:
            return ""
        return str(layer.getFeature(int(self._tweet_fids[marked[0]]))[name] or "")

    def carry_over(self, first: Result | None = None, quietly: bool = False) -> None:
        """Take on the edits of `first`, or else of the newest other result that has edits of these tweets."""
        others = [result for result in find_results(EVENT_ALGORITHMS) if result != self.result]
        self.curator.carry_over(sorted(others, key=lambda result: result != first), quietly)

    def show_result(self, result: Result | None) -> None:
        if result != self.result:
            self.curator.show_result(result)
        super().show_result(result)

    def release(self) -> None:
        super().release()
        self.curator.loader.close()
        for dialog in self.findChildren(BriefDialog):
            dialog.reject()

    def reader(self) -> Callable[[Progress], EventIndex]:
        tweets = self.layer("OUTPUT")
        if tweets is None:
            return partial(EventIndex, Source(self.layer("EVENTS")), None, None)
        return partial(EventIndex, Source(self.layer("EVENTS")), Source(tweets), tweet_field(tweets, "time"))

    def fill(self) -> None:
        """After an edit the filters and the choice stay. A new result comes after an `index` of None."""
        index, self.chosen, self.rows = self.index, _NONE, _NONE
        scale, scales = self.scale.currentData(), [] if index is None else set(index.scale)
        self.scale.clear()
        self.scale.addItem("All scales", "")
        for name in filter(scales.__contains__, SCALES):
            self.scale.addItem(name.capitalize(), name)
        self.scale.setCurrentIndex(max(self.scale.findData(scale), 0))
        self.scale.setVisible(len(scales) > 1)
        self.events.setColumnHidden(_PLACE, index is None or not any(event.place for event in index.events))
        if index is None:
            self._ids_after_edit = []
            self._clear_filters()
        else:
            self.timeline.show_activity(index.activity, self.timeline.period)
            self.chosen = index.rows_of_ids(self._ids_after_edit)
        self._filter()
        if len(self.chosen):
            self._select_on_map()

    def choose(self, *events: int) -> None:
        """Zoom to events, select them and their tweets, and show them."""
        self._describe(np.array(events, np.int64))
        self._select_on_map()
        if events and (layer := self.layer("EVENTS")) is not None:
            # A venue needs its surroundings to be placed. A wide event is its own map.
            margin = 3 if self.current is not None and self.index.scale[self.current] == SCALES[0] else 1.3
            zoom_to(self.canvas, layer, self.index.fid[self.chosen], margin)

    def follow_map(self, output: str, fids: np.ndarray) -> None:
        if output == "LANDMARKS":
            return
        picked = self.index.rows_of_events(fids) if output == "EVENTS" else self.index.rows_of_tweets(fids)
        # A click on a venue also hits every wide event around it, and means the venue.
        self.chosen = np.array(
            sorted(picked, key=lambda event: self.index.scale[event] != SCALES[0])[:1], np.int64
        )
        # Several events under one click, such as a venue's nights, are listed to choose from.
        if len(picked) > 1 or not np.isin(picked, self.rows).all():
            self._list(picked, "picked on the map")
        else:
            self._filter()
        if output == "EVENTS":
            self.select("OUTPUT", self.index.tweets_of(*self.chosen)[0])

    def _lay_out(self) -> None:
        header = self.events.horizontalHeader()
        header.moveSection(_PLACE, _START)
        header.setSectionsClickable(True)
        header.setSortIndicator(_RANK, Qt.SortOrder.AscendingOrder)
        self.events.allow_several()
        self.events.fix_width(_PLACE, 13)
        heading = row(self.title, self.brief_button, stretch=0)
        self._details = panel(column(heading, self.facts, self.family, self.tweets, stretch=3))
        self._details.layout().setSpacing(2)
        tools = self.picker.button, self.show_all, self.play, self.edit_menu.button
        finding = row(self.search, self.scale, *tools, stretch=0)
        finding.setSpacing(2)
        lists, progress = halves(self.events, self._details, 0.45), LoaderBar(self.curator.loader, "Editing")
        self.setLayout(column(finding, self.timeline, lists, self.count, progress, stretch=2))

    def _select_on_map(self) -> None:
        self.select("OUTPUT", self.index.tweets_of(*self.chosen)[0])
        self.select("EVENTS", self.index.fid[self.chosen])

    def _note_choice(self, new_ids: dict[int, int]) -> None:
        """The edit will clear the layers' selections, and may give their features other ids."""
        old_ids = [] if self.index is None else self.index.rank[self.chosen].tolist()
        self._ids_after_edit = [new_ids.get(number, 0) for number in old_ids]
        for output in ("EVENTS", "OUTPUT"):
            self.select(output, _NONE)

    def _clear_filters(self) -> None:
        self.chosen = _NONE
        self.play.setChecked(False)
        self.timeline.show_activity(None if self.index is None else self.index.activity)
        self.scale.setCurrentIndex(0)
        self.search.clear()

    def _show_all(self) -> None:
        self._clear_filters()
        self._filter()
        for output in ("EVENTS", "OUTPUT"):
            self.select(output, _NONE)
        if self.index is not None and (layer := self.layer("EVENTS")) is not None:
            zoom_to(self.canvas, layer, self.index.fid)

    def _filter(self) -> None:
        if self.index is None:
            self.search.setPlaceholderText("Reading the events…")
            self._list(_NONE, "")
        else:
            self.search.setPlaceholderText(f"Search {counted(len(self.index), 'event')}")
            filters = self.search.text(), self.timeline.period, self.scale.currentData()
            self._list(self.index.matching(*filters), "match")

    def _list(self, rows: np.ndarray, reason: str) -> None:
        self.rows, self._reason = rows, reason
        self._sort()
        self._show_count()
        self.listChanged.emit()

    def _sort(self) -> None:
        header = self.events.horizontalHeader()
        by, descending = (
            header.sortIndicatorSection(),
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        header.setSortIndicatorShown(by != _RANK)
        keys: dict[int, Callable[[Event], Any]] = {
            _RANK: lambda event: event.event_id,
            _LABEL: lambda event: event.label.lstrip("#@").casefold(),
            _START: lambda event: event.start,
            _TWEETS: lambda event: event.tweets,
            _PLACE: lambda event: _short_place(event).casefold(),
        }
        rows = sorted(np.sort(self.rows), key=lambda at: keys[by](self.index.events[at]), reverse=descending)
        self.rows = np.array(rows, np.int64)
        self._redraw()

    def _redraw(self) -> None:
        self.events.show_rows(len(self.rows), lambda positions: list(map(self._cells, self.rows[positions])))
        self._describe(self.chosen[np.isin(self.chosen, self.rows)])
        self.events.mark(*np.flatnonzero(np.isin(self.rows, self.chosen)).tolist())

    def _show_count(self) -> None:
        total, edits, notes = len(self.index or ()), self.curator.edits, []
        if len(self.rows) < total:
            notes.append(f"{len(self.rows):,} of {counted(total, 'event')} {self._reason}.")
        tweets = self.layer("OUTPUT")
        if self.result and (archived := self.result.record.get("archive_tweets")):
            notes.append(f"From an archive of {counted(archived, 'tweet')}; only those of events are loaded.")
        elif self.index is not None and not self.index.counts_agree and tweets and not tweets.subsetString():
            notes.append('The layers were changed by hand. <a href="recount">Recount</a>')
        elif edits:
            notes.append(f'{html.escape(edits[-1].title)}. <a href="undo">Undo</a>')
        self.count.setText(" ".join(notes))
        self.count.setVisible(bool(notes))

    def _cells(self, at: int) -> list[QStandardItem]:
        event = self.index.events[at]
        rank = cell(event.event_id)
        rank.setIcon(self._dots[event_colour(event.event_id), event.relayed])
        marks = "↳ " * (event.part_of in self.index.listed) + "Relayed: " * event.relayed
        tip = "\n".join(filter(None, (event.label, _where(event))))
        return [
            rank,
            cell(marks + event.label, f"{tip}\n\n{event.example}"),
            cell(self._clock.format(event.start, "d MMM HH:mm")),
            cell(event.tweets),
            cell(_short_place(event), _where(event)),
        ]

    def _describe(self, chosen: np.ndarray) -> None:
        self.chosen = chosen
        self._details.setVisible(bool(len(chosen)))
        if not len(chosen):
            self.tweets.show_rows()
            self.timeline.mark(None)
            return
        events, (fids, times) = self.chosen_events(), self.index.tweets_of(*chosen)
        event, start, end = events[0], self.index.start[chosen].min(), self.index.end[chosen].max()
        self.timeline.mark((start, end, event_colour(event.event_id)))
        when = self._clock.span(start, end)
        if len(events) == 1:
            authors = f" by {counted(event.users, 'author')}" if event.users else ""
            size = f"{counted(event.tweets, 'tweet')}{authors}: {', '.join(event.keywords)}"
            self.title.setText(f"{event.event_id}  {event.label}")
            self.facts.setText("\n".join(filter(None, (_where(event), when, size))))
            self.family.setText(self._family_links(event))
        else:
            self.title.setText(counted(len(events), "event"))
            self.facts.setText(f"{when}\n{counted(len(fids), 'tweet')}")
            self.family.setText('<a href="merge">Merge them</a> · <a href="hide">Hide them</a>')
        self.family.setVisible(bool(self.family.text()))
        self.brief_button.setVisible(len(events) == 1)
        pattern, self._tweet_fids = "HH:mm" if end - start < DAY else "d MMM HH:mm", fids

        def fetch(rows: list[int]) -> list[list[QStandardItem]]:
            notes = [self._clock.format(time, pattern) for time in times[rows]]
            return tweet_cells(self.layer("OUTPUT"), fids[rows].tolist(), notes)

        self.tweets.show_rows(len(fids), fetch)

    def _family_links(self, event: Event) -> str:
        listed, links = self.index.listed, []
        for whole in listed.wholes_of(event.event_id)[:1]:
            name = html.escape(shortened(listed[whole].label, 30))
            links.append(f'Part of <a href="whole">{whole} {name}</a>')
        if parts := listed.parts_of(event.event_id):
            links.append(f'<a href="parts">List its parts ({len(parts):,})</a>')
        return " · ".join(links)

    def _follow_link(self, link: str) -> None:
        if not self.is_ready:
            return
        events = self.chosen_events()
        if link in ("whole", "parts"):
            whole = events[0].part_of if link == "whole" else events[0].event_id
            self.chosen = self.index.rows_of_ids([whole])
            family = self.index.rows_of_ids([whole, *self.index.listed.parts_of(whole)])
            self._list(family, f"are number {whole} and its parts")
            self.choose(*self.chosen)
        elif link in ("merge", "hide"):
            (self.curator.merge if link == "merge" else self.curator.hide)(events)
        else:
            (self.curator.take_back if link == "undo" else self.curator.recount)()

    def _open_brief(self) -> None:
        if not self.is_ready:
            return
        try:
            read_tweets = self.curator.tweets_reader()
        except TweetAtlasError as error:
            self.workspace.tasks.show_message(str(error), error=True)
            return
        listed, (event,) = self.index.listed, self.chosen_events()

        def make(settings: BriefSettings, progress: Progress) -> Brief:
            search = read_tweets(progress.part(0, 0.3))
            if len(search.tweets) != len(listed.event_id):
                raise TweetAtlasError("The tweets are being edited. Save or discard those edits first.")
            return event_brief(search, listed, event.event_id, settings, progress.part(0.3, 1))

        dialog = BriefDialog(make, self._clock.zone, self)
        # What it shows would no longer be true, and might hold tweets that are now muted.
        self.curator.editsChanged.connect(dialog.reject)
        dialog.show()

    def _play(self, playing: bool) -> None:
        period = None
        if playing and len(self.chosen):
            period = self.index.start[self.chosen].min(), self.index.end[self.chosen].max()
        elif playing and self.index is not None and self.index.activity is not None:
            period = self.timeline.period or tuple(self.index.activity.edges[[0, -1]])
        play_back(self.workspace.iface, period)


def _short_place(event: Event) -> str:
    """Talk that is as strong all over has only the collection's place, and must not pass for news from it."""
    return SCALES[-1] if event.scale == SCALES[-1] else event.place.partition(", ")[0]


def _where(event: Event) -> str:
    """Such as "Napa, California · region, 90 km around · relayed by feeds"."""
    radius = event.radius_m or 0
    reach = f", {radius / 1000:,.0f} km around" if radius >= 1500 and event.scale != SCALES[-1] else ""
    scale = "" if event.scale == SCALES[0] else event.scale + reach
    return " · ".join(filter(None, (event.place, scale, "relayed by feeds, not witnessed" * event.relayed)))


def _dot(colour: str, ring: bool) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    painter = QPainter(picture)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colour), 6))
    painter.setBrush(QColor("transparent" if ring else colour))
    painter.drawEllipse(12, 12, 24, 24)
    painter.end()
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
