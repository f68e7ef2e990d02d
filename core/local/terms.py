"""The terms that the recommended ranking counts: words, hashtags and names of two words."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import distinct, is_first
from ..progress import Progress
from ..text.words import Kind
from .corpus import Corpus
from .sorting import sort_with_order

# Two words are one name when two authors capitalise them together, this many times as often as chance would.
PAIR_LIFT = 20
_CHUNK_TOKENS = 1_000_000


@dataclass(frozen=True)
class Terms:
    """One value for each token of a corpus.

    term: a word's number in the vocabulary; from `first_pair` up, a name that starts here and takes in the
        next token too; `none` for any other token.
    capital: how much its case looks like a name's: 2 for Detroit, 1 for MSU or LOL, 0 for lower case.
    inside: whether it is a word within a sentence, where a capital is the writer's choice.
    calm: for each tweet, the share of such words that are in lower case.
    """

    term: np.ndarray
    first_pair: int
    none: int
    capital: np.ndarray
    inside: np.ndarray
    calm: np.ndarray

    def counts(self, starts: np.ndarray) -> sparse.csr_matrix:
        """A row for each run of tokens and a column for each term and `none`. Repeats are not merged."""
        ones = np.ones(len(self.term), np.float32)
        return sparse.csr_matrix((ones, self.term.copy(), starts), shape=(len(starts) - 1, self.none + 1))


def find_terms(corpus: Corpus, progress: Progress) -> Terms:
    words, size = corpus.words, len(corpus.words.vocabulary)
    case = np.empty(len(words.spellings), np.uint8)
    for rows in progress.part(0, 0.2).chunks(len(case)):
        case[rows] = [spelling[0].isupper() * (2 - spelling.isupper()) for spelling in words.spellings[rows]]
    capital, kind = case[words.tokens], words.kind_of_spelling[words.tokens]
    is_word = kind == Kind.WORD
    inside = is_word & ~is_first(words.text_of_token)
    continues = np.isin(words.kind_of_spelling, (Kind.WORD, Kind.NUMBER)) | (
        np.array(words.spellings, object) == ","
    )
    inside[1:] &= continues[words.tokens[:-1]]
    progress.report(0.4)
    marked = inside & (capital > 0)
    chosen = np.bincount(words.text_of_token[inside], minlength=len(corpus))
    capitals = np.bincount(words.text_of_token[marked], minlength=len(corpus))
    # One capital is forgiven: it is that of the word in question.
    calm = (chosen - capitals + 0.5) / np.maximum(chosen, chosen - capitals + 1)
    term = words.word_of_spelling[words.tokens]
    progress.report(0.6)
    pairs = _capitalised_pairs(corpus, term, np.flatnonzero(marked[:-1] & marked[1:]), calm)
    starts, numbers = _find_pairs(term, is_word[:-1] & inside[1:], pairs, size, progress.part(0.7, 1))
    none = size + len(pairs)
    term[~is_word & (kind != Kind.HASHTAG)] = none
    term[starts + 1] = none
    term[starts] = size + numbers
    return Terms(term, size, none, capital, inside, calm.astype(np.float32))


def _capitalised_pairs(corpus: Corpus, word: np.ndarray, starts: np.ndarray, calm: np.ndarray) -> np.ndarray:
    """The sorted keys of the pairs that are names, from where two capitals stand together."""
    tweet, size = corpus.words.text_of_token, len(corpus.words.vocabulary)
    starts = starts[calm[tweet[starts]] > 0.5]
    keys, order = sort_with_order(word[starts].astype(np.int64) * size + word[starts + 1])
    keys = keys[is_first(keys) | is_first(corpus.author[tweet[starts[order]]])]
    pairs = distinct(keys)
    authors = np.diff(np.flatnonzero(is_first(keys)), append=len(keys))
    uses = np.bincount(word, minlength=size)
    of_first, of_second = uses[pairs // size], uses[pairs % size]
    # A few dozen tweets are too few for any pair to reach the lift, so half of both words' uses does too.
    enough = np.minimum(PAIR_LIFT * of_first * (of_second / len(word)), np.maximum(of_first, of_second) / 2)
    return pairs[authors >= np.maximum(enough, 2)]


def _find_pairs(
    word: np.ndarray, joinable: np.ndarray, pairs: np.ndarray, size: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Where the pairs start, however they are written, and which pair starts there."""
    opens, closes = np.zeros((2, size), bool)
    opens[pairs // size] = closes[pairs % size] = True
    starts, numbers = [np.empty(0, int)], [np.empty(0, int)]
    for rows in progress.chunks(len(joinable), _CHUNK_TOKENS):
        at = rows.start + np.flatnonzero(joinable[rows] & opens[word[rows]] & closes[word[1:][rows]])
        keys = word[at].astype(np.int64) * size + word[at + 1]
        nearest = np.searchsorted(pairs[:-1], keys)
        found = pairs[nearest] == keys
        starts.append(at[found])
        numbers.append(nearest[found])
    return np.concatenate(starts), np.concatenate(numbers)
