"""What an event finder returns."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from shapely import Polygon


class Role(IntEnum):
    CORE = 0
    BORDER = 1
    NOISE = 2
    LANDMARK = 3
    EXCLUDED = 4
    MUTED = 5


ROLE_NAMES = tuple(role.name.lower() for role in Role)
SCALES = ("venue", "district", "city", "region", "everywhere")


@dataclass(frozen=True)
class Event:
    """An event or a landmark. Times are seconds since 1970; the footprint is in WGS 84 degrees.

    `p_value` is None where no test was made. `part_of` is the `event_id` of the wider event that holds this
    one; that event's `tweets` and `users` count its parts too.
    """

    event_id: int
    label: str
    keywords: tuple[str, ...]
    start: float
    end: float
    tweets: int
    users: int | None
    score: float
    example: str
    footprint: Polygon
    scale: str = SCALES[0]
    radius_m: float | None = None
    peak: float | None = None
    p_value: float | None = None
    part_of: int | None = None
    relayed: bool = False
    place: str = ""


@dataclass(frozen=True)
class Loss:
    """How many tweets one condition kept out of events, and what would let them in."""

    condition: str
    tweets: int
    remedy: str


@dataclass(frozen=True)
class EventResult:
    """`event_id` (1 = top ranked, 0 = none) and `role` have one value for each input tweet.

    So has `landmark_id`, where the finder looks for landmarks.
    """

    event_id: np.ndarray
    role: np.ndarray
    events: list[Event]
    landmarks: list[Event]
    losses: list[Loss]
    landmark_id: np.ndarray | None = None

    def advice(self) -> str:
        """Which condition removed the most tweets, and what to try."""
        worst = max(self.losses, key=lambda loss: loss.tweets)
        return f"{worst.tweets:,} of the {len(self.role):,} tweets {worst.condition}. {worst.remedy}"
