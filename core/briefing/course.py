"""The course of an event: its phases, the words of each, how far it spread, and the tweets that tell most."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import sparse
from scipy.special import xlogy
from shapely.affinity import scale

from ..arrays import even_steps, pack_pairs, unpack_pairs
from ..automation import detect_automation
from ..places.spelling import name_keys
from ..places.word_frequencies import load_word_frequencies
from ..text.swearing import is_swearing
from ..text.words import Kind, Words, is_unspaced, normalise, split_words
from .following import plane_for, tweet_uncertainty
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
# Uses in a billion words, as a power of ten. "Another" and "still" are above it, "water" and "power" below.
_EVERYDAY_ZIPF = 5.55
# A footprint outlines only the bulk of an event's tweets, so afar begins at this many times its size.
_AFAR = 2
# Words that begin with the same letters, this many, are taken for forms of one: flood, flooded, flooding.
_STEM_LETTERS = 5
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
    """Rows of tweets: `quotes` are the most informative, earliest first, and `afar` lie outside the event."""

    phases: list[Phase]
    quotes: np.ndarray
    afar: np.ndarray


def course_of(
    search: TweetSearch,
    rows: np.ndarray,
    quotes: int = 6,
    in_phases: bool = True,
    footprint: shapely.Geometry | None = None,
) -> Course:
    """The course of the event that these tweets make. Words are judged against the rest of the collection.

    Tweets from well outside the `footprint` talk of the event, and do not show where it spread.
    """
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
    is_afar = _is_afar(footprint, tweets.lon[rows], tweets.lat[rows])
    areas = _areas_covered(search, rows[~is_afar], phase[~is_afar], count)
    phases = []
    for number, name in enumerate(names):
        own = rows[phase == number]
        start, end = np.fmin.reduce(time[own]), np.fmax.reduce(time[own])
        phases.append(Phase(name, float(start), float(end), own, areas[number], words[number]))
    return Course(phases, quoted, rows[is_afar])


def _is_afar(footprint: shapely.Geometry | None, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    if not footprint:
        return np.zeros(len(lon), bool)
    # A footprint may run on past the antimeridian.
    west, surroundings = footprint.centroid.x - 180, scale(footprint, _AFAR, _AFAR, origin="centroid")
    return np.isfinite(lon) & ~shapely.intersects_xy(surroundings, (lon - west) % 360 + west, lat)


def _phase_numbers(times: np.ndarray) -> np.ndarray:
    """From 0 without gaps, for ascending times. Tweets of one moment share a phase."""
    timed = times[np.isfinite(times)]
    if len(timed) < _FEWEST_FOR_PHASES:
        return np.zeros(len(times), np.int64)
    return np.unique(np.searchsorted(np.quantile(timed, _PHASE_ENDS), times), return_inverse=True)[1]


def _areas_covered(search: TweetSearch, rows: np.ndarray, phase: np.ndarray, count: int) -> list[float]:
    """Square kilometres of the convex hull of the core tweets, up to the end of each phase."""
    tweets = search.tweets
    placed = tweets.located[rows] & (tweet_uncertainty(tweets)[rows] < np.finfo(float).max)
    if not placed.any():
        return [0.0] * count
    rows, phase = rows[placed], phase[placed]
    points = plane_for(tweets, rows).project(tweets.lon[rows], tweets.lat[rows])
    distance = np.hypot(*(points - np.median(points, axis=0)).T)
    core = np.isfinite(distance) & (distance <= np.quantile(distance, _CORE_SHARE, method="higher"))
    hulls = (shapely.multipoints(points[core & (phase <= number)]) for number in range(count))
    # Tweets that all carry one town's pin have no hull, and yet may be anywhere in that town.
    least = np.pi * float(np.median(tweet_uncertainty(tweets)[rows])) ** 2
    return [float(np.fmax(shapely.area(shapely.convex_hull(hull)), least)) / 1e6 for hull in hulls]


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
        self.is_swearing = np.array([is_swearing(normalise(spelling)) for spelling in self.spelling], bool)
        self.is_telling = np.array(list(map(_is_telling, self.spelling)), bool)
        self.is_telling &= ~self.is_swearing & ~_is_everyday(self.spelling, self.authors[:-1].sum(axis=0))

    def words_by_phase(self) -> list[tuple[str, ...]]:
        """Each word goes to the phase where most use it, ranked by its rise above all other tweets."""
        inside, everyone = self.authors[:-1], self.everyone[:-1]
        # Rates are of all words used, since an author with more tweets says more of the everyday ones.
        said = self.authors.sum(axis=1, keepdims=True)
        llr = _binomial_llr(inside, said[:-1], self.authors.sum(axis=0) - inside, said.sum() - said[:-1])
        is_home = np.arange(len(inside))[:, None] == np.argmax(inside / np.maximum(everyone, 1), axis=0)
        llr = np.where(is_home & (inside > 1) & self.is_telling, llr, 0)
        words: list[list[str]] = [[] for _ in llr]
        stems = set[str]()
        for phase, word in sorted(np.argwhere(llr > _LEAST_LLR).tolist(), key=lambda at: -llr[at[0], at[1]]):
            stem = normalise(self.spelling[word])[:_STEM_LETTERS]
            if stem not in stems and len(words[phase]) < _WORDS_OF_PHASE:
                words[phase].append(self.spelling[word])
                stems.add(stem)
        return list(map(tuple, words))

    def most_informative(self, count: int) -> np.ndarray:
        """Greedy coverage, a phase at a time: each pick has most of the event's words that are still unsaid.

        A word is worth more the more authors use it, and the more its use exceeds that outside the event.
        """
        inside, outside = self.authors[:-1].sum(axis=0), self.authors[-1]
        lift = (inside / max(self.everyone[:-1].sum(), 1)) / ((outside + 1) / (self.everyone[-1] + 1000))
        worth = np.log(np.maximum(inside, 1.1)) * np.log(np.maximum(lift, 1.1)) * self.is_telling
        length = np.diff(self.uses.indptr)
        swears = self.uses @ self.is_swearing.astype(np.int32) > 0
        standing = np.where(self.independent, 1, 0.01) * np.where(self.is_reply | swears, 0.5, 1)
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


def _is_everyday(spellings: list[str], authors: np.ndarray) -> np.ndarray:
    """Marks the commonest words of the language that these `authors` of each word mostly write in."""
    frequencies = load_word_frequencies()
    words = frequencies.words_of(name_keys(spellings)[0])
    uses = np.repeat(words, authors)
    language = frequencies.languages_of(uses, np.zeros(len(uses), np.int64), 1)
    is_hashtag = np.array([spelling.startswith("#") for spelling in spellings], bool)
    return (frequencies.zipf(words, language) > _EVERYDAY_ZIPF) & ~is_hashtag


def _binomial_llr(k: np.ndarray, n: np.ndarray, other_k: np.ndarray, other_n: np.ndarray) -> np.ndarray:
    """Dunning's log-likelihood ratio that k of n is a higher rate than the other; 0 for a slight rise."""

    def log_likelihood(k: np.ndarray, n: np.ndarray) -> np.ndarray:
        rate = k / np.maximum(n, 1)
        return xlogy(k, rate) + xlogy(n - k, 1 - rate)

    llr = log_likelihood(k, n) + log_likelihood(other_k, other_n) - log_likelihood(k + other_k, n + other_n)
    return np.where(1.0 * k * other_n > _LEAST_LIFT * other_k * n, llr, 0)
