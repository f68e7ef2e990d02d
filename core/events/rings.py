"""Groups of accounts that speak with one voice: rings, which are no event, and pagers, which relay one."""

from __future__ import annotations

import numpy as np

from ..arrays import count_distinct, unique_pairs
from ..automation import Automation
from ..hashing import mix_bits
from ..tallies import extremes, tally
from ..text.words import Kind, Words
from .model import LIFT, MINORITY, SEED_AUTHORS


def post_one_text(label: np.ndarray, words: Words, automation: Automation, count: int) -> np.ndarray:
    """The groups in which nearly every tweet is the same sentence. A word or two, or a check-in, is none."""
    rows = np.flatnonzero((label >= 0) & ~automation.check_in)
    plain = words.take(rows).only(Kind.WORD, Kind.HASHTAG)
    is_sentence = np.diff(plain.starts) >= 3
    group, _, pair = unique_pairs(label[rows][is_sentence], _number_texts(plain)[is_sentence])
    return extremes(group, tally(pair).astype(float), count)[1] >= (1 - MINORITY) * tally(label, count)


def relay_one_message(
    label: np.ndarray, time: np.ndarray, words: Words, count: int, within: float
) -> np.ndarray:
    """Pagers tell of one thing at once, each in its own way. Rings have one way, and adverts many things."""
    rows = np.flatnonzero(label >= 0)
    group, plain = label[rows], words.take(rows).only(Kind.WORD, Kind.HASHTAG)
    wordings, tweets = count_distinct(group, _number_texts(plain), count), tally(group, count)
    tweet = plain.text_of_token
    groups, _, term = unique_pairs(group[tweet], plain.word_of_spelling[plain.tokens])
    is_shared = 2 * count_distinct(term, tweet, len(groups)) > tweets[groups]
    one_subject = LIFT * tally(group[tweet], count, is_shared[term]) >= tally(group[tweet], count)
    start, end = extremes(group, time[rows], count)
    return one_subject & (end - start <= within) & (wordings >= np.maximum(SEED_AUTHORS, tweets / LIFT))


def _number_texts(words: Words) -> np.ndarray:
    """Texts with the same words, in any order, get the same number."""
    text = np.zeros(len(words), np.uint64)
    np.add.at(text, words.text_of_token, mix_bits(words.word_of_spelling[words.tokens].astype(np.uint64)))
    return np.unique(text, return_inverse=True)[1]
