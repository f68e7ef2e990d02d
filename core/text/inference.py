"""The topics of texts under a trained model: gensim's variational inference, for many texts at once."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.special import digamma

from ..progress import SILENT, Progress
from ..threads import map_on_threads

# Words x topics held by one job: few enough to stay in the processor's cache.
_BLOCK_CELLS = 250_000


def infer_topics(
    counts: sparse.csr_matrix,
    alpha: np.ndarray | float,
    beta: np.ndarray,
    progress: Progress = SILENT,
    iterations: int = 50,
    tolerance: float = 1e-3,
) -> np.ndarray:
    """gamma (texts x topics): `alpha` plus the number of a text's words that each topic explains.

    `beta` (topics x words) weighs each word in each topic. Every text starts from ones and stops on
    its own, so its answer does not depend on the other texts.
    """
    of_word = np.ascontiguousarray(beta.T)
    lengths = np.diff(counts.indptr)
    blocks: list[np.ndarray] = []
    for length in np.unique(lengths[lengths > 0]):
        rows = np.flatnonzero(lengths == length)
        blocks += np.array_split(
            rows, min(len(rows), 1 + len(rows) * int(length) * len(beta) // _BLOCK_CELLS)
        )

    def infer(rows: np.ndarray) -> np.ndarray:
        cells = counts.indptr[rows][:, None] + np.arange(lengths[rows[0]])
        weights = of_word[counts.indices[cells]].astype(np.float64)
        return _iterate(counts.data[cells], weights, alpha, iterations, tolerance)

    gamma = np.full((counts.shape[0], len(beta)), alpha, np.float32)
    for rows, answer in zip(blocks, map_on_threads(infer, blocks, progress), strict=True):
        gamma[rows] = answer
    return gamma


def _iterate(
    counts: np.ndarray, weights: np.ndarray, alpha: np.ndarray | float, iterations: int, tolerance: float
) -> np.ndarray:
    """For texts of one length: `counts` is texts x words, and `weights` texts x words x topics."""
    settled = np.empty((len(counts), weights.shape[2]))
    moving, gamma = np.arange(len(counts)), np.ones_like(settled)
    # The usual division by exp(digamma(sum)) cancels out below.
    theta = np.full_like(gamma, np.exp(digamma(1.0)))
    for _ in range(iterations):
        per_word = counts / (np.einsum("twk,tk->tw", weights, theta) + 1e-100)
        before, gamma = gamma, alpha + theta * np.einsum("twk,tw->tk", weights, per_word)
        change = np.abs(gamma - before)
        # digamma is most of the cost, and after a few rounds most of a text's topics rest at alpha.
        changed = np.flatnonzero(change > 0)
        theta.put(changed, np.exp(digamma(gamma.take(changed))))
        goes_on = change.mean(axis=1) >= tolerance
        if not goes_on.all():
            settled[moving[~goes_on]] = gamma[~goes_on]
            moving, counts, weights, gamma, theta = (
                column[goes_on] for column in (moving, counts, weights, gamma, theta)
            )
        if not len(moving):
            break
    settled[moving] = gamma
    return settled
