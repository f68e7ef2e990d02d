"""A ranking as arrays, read in the background, so that browsing it costs nothing per tweet."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.progress import Progress
from ...core.text.summary import NO_TOPIC
from ...core.tweets import number_names
from .rows import Rows
from .source import Source

GROUPINGS = {"category": "Category", "topic_label": "Topic", "evidence": "Phrase"}


class LocalIndex:
    """Ranked tweets, ordered by region and then by rank. A row is a position in that order."""

    def __init__(self, source: Source, progress: Progress) -> None:
        groupings = [name for name in GROUPINGS if name in source.fields.names()]
        rows = _read(source, ("region", "local_rank", *groupings), progress)
        ranks = rows.numbers("local_rank").astype(int)
        region, self.regions = number_names(rows.texts("region"), progress)
        ranked = np.flatnonzero((ranks > 0) & (region >= 0))
        order = ranked[np.lexsort((ranks[ranked], region[ranked]))]
        self.fid, self.rank, self.region = source.ids[order], ranks[order], region[order]
        self.sizes = np.bincount(self.region, minlength=len(self.regions))
        numbered = {name: number_names(rows.texts(name)[order], progress) for name in groupings}
        self.groupings = {name: codes for name, codes in numbered.items() if codes[1]}

    def rows_of_region(self, region: int) -> np.ndarray:
        return np.arange(*np.searchsorted(self.region, [region, region + 1]))

    def groups(self, rows: np.ndarray, grouping: str) -> tuple[np.ndarray, np.ndarray]:
        """The groups among `rows` and their sizes: phrases by their best tweet, topics largest first."""
        codes, names = self.groupings[grouping][0][rows], self.groupings[grouping][1]
        groups, first, sizes = np.unique(codes[codes >= 0], return_index=True, return_counts=True)
        leftovers = np.array([names[group] == NO_TOPIC for group in groups], bool)
        order = np.argsort(first) if grouping == "evidence" else np.lexsort((first, -sizes, leftovers))
        return groups[order], sizes[order]

    def best_row(self, fids: np.ndarray) -> int | None:
        rows = np.flatnonzero(np.isin(self.fid, fids))
        return int(rows[np.argmin(self.rank[rows])]) if len(rows) else None


def _read(source: Source, names: Sequence[str], progress: Progress) -> Rows:
    for name in names:
        source.field(name, "The list")
    return source.read(names, progress)
