"""The menu and the keys that edit the list of events."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeySequence
from qgis.PyQt.QtWidgets import QInputDialog, QMenu

from ...core.maps.masking import plain
from ..widgets.parts import Action, tool

if TYPE_CHECKING:
    from .event_browser import EventBrowser

_MUTE_HELP = "Mute the tweets that say any of these, such as: hiring, now playing, *4sq.com*"


class EditMenu(QMenu):
    """Opens from its `button`, and on a right click in the list of events or of tweets."""

    def __init__(self, browser: EventBrowser) -> None:
        super().__init__(browser)
        self._browser, self._curator = browser, browser.curator
        self.button = tool("mActionToggleEditing.svg", "Rename, merge, hide or mute")
        self.button.setMenu(self)
        self.button.setPopupMode(self.button.ToolButtonPopupMode.InstantPopup)
        self.button.setStyleSheet("QToolButton::menu-indicator { image: none }")
        # Text after a tab is only shown. A real shortcut would clash with QGIS's own.
        undo_key = QKeySequence(QKeySequence.StandardKey.Undo).toString(
            QKeySequence.SequenceFormat.NativeText
        )
        self._rename = self._add("Rename…\tF2", self._ask_name)
        self._merge = self._add("Merge", lambda: self._curator.merge(browser.chosen_events()))
        self._hide = self._add("Hide\tDel", lambda: self._curator.hide(browser.chosen_events()))
        self.addSeparator()
        self._always = [
            self._add("Mute an account…", self._ask_account),
            self._add("Mute words…", self._ask_words),
        ]
        self.addSeparator()
        self._undo = self._add(f"Undo\t{undo_key}", self._curator.take_back)
        self.edits_menu = self.addMenu("Take back")
        self._always.append(self._add("Carry over edits from another run", browser.carry_over))
        self.aboutToShow.connect(self.update_actions)
        for table in (browser.events, browser.tweets):
            table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            table.customContextMenuRequested.connect(
                lambda at, table=table: self.popup(table.viewport().mapToGlobal(at))
            )
        browser.events.installEventFilter(self)

    def update_actions(self) -> None:
        ready, chosen, edits = self._browser.is_ready, len(self._browser.chosen), self._curator.edits
        self._rename.setEnabled(ready and chosen == 1)
        self._merge.setEnabled(ready and chosen > 1)
        self._merge.setText(f"Merge these {chosen:,}" if chosen > 1 else "Merge (select several)")
        self._hide.setEnabled(ready and chosen > 0)
        for action in self._always:
            action.setEnabled(ready)
        self._undo.setEnabled(ready and bool(edits))
        self.edits_menu.setEnabled(ready and bool(edits))
        self.edits_menu.clear()
        for position, edit in reversed(list(enumerate(edits))):
            action = self.edits_menu.addAction(edit.title.replace("&", "&&"))
            action.triggered.connect(lambda _=False, position=position: self._curator.take_back(position))

    def undo(self) -> None:
        self.update_actions()
        self._undo.trigger()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        keys = {Qt.Key.Key_F2: self._rename, Qt.Key.Key_Delete: self._hide, Qt.Key.Key_Backspace: self._hide}
        action = self._undo if event.matches(QKeySequence.StandardKey.Undo) else keys.get(event.key())
        if action is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self.update_actions()
            if action.isEnabled():
                action.trigger()
        return True

    def _add(self, text: str, act: Action) -> QObject:
        action = self.addAction(text)
        action.triggered.connect(lambda: act())
        return action

    def _ask_name(self) -> None:
        (event,) = self._browser.chosen_events()
        self._ask(
            "Rename the event",
            "Its name in the list, on the map and in exports",
            event.label,
            partial(self._curator.rename, event),
        )

    def _ask_account(self) -> None:
        self._ask(
            "Mute an account",
            "Leave out all tweets by",
            self._browser.marked_author(),
            self._curator.mute_account,
        )

    def _ask_words(self) -> None:
        self._ask("Mute words", _MUTE_HELP, "", self._curator.mute_words)

    def _ask(self, title: str, question: str, suggestion: str, act: Callable[[str], None]) -> None:
        answer, accepted = QInputDialog.getText(self._browser, title, question, text=suggestion)
        if accepted and plain(answer):
            act(plain(answer))
