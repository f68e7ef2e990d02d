"""A first look at a collection, one dimension at a time, as in Figure 3 of the Tweet-SCAN paper."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import count_distinct, even_steps
from ..durations import DAY, HOUR, MINUTE
from ..progress import SILENT, Progress
from ..text.words import Kind, split_words
from ..tweets import Tweets, number_names

# The labels of the classes, each with the largest value that it takes.
_AUTHOR_CLASSES = {"1": 1, "2": 2, "3–5": 5, "6–10": 10, "11–30": 30, "31–100": 100, "Over 100": np.inf}
_POSITION_CLASSES = {"Exact": 0, "Within 1 km": 1_000, "Within 25 km": 25_000, "Coarser": np.inf}
_BIN_SECONDS = (MINUTE, 10 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY)
_MOST_BINS = 120
_TEXTS_READ = 50_000
_LEADING = 12
# In any language, most function words are shorter than this. UTF-8 bytes, so that Chinese words count.
_SHORTEST_WORD_BYTES = 5


@dataclass(frozen=True)
class TimeSeries:
    """`tweets[i]` were posted in the `step` seconds from `start + i * step`, in seconds since 1970."""

    start: float
    step: float
    tweets: np.ndarray

    @property
    def end(self) -> float:
        return self.start + self.step * len(self.tweets)


@dataclass(frozen=True)
class Profile:
    """A part is empty, or None, where the tweets lack its column.

    positions: tweets by how exactly they are placed.
    authors: authors by how many tweets they posted.
    busiest_share: the share of signed tweets that the busiest 1% of authors posted.
    words, hashtags: the leading ones with their distinct authors, in up to 50,000 evenly spread tweets.
    """

    tweets: int
    positions: dict[str, int]
    over_time: TimeSeries | None
    authors: dict[str, int]
    busiest_share: float
    words: dict[str, int]
    hashtags: dict[str, int]


def profile_tweets(tweets: Tweets, progress: Progress = SILENT) -> Profile:
    """Count tweets by kind of position, time, author and word.

    >>> profile = profile_tweets(Tweets([2.1, 2.1, np.nan], [41.4, 41.4, np.nan], user=["a", "a", "b"]))
    >>> profile.positions, profile.authors["1"], profile.authors["2"]
    ({'Exact': 2, 'No position': 1}, 1, 1)
    """
    author = np.full(len(tweets), -1)
    if tweets.user is not None:
        author = number_names(tweets.user, progress.part(0, 0.3))[0]
    posted = np.sort(np.bincount(author[author >= 0]))[::-1]
    words, hashtags = _leading_words(tweets, author, progress.part(0.3, 1))
    return Profile(
        tweets=len(tweets),
        positions=_positions(tweets),
        over_time=_over_time(tweets),
        authors=_classified(posted, _AUTHOR_CLASSES) if len(posted) else {},
        busiest_share=float(posted[: max(len(posted) // 100, 1)].sum()) / max(int(posted.sum()), 1),
        words=words,
        hashtags=hashtags,
    )


def _classified(values: np.ndarray, classes: dict[str, float]) -> dict[str, int]:
    counts = np.bincount(np.searchsorted(list(classes.values()), values), minlength=len(classes))
    return dict(zip(classes, counts.tolist(), strict=True))


def _positions(tweets: Tweets) -> dict[str, int]:
    located = tweets.located
    metres = np.zeros(len(tweets)) if tweets.uncertainty is None else np.nan_to_num(tweets.uncertainty)
    counts = {**_classified(metres[located], _POSITION_CLASSES), "No position": int((~located).sum())}
    return {kind: count for kind, count in counts.items() if count}


def _over_time(tweets: Tweets) -> TimeSeries | None:
    time = np.empty(0) if tweets.time is None else tweets.time[np.isfinite(tweets.time)]
    if not len(time):
        return None
    least = np.ptp(time) / _MOST_BINS
    step = next((step for step in _BIN_SECONDS if step >= least), np.ceil(least / DAY) * DAY)
    start = time.min() // step * step
    return TimeSeries(float(start), float(step), np.bincount(((time - start) // step).astype(np.int64)))


def _leading_words(tweets: Tweets, author: np.ndarray, progress: Progress) -> list[dict[str, int]]:
    """Words and hashtags by their distinct authors, so that one busy account cannot lead."""
    if tweets.text is None or not len(tweets):
        return [{}, {}]
    rows = even_steps(len(tweets), _TEXTS_READ)
    tokens = split_words(tweets.text, progress, rows)
    # A tweet that names no author counts as an author of its own.
    author = np.where(author[rows] < 0, author.max() + 1 + np.arange(len(rows)), author[rows])
    leading = []
    for kind, prefix, shortest in ((Kind.WORD, "", _SHORTEST_WORD_BYTES), (Kind.HASHTAG, "#", 0)):
        some, vocabulary = tokens.only(kind), tokens.vocabulary
        word = some.word_of_spelling[some.tokens]
        authors = count_distinct(word, author[some.text_of_token], len(vocabulary))
        authors[[len(name.encode(errors="replace")) < shortest for name in vocabulary]] = 0
        top = np.argsort(-authors, kind="stable")[:_LEADING]
        leading.append({prefix + vocabulary[at]: int(authors[at]) for at in top if authors[at]})
    return leading
