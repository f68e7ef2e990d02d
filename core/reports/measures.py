"""How well found events match tagged ones: F-measure, purity, BCubed and event precision.

Found events are given as one id for each tweet, 0 for none. Noise is not a cluster, and a found event
counts whole, with its untagged tweets. One that holds no tagged tweet is not judged, since it may be
a real event that nobody tagged.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import is_first, unique_pairs
from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..tweets import as_texts, number_names

NOT_EVENT = "not_event"
MOST_TAGGED_EVENTS = 20_000

_RESAMPLES = 1_000


@dataclass(frozen=True)
class Match:
    """A tagged event and the found event with the best F1 for it, whose `event_id` is 0 if there is none."""

    name: str
    tweets: int
    event_id: int
    found_tweets: int
    shared: int
    pieces: int
    in_noise: int

    @property
    def precision(self) -> float:
        return self.shared / max(self.found_tweets, 1)

    @property
    def recall(self) -> float:
        return self.shared / self.tweets

    @property
    def f1(self) -> float:
        return 2 * self.shared / (self.tweets + self.found_tweets)


@dataclass(frozen=True)
class Evaluation:
    """`events` counts the found events, and `events_judged` those that hold a tagged tweet.

    `f_measure` weighs each tagged event by its share of the tagged tweets. `f_measure_of_all` weighs it by
    its share of all tweets, as equation 8 of the Tweet-SCAN paper is worded.
    """

    f_measure: float
    purity: float
    inverse_purity: float
    bcubed_precision: float
    bcubed_recall: float
    events: int
    events_judged: int
    matches: list[Match]
    f_measure_of_all: float

    @property
    def bcubed_f(self) -> float:
        return _harmonic_mean(self.bcubed_precision, self.bcubed_recall)


@dataclass(frozen=True)
class _Overlaps:
    """One entry for each tagged and found event that share tweets; each tagged event's best comes first."""

    tag: np.ndarray
    event_id: np.ndarray
    shared: np.ndarray
    found_tweets: np.ndarray
    f1: np.ndarray

    def commonest_tags(self) -> np.ndarray:
        """For each found event, the entry of the tagged event that it shares most tweets with."""
        order = np.lexsort((-self.shared, self.event_id))
        return order[is_first(self.event_id[order])]


