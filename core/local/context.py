"""Learn from the clearest local names which words stand before and around such names, in any language."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from ..arrays import is_first
from ..progress import Progress
from ..text.words import Kind, Words
from .corpus import Corpus
from .phrases import CHUNK_USES, PhraseIndex
from .terms import Terms

# The share of terms, and of tweets, that serve as examples of what is local.
EXAMPLES = 0.03
# How many terms a cue, and how many uses a word, must be seen with before it is half believed.
CUE_PRIOR = 10
WORD_PRIOR = 30
# Keeps the score of a text as long as an article finite.
_LONGEST_LOG = 10


def place_cues(
    words: Words, index: PhraseIndex, score: np.ndarray, authors: np.ndarray, progress: Progress
) -> np.ndarray:
    """For each use, how many times likelier the token before it makes a local name. English gives "in", "at".

    `score` is a first guess for each entry, and `authors` counts those of its term in all regions.
    """
    shared, of_term = authors > 1, index.highest(score)
    candidates = of_term[shared & is_first(index.phrase)]
    if not candidates.any():
        return np.ones(len(index.entry), np.float32)
    is_example = shared & (of_term >= np.quantile(candidates, 1 - EXAMPLES))
    size = len(words.vocabulary)
    cue_of_spelling = np.where(words.kind_of_spelling == Kind.MENTION, size, words.word_of_spelling)
    # Each term has one vote to divide among its cues, and a cue's first vote is void: "San" before "Jose".
    of_author, cue = shared / authors, np.empty(len(index.entry), np.int32)
    for_examples, for_all = np.zeros((2, size + 2))
    for some in progress.chunks(len(cue), CHUNK_USES):
        first, entry = index.first[some], index.entry[some]
        opens_tweet = first == words.starts[index.tweet[some]]
        cue[some] = np.where(opens_tweet, size + 1, cue_of_spelling[words.tokens[first - 1]])
        vote = index.share_of_author[some] * of_author[entry]
        np.add.at(for_all, cue[some], vote)
        np.add.at(for_examples, cue[some], vote * is_example[entry])
    usual = for_examples.sum() / for_all.sum()
    lift = (np.maximum(for_examples - 1, 0) / usual + CUE_PRIOR) / (for_all + CUE_PRIOR)
    return lift.astype(np.float32)[cue]


def context_scores(
    corpus: Corpus, terms: Terms, index: PhraseIndex, score: np.ndarray, evidence: np.ndarray
) -> np.ndarray:
    """For each tweet, the log of how much its other words are those of local tweets, such as "downtown"."""
    counts = terms.counts(corpus.words.starts)
    as_evidence = np.flatnonzero((evidence[index.tweet] == index.entry) & (score > 0)[index.tweet])
    counts.data[index.first[as_evidence]] = counts.data[counts.indices == terms.none] = 0
    scored = index.tweet[as_evidence]
    bar = np.quantile(score, 1 - EXAMPLES)
    # An author's repeats share one vote, so the words of a bot's template come to count against a tweet.
    weight = (score[scored] / (score[scored] + bar)) ** 2 * index.share_of_author[as_evidence]
    examples = sparse.csr_matrix(
        (weight.astype(np.float32), (corpus.region[scored], scored)), shape=(len(corpus.regions), len(corpus))
    )
    by_region = (examples @ counts).tocoo()
    # The region that speaks most for a word is left out, or its dialect would vouch for itself.
    most = np.zeros(terms.none + 1, np.float32)
    np.maximum.at(most, by_region.col, by_region.data)
    in_examples = np.bincount(by_region.col, by_region.data, terms.none + 1) - most
    if not in_examples.any():
        return np.zeros(len(corpus))
    in_all = counts.T @ np.ones(len(corpus), np.float32)
    lift = np.log((in_examples * (in_all.sum() / in_examples.sum()) + WORD_PRIOR) / (in_all + WORD_PRIOR))
    total, length = counts @ lift.astype(np.float32), counts @ np.ones(len(lift), np.float32)
    return np.clip(total / np.sqrt(length + 1), -_LONGEST_LOG, _LONGEST_LOG).astype(np.float64)
