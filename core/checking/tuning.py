"""Search for the settings with the best F-measure, and check by cross-validation whether they carry over."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..durations import DAY, HOUR
from ..events.finder import FindSettings
from ..events.settings import ScanSettings
from ..progress import SILENT, Progress
from ..reports.measures import Truth
from ..settings import Settings, setting
from ..tweets import Tweets
from .trials import VARIED, Trials, compares_text, event_centres, finder_for, run_trials, varied_values
from .value_lists import numbers_in

# Days are cut at this hour of the sun's time, so that an evening stays whole in any part of the world.
_DAY_STARTS = 4 * HOUR
_SAME_SCORE = 1e-9


def _values(label: str, automatic: str) -> Any:
    return setting("", label, f"Numbers, separated by commas. Left empty: {automatic}.")


@dataclass(frozen=True)
class SearchSettings(Settings):
    eps_space_values: str | Sequence[float] = _values(
        "Distances to try (m)", "the start, its half and double"
    )
    eps_time_values: str | Sequence[float] = _values("Times to try (s)", "the start, its half and double")
    eps_text_values: str | Sequence[float] = _values(
        "Text differences to try", "the start, 0.1 less and more, and 1"
    )
    min_tweets_values: str | Sequence[float] = _values(
        "Fewest tweets to try", "the start, its half and double"
    )
    user_diversity_values: str | Sequence[float] = _values(
        "Author diversities to try", "the start, 0 and 0.5"
    )
    max_trials: int = setting(
        100,
        "Most settings to try",
        "Where the values make more combinations, a seeded sample of them is tried.",
        minimum=2,
        maximum=2_000,
    )
    folds: int = setting(
        5, "Folds", "The tagged days are dealt into this many groups.", minimum=2, maximum=366, advanced=True
    )


@dataclass(frozen=True)
class Fold:
    """The trial `chosen` on the other days, and how it and the defaults score on this fold's days."""

    days: list[str]
    events: int
    tweets: int
    chosen: int
    f_measure: float
    default_f_measure: float


@dataclass(frozen=True)
class Tuning:
    """`best`, `start` and `default` are positions in `trials`. There are no `folds` with one tagged day."""

    trials: Trials
    best: int
    start: int
    default: int
    folds: list[Fold]

    @property
    def best_settings(self) -> ScanSettings:
        return self.trials.settings[self.best]

    @property
    def held_out_f(self) -> float:
        """The F-measure when each tagged event is scored with settings chosen without its day; else NaN."""
        if not self.folds:
            return math.nan
        return float(np.average([f.f_measure for f in self.folds], weights=[f.tweets for f in self.folds]))

    @property
    def default_f(self) -> float:
        return float(self.trials.f_measure[self.default])

    @property
    def best_f(self) -> float:
        """Optimistic, as the best was chosen on the same tags."""
        return float(self.trials.f_measure[self.best])

    def verdict(self) -> str:
        if not self.folds:
            return (
                "The tagged events are all on one day, so nothing could be held out and the best score is "
                "optimistic. Tag events on more days."
            )
        scores = f"{self.held_out_f:.3f} on held-out days, against {self.default_f:.3f} for the defaults"
        if self.held_out_f < self.default_f + 0.01:
            return f"Tuning scores {scores}: no clear gain, so the defaults are the safer choice."
        return f"Tuning scores {scores}."

    def table(self) -> dict[str, np.ndarray]:
        """The trials, best first."""
        number = np.arange(len(self.trials.settings))
        note = np.full(len(number), "", object)
        for position, word in ((self.best, "best"), (self.default, "defaults"), (self.start, "start")):
            if word != "start" or self.start != self.default:
                note[position] = f"{note[position]}, {word}".lstrip(", ")
        won = np.bincount([fold.chosen for fold in self.folds], minlength=len(number))
        order = np.lexsort((-self.trials.f_measure, number != self.best))
        columns = {**self.trials.table(), "folds_won": won, "note": note}
        return {name: column[order] for name, column in columns.items()}


