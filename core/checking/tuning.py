"""Search for the settings that match the tags best with few false events, and cross-validate over days."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..events.finder import FindSettings
from ..events.settings import ScanSettings
from ..progress import SILENT, Progress
from ..reports.measures import Truth, Verdicts, bootstrap_interval
from ..tweets import Tweets
from .settings import VARIED, SearchSettings, numbers_in
from .trials import Scorer, Tally, Trials, compares_text, finder_for, run_trials, varied_values

_SAME_SCORE = 1e-9
_LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Fold:
    """The trial `chosen` on the other days, and how it and the defaults do on this fold's days."""

    days: list[str]
    events: int
    tweets: int
    chosen: int
    f_measure: float
    default_f_measure: float
    score: float
    default_score: float


@dataclass(frozen=True)
class Tuning:
    """`best`, `start` and `default` are positions in `trials`.

    `held_out` tallies each day under the setting that was chosen without it. With one tagged day it is None,
    and there are no `folds`.
    """

    trials: Trials
    best: int
    start: int
    default: int
    folds: list[Fold]
    held_out: Tally | None
    false_event_weight: float

    @property
    def best_settings(self) -> ScanSettings:
        return self.trials.settings[self.best]

    @property
    def held_out_f(self) -> float:
        """The F-measure when each tagged event is scored with settings chosen without its day; else NaN."""
        return math.nan if self.held_out is None else float(self.held_out.f_measure())

    @property
    def default_f(self) -> float:
        return float(self.trials.f_measure[self.default])

    @property
    def best_f(self) -> float:
        """Optimistic, as the best was chosen on the same tags."""
        return float(self.trials.f_measure[self.best])

    @property
    def held_out_score(self) -> float:
        return math.nan if self.held_out is None else self._score(self.held_out)

    @property
    def default_score(self) -> float:
        return self._score(self.trials.tally.of(self.default))

    @cached_property
    def gain_interval(self) -> tuple[float, float] | None:
        """Of the held-out score over the defaults', by drawing the same days for both."""
        if (tuned := self.held_out) is None:
            return None
        default = self.trials.tally.of(self.default)
        return bootstrap_interval(
            lambda days: self._score(tuned.on(days)) - self._score(default.on(days)), len(tuned.events)
        )

    def verdict(self) -> str:
        if self.gain_interval is None:
            return (
                "The tagged events are all on one day, so nothing could be held out and the best score is "
                "optimistic. Tag events on more days."
            )
        scores = (
            f"{self.held_out_score:.3f} on held-out days, against {self.default_score:.3f} for the defaults"
        )
        if self.held_out_score < self.default_score + _LEAST_GAIN or self.gain_interval[0] < 0:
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
        columns = {**self.trials.table(self.false_event_weight), "folds_won": won, "note": note}
        order = np.lexsort((-columns["score"], number != self.best))
        return {name: column[order] for name, column in columns.items()}

    def _score(self, tally: Tally) -> float:
        return float(tally.score(self.false_event_weight))


def tune(
    tweets: Tweets,
    truth: Truth,
    start: ScanSettings | None = None,
    search: SearchSettings | None = None,
    progress: Progress = SILENT,
    verdicts: Verdicts | None = None,
) -> Tuning:
    """The type of `start` chooses the finder. A finder never sees the tags, so one run serves all folds."""
    start, search = start or FindSettings(), search or SearchSettings()
    default = _changed(start, dict(zip(VARIED, varied_values(type(start)()), strict=True)))
    grid = _grid(start, search, compares_text(tweets, start))
    settings = _sample(grid, list(dict.fromkeys([start, default])), search.max_trials)
    scorer, weight = Scorer(tweets, truth, verdicts), search.false_event_weight
    trials = run_trials(finder_for(tweets, start), settings, scorer, progress)
    # Where the user lists the values, the best is one of theirs; the start and defaults only compare.
    allowed = np.flatnonzero(
        [all(getattr(one, name) in values for name, values in grid.items()) for one in settings]
    )
    if not any(len(getattr(search, f"{name}_values")) for name in VARIED):
        allowed = np.arange(len(settings))

    def best_on(days: np.ndarray) -> int:
        scores = trials.tally.on(days).score(weight)[allowed]
        return int(allowed[np.argmax(scores >= scores.max() - _SAME_SCORE)])

    fold_count = min(search.folds, len(scorer.days))
    fold_of_day = np.arange(len(scorer.days)) % fold_count
    folds = []
    for number in range(fold_count if fold_count > 1 else 0):
        days = fold_of_day == number
        chosen, tally, tags = best_on(~days), trials.tally.on(days), days[scorer.day_of_tag]
        compared = [chosen, settings.index(default)]
        dates = np.datetime_as_string(scorer.days[days].astype("M8[D]")).tolist()
        scores = *tally.f_measure()[compared].tolist(), *tally.score(weight)[compared].tolist()
        folds.append(Fold(dates, int(tags.sum()), int(truth.sizes[tags].sum()), chosen, *scores))
    held_out = trials.tally.of(np.array([fold.chosen for fold in folds])[fold_of_day]) if folds else None
    best = best_on(np.arange(len(scorer.days)))
    return Tuning(trials, best, settings.index(start), settings.index(default), folds, held_out, weight)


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
