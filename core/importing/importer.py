"""Rows of any table into tweets: read once to a temporary file, then settled as a whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile

import numpy as np

from ..arrays import is_first
from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from .axes import LandTest
from .batches import Batch, Skipped
from .cells import MISSING
from .content import read_content, rounded_ids
from .kept_columns import KeptColumns
from .names import is_unnamed
from .positions import PositionColumns, Positions
from .result import FIELDS, SKIPPED_FIELDS, Counts, Imported
from .roles import NoTweets, TableRoles
from .settings import CHOSEN_ROLES, ImportSettings
from .spool import Spool
from .times import TimeColumn, with_offset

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
        reading = _Reading(settings, on_land, Spool(cells), Spool(skipped), progress)
        for batch in batches:
            progress.check()
            reading.add(batch)
        imported = reading.settle(name)
        del reading
        yield imported


class _Reading:
    def __init__(
        self,
        settings: ImportSettings,
        on_land: LandTest | None,
        cells: Spool,
        skipped: Spool,
        progress: Progress,
    ) -> None:
        self._settings, self._cells, self._skipped, self._progress = settings, cells, skipped, progress
        self._tables: dict[str, TableRoles] = {}
        self._refused: dict[str, tuple[Batch, str]] = {}
        self._roles_seen: list[dict[str, str]] = []
        self._positions, self._kept_columns = PositionColumns(settings, on_land), KeptColumns(FIELDS)
        self._times: dict[str, tuple[TimeColumn, list[slice]]] = {}
        self._keys: list[np.ndarray] = []
        self._is_tweet: list[np.ndarray] = []
        self._rows, self._has_ids = 0, False
        self._reasons: Counter[str] = Counter()
        self._first_skipped: Skipped | None = None
        self._doubts: dict[str, tuple[int, str]] = {}

    def add(self, batch: Batch) -> None:
        if batch.table in self._refused:
            return
        try:
            table = self._tables.setdefault(batch.table, TableRoles(self._settings.chosen_columns()))
            roles = table.of(batch) if len(batch) else None
        except NoTweets as reason:
            self._refused[batch.table] = Batch(batch.file, sheet=batch.sheet), str(reason)
            return
        self._skip(batch.skipped)
        if roles is None:
            return
        if roles not in self._roles_seen:
            self._roles_seen.append(roles)
        content = read_content(batch, roles)
        is_tweet = self._add_times(batch, roles) | self._positions.add(batch, roles)
        for row in np.flatnonzero(~is_tweet).tolist():
            is_tweet[row] = bool(content["text"][row] or content["user"][row])
        self._is_tweet.append(is_tweet)
        self._skip([_without_tweet(batch, row) for row in np.flatnonzero(~is_tweet).tolist()])
        self._add_keys(content["tweet_id"], content["text"])
        self._cells.add({**content, **self._other_columns(batch, roles)})
        self._rows += len(batch)

    def settle(self, name: str) -> Imported:
        progress = self._progress
        if not any(part.any() for part in self._is_tweet):
            raise TweetAtlasError(self._why_nothing(name))
        for table, (batch, reason) in self._refused.items():
            if batch.sheet:
                progress.info(f"{table} {reason.partition('. ')[0]}, and is left out.")
            else:
                self._skip([Skipped(table, None, f"it {reason.partition('. ')[0]}")])
        time = self._settle_times()
        positions = self._positions.settle(progress)
        is_tweet = np.concatenate(self._is_tweet)
        kept = is_tweet & ~_repeats(np.concatenate(self._keys) * is_tweet, time, positions)
        exact, place, none = np.bincount(positions.precision[kept], minlength=3).tolist()
        counts = Counts(exact, place, none, int(is_tweet.sum() - kept.sum()), self._reasons.total())
        roles = [self._as_read(roles) for roles in self._roles_seen]
        self._report(roles, counts)
        fields = {**FIELDS, **self._kept_columns.types()}
        return Imported(
            counts, fields, roles[0], time, positions, kept, self._has_ids, self._cells, self._skipped
        )

    def _skip(self, skipped: Sequence[Skipped]) -> None:
        if skipped:
            self._first_skipped = self._first_skipped or skipped[0]
            self._reasons.update(item.reason for item in skipped)
            self._skipped.add(
                {name: [str(getattr(item, name) or "") for item in skipped] for name in SKIPPED_FIELDS}
            )

    def _doubt(self, message: str, cells: list[str]) -> None:
        """Count cells for a warning, which has room for their number and an example."""
        if cells:
            number, example = self._doubts.get(message, (0, cells[0][:60]))
            self._doubts[message] = number + len(cells), example

    def _add_times(self, batch: Batch, roles: dict[str, str]) -> np.ndarray:
        if "time" not in roles:
            return np.zeros(len(batch), bool)
        name, settings = roles["time"], self._settings
        cells = batch.columns[name]
        if "clock" in roles:
            clocks = batch.columns[roles["clock"]]
            cells = [
                day if clock in MISSING else f"{day} {clock}"
                for day, clock in zip(cells, clocks, strict=True)
            ]
        if "offset" in roles and not settings.time_zone:
            named, cells = cells, list(map(with_offset, cells, batch.columns[roles["offset"]]))
            self._doubt(
                '{:,} time(s) such as "{}" name an unknown zone, so the offset in the same row is used. It '
                "may be an hour off across a change to summer time; set TIME_ZONE to be sure.",
                [before for before, after in zip(named, cells, strict=True) if before != after],
            )
        if name not in self._times:
            self._times[name] = TimeColumn(name, settings.time_zone, settings.date_order), []
        column, stretches = self._times[name]
        stretches.append(slice(self._rows, self._rows + len(batch)))
        readable = column.add(cells)
        self._doubt(
            '{:,} time(s) cannot be read, such as "{}". Those tweets are kept without one.',
            [cells[row] for row in np.flatnonzero(~readable).tolist() if cells[row] not in MISSING],
        )
        return readable

    def _settle_times(self) -> np.ndarray:
        time = np.full(self._rows, np.nan)
        for column, stretches in self._times.values():
            seconds = column.settle(self._progress)
            for rows in stretches:
                time[rows], seconds = np.split(seconds, [rows.stop - rows.start])
        return time

    def _add_keys(self, ids: list[str], texts: list[str]) -> None:
        """A number that stands for id and text together; 0 where the id is no ground for merging."""
        rounded = rounded_ids(ids)
        self._has_ids |= any(ids)
        self._doubt(
            '{:,} id(s) were rounded by a spreadsheet, such as "{}". They are kept as they are and merge no '
            "rows. Import the original file for exact ids.",
            [ids[row] for row in rounded],
        )
        keys = np.fromiter(map(hash, zip(ids, texts, strict=True)), np.int64, len(ids))
        keys[rounded] = 0
        self._keys.append(keys if all(ids) else keys * np.fromiter(map(bool, ids), bool, len(ids)))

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

    def _report(self, roles_seen: list[dict[str, str]], counts: Counts) -> None:
        progress = self._progress
        lists = (
            ", ".join(f"{role} = {roles[role]}" for role in CHOSEN_ROLES if role in roles)
            for roles in roles_seen
        )
        for listed in list(dict.fromkeys(lists))[:5]:
            progress.info(f"Columns: {listed}")
        for message, (number, example) in self._doubts.items():
            progress.warn(message.format(number, example))
        for role, need in (("text", "Ranking by place needs it"), ("time", "Finding events needs one")):
            if not any(role in roles for roles in roles_seen):
                progress.warn(
                    f"No {role} column was found. {need}; if there is one, set {role.upper()}_COLUMN."
                )
        if not counts.exact + counts.place:
            progress.warn(
                "No tweet has a position, so the map stays empty. If the file has coordinates, set "
                "LON_COLUMN and LAT_COLUMN, or POINT_COLUMN."
            )
        if counts.skipped:
            commonest = "; ".join(f"{reason} ({number:,})" for reason, number in self._reasons.most_common(3))
            progress.warn(f"{counts.skipped:,} skipped, and listed in SKIPPED: {commonest}.")

    def _why_nothing(self, name: str) -> str:
        if self._refused:
            table, (_, reason) = next(iter(self._refused.items()))
            return f"No tweets were found: {table} {reason}."
        first = self._first_skipped
        if first is None:
            return f"No tweets were found: {name} is empty, or has only a header. Export it again."
        if first.line is None:
            remedy = "" if "ENCODING" in first.reason else " Fetch it again, or save it as CSV."
            return f"No tweets were found in {first.file}: {first.reason}.{remedy}"
        return (
            f"No tweets were found in {name}: all {self._reasons.total():,} records were skipped. Line "
            f"{first.line:,} of {first.file} is the first: {first.reason}. "
            "Choose a file with the tweets themselves."
        )


def _without_tweet(batch: Batch, row: int) -> Skipped:
    content = ", ".join(filter(None, (cells[row] for cells in batch.columns.values())))
    return Skipped(batch.file, batch.lines[row], "no text, author, time or position", content)


def _repeats(keys: np.ndarray, time: np.ndarray, positions: Positions) -> np.ndarray:
    """Marks all but the best located of the rows that agree in id, text and time."""
    ordered = np.sort(keys)
    shared = ordered[~is_first(ordered) & (ordered != 0)]
    repeats = np.zeros(len(keys), bool)
    if len(shared):
        rows = np.flatnonzero(shared[np.searchsorted(shared, keys).clip(max=len(shared) - 1)] == keys)
        when = np.nan_to_num(time[rows], nan=np.inf)
        where = [
            column[rows]
            for column in (positions.lat, positions.lon, positions.uncertainty, positions.precision)
        ]
        order = np.lexsort([*where, when, keys[rows]])
        repeats[rows[order]] = ~(is_first(keys[rows][order]) | is_first(when[order]))
    return repeats
