"""Train gensim's hierarchical Dirichlet process on pools of tweets, with progress and Cancel."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse

from ..extras import require
from ..progress import Progress

TOPICS = 150

# With gensim's default of one slow pass, the model barely leaves its random start.
_UPDATES = 40
_LEARNING_RATE = {"kappa": 0.6, "tau": 1.0}
_POOLS_AN_UPDATE = 128
# A step on a pool of a million words takes seconds, cannot be cancelled, and drowns all other pools.
_WORDS_A_POOL = 500


def train_hdp(pools: sparse.csr_matrix, word_prior: float, seed: int, progress: Progress) -> Any:
    """gensim's HdpModel for `pools`, which counts pools x words. `word_prior` is its eta."""
    require("gensim")
    from gensim.models import HdpModel

    updates_a_pass = ceil(pools.shape[0] / _POOLS_AN_UPDATE)
    return HdpModel(
        _SampledPools(pools, seed, _UPDATES * pools.shape[0] / updates_a_pass, progress),
        id2word=dict.fromkeys(range(pools.shape[1]), ""),
        max_chunks=_UPDATES,
        # Equal shares, since a last small chunk would weigh as much as the others.
        chunksize=ceil(pools.shape[0] / updates_a_pass),
        T=TOPICS,
        eta=word_prior,
        random_state=seed,
        **_LEARNING_RATE,
    )


class _SampledPools:
    """A gensim corpus. Each pass has the pools in a new order, and a new sample of each long one's words.

    gensim has no callback, so progress is reported as it reads the `expected` number of documents.
    """

    def __init__(self, pools: sparse.csr_matrix, seed: int, expected: float, progress: Progress) -> None:
        self._pools, self._generator = pools, np.random.default_rng(seed)
        self._read, self._expected, self._progress = 0, expected, progress

    def __len__(self) -> int:
        return self._pools.shape[0]

    def __iter__(self) -> Iterator[list[tuple[int, float]]]:
        for pool in self._generator.permutation(len(self)):
            self._progress.report(min(self._read / self._expected, 1))
            self._read += 1
            cells = slice(*self._pools.indptr[pool : pool + 2])
            words, counts = self._pools.indices[cells], self._pools.data[cells].astype(np.float64)
            if counts.sum() > _WORDS_A_POOL:
                counts = self._generator.multinomial(_WORDS_A_POOL, counts / counts.sum())
            yield list(zip(words[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True))
