"""Count phrases by region and author, with one sort."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import is_first
from ..progress import Progress
from .corpus import Corpus


@dataclass(frozen=True)
class Tally:
    """Every use of a phrase, grouped into entries: one entry is one phrase in one region.

    For each use: `first` and `last` token in the corpus, `tweet` and `entry`. Uses are sorted by entry,
    then by position, so an author's uses are together. For each entry: `starts` (its first use),
    `region`, and `phrase`, an ascending number that the entries of one phrase share.
    """

    first: np.ndarray
    last: np.ndarray
    tweet: np.ndarray
    entry: np.ndarray
    opens_voice: np.ndarray
    starts: np.ndarray
    region: np.ndarray
    phrase: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def uses(self) -> np.ndarray:
        return np.diff(self.starts, append=len(self.entry))

    @cached_property
    def authors(self) -> np.ndarray:
        return self.total(self.opens_voice)

    @cached_property
    def tweets(self) -> np.ndarray:
        return self.total(self.opens_voice | is_first(self.tweet))

    def total(self, of_use: np.ndarray) -> np.ndarray:
        """The sum over each entry's uses."""
        return np.add.reduceat(of_use, self.starts, dtype=np.int32 if of_use.dtype == bool else None)

    def everywhere(self, of_entry: np.ndarray) -> np.ndarray:
        """For each entry, the sum over all regions that use its phrase."""
        return np.bincount(self.phrase, of_entry)[self.phrase]


@dataclass(frozen=True)
class Scoring:
    """What a scheme gives: `of_tweet`, and the entry of `tally` that is each tweet's `evidence` (-1 for none).

    `of_entry` scores the entries, as the product of `factors`.
    """

    of_tweet: np.ndarray
    evidence: np.ndarray
    tally: Tally
    of_entry: np.ndarray
    factors: dict[str, np.ndarray] = field(default_factory=dict)


def tally(corpus: Corpus, keys: np.ndarray, first: np.ndarray, last: np.ndarray, progress: Progress) -> Tally:
    """Group uses, given in the order of the corpus, by their phrases' non-negative `keys`."""
    keys, order = sort_with_order(keys)
    progress.report(0.5)
    first, last = first[order], last[order]
    tweet = corpus.words.text_of_token[first]
    region = corpus.region[tweet]
    opens_phrase = is_first(keys)
    opens_entry = opens_phrase | is_first(region)
    starts = np.flatnonzero(opens_entry)
    progress.report(0.8)
    return Tally(
        first,
        last,
        tweet,
        np.cumsum(opens_entry, dtype=np.int32) - 1,
        opens_entry | is_first(corpus.voice[tweet]),
        starts,
        region[starts],
        np.cumsum(opens_phrase[starts], dtype=np.int32) - 1,
    )


def sort_with_order(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative keys sorted, and their stable order."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 64:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    # With its position in its low bits, a key sorts several times faster than argsort can.
    packed = keys.astype(np.uint64)
    packed <<= np.uint64(bits)
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    order = packed.astype(np.uint32).view(np.int32)
    order &= (1 << bits) - 1
    packed >>= np.uint64(bits)
    return packed.view(np.int64), order


def renumber(keys: np.ndarray) -> np.ndarray:
    """Numbers from 0 up that are equal where the non-negative keys are."""
    ordered, order = sort_with_order(keys)
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = np.cumsum(is_first(ordered)) - 1
    return numbers


def best_entries(tally: Tally, of_use: np.ndarray, tweets: int) -> tuple[np.ndarray, np.ndarray]:
    """Each tweet's highest score and the entry that gives it; 0 and -1 for a tweet without a phrase.

    Of equal phrases the first in the tweet wins, and of those the longest.
    """
    best = np.full(tweets, -np.inf, of_use.dtype)
    np.maximum.at(best, tally.tweet, of_use)
    winners = np.flatnonzero(of_use == best[tally.tweet])
    winners = winners[
        sort_with_order(2 * tally.first[winners].astype(np.int64) + (tally.first == tally.last)[winners])[1]
    ]
    winners = winners[is_first(tally.tweet[winners])]
    evidence = np.full(tweets, -1, np.int32)
    evidence[tally.tweet[winners]] = tally.entry[winners]
    return np.where(evidence < 0, 0.0, best), evidence
