"""The one statistic of `find_events`, its p-value, and the constants of its model.

A candidate is a place, a stretch of time and perhaps a word. Its authors are the cases; the same place at
other times gives the controls. Under the null, both are Poisson with one rate for each unit of exposure.
"""

from __future__ import annotations

import numpy as np

from ..durations import DAY, HOUR

# --- What stands out ---
# Real rates wander by a factor of two for no reason that a reader would call an event.
LIFT = 3.0
# A difference worth acting on inside one candidate: chance gives it once in about 200 tries.
LEAST_LLR = 4.0
# A difference that decides between candidates: where a surge lies, or whether it is a new one.
CLEAR_LLR = 10.0
# Two people who share a word or a spot are a coincidence or a couple.
SEED_AUTHORS = 3
# A wide event, or a landmark, needs this many times MIN_AUTHORS: it has more room and time to find them in.
WIDE_AUTHORS = 2
# The least share of a group that can speak for it.
MINORITY = 0.25
# Imagined observations that keep an estimate from a handful of tweets near its neutral value.
PRIOR = 2.0
# Each tweet starts about this many independent candidates. Set on simulated collections without events.
TESTS_PER_TWEET = 1.0

# --- What is usual ---
# The days to compare with: a week either way, and the same weekday once more.
NEAR_DAYS = 7
CONTROL_DAYS = (-14, *range(-NEAR_DAYS, 0), *range(1, NEAR_DAYS + 1), 14)
# A landmark is busy even on this share of quietest days. A stadium is not, however full its week.
QUIET_SHARE = 1 / 3
# A place with more authors than this at those hours, on an ordinary day, is a landmark.
LANDMARK_AUTHORS = 1.5

# --- A venue, in units of EPS_SPACE and EPS_TIME ---
# How far one crowd's tweets lie apart, and how long its people stay, until its members say otherwise.
SPOT, STAY = 0.2, 0.5
# How far a second entrance or an interval can part one event.
GAP, PAUSE = 2.0, 3.0
# In a larger crowd so many words get a chance that a burst's bar rises with the crowd's logarithm.
SMALL_CROWD = 30
# How many nearby groups a visit can join, and how often a fit is improved. More of either changes little.
NEAREST, ROUNDS = 4, 3

# --- Wider scales ---
# The share of a festival's people who are back on its next day. Far fewer of a match's are.
RETURNING = 0.15
# An author who repeats a word within this time is still making the same remark.
SESSION = 4 * HOUR
# The largest radius in metres of a venue, a district, a city and a region.
SCALE_RADII = (750.0, 3_000.0, 30_000.0, 1_500_000.0)
# Talk thins out past the disc that fits it best. Up to this many radii, it is no second event.
FRINGE = 1.5
# How far a town reaches, where nothing says otherwise.
TOWN_RADIUS = 10_000.0


def llr(
    observed: np.ndarray | float, expected: np.ndarray | float, controls: np.ndarray | float = np.inf
) -> np.ndarray:
    """Kulldorff's Poisson log-likelihood ratio: about -ln of the chance of so many. 0 without an excess.

    `controls` is the exposure that `expected` was estimated from, as a multiple of the candidate's own.
    With none there is no evidence, and with infinitely many `expected` is known exactly.

    >>> float(llr(8, 0, controls=1).round(3))  # All 8 fell in one half: 8 ln 2.
    5.545
    """
    expected, controls = np.maximum(expected, 1e-12), np.clip(controls, 1e-12, 1e9)
    observed = np.maximum(observed, expected)
    pooled = expected + (observed - expected) / (1 + controls)
    in_controls = expected * controls * np.log1p((observed - expected) / (1 + controls) / expected)
    return np.maximum(observed * np.log(observed / pooled) - in_controls, 0)


def p_value(score: np.ndarray | float, tweets: int) -> np.ndarray:
    """The chance that `tweets` tweets without any event give a score as high somewhere.

    Under the null, candidates that pass a score are rare and nearly independent, so their number is Poisson.
    """
    return -np.expm1(-TESTS_PER_TWEET * tweets * np.exp(-np.asarray(score, float)))


def is_one_festival(
    night: np.ndarray | float, day: np.ndarray | float, returning: np.ndarray | int, authors: np.ndarray | int
) -> np.ndarray:
    """Whether two days at one place, with one word, are one event: they are long, or its people return."""
    return (night < DAY) & (
        (night <= GAP * day) | (returning >= np.maximum(RETURNING * authors, SEED_AUTHORS))
    )
