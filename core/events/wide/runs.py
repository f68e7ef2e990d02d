"""When a surge starts and ends. A `clock` has the exposure up to each use of a word, and ascends."""

from __future__ import annotations

import numpy as np

from ..model import (
    LEAST_LLR,
    LIFT,
    llr,
)


def best_run(clock: np.ndarray, first: int, last: int, rate: float, night: float) -> tuple[int, int]:
    """From a first guess, the run of uses highest above `rate` with no lull past `night`."""

    def ratio(first: np.ndarray | int, last: np.ndarray | int) -> np.ndarray:
        expected = rate * (clock[last] - clock[first] + 1)
        return llr(last - first, expected) * (last - first >= LIFT * expected)

    def trimmed(first: int, last: int, low: int, high: int) -> tuple[int, int]:
        for _ in range(2):
            last = first + int(ratio(first, np.arange(first, high + 1)).argmax())
            first = low + int(ratio(np.arange(low, last + 1), last).argmax())
        return first, last

    first, last = trimmed(first, last, 0, len(clock) - 1)
    while lull := _lull(clock[first : last + 1], night):
        sides = (first, first + lull[0]), (first + lull[1], last)
        first, last = max((trimmed(*side, *side) for side in sides), key=lambda side: float(ratio(*side)))
    return first, last


def tail_length(clock: np.ndarray, rate: float) -> int:
    """How many more uses keep up `LIFT` times the `rate`, by Wald's sequential test."""
    evidence = np.arange(len(clock)) * np.log(LIFT) - (clock - clock[0]) * rate * (LIFT - 1)
    holds = np.cumprod(np.maximum.accumulate(evidence) - evidence < LEAST_LLR).sum()
    return int(evidence[:holds].argmax())


def _lull(clock: np.ndarray, shortest: float) -> tuple[int, int] | None:
    """The uses before and after the longest stretch in which a run falls to a small part of its rate."""
    if len(clock) < 2:
        return None
    rate, fall = len(clock) / (clock[-1] - clock[0] + 1), LIFT**2
    # The log-likelihood of the fallen rate against the whole, summed up to each use.
    evidence = (clock - clock[0]) * rate * (1 - 1 / fall) - np.arange(len(clock)) * np.log(fall)
    gain = evidence - np.minimum.accumulate(evidence)
    after = int(gain.argmax())
    before = int(evidence[: after + 1].argmin())
    # Without a revival on both sides it is only the run's tail.
    lull = max(clock[after] - clock[before], 1)
    for uses, length in (
        (before + 1, clock[before] - clock[0]),
        (len(clock) - after, clock[-1] - clock[after]),
    ):
        expected = (after - before - 1) * (length + 1) / lull
        if uses < LIFT * expected or llr(uses - 1, expected, lull / (length + 1)) < LEAST_LLR:
            return None
    return (before, after) if gain[after] >= LEAST_LLR and lull > shortest else None
