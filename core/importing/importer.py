"""Rows of any table into tweets: read once to a temporary file, then settled as a whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

import numpy as np

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from .columns.choices import NoTweets, TableRoles
from .columns.kept import KeptColumns
from .columns.names import is_unnamed
from .notes import Notes
from .records.batches import Batch, Skipped
from .repeats import find_repeats, keys_of
from .result import FIELDS, Counts, Imported
from .settings import CHOSEN_ROLES, ImportSettings
from .spool import Spool
from .values.axes import LandTest
from .values.content import read_content, rounded_ids
from .values.positions import PositionColumns
from .values.time_columns import TimeColumns

# The output has all that these columns say. Others, which hold more, are kept as well.
_USED_UP = (*CHOSEN_ROLES, "clock", "long_text", "precision", "uncertainty")
_LISTS = ("is_retweet", "mentions", "reply_to", "links")


@contextmanager
def import_batches(
    name: str,
    batches: Iterable[Batch],
    settings: ImportSettings,
    progress: Progress = SILENT,
    on_land: LandTest | None = None,
) -> Iterator[Imported]:
    """The tweets in the batches that `read_batches` gives for the path `name`, until the block ends."""
    with TemporaryFile() as cells, TemporaryFile() as skipped:
        reading = _Reading(settings, on_land, Spool(cells), Notes(Spool(skipped), progress))
        for batch in batches:
            progress.check()
            reading.add(batch)
        imported = reading.settle(name, progress)
        del reading
        yield imported


class _Reading:
    def __init__(
        self, settings: ImportSettings, on_land: LandTest | None, cells: Spool, notes: Notes
    ) -> None:
        self._settings, self._cells, self._notes = settings, cells, notes
        self._times, self._positions = TimeColumns(settings, notes), PositionColumns(settings, on_land)
        self._kept_columns = KeptColumns(FIELDS)
        self._tables: dict[str, TableRoles] = {}
        self._roles_seen: list[dict[str, str]] = []
        self._keys: list[np.ndarray] = []
        self._is_tweet: list[np.ndarray] = []
        self._has_ids = False

    def add(self, batch: Batch) -> None:
        if self._notes.is_refused(batch):
            return
        try:
            table = self._tables.setdefault(batch.table, TableRoles(self._settings.chosen_columns()))
            roles = table.of(batch) if len(batch) else None
        except NoTweets as reason:
            self._notes.refuse(batch, str(reason))
            return
        self._notes.skip(batch.skipped)
        if roles is None:
            return
        if roles not in self._roles_seen:
            self._roles_seen.append(roles)
        content = read_content(batch, roles)
        is_tweet = self._times.add(batch, roles) | self._positions.add(batch, roles)
        for row in np.flatnonzero(~is_tweet).tolist():
            is_tweet[row] = bool(content["text"][row] or content["user"][row])
        self._is_tweet.append(is_tweet)
        self._notes.skip([_without_tweet(batch, row) for row in np.flatnonzero(~is_tweet).tolist()])
        self._add_keys(content["tweet_id"], content["text"])
        self._cells.add({**content, **self._other_columns(batch, roles)})

    def settle(self, name: str, progress: Progress) -> Imported:
        notes = self._notes
        if not any(part.any() for part in self._is_tweet):
            raise TweetAtlasError(notes.why_nothing(name))
        notes.leave_out_refused()
        time, positions = self._times.settle(progress), self._positions.settle(progress)
        is_tweet = np.concatenate(self._is_tweet)
        kept = is_tweet & ~find_repeats(np.concatenate(self._keys) * is_tweet, time, positions)
        exact, place, none = np.bincount(positions.precision[kept], minlength=3).tolist()
        counts = Counts(exact, place, none, int(is_tweet.sum() - kept.sum()), notes.skipped_count)
        roles = [self._as_read(roles) for roles in self._roles_seen]
        notes.report(roles, counts)
        fields = {**FIELDS, **self._kept_columns.types()}
        return Imported(
            counts, fields, roles[0], time, positions, kept, self._has_ids, self._cells, notes.skipped
        )

    def _add_keys(self, ids: list[str], texts: list[str]) -> None:
        rounded = rounded_ids(ids)
        self._has_ids |= any(ids)
        self._notes.doubt(
            '{:,} id(s) were rounded by a spreadsheet, such as "{}". They are kept as they are and merge no '
            "rows. Import the original file for exact ids.",
            [ids[row] for row in rounded],
        )
        self._keys.append(keys_of(ids, texts, rounded))

    def _other_columns(self, batch: Batch, roles: dict[str, str]) -> dict[str, list[str]]:
        used = {
            name
            for role, name in roles.items()
            if role in _USED_UP or (role in _LISTS and name.casefold() == role)
        }
        return {
            self._kept_columns.add(name, cells): cells
            for name, cells in batch.columns.items()
            if name not in used and (any(cells) or not is_unnamed(name))
        }

    def _as_read(self, roles: dict[str, str]) -> dict[str, str]:
        if any(source.names == (roles.get("lon"), roles.get("lat")) for source in self._positions.swapped):
            return {**roles, "lon": roles["lat"], "lat": roles["lon"]}
        return roles


def _without_tweet(batch: Batch, row: int) -> Skipped:
    content = ", ".join(filter(None, (cells[row] for cells in batch.columns.values())))
    return Skipped(batch.file, batch.lines[row], "no text, author, time or position", content)
