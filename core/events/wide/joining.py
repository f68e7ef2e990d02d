"""Join surges into events, strongest first: each founds one, or is another word for one already found."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import are_in, distinct
from ...durations import DAY
from ...progress import Progress
from ...tallies import renumber, tally
from ...text.swearing import is_swearing
from ...text.term_matrix import TermMatrix
from ..cells import CellIndex
from ..model import FRINGE, LIFT, MINORITY
from ..pattern import PointPattern
from .keywords import find_keywords, with_word_in_all
from .kinship import Kinship, WideEvent
from .screening import find_remarks
from .surges import Surge, SurgeFinder
from .windows import Windows


def find_wide_events(
    pattern: PointPattern,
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
    remarks = find_remarks(pattern, terms, keywords, independent, progress.part(0, 0.2))
    finder = SurgeFinder(Windows(pattern, index, independent, eps_space), remarks)
    surges = finder.surges(progress.part(0.2, 0.8))
    joiner = _Joiner(finder, terms, vocabulary, surges)
    # A surge may belong to an event only by way of a weaker word, so those left over are asked again.
    events = [joiner.event_of(surge) for surge in surges]
    for turn in range(2):
        events = joiner.join(events, progress.part(0.8, 1).step(turn, 2))

    owner = np.full(len(pattern), -1)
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


def _can_name(word: str) -> bool:
    return word[0].isalnum() and not is_swearing(word)


class _Joiner:
    def __init__(
        self, finder: SurgeFinder, terms: TermMatrix, vocabulary: list[str], surges: list[Surge]
    ) -> None:
        self.finder, self.windows, self.pattern = finder, finder.windows, finder.pattern
        self.kinship = Kinship(finder, terms, vocabulary)
        words = sorted({surge.word for surge in surges})
        postings = terms.uses[:, words].tocsc()
        self.tweets_with = dict(zip(words, np.split(postings.indices, postings.indptr[1:-1]), strict=False))

    def event_of(self, surge: Surge) -> WideEvent:
        window = replace(surge.window, radius=FRINGE * surge.window.radius, last=surge.fades)
        return WideEvent(
            [surge], window, surge.core, self.windows.inside(self.tweets_with[surge.word], window)
        )

    def all_tweets(self, event: WideEvent) -> np.ndarray:
        """A word that is rare at other times is about the event throughout, not just in its best hours."""
        first, last = event.window.first, event.window.last
        telling = [
            surge
            for surge in event.surges
            if surge.lift >= LIFT**2 or self.kinship.are_alike(surge, event.lead)
        ]
        more = [
            self.windows.inside(self.tweets_with[surge.word], replace(surge.window, first=first, last=last))
            for surge in telling
        ]
        rows = distinct(np.concatenate([event.tweets, *more]))
        # Talk outlasts an event, but a stray use of a word before it would date it too early.
        start, end = self.windows.span(event.window)
        rows = rows[self.pattern.time[rows] >= start - (end - start) / LIFT**3]
        return rows[self.pattern.uncertainty[rows] <= event.radius]

    def join(self, candidates: list[WideEvent], progress: Progress) -> list[WideEvent]:
        events: list[WideEvent] = []
        spans = np.empty((len(candidates), 2))
        for done, candidate in enumerate(candidates):
            progress.report(done / len(candidates))
            start, end = self.windows.span(candidate.lead.window)
            near = np.flatnonzero(
                (spans[: len(events), 0] <= end + DAY) & (start - DAY <= spans[: len(events), 1])
            )
            parent, host = (
                -1,
                self.kinship.host(candidate, {number: events[number] for number in near.tolist()}),
            )
            while host >= 0 and self.kinship.is_part(candidate, events[host]):
                parts = {number: events[number] for number in near.tolist() if events[number].parent == host}
                parent, host = host, self.kinship.host(candidate, parts)
            if host < 0:
                holders = (
                    number for number in near.tolist() if self.kinship.holds(events[number], candidate)
                )
                candidate.parent, host = parent if parent >= 0 else next(holders, -1), len(events)
                events.append(candidate)
            else:
                self._absorb(events[host], candidate)
            spans[host] = self.windows.span(events[host].window)
        return events

    def _absorb(self, event: WideEvent, other: WideEvent) -> None:
        """Only a form of its own word, or one nearly as strong, carries an event on, and not once faded."""
        lead, window, tweets = other.lead, event.window, other.tweets
        is_same = self.kinship.are_alike(lead, event.lead)
        least = MINORITY if is_same or self.kinship.are_twins(other, event) else 0.5
        if event.core is None and lead.score >= event.lead.score * least:
            event.core = other.core
        rate, peak = (
            len(one.uses) / (np.ptp(self.windows.span(one.window)) + 1) for one in (lead, event.lead)
        )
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
            tweets = np.append(tweets, self.windows.inside(self.tweets_with[event.lead.word], event.window))
        elif lead.lift < LIFT**2:
            # An everyday word would bring in strangers, so it counts only from the event's own authors.
            author = self.pattern.author
            tweets = tweets[are_in(author[tweets], distinct(author[event.tweets]))]
        event.surges += other.surges
        grown = distinct(np.append(event.tweets, self.kinship.within_reach(tweets, event)))
        if len(grown) > (1 + MINORITY) * len(event.tweets):
            event.companions = None
        event.tweets = grown
