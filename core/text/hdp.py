"""The paper's text model: a hierarchical Dirichlet process, trained on pools and applied to single tweets."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..progress import CHUNK_ROWS, Progress
from .hdp_training import TOPICS, train_hdp
from .inference import infer_topics
from .jensen_shannon import JensenShannon
from .pooling import pool_by_hashtag, pool_by_keyword
from .words import Kind, Words


class _Vocabulary(NamedTuple):
    """How many of the commonest words the model knows, and each one's pseudocount in a topic."""

    size: int
    prior: float


_FOR_HASHTAGS = _Vocabulary(30_000, 0.01)
# Keyword pools are much alike. gensim gives each to a single topic, and if a rare word that a topic has not
# met costs much, the topic that has met most words wins them all. So rare words go, and the prior rises.
_FOR_KEYWORDS = _Vocabulary(5_000, 0.5)

_ONE_TOPIC = 0.9
# The same stopping rule as HdpModel.inference.
_INFERENCE: dict[str, Any] = {"iterations": 100, "tolerance": 1e-5}


class HdpTopics:
    """Pools by hashtag, or by the top `keywords` if that is given. Tweets are inferred when first needed."""

    def __init__(self, words: Words, keywords: int | None, seed: int, progress: Progress) -> None:
        vocabulary = _FOR_KEYWORDS if keywords else _FOR_HASHTAGS
        size = max(vocabulary.size, min(keywords or 0, _FOR_HASHTAGS.size))
        counts = words.only(Kind.WORD, Kind.HASHTAG).counts()
        progress.check()
        frequency = np.bincount(counts.indices, counts.data, counts.shape[1])
        commonest = np.argsort(-frequency, kind="stable")[: min(size, int(np.count_nonzero(frequency)))]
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
            self.model = train_hdp(pools, vocabulary.prior, seed, progress)
            # alpha: each topic's prior weight in a tweet. beta: topics x words.
            self._alpha, self._beta = self.model.hdp_to_lda()
            if self._alpha.max() > _ONE_TOPIC * self._alpha.sum():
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
            weights = infer_topics(self.counts[new[rows]], self._alpha, self._beta, step, **_INFERENCE)
            topics[known:][rows] = weights / weights.sum(axis=1, keepdims=True)
        self._topics, self._row_of[new] = topics, known + np.arange(len(new))
        return JensenShannon(self._topics, self._row_of.copy(), progress)
