"""The paper's text model, a hierarchical Dirichlet process trained on pools, and its text distance."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..arrays import cells_of_mask
from ..extras import require
from ..progress import CHUNK_ROWS, SILENT, Progress
from .inference import infer_topics
from .words import Kind, Words

_PAIRS_AT_ONCE = 1_000
_ROUNDING = 1e-4


class JensenShannon:
    """Distances between tweets, of which tweet i has the topic distribution `topics[row_of[i]]`.

    A tweet whose row is -1 has no known word, and is at distance 1 from all others.
    """

    def __init__(self, topics: np.ndarray, row_of: np.ndarray, progress: Progress = SILENT) -> None:
        self._topics, self._row_of, self._progress = topics, row_of, progress
        self._entropy = np.empty(len(topics))
        for start in range(0, len(topics), _PAIRS_AT_ONCE):
            progress.check()
            rows = slice(start, start + _PAIRS_AT_ONCE)
            self._entropy[rows] = _entropy(topics[rows].astype(np.float64))

    def distance(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        first, second = self._row_of[first], self._row_of[second]
        known = np.flatnonzero((first >= 0) & (second >= 0))
        divergence = np.ones(len(first))
        for start in range(0, len(known), _PAIRS_AT_ONCE):
            # The pairs of one crowded block take seconds.
            self._progress.check()
            pairs = known[start : start + _PAIRS_AT_ONCE]
            one, other = first[pairs], second[pairs]
            mean = np.add(self._topics[one], self._topics[other], dtype=np.float64) / 2
            divergence[pairs] = _entropy(mean) - (self._entropy[one] + self._entropy[other]) / 2
        return np.sqrt(divergence.clip(0, 1))

    def within(self, rows: np.ndarray, columns: np.ndarray, eps: float, among: np.ndarray) -> np.ndarray:
        # The divergence lies between H and H / ln 2, for the squared Hellinger distance H.
        # One matrix product gives H, and leaves few pairs to work out.
        hellinger = 1 - self._roots(rows) @ self._roots(columns).T
        close = among & (hellinger <= eps**2 * np.log(2) - _ROUNDING)
        row, column = cells_of_mask(among & ~close & (hellinger <= eps**2 + _ROUNDING))
        close[row, column] = self.distance(rows[row], columns[column]) <= eps
        return close

    def _roots(self, tweets: np.ndarray) -> np.ndarray:
        rows = self._row_of[tweets]
        roots = np.zeros((len(rows), self._topics.shape[1]), self._topics.dtype)
        roots[rows >= 0] = np.sqrt(self._topics[rows[rows >= 0]])
        return roots


def _entropy(distributions: np.ndarray) -> np.ndarray:
    return -(distributions * np.log2(np.maximum(distributions, 1e-300))).sum(axis=1)


_CHUNK_TWEETS = 100_000


def pool_by_hashtag(
    words: Words, counts: sparse.csr_matrix, progress: Progress = SILENT
) -> sparse.csr_matrix:
    """The rows of `counts` summed for each hashtag that the tweets of `words` carry."""
    return _pool(words.only(Kind.HASHTAG).counts(), counts, progress)


def pool_by_keyword(
    counts: sparse.csr_matrix, keywords: int, progress: Progress = SILENT
) -> sparse.csr_matrix:
    """The rows of `counts` summed for each of the words with the highest TF-IDF over all tweets."""
    frequency = np.bincount(counts.indices, counts.data, counts.shape[1])
    tweets_with = np.bincount(counts.indices, minlength=counts.shape[1])
    tf_idf = frequency * np.log(counts.shape[0] / np.maximum(tweets_with, 1))
    return _pool(counts[:, np.argsort(-tf_idf, kind="stable")[:keywords]], counts, progress)


def _pool(matches: sparse.csr_matrix, counts: sparse.csr_matrix, progress: Progress) -> sparse.csr_matrix:
    """A tweet goes into every pool that it matches; those that match none form one more pool."""
    unmatched = sparse.csr_matrix((np.diff(matches.indptr) == 0)[:, None])
    membership = sparse.hstack([matches > 0, unmatched], format="csr", dtype=counts.dtype)
    pools = sparse.csr_matrix((membership.shape[1], counts.shape[1]), dtype=counts.dtype)
    for rows in progress.chunks(counts.shape[0], _CHUNK_TWEETS):
        pools += membership[rows].T.tocsr() @ counts[rows]
    pools.sort_indices()
    return pools[np.diff(pools.indptr) > 0]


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
