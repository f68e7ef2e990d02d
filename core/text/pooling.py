"""Tweets pooled into longer documents, since a topic model learns little from single tweets."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from ..progress import SILENT, Progress
from .words import Kind, Words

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
