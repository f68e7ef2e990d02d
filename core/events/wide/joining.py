"""Join surges into events, strongest first: each founds one, or is another word for one already found."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from ...arrays import count_runs, distinct, pack_pairs, ranges, unpack_pairs
from ...durations import DAY
from ...progress import Progress
from ...tallies import renumber, tally
from ...text.swearing import is_swearing
from ...text.term_matrix import TermMatrix
from ..cells import CellIndex
from ..model import CLEAR_LLR, LEAST_LLR, LIFT, MINORITY, SCALE_RADII, SMALL_CROWD, is_one_festival, llr
from ..scene import Scene
from .keywords import find_keywords, with_word_in_all
from .screening import find_remarks
from .surges import Surge, SurgeFinder, Window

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


def find_wide_events(
    scene: Scene,
    index: CellIndex,
    terms: TermMatrix,
    vocabulary: list[str],
    independent: np.ndarray,
    eps_space: float,
    progress: Progress,
) -> tuple[list[WideEvent], np.ndarray]:
    """The events, and each tweet's narrowest event or -1. Their significance is for the caller to judge."""
    keywords, as_written = find_keywords(terms, independent), terms.uses
    terms = with_word_in_all(terms, keywords[0]) if keywords else terms
    remarks = find_remarks(scene, terms, keywords, independent, progress.part(0, 0.2))
    finder = SurgeFinder(scene, index, remarks, independent, eps_space)
    surges = finder.surges(progress.part(0.2, 0.8))
    joiner = _Joiner(finder, terms, vocabulary, surges)
    # A surge may belong to an event only by way of a weaker word, so those left over are asked again.
    events = [joiner.event_of(surge) for surge in surges]
    for turn in range(2):
        events = joiner.join(events, progress.part(0.8, 1).step(turn, 2))

    owner = np.full(len(scene), -1)
    for number, event in enumerate(events):
        rows = joiner.all_tweets(event)
        # A part takes its tweets from the whole, and an aftershock from the quake's long tail.
        same_word = [other for other in range(number) if events[other].lead.word == event.lead.word]
        owner[rows[np.isin(owner[rows], (-1, event.parent, *same_word))]] = number
        lead, words = event.lead, [surge.word for surge in event.surges]
        named = [surge for surge in event.surges if _can_name(vocabulary[surge.word])] or [lead]
        event.name = next((surge for surge in named if surge.core is event.core), named[0]).word
        if event.name in keywords:
            event.name = keywords[int(as_written[rows][:, keywords].sum(axis=0).argmax())]
        event.share = len(rows) / (event.window.last - event.window.first + 1)
        uses = np.concatenate(
            [*(finder.ordinary[word] for word in words), *(surge.uses for surge in event.surges)]
        )
        event.score = max(lead.score, finder.score(lead.word, distinct(uses), lead.window)[0])
    kept = tally(owner, len(events)) > 0
    for event, parent in zip(
        events, renumber(np.array([event.parent for event in events], np.int64), kept), strict=True
    ):
        event.parent = int(parent)
    return [event for event, keep in zip(events, kept, strict=True) if keep], renumber(owner, kept)


def alike(first: str, second: str) -> bool:
    """Whether two words are forms of one, as "flood", "flooded" and "detroitflood" are, or "буря" and "бурю"."""
    short, long = sorted((first, second), key=len)
    # A character of Chinese or Korean is a whole syllable.
    letters = len(short) * (1 + (short >= "\u3000"))
    if letters >= _STEM - 1 and short[:_STEM] in long:
        return True
    stem = short[:-1]
    return first == second or (
        len(stem) >= _STEM - 2 + (len(long) > len(short) + 1) and long.startswith(stem)
    )


def _can_name(word: str) -> bool:
    return word[0].isalnum() and not is_swearing(word)


