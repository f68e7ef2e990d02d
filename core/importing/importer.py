"""A file's way through the stages: read once to a temporary file, then settled as a whole."""

from __future__ import annotations

from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from ..arrays import is_first
from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from .columns.choices import NoTweets, TableRoles
from .columns.kept import KeptColumns, typed
from .containers import files_at
from .formats.applying import recognise
from .formats.table import FORMATS
from .notes import ImportReport, Notes
from .records.batches import Batch
from .records.reading import read_files
from .result import FIELDS, SKIPPED_FIELDS, BatchFile, Counts
from .settings import ImportSettings
from .values.content import first_versions, read_content, rounded_ids
from .values.positions import EXACT, NONE, PRECISIONS, PositionColumns, Positions
from .values.times import TimeColumns


def read_batches(
    path: str | Path, progress: Progress = SILENT, encoding: str = "", outputs: Collection[Path] = ()
) -> Generator[Batch, None, None]:
    """The rows at a path, with their formats. `outputs` are files that this run is going to replace.

    The plugin's own results repeat the tweets beside them, so they are read only where they are alone.
    """
    files, results, has_others = files_at(Path(path), outputs), set(), False
    with closing(read_files(files, encoding, progress)) as batches:
        for batch in map(recognise, batches):
            if batch.is_result and (len(files) > 1 or batch.sheet or "/" in batch.file):
                results.add(batch.table)
                continue
            if len(batch) and not has_others:
                with suppress(NoTweets):
                    has_others = bool(TableRoles({}).of(batch))
            yield batch
    if results and has_others:
        progress.warn(f"Earlier results of Tweet Atlas are left out: {'; '.join(sorted(results)[:5])}.")
    elif results:
        with closing(read_files(files, encoding, progress.part(1, 1).quiet())) as batches:
            yield from (batch for batch in map(recognise, batches) if batch.table in results)


@dataclass(frozen=True)
class Imported:
    """Settled rows. `fields` gives each column's type, and `roles` what the first table's were taken for.

    `time`, `positions` and `kept` have an entry for each row that was read, after `rows_before` others.
    """

    counts: Counts
    fields: dict[str, type]
    roles: dict[str, str]
    report: ImportReport
    time: np.ndarray
    positions: Positions
    kept: np.ndarray
    rows_before: int
    has_ids: bool
    cells: BatchFile
    skipped_cells: BatchFile

    def batches(self, progress: Progress = SILENT) -> Iterator[tuple[np.ndarray, np.ndarray, dict[str, Any]]]:
        """Longitudes, latitudes and the values of `fields`, with None or NaN for no value."""
        end = 0
        for cells in self.cells:
            progress.report(end / len(self.kept))
            first, end = end, end + len(cells["text"])
            keep = self.kept[first:end]
            rows = first + np.flatnonzero(keep)
            if not keep.all():
                cells = {name: list(compress(column, keep.tolist())) for name, column in cells.items()}
            own = {
                "tweet_id": self._ids(cells["tweet_id"], rows + self.rows_before),
                "time": self.time[rows],
                "precision": np.array(PRECISIONS, object)[self.positions.precision[rows]],
                "uncertainty_m": self.positions.uncertainty[rows],
                "is_retweet": list(map(bool, cells["is_retweet"])),
            }
            values = {
                name: own[name]
                if name in own
                else typed(cells[name], kind)
                if name in cells
                else [None] * len(rows)
                for name, kind in self.fields.items()
            }
            yield self.positions.lon[rows], self.positions.lat[rows], values

    def skipped(self, progress: Progress = SILENT) -> Iterator[dict[str, list[Any]]]:
        """The values of `SKIPPED_FIELDS`."""
        for cells in self.skipped_cells:
            progress.check()
            yield {name: typed(cells[name], kind) for name, kind in SKIPPED_FIELDS.items()}

    def _ids(self, cells: list[str], rows: np.ndarray) -> list[str]:
        if all(cells):
            return cells
        # Among real ids, a bare number could be taken for one.
        prefix = "row-" * self.has_ids
        return [cell or f"{prefix}{row + 1}" for cell, row in zip(cells, rows.tolist(), strict=True)]


