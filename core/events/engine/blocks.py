"""Cut tweets into blocks, each with few enough neighbour pairs to hold in memory."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from ...errors import TweetAtlasError
from ...progress import Progress
from ...projection import EARTH_RADIUS
from ...threads import map_on_threads

SLAB_TWEETS = 12_000
BLOCK_PAIRS = 4_000_000
LARGEST_PILE = 100_000

# The search reaches a little past eps, so that rounding loses no tie; the exact test follows.
REACH = 1.001
_CELL_HASH = np.array([73_856_093, 19_349_663, 83_492_791, 49_979_687])


@dataclass(frozen=True)
class Block:
    """Tweets to find all neighbours of (`own`), and tweets that include those neighbours (`around`).

    Both ascend. A dense block is compared as a full matrix, any other through a grid.
    """

    own: np.ndarray
    around: np.ndarray | range
    dense: bool


def search_space(points: np.ndarray, time: np.ndarray, eps_space: float, eps_time: float) -> np.ndarray:
    """Coordinates, an axis to a row and time first, in which neighbours differ by at most 1 on each axis."""
    axes = points.T
    if len(axes) == 3 and len(time):
        # Seen from above, a region is flat. Dropping height only shortens distances, and saves an axis.
        sample = points[:: len(points) // 1000 + 1]
        frame = np.linalg.svd(np.median(sample, axis=0)[None])[2]
        if np.mean(np.abs(sample @ frame[0]) > EARTH_RADIUS / 3) > 0.95:
            return np.array(
                [(time - time[0]) / eps_time, *np.einsum("ij,jk->ik", frame[1:] / eps_space, axes)]
            )
    return np.array([(time - time[:1]) / eps_time, *(axes / eps_space)])


def plan_blocks(space: np.ndarray, time: np.ndarray, progress: Progress) -> list[Block]:
    """Blocks that own each tweet once: slabs of time, halved until their pairs fit `BLOCK_PAIRS`."""
    slabs = []
    clock, first = space[0], 0
    while first < len(clock):
        margin = int(np.searchsorted(clock, clock[first] + REACH, "right")) - first
        last = min(first + max(SLAB_TWEETS, 2 * margin), len(clock))
        start = np.searchsorted(clock, clock[first] - REACH)
        slabs.append(
            (range(first, last), range(start, np.searchsorted(clock, clock[last - 1] + REACH, "right")))
        )
        first = last

    def cut(slab: tuple[range, range]) -> list[Block]:
        own, around = slab
        return _cut(space, time, np.arange(own.start, own.stop, dtype=np.int32), around, progress)

    return [block for blocks in map_on_threads(cut, slabs, progress) for block in blocks]


def window(space: np.ndarray, own: np.ndarray, around: np.ndarray | range) -> np.ndarray:
    """Those of `around` that are within reach of the box around `own`; all, if narrowing cannot pay."""
    near = np.arange(around.start, around.stop, dtype=np.int32) if isinstance(around, range) else around
    if 2 * len(own) > len(near):
        return near
    for axis in space:
        inside, values = axis[own], axis[near]
        near = near[(values >= inside.min() - REACH) & (values <= inside.max() + REACH)]
    return near


def _cut(
    space: np.ndarray, time: np.ndarray, own: np.ndarray, around: np.ndarray | range, progress: Progress
) -> list[Block]:
    progress.check()
    near = window(space, own, around)
    # Blocks share one array until it pays to narrow it, or a pile's thousands of blocks would each hold it.
    around = near if 2 * len(near) < len(around) else around
    if len(near) <= 5 * SLAB_TWEETS or len(near) > LARGEST_PILE:
        coordinates = space.take(near, axis=1)
        cells = _hashed(cells_of(coordinates))
        crowds = np.bincount(cells)
        if len(near) > LARGEST_PILE:
            _refuse_pile(coordinates, int(np.argmax(cells == crowds.argmax())), time[near])
        # Neighbours share a cell or are in touching cells, which bounds the pairs from above.
        elif 3 ** len(space) * np.square(crowds).sum() <= 4 * BLOCK_PAIRS:
            return [Block(own, around, dense=False)]
    if len(own) * len(near) <= BLOCK_PAIRS or len(own) == 1:
        return [Block(own, around, dense=True)]
    inside = space.take(own, axis=1)
    order = np.argpartition(inside[np.ptp(inside, axis=1).argmax()], len(own) // 2)
    halves = np.split(own[order], [len(own) // 2])
    return [block for half in halves for block in _cut(space, time, np.sort(half), around, progress)]


def cells_of(coordinates: np.ndarray) -> np.ndarray:
    """The grid cell of each column of search coordinates."""
    return np.floor(coordinates / REACH).astype(np.int64)


def _hashed(cells: np.ndarray) -> np.ndarray:
    mixed = np.bitwise_xor.reduce(cells * _CELL_HASH[: len(cells), None])
    return mixed & ((1 << cells.shape[1].bit_length() + 1) - 1)


def _refuse_pile(coordinates: np.ndarray, centre: int, time: np.ndarray) -> None:
    pile = int((np.abs(coordinates - coordinates[:, [centre]]) <= 1).all(axis=0).sum())
    if pile > LARGEST_PILE:
        moment = datetime(1970, 1, 1) + timedelta(seconds=float(time[centre]))
        raise TweetAtlasError(
            f"{pile:,} tweets are piled within the distance and time of one tweet at "
            f"{moment:%Y-%m-%d %H:%M} UTC; the limit is {LARGEST_PILE:,}. Lower EPS_SPACE or EPS_TIME, "
            "or filter out that spot if it is a default position such as a city centre."
        )
