"""The course of an event: its phases, the words of each, how far it spread, and the tweets that tell most."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import sparse
from scipy.special import xlogy

from ..arrays import even_steps, pack_pairs, unpack_pairs
from ..automation import detect_automation
from ..text.words import Kind, Words, is_unspaced, split_words
from .following import plane_for, uncertainty_of
from .search import TweetSearch

PHASE_NAMES = ("Beginning", "Middle", "End")

# The shares of its tweets at which an event's phases end. The first is short, to show how it began.
_PHASE_ENDS = (0.15, 0.6)
_FEWEST_FOR_PHASES = 20
# The farthest tenth is left out of an area, since one stray tweet can double a hull.
_CORE_SHARE = 0.9
_MOST_TWEETS_READ = 20_000
_WORDS_OF_PHASE = 6
# In any language, words this short are mostly grammar.
_SHORT_WORD = 3
# Twice this log-likelihood ratio is chi-squared's 1% point.
_LEAST_LLR = 3.32
# Among many authors, even a slight rise in an everyday word is significant.
_LEAST_LIFT = 1.5
# Tweets that have this share of the shorter one's words in common say the same.
_NEAR_REPEAT = 0.6


@dataclass(frozen=True)
class Phase:
    """`rows` are its tweets. `square_km` is the area that the event had covered by its end."""

    name: str
    start: float
    end: float
    rows: np.ndarray
    square_km: float
    words: tuple[str, ...]


@dataclass(frozen=True)
class Course:
    """`quotes` are the rows of the most informative tweets, earliest first."""

    phases: list[Phase]
    quotes: np.ndarray


def course_of(search: TweetSearch, rows: np.ndarray, quotes: int = 6, in_phases: bool = True) -> Course:
    """The course of the event that these tweets make. Words are judged against the rest of the collection."""
    tweets = search.tweets
    time = np.full(len(tweets), np.nan) if tweets.time is None else tweets.time
    rows = rows[np.argsort(time[rows], kind="stable")]
    phase = _phase_numbers(time[rows]) if in_phases else np.zeros(len(rows), np.int64)
    count = int(phase.max()) + 1
    words: list[tuple[str, ...]] = [()] * count
    quoted = rows[:0]
    if tweets.text is not None:
        read = even_steps(len(rows), _MOST_TWEETS_READ)
        talk = _Talk(search, tweets.text, rows[read], phase[read])
        words, quoted = talk.words_by_phase(), rows[read][talk.most_informative(quotes)]
    names = {1: ("Throughout",), 2: PHASE_NAMES[::2]}.get(count, PHASE_NAMES)
    areas = _areas_covered(search, rows, phase)
    phases = []
    for number, name in enumerate(names):
        own = rows[phase == number]
        start, end = np.fmin.reduce(time[own]), np.fmax.reduce(time[own])
        phases.append(Phase(name, float(start), float(end), own, areas[number], words[number]))
    return Course(phases, quoted)


def _phase_numbers(times: np.ndarray) -> np.ndarray:
    """From 0 without gaps, for ascending times. Tweets of one moment share a phase."""
    timed = times[np.isfinite(times)]
    if len(timed) < _FEWEST_FOR_PHASES:
        return np.zeros(len(times), np.int64)
    return np.unique(np.searchsorted(np.quantile(timed, _PHASE_ENDS), times), return_inverse=True)[1]


def _areas_covered(search: TweetSearch, rows: np.ndarray, phase: np.ndarray) -> list[float]:
    """Square kilometres of the convex hull of the core tweets, up to the end of each phase."""
    tweets, count = search.tweets, int(phase.max()) + 1
    placed = tweets.located[rows] & (uncertainty_of(tweets)[rows] < np.finfo(float).max)
    if not placed.any():
        return [0.0] * count
    rows, phase = rows[placed], phase[placed]
    points = plane_for(tweets, rows).project(tweets.lon[rows], tweets.lat[rows])
    distance = np.hypot(*(points - np.median(points, axis=0)).T)
    core = np.isfinite(distance) & (distance <= np.quantile(distance, _CORE_SHARE, method="higher"))
    hulls = (shapely.multipoints(points[core & (phase <= number)]) for number in range(count))
    return [float(np.nan_to_num(shapely.area(shapely.convex_hull(hull)))) / 1e6 for hull in hulls]


class _Talk:
    """Who uses which word, in each phase and in a sample of the other tweets.

    `uses` is (the event's tweets, words). `authors` is (phases + 1, words), the last row for the other
    tweets, and `everyone` (phases + 1, 1) counts all authors there.
    """

    def __init__(self, search: TweetSearch, texts: np.ndarray, rows: np.ndarray, phase: np.ndarray) -> None:
        others = np.setdiff1d(even_steps(len(texts), _MOST_TWEETS_READ), rows)
        read, groups = np.append(rows, others), int(phase.max()) + 2
        group = np.append(phase, np.full(len(others), groups - 1))
        words = split_words(texts[read])
        own = words.take(np.arange(len(rows)))
        self.phase, self.person = phase, search.person[rows]
        self.independent = detect_automation(own, search.author[rows]).independent
        self.is_reply = np.array([text.startswith(("@", "RT @")) for text in texts[rows]], bool)
        self.spelling = _usual_spellings(own.only(Kind.WORD, Kind.HASHTAG))

        uses = words.only(Kind.WORD, Kind.HASHTAG).counts().astype(bool).astype(np.int32)
        # Copies and feeds would put their wording in people's mouths, but are all there is to some events.
        speaks = np.append(self.independent | (self.independent.mean() < 0.2), np.ones(len(others), bool))
        speakers, speaker = np.unique(pack_pairs(group, search.person[read]), return_inverse=True)
        by_speaker = _membership(speaker, len(speakers), speaks) @ uses
        group_of_speaker = unpack_pairs(speakers)[0]
        by_group = _membership(group_of_speaker, groups, np.ones(len(speakers), bool))
        self.uses = uses[: len(rows)]
        self.authors = (by_group @ by_speaker.astype(bool).astype(np.int32)).toarray()
        self.everyone = np.bincount(group_of_speaker[np.unique(speaker[speaks])], minlength=groups)[:, None]
        self.is_telling = np.array([_is_telling(spelling) for spelling in self.spelling], bool)

    def words_by_phase(self) -> list[tuple[str, ...]]:
        """Each word goes to the phase where most use it, ranked by its rise above all other tweets."""
        inside, everyone = self.authors[:-1], self.everyone[:-1]
        llr = _binomial_llr(
            inside, everyone, self.authors.sum(axis=0) - inside, self.everyone.sum() - everyone
        )
        is_home = np.arange(len(inside))[:, None] == np.argmax(inside / np.maximum(everyone, 1), axis=0)
        llr = np.where(is_home & (inside > 1) & self.is_telling, llr, 0)
        best = np.argsort(-llr, axis=1, kind="stable")[:, :_WORDS_OF_PHASE]
        return [
            tuple(self.spelling[word] for word in words if scores[word] > _LEAST_LLR)
            for words, scores in zip(best, llr, strict=True)
        ]

    def most_informative(self, count: int) -> np.ndarray:
        """Greedy coverage, a phase at a time: each pick has most of the event's words that are still unsaid.

        A word is worth more the more authors use it, and the more its use exceeds that outside the event.
        """
        inside, outside = self.authors[:-1].sum(axis=0), self.authors[-1]
        lift = (inside / max(self.everyone[:-1].sum(), 1)) / ((outside + 1) / (self.everyone[-1] + 1000))
        worth = np.log(np.maximum(inside, 1.1)) * np.log(np.maximum(lift, 1.1)) * self.is_telling
        length = np.diff(self.uses.indptr)
        standing = np.where(self.independent, 1, 0.01) * np.where(self.is_reply, 0.5, 1)
        is_open, picks, phases = length > 0, list[int](), int(self.phase.max()) + 1
        while len(picks) < count and is_open.any():
            in_turn = is_open & (self.phase == len(picks) % phases)
            gain = (self.uses @ worth) * standing
            pick = int(np.argmax(np.where(in_turn if in_turn.any() else is_open, gain, -1)))
            said = self.uses[pick].toarray().ravel()
            worth = np.where(said, worth / 4, worth)
            is_open &= self.uses @ said < _NEAR_REPEAT * np.minimum(length, length[pick])
            is_open &= self.person != self.person[pick]
            picks.append(pick)
        return np.sort(np.array(picks, np.int64))


def _membership(group: np.ndarray, groups: int, counts: np.ndarray) -> sparse.csr_matrix:
    """(groups, members), with a 1 for each member that `counts`."""
    members = np.flatnonzero(counts)
    return sparse.csr_matrix(
        (np.ones(len(members), np.int32), (group[members], members)), (groups, len(group))
    )


def _usual_spellings(words: Words) -> list[str]:
    """For each word of the vocabulary, the spelling that these texts use most; "" if they lack it."""
    uses = np.bincount(words.tokens, minlength=len(words.spellings))
    usual = [""] * len(words.vocabulary)
    for spelling in np.argsort(uses, kind="stable")[len(uses) - np.count_nonzero(uses) :]:
        usual[words.word_of_spelling[spelling]] = words.spellings[spelling]
    return usual


def _is_telling(spelling: str) -> bool:
    stem = spelling.replace("’", "'").partition("'")[0]
    return (len(stem) > _SHORT_WORD and not stem[0].isdigit()) or bool(is_unspaced(spelling))


def _binomial_llr(k: np.ndarray, n: np.ndarray, other_k: np.ndarray, other_n: np.ndarray) -> np.ndarray:
    """Dunning's log-likelihood ratio that k of n is a higher rate than the other; 0 for a slight rise."""

    def log_likelihood(k: np.ndarray, n: np.ndarray) -> np.ndarray:
        rate = k / np.maximum(n, 1)
        return xlogy(k, rate) + xlogy(n - k, 1 - rate)

    llr = log_likelihood(k, n) + log_likelihood(other_k, other_n) - log_likelihood(k + other_k, n + other_n)
    return np.where(1.0 * k * other_n > _LEAST_LIFT * other_k * n, llr, 0)
