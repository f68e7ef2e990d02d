"""The paper's studies of what each parameter does, on the user's own tagged tweets."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import even_steps
from ..errors import TweetAtlasError
from ..events.finder import FindSettings
from ..events.pattern import PointPattern
from ..events.settings import ScanSettings
from ..progress import SILENT, Progress
from ..reports.measures import Truth, Verdicts
from ..tweets import Tweets
from .settings import Study
from .trials import Scorer, compares_text, event_centres, finder_for, run_trials

PAIR_KINDS = ("within A", "within B", "between")

_TEXT_STEPS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0)
_DIVERSITY_STEPS = tuple(step / 10 for step in range(11))
_TWEETS_OF_EACH_EVENT = 300
_BINS = 20


@dataclass(frozen=True)
class PairDistances:
    """The text distances of pairs of tweets, for each of `PAIR_KINDS`."""

    names: tuple[str, str]
    distances: tuple[np.ndarray, ...]

    def table(self) -> dict[str, np.ndarray]:
        """A histogram of each kind."""
        edges, kinds = np.linspace(0, 1, _BINS + 1), len(PAIR_KINDS)
        counts = [np.histogram(np.clip(some, 0, 1), edges)[0] for some in self.distances]
        return {
            "pairs_of": np.repeat(np.array(PAIR_KINDS, object), _BINS),
            "events": np.repeat(np.array([*self.names, " / ".join(self.names)], object), _BINS),
            "distance_from": np.tile(edges[:-1].round(6), kinds),
            "distance_to": np.tile(edges[1:].round(6), kinds),
            "pairs": np.concatenate(counts),
        }


@dataclass(frozen=True)
class Studies:
    """`trials` is a table with a row for each study and setting."""

    trials: dict[str, np.ndarray]
    pair: PairDistances | None


def study(
    tweets: Tweets,
    truth: Truth,
    start: ScanSettings | None = None,
    which: Collection[Study] = tuple(Study),
    events: tuple[str, str] = ("", ""),
    progress: Progress = SILENT,
    verdicts: Verdicts | None = None,
) -> Studies:
    """Vary `start`, whose type chooses the finder. An unnamed one of `events` is the nearest to the other."""
    start = start or FindSettings()
    chosen = [_position(truth, name) for name in events if name.strip()]
    if len(set(chosen)) < len(chosen):
        raise TweetAtlasError("EVENT_A and EVENT_B are the same event. Name two, or leave one empty.")
    with_text = compares_text(tweets, start)
    which = _possible(which, tweets, with_text, len(truth.names), progress)
    plan = [(kind, one) for kind in Study if kind in which for one in _settings(kind, start, with_text)]
    finder = finder_for(tweets, start)
    share = 0.95 if plan else 0
    trials = run_trials(
        finder, [one for _, one in plan], Scorer(tweets, truth, verdicts), progress.part(0, share)
    )
    pair = None
    if Study.PAIR in which:
        pair = _pair_distances(finder, start, truth, chosen, progress.part(share, 1).quiet())
    return Studies({"study": np.array([kind.value for kind, _ in plan], object), **trials.table()}, pair)


def _possible(
    which: Collection[Study], tweets: Tweets, with_text: bool, events: int, progress: Progress
) -> set[Study]:
    reasons = {}
    if tweets.user is None:
        reasons[Study.DIVERSITY] = "there is no author field"
    if events < 2:
        reasons[Study.PAIR] = "only one event is tagged"
    if not with_text:
        reasons |= dict.fromkeys((Study.TEXT, Study.PAIR), "there is no text field, or no text model")
    notes = [f"The study of {kind.value} was skipped: {reasons[kind]}." for kind in which if kind in reasons]
    if not set(which) - set(reasons):
        raise TweetAtlasError(" ".join([*notes, "Choose a study to run in STUDIES."]))
    for note in notes:
        progress.warn(note)
    return set(which) - set(reasons)


def _settings(kind: Study, start: ScanSettings, with_text: bool) -> list[ScanSettings]:
    texts = sorted({*_TEXT_STEPS, start.eps_text}) if with_text else [start.eps_text]
    if kind is Study.TEXT:
        return [replace(start, eps_text=text) for text in texts]
    if kind is Study.DIVERSITY:
        return [
            replace(start, user_diversity=level)
            for level in sorted({*_DIVERSITY_STEPS, start.user_diversity})
        ]
    if kind is Study.GRID:
        # From the paper's defaults these are its four: 250 and 500 m, by 1,800 and 3,600 s.
        return [
            replace(start, eps_space=metres, eps_time=seconds, eps_text=text)
            for metres in (start.eps_space, 2 * start.eps_space)
            for seconds in (start.eps_time / 2, start.eps_time)
            for text in texts
        ]
    return []


def _position(truth: Truth, name: str) -> int:
    known = [other.casefold() for other in truth.names]
    if name.strip().casefold() not in known:
        some = ", ".join(truth.names[:12]) + (", …" if len(known) > 12 else "")
        raise TweetAtlasError(f'No tweet is tagged "{name}". Set EVENT_A and EVENT_B from: {some}')
    return known.index(name.strip().casefold())


def _pair_distances(
    finder: Any, settings: ScanSettings, truth: Truth, chosen: list[int], progress: Progress
) -> PairDistances:
    pattern = finder.pattern(settings, progress.part(0, 0.1))
    if len(chosen) < 2:
        chosen = _nearest_pair(pattern, settings, truth, chosen)
    tag = np.full(truth.count, -1)
    tag[truth.rows] = truth.tag
    members = [pattern.rows[tag[pattern.rows] == event] for event in chosen]
    a, b = (rows[even_steps(len(rows), _TWEETS_OF_EACH_EVENT)] for rows in members)
    pairs = [rows[np.array(np.triu_indices(len(rows), 1))] for rows in (a, b)]
    pairs.append(np.array([np.repeat(a, len(b)), np.tile(b, len(a))]))
    distances = finder.text_distances(settings, *np.hstack(pairs), progress.part(0.1, 1))
    parts = np.split(distances, np.cumsum([some.shape[1] for some in pairs[:-1]]))
    names = truth.names[chosen[0]], truth.names[chosen[1]]
    return PairDistances(names, tuple(part[np.isfinite(part)] for part in parts))


def _nearest_pair(
    pattern: PointPattern, settings: ScanSettings, truth: Truth, chosen: list[int]
) -> list[int]:
    """The two tagged events that text most needs to tell apart."""
    axes = [*(pattern.points.T / settings.eps_space), pattern.time / settings.eps_time]
    centres = np.array([event_centres(truth, pattern.spread(axis, np.nan)) for axis in axes]).T  # type: ignore[arg-type]
    placed = np.flatnonzero(np.isfinite(centres).all(axis=1))
    if len(placed) < 2 or not np.isin(chosen, placed).all():
        raise TweetAtlasError(
            "The study of two events needs two whose tweets have a position and a time. Name others in "
            "EVENT_A and EVENT_B, or leave that study out."
        )
    firsts = np.array(chosen) if chosen else placed
    apart, near = cKDTree(centres[placed]).query(centres[firsts], 2, p=np.inf)
    best = apart[:, 1].argmin()
    return [int(firsts[best]), next(int(other) for other in placed[near[best]] if other != firsts[best])]
