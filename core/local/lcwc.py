"""Location Centric Word Co-occurrence (Rakesh, Reddy, Singh and Ramachandran), and its frequency baseline."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import distinct, pack_pairs, unpack_pairs
from ..progress import Progress
from ..tallies import look_up, tally
from ..text.language import is_stop_word, stemmed
from ..text.settings import Language
from ..text.words import Kind
from .corpus import Corpus
from .phrases import PhraseIndex, Scoring, best_uses, index_phrases
from .sorting import number_keys

# Equation 2 divides by zero for a phrase that no other region uses. It counts as in half a document.
_UNSEEN_FREQUENCY = 0.5


@dataclass(frozen=True)
class Stems:
    """What is left of a corpus after cleaning: each word's `token` in the corpus, and its `stem`."""

    token: np.ndarray
    stem: np.ndarray


def find_stems(corpus: Corpus, language: Language, progress: Progress) -> Stems:
    """Words and hashtags without stop words. Mentions, links, numbers, symbols and the retweet mark go."""
    words = corpus.words
    dropped = is_stop_word(words, language, progress.part(0, 0.05))
    if "rt" in words.vocabulary:
        dropped[words.vocabulary.index("rt")] = True
    kept = np.isin(words.kind_of_spelling, (Kind.WORD, Kind.HASHTAG)) & ~dropped[words.word_of_spelling]
    token = np.flatnonzero(kept[words.tokens]).astype(np.int32)
    return Stems(
        token, stemmed(words, language, progress.part(0.05, 1)).word_of_spelling[words.tokens[token]]
    )


def secondary_documents(corpus: Corpus, home_of_account: np.ndarray, most: int) -> np.ndarray:
    """Algorithm 1's TD_s: for each tweet its author's location, or -1 if not among the `most` top tweeting.

    A tweet without an author stands for its own region.
    """
    location = np.where(corpus.account >= 0, look_up(home_of_account, corpus.account), corpus.region)
    top_tweeting = np.argsort(-tally(location), kind="stable")[:most]
    return np.where(np.isin(location, top_tweeting), location, -1)


def score_lcwc(
    corpus: Corpus,
    stems: Stems,
    length: int,
    document: np.ndarray,
    network: np.ndarray | None,
    progress: Progress,
) -> Scoring:
    """PMI x TF x IDF of each tweet's best phrase of `length` words, times its author's `network` score.

    `document` and `network` have a value for each tweet.
    """
    phrases = _phrases(corpus, stems, length, progress.part(0, 0.5))
    tf = _term_frequency(phrases)
    pmi = np.log(tf / _by_chance(corpus, stems, phrases, length, progress.part(0.5, 0.8)))
    idf = _inverse_document_frequency(phrases, document, len(corpus.regions))
    weight, factors = pmi * tf * idf, {"pmi": pmi, "tf": tf, "idf": idf}
    of_tweet, evidence = best_uses(phrases, weight, len(corpus), progress.part(0.8, 0.9))
    if network is not None:
        factors["network"] = np.maximum.reduceat(network[phrases.tweet], phrases.starts)
        weight *= factors["network"]
        of_tweet *= network
    return Scoring(of_tweet, evidence, phrases, weight, factors)


def score_frequency(corpus: Corpus, stems: Stems, progress: Progress) -> Scoring:
    """The TF of each tweet's most frequent pair of words."""
    phrases = _phrases(corpus, stems, 2, progress.part(0, 0.8))
    tf = _term_frequency(phrases)
    return Scoring(*best_uses(phrases, tf, len(corpus), progress.part(0.8, 1)), phrases, tf, {"tf": tf})


def _phrases(corpus: Corpus, stems: Stems, length: int, progress: Progress) -> PhraseIndex:
    tweet = corpus.words.text_of_token[stems.token]
    starts = np.flatnonzero(tweet[: 1 - length] == tweet[length - 1 :]).astype(np.int32)
    keys = stems.stem[starts].astype(np.int64)
    for offset in range(1, length):
        progress.check()
        if offset > 1:  # Three words' numbers would not fit in one key.
            keys = number_keys(keys)
            progress.check()
        keys = keys * len(corpus.words.spellings) + stems.stem[starts + offset]
    return index_phrases(corpus, keys, stems.token[starts], stems.token[starts + length - 1], progress)


def _by_chance(
    corpus: Corpus, stems: Stems, phrases: PhraseIndex, length: int, progress: Progress
) -> np.ndarray:
    """For each entry, the product of its words' shares of all the words of its region."""
    share = _word_shares(corpus, stems)
    progress.report(0.7)
    stem_at_token = np.empty(len(corpus.words.tokens), np.int32)
    stem_at_token[stems.token] = np.arange(len(stems.token), dtype=np.int32)
    example = stem_at_token[phrases.first[phrases.starts]]
    by_chance = share[example]
    for offset in range(1, length):
        by_chance *= share[offset:][example]
    return by_chance


def _word_shares(corpus: Corpus, stems: Stems) -> np.ndarray:
    region = corpus.region[corpus.words.text_of_token[stems.token]]
    word = number_keys(stems.stem.astype(np.int64) * len(corpus.regions) + region)
    return np.bincount(word)[word] / np.bincount(region)[region]


def _term_frequency(phrases: PhraseIndex) -> np.ndarray:
    return phrases.uses / np.bincount(phrases.region, phrases.uses)[phrases.region]


def _inverse_document_frequency(phrases: PhraseIndex, document: np.ndarray, regions: int) -> np.ndarray:
    """Equation 2 for each entry, over the secondary documents other than that of the entry's own region."""
    document_of_use = document[phrases.tweet]
    is_compared = document_of_use >= 0
    in_document = distinct(
        pack_pairs(phrases.phrase[phrases.entry[is_compared]], document_of_use[is_compared])
    )
    frequency = np.bincount(unpack_pairs(in_document)[0], minlength=len(phrases))[phrases.phrase]
    frequency -= np.isin(pack_pairs(phrases.phrase, phrases.region), in_document, assume_unique=True)
    is_document = tally(document, regions) > 0
    others = np.maximum(is_document.sum() - is_document, 1)[phrases.region]
    return np.log(others / np.maximum(frequency, _UNSEEN_FREQUENCY))
