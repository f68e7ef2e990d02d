"""Train a topic model, latent Dirichlet allocation, on news articles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from ..arrays import starts_of
from ..errors import TweetAtlasError
from ..extras import require
from ..progress import SILENT, Progress
from ..tallies import incidence
from .articles import Article
from .categories import learn_categories
from .language import is_stop_word
from .settings import Language, TrainSettings
from .topic_model import LARGEST_VOCABULARY, TopicModel
from .words import Kind, Words, split_words

ETA = 0.05
KEYWORDS = 30
MOST_ARTICLES = 100_000
MOST_CHARACTERS = 200_000_000

_ARTICLES_PER_TOPIC = 3
_PASSES = 4
_CLUSTERING_ROUNDS = 8
# Words x topics in one call of gensim: about a quarter of a second.
_CHUNK_CELLS = 10_000_000
_PASSAGES = re.compile(r"(?s).{1,200}\S*").findall


def train_on_articles(
    articles: Iterable[Article], settings: TrainSettings, progress: Progress = SILENT
) -> TopicModel:
    settings.require_extras()
    given = _within_limits(articles)
    distinct = sorted(set(given))
    if len(distinct) < len(given):
        progress.info(f"{len(given) - len(distinct):,} repeated articles count once.")
    # Passages the size of tweets keep each chunk of the splitting short enough to cancel.
    passages = [
        _PASSAGES(article.text)
        for rows in progress.part(0, 0).chunks(len(distinct), 500)
        for article in distinct[rows]
    ]
    words = split_words(list(chain.from_iterable(passages)), progress.part(0, 0.15))
    words = replace(words, starts=words.starts[starts_of(np.array(list(map(len, passages)), int))])
    words, counts, columns = _count(words, settings.language, progress)
    # An article that repeats a name twenty times is not twenty times as much about it.
    counts.data = 1 + np.log(counts.data)
    useful = np.flatnonzero(np.diff(counts.indptr))
    if len(useful) < len(distinct):
        progress.warn(
            f"{len(distinct) - len(useful):,} articles share no word with the others and are left out."
        )
    counts = counts[useful]
    topics = min(settings.topics, max(len(useful) // _ARTICLES_PER_TOPIC, 2))
    progress.info(f"Learning {topics} topics from {len(useful):,} articles and {len(columns):,} words.")
    model = _fit(counts, words, columns, topics, settings.seed, progress.part(0.2, 1))
    categories, weights = learn_categories(counts, [distinct[row].category for row in useful], progress)
    return replace(model, categories=categories, category_weights=weights)


def _within_limits(articles: Iterable[Article]) -> list[Article]:
    taken, characters = [], 0
    for article in articles:
        taken.append(article)
        characters += len(article.text)
        if len(taken) > MOST_ARTICLES or characters > MOST_CHARACTERS:
            raise TweetAtlasError(
                f"Training takes at most {MOST_ARTICLES:,} articles and {MOST_CHARACTERS // 10**6} million "
                "characters. Give a sample of them: a few thousand are enough."
            )
    if not taken:
        raise TweetAtlasError("No articles were found. The log says what became of each source.")
    return taken


def _count(
    words: Words, language: Language, progress: Progress
) -> tuple[Words, sparse.csr_matrix, np.ndarray]:
    """The telling tokens, their counts for each text, and the word that each column stands for."""
    is_noise = is_stop_word(words, language) | [len(word) < 2 for word in words.vocabulary]
    is_telling = (
        np.isin(words.kind_of_spelling, (Kind.WORD, Kind.HASHTAG)) & ~is_noise[words.word_of_spelling]
    )
    words = words.where(is_telling[words.tokens])
    progress.check()
    counts = words.counts()
    texts_with = np.bincount(counts.indices, minlength=counts.shape[1])
    # A word in most of a large collection is boilerplate, or a stop word that no list has.
    candidates = np.flatnonzero((texts_with >= 2) & (texts_with <= max(len(words) / 2, 20)))
    columns = np.sort(candidates[np.argsort(-texts_with[candidates], kind="stable")[:LARGEST_VOCABULARY]])
    if len(columns) < 2:
        raise TweetAtlasError(
            f"There is too little text to learn topics from: the {len(words):,} distinct articles have "
            "hardly a word in common. Give more articles."
        )
    return words, counts[:, columns].astype(np.float64), columns


def _fit(
    documents: sparse.csr_matrix,
    words: Words,
    columns: np.ndarray,
    topics: int,
    seed: int,
    progress: Progress,
) -> TopicModel:
    lda = fit_lda(documents, topics, seed, progress)
    progress.check()
    sizes = lda.state.sstats.sum(axis=1)
    largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= 1)]
    word_counts = lda.state.sstats[largest_first].round(3).astype(np.float32)
    vocabulary, spellings = [words.vocabulary[word] for word in columns], _spellings(words, columns)
    keywords = _keywords(word_counts, progress.part(1, 1))
    no_categories = np.empty((0, len(columns)), np.float32)
    return TopicModel(
        vocabulary, spellings, [], word_counts, keywords, no_categories, float(lda.alpha[0]), ETA
    )


def _keywords(word_counts: np.ndarray, progress: Progress) -> np.ndarray:
    """The words that add most to each topic's divergence from the whole text: frequent and distinctive."""
    share = word_counts / word_counts.sum(axis=1, keepdims=True)
    overall = np.maximum(word_counts.sum(axis=0) / word_counts.sum(), 1e-12)
    score = xlogy(share, share / overall)
    best = np.vstack(
        [np.argsort(-score[rows], kind="stable")[:, :KEYWORDS] for rows in progress.chunks(len(score), 50)]
    )
    is_telling = np.take_along_axis(score, best, axis=1) > 0
    is_telling[:, 0] = True
    return np.where(is_telling, best, -1).astype(np.int32)


def _spellings(words: Words, columns: np.ndarray) -> list[str]:
    """How each word is most often written."""
    by_use = np.argsort(-np.bincount(words.tokens, minlength=len(words.spellings)), kind="stable")
    _, first = np.unique(words.word_of_spelling[by_use], return_index=True)
    return [words.spellings[spelling] for spelling in by_use[first[columns]]]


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
