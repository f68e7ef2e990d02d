"""Many settings of one event finder on the same tweets, each scored against the tagged events."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from operator import attrgetter
from typing import Any

import numpy as np

from ..errors import TweetAtlasError
from ..events.finder import EventFinder, FindSettings
from ..events.settings import ScanSettings
from ..events.tweetscan import TextModel, TweetScan, TweetScanSettings
from ..progress import Progress
from ..reports.measures import Truth, count_events
from ..tweets import Tweets

VARIED = ("eps_space", "eps_time", "eps_text", "min_tweets", "user_diversity")

# Slowest to change first: a finder keeps only the latest value of each of its stages.
_RUN_ORDER = attrgetter("eps_space", "eps_time", "min_tweets", "eps_text", "user_diversity")


class Method(Enum):
    RECOMMENDED = "recommended"
    PUBLISHED = "as published"

    @property
    def settings(self) -> type[ScanSettings]:
        return FindSettings if self is Method.RECOMMENDED else TweetScanSettings

    @property
    def algorithm(self) -> str:
        return "findevents" if self is Method.RECOMMENDED else "tweetscan"


def finder_for(tweets: Tweets, settings: ScanSettings) -> Any:
    return TweetScan(tweets) if isinstance(settings, TweetScanSettings) else EventFinder(tweets)


def compares_text(tweets: Tweets, settings: ScanSettings) -> bool:
    """Whether the text difference can have any effect."""
    switched_off = isinstance(settings, TweetScanSettings) and settings.text_model is TextModel.NONE
    return tweets.text is not None and not switched_off


def varied_values(settings: ScanSettings) -> tuple[float, ...]:
    return tuple(getattr(settings, name) for name in VARIED)


@dataclass(frozen=True)
class Trials:
    """For each of `settings`: the best F1 of each tagged event, the F-measure, and the events found."""

    settings: list[ScanSettings]
    f1: np.ndarray
    f_measure: np.ndarray
    events: np.ndarray

    def table(self) -> dict[str, np.ndarray]:
        columns = {name: np.array([getattr(one, name) for one in self.settings]) for name in VARIED}
        return {
            **{
                name: column.astype(np.int64 if name == "min_tweets" else float)
                for name, column in columns.items()
            },
            "f_measure": self.f_measure,
            "events": self.events,
        }


def run_trials(finder: Any, settings: Sequence[ScanSettings], truth: Truth, progress: Progress) -> Trials:
    """Each distinct setting is run once, in the order that reuses most. Only the first writes to the log."""
    scores = {}
    ordered = sorted(dict.fromkeys(settings), key=_RUN_ORDER)
    for number, trial in enumerate(ordered):
        # The first run also builds what the others reuse, which may be a text model.
        step = progress.part(0.3, 1).step(number, len(ordered)).quiet()
        try:
            event_id = finder.event_ids(trial, step if number else progress.part(0, 0.3))
        except TweetAtlasError as error:
            raise TweetAtlasError(
                f"{error} (While trying {trial.eps_space:g} m and {trial.eps_time:g} s.)"
                if number
                else str(error)
            ) from None
        scores[trial] = truth.best_f1(event_id), count_events(event_id)
    f1 = np.array([scores[trial][0] for trial in settings]).reshape(len(settings), len(truth.names))
    events = np.array([scores[trial][1] for trial in settings], np.int64)
    return Trials(list(settings), f1, np.average(f1, axis=1, weights=truth.sizes), events)


def event_centres(truth: Truth, values: np.ndarray) -> np.ndarray:
    """The median of each tagged event's known values; NaN where it has none."""
    tagged = values[truth.rows]
    known = np.isfinite(tagged)
    tag, tagged = truth.tag[known], tagged[known]
    sizes = np.bincount(tag, minlength=len(truth.names))
    ordered = np.append(tagged[np.lexsort((tagged, tag))], np.nan)
    return ordered[np.where(sizes > 0, np.cumsum(sizes) - (sizes + 1) // 2, -1)]
