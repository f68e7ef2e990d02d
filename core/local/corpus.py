"""The tweets of all regions, split into words once and laid out for counting."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import is_first, pack_pairs
from ..errors import TweetAtlasError
from ..hashing import hash_texts, mix_bits
from ..progress import SILENT, Progress
from ..text.words import Words, split_words
from ..tweets import Tweets, number_names
from .regions import Regions
from .sorting import number_keys, sort_with_order

# A position with this share of a region's tweets is a pin that everyone uses, such as the city centre.
_SHARE_OF_PIN = 0.05


@dataclass(frozen=True)
class Corpus:
    """The tweets that have a region, sorted by region and author. `rows` are their places in the input.

    Their order follows from their content, so that no tie or rounding depends on the order of the input.

    account: numbers `accounts`, the names as `account_name` gives them; -1 where a tweet has none.
    author: ascending numbers, one for each account in each region. Of tweets without an account, those
        from one spot are taken for one author's, and so are copies of one text.
    fingerprint: a hash of the tweet's text, author and position.
    lon, lat: `lon` is NaN without a valid position.
    """

    regions: Regions
    rows: np.ndarray
    texts: np.ndarray
    words: Words
    region: np.ndarray
    account: np.ndarray
    accounts: list[str]
    author: np.ndarray
    fingerprint: np.ndarray
    lon: np.ndarray
    lat: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def region_of_author(self) -> np.ndarray:
        return self.region[is_first(self.author)]


def build_corpus(tweets: Tweets, regions: Regions, progress: Progress = SILENT) -> Corpus:
    if tweets.text is None:
        raise TweetAtlasError("No field with the tweets' text was found. Choose it as TEXT_FIELD.")
    if len(regions.of_tweet) != len(tweets):
        raise TweetAtlasError(f"There are {len(regions.of_tweet)} regions for {len(tweets)} tweets.")
    text_hash = hash_texts(tweets.text, progress.part(0, 0.05))
    account, accounts = np.full(len(tweets), -1, np.int32), list[str]()
    if tweets.user is not None:
        account, accounts = number_accounts(tweets.user, progress.part(0.05, 0.1))
    spot = mix_bits(
        mix_bits(np.nan_to_num(tweets.lon).view(np.uint64)) ^ np.nan_to_num(tweets.lat).view(np.uint64)
    )
    author_hash = np.append(hash_texts(accounts), np.uint64(0))[account]
    unknown = np.flatnonzero((account < 0) & (regions.of_tweet >= 0))
    at_home = _is_personal_spot(tweets, regions, spot, unknown)
    author_hash[unknown] = np.where(at_home, spot[unknown], text_hash[unknown])
    fingerprint = mix_bits(mix_bits(text_hash) ^ author_hash) ^ spot
    rows = np.flatnonzero(regions.of_tweet >= 0)
    rows = rows[np.argsort(fingerprint[rows], kind="stable")]
    keys, order = sort_with_order(pack_pairs(regions.of_tweet[rows], author_hash[rows] >> 32))
    rows = rows[order]
    texts = tweets.text[rows]
    words = split_words(texts, progress.part(0.15, 1))
    author = np.cumsum(is_first(keys), dtype=np.int32) - 1
    lon = np.where(tweets.located, tweets.lon, np.nan)
    return Corpus(
        regions,
        rows,
        texts,
        words,
        regions.of_tweet[rows],
        account[rows],
        accounts,
        author,
        fingerprint[rows],
        lon[rows],
        tweets.lat[rows],
    )


def _is_personal_spot(tweets: Tweets, regions: Regions, spot: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Marks the rows that share an exact position with some others, as one account's tweets do."""
    number = number_keys((spot[rows] >> 24).view(np.int64))
    there = np.bincount(number)[number]
    is_exact = True if tweets.uncertainty is None else tweets.uncertainty[rows] == 0
    is_pin = there > _SHARE_OF_PIN * regions.sizes[regions.of_tweet[rows]]
    return tweets.located[rows] & is_exact & (there > 1) & ~is_pin


def account_name(name: str) -> str:
    return name.strip().lstrip("@＠ ").casefold()


def number_accounts(names: Sequence[str] | np.ndarray, progress: Progress) -> tuple[np.ndarray, list[str]]:
    """Like `number_names`, without regard to case or a leading @."""
    codes, spellings = number_names(names, progress)
    of_spelling, accounts = number_names(list(map(account_name, spellings)), progress.part(1, 1))
    return np.append(of_spelling, np.int32(-1))[codes], accounts
