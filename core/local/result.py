"""What a ranking gives."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .regions import Regions


@dataclass(frozen=True)
class Phrases:
    """Columns with one row for each phrase of a region, best first within the region.

    `factors` holds what the scheme multiplies to get `score`, by name.
    """

    region: np.ndarray
    rank: np.ndarray
    phrase: np.ndarray
    score: np.ndarray
    tweets: np.ndarray
    authors: np.ndarray
    factors: dict[str, np.ndarray]


@dataclass(frozen=True)
class LocalResult:
    """One value for each tweet. A tweet that was not ranked has specificity NaN and rank 0.

    rank: 1 for the most local tweet of its region.
    evidence: the phrase behind the score as the region most often writes it; None without one.
    """

    regions: Regions
    specificity: np.ndarray
    rank: np.ndarray
    evidence: np.ndarray
    phrases: Phrases
