"""What an import took from where: its doubts first, then its counts, a short table and its other notes."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QWidget

from ...core.importing.result import Counts
from ..widgets.parts import column, folded, label
from .import_dialog import in_dialog_words

_LONGEST_NAME = 26


class ReportView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.doubts, self.counts, self.table, self.notes = (
            label(look="notice"),
            label(),
            label(),
            label(look="hint"),
        )
        self.table.setTextFormat(Qt.TextFormat.RichText)
        self._folded_notes = folded("Notes", column(self.notes))
        self.setLayout(column(self.doubts, self.counts, self.table, self._folded_notes))

    def show_report(self, report: Mapping[str, Any]) -> None:
        """`report` is the REPORT of `importtweets`; any part may be missing."""
        taken = report.get("taken", ())
        rows = [_row("th", ("Taken as", "From", "By")), *(_row("td", cells) for cells in taken)]
        self.table.setText(f'<table cellspacing="0">{"".join(rows)}</table>' if taken else "")
        self.counts.setText(str(Counts(**report["counts"])) if "counts" in report else "")
        for part, key in ((self.doubts, "doubts"), (self.notes, "notes")):
            part.setText("\n\n".join(map(in_dialog_words, report.get(key, ()))))
        for part in (self.doubts, self.counts, self.table, self.notes):
            part.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            # Shown by itself, a label would appear through the box that is folded around it.
            (self._folded_notes if part is self.notes else part).setVisible(bool(part.text()))


def _row(tag: str, cells: tuple[str, ...]) -> str:
    # The end of a long path says the most.
    shown = (
        escape(cell if len(cell) <= _LONGEST_NAME else f"…{cell[1 - _LONGEST_NAME :]}") for cell in cells
    )
    return (
        "<tr>"
        + "".join(f'<{tag} align="left" style="padding-right: 10px">{cell}</{tag}>' for cell in shown)
        + "</tr>"
    )
