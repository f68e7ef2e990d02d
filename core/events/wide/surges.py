"""Fit a disc and a stretch of time to each seed, and score its word there against the baseline."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import are_in, distinct, even_steps
from ...durations import DAY, HOUR, MINUTE
from ...progress import Progress
from ..baseline import DAYS, days_to_compare, on_ordinary_days, solar_time, without_busy_days
from ..model import (
    CLEAR_LLR,
    GAP,
    LEAST_LLR,
    LIFT,
    MINORITY,
    SCALE_RADII,
    TOWN_RADIUS,
    llr,
)
from .keywords import is_level
from .runs import best_run, tail_length
from .screening import SHORTEST_RUN, Remarks, screen
from .windows import HORIZON, RUNG, Window, Windows

_CENTRES = 5


@dataclass(frozen=True)
class Surge:
    """A word's `uses` in the `window` where it stands out most. It dies down by row `fades`.

    `core` is the part of the window's disc where it is strongest, or None if it is as strong everywhere.
    `spread` is the radius that holds most of the uses there.
    """

    word: int
    window: Window
    fades: int
    core: Window | None
    spread: float
    uses: np.ndarray
    score: float
    lift: float


class SurgeFinder:
    """Finds each word's surges, apart from any other word."""

    def __init__(self, windows: Windows, remarks: Remarks) -> None:
        self.windows, self.pattern, self.remarks = windows, windows.pattern, remarks
        # By word: the uses outside its surges so far, which show what is usual.
        self.ordinary: dict[int, np.ndarray] = {}
        self._surges: defaultdict[int, list[Surge]] = defaultdict(list)

    def surges(self, progress: Progress) -> list[Surge]:
        """Strongest first."""
        found = self._of_remarks(self.remarks, progress.part(0, 0.8))
        # A great surge raises its word's rate so far that it hides a small one, until it is taken out.
        masked = {
            word: uses for word, uses in self.ordinary.items() if 2 * len(uses) < len(self.remarks.of(word))
        }
        if masked:
            found += self._of_remarks(self.remarks.only(masked), progress.part(0.8, 1))
        return sorted(found, key=lambda surge: -surge.score)

    def _of_remarks(self, remarks: Remarks, progress: Progress) -> list[Surge]:
        seeds = screen(
            remarks, self.windows.index, self.pattern, self.windows.independent, progress.part(0, 0.5)
        )
        found, untried = [], {word: remarks.of(word) for word in distinct(seeds.word).tolist()}
        columns = (seeds.word, seeds.level, seeds.first, seeds.middle, seeds.last, seeds.rate)
        for number, (word, level, first, middle, last, rate) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        ):
            uses = untried[word]
            low, at, high = uses.searchsorted((first, middle, last + 1)).tolist()
            if at == len(uses) or uses[at] != middle or high - low < SHORTEST_RUN:
                continue
            progress.report(0.5 + number / len(seeds.word) / 2)
            cell = self.windows.index.grid(level).cell
            tried = uses[low:high][cell[uses[low:high]] == cell[first]]
            if surge := self._fit(word, tried, rate):
                if not self._is_change_in_collecting(surge):
                    found.append(surge)
                    self._surges[word].append(surge)
                    self.ordinary[word] = _without(self.ordinary[word], surge.uses)
                tried = distinct(np.concatenate((surge.uses, [middle])))
            untried[word] = _without(uses, tried)
        return found

    def _fit(self, word: int, seed: np.ndarray, rate: float) -> Surge | None:
        """`seed` is some uses of the word, and `rate` a first guess at its usual rate."""
        uses = self.ordinary.setdefault(word, self.remarks.of(word))
        centres = self.pattern.points[seed[even_steps(len(seed), _CENTRES)]]
        centres[0] = np.sort(self.pattern.points[seed], axis=0)[len(seed) // 2]
        # What one venue holds is left to the gatherings.
        if LIFT * np.count_nonzero(
            self.windows.distance(seed, centres[0]) > GAP * self.windows.radii[0]
        ) <= len(seed):
            return None
        window = Window(centres[0], np.inf, int(seed[0]), int(seed[-1]))
        period = self._best_period(word, uses, self._best_discs(word, uses, window, centres, rate)[0], rate)
        if period is None:
            return None
        first, last, fades = period
        window, core = self._best_discs(word, uses, replace(window, first=first, last=last), centres, rate)
        score, lift = self.score(word, uses, window)
        if score < CLEAR_LLR:
            return None
        if core is None:
            core = self.windows.ragged_core(self.windows.inside(uses, window), window)
        spread = (
            np.quantile(self.windows.distance(self.windows.inside(uses, core), core.centre), 1 - MINORITY)
            if core
            else np.inf
        )
        return Surge(word, window, fades, core, float(spread), self.windows.inside(uses, window), score, lift)

    def _is_change_in_collecting(self, surge: Surge) -> bool:
        word, window, uses = surge.word, surge.window, self.ordinary[surge.word]
        time, area = self.pattern.time, surge.core or window
        if self.remarks.is_keyword[word]:
            during = (uses >= window.first) & (uses <= window.last)
            near = self.windows.distance(uses, area.centre) <= np.median(
                self.windows.distance(uses[during], area.centre)
            )
            is_local = near[during].mean() >= LIFT * (near[~during].sum() + 0.5) / ((~during).sum() + 1)
            return not is_local and is_level(time[uses[during]], time[uses[~during]])
        # Where collection began late, a wide disc can mistake a place's name for news.
        if area.radius < window.radius and self.score(word, uses, area)[0] < LEAST_LLR:
            return True
        start, end = time[window.first], time[window.last]
        if end - start < DAY or min(start - time[0], time[-1] - end) > DAY / 2:
            return False
        inner = replace(
            area, radius=float(np.median(self.windows.distance(self.windows.inside(uses, area), area.centre)))
        )
        inside, always = (
            len(self.windows.tweets_in(inner)),
            len(self.windows.tweets_in(self.windows.with_control_days(inner))),
        )
        other_time = min(start - time[0], HORIZON) + min(time[-1] - end, HORIZON)
        filled_up = inside * other_time > LIFT**2 * (always - inside) * (end - start)
        return bool(filled_up and 2 * len(self.windows.inside(uses, inner)) < inside)

    def _ordinary_tweets(self, word: int, window: Window) -> np.ndarray:
        """The tweets of a window's disc on its control days, but for those in the word's other surges."""
        tweets = self.windows.tweets_in(self.windows.with_control_days(window))
        for surge in self._surges[word]:
            if surge.window.last < window.first or surge.window.first > window.last:
                tweets = _without(tweets, self.windows.inside(tweets, surge.window))
        return tweets

    def exposure(self, word: int, tweets: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """A clock read at some rows: seconds for a keyword, and for any other word the count of `tweets`."""
        if self.remarks.is_keyword[word]:
            return self.pattern.time[np.minimum(rows, len(self.pattern) - 1)]
        return np.searchsorted(tweets, rows).astype(float)

    def _best_discs(
        self, word: int, uses: np.ndarray, window: Window, centres: np.ndarray, rate: float
    ) -> tuple[Window, Window | None]:
        """Where the word stands above its usual rate, and where above its rate elsewhere at the same time."""
        time = self.pattern.time
        during = (uses >= window.first) & (uses <= window.last)
        # Both arrays are centres x radii.
        observed = self.windows.count_in_discs(uses[during], centres)
        if self.remarks.is_keyword[word]:
            duration = time[window.last] - time[window.first] + MINUTE
            others = self.windows.count_in_discs(uses[~during], centres)
            expected = (others + 0.5) * duration / max(time[-1] - time[0] - duration, duration)
        else:
            tweets = self.windows.tweets_in(replace(window, radius=np.inf))
            expected = rate * np.maximum(self.windows.count_in_discs(tweets, centres), observed)
        allowed = self.windows.radii >= np.median(self.pattern.uncertainty[uses[during]])

        # Empty land costs nothing, so a disc could leap it to take in another town's affair.
        leap = round(np.log(LIFT) / np.log(RUNG))
        further = np.append(observed[:, leap:], np.repeat(observed[:, -1:], leap, 1), 1)
        at_void = (
            allowed
            & (self.windows.radii >= TOWN_RADIUS)
            & (further - observed <= observed * 0.05)
            & (observed >= MINORITY * observed[0, -1])
        )
        before_void = np.cumsum(at_void, axis=1) - at_void == 0

        def best(ratio: np.ndarray) -> tuple[int, int]:
            return divmod(int(np.where(allowed & before_void, ratio, -1).argmax()), len(self.windows.radii))

        def disc(at: tuple[int, int]) -> Window:
            return replace(window, centre=centres[at[0]], radius=float(self.windows.radii[at[1]]))

        reach = best(llr(observed, expected))
        room = np.maximum(expected[0, -1] - expected, 1e-9) / np.maximum(expected, 1e-9)
        as_elsewhere = (observed[0, -1] - observed) / room
        eligible = (observed >= LIFT * as_elsewhere) & (2 * observed >= observed[reach])
        contrast = llr(observed, as_elsewhere, room) * eligible
        core = best(contrast)
        if contrast[core] >= CLEAR_LLR and not self.remarks.is_keyword[word]:
            wider = self.windows.radii[reach[1]] > self.windows.radii[core[1]]
            return disc(reach if wider else core), disc(core)
        # A collection by keyword shows nothing of the places that are silent, so its tweets are the extent.
        if self.remarks.is_keyword[word]:
            return disc(reach), disc(reach)
        return replace(window, centre=centres[reach[0]], radius=float(self.windows.radii[-1])), None

    def _best_period(
        self, word: int, uses: np.ndarray, window: Window, guess: float
    ) -> tuple[int, int, int] | None:
        """The run of uses with the highest ratio that overlaps the window's and has no lull in it.

        Returns the rows of its first and last use, and of the last use in the tail that follows.
        `guess` serves as the usual rate where the disc has too few tweets at other times to show one.
        """
        around = self.windows.with_control_days(window)
        uses = self.windows.inside(uses, around)
        first, end = np.searchsorted(uses, [window.first, window.last + 1]).tolist()
        last, time = end - 1, self.pattern.time
        if last <= first:
            return None
        eve = np.searchsorted(time, time[window.first] - DAY)
        days = np.append(
            np.searchsorted(time, np.arange(time[around.first], time[around.last], DAY)), around.last
        )
        clock = self.exposure(word, self._ordinary_tweets(word, window), np.concatenate([uses, [eve], days]))
        clock, at_eve, at_days = clock[: len(uses)], clock[len(uses)], clock[len(uses) + 1 :]
        opens, closes = at_days[[0, -1]]
        own = clock[last] - clock[first] + 1
        sides = np.array([clock[first] - opens, closes - clock[last]])
        counts, exposure = self._controls(word, np.array([first, len(uses) - end]), sides, own)
        rate = float(((counts + 0.5) / exposure).min())
        # The days around a long event's peak are part of it, so the quiet ones set the level.
        quiet, controls = without_busy_days(
            np.diff(np.searchsorted(uses, days))[None], np.diff(at_days)[None]
        )
        if sides.sum() < LIFT * own:
            rate = min(rate, guess)
        rate = min(rate, float(quiet[0] + 0.5 / max(controls[0], 1)))
        on_the_eve = (first - np.searchsorted(uses, eve) + 0.5) / max(clock[first] - at_eve, 1)

        # A new word has a usual rate of nothing, against which its surge would never end.
        # In volume, every night would be a lull.
        night = DAY / 2 * self.remarks.is_keyword[word]
        faded = (last - first) / own / LIFT**4
        first, last = best_run(clock, first, last, max(rate, faded), night)
        next_day = np.searchsorted(time[uses], time[uses[last]] + DAY)
        fades = last + tail_length(clock[last:next_day], max(min(rate, on_the_eve), faded / LIFT))
        return (int(uses[first]), int(uses[last]), int(uses[fades])) if last > first else None

    def score(self, word: int, uses: np.ndarray, window: Window) -> tuple[float, float]:
        """The ratio and the lift of the `uses` of a word, or of several. Below `LIFT` the ratio is 0.

        The rate expected is the higher of the disc's at other times, and at these hours on other days.
        """
        time, around = self.pattern.time, self.windows.with_control_days(window)
        everyone, uses = self._ordinary_tweets(word, window), self.windows.inside(uses, around)
        cases = uses[(uses >= window.first) & (uses <= window.last)]
        authors = len(distinct(self.pattern.author[cases]))
        if not authors:
            return 0.0, 1.0
        start, end = time[[window.first]], time[[window.last]] + 1
        # Tweets with a date and no clock time all lie on one second.
        if start % HOUR == 0 and 2 * np.count_nonzero(time[cases] == start) > len(cases):
            end = np.maximum(end, start + DAY)
        shift = days_to_compare(start, end)[0]
        # The window on each of `DAYS`, then all the time before it and after it.
        first = np.append(np.searchsorted(time, start + shift), [around.first, window.last + 1])
        last = np.append(np.searchsorted(time, end + shift), [window.first, around.last + 1])
        first, last = np.clip([first, last], around.first, around.last + 1)
        counts = np.searchsorted(uses, last) - np.searchsorted(uses, first)
        exposure = self.exposure(word, everyone, last) - self.exposure(word, everyone, first)
        if self.remarks.is_keyword[word]:
            recorded = (start + shift >= time[around.first]) & (start + shift <= time[around.last])
            exposure[:-2] = np.maximum(end - start, MINUTE) * recorded
        elif 2 * len(cases) > exposure[0] and exposure[-2:].sum() < LIFT * exposure[0]:
            # The word brings most of the tweets to an empty place, so the whole collection is its clock.
            exposure = np.diff(self.windows.independent_rows.searchsorted([first, last]), axis=0)[0].astype(
                float
            )
        exposure /= max(exposure[0], 1)

        local_time = solar_time((start + end) / 2 + shift, self.pattern.lon[cases[len(cases) // 2]])
        days = slice(1, -2)
        at_these_hours = on_ordinary_days(counts[None, days], exposure[None, days], local_time[None])[0][0]
        # A city's team may play two Sundays running. What a whole region says on both is the day's name.
        weekly = shift[1:] % (7 * DAY) == 0
        if window.radius > SCALE_RADII[2] and end - start < 2 * DAY:
            at_these_hours = max(
                at_these_hours, counts[days][weekly].sum() / max(exposure[days][weekly].sum(), MINORITY)
            )
        if self.remarks.is_keyword[word]:
            at_these_hours = max(at_these_hours, counts[:-2][np.abs(DAYS) == 1].min())
            if not exposure[days].any():
                # With no other day to show the daily rhythm, only a leap is news.
                just_before = np.searchsorted(time[uses], [start[0] - HOUR, start[0]]) @ [-1, 1]
                recorded_for = np.clip(start[0] - time[0], 1, HOUR)
                at_these_hours = LIFT * (just_before + 0.5) * (end - start)[0] / recorded_for
        at_other_times, controls = self._controls(word, counts[-2:], exposure[-2:], 1)
        expected = np.maximum(at_other_times / controls, at_these_hours)
        ratio = llr(len(cases) - 1, expected, controls) * (len(cases) >= LIFT * expected)
        # Volume wanders more than a share does, and every tweet is a case of it.
        ratio /= 1 + self.remarks.is_keyword[word]
        # An author who keeps on about it for days is still one author.
        return float(ratio.max()) * authors / len(cases), len(cases) / max(float(expected.min()), 1e-9)

    def _controls(
        self, word: int, counts: np.ndarray, exposure: np.ndarray, own: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """From the times before and after a window: both together, and before alone if long enough.

        Talk of a disaster outlasts it, which says nothing of what is usual. Volume that stays up is a
        change in collecting, so a keyword is always held to both.
        """
        ways = 1 + (exposure[0] >= own and not self.remarks.is_keyword[word])
        return np.array([counts.sum(), counts[0]])[:ways], np.maximum([exposure.sum(), exposure[0]], 1e-9)[
            :ways
        ]


def _without(rows: np.ndarray, some: np.ndarray) -> np.ndarray:
    """Sorted rows without some of them."""
    return np.delete(rows, rows.searchsorted(some[are_in(some, rows)]))