def tune(
    tweets: Tweets,
    truth: Truth,
    start: ScanSettings | None = None,
    search: SearchSettings | None = None,
    progress: Progress = SILENT,
) -> Tuning:
    """The type of `start` chooses the finder. A finder never sees the tags, so one run serves all folds."""
    start, search = start or FindSettings(), search or SearchSettings()
    default = _changed(start, dict(zip(VARIED, varied_values(type(start)()), strict=True)))
    grid = _grid(start, search, compares_text(tweets, start))
    settings = _sample(grid, list(dict.fromkeys([start, default])), search.max_trials)
    trials = run_trials(finder_for(tweets, start), settings, truth, progress)
    # Where the user lists the values, the best is one of theirs; the start and defaults only compare.
    allowed = np.flatnonzero(
        [all(getattr(one, name) in values for name, values in grid.items()) for one in settings]
    )
    if not any(len(getattr(search, f"{name}_values")) for name in VARIED):
        allowed = np.arange(len(settings))

    def best_on(events: np.ndarray) -> int:
        scores = _score(trials, truth, events)[allowed]
        return int(allowed[np.argmax(scores >= scores.max() - _SAME_SCORE)])

    folds = []
    for days, held_out in _folds(_tagged_days(tweets, truth), search.folds):
        chosen, scores = best_on(~held_out), _score(trials, truth, held_out).tolist()
        counts = int(held_out.sum()), int(truth.sizes[held_out].sum())
        folds.append(Fold(days, *counts, chosen, scores[chosen], scores[settings.index(default)]))
    best = best_on(np.ones(len(truth.names), bool))
    return Tuning(trials, best, settings.index(start), settings.index(default), folds)


def _grid(start: ScanSettings, search: SearchSettings, with_text: bool) -> dict[str, list[float]]:
    text = start.eps_text
    automatic: dict[str, list[float]] = {
        "eps_space": [start.eps_space * factor for factor in (0.5, 1, 2)],
        "eps_time": [start.eps_time * factor for factor in (0.5, 1, 2)],
        "eps_text": [round(text - 0.1, 6), text, round(text + 0.1, 6), 1.0] if with_text else [text],
        "min_tweets": [max(start.min_tweets // 2, 2), start.min_tweets, start.min_tweets * 2],
        "user_diversity": [0.0, 0.5, start.user_diversity],
    }
    grid = {}
    for name, default, about in start.described():
        if name in VARIED:
            given = numbers_in(getattr(search, f"{name}_values"), f"{name.upper()}_VALUES")
            values = given or np.clip(automatic[name], about.minimum, about.maximum).tolist()
            grid[name] = sorted({math.ceil(value) if isinstance(default, int) else value for value in values})
            for value in grid[name]:
                # Refuses a value out of range before any work is done.
                _changed(start, {name: value})
    return grid


def _sample(grid: dict[str, list[float]], always: list[ScanSettings], most: int) -> list[ScanSettings]:
    """Those that change least from the first of `always` come first, and so win ties."""
    start, shape = always[0], [len(values) for values in grid.values()]
    count = math.prod(shape)
    drawn = np.random.default_rng(start.seed).choice(count, min(count, most), replace=False)
    settings = list(always)
    for cell in zip(*np.unravel_index(drawn, shape), strict=True):
        settings.append(_changed(start, {name: grid[name][at] for name, at in zip(grid, cell, strict=True)}))
    # Even under the smallest limit, one of the grid's own is tried.
    settings = list(dict.fromkeys(settings))[: max(most, len(always) + 1)]
    return sorted(
        settings,
        key=lambda one: (np.not_equal(varied_values(one), varied_values(start)).sum(), varied_values(one)),
    )


def _changed(start: ScanSettings, values: dict[str, Any]) -> ScanSettings:
    return replace(start, **values)


def _score(trials: Trials, truth: Truth, events: np.ndarray) -> np.ndarray:
    return np.average(trials.f1[:, events], axis=1, weights=truth.sizes[events])


def _tagged_days(tweets: Tweets, truth: Truth) -> np.ndarray:
    """The day of each tagged event, counted from 1970. One with no time or place joins the first day."""
    time = np.full(len(tweets), np.nan) if tweets.time is None else tweets.time
    days = np.floor(event_centres(truth, time + tweets.lon / 360 * DAY - _DAY_STARTS) / DAY)
    known = np.isfinite(days)
    return np.where(known, days, days[known].min() if known.any() else 0).astype(np.int64)


def _folds(day: np.ndarray, most: int) -> list[tuple[list[str], np.ndarray]]:
    """The dates of each fold, and which tagged events are on them."""
    days = np.unique(day)
    count = min(most, len(days))
    dealt = [days[fold::count] for fold in range(count)] if count > 1 else []
    return [(np.datetime_as_string(some.astype("M8[D]")).tolist(), np.isin(day, some)) for some in dealt]
