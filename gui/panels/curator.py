"""The edits of the listed result: making one, taking one back, and carrying them over from another run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.briefing.curation import Action, Edit, carry_over, shares_tweets, with_fingerprints
from ...core.briefing.search import TweetSearch, account_query
from ...core.errors import TweetAtlasError
from ...core.events.result import Event
from ...core.phrasing import counted, shortened
from ...core.progress import Progress
from ..layers.project.curating import (
    Journal,
    Revision,
    Rewrite,
    Standing,
    check_editable,
    has_journal,
    plan_rewrite,
    stored_journal,
    write_rewrite,
)
from ..layers.project.followed_words import SearchCache
from ..layers.project.results import Result
from ..layers.reading.source import Source
from ..widgets.loader import Loader
from ..widgets.messages import Level
from ..widgets.tasks import TaskBar

_LONGEST_NAME = 28


class _NothingToCarry(TweetAtlasError):
    """No earlier result has edits and shares tweets with this one."""


class Curator(QObject):
    """`edits` are those in force, oldest first. `rewriting` gives each event's new id by its old one."""

    editsChanged = pyqtSignal()
    rewriting = pyqtSignal(object)
    rewritten = pyqtSignal()

    def __init__(self, tasks: TaskBar, parent: QObject) -> None:
        super().__init__(parent)
        self.edits: list[Edit] = []
        self.loader, self._cache, self._tasks = Loader(self), SearchCache(self), tasks
        self._result: Result | None = None
        self.loader.loaded.connect(lambda finish: finish())
        self.loader.failed.connect(self._fail)

    def show_result(self, result: Result | None) -> None:
        self.loader.cancel()
        self._cache.forget()
        self._result = result
        self._take(None)
        if result is not None and (events := result.layer("EVENTS")) is not None:
            read = stored_journal(events)
            self.loader.load(lambda _: partial(self._take, read()))

    def tweets_reader(self) -> Callable[[Progress], TweetSearch]:
        layer = self._result and self._result.layer("OUTPUT")
        if self._result is None or layer is None:
            raise TweetAtlasError("This needs the result's layer of tweets. Add it to the project again.")
        return self._cache.reader(layer, self._result.record["parameters"])

    def rename(self, event: Event, name: str) -> None:
        self._add(Action.RENAME, [event], name, f"Rename {_named([event])} to {_quoted(name)}")

    def merge(self, events: Sequence[Event]) -> None:
        self._add(Action.MERGE, events, "", f"Merge {_named(events)}")

    def hide(self, events: Sequence[Event]) -> None:
        self._add(Action.HIDE, events, "", f"Hide {_named(events)}")

    def mute_account(self, name: str) -> None:
        self._mute(account_query(name), f"the account {_quoted(name)}")

    def mute_words(self, query: str) -> None:
        self._mute(query, _quoted(query))

    def take_back(self, position: int = -1) -> None:
        """Drop one of `edits`, by default the last."""
        if not self.edits:
            return
        unwanted = self.edits[position]

        def without(now: Standing, _: Progress) -> list[Edit]:
            last = max(at for at, edit in enumerate(now.edits) if edit == unwanted)
            return now.edits[:last] + now.edits[last + 1 :]

        self._revise(without, lambda _: f"Taken back: {unwanted.title}.")

    def recount(self) -> None:
        self._revise(
            lambda now, _: now.edits, lambda _: "Counts, times and footprints follow the tweets again."
        )

    def carry_over(self, earlier: Sequence[Result], quietly: bool = False) -> None:
        """Take on the edits of the first of these results that was edited and shares tweets with this one."""
        layers = [result.layer("EVENTS") for result in earlier]
        readers = [stored_journal(layer) for layer in layers if layer is not None]

        def carried(now: Standing, progress: Progress) -> list[Edit]:
            for journal in filter(None, (read() for read in readers)):
                if shares_tweets(now.search.tweets, np.array(journal.sample, np.int64)):
                    new = [
                        edit for edit in journal.edits if edit.title not in {own.title for own in now.edits}
                    ]
                    if new:
                        return now.edits + carry_over(
                            new, now.search.tweets, now.found, journal.span, progress
                        )
                    break
            raise _NothingToCarry("No other result in the project has further edits of these tweets.")

        def report(rewrite: Rewrite) -> str:
            edits = rewrite.journal.edits
            waiting = [edit.title for edit in edits if not edit.applies]
            missed = f" These found no events here: {'; '.join(waiting)}." if waiting else ""
            return f"Carried over {counted(len(edits) - len(waiting), 'edit')} from an earlier run.{missed}"

        if not quietly or any(has_journal(layer) for layer in layers if layer is not None):
            self._revise(carried, report, quietly)

    def _add(self, action: Action, events: Sequence[Event], text: str, title: str) -> None:
        def with_edit(now: Standing, _: Progress) -> list[Edit]:
            origins = tuple(origin for event in events for origin in now.origins.get(event.event_id, ()))
            return [
                *now.edits,
                with_fingerprints(Edit(action, origins, text, title), now.search.tweets, now.found),
            ]

        self._revise(with_edit, lambda _: "")

    def _mute(self, query: str, what: str) -> None:
        def with_edit(now: Standing, progress: Progress) -> list[Edit]:
            if not (count := int(now.search.find(query, progress).sum())):
                raise TweetAtlasError(f"No tweet matches {what}, so nothing was muted.")
            counts.append(count)
            return [*now.edits, Edit(Action.MUTE, text=query, title=f"Mute {what}")]

        counts: list[int] = []
        self._revise(with_edit, lambda _: f"Muted {counted(counts[0], 'tweet')}: {what}.")

    def _revise(self, revise: Revision, report: Callable[[Rewrite], str], quietly: bool = False) -> None:
        if (result := self._result) is None:
            return
        try:
            tweets, events = result.layer("OUTPUT"), result.layer("EVENTS")
            read_tweets = self.tweets_reader()
            check_editable(tweets, events)
            read_journal = stored_journal(events)
            sources = Source(tweets), Source(events)
        except TweetAtlasError as error:
            self._fail(str(error))
            return

        def plan(progress: Progress) -> Callable[[], None]:
            search = read_tweets(progress.part(0, 0.4))
            try:
                rewrite = plan_rewrite(*sources, search, read_journal(), revise, progress.part(0.4, 1))
            except _NothingToCarry:
                if quietly:
                    return lambda: None
                raise
            return partial(self._write, result, rewrite, report(rewrite), quietly)

        self.loader.load(plan)

    def _write(self, result: Result, rewrite: Rewrite, message: str, after_run: bool) -> None:
        self.rewriting.emit(rewrite.new_ids)
        try:
            write_rewrite(rewrite, result.layer("OUTPUT"), result.layer("EVENTS"))
        except TweetAtlasError as error:
            self._fail(str(error))
            return
        if after_run:
            self._tasks.messages.add(message, Level.INFO)
        else:
            self._tasks.show_message(message)
        self._take(rewrite.journal)
        self.rewritten.emit()

    def _take(self, journal: Journal | None) -> None:
        self.edits = [edit for edit in journal.edits if edit.applies] if journal else []
        self.editsChanged.emit()

    def _fail(self, message: str) -> None:
        self._tasks.show_message(message, error=True)


def _quoted(text: str) -> str:
    return f"“{shortened(text, _LONGEST_NAME)}”"


def _named(events: Sequence[Event]) -> str:
    names = [_quoted(event.label) for event in events[:2]]
    return " and ".join(names if len(events) <= 2 else [names[0], f"{len(events) - 1:,} more"])
