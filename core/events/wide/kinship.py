"""Whether two surges are the same event, a whole and its part, or unrelated."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from ...arrays import are_in, count_runs, distinct, pack_pairs, ranges, unpack_pairs
from ...durations import DAY
from ...text.term_matrix import TermMatrix
from ..model import CLEAR_LLR, LEAST_LLR, LIFT, MINORITY, SCALE_RADII, SMALL_CROWD, is_one_festival, llr
from ..pattern import PointPattern
from .surges import Surge, SurgeFinder
from .windows import Window

# Two words are forms of one if the longer holds this many of the first letters of the shorter.
_STEM = 5
_TWEETS_READ = 1500


@dataclass
class WideEvent:
    """Its `surges` are strongest first, and `window` is the first one's, carried on by its later phases.

    `core` is where it is strongest, or None for everywhere.
    `tweets` are the sorted rows that it claims, and `score` is for all its words together.
    `share` is its part of all tweets while it lasts.
    `name` is the word that gave it its core, or else its strongest, that is fit to be one.
    `parent` numbers the wider event that it is part of, or is -1.
    """

    surges: list[Surge]
    window: Window
    core: Window | None
    tweets: np.ndarray
    parent: int = -1
    score: float = 0.0
    name: int = -1
    share: float = 0.0
    companions: np.ndarray | None = field(default=None, repr=False)

    @property
    def lead(self) -> Surge:
        return self.surges[0]

    @property
    def radius(self) -> float:
        return np.inf if self.core is None else self.core.radius


def alike(first: str, second: str) -> bool:
    """Whether two words are forms of one, like "flooded" and "detroitflood", or "буря" and "бурю"."""
    short, long = sorted((first, second), key=len)
    # A character of Chinese or Korean is a whole syllable.
    letters = len(short) * (1 + (short >= "\u3000"))
    if letters >= _STEM - 1 and short[:_STEM] in long:
        return True
    stem = short[:-1]
    return first == second or (
        len(stem) >= _STEM - 2 + (len(long) > len(short) + 1) and long.startswith(stem)
    )


class _Sample:
    """An even sample of some sorted rows, with their authors and, sorted, their words."""

    def __init__(self, rows: np.ndarray, pattern: PointPattern, terms: TermMatrix) -> None:
        self.rows = rows = rows[:: len(rows) // _TWEETS_READ + 1]
        self.author = pattern.author[rows]
        self.authors = distinct(self.author)
        starts = terms.uses.indptr[rows]
        lengths = terms.uses.indptr[rows + 1] - starts
        keys = pack_pairs(
            terms.uses.indices[ranges(starts, lengths)], np.repeat(np.arange(len(rows)), lengths)
        )
        self.words, self._tweet = unpack_pairs(np.sort(keys))

    def have_any(self, words: np.ndarray) -> np.ndarray:
        first, last = np.searchsorted(self.words, words), np.searchsorted(self.words, words, "right")
        return np.bincount(self._tweet[ranges(first, last - first)], minlength=len(self.rows)) > 0


class Kinship:
    def __init__(self, finder: SurgeFinder, terms: TermMatrix, vocabulary: list[str]) -> None:
        self.finder, self.windows, self.pattern = finder, finder.windows, finder.pattern
        self.terms, self.vocabulary = terms, vocabulary

    def host(self, candidate: WideEvent, events: dict[int, WideEvent]) -> int:
        """The event with the same word, or else the one whose tweets, authors or companions it shares."""
        lead, best, host = candidate.lead, 0.0, -1
        events = {
            number: event
            for number, event in events.items()
            if _discs_meet(event.window, candidate.core or lead.window)
        }
        same = [number for number, event in events.items() if self._has_form_of(event, lead)]
        # A later phase is the tail of the last event before it, sooner than the run-up to the next.
        for number in sorted(
            same,
            key=lambda number: (
                events[number].window.first > lead.window.first,
                -events[number].window.first,
            ),
        ):
            if not self._starts_anew(lead, events.pop(number)):
                return number
        for number, event in events.items():
            if self.are_twins(candidate, event):
                return number
        if not events:
            return -1
        tweets = _Sample(
            candidate.tweets[self.windows.independent[candidate.tweets]], self.pattern, self.terms
        )

        @cache
        def others() -> _Sample:
            everyone = self.windows.tweets_in(candidate.window)
            return _Sample(everyone[~are_in(everyone, candidate.tweets)], self.pattern, self.terms)

        for number, event in events.items():
            if 2 * len(self.within_reach(tweets.rows, event)) >= len(tweets.rows) > 0:
                strength = self._association(candidate, tweets, others, event)
                if strength > best:
                    best, host = strength, number
        return host

    def is_part(self, candidate: WideEvent, whole: WideEvent) -> bool:
        """Far narrower, and strong in its own words: a flood in the rain, not a town's name in a storm."""
        part, lead = candidate.lead, whole.lead
        if (
            part.score < min(MINORITY * lead.score, CLEAR_LLR / MINORITY)
            or self.are_alike(part, lead)
            or self.are_twins(candidate, whole)
        ):
            return False
        if part.lift < LIFT**2:
            return False
        # Where most tweets are the same ones, only a far smaller area is a thing of its own.
        is_shared = are_in(candidate.tweets, whole.tweets).mean() >= 0.5
        return LIFT ** (1 + is_shared) * part.spread < lead.spread

    def holds(self, whole: WideEvent, candidate: WideEvent) -> bool:
        """Whatever lasts for days within the days and the area of a larger event is part of it."""
        if whole.core is None or candidate.core is None or not self._coincide(candidate, whole):
            return False
        during = self.within_reach(candidate.tweets, whole)
        is_inside = len(during) >= (1 - MINORITY) * len(candidate.tweets) and _discs_meet(
            whole.core, candidate.core
        )
        return (
            is_inside
            and candidate.radius <= whole.radius
            and np.ptp(self.windows.span(candidate.window)) > DAY
        )

    def are_twins(self, one: WideEvent, other: WideEvent) -> bool:
        """Two words with the same course in time and space are one thing, though no tweet has both."""
        leads = one.lead, other.lead
        quartiles = [
            self.pattern.time[lead.uses[[len(lead.uses) // 4, -1 - len(lead.uses) // 4]]] for lead in leads
        ]
        starts, ends = np.sort(quartiles, axis=0).T
        overlap = ends[0] - starts[1]
        # Several days can hardly coincide by chance, where one evening can.
        is_long = overlap >= DAY and (one.core is not None or other.core is not None)
        if overlap < (ends[1] - starts[0]) * (MINORITY if is_long else 0.5):
            return False
        points = [self.pattern.points[lead.uses] for lead in leads]
        middles = [np.median(some, axis=0) for some in points]
        spreads = [
            np.median(np.linalg.norm(some - middle, axis=1))
            for some, middle in zip(points, middles, strict=True)
        ]
        if is_long:
            return bool(max(np.linalg.norm(middles[0] - middles[1]), max(spreads) / LIFT) <= min(spreads))
        # Tweets that give only a town cannot show that two things in it share an area.
        is_exact = min(spreads) > np.median(self.pattern.uncertainty[one.lead.uses])
        is_sure = min(len(lead.uses) for lead in leads) >= SMALL_CROWD and (one.core is None) == (
            other.core is None
        )
        return bool(
            is_exact
            and is_sure
            and max(2 * np.linalg.norm(middles[0] - middles[1]), max(spreads) / 1.5) <= min(spreads)
        )

    def _has_form_of(self, event: WideEvent, surge: Surge) -> bool:
        strong = (one for one in event.surges if one.score >= event.lead.score / 2)
        return any(self.are_alike(surge, one) for one in strong)

    def are_alike(self, one: Surge, other: Surge) -> bool:
        return alike(self.vocabulary[one.word], self.vocabulary[other.word])

    def _association(
        self, candidate: WideEvent, tweets: _Sample, others: Callable[[], _Sample], event: WideEvent
    ) -> float:
        """How much more a candidate's `tweets` have of an event than the `others` do; 0 for too little."""
        shared = are_in(tweets.rows, event.tweets)
        if shared.mean() >= 0.5:
            return CLEAR_LLR**2 * (1 + shared.mean())
        # Two surges over one wide area for the same days are seldom two things, so a slight link will do.
        least_share, least_llr = (
            (0, LEAST_LLR / 2) if self._coincide(candidate, event) else (MINORITY, LEAST_LLR)
        )

        def ratio(cases: np.ndarray, controls: Callable[[], np.ndarray], lift: float) -> float:
            count = int(cases.sum())
            if count < max(least_share * len(cases), 2):
                return 0.0
            usual = controls()
            expected = len(cases) * (np.count_nonzero(usual) + 0.5) / (len(usual) + 1)
            return float(llr(count, expected)) if count >= lift * expected else 0.0

        first, last = np.searchsorted(event.tweets, [candidate.window.first, candidate.window.last + 1])
        authors, telling = distinct(self.pattern.author[event.tweets[first:last]]), self._companions(event)
        by_tweets = ratio(shared, lambda: are_in(others().rows, event.tweets), 2)
        by_authors = ratio(are_in(tweets.authors, authors), lambda: are_in(others().author, authors), 2)
        by_companions = ratio(
            tweets.have_any(telling),
            lambda: others().have_any(telling)[~are_in(others().rows, event.tweets)],
            LIFT,
        )
        if by_companions:
            own = np.setdiff1d(self._companions(candidate), [surge.word for surge in candidate.surges])
            # One word in common, such as "vs", is no link for a candidate that has many of its own.
            by_companions *= len(own) * MINORITY <= 1 or are_in(own, telling).mean() >= MINORITY
        strength = max(by_tweets, by_authors, by_companions)
        return strength if strength >= least_llr else 0.0

    def _coincide(self, candidate: WideEvent, event: WideEvent) -> bool:
        (start, end), (opens, closes) = self.windows.span(candidate.window), self.windows.span(event.window)
        is_large = closes - opens > DAY or event.radius > SCALE_RADII[2]
        same_area = (
            is_large
            and np.isfinite(event.radius)
            and LIFT**2 * min(candidate.radius, event.radius) >= event.radius
        )
        return bool(same_area and min(end, closes) - max(start, opens) >= MINORITY * (closes - opens))

    def _companions(self, event: WideEvent) -> np.ndarray:
        """The sorted words that its tweets use far more than the others in its window do."""
        if event.companions is None:
            everyone = self.windows.tweets_in(event.window)
            inside = are_in(everyone, event.tweets)
            members, rest = (_Sample(everyone[some], self.pattern, self.terms) for some in (inside, ~inside))
            (words, users), used = count_runs(members.words), rest.words
            elsewhere = np.searchsorted(used, words, "right") - np.searchsorted(used, words)
            expected = (elsewhere + 0.5) * len(members.rows) / (len(rest.rows) + 1)
            event.companions = words[(users >= LIFT * expected) & (llr(users - 1, expected) >= LEAST_LLR)]
        return event.companions

    def _starts_anew(self, surge: Surge, event: WideEvent) -> bool:
        """Whether the word fell back between the event and the surge, as it does before an aftershock."""
        own, lead = self.windows.span(surge.window), self.windows.span(event.lead.window)
        between = min(own[1], lead[1]) + 1, max(own[0], lead[0]) - 1
        if between[0] >= between[1]:
            return False
        if not self.finder.remarks.is_keyword[surge.word] and self._is_next_day(
            surge, event, between[1] - between[0]
        ):
            return False
        lulls, count = [between], partial(self._count, surge.word, surge.window)
        if self.finder.remarks.is_keyword[surge.word] and own[0] > lead[1]:
            count = partial(self._count, surge.word, event.window)
            # Volume falls every night, so both the hours and the whole day before must be quieter.
            lulls = [(own[0] - length, own[0] - 1) for length in (LIFT * (own[1] - own[0]), DAY)]
        (cases, exposure), (in_event, of_event) = count(*own), count(*lead)
        for in_lull, of_lull in (count(*lull) for lull in lulls):
            expected = in_lull * exposure / of_lull
            stands_out = cases >= LIFT * expected and llr(cases, expected, of_lull / exposure) >= CLEAR_LLR
            if not stands_out or in_event / of_event < LIFT * in_lull / of_lull:
                return False
        return True

    def _is_next_day(self, surge: Surge, event: WideEvent, night: float) -> bool:
        """The days of a festival are long, or many of its people return."""
        authors = distinct(self.pattern.author[surge.uses])
        returning = int(are_in(authors, distinct(self.pattern.author[event.lead.uses])).sum())
        shorter = min(np.ptp(self.windows.span(one.window)) for one in (surge, event.lead))
        return bool(is_one_festival(night, shorter, returning, len(authors)))

    def _count(self, word: int, disc: Window, start: float, end: float) -> tuple[int, float]:
        """The uses of a word in a disc over some time, and the exposure there."""
        first, stop = (
            np.searchsorted(self.pattern.time, start),
            np.searchsorted(self.pattern.time, end, "right"),
        )
        window, remarks = replace(disc, first=int(first), last=int(stop) - 1), self.finder.remarks
        exposure = end - start if remarks.is_keyword[word] else len(self.windows.tweets_in(window))
        return len(self.windows.inside(remarks.of(word), window)), max(exposure, 1)

    def within_reach(self, rows: np.ndarray, event: WideEvent) -> np.ndarray:
        """Talk of an event may come before and after it: for half its length, up to half a day."""
        start, end = self.windows.span(event.window)
        return rows[
            np.abs(self.pattern.time[rows] - (start + end) / 2) <= (end - start + min(end - start, DAY)) / 2
        ]


def _discs_meet(one: Window, other: Window) -> bool:
    return float(np.linalg.norm(one.centre - other.centre)) <= max(one.radius, other.radius)
