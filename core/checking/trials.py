"""Many settings of one event finder on the same tweets, each scored against the tagged events."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ..durations import DAY, HOUR
from ..errors import TweetAtlasError
from ..events.finder import EventFinder
from ..events.settings import FindSettings, ScanSettings
from ..events.tweetscan import TextModel, TweetScan, TweetScanSettings
from ..progress import SILENT, Progress
from ..reports.measures import Truth, Verdicts, count_events
from ..tweets import Tweets
from .settings import FALSE_EVENT_WEIGHT, VARIED

# Days are cut at this hour of the sun's time, so that an evening stays whole in any part of the world.
_DAY_STARTS = 4 * HOUR
# Slowest to change first: a finder keeps only the latest value of each of its stages.
_RUN_ORDER = attrgetter("eps_space", "eps_time", "min_tweets", "eps_text", "user_diversity")


def finder_for(tweets: Tweets, settings: ScanSettings) -> Any:
    return TweetScan(tweets) if isinstance(settings, TweetScanSettings) else EventFinder(tweets)


def compares_text(tweets: Tweets, settings: ScanSettings) -> bool:
    """Whether the text difference can have any effect."""
    switched_off = isinstance(settings, TweetScanSettings) and settings.text_model is TextModel.NONE
    return tweets.text is not None and not switched_off


def varied_values(settings: ScanSettings) -> tuple[float, ...]:
    return tuple(getattr(settings, name) for name in VARIED)


class Tally(NamedTuple):
    """The sums that scores are made of. The last axis of each is the tagged days."""

    tagged_tweets: np.ndarray
    # Each tagged event's best F1 times its tweets.
    matched_tweets: np.ndarray
    events: np.ndarray
    confirmed: np.ndarray

    def on(self, days: np.ndarray) -> Tally:
        return Tally(*(part[..., days] for part in self))

    def of(self, trial: int | np.ndarray) -> Tally:
        """From trials x days, one trial, or one trial for each day."""
        return Tally(*(part[trial, np.arange(part.shape[1])] for part in self))

    def f_measure(self) -> np.ndarray:
        return self.matched_tweets.sum(-1) / self.tagged_tweets.sum(-1)

    def confirmed_share(self) -> np.ndarray:
        return self.confirmed.sum(-1) / np.maximum(self.events.sum(-1), 1)

    def score(self, false_event_weight: float) -> np.ndarray:
        """A product, so that tagging only a random part of the real events leaves the ranking as it is."""
        return self.f_measure() * self.confirmed_share() ** false_event_weight


class Scorer:
    """Tallies found events on the `days` that have a tagged event, which are counted from 1970.

    A found event is confirmed by its verdict if it has one, and otherwise by a tagged event that it matches.
    An event belongs to the day of its median tweet; a tagged one with no time or place, to the first day.
    """

    def __init__(self, tweets: Tweets, truth: Truth, verdicts: Verdicts | None = None) -> None:
        self._truth, self._verdicts = truth, verdicts
        time = np.full(len(tweets), np.nan) if tweets.time is None else tweets.time
        self._day_of_tweet = np.floor((time + tweets.lon / 360 * DAY - _DAY_STARTS) / DAY)
        day = event_centres(truth, self._day_of_tweet)
        known = np.isfinite(day)
        day = np.where(known, day, day[known].min() if known.any() else 0).astype(np.int64)
        self.days, self.day_of_tag = np.unique(day, return_inverse=True)

    def tally(self, event_id: np.ndarray, part_of: Mapping[int, int] | None = None) -> Tally:
        """`part_of` gives the wider event of each part, which is then scored with it where that fits."""
        event_id = self._truth.with_parts(event_id, part_of or {})
        truth, found = self._truth, event_id > 0
        ids, number = np.unique(event_id[found], return_inverse=True)
        day = _medians(number, self._day_of_tweet[found], len(ids))
        confirmed = np.isin(ids, truth.confirms(event_id))
        if self._verdicts is not None:
            judged, real = (np.isin(ids, some) for some in self._verdicts.judge(event_id))
            confirmed = np.where(judged, real, confirmed)
        counted = np.isin(day, self.days)
        day_of_event = np.searchsorted(self.days, day[counted])
        return Tally(
            np.bincount(self.day_of_tag, truth.sizes),
            np.bincount(self.day_of_tag, truth.sizes * truth.best_f1(event_id)),
            np.bincount(day_of_event, minlength=len(self.days)),
            np.bincount(day_of_event, confirmed[counted], len(self.days)),
        )


@dataclass(frozen=True)
class Trials:
    """For each of `settings`: a row of `tally`, and the `events` found on all days, tagged or not."""

    settings: list[ScanSettings]
    tally: Tally
    events: np.ndarray

    @property
    def f_measure(self) -> np.ndarray:
        return self.tally.f_measure()

    def table(self, false_event_weight: float = FALSE_EVENT_WEIGHT) -> dict[str, np.ndarray]:
        return {
            **{
                name: np.array(
                    [getattr(one, name) for one in self.settings], np.int64 if name == "min_tweets" else float
                )
                for name in VARIED
            },
            "f_measure": self.f_measure,
            "events": self.events,
            "confirmed": self.tally.confirmed.sum(-1).astype(np.int64),
            "confirmed_share": self.tally.confirmed_share(),
            "score": self.tally.score(false_event_weight),
        }


def run_trials(finder: Any, settings: Sequence[ScanSettings], scorer: Scorer, progress: Progress) -> Trials:
    """Each distinct setting is run once, in the order that reuses most. Only the first writes to the log."""
    tallies, events = {}, {}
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
        part_of = finder.part_of(trial, SILENT) if isinstance(trial, FindSettings) else {}
        tallies[trial], events[trial] = scorer.tally(event_id, part_of), count_events(event_id)
    shape = len(settings), len(Tally._fields), len(scorer.days)
    sums = np.array([tallies[trial] for trial in settings], float).reshape(shape)
    return Trials(
        list(settings), Tally(*sums.swapaxes(0, 1)), np.array([events[trial] for trial in settings], np.int64)
    )


def event_centres(truth: Truth, values: np.ndarray) -> np.ndarray:
    """The median of each tagged event's known values; NaN where it has none."""
    return _medians(truth.tag, values[truth.rows], len(truth.names))


def _medians(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    known = np.isfinite(values)
    group, values = group[known], values[known]
    sizes = np.bincount(group, minlength=groups)
    ordered = np.append(values[np.lexsort((values, group))], np.nan)
    return ordered[np.where(sizes > 0, np.cumsum(sizes) - (sizes + 1) // 2, -1)]