class Truth:
    """The tagged event of each tweet, by name; None, NaN and blank text mean untagged.

    `names` are sorted, with their `sizes`. `rows` are the tagged tweets, `tag` their positions in `names`.

    >>> Truth(["gig", "gig", "gig", "", "fire"]).f_measure([1, 1, 0, 1, 0])
    0.5
    """

    def __init__(self, tags: Sequence[Any] | np.ndarray, progress: Progress = SILENT) -> None:
        codes, spellings = number_names(as_texts(tags), progress)
        check_event_count(len(spellings))
        # Spellings that differ only in case are one event, named by the first of them in order.
        named = {name.casefold(): name for name in sorted(map(str.strip, spellings), reverse=True) if name}
        self.names = sorted(named.values())
        if not self.names:
            raise TweetAtlasError(
                "No tweet is tagged with an event. Fill the truth field with an event's name for its "
                "tweets, and leave it empty for the rest."
            )
        position = {name.casefold(): number for number, name in enumerate(self.names)}
        codes = np.array([position.get(name.strip().casefold(), -1) for name in [*spellings, ""]])[codes]
        self.count = len(codes)
        self.rows = np.flatnonzero(codes >= 0)
        self.tag = codes[self.rows]
        self.sizes = np.bincount(self.tag)

    def best_f1(self, event_id: Sequence[int] | np.ndarray) -> np.ndarray:
        """For each of `names`, its best F1 over the found events."""
        overlaps, best = self._overlaps(np.asarray(event_id)), np.zeros(len(self.names))
        np.maximum.at(best, overlaps.tag, overlaps.f1)
        return best

    def f_measure(self, event_id: Sequence[int] | np.ndarray) -> float:
        """The best F1 of each tagged event, averaged with its size as weight."""
        return float(np.average(self.best_f1(event_id), weights=self.sizes))

    def evaluate(self, event_id: Sequence[int] | np.ndarray) -> Evaluation:
        event_id = np.asarray(event_id)
        overlaps = self._overlaps(event_id)
        shared, found_tweets = overlaps.shared, overlaps.found_tweets
        commonest_tag, largest_piece = overlaps.commonest_tags(), self._largest_pieces(overlaps)
        return Evaluation(
            f_measure=self.f_measure(event_id),
            purity=float(shared[commonest_tag].sum() / max(found_tweets[commonest_tag].sum(), 1)),
            inverse_purity=float(largest_piece.sum() / len(self.rows)),
            bcubed_precision=float((shared**2 / found_tweets).sum() / max(shared.sum(), 1)),
            bcubed_recall=float((shared**2 / self.sizes[overlaps.tag]).sum() / len(self.rows)),
            events=count_events(event_id),
            events_judged=len(commonest_tag),
            matches=self._matches(overlaps),
            f_measure_of_all=self.f_measure(event_id) * len(self.rows) / self.count,
        )

    def intervals(self, event_id: Sequence[int] | np.ndarray) -> dict[str, tuple[float, float] | None]:
        """95% bootstrap intervals of `Evaluation`'s headline measures, by their names there.

        Whole events are drawn, since the tweets of one stand or fall together: found events for purity, and
        tagged ones for the rest.
        """
        event_id = np.asarray(event_id)
        overlaps, sizes = self._overlaps(event_id), self.sizes
        tag, shared, count = overlaps.tag, overlaps.shared, len(sizes)
        # Each tagged event's part in the sums of the measures.
        f1, largest_piece = self.best_f1(event_id), self._largest_pieces(overlaps)
        clustered, precise, recalled = (
            np.bincount(tag, part, count)
            for part in (shared, shared**2 / overlaps.found_tweets, shared**2 / sizes[tag])
        )
        commonest = overlaps.commonest_tags()
        pure, found_tweets = shared[commonest], overlaps.found_tweets[commonest]

        def bcubed_f(rows: np.ndarray) -> float:
            precision = precise[rows].sum() / max(clustered[rows].sum(), 1)
            return _harmonic_mean(precision, recalled[rows].sum() / sizes[rows].sum())

        return {
            "f_measure": bootstrap_interval(lambda rows: np.average(f1[rows], weights=sizes[rows]), count),
            "purity": bootstrap_interval(lambda rows: pure[rows].sum() / found_tweets[rows].sum(), len(pure)),
            "inverse_purity": bootstrap_interval(
                lambda rows: largest_piece[rows].sum() / sizes[rows].sum(), count
            ),
            "bcubed_f": bootstrap_interval(bcubed_f, count),
        }

    def confirms(self, event_id: np.ndarray) -> np.ndarray:
        """The found events of which half is one tagged event, or that hold half of one, by their ids."""
        overlaps = self._overlaps(event_id)
        smaller = np.minimum(overlaps.found_tweets, self.sizes[overlaps.tag])
        return np.unique(overlaps.event_id[2 * overlaps.shared >= smaller])

    def with_parts(self, event_id: np.ndarray, part_of: Mapping[int, int]) -> np.ndarray:
        """The ids to score, given each tweet's narrowest event and the wider event of each part.

        A wide event takes the tweets of its parts where that whole is the best match of a tagged event. A
        part that is the best match of another stays itself, so tags of either scale can be met.

        >>> Truth(["storm"] * 4 + ["gig"] * 2).with_parts(np.array([1, 1, 2, 2, 3, 3]), {2: 1, 3: 1}).tolist()
        [1, 1, 1, 1, 3, 3]
        """
        chains = [_widening(part, part_of) for part in sorted(part_of)]
        if not chains:
            return event_id
        # Events at one depth share no tweet, so each depth is one clustering. The narrowest wins a tie.
        levels = [
            {chain[0]: chain[-depth] for chain in chains if len(chain) > depth}
            for depth in range(max(map(len, chains)), 0, -1)
        ]
        best_f1, best_id = np.zeros(len(self.names)), np.zeros(len(self.names), np.int64)
        for wider in levels:
            overlaps = self._overlaps(_renumbered(event_id, wider))
            gains = is_first(overlaps.tag) & (overlaps.f1 > best_f1[overlaps.tag])
            best_f1[overlaps.tag[gains]] = overlaps.f1[gains]
            best_id[overlaps.tag[gains]] = overlaps.event_id[gains]
        matched, joined = set(best_id.tolist()), set(best_id[best_f1 > self.best_f1(event_id)].tolist())
        owners = {chain[0]: next((event for event in chain if event in matched), 0) for chain in chains}
        return _renumbered(event_id, {part: owner for part, owner in owners.items() if owner in joined})

    def _largest_pieces(self, overlaps: _Overlaps) -> np.ndarray:
        largest = np.zeros(len(self.names), np.int64)
        np.maximum.at(largest, overlaps.tag, overlaps.shared)
        return largest

    def _overlaps(self, event_id: np.ndarray) -> _Overlaps:
        if len(event_id) != self.count:
            raise TweetAtlasError(f"There are {len(event_id):,} event ids for {self.count:,} tweets.")
        ids, sizes = np.unique(event_id[event_id > 0], return_counts=True)
        found = event_id[self.rows] > 0
        number = np.searchsorted(ids, event_id[self.rows[found]])
        tag, number, pair = unique_pairs(self.tag[found], number)
        shared = np.bincount(pair).astype(np.int64)
        f1 = 2 * shared / (self.sizes[tag] + sizes[number])
        order = np.lexsort((number, -f1, tag))
        return _Overlaps(*(column[order] for column in (tag, ids[number], shared, sizes[number], f1)))

    def _matches(self, overlaps: _Overlaps) -> list[Match]:
        """Largest tagged event first."""
        count, first = len(self.names), is_first(overlaps.tag)
        best = np.zeros((3, count), np.int64)
        best[:, overlaps.tag[first]] = (
            overlaps.event_id[first],
            overlaps.found_tweets[first],
            overlaps.shared[first],
        )
        pieces = np.bincount(overlaps.tag, minlength=count)
        in_noise = self.sizes - np.bincount(overlaps.tag, overlaps.shared, count).astype(np.int64)
        numbers = np.vstack([self.sizes, best, pieces, in_noise]).T.tolist()
        matches = [Match(name, *row) for name, row in zip(self.names, numbers, strict=True)]
        return sorted(matches, key=lambda match: -match.tweets)


