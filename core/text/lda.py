"""Latent Dirichlet allocation through gensim, from a start that suits few documents and many topics."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from ..extras import require
from ..progress import Progress
from ..tallies import incidence

ETA = 0.05

_PASSES = 4
_CLUSTERING_ROUNDS = 8
# Words x topics in one call of gensim: about a quarter of a second.
_CHUNK_CELLS = 10_000_000


def fit_lda(counts: sparse.csr_matrix, topics: int, seed: int, progress: Progress) -> Any:
    """gensim's LdaModel for these documents (rows), by batch variational Bayes."""
    ldamodel = require("gensim.models.ldamodel")
    names = dict.fromkeys(range(counts.shape[1]), "")
    # In single precision, gensim's guard against division by zero outweighs the rarer words.
    model = ldamodel.LdaModel(None, topics, names, eta=ETA, random_state=seed, dtype=np.float64)
    progress.check()
    # From gensim's random start, a few thousand documents leave most of 200 topics a jumble of stories.
    model.state.sstats = (_clusters(counts, topics, seed, progress.part(0, 0.1)) @ counts).toarray()
    chunk_rows = max(1, _CHUNK_CELLS * counts.shape[0] // (counts.nnz * max(topics, 100)))
    # `update` has no callback, so its steps are taken here.
    for done in range(_PASSES):
        progress.check()
        model.sync_state()
        state = ldamodel.LdaState(model.eta, model.state.sstats.shape, model.dtype)
        this_pass = progress.part(0.1, 1).step(done, _PASSES)
        for rows in this_pass.chunks(counts.shape[0], chunk_rows):
            model.do_estep(list(bags_of_words(counts[rows])), state)
        model.state = state
    model.sync_state()
    return model


def bags_of_words(counts: sparse.csr_matrix) -> Iterator[list[tuple[int, float]]]:
    """Each row as gensim takes a document."""
    for start, end in pairwise(counts.indptr):
        yield list(zip(counts.indices[start:end].tolist(), counts.data[start:end].tolist(), strict=True))


def _clusters(counts: sparse.csr_matrix, clusters: int, seed: int, progress: Progress) -> sparse.csr_matrix:
    """Clusters x documents, by k-means on the cosine of TF-IDF vectors."""
    documents = counts.shape[0]
    rarity = np.log((documents + 1) / np.maximum(np.bincount(counts.indices, minlength=counts.shape[1]), 1))
    vectors = _unit_rows(counts @ sparse.diags(rarity))
    centres = _spread_rows(vectors, clusters, seed, progress.part(0, 0.5))
    for done in range(_CLUSTERING_ROUNDS):
        this_round = progress.part(0.5, 1).step(done, _CLUSTERING_ROUNDS)
        columns = np.ascontiguousarray(centres.toarray().T)
        nearest = [(vectors[rows] @ columns).argmax(axis=1) for rows in this_round.chunks(documents, 2_000)]
        members = incidence(np.concatenate(nearest), clusters)
        centres = _unit_rows(members @ vectors)
    return members


def _spread_rows(vectors: sparse.csr_matrix, count: int, seed: int, progress: Progress) -> sparse.csr_matrix:
    """The k-means++ start: a row is the likelier to be drawn, the further it is from those drawn."""
    generator = np.random.default_rng(seed)
    distance, drawn = np.ones(vectors.shape[0]), []
    for done in range(count):
        progress.report(done / count)
        odds = distance**2 + 1e-12
        drawn.append(generator.choice(len(odds), p=odds / odds.sum()))
        distance = np.minimum(distance, 1 - vectors @ vectors[drawn[-1]].toarray().ravel())
    return vectors[drawn]


def _unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    lengths = np.sqrt(np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel())
    return sparse.diags(1 / np.maximum(lengths, 1e-12)) @ matrix
