"""Bursts: a word that several neighbours use, far more than is usual anywhere or at that place."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ...arrays import count_distinct
from ...progress import Progress
from ...tallies import components, extremes, incidence, renumber, squared_lengths, tally
from ...text.term_matrix import TermMatrix, rate_elsewhere
from ...threads import map_on_threads
from ..baseline import Baseline, sites_of
from ..model import LEAST_LLR, LIFT, SMALL_CROWD, llr
from ..settings import ScanSettings
from .visits import Visits

# Each use of a word is compared with the next few, and with more where the word marks its whole gathering.
_NEXT_USES, _NEXT_USES_OF_MARKS = 2, 24


@dataclass(frozen=True)
class Bursts:
    """Each use of a burst, in order of visit; and for each burst its word, authors and expected authors."""

    visit: np.ndarray
    burst: np.ndarray
    word: np.ndarray
    authors: np.ndarray
    expected: np.ndarray

    def __len__(self) -> int:
        return len(self.word)

    @property
    def llr(self) -> np.ndarray:
        """The first author is free: some word has to be used."""
        return llr(self.authors - 1, self.expected)

    def significant(self, visits: Visits) -> Bursts:
        crowd = tally(self.burst, len(self), visits.crowd[self.visit]) / tally(self.burst, len(self))
        least = LEAST_LLR + np.log(np.maximum(crowd / SMALL_CROWD, 1))
        return self._only((self.authors >= LIFT * self.expected) & (self.llr >= least))

    def among(self, visits: slice) -> Bursts:
        """The bursts of one batch, with its visits counted from 0."""
        inside = slice(*np.searchsorted(self.visit, [visits.start, visits.stop]))
        keep, burst = np.unique(self.burst[inside], return_inverse=True)
        visit = self.visit[inside] - visits.start
        return Bursts(visit, burst, self.word[keep], self.authors[keep], self.expected[keep])

    def matrix(self, visits: int) -> sparse.csr_matrix:
        """Visits x bursts, with a 1 for each use."""
        return sparse.csr_matrix((np.ones(len(self.visit)), (self.visit, self.burst)), (visits, len(self)))

    def _only(self, keep: np.ndarray) -> Bursts:
        used = np.flatnonzero(keep[self.burst])
        used = used[np.argsort(self.visit[used], kind="stable")]
        burst = renumber(self.burst[used], keep)
        return Bursts(self.visit[used], burst, self.word[keep], self.authors[keep], self.expected[keep])


_NONE = np.empty(0, int)
NO_BURSTS = Bursts(_NONE, _NONE, _NONE, _NONE, np.empty(0))


def find_bursts(visits: Visits, terms: TermMatrix, settings: ScanSettings, progress: Progress) -> Bursts:
    """Bursts against each word's rate in all other tweets."""
    tweets_of = incidence(visits.of_tweet, len(visits))

    def of_some(part: slice) -> Bursts:
        word, visit, tweets = terms.said_by(tweets_of[part])
        return _local_bursts(visits, word, visit + part.start, tweets, terms, settings).significant(visits)

    parts = [NO_BURSTS, *map_on_threads(of_some, visits.batches(), progress)]
    offsets = np.cumsum([0, *map(len, parts)])
    return Bursts(
        np.concatenate([part.visit for part in parts]),
        np.concatenate([part.burst + offset for part, offset in zip(parts, offsets, strict=False)]),
        np.concatenate([part.word for part in parts]),
        np.concatenate([part.authors for part in parts]),
        np.concatenate([part.expected for part in parts]),
    )


def new_to_the_place(
    bursts: Bursts, visits: Visits, uses: sparse.csr_matrix, baseline: Baseline, progress: Progress
) -> Bursts:
    """The bursts that also stand out against the word's use at that place on other days."""
    sites = sites_of(bursts.burst, visits.points[bursts.visit], visits.time[bursts.visit], len(bursts))
    counts = baseline.of_words(sites, bursts.word, uses, progress)
    # The baseline sees only the middle of a wide burst, so its ratio is applied to the whole.
    expected = counts.expected * np.maximum(bursts.authors / np.maximum(counts.observed, 1), 1)
    return replace(bursts, expected=np.maximum(bursts.expected, expected)).significant(visits)


def _local_bursts(
    visits: Visits,
    word: np.ndarray,
    visit: np.ndarray,
    tweets: np.ndarray,
    terms: TermMatrix,
    settings: ScanSettings,
) -> Bursts:
    """Each `visit` has so many `tweets` with the `word`. They come in order of word, then visit."""
    total, frequency = terms.collection_tweets, terms.collection_frequency
    gathering = visits.gathering[visit]
    begins = np.append(True, (word[1:] != word[:-1]) | (gathering[1:] != gathering[:-1]))[: len(word)]
    shared = np.flatnonzero(~(begins & np.append(begins[1:], True)))
    word, visit, tweets, term = word[shared], visit[shared], tweets[shared], np.cumsum(begins[shared]) - 1
    points, time = visits.points.take(visit, 0), visits.time[visit]

    ends = np.searchsorted(visits.gathering, gathering[shared[begins[shared]]] + np.array([[0], [1]]))
    marks = tally(term) >= LIFT * frequency[word[begins[shared]]] / total * (ends[1] - ends[0])
    links = [np.empty((2, 0), int)]
    active = np.arange(len(term))
    for step in range(1, _NEXT_USES_OF_MARKS + 1):
        active = active[active + step < len(term)]
        active = active[term[active + step] == term[active]]
        active = active[time[active + step] - time[active] <= 2 * settings.eps_time]
        apart = squared_lengths(points.take(active + step, 0) - points.take(active, 0))
        near = active[apart <= settings.eps_space**2]
        links.append(np.array([near, near + step]))
        if step == _NEXT_USES:
            active = active[marks[term[active]]]
    burst = components(len(term), *np.hstack(links))
    several = tally(burst) > 1
    burst, kept = renumber(burst, several), several[burst]
    burst, word, visit, tweets, time = burst[kept], word[kept], visit[kept], tweets[kept], time[kept]

    count = int(several.sum())
    word_of = np.zeros(count, np.int32)
    word_of[burst] = word
    start, end = extremes(burst, time, count)
    crowd = tally(burst, count, visits.crowd[visit]) / tally(burst, count)
    crowd = np.minimum(crowd * np.maximum(1, (end - start) / (2 * settings.eps_time)), total)
    rate = rate_elsewhere(
        tally(burst, count, tweets), frequency[word_of], crowd, total, terms.commonness[word_of]
    )
    return Bursts(visit, burst, word_of, count_distinct(burst, visits.author[visit], count), rate * crowd)
