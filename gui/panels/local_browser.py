"""Local tweets by region, then by category, topic or phrase, then by rank."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from qgis.PyQt.QtGui import QStandardItem
from qgis.PyQt.QtWidgets import QComboBox

from ...core.local.regions import natural_key
from ...core.progress import Progress
from ..layers.project.indexes import GROUPINGS, LocalIndex
from ..layers.reading.source import Source
from ..widgets.parts import column, halves, row, shrinking
from ..widgets.tables import LazyTable, cell, tweet_cells
from .browser import Browser
from .canvas import zoom_to
from .workspace import Workspace


class LocalBrowser(Browser):
    """`rows` are the listed tweets, as rows of the index."""

    MAIN = "OUTPUT"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Pick a tweet on the map")
        self.rows = self._in_region = self._groups = np.empty(0, int)
        self.region, self.grouping = shrinking(QComboBox()), QComboBox()
        self.region.setToolTip("Region")
        self.region.setStyleSheet("QComboBox { combobox-popup: 0 }")
        self.region.setMaxVisibleItems(20)
        self.grouping.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.groups = LazyTable(["", "Tweets"], wide=0)
        self.tweets = LazyTable(["Rank", "Tweet"], wide=1, wrap=True)
        choosing = row(self.region, self.grouping, self.picker.button, stretch=0)
        self.setLayout(column(choosing, halves(self.groups, self.tweets, 0.4), stretch=1))
        self.region.activated.connect(self._choose_region)
        self.grouping.activated.connect(self._list_groups)
        self.groups.chosen.connect(self._choose_group)
        self.tweets.chosen.connect(lambda position: self._show_on_map(self.rows[[position]], zoom=False))

    def reader(self) -> Callable[[Progress], LocalIndex]:
        return partial(LocalIndex, Source(self.layer("OUTPUT")))

    def fill(self) -> None:
        index, before = self.index, self.region.currentText()
        if index is not None:
            self.region.clear()
            self.grouping.clear()
            for number in sorted(np.flatnonzero(index.sizes), key=lambda n: natural_key(index.regions[n])):
                self.region.addItem(index.regions[number], int(number))
            for name in index.groupings:
                self.grouping.addItem(f"By {GROUPINGS[name].lower()}", name)
            self.grouping.setCurrentIndex(max(self.grouping.findData("topic_label"), 0))
            largest = self.region.findData(int(np.argmax(index.sizes))) if len(index.fid) else -1
            self.region.setCurrentIndex(largest)
            self.region.setCurrentText(before)
        self.setEnabled(index is not None)
        self._list_groups()

    def follow_map(self, output: str, fids: np.ndarray) -> None:
        best = self.index.best_row(fids) if output == "OUTPUT" else None
        if best is None:
            return
        if best not in self.rows:
            self.region.setCurrentIndex(self.region.findData(int(self.index.region[best])))
            self._list_groups()
        self.tweets.mark(int(np.searchsorted(self.rows, best)))

    def _choose_region(self) -> None:
        self._list_groups()
        self.select("OUTPUT", np.empty(0, int))
        if (layer := self.layer("OUTPUT")) is not None:
            zoom_to(self.canvas, layer, self.index.fid[self.rows])

    def _list_groups(self) -> None:
        region, grouping = self.region.currentData(), self.grouping.currentData()
        listed = self.index is not None and region is not None
        self._in_region = self.index.rows_of_region(region) if listed else np.empty(0, int)
        self.groups.setVisible(grouping is not None)
        self.groups.show_rows()
        if listed and grouping is not None:
            self._groups, sizes = self.index.groups(self._in_region, grouping)
            names = self.index.groupings[grouping][1]

            def cells(position: int) -> list[QStandardItem]:
                if position == 0:
                    return [cell("All tweets, most local first"), cell(len(self._in_region))]
                name = names[self._groups[position - 1]]
                if grouping == "topic_label" and (where := self._where(self._groups[position - 1])):
                    name = f"{name} · {where}"
                return [cell(name, name), cell(int(sizes[position - 1]))]

            self.groups.model().setHorizontalHeaderLabels([GROUPINGS[grouping]])
            self.groups.show_rows(len(sizes) + 1, lambda positions: list(map(cells, positions)))
            self.groups.mark(0)
        self._list_tweets(self._in_region)

    def _where(self, topic: int) -> str:
        """The places that a listed topic's tweets name. Each of its tweets holds them."""
        layer, codes = self.layer("OUTPUT"), self.index.groupings["topic_label"][0]
        if layer is None or layer.fields().lookupField("topic_where") < 0:
            return ""
        member = self._in_region[np.argmax(codes[self._in_region] == topic)]
        feature = layer.getFeature(int(self.index.fid[member]))
        return str(feature["topic_where"] or "") if feature.isValid() else ""

    def _choose_group(self, position: int) -> None:
        if position == 0:
            self._choose_region()
            return
        codes = self.index.groupings[self.grouping.currentData()][0]
        self._list_tweets(self._in_region[codes[self._in_region] == self._groups[position - 1]])
        self._show_on_map(self.rows, zoom=True)

    def _list_tweets(self, rows: np.ndarray) -> None:
        self.rows, index = rows, self.index

        def fetch(positions: list[int]) -> list[list[QStandardItem]]:
            fids, ranks = (values[rows[positions]].tolist() for values in (index.fid, index.rank))
            return tweet_cells(self.layer("OUTPUT"), fids, ranks)

        self.tweets.show_rows(len(rows), fetch)

    def _show_on_map(self, rows: np.ndarray, zoom: bool) -> None:
        if (layer := self.layer("OUTPUT")) is None:
            return
        self.select("OUTPUT", self.index.fid[rows])
        if zoom:
            zoom_to(self.canvas, layer, self.index.fid[rows], margin=1.6)
        elif layer.getFeature(int(self.index.fid[rows[0]])).hasGeometry():
            self.canvas.panToFeatureIds(layer, self.index.fid[rows].tolist(), alwaysRecenter=False)
