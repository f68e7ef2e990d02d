"""The tweets of all regions, split into words once and laid out for counting."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import is_first
from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..text.words import Words, split_words
from ..tweets import Tweets, number_names
from .regions import Regions


@dataclass(frozen=True)
class Corpus:
    """The tweets that have a region, sorted by region and author. `rows` are their places in the input.

    author: numbers `authors`, the names as `account_name` gives them; -1 for an unknown author.
    voice: ascending numbers, one for each author in each region.
    fingerprint: a hash of the tweet, which settles ties without regard to row order.
    """

    regions: Regions
    rows: np.ndarray
    words: Words
    region: np.ndarray
    author: np.ndarray
    authors: list[str]
    voice: np.ndarray
    fingerprint: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def region_of_voice(self) -> np.ndarray:
        return self.region[is_first(self.voice)]


def build_corpus(tweets: Tweets, regions: Regions, progress: Progress = SILENT) -> Corpus:
    if tweets.text is None:
        raise TweetAtlasError("No field with the tweets' text was found. Choose it as TEXT_FIELD.")
    if len(regions.of_tweet) != len(tweets):
        raise TweetAtlasError(f"There are {len(regions.of_tweet)} regions for {len(tweets)} tweets.")
    text_hash = hashes(tweets.text, progress.part(0, 0.05))
    author, authors = np.full(len(tweets), -1, np.int32), list[str]()
    if tweets.user is not None:
        author, authors = number_accounts(tweets.user, progress.part(0.05, 0.1))
    # Copies of one text by unknown authors are one voice, as they are most often one account's.
    speaker = np.where(author < 0, text_hash.astype(np.int64) + len(authors), author)
    key = regions.of_tweet.astype(np.int64) << 34 | speaker
    rows = np.flatnonzero(regions.of_tweet >= 0)
    rows = rows[np.argsort(key[rows])]
    fingerprint = text_hash << 32 | np.append(hashes(authors), np.uint64(0))[author]
    for axis in (tweets.lon, tweets.lat):
        fingerprint = scramble(fingerprint) ^ np.nan_to_num(axis).view(np.uint64)
    words = split_words(tweets.text[rows], progress.part(0.15, 1))
    voice = np.cumsum(is_first(key[rows]), dtype=np.int32) - 1
    return Corpus(
        regions, rows, words, regions.of_tweet[rows], author[rows], authors, voice, fingerprint[rows]
    )


def account_name(name: str) -> str:
    return name.strip().lstrip("@＠").casefold()


def number_accounts(names: Sequence[str] | np.ndarray, progress: Progress) -> tuple[np.ndarray, list[str]]:
    """Like `number_names`, without regard to case or a leading @."""
    codes, spellings = number_names(names, progress)
    of_spelling, accounts = number_names(list(map(account_name, spellings)), progress.part(1, 1))
    return np.append(of_spelling, np.int32(-1))[codes], accounts


def hashes(texts: Sequence[str] | np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """32 bits for each text that are the same in every run, unlike Python's own hash."""
    numbers = np.empty(len(texts), np.uint64)
    for rows in progress.chunks(len(texts)):
        numbers[rows] = [zlib.crc32(text.encode("utf-8", "surrogatepass")) for text in texts[rows]]
    return numbers


def scramble(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64: spreads unsigned 64-bit numbers evenly, one to one."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> 27) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> 31
