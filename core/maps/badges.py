"""Where each number goes, so that all stay readable when many events share a place."""

from __future__ import annotations

import numpy as np

_ANGLES = np.radians(np.arange(45, 405, 15))


def place_badges(centres: np.ndarray, radii: np.ndarray, badge: float, size: np.ndarray) -> np.ndarray:
    """An offset from each circle's centre for its badge of radius `badge`, on a map from (0, 0) to `size`.

    A badge takes the nearest spot that is on the map and clear of the other badges, and that covers no
    circle if there is such a spot close by. Crowded badges fan outwards, so that few leaders cross.
    """
    directions = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    placed = np.empty((0, 2))
    for centre, radius in zip(centres, radii, strict=True):
        reach = radius + badge * (1.15 + 1.1 * np.arange(8 + len(centres) // 3))
        offsets = (reach[:, None, None] * directions).reshape(-1, 2)
        spots = centre + offsets
        length = np.hypot(*offsets.T)
        neighbours = centres[np.hypot(*(centres - centre).T) < 10 * badge]
        outwards = centre - neighbours.mean(axis=0)
        cost = length - badge * (offsets @ outwards) / (length * (np.hypot(*outwards) + 0.1))
        cost += 6 * badge * (_distances(spots, centres) < radii + badge).any(axis=1)
        for along in np.linspace(0.2, 0.9, 8):
            cost += badge * (_distances(centre + along * offsets, placed) < badge).any(axis=1)
        for along in np.linspace(0.3, 0.9, 7):
            earlier = centres[: len(placed)]
            cost += badge * (_distances(spots, earlier + along * (placed - earlier)) < badge).any(axis=1)
        blocked = (_distances(spots, placed) < 2.15 * badge).any(axis=1)
        blocked |= ((spots < badge) | (spots > size - badge)).any(axis=1)
        placed = np.vstack([placed, spots[np.argmin(cost.round(6) + 1e6 * blocked)]])
    return placed - centres


def _distances(spots: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.linalg.norm(spots[:, None] - others, axis=2)
