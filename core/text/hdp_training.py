"""Train gensim's hierarchical Dirichlet process, with progress and Cancel."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse

from ..extras import require
from ..progress import Progress
from .lda import bags_of_words

TOPICS = 150

# With gensim's default of one slow pass, the model barely leaves its random start.
_UPDATES = 60
_LEARNING_RATE = {"kappa": 0.6, "tau": 1.0}
_MOST_POOLS_AN_UPDATE = 256
_WORDS_AN_UPDATE = 20_000
_BY_WORD = ("m_lambda", "m_Elogbeta")


def train_hdp(pools: sparse.csr_matrix, seed: int, progress: Progress) -> Any:
    """gensim's HdpModel for these documents (rows)."""
    require("gensim")
    from gensim.matutils import argsort
    from gensim.models import HdpModel

    pool_count = pools.shape[0]
    # Keyword pools are long, so an update takes fewer of them, though enough for training to see them all.
    affordable = max(_WORDS_AN_UPDATE * pool_count / pools.nnz, pool_count / _UPDATES)
    chunk_size = min(ceil(affordable), _MOST_POOLS_AN_UPDATE)
    steps, step = _UPDATES * pool_count / ceil(pool_count / chunk_size), count()

    class ReportingHdp(HdpModel):
        """gensim's arithmetic to the last bit, with progress, and with each word's topics side by side in
        memory, since every step picks words out of the tables of topics x words.
        """

        def update(self, corpus: _Corpus) -> None:
            progress.check()
            for name in _BY_WORD:
                setattr(self, name, np.asfortranarray(getattr(self, name)))
            super().update(corpus)

        # gensim has no callback, and takes a whole chunk from its corpus at a time.
        def doc_e_step(
            self, totals: Any, sticks: Any, places: Any, words: Any, counts: Any, tolerance: float
        ) -> float:
            progress.report(min(next(step) / steps, 1))
            totals.m_var_beta_ss = np.asfortranarray(totals.m_var_beta_ss)
            return super().doc_e_step(totals, sticks, places, words, np.array(counts), tolerance)

        def update_lambda(self, totals: Any, *arguments: Any) -> None:
            progress.check()
            # Sums would round differently in the other layout.
            totals.m_var_beta_ss = np.ascontiguousarray(totals.m_var_beta_ss)
            super().update_lambda(totals, *arguments)

        def optimal_ordering(self) -> None:
            order = argsort(self.m_lambda_sum, reverse=True)
            for name in (*_BY_WORD, "m_lambda_sum", "m_varphi_ss"):
                setattr(self, name, getattr(self, name).T.take(order, axis=-1).T)

        # One step on the largest pool takes seconds, but reads this in each of its rounds.
        @property
        def m_alpha(self) -> float:
            progress.check()
            return self._alpha

        @m_alpha.setter
        def m_alpha(self, alpha: float) -> None:
            self._alpha = alpha

        def print_topics(self, *_: Any) -> None:
            """gensim would sort every topic's words, only to log them."""

    shuffled = pools[np.random.default_rng(seed).permutation(pool_count)]
    names = dict.fromkeys(range(pools.shape[1]), "")
    return ReportingHdp(
        _Corpus(shuffled),
        names,
        _UPDATES,
        chunksize=chunk_size,
        T=TOPICS,
        random_state=seed,
        **_LEARNING_RATE,
    )


class _Corpus:
    def __init__(self, counts: sparse.csr_matrix) -> None:
        self._counts = counts

    def __len__(self) -> int:
        return self._counts.shape[0]

    def __iter__(self) -> Iterator[list[tuple[int, float]]]:
        return bags_of_words(self._counts)
