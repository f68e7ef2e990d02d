"""Join surges into events, strongest first: each founds one, or is another word for one already found."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from ...arrays import distinct, ranges
from ...durations import DAY
from ...progress import Progress
from ...tallies import renumber, tally
from ...text.term_matrix import TermMatrix
from ..cells import CellIndex
from ..model import CLEAR_LLR, LEAST_LLR, LIFT, MINORITY, SCALE_RADII, llr
from ..scene import Scene
from .screening import find_remarks
from .surges import Surge, SurgeFinder, Window

# Words that start with this many letters in common are forms of one word.
_STEM = 5


@dataclass
class WideEvent:
    """Its `surges` are strongest first, and `window` is the first one's, carried on by its later phases.

    `tweets` are the sorted rows that it claims, and `score` is for all its words together.
    `name` is its strongest word that is no mention or emoji.
    `parent` numbers the wider event that it is part of, or is -1.
    """

    surges: list[Surge]
    window: Window
    tweets: np.ndarray
    parent: int = -1
    score: float = 0.0
    name: int = -1
    companions: np.ndarray | None = field(default=None, repr=False)

    @property
    def lead(self) -> Surge:
        return self.surges[0]

    @property
    def radius(self) -> float:
        return np.inf if self.lead.core is None else self.lead.core.radius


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
    remarks = find_remarks(scene, terms, independent, progress.part(0, 0.2))
    finder = SurgeFinder(scene, index, remarks, independent, eps_space)
    surges = finder.surges(progress.part(0.2, 0.8))
    joiner = _Joiner(finder, terms, vocabulary, surges)
    # A surge may belong to an event only by way of a weaker word, so those left over are asked again.
    events = [joiner.event_of(surge) for surge in surges]
    for turn in range(2):
        events = joiner.join(events, progress.part(0.8, 1).step(turn, 2))

    owner = np.full(len(scene), -1)
    for number, event in enumerate(events):
        rows = event.tweets[scene.uncertainty[event.tweets] <= event.radius]
        # A part takes its tweets from the whole, and an aftershock from the quake's long tail.
        same_word = [other for other in range(number) if events[other].lead.word == event.lead.word]
        owner[rows[np.isin(owner[rows], (-1, event.parent, *same_word))]] = number
        lead, words = event.lead, [surge.word for surge in event.surges]
        event.name = next((word for word in words if vocabulary[word][0].isalnum()), lead.word)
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
    """Whether two words are forms of one, as "flood", "flooded" and "detroitflood" are."""
    short, long = sorted((first, second), key=len)
    return first == second or (len(short) >= _STEM - 1 and (short in long or short[:_STEM] == long[:_STEM]))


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
        return WideEvent([surge], window, self.finder.inside(self.tweets_with[surge.word], window))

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
                candidate.parent, host = parent, len(events)
                events.append(candidate)
            else:
                self._absorb(events[host], candidate)
            spans[host] = self._span(events[host].window)
        return events

    def _is_part(self, candidate: WideEvent, whole: WideEvent) -> bool:
        """Far narrower, and strong in its own words: a flood in the rain, not a town's name in a storm."""
        part, lead = candidate.lead, whole.lead
        if part.core is None or (
            lead.core is not None and alike(self.vocabulary[part.word], self.vocabulary[lead.word])
        ):
            return False
        return LIFT * part.spread < lead.spread and part.score >= MINORITY * lead.score

    def _host(self, candidate: WideEvent, events: dict[int, WideEvent]) -> int:
        """The event with the same word, or else the one whose tweets, authors or companions it shares."""
        lead, best, host = candidate.lead, 0.0, -1
        events = {
            number: event
            for number, event in events.items()
            if _discs_meet(event.window, lead.core or lead.window)
        }
        spelling = self.vocabulary[lead.word]
        same = [
            number for number, event in events.items() if alike(spelling, self.vocabulary[event.lead.word])
        ]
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
        rows = candidate.tweets[self.finder.independent[candidate.tweets]]
        events = {
            number: event
            for number, event in events.items()
            if 2 * len(self._within_reach(rows, event)) >= len(rows)
        }
        if events:
            others = self.finder.tweets_in(candidate.window)
            others = _sample(others[~_are_in(others, rows)])
            for number, event in events.items():
                if (strength := self._association(candidate, _sample(rows), others, event)) > best:
                    best, host = strength, number
        return host

    def _association(
        self, candidate: WideEvent, rows: np.ndarray, others: np.ndarray, event: WideEvent
    ) -> float:
        """How much more a candidate's `rows` have of an event than the `others` do; 0 for too little."""
        shared, shared_by_others = _are_in(rows, event.tweets), _are_in(others, event.tweets)
        if shared.mean() >= 0.5:
            return CLEAR_LLR**2 * (1 + shared.mean())
        author = self.scene.voice
        authors = distinct(author[self.finder.inside(event.tweets, candidate.window)])
        strangers, telling = others[~shared_by_others], self._companions(event)
        traits = (
            (shared, shared_by_others, 2),
            (_are_in(distinct(author[rows]), authors), _are_in(author[others], authors), 2),
            (self._have_any(rows, telling), self._have_any(strangers, telling), LIFT),
        )
        # Two surges over one wide area for the same days are seldom two things, so a slight link will do.
        least = 0 if self._coincide(candidate, event) else MINORITY
        strength = 0.0
        for cases, controls, lift in traits:
            expected = len(cases) * (controls.sum() + 0.5) / (len(controls) + 1)
            if cases.sum() >= max(least * len(cases), lift * expected):
                strength = max(strength, float(llr(cases.sum(), expected)))
        return strength if strength >= (LEAST_LLR if least else LEAST_LLR / 2) else 0.0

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
            members, rest = _sample(everyone[inside]), _sample(everyone[~inside])
            words, users = np.unique(_words_of(self.terms.uses, members)[0], return_counts=True)
            used = np.sort(_words_of(self.terms.uses, rest)[0])
            elsewhere = np.searchsorted(used, words, "right") - np.searchsorted(used, words)
            expected = (elsewhere + 0.5) * len(members) / (len(rest) + 1)
            event.companions = words[(users >= LIFT * expected) & (llr(users - 1, expected) >= LEAST_LLR)]
        return event.companions

    def _have_any(self, rows: np.ndarray, words: np.ndarray) -> np.ndarray:
        used, tweet = _words_of(self.terms.uses, rows)
        return np.bincount(tweet[_are_in(used, words)], minlength=len(rows)) > 0

    def _starts_anew(self, surge: Surge, event: WideEvent) -> bool:
        """Whether a surge stands out from the time between it and the event, as an aftershock does."""
        finder, window, time = self.finder, surge.window, self.scene.time
        first, last = min(event.lead.window.last, window.last), max(event.lead.window.first, window.first)
        if first >= last:
            return False
        stretches = [(first, last)]
        everyone = finder.tweets_in(
            replace(window, first=min(first, window.first), last=max(last, window.last))
        )
        if finder.remarks.is_keyword[surge.word] and last == window.first:
            # Volume falls every night, so both the hours and the whole day before must be quieter.
            start, end = self._span(window)
            stretches = [
                (int(np.searchsorted(time, start - back)), last) for back in (LIFT * (end - start), DAY)
            ]
        for first, last in stretches:
            clock = finder.exposure(surge.word, everyone, np.array([first, last, window.first, window.last]))
            controls = max(clock[1] - clock[0], 1) / max(clock[3] - clock[2], 1)
            between = replace(window, first=first + 1, last=last - 1)
            expected = len(finder.inside(finder.remarks.of(surge.word), between)) / controls
            if len(surge.uses) < LIFT * expected or llr(len(surge.uses), expected, controls) < CLEAR_LLR:
                return False
        return True

    def _absorb(self, event: WideEvent, other: WideEvent) -> None:
        """Only a word nearly as strong, or its own word, can carry an event on."""
        lead, window, tweets = other.lead, event.window, other.tweets
        if lead.word == event.lead.word or lead.score >= event.lead.score / 2:
            event.window = replace(
                window, first=min(window.first, lead.window.first), last=max(window.last, lead.window.last)
            )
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
    return np.searchsorted(ordered, values, "right") > np.searchsorted(ordered, values)


def _sample(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // 2000 + 1]


def _words_of(uses: sparse.csr_matrix, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words of some tweets end to end, and for each its tweet's place among `rows`."""
    lengths = uses.indptr[rows + 1] - uses.indptr[rows]
    return uses.indices[ranges(uses.indptr[rows], lengths)], np.repeat(np.arange(len(rows)), lengths)