@contextmanager
def import_batches(
    name: str, batches: Iterable[Batch], settings: ImportSettings, progress: Progress = SILENT
) -> Iterator[Imported]:
    """The tweets in the batches that `read_batches` gives for the path `name`, until the block ends."""
    parts = import_in_parts(name, batches, settings, progress)
    with closing(parts):
        yield next(parts)


def import_in_parts(
    name: str, batches: Iterable[Batch], settings: ImportSettings, progress: Progress, rows: float = np.inf
) -> Generator[Imported, None, None]:
    """The same, settled whenever `rows` have been read. A part can be read until the next is asked for."""
    with TemporaryFile() as cells, TemporaryFile() as skipped:
        reading = _Reading(settings, BatchFile(cells), Notes(BatchFile(skipped), progress), rows == np.inf)
        for batch in batches:
            progress.check()
            if reading.rows + reading.notes.skipped_count >= rows:
                yield reading.settle(is_last=False)
                reading.start_anew()
            reading.add(batch)
        if not reading.files_with_tweets:
            raise TweetAtlasError(reading.notes.why_nothing(name))
        yield reading.settle(is_last=True)


class _Reading:
    def __init__(self, settings: ImportSettings, cells: BatchFile, notes: Notes, finds_types: bool) -> None:
        self.notes, self.rows = notes, 0
        # The format of each file's first table of tweets.
        self.files_with_tweets: dict[str, str] = {}
        self._settings, self._cells = settings, cells
        self._times, self._positions = TimeColumns(settings, notes), PositionColumns(settings, notes)
        self._kept_columns = KeptColumns(finds_types)
        self._tables: dict[tuple[str, str], TableRoles] = {}
        self._first_roles: dict[str, str] = {}
        self._origins: dict[str, dict[str, str]] = {}
        self._keys: list[np.ndarray] = []
        self._versions: list[np.ndarray] = []
        self._is_tweet: list[np.ndarray] = []
        self._has_ids, self._rows_before, self._totals = False, 0, Counts()

    def add(self, batch: Batch) -> None:
        notes = self.notes
        if notes.is_refused(batch):
            return
        try:
            roles = self._roles(batch) if len(batch) else None
        except NoTweets as reason:
            if batch.sheet or batch.file not in self.files_with_tweets:
                notes.refuse(batch, str(reason))
            else:
                notes.skip(batch.skip(range(len(batch)), "not a post like the others in its file"))
            return
        notes.skip(batch.skipped)
        if roles is None:
            return
        content = read_content(batch, roles)
        is_tweet = self._times.add(batch, roles) | self._positions.add(batch, roles)
        for row in np.flatnonzero(~is_tweet).tolist():
            is_tweet[row] = bool(content["text"][row] or content["user"][row])
        notes.skip(batch.skip(np.flatnonzero(~is_tweet).tolist(), "no text, author, time or position"))
        if is_tweet.any():
            self.files_with_tweets.setdefault(batch.file, batch.format)
        self._is_tweet.append(is_tweet)
        self._add_keys(content, first_versions(batch, roles), is_tweet)
        self._cells.add({**content, **self._kept_columns.of(batch, roles)})
        self.rows += len(batch)

    def settle(self, is_last: bool) -> Imported:
        notes = self.notes
        notes.leave_out_refused()
        time, is_tweet = self._times.settle(), np.concatenate([np.zeros(0, bool), *self._is_tweet])
        positions = self._positions.settle()
        when, best_located = (
            np.nan_to_num(time, nan=np.inf),
            (positions.lat, positions.lon, positions.uncertainty, positions.precision),
        )
        kept = is_tweet & ~_are_repeats(self._keys, best_located, when)
        # The latest version of an edited post stays; of equally late ones, the last that was read.
        kept &= (
            ~_are_repeats(self._versions, (-np.arange(len(kept)), -when, ~kept)) if self._versions else True
        )
        precision = positions.precision[kept]
        exact, none = (int(np.count_nonzero(precision == kind)) for kind in (EXACT, NONE))
        counts = Counts(
            exact,
            len(precision) - exact - none,
            none,
            int(is_tweet.sum()) - len(precision),
            notes.skipped_count,
        )
        self._totals += counts
        roles, origins = dict(self._first_roles), dict(self._origins)
        if (roles.get("lon"), roles.get("lat")) in self._positions.swapped_names():
            roles["lon"], roles["lat"] = roles["lat"], roles["lon"]
            origins["lon"], origins["lat"] = ({roles[axis]: "where people live"} for axis in ("lon", "lat"))
        report = notes.report(origins, self._totals) if is_last else ImportReport([], [])
        fields = {**FIELDS, **self._kept_columns.types()}
        return Imported(
            counts, fields, roles, report, time, positions, kept, self._rows_before, self._has_ids,
            self._cells, notes.skipped,
        )  # fmt: skip

    def start_anew(self) -> None:
        self._rows_before, self.rows, self.notes.skipped_count = self._rows_before + self.rows, 0, 0
        for store in (self._is_tweet, self._cells, self.notes.skipped):
            store.clear()

    def _roles(self, batch: Batch) -> dict[str, str]:
        if batch.sheet and self.files_with_tweets.get(batch.file) == "NodeXL" != batch.format:
            raise NoTweets("is no list of edges")
        table = self._tables.setdefault(
            (batch.table, batch.format), TableRoles(self._settings.chosen_columns())
        )
        roles = table.of(batch)
        self._first_roles = self._first_roles or roles
        for role in roles.keys() & table.reasons.keys():
            self._origins.setdefault(role, {}).setdefault(
                batch.origins.get(roles[role], roles[role]), table.reasons[role]
            )
        for doubt in table.doubts:
            self.notes.ask(doubt)
        for kind in FORMATS:
            if kind.name == batch.format and kind.hint and not self._settings.crs:
                self.notes.warn(kind.hint)
        return roles

    def _add_keys(self, content: dict[str, list[str]], versions: list[str], is_tweet: np.ndarray) -> None:
        ids = content["tweet_id"]
        rounded = rounded_ids(ids)
        self._has_ids |= any(ids)
        self.notes.count(
            '{:,} id(s) were rounded by a spreadsheet, such as "{}". They are kept as they are and merge no '
            "rows. Import the original file for exact ids.",
            [ids[row] for row in rounded],
        )
        keys = _keys(zip(ids, content["text"], content["user"], strict=True), ids) * is_tweet
        keys[rounded] = 0
        self._keys.append(keys)
        if versions:
            self._versions += [
                np.zeros(self.rows - sum(map(len, self._versions)), np.int64),
                _keys(versions, versions),
            ]


