"""What each word says about the category of a text: naive Bayes, with all categories equally likely."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..progress import Progress
from ..tallies import incidence

MOST_CATEGORIES = 100

_TELLING_QUANTILE = 0.99
_LEAD_NEEDED = 0.8


def learn_categories(
    counts: sparse.csr_matrix, names: Sequence[str], progress: Progress
) -> tuple[list[str], np.ndarray]:
    """The categories of these articles (rows; "" for none), and log-odds as categories x words."""
    categories, of_article = _numbered(names, progress)
    if len(categories) < 2:
        return [], np.empty((0, counts.shape[1]), np.float32)
    members = incidence(of_article, len(categories)).astype(np.float64)
    # A tweet seldom repeats a word, so an article counts each of its words once.
    articles_with = (members @ (counts > 0)).toarray()
    # How much news was collected says nothing about tweets, so every category is brought to one
    # size: the larger are scaled down, and the smaller filled up with the average text.
    sizes = articles_with.sum(axis=1, keepdims=True)
    size, average = np.average(sizes, weights=sizes), articles_with.sum(axis=0) / sizes.sum()
    weights = np.log1p(articles_with * np.minimum(size / sizes, 1) + np.maximum(size - sizes, 0) * average)
    return categories, (weights - weights.mean(axis=0)).astype(np.float32)


def likeliest_category(counts: sparse.csr_matrix | np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each text's best category, from 1, however slight its lead; 0 for a model without categories."""
    return (counts @ weights.T).argmax(axis=1) + 1 if len(weights) else np.zeros(counts.shape[0], np.int32)


def clear_category(counts: sparse.csr_matrix, weights: np.ndarray, lead: float = _LEAD_NEEDED) -> np.ndarray:
    """Each text's category, from 1; 0 where none is well ahead of the next.

    Naive Bayes picks a winner for any text, and the more news it has read, the surer it is of a stray word.
    So the lead that it takes is measured against the lead that the model's most telling words give alone.
    """
    if len(weights) < 2:
        return np.zeros(counts.shape[0], np.int32)
    scores = counts @ weights.T
    needed = lead * np.quantile(_lead(weights.T), _TELLING_QUANTILE)
    return np.where(_lead(scores) > needed, scores.argmax(axis=1) + 1, 0)


def _lead(scores: np.ndarray) -> np.ndarray:
    """By how much each row's best score exceeds its second best."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best - second


def _numbered(names: Sequence[str], progress: Progress) -> tuple[list[str], np.ndarray]:
    """ "Sport" and "sport " are one category, under its commonest spelling."""
    spellings = Counter(sorted(filter(None, map(str.strip, names))))
    sizes = Counter(spelling.casefold() for spelling in spellings.elements())
    if len(sizes) > MOST_CATEGORIES:
        progress.warn(
            f"The articles have {len(sizes):,} categories. Only the {MOST_CATEGORIES} largest are used."
        )
    keys = sorted(key for key, _ in sizes.most_common(MOST_CATEGORIES))
    spelled = {spelling.casefold(): spelling for spelling, _ in reversed(spellings.most_common())}
    numbers = {key: number for number, key in enumerate(keys)}
    return [spelled[key] for key in keys], np.array([numbers.get(n.strip().casefold(), -1) for n in names])
