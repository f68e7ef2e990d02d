"""The ranked list of events, with its timeline and the chosen event's tweets."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPixmap, QStandardItem

from ...core.durations import DAY
from ...core.phrasing import counted
from ...core.progress import Progress
from ...core.reports.palette import EVENT_COLOURS, event_colour
from ..layers.indexes import EventIndex
from ..layers.source import Source
from ..styles.tips import tweet_field
from ..widgets.parts import column, halves, label, panel, row, tool
from ..widgets.tables import LazyTable, cell, tweet_cells
from .browser import Browser
from .canvas import play_back, zoom_to
from .timeline import Timeline
from .workspace import Workspace


class EventBrowser(Browser):
    """`rows` are the listed events, and `current` the chosen one, as rows of the index."""

    MAIN = "EVENTS"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Pick an event on the map")
        self.rows = np.empty(0, int)
        self.current: int | None = None
        self._clock, self._dots = workspace.clock, {colour: _dot(colour) for colour in EVENT_COLOURS}
        self.search = QgsFilterLineEdit()
        self.search.setShowSearchIcon(True)
        self.timeline = Timeline(self._clock)
        self.events = LazyTable(["", "Event", "Start", "Tweets"], wide=1)
        self.tweets = LazyTable(["Time", "Tweet"], wide=1, wrap=True)
        self.title, self.facts, self.count = label(look="title"), label(look="hint"), label(look="hint")
        self.show_all = tool("mActionZoomFullExtent.svg", "List and show all events")
        self.play = tool("mActionPlay.svg", "Play back the chosen event, else the period", checkable=True)
        self._details = panel(column(self.title, self.facts, self.tweets, stretch=2))
        self._details.layout().setSpacing(2)
        finding = row(self.search, self.picker.button, self.show_all, self.play, stretch=0)
        finding.setSpacing(2)
        lists = halves(self.events, self._details, 0.45)
        self.setLayout(column(finding, self.timeline, lists, self.count, stretch=2))
        self.search.textChanged.connect(self._filter)
        self.timeline.periodChanged.connect(self._filter)
        self._clock.currentIndexChanged.connect(self._redraw)
        self.events.chosen.connect(lambda position: self.choose(int(self.rows[position])))
        self.show_all.clicked.connect(self._show_all)
        self.play.toggled.connect(self._play)

    def reader(self) -> Callable[[Progress], EventIndex]:
        tweets = self.layer("OUTPUT")
        if tweets is None:
            return partial(EventIndex, Source(self.layer("EVENTS")), None, None)
        return partial(EventIndex, Source(self.layer("EVENTS")), Source(tweets), tweet_field(tweets, "time"))

    def fill(self) -> None:
        self.current = None
        self.play.setChecked(False)
        self.timeline.show_activity(None if self.index is None else self.index.activity)
        self.search.clear()
        self._filter()

    def choose(self, event: int) -> None:
        """Zoom to an event, select it and its tweets, and show them."""
        self._describe(event)
        self.select("OUTPUT", self.index.tweets_of(event)[0])
        self.select("EVENTS", self.index.fid[[event]])
        if (layer := self.layer("EVENTS")) is not None:
            zoom_to(self.canvas, layer, self.index.fid[[event]], margin=3)

    def follow_map(self, output: str, fids: np.ndarray) -> None:
        if output == "LANDMARKS":
            return
        picked = self.index.rows_of_events(fids) if output == "EVENTS" else self.index.rows_of_tweets(fids)
        self.current = int(picked[0]) if len(picked) else None
        # Several events under one click, such as a venue's nights, are listed to choose from.
        if len(picked) > 1 or not np.isin(picked, self.rows).all():
            self._list(picked, "picked on the map")
        else:
            self._filter()
        if output == "EVENTS":
            self.select("OUTPUT", picked if self.current is None else self.index.tweets_of(self.current)[0])

    def _show_all(self) -> None:
        self.fill()
        for output in ("EVENTS", "OUTPUT"):
            self.select(output, np.empty(0, int))
        if self.index is not None and (layer := self.layer("EVENTS")) is not None:
            zoom_to(self.canvas, layer, self.index.fid)

    def _filter(self) -> None:
        if self.index is None:
            self.search.setPlaceholderText("Reading the events…")
            self._list(np.empty(0, int), "")
        else:
            self.search.setPlaceholderText(f"Search {counted(len(self.index), 'event')}")
            self._list(self.index.matching(self.search.text(), self.timeline.period), "match")

    def _list(self, rows: np.ndarray, reason: str) -> None:
        self.rows, total = rows, len(self.index or ())
        self.count.setText(f"{len(rows):,} of {counted(total, 'event')} {reason}.")
        self.count.setVisible(len(rows) < total)
        self._redraw()

    def _redraw(self) -> None:
        self.events.show_rows(len(self.rows), lambda positions: list(map(self._cells, self.rows[positions])))
        self._describe(self.current if self.current in self.rows else None)
        if self.current is not None:
            self.events.mark(int(np.searchsorted(self.rows, self.current)))

    def _cells(self, event: int) -> list[QStandardItem]:
        index = self.index
        rank = cell(int(index.rank[event]))
        rank.setIcon(self._dots[event_colour(index.rank[event])])
        return [
            rank,
            cell(index.label[event], f"{index.label[event]}\n\n{index.example[event]}"),
            cell(self._clock.format(index.start[event], "d MMM HH:mm")),
            cell(int(index.tweets[event])),
        ]

    def _describe(self, event: int | None) -> None:
        self.current, index = event, self.index
        self._details.setVisible(event is not None)
        if event is None:
            self.tweets.show_rows()
            self.timeline.mark(None)
            return
        self.timeline.mark((index.start[event], index.end[event], event_colour(index.rank[event])))
        authors = f" by {counted(index.users[event], 'author')}" if index.users[event] else ""
        when = self._clock.span(index.start[event], index.end[event])
        self.title.setText(f"{index.rank[event]}  {index.label[event]}")
        self.facts.setText(
            f"{when}\n{counted(index.tweets[event], 'tweet')}{authors}: {index.keywords[event]}"
        )
        fids, times = index.tweets_of(event)
        pattern = "HH:mm" if index.end[event] - index.start[event] < DAY else "d MMM HH:mm"

        def fetch(rows: list[int]) -> list[list[QStandardItem]]:
            notes = [self._clock.format(time, pattern) for time in times[rows]]
            return tweet_cells(self.layer("OUTPUT"), fids[rows].tolist(), notes)

        self.tweets.show_rows(len(fids), fetch)

    def _play(self, playing: bool) -> None:
        period = None
        if playing and self.current is not None:
            period = self.index.start[self.current], self.index.end[self.current]
        elif playing and self.index is not None and self.index.activity is not None:
            period = self.timeline.period or tuple(self.index.activity.edges[[0, -1]])
        play_back(self.workspace.iface, period)


def _dot(colour: str) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    painter = QPainter(picture)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(9, 9, 30, 30)
    painter.end()
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
