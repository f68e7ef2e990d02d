"""Groups of tweets as an export may show them: text masked, positions in cells, quotes within a budget."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..arrays import even_steps
from ..durations import MINUTE
from ..phrasing import counted, shortened
from ..progress import Progress
from ..reports.palette import ACCENT_COLOUR, event_colour
from ..text.summary import NO_TOPIC
from .clock import Clock
from .fragments import Fragments
from .groups import Findings, Group, commonest
from .masking import STAND_INS, Mask, make_mask, plain, region_name
from .plane import Cells, Plane, degrees, finest_cells, publishable_middle, snap

MOST_ENTRIES = 1_000
MOST_QUOTES = 6_000
_QUOTES_OF_EVENT = 200
_LONGEST_TEXT, _LONGEST_LABEL = 400, 80
_KEYWORDS = 12


@dataclass(frozen=True)
class Quote:
    text: str
    time: float
    author: str
    evidence: str
    topic: str
    category: str


@dataclass(frozen=True)
class Entry:
    """A numbered event, region or phrase. `position` is the centre of a publishable cell, or NaN."""

    number: int
    label: str
    keywords: tuple[str, ...]
    themes: tuple[str, ...]
    when: str
    size: str
    colour: str
    tweets: int
    start: float
    end: float
    position: np.ndarray
    cells: Cells
    times: np.ndarray
    quotes: tuple[Quote, ...]


@dataclass(frozen=True)
class Subject:
    """`noun` is "event", "region" or "phrase". `entries` are the top of `total`; `rows` are their tweets."""

    noun: str
    entries: list[Entry]
    total: int
    rows: np.ndarray


@dataclass(frozen=True)
class EntryWriter:
    findings: Findings
    plane: Plane
    points: np.ndarray
    author: np.ndarray | None
    clock: Clock
    with_years: bool
    name_authors: bool
    progress: Progress

    def subject(self, noun: str, groups: list[Group], total: int) -> Subject:
        rows = np.concatenate([np.empty(0, int), *(group.rows for group in groups)])
        groups = groups[:MOST_ENTRIES]
        each = _share_out([len(group.rows) for group in groups], MOST_QUOTES)
        quoted = [
            self._typical(group, min(each, _QUOTES_OF_EVENT)) if noun == "event" else group.rows[:each]
            for group in groups
        ]
        texts: list[str] = []
        fragments = []
        for group, picks in zip(groups, quoted, strict=True):
            self.progress.check()
            terms = [group.label, *group.keywords[:_KEYWORDS], *self._themes(group)]
            terms += chain.from_iterable(self._notes(row) for row in picks.tolist())
            fragments.append(Fragments(terms, [group.example, *self._texts(group.rows)]))
            texts += [*terms, group.example, *self._texts(picks), *fragments[-1].texts()]
        mask = make_mask(self.findings.tweets, texts, self.progress, self.name_authors)
        entries = [
            self._entry(noun, group, picks, mask, doubtful.screen(mask))
            for group, picks, doubtful in zip(groups, quoted, fragments, strict=True)
        ]
        return Subject(noun, entries, total, rows)

    def _entry(self, noun: str, group: Group, quoted: np.ndarray, mask: Mask, screen: Mask) -> Entry:
        """`mask` is for tweets, and `screen` for the terms that were drawn from them."""
        self.progress.check()
        size = counted(group.tweets, "tweet")
        time = self.findings.tweets.time
        quotes = tuple(self._quote(row, mask, screen) for row in quoted.tolist())
        if not quotes and group.example:
            quotes = (Quote(shortened(mask(group.example), _LONGEST_TEXT), np.nan, "", "", "", ""),)
        label = ", ".join(_terms(group.label.split(", "), region_name if noun == "region" else screen))
        points, author = self._points(group)
        return Entry(
            number=group.number,
            label=shortened(label, _LONGEST_LABEL) or f"{noun.capitalize()} {group.number}",
            keywords=_terms(group.keywords[:_KEYWORDS], screen),
            themes=_terms(self._themes(group), screen),
            when=self.clock.period(group.start, group.end, self.with_years),
            size=f"{size} by {counted(group.authors, 'author')}" if group.authors else size,
            colour=event_colour(group.number) if noun == "event" else ACCENT_COLOUR,
            tweets=group.tweets,
            start=group.start,
            end=group.end,
            position=publishable_middle(points, author),
            cells=finest_cells(points, author),
            times=np.empty(0) if time is None else time[group.rows],
            quotes=quotes,
        )

    def _points(self, group: Group) -> tuple[np.ndarray, np.ndarray | None]:
        """Where its tweets are and who wrote them; without tweets, the middle of its footprint."""
        rows = group.rows[np.isfinite(self.points[group.rows, 0])]
        if len(rows):
            return self.points[rows], None if self.author is None else self.author[rows]
        points = snap(self.plane.project(*degrees(group.direction[None]).T))
        return points[np.isfinite(points[:, 0])], None

    def _quote(self, row: int, mask: Mask, screen: Mask) -> Quote:
        tweets = self.findings.tweets
        return Quote(
            "" if tweets.text is None else shortened(mask(tweets.text[row]), _LONGEST_TEXT),
            np.nan if tweets.time is None else tweets.time[row] // MINUTE * MINUTE,
            shortened(plain(tweets.user[row]), _LONGEST_LABEL)
            if self.name_authors and tweets.user is not None
            else "",
            *(shortened(screen(note), _LONGEST_LABEL) for note in self._notes(row)),
        )

    def _texts(self, rows: np.ndarray) -> list[str]:
        text = self.findings.tweets.text
        return [] if text is None else text[rows].tolist()

    def _notes(self, row: int) -> list[str]:
        """A tweet's evidence, topic and category."""
        findings = self.findings
        evidence = None if findings.local is None else findings.local.evidence
        return [
            "" if column is None else column[row] for column in (evidence, findings.topic, findings.category)
        ]

    def _themes(self, group: Group) -> list[str]:
        """Its three commonest categories, or else its commonest topic."""
        for column, most in ((self.findings.category, 3), (self.findings.topic, 1)):
            if column is not None and (themes := commonest(sorted(column[group.rows]))):
                return [theme for theme in themes if theme != NO_TOPIC][:most]
        return []

    def _typical(self, group: Group, most: int) -> np.ndarray:
        """The example, then different texts spread over the event's time, whatever the order of the rows."""
        tweets = self.findings.tweets
        if tweets.text is None:
            return group.rows[:0]
        times = np.zeros(len(group.rows)) if tweets.time is None else np.nan_to_num(tweets.time[group.rows])
        first: dict[str, int] = {}
        for _, text, row in sorted(
            zip(times.tolist(), tweets.text[group.rows], group.rows.tolist(), strict=True)
        ):
            first.setdefault(text, row)
        first.pop("", None)
        example = [first.pop(group.example)] if group.example in first else []
        others = list(first.values())
        picks = even_steps(len(others), most - len(example))
        return np.array([*example, *(others[pick] for pick in picks)], int)


def _terms(terms: Sequence[str], mask: Mask) -> tuple[str, ...]:
    """Masked, and without those of which nothing is left."""
    masked = (shortened(mask(term), _LONGEST_LABEL) for term in terms)
    return tuple(dict.fromkeys(term for term in masked if set(term.split()) - STAND_INS))


def _share_out(sizes: list[int], budget: int) -> int:
    """The most that each may take, so that together they keep to the budget."""
    caps = np.arange(1, budget + 1)
    return int(caps[np.minimum(caps[:, None], np.array(sizes, int)).sum(axis=1) <= budget].max())
