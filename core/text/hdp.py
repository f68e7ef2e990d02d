"""The paper's text model: a hierarchical Dirichlet process, trained on pools and applied to single tweets."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse

from ..extras import require
from ..progress import CHUNK_ROWS, Progress
from .inference import infer_topics
from .jensen_shannon import JensenShannon
from .lda import bags_of_words
from .pooling import pool_by_hashtag, pool_by_keyword
from .words import Kind, Words

TOPICS = 150
LARGEST_VOCABULARY = 30_000

# With gensim's default of one slow pass, the model barely leaves its random start.
_UPDATES = 60
_LEARNING_RATE = {"kappa": 0.6, "tau": 1.0}
_MOST_POOLS_AN_UPDATE = 256
_WORDS_AN_UPDATE = 20_000
# The same stopping rule as HdpModel.inference.
_INFERENCE: dict[str, Any] = {"iterations": 100, "tolerance": 1e-5}


class HdpTopics:
    """Pools by hashtag, or by the top `keywords` if that is given. Tweets are inferred when first needed."""

    def __init__(self, words: Words, keywords: int | None, seed: int, progress: Progress) -> None:
        counts = words.only(Kind.WORD, Kind.HASHTAG).counts()
        frequency = np.bincount(counts.indices, counts.data, counts.shape[1])
        commonest = np.argsort(-frequency, kind="stable")[
            : min(LARGEST_VOCABULARY, int(np.count_nonzero(frequency)))
        ]
        self.counts = counts[:, np.sort(commonest)]
        self._topics = np.empty((0, TOPICS), np.float32)
        self._row_of = np.full(len(words), -1, np.int32)
        if self.counts.nnz:
            pools = (
                pool_by_keyword(self.counts, keywords) if keywords else pool_by_hashtag(words, self.counts)
            )
            progress.info(f"Training the HDP on {pools.shape[0]:,} pools and {pools.shape[1]:,} words.")
            self.model = _train(pools, seed, progress)

    def distances(self, needed: np.ndarray, progress: Progress) -> JensenShannon:
        """Distances that hold between the `needed` tweets."""
        new = needed[(self._row_of[needed] < 0) & (np.diff(self.counts.indptr)[needed] > 0)]
        known = len(self._topics)
        topics = np.empty((known + len(new), TOPICS), np.float32)
        topics[:known] = self._topics
        for start in range(0, len(new), CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            step = progress.part(start / len(new), min(rows.stop / len(new), 1))
            weights = infer_topics(
                self.counts[new[rows]], self.model.lda_alpha, self.model.lda_beta, step, **_INFERENCE
            )
            topics[known:][rows] = weights / weights.sum(axis=1, keepdims=True)
        self._topics, self._row_of[new] = topics, known + np.arange(len(new))
        return JensenShannon(self._topics, self._row_of.copy())


def _train(pools: sparse.csr_matrix, seed: int, progress: Progress) -> Any:
    require("gensim")
    from gensim.models import HdpModel

    pool_count = pools.shape[0]
    # Keyword pools are long, so an update takes fewer of them, though enough for training to see them all.
    affordable = max(_WORDS_AN_UPDATE * pool_count / pools.nnz, pool_count / _UPDATES)
    chunk_size = min(ceil(affordable), _MOST_POOLS_AN_UPDATE)
    steps, step = _UPDATES * pool_count / ceil(pool_count / chunk_size), count()

    class ReportingHdp(HdpModel):
        # gensim has no callback, and takes a whole chunk from its corpus at a time.
        def doc_e_step(self, *arguments: Any) -> float:
            progress.report(min(next(step) / steps, 1))
            return super().doc_e_step(*arguments)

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
