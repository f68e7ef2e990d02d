"""Give each visit to the group that fits it best in place, time and words, or to the passers-by."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import distinct, pack_pairs, unique_pairs, unpack_pairs
from ...progress import Progress
from ...tallies import best_of, look_up, squared_lengths, tally
from ..model import NEAREST, PRIOR, ROUNDS, SPOT, STAY
from ..settings import ScanSettings
from .bursts import Bursts
from .visits import Visits


def assign_visits(
    visits: Visits, seed: np.ndarray, bursts: Bursts, settings: ScanSettings, progress: Progress
) -> np.ndarray:
    """Fit a mixture by expectation-maximisation: heavy-tailed groups over an even scatter of strangers."""
    if seed.max() < 0:
        return seed
    mixture = _Mixture(visits, seed, bursts, settings)
    for _ in range(ROUNDS):
        progress.check()
        mixture.improve()
    best = best_of(mixture.visit, mixture.belief, len(visits))
    return look_up(np.where(mixture.stranger < 0.5, mixture.group, -1), best)


class _Mixture:
    """One entry for each visit and group near it: `belief` that it belongs there, `stranger` that nowhere."""

    def __init__(self, visits: Visits, seed: np.ndarray, bursts: Bursts, settings: ScanSettings) -> None:
        points, time = visits.points / settings.eps_space, visits.time / settings.eps_time
        self.visit, self.group = _options(np.column_stack([points, time / 2]), visits.gathering, seed)
        self.points, self.time = points[self.visit], time[self.visit]
        self.belief = (seed[self.visit] == self.group).astype(float)
        self.stranger = (seed[self.visit] < 0) / 2
        self.closeness = np.ones(len(self.visit))

        uses = bursts.matrix(len(visits))[self.visit].tocoo()
        self.user, self.term = uses.row, unique_pairs(self.group[uses.row], uses.col)[2]
        crowd = tally(bursts.burst, 0, visits.crowd[bursts.visit]) / tally(bursts.burst)
        self.rate = (bursts.expected / crowd)[uses.col]

    def improve(self) -> None:
        size = self._in_group(self.belief) + 1e-9
        pull = self.belief * self.closeness
        centre = np.column_stack([self._in_group(pull * axis) for axis in self.points.T])
        apart = squared_lengths(self.points - centre / (self._in_group(pull)[:, None] + 1e-300))
        spread = (self._in_group(pull * apart) / 2 + PRIOR * (SPOT / 2) ** 2) / (size + PRIOR)
        late = np.square(self.time - self._in_group(self.belief * self.time) / size)
        length = (self._in_group(self.belief * late) + PRIOR * STAY**2) / (size + PRIOR)

        # Student's t with two degrees of freedom, in the plane and in time.
        far = 1 + apart / (2 * spread)
        in_place = 1 / (2 * np.pi * spread * far**2)
        in_time = (1 + late / (2 * length)) ** -1.5 / np.sqrt(8 * length)
        fit = size * in_place * in_time * self._in_words(size)

        # Strangers would be all around a group too, so a wide group leaves them more room to fill.
        room = np.pi * (1 + 4 * spread) ** 2 * 2 * (1 + np.sqrt(length))
        scatter = (self._in_group(self.stranger) + PRIOR) / room
        scatter = self._of_visit(scatter) / self._of_visit(None)
        whole = self._of_visit(fit) + scatter
        self.belief, self.stranger, self.closeness = fit / whole, scatter / whole, 2 / far

    def _in_words(self, size: np.ndarray) -> np.ndarray:
        """How much likelier a member is than a stranger to use, or to leave out, the group's words."""
        belief = self.belief[self.user]
        users = np.bincount(self.term, belief)[self.term]
        # Among so many words, one other user of a word is chance.
        others = np.maximum(users - belief - 1, 0)
        count = len(self.visit)
        vocabulary = self._in_group(np.bincount(self.user, others * belief / np.maximum(users, 1), count)) + 1
        echo = np.bincount(self.user, others / self.rate, count) / vocabulary
        vocal = self._in_group(self.belief * (echo > 1)) / (size + 1)
        return 1 - vocal + vocal * echo

    def _in_group(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, values)[self.group]

    def _of_visit(self, values: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.visit, values)[self.visit]


def _options(space: np.ndarray, gathering: np.ndarray, seed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a visit and a group: its own seed, and those of the nearest seeded visits in its gathering."""
    members = np.flatnonzero(seed >= 0)
    nearest = cKDTree(space[members], balanced_tree=False).query(space, NEAREST, distance_upper_bound=1.5)[1]
    visit, column = np.nonzero(nearest < len(members))
    visit, other = np.append(visit, members), np.append(members[nearest[visit, column]], members)
    return unpack_pairs(distinct(pack_pairs(visit, seed[other])[gathering[visit] == gathering[other]]))