class _Sample:
    """An even sample of some sorted rows, with their authors and, sorted, their words."""

    def __init__(self, rows: np.ndarray, scene: Scene, terms: TermMatrix) -> None:
        self.rows = rows = rows[:: len(rows) // _TWEETS_READ + 1]
        self.author = scene.voice[rows]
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


class _Joiner:
    def __init__(
        self, finder: SurgeFinder, terms: TermMatrix, vocabulary: list[str], surges: list[Surge]
    ) -> None:
        self.finder, self.scene, self.terms, self.vocabulary = finder, finder.scene, terms, vocabulary
        words = sorted({surge.word for surge in surges})
        postings = terms.uses[:, words].tocsc()
        self.tweets_with = dict(zip(words, np.split(postings.indices, postings.indptr[1:-1]), strict=False))

    def event_of(self, surge: Surge) -> WideEvent:
        # Talk thins out past the disc that fits best, and is no second event there.
        window = replace(surge.window, radius=1.5 * surge.window.radius, last=surge.fades)
        return WideEvent(
            [surge], window, surge.core, self.finder.inside(self.tweets_with[surge.word], window)
        )

    def all_tweets(self, event: WideEvent) -> np.ndarray:
        """A word that is rare at other times is about the event throughout, not just in its best hours."""
        first, last = event.window.first, event.window.last
        telling = [
            surge for surge in event.surges if surge.lift >= LIFT**2 or self._are_alike(surge, event.lead)
        ]
        more = [
            self.finder.inside(self.tweets_with[surge.word], replace(surge.window, first=first, last=last))
            for surge in telling
        ]
        rows = distinct(np.concatenate([event.tweets, *more]))
        return rows[self.scene.uncertainty[rows] <= event.radius]

    def join(self, candidates: list[WideEvent], progress: Progress) -> list[WideEvent]:
        events: list[WideEvent] = []
        spans = np.empty((len(candidates), 2))
        for done, candidate in enumerate(candidates):
            progress.report(done / len(candidates))
            start, end = self._span(candidate.lead.window)
            near = np.flatnonzero(
                (spans[: len(events), 0] <= end + DAY) & (start - DAY <= spans[: len(events), 1])
            )
            parent, host = -1, self._host(candidate, {number: events[number] for number in near.tolist()})
            while host >= 0 and self._is_part(candidate, events[host]):
                parts = {number: events[number] for number in near.tolist() if events[number].parent == host}
                parent, host = host, self._host(candidate, parts)
            if host < 0:
                holders = (number for number in near.tolist() if self._holds(events[number], candidate))
                candidate.parent, host = parent if parent >= 0 else next(holders, -1), len(events)
                events.append(candidate)
            else:
                self._absorb(events[host], candidate)
            spans[host] = self._span(events[host].window)
        return events

    def _is_part(self, candidate: WideEvent, whole: WideEvent) -> bool:
        """Far narrower, and strong in its own words: a flood in the rain, not a town's name in a storm."""
        part, lead = candidate.lead, whole.lead
        if (
            part.score < min(MINORITY * lead.score, CLEAR_LLR / MINORITY)
            or self._are_alike(part, lead)
            or self._are_twins(candidate, whole)
        ):
            return False
        if part.lift < LIFT**2:
            return False
        # Where most tweets are the same ones, only a far smaller area is a thing of its own.
        is_shared = _are_in(candidate.tweets, whole.tweets).mean() >= 0.5
        return LIFT ** (1 + is_shared) * part.spread < lead.spread

    def _holds(self, whole: WideEvent, candidate: WideEvent) -> bool:
        """Whatever lasts for days within the days and the area of a larger event is part of it."""
        if whole.core is None or candidate.core is None or not self._coincide(candidate, whole):
            return False
        during = self._within_reach(candidate.tweets, whole)
        is_inside = len(during) >= (1 - MINORITY) * len(candidate.tweets) and _discs_meet(
            whole.core, candidate.core
        )
        return is_inside and candidate.radius <= whole.radius and np.ptp(self._span(candidate.window)) > DAY

    def _are_twins(self, one: WideEvent, other: WideEvent) -> bool:
        """Two words with the same course in time and space are one thing, though no tweet has both."""
        leads = one.lead, other.lead
        quartiles = [
            self.scene.time[lead.uses[[len(lead.uses) // 4, -1 - len(lead.uses) // 4]]] for lead in leads
        ]
        starts, ends = np.sort(quartiles, axis=0).T
        overlap = ends[0] - starts[1]
        if 2 * overlap < ends[1] - starts[0]:
            return False
        # Several days can hardly coincide by chance, where one evening can.
        is_long = overlap >= DAY and (one.core is not None or other.core is not None)
        points = [self.scene.points[lead.uses] for lead in leads]
        middles = [np.median(some, axis=0) for some in points]
        spreads = [
            np.median(np.linalg.norm(some - middle, axis=1))
            for some, middle in zip(points, middles, strict=True)
        ]
        if is_long:
            return bool(max(np.linalg.norm(middles[0] - middles[1]), max(spreads) / LIFT) <= min(spreads))
        # Tweets that give only a town cannot show that two things in it share an area.
        is_exact = min(spreads) > np.median(self.scene.uncertainty[one.lead.uses])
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
        return any(self._are_alike(surge, one) for one in strong)

    def _are_alike(self, one: Surge, other: Surge) -> bool:
        return alike(self.vocabulary[one.word], self.vocabulary[other.word])

    def _host(self, candidate: WideEvent, events: dict[int, WideEvent]) -> int:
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
            if self._are_twins(candidate, event):
                return number
        if not events:
            return -1
        tweets = _Sample(candidate.tweets[self.finder.independent[candidate.tweets]], self.scene, self.terms)

        @cache
        def others() -> _Sample:
            everyone = self.finder.tweets_in(candidate.window)
            return _Sample(everyone[~_are_in(everyone, candidate.tweets)], self.scene, self.terms)

        for number, event in events.items():
            if 2 * len(self._within_reach(tweets.rows, event)) >= len(tweets.rows) > 0:
                strength = self._association(candidate, tweets, others, event)
                if strength > best:
                    best, host = strength, number
        return host

    def _association(
        self, candidate: WideEvent, tweets: _Sample, others: Callable[[], _Sample], event: WideEvent
    ) -> float:
        """How much more a candidate's `tweets` have of an event than the `others` do; 0 for too little."""
        shared = _are_in(tweets.rows, event.tweets)
        if shared.mean() >= 0.5:
            return CLEAR_LLR**2 * (1 + shared.mean())
        # Two surges over one wide area for the same days are seldom two things, so a slight link will do.
        least_share, least_llr = (
            (0, LEAST_LLR / 2) if self._coincide(candidate, event) else (MINORITY, LEAST_LLR)
        )

        def ratio(cases: np.ndarray, controls: Callable[[], np.ndarray], lift: float) -> float:
            count = np.count_nonzero(cases)
            if count < max(least_share * len(cases), 2):
                return 0.0
            usual = controls()
            expected = len(cases) * (np.count_nonzero(usual) + 0.5) / (len(usual) + 1)
            return float(llr(count, expected)) if count >= lift * expected else 0.0

        first, last = np.searchsorted(event.tweets, [candidate.window.first, candidate.window.last + 1])
        authors, telling = distinct(self.scene.voice[event.tweets[first:last]]), self._companions(event)
        by_tweets = ratio(shared, lambda: _are_in(others().rows, event.tweets), 2)
        by_authors = ratio(_are_in(tweets.authors, authors), lambda: _are_in(others().author, authors), 2)
        by_companions = ratio(
            tweets.have_any(telling),
            lambda: others().have_any(telling)[~_are_in(others().rows, event.tweets)],
            LIFT,
        )
        if by_companions:
            own = np.setdiff1d(self._companions(candidate), [surge.word for surge in candidate.surges])
            # One word in common, such as "vs", is no link for a candidate that has many of its own.
            by_companions *= len(own) * MINORITY <= 1 or _are_in(own, telling).mean() >= MINORITY
        strength = max(by_tweets, by_authors, by_companions)
        return strength if strength >= least_llr else 0.0

    def _coincide(self, candidate: WideEvent, event: WideEvent) -> bool:
        (start, end), (opens, closes) = self._span(candidate.window), self._span(event.window)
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
            everyone = self.finder.tweets_in(event.window)
            inside = _are_in(everyone, event.tweets)
            members, rest = (_Sample(everyone[some], self.scene, self.terms) for some in (inside, ~inside))
            (words, users), used = count_runs(members.words), rest.words
            elsewhere = np.searchsorted(used, words, "right") - np.searchsorted(used, words)
            expected = (elsewhere + 0.5) * len(members.rows) / (len(rest.rows) + 1)
            event.companions = words[(users >= LIFT * expected) & (llr(users - 1, expected) >= LEAST_LLR)]
        return event.companions

    def _starts_anew(self, surge: Surge, event: WideEvent) -> bool:
        """Whether the word fell back between the event and the surge, as it does before an aftershock."""
        own, lead = self._span(surge.window), self._span(event.lead.window)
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
        authors = distinct(self.scene.voice[surge.uses])
        returning = np.count_nonzero(_are_in(authors, distinct(self.scene.voice[event.lead.uses])))
        shorter = min(np.ptp(self._span(one.window)) for one in (surge, event.lead))
        return bool(is_one_festival(night, shorter, returning, len(authors)))

    def _count(self, word: int, disc: Window, start: float, end: float) -> tuple[int, float]:
        """The uses of a word in a disc over some time, and the exposure there."""
        first, stop = np.searchsorted(self.scene.time, start), np.searchsorted(self.scene.time, end, "right")
        window, remarks = replace(disc, first=int(first), last=int(stop) - 1), self.finder.remarks
        exposure = end - start if remarks.is_keyword[word] else len(self.finder.tweets_in(window))
        return len(self.finder.inside(remarks.of(word), window)), max(exposure, 1)

    def _absorb(self, event: WideEvent, other: WideEvent) -> None:
        """Only a form of its own word, or one nearly as strong, carries an event on, and not once faded."""
        lead, window, tweets = other.lead, event.window, other.tweets
        is_same = self._are_alike(lead, event.lead)
        least = MINORITY if is_same or self._are_twins(other, event) else 0.5
        if event.core is None and lead.score >= event.lead.score * least:
            event.core = other.core
        rate, peak = (len(one.uses) / (np.ptp(self._span(one.window)) + 1) for one in (lead, event.lead))
        is_lively = LIFT**2 * rate >= peak or self.finder.remarks.is_keyword[lead.word]
        if is_lively and (is_same or lead.score >= event.lead.score / 2):
            event.window = replace(
                window, first=min(window.first, lead.window.first), last=max(window.last, lead.window.last)
            )
            if (
                lead.word == event.lead.word
                and other.core is not None
                and other.window.radius > window.radius
            ):
                event.window = replace(event.window, centre=other.window.centre, radius=other.window.radius)
            tweets = np.append(tweets, self.finder.inside(self.tweets_with[event.lead.word], event.window))
        elif lead.lift < LIFT**2:
            # An everyday word would bring in strangers, so it counts only from the event's own authors.
            author = self.scene.voice
            tweets = tweets[_are_in(author[tweets], distinct(author[event.tweets]))]
        event.surges += other.surges
        grown = distinct(np.append(event.tweets, self._within_reach(tweets, event)))
        if len(grown) > (1 + MINORITY) * len(event.tweets):
            event.companions = None
        event.tweets = grown

    def _within_reach(self, rows: np.ndarray, event: WideEvent) -> np.ndarray:
        """Talk of an event may come before and after it: for half its length, up to half a day."""
        start, end = self._span(event.window)
        return rows[
            np.abs(self.scene.time[rows] - (start + end) / 2) <= (end - start + min(end - start, DAY)) / 2
        ]

    def _span(self, window: Window) -> tuple[float, float]:
        return float(self.scene.time[window.first]), float(self.scene.time[window.last])


def _discs_meet(one: Window, other: Window) -> bool:
    return float(np.linalg.norm(one.centre - other.centre)) <= max(one.radius, other.radius)


def _are_in(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return ordered.take(ordered.searchsorted(values), mode="clip") == values if len(ordered) else values < 0
