"""JSON objects as rows: the posts of known formats by their entries, other records flattened as they are."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..containers import UnreadableFile, is_companion
from ..formats.applying import Posts
from ..formats.table import Format
from ..formats.wrappers import Companions, unwrap
from .batches import BATCH_ROWS, Batch, Skipped
from .json_values import read_objects, too_deep

_BATCH_CHARACTERS = 8_000_000


class JsonReader:
    """One for each import, since some files fill in the tweets of others."""

    def __init__(self) -> None:
        self._companions = Companions()

    def read(self, name: str, pieces: Iterator[str]) -> Iterator[Batch]:
        """A file that mixes formats gives a batch for each."""
        tables: dict[Format | None, Posts] = {}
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
                        posts = tables.get(kind) or tables.setdefault(kind, Posts(kind))
                        posts.add(line, companions.fill_in(record) if companions.has_any else record)
                        if len(posts.lines) >= BATCH_ROWS or posts.characters > _BATCH_CHARACTERS:
                            yield tables.pop(kind).batch(name)
                if len(skipped) >= BATCH_ROWS:
                    yield Batch(name, skipped=skipped)
                    skipped = []
        except UnreadableFile as error:
            failure = error
        except RecursionError:
            raise too_deep(name, line) from None
        yield from (tables[kind].batch(name) for kind in sorted(tables, key=lambda kind: kind is None))
        if skipped:
            yield Batch(name, skipped=skipped)
        if failure:
            raise failure