def _keys(values: Iterable[object], names: list[str]) -> np.ndarray:
    """A number for each value; 0 where its name is missing."""
    keys = np.fromiter(map(hash, values), np.int64, len(names))
    return keys if all(names) else keys * np.fromiter(map(bool, names), bool, len(names))


def _are_repeats(
    parts: list[np.ndarray], ranks: tuple[np.ndarray, ...], when: np.ndarray | None = None
) -> np.ndarray:
    """Of rows that share `when` and a key other than 0, marks all but the first in lexsort(`ranks`).

    `parts` holds the keys of the first rows, or of all, and is emptied.
    """
    keys, repeats = np.concatenate([np.zeros(0, np.int64), *parts]), np.zeros(len(ranks[0]), bool)
    parts.clear()
    ordered = np.sort(keys)
    shared = ordered[~is_first(ordered) & (ordered != 0)]
    if len(shared):
        rows = np.flatnonzero(shared[np.searchsorted(shared, keys).clip(max=len(shared) - 1)] == keys)
        groups = [keys[rows]] if when is None else [when[rows], keys[rows]]
        order = np.lexsort([*(rank[rows] for rank in ranks), *groups])
        repeats[rows[order]] = ~np.any([is_first(group[order]) for group in groups], axis=0)
    return repeats
