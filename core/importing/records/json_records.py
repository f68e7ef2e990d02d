"""JSON objects as rows: the posts of known formats by their entries, other records flattened as they are."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator

from ..containers import UnreadableFile, is_companion
from ..formats.applying import Paths, flatten, read_posts
from ..formats.parts import Record
from ..formats.table import Format
from ..formats.wrappers import Companions, unwrap
from .batches import BATCH_ROWS, Batch, Skipped
from .header import MOST_COLUMNS
from .json_values import read_objects, too_deep

_BATCH_CHARACTERS = 8_000_000
# Records are turned into cells while they are still in the processor's cache.
_RECORDS_HELD = 100


class JsonReader:
    """One for each import, since some files fill in the tweets of others."""

    def __init__(self) -> None:
        self._companions = Companions()

    def read(self, name: str, pieces: Iterator[str]) -> Iterator[Batch]:
        """A file that mixes formats gives a batch for each."""
        tables: dict[Format | None, _Rows] = {}
        skipped: list[Skipped] = []
        companions, may_fill_in, failure, line = self._companions, is_companion(name), None, 1
        companions.start(name)
        try:
            for item in read_objects(name, pieces):
                if isinstance(item, Skipped):
                    skipped.append(item)
                elif not (may_fill_in and companions.learn(item[1])):
                    line, value = item
                    for kind, record in unwrap(value):
                        if kind and kind.skip:
                            excerpt = json.dumps(record, ensure_ascii=False, default=str, skipkeys=True)
                            skipped.append(Skipped(name, line, kind.skip, excerpt))
                            continue
                        rows = tables.get(kind) or tables.setdefault(kind, _Rows(name, kind))
                        if rows.add(line, companions.fill_in(record) if companions.has_any else record):
                            yield tables.pop(kind).batch()
                if len(skipped) >= BATCH_ROWS:
                    yield Batch(name, skipped=skipped)
                    skipped = []
        except UnreadableFile as error:
            failure = error
        except RecursionError:
            raise too_deep(name, line) from None
        yield from (tables[kind].batch() for kind in sorted(tables, key=lambda kind: kind is None))
        if skipped:
            yield Batch(name, skipped=skipped)
        if failure:
            raise failure


class _Rows:
    """The records of one format, on their way to a batch."""

    def __init__(self, name: str, kind: Format | None) -> None:
        self._name, self._kind, self._characters = name, kind, 0
        self._lines: list[int] = []
        self._held: list[Record] = []
        self._columns: defaultdict[str, list[str]] = defaultdict(list)
        self._roles: dict[str, str] = {}
        self._origins: dict[str, str] = {}

    def add(self, line: int, record: Record) -> bool:
        """Returns whether the batch is full."""
        self._lines.append(line)
        self._held.append(record if self._kind else flatten(record))
        if len(self._held) < _RECORDS_HELD:
            return False
        self._convert()
        return len(self._lines) >= BATCH_ROWS or self._characters > _BATCH_CHARACTERS

    def batch(self) -> Batch:
        self._convert()
        count, kind = len(self._lines), self._kind.name if self._kind else ""
        columns = {name: cells + [""] * (count - len(cells)) for name, cells in self._columns.items()}
        return Batch(self._name, self._lines, columns, format=kind, roles=self._roles, origins=self._origins)

    def _convert(self) -> None:
        before = len(self._lines) - len(self._held)
        records, self._held = self._held, []
        if len(set(self._columns).union(*records)) > MOST_COLUMNS:
            del self._lines[before:]
            raise UnreadableFile(f"its records have over {MOST_COLUMNS:,} keys, which is the limit")
        for name, cells in read_posts(Paths(records), self._kind, self._roles, self._origins).items():
            joined, column = "".join(cells), self._columns[name]
            self._characters += len(joined)
            column += [""] * (before - len(column))
            column += [cell.replace("\0", "") for cell in cells] if "\0" in joined else cells
