"""Collections that were gathered by keyword, where no share can rise and only the volume tells."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from ...arrays import even_steps
from ...durations import DAY, HOUR
from ...text.term_matrix import TermMatrix
from ..model import LIFT, MINORITY

_TWEETS_READ, _MOST_KEYWORDS = 5000, 12
# Only a surge this long can be told from a change in collecting by its shape.
_LEVEL_FOR = 10 * HOUR


def find_keywords(terms: TermMatrix, independent: np.ndarray) -> list[int]:
    """A few words of which nearly every tweet has one, most used first; none in a stream on any subject.

    Everyday words can cover a collection too, but then most tweets have several of them.
    """
    rows = np.flatnonzero(independent)
    sample = terms.uses[rows[even_steps(len(rows), _TWEETS_READ)]]
    is_common = terms.frequency >= terms.uses.shape[0] / 100
    # Everyday words are short, so longer ones are tried first.
    for commonness in (1 / LIFT, 1):
        words = np.flatnonzero(is_common & (terms.commonness < commonness))
        if len(words) and (chosen := _exact_cover(sample[:, words].toarray())):
            return words[chosen].tolist()
    return []


def _exact_cover(has: np.ndarray) -> list[int]:
    """For tweets x words: a few words that between them are in nearly all tweets, and seldom together."""
    chosen: list[int] = []
    left = has
    while len(left) > len(has) * MINORITY / 2 and len(chosen) < _MOST_KEYWORDS:
        chosen.append(int(left.sum(axis=0).argmax()))
        left = left[~left[:, chosen[-1]]]
    is_cover = len(left) <= len(has) * MINORITY / 2 and has[:, chosen].sum() <= 1.5 * (len(has) - len(left))
    return chosen if is_cover else []


def with_word_in_all(terms: TermMatrix, word: int) -> TermMatrix:
    """One keyword stands for them all, so that its uses are the collection's volume."""
    count = terms.uses.shape[0]
    in_all = sparse.csr_matrix(
        (np.ones(count, bool), np.full(count, word), np.arange(count + 1)), terms.uses.shape
    )
    return replace(terms, uses=terms.uses + in_all)


def is_level(during: np.ndarray, others: np.ndarray) -> bool:
    """Whether volume at these times keeps in step with that at the same hours of the other times.

    What happens swells and fades. A change in collecting multiplies every hour alike.
    """
    # Several days show their own daily rhythm.
    others = during if during[-1] - during[0] > 1.5 * DAY else others
    if during[-1] - during[0] < _LEVEL_FOR or not len(others):
        return False
    # A clock that runs as fast as the other tweets come at each time of day.
    by_time_of_day = np.sort(others % DAY)
    clock = during // DAY * len(others) + np.searchsorted(by_time_of_day, during % DAY)
    quarters = np.histogram(clock, 4, tuple(np.quantile(clock, [0.05, 0.95])))[0]
    return bool(quarters.max() < 2 * quarters.min())
