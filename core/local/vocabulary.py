"""What a region's terms stand for: a place, a name of its own, or an everyday subject such as the weather."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import count_distinct, unique_pairs
from ..progress import Progress
from ..tallies import best_of, look_up
from ..text.settings import Language
from ..text.words import Kind
from .corpus import Corpus
from .phrases import PhraseIndex, index_phrases
from .recommended import capitalised_share, lean_to_region
from .terms import Terms, find_terms
from .thesaurus import language_of_entries, load_thesauri
from .toponyms import RegionExtents, place_shares, town_names

# How much a name says of its tweets' usual subject, where a word that tells it, such as "snow", says 1.
INHERITED = 0.7
# A term is its region's own from this lean up, if this share of its uses are in the top tweets.
OWN_LEAN, OWN_TOP_SHARE = 0.1, 0.3
# It is a name from this share of capitals up.
NAME_CAPITALS = 0.25
# A name is a place's if the gazetteer gives this share of its meaning to places, or this share of its
# uses follow a word such as "in".
PLACE_SHARE = 0.11
AFTER_CUE_SHARE = 0.25
# A name takes on a subject that this share of its tweets speak of: the Pistons are sport.
SUBJECT_SHARE = 0.12

# A cue stands before at least this share of known places, and this many times as often as by chance.
_CUE_SHARE, _CUE_LIFT = 0.02, 5
# Only words such as "the" stand before this share of all terms.
_ARTICLE_SHARE = 0.002
# With fewer authors, a word may follow "in" by chance.
_NICKNAME_AUTHORS = 3


@dataclass(frozen=True)
class Vocabulary:
    """One value for each entry of `index`: one term in one region.

    word: the term in lower case.
    is_own: it belongs to the region, and is no place. is_name: it is also written as a name or hashtag.
    subject: its position in `subject_names()`, or that of its tweets' usual subject; -1 for none.
    weight: how much it says of that subject: 1, `INHERITED` or `HINT`.
    """

    index: PhraseIndex
    word: np.ndarray
    is_place: np.ndarray
    is_name: np.ndarray
    is_own: np.ndarray
    subject: np.ndarray
    weight: np.ndarray


def read_vocabulary(corpus: Corpus, is_top: np.ndarray, assumed: Language, progress: Progress) -> Vocabulary:
    """Index all terms of the corpus, and judge those that some top tweet uses, each in its own language."""
    extents = RegionExtents.of(corpus.lon, corpus.lat, corpus.region, corpus.regions)
    terms = find_terms(corpus, town_names(extents), progress.part(0, 0.3))
    first = np.flatnonzero(terms.term != terms.none).astype(np.int32)
    last = first + (terms.term[first] >= terms.first_pair)
    index = index_phrases(corpus, terms.term[first], first, last, progress.part(0.3, 0.6))

    word, place_share = np.full(len(index), "", object), np.zeros(len(index))
    subject, weight = np.full(len(index), -1), np.zeros(len(index))
    judged = np.flatnonzero(index.total(is_top[index.tweet]))
    thesauri, language = load_thesauri(), language_of_entries(corpus, index, assumed)
    for rows in progress.part(0.6, 0.9).chunks(len(judged)):
        some = judged[rows]
        spelled = terms.spelled(corpus.words.vocabulary, terms.term[index.first[index.starts[some]]])
        word[some], place_share[some] = spelled, place_shares(spelled, index.region[some], extents)
        for number, thesaurus in enumerate(thesauri):
            its = some[language[some] == number]
            subject[its], weight[its] = thesaurus.senses_of(word[its])
            place_share[its[thesaurus.ends_as_place(word[its])]] = 1

    is_name = _is_name(corpus, terms, index)
    is_own = _is_own(corpus, index, is_top, is_name)
    # "Central Park" is a place, but "park" and "college" are words, whatever towns bear them.
    is_listed = (place_share >= PLACE_SHARE) & ((subject < 0) | (index.first < index.last)[index.starts])
    cues = frozenset().union(*(thesauri[number].place_cues for number in set(language[judged]) - {-1}))
    after_cue = _share_after_place_cue(corpus, index, is_listed & is_own, cues)
    is_place = is_listed & (is_own | (is_name & (after_cue >= AFTER_CUE_SHARE / 2)))
    subject[is_place], weight[is_place] = -1, 0

    is_nickname = is_own & (subject < 0) & (after_cue >= AFTER_CUE_SHARE)
    is_place |= is_nickname & (index.authors >= _NICKNAME_AUTHORS)
    is_own &= ~is_nickname & ~is_place

    usual_subject = _usual_subject(corpus, index, np.where(weight == 1, subject, -1))
    inherits = is_own & (subject < 0) & (usual_subject >= 0)
    subject[inherits], weight[inherits] = usual_subject[inherits], INHERITED
    return Vocabulary(index, word, is_place, is_name & is_own, is_own, subject, weight)


def _is_own(corpus: Corpus, index: PhraseIndex, is_top: np.ndarray, is_name: np.ndarray) -> np.ndarray:
    """Marks the terms that lean to their region and are often in its top tweets, as dialect is not."""
    share = np.bincount(corpus.region_of_author) / (len(corpus.region_of_author) + 1)
    everywhere = np.bincount(index.phrase, index.authors)[index.phrase]
    leans = lean_to_region(index.authors, everywhere, share[index.region]) >= OWN_LEAN
    in_top = index.total(is_top[index.tweet] * index.share_of_author) / index.authors
    # Where most tweets are top tweets, any word is often in them.
    return leans & (in_top >= OWN_TOP_SHARE) & (is_name | (in_top >= 2 * is_top.mean()))


def _is_name(corpus: Corpus, terms: Terms, index: PhraseIndex) -> np.ndarray:
    """Marks the terms that are often capitalised, or mostly written as hashtags."""
    as_hashtag = (corpus.words.kind_of_spelling == Kind.HASHTAG)[corpus.words.tokens[index.first]]
    return (capitalised_share(terms, index) >= NAME_CAPITALS) | (2 * index.total(as_hashtag) > index.uses)


def _share_after_place_cue(
    corpus: Corpus, index: PhraseIndex, is_place: np.ndarray, known_cues: frozenset[str]
) -> np.ndarray:
    """For each entry, how often it closely follows a word that known places follow: "in bk", "in the bx"."""
    words, size = corpus.words, len(corpus.words.vocabulary)
    word_of_token = np.where(words.kind_of_spelling == Kind.WORD, words.word_of_spelling, size)[words.tokens]
    before, two_before = (
        np.where(
            index.first - back >= words.starts[index.tweet],
            word_of_token.take(index.first - back, mode="clip"),
            size,
        )
        for back in (1, 2)
    )
    before_any, before_place = (
        np.bincount(before, votes, size + 1) / max(votes.sum(), 1)
        for votes in (index.share_of_author, index.share_of_author * is_place[index.entry])
    )
    is_cue = (before_place >= _CUE_SHARE) & (before_place >= _CUE_LIFT * before_any)
    is_cue[:size] |= np.fromiter(map(known_cues.__contains__, words.vocabulary), bool, size)
    is_cue[size] = False
    is_common = before_any >= _ARTICLE_SHARE
    follows = is_cue[before] | (is_cue[two_before] & is_common[before] & (before < size))
    return index.total(follows * index.share_of_author) / index.authors


def _usual_subject(corpus: Corpus, index: PhraseIndex, subject: np.ndarray) -> np.ndarray:
    """For each entry, the subject that two authors and enough of its tweets speak of; else -1."""
    subject_of_use = plurality(index.tweet, subject[index.entry], np.ones(len(index.entry)), len(corpus))[
        index.tweet
    ]
    usual = plurality(index.entry, subject_of_use, index.share_of_author, len(index))
    agrees = subject_of_use == usual[index.entry]
    authors = count_distinct(index.entry[agrees], corpus.author[index.tweet[agrees]], len(index))
    share = index.total(agrees * index.share_of_author) / index.authors
    return np.where((authors >= 2) & (share >= SUBJECT_SHARE), usual, -1)


def plurality(group: np.ndarray, choice: np.ndarray, weight: np.ndarray, groups: int) -> np.ndarray:
    """The choice with the greatest total weight in each group, the lowest on a tie. -1 is no choice."""
    cast = choice >= 0
    group, choice, pair = unique_pairs(group[cast], choice[cast])
    return look_up(choice, best_of(group, np.bincount(pair, weight[cast], len(group)), groups))
