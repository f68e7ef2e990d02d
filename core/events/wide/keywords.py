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

    Everyday words can cover a collection too, but only by chance. Keywords leave far fewer tweets out.
    """
    rows = np.flatnonzero(independent)
    common = np.flatnonzero((terms.frequency >= terms.uses.shape[0] / 100) & (terms.commonness < 1))
    if not len(common) or not len(rows):
        return []
    # Tweets x common words.
    has = terms.uses[rows[even_steps(len(rows), _TWEETS_READ)]][:, common].toarray()
    keywords, left, by_chance = [], has, 1.0
    while len(keywords) < _MOST_KEYWORDS:
        word = int(left.sum(axis=0).argmax())
        keywords.append(int(common[word]))
        left, by_chance = left[~left[:, word]], by_chance * (1 - has[:, word].mean())
        uncovered = len(left) / len(has)
        if uncovered <= MINORITY * (0.5 if len(keywords) == 1 else min(0.5, LIFT * by_chance / 2)):
            return keywords
    return []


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
    if during[-1] - during[0] < _LEVEL_FOR or not len(others):
        return False
    # A clock that runs as fast as the other tweets come at each time of day.
    by_time_of_day = np.sort(others % DAY)
    clock = during // DAY * len(others) + np.searchsorted(by_time_of_day, during % DAY)
    quarters = np.histogram(clock, 4, tuple(np.quantile(clock, [0.05, 0.95])))[0]
    return bool(quarters.max() < 2 * quarters.min())
