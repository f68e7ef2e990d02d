"""Which region each tweet is in, from names or from polygons."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..tallies import tally
from ..tweets import Tweets, as_texts, number_names
from .locating import locate


@dataclass(frozen=True)
class Regions:
    """`of_tweet` numbers each tweet's region in `names`, -1 for none. Names are sorted, and all in use.

    `short_names` lack what tells namesakes apart: "Limburg" for "Limburg (Belgium)".
    """

    of_tweet: np.ndarray
    names: list[str]
    short_names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> np.ndarray:
        return tally(self.of_tweet, len(self))

    @property
    def name_of_tweet(self) -> np.ndarray:
        """None for a tweet in no region."""
        return np.array([*self.names, None], object)[self.of_tweet]

    def chosen(self, name: str) -> np.ndarray:
        """Marks the region that a user means by this name, or all regions for an empty name."""
        if not name.strip():
            return np.ones(len(self), bool)
        for names in (self.names, self.short_names):
            found = [number for number, other in enumerate(names) if _key(other) == _key(name)]
            if len(found) == 1:
                return np.arange(len(self)) == found[0]
        largest = [self.names[number] for number in np.argsort(-self.sizes, kind="stable")[:8]]
        near = [self.names[number] for number in found] or difflib.get_close_matches(name.title(), self.names)
        problem = "which names several regions" if found else "but no tweet is in a region of that name"
        raise TweetAtlasError(
            f'PRIMARY_REGION is "{name}", {problem}. '
            f"Give a name such as {', '.join(near or largest)}, or leave it empty to rank every region."
        )

    def number(self, names: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """The region of each name, -1 for an unknown one. Of namesakes, the one with most tweets is meant."""
        known = {_key(self.short_names[number]): number for number in np.argsort(self.sizes, kind="stable")}
        known.update({_key(name): number for number, name in enumerate(self.names)})
        codes, spellings = number_names(names, progress)
        return np.array([*(known.get(_key(spelling), -1) for spelling in spellings), -1])[codes]


def regions_from_names(names: Sequence[str] | np.ndarray, progress: Progress = SILENT) -> Regions:
    """From one name for each tweet. Names that differ in case or spacing are one region."""
    return _merge(*number_names(as_texts(names), progress))


def regions_from_polygons(
    tweets: Tweets,
    polygons: Sequence[shapely.Geometry | None] | np.ndarray,
    names: Sequence[str],
    groups: Sequence[str] | None = None,
    progress: Progress = SILENT,
) -> Regions:
    """From polygons in WGS 84. Those of one name are one region, unless their `groups` (countries) differ."""
    polygon_of_tweet = locate(tweets, np.array(polygons, object), progress)
    if groups is None:
        return _merge(polygon_of_tweet, names)
    used = np.flatnonzero(tally(polygon_of_tweet)).tolist()
    namesakes = Counter(key for key, _ in {(_key(names[number]), groups[number]) for number in used})
    full_names = [
        f"{name} ({group})" if namesakes[_key(name)] > 1 else name
        for name, group in zip(names, groups, strict=True)
    ]
    return _merge(polygon_of_tweet, full_names, names)


def _key(name: str) -> str:
    # A field of real numbers gives "12.0" for the code that people type as "12".
    return " ".join(name.casefold().split()).removesuffix(".0")


def _merge(codes: np.ndarray, spellings: Sequence[str], short: Sequence[str] | None = None) -> Regions:
    """One region for each name in use, under its most common spelling."""
    uses = tally(codes, len(spellings)).tolist()
    keys = list(map(_key, spellings))
    usual: dict[str, int] = {}
    for number in sorted(
        range(len(keys)), key=lambda number: (keys[number], -uses[number], spellings[number])
    ):
        if uses[number] and keys[number]:
            usual.setdefault(keys[number], number)
    numbers = {key: number for number, key in enumerate(usual)}
    of_spelling = np.array([*(numbers.get(key, -1) for key in keys), -1], np.int32)
    names, short_names = (
        [" ".join(source[number].split()) for number in usual.values()]
        for source in (spellings, short or spellings)
    )
    return Regions(of_spelling[codes], names, short_names)
