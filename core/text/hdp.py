"""The paper's text model: a hierarchical Dirichlet process, trained on pools and applied to single tweets."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..progress import CHUNK_ROWS, Progress
from .hdp_training import TOPICS, train_hdp
from .inference import infer_topics
from .jensen_shannon import JensenShannon
from .pooling import pool_by_hashtag, pool_by_keyword
from .words import Kind, Words

LARGEST_VOCABULARY = 30_000

_ONE_TOPIC = 0.99
# The same stopping rule as HdpModel.inference.
_INFERENCE: dict[str, Any] = {"iterations": 100, "tolerance": 1e-5}


class HdpTopics:
    """Pools by hashtag, or by the top `keywords` if that is given. Tweets are inferred when first needed."""

    def __init__(self, words: Words, keywords: int | None, seed: int, progress: Progress) -> None:
        counts = words.only(Kind.WORD, Kind.HASHTAG).counts()
        progress.check()
        frequency = np.bincount(counts.indices, counts.data, counts.shape[1])
        commonest = np.argsort(-frequency, kind="stable")[
            : min(LARGEST_VOCABULARY, int(np.count_nonzero(frequency)))
        ]
        self.counts = counts[:, np.sort(commonest)]
        del counts
        progress.check()
        self._topics = np.empty((0, TOPICS), np.float32)
        self._row_of = np.full(len(words), -1, np.int32)
        if self.counts.nnz:
            step = progress.part(0, 0)
            pools = (
                pool_by_keyword(self.counts, keywords, step)
                if keywords
                else pool_by_hashtag(words, self.counts, step)
            )
            progress.check()
            progress.info(f"Training the HDP on {pools.shape[0]:,} pools and {pools.shape[1]:,} words.")
            self.model = train_hdp(pools, seed, progress)
            if self.model.m_lambda_sum.max() > _ONE_TOPIC * self.model.m_lambda_sum.sum():
                progress.warn(
                    "The HDP put nearly all words in one topic, so text will tell few tweets apart. "
                    "Try the other TEXT_MODEL, or findevents."
                )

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
        return JensenShannon(self._topics, self._row_of.copy(), progress)
