"""The recommended ranking: words and pairs that many of a region's authors use, and few others."""

from __future__ import annotations

import numpy as np
from scipy.special import xlogy

from ..progress import Progress
from ..text.words import Kind
from .corpus import Corpus
from .counting import Scoring, best_entries, tally


def score_recommended(corpus: Corpus, progress: Progress) -> Scoring:
    words = corpus.words
    token = np.flatnonzero(np.isin(words.kind_of_spelling, (Kind.WORD, Kind.HASHTAG))[words.tokens])
    phrases = tally(corpus, words.word_of_spelling[words.tokens[token]], token, token, progress)
    voices = np.bincount(corpus.region_of_voice)
    here, everywhere = phrases.authors, phrases.everywhere(phrases.authors)
    expected = everywhere * voices[phrases.region] / voices.sum()
    ratio = xlogy(here, here / expected) + xlogy(
        everywhere - here, (everywhere - here) / (everywhere - expected)
    )
    score = np.where((here > expected) & (here > 1), ratio, 0)
    of_tweet, evidence = best_entries(phrases, score[phrases.entry], len(corpus))
    return Scoring(of_tweet, np.where(of_tweet > 0, evidence, -1), phrases, score, {"concentration": score})