def _widening(event: int, part_of: Mapping[int, int]) -> list[int]:
    """An event and those that hold it, the widest last."""
    chain = [event]
    while (whole := part_of.get(chain[-1])) and whole not in chain:
        chain.append(whole)
    return chain


def _renumbered(event_id: np.ndarray, new_id: Mapping[int, int]) -> np.ndarray:
    ids, number = np.unique(event_id, return_inverse=True)
    return np.array([new_id.get(old, old) for old in ids.tolist()], np.int64)[number]


def _harmonic_mean(first: float, second: float) -> float:
    return 2 * first * second / (first + second) if first + second else 0.0


def check_event_count(count: int) -> None:
    if count > MOST_TAGGED_EVENTS:
        raise TweetAtlasError(
            f"The tags name {count:,} events; the limit is {MOST_TAGGED_EVENTS:,}. Check that the "
            "truth field holds the name of an event, not something of each tweet."
        )


def bootstrap_interval(statistic: Callable[[np.ndarray], float], count: int) -> tuple[float, float] | None:
    """The 95% percentile interval of `statistic(rows)`, over seeded draws of `count` units with replacement.

    There is none for a single unit.

    >>> bootstrap_interval(lambda rows: np.array([0, 1, 1, 1])[rows].mean(), 4)
    (0.25, 1.0)
    """
    if count < 2:
        return None
    generator = np.random.default_rng(0)
    values = [statistic(generator.integers(count, size=count)) for _ in range(_RESAMPLES)]
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return low, high


def count_events(event_id: np.ndarray) -> int:
    return int(is_first(np.sort(event_id[event_id > 0])).sum())


@dataclass(frozen=True)
class EventPrecision:
    real: int
    judged: int

    @property
    def share(self) -> float:
        """NaN where no event could be judged."""
        return self.real / self.judged if self.judged else float("nan")

    @property
    def interval(self) -> tuple[float, float] | None:
        return bootstrap_interval(lambda rows: float(np.mean(rows < self.real)), self.judged)


class Verdicts:
    """Each tweet's verdict: "not_event", any other word for a tweet of a real event, or none."""

    def __init__(self, verdicts: Sequence[Any] | np.ndarray) -> None:
        codes, spellings = number_names(as_texts(verdicts))
        words = ["_".join(spelling.casefold().replace("-", " ").split()) for spelling in [*spellings, ""]]
        self.given = np.array([word != "" for word in words])[codes]
        self.against = np.array([word == NOT_EVENT for word in words])[codes]

    def judge(self, event_id: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the events with a verdict on at least half of their tweets, and of the real ones."""
        if len(event_id) != len(self.given):
            raise TweetAtlasError(f"There are {len(self.given):,} verdicts for {len(event_id):,} tweets.")
        found = event_id > 0
        ids, number, sizes = np.unique(event_id[found], return_inverse=True, return_counts=True)
        given, against = (np.bincount(number, marks[found]) for marks in (self.given, self.against))
        judged = 2 * given >= sizes
        return ids[judged], ids[judged & (2 * against < given)]

    def precision(self, event_id: np.ndarray) -> EventPrecision:
        judged, real = self.judge(event_id)
        return EventPrecision(len(real), len(judged))


def event_precision(
    verdicts: Sequence[Any] | np.ndarray, event_id: Sequence[int] | np.ndarray
) -> EventPrecision:
    """Of the found events in which at least half of the tweets have a verdict, those that are real.

    An event is real when more than half of its verdicts are anything but "not_event".

    >>> event_precision(["sport", "", "not_event", "not_event", ""], [1, 1, 2, 2, 3])
    EventPrecision(real=1, judged=2)
    """
    return Verdicts(verdicts).precision(np.asarray(event_id))
