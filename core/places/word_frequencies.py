"""How common a word is in each of 42 languages, which tells "Reading" the town from "reading".

Frequencies are on the Zipf scale: the base-10 logarithm of a word's uses in a billion words.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from ..arrays import is_first
from .gazetteer import FOLDER, PlaceKind, load_gazetteer, read_columns

ZIPF_STEP, RAREST_ZIPF, LEAST_FAME = 0.1, 2.5, -4.0
# The words are few, so shorter keys tell them apart.
DROPPED_BITS = 10
ENGLISH = 0

# English words turn up in every language, at about a fifth of their own rate.
_LOAN_DISCOUNT = 0.7


@dataclass(frozen=True)
class WordFrequencies:
    """keys: the sorted short keys of the words.

    zipf_steps: (words + 1, languages); 0 for a rare word. The last row serves for all unknown words.
    evidence: (words, languages): how far a word is above the rare ones, for telling languages apart.
    fame: (languages, countries + 1): what a town's Zipf value exceeds log10 of its population by.
        Dutch speaks of Dutch towns more than of others. The last column serves for no country.
    country_column: the column of `fame` for each row of the gazetteer.
    """

    keys: np.ndarray
    zipf_steps: np.ndarray
    evidence: sparse.csr_matrix
    fame: np.ndarray
    country_column: np.ndarray

    def words_of(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key's word; -1 for an unknown one."""
        short = keys >> DROPPED_BITS
        found = np.searchsorted(self.keys, short)
        return np.where(self.keys.take(found, mode="clip") == short, found, -1)

    def languages_of(self, words: np.ndarray, text: np.ndarray, texts: int) -> np.ndarray:
        """Each text's likeliest language by naive Bayes, from its `words`; English without evidence."""
        known = words >= 0
        starts = np.searchsorted(text[known], np.arange(texts + 1))
        uses = sparse.csr_matrix(
            (np.ones(starts[-1], np.float32), words[known], starts), (texts, len(self.keys))
        )
        return (uses @ self.evidence).toarray().argmax(axis=1)

    def zipf(self, words: np.ndarray, languages: np.ndarray) -> np.ndarray:
        own, english = self.zipf_steps[words, languages], self.zipf_steps[words, ENGLISH]
        return np.maximum(own * ZIPF_STEP, english * ZIPF_STEP - _LOAN_DISCOUNT).clip(RAREST_ZIPF - 0.5)

    def highest_zipf(self, words: np.ndarray) -> np.ndarray:
        """In whichever language each word is commonest."""
        return (self.zipf_steps[words].max(axis=1) * ZIPF_STEP).clip(RAREST_ZIPF - 0.5)

    def fame_of(self, countries: np.ndarray, languages: np.ndarray) -> np.ndarray:
        return self.fame[languages, self.country_column[countries]]

    def highest_fame(self, countries: np.ndarray) -> np.ndarray:
        return self.fame.max(axis=0)[self.country_column[countries]]


@cache
def load_word_frequencies() -> WordFrequencies:
    stored, places = read_columns(FOLDER / "words.npz"), load_gazetteer()
    keys, language, steps = np.cumsum(stored["key_steps"]), stored["language"], stored["zipf"]
    word = np.cumsum(is_first(keys)) - 1
    zipf_steps = np.zeros((word[-1] + 2, int(language.max()) + 1), np.uint8)
    zipf_steps[word, language] = steps
    above_rare = (steps * ZIPF_STEP - 3.5).clip(0).astype(np.float32)
    evidence = sparse.csr_matrix((above_rare, (word, language)))
    evidence.eliminate_zeros()

    countries = np.flatnonzero(places.kind == PlaceKind.COUNTRY)
    country_column = np.full(len(places) + 1, -1, np.int16)
    country_column[countries] = np.arange(len(countries))
    fame = stored["fame"].reshape(-1, len(countries)) * ZIPF_STEP
    fame = np.pad(fame, ((0, 0), (0, 1)), constant_values=LEAST_FAME)
    return WordFrequencies(keys[is_first(keys)], zipf_steps, evidence, fame, country_column)
