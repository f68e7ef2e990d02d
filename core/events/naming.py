"""The words that set each cluster apart, as people wrote them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import count_distinct, is_first, pack_pairs, starts_of, unique_pairs
from ..progress import Progress
from ..tallies import extremes, rank_in_run
from ..text.swearing import is_swearing
from ..text.term_matrix import commonness, rate_elsewhere
from ..text.words import CONTENT, Kind, Words, is_unspaced, normalise, split_words
from .pattern import PointPattern

# A few clusters are read at length; of very many, each is read briefly.
TWEETS_READ = 3000
FEWEST_READ, MOST_READ = 10, 200
BACKGROUND_TWEETS = 1000

CANDIDATES = 10
# Words after the first must be this much likelier in the cluster than elsewhere, as a logarithm.
LEAST_LIFT = 2.3
KEYWORDS = 6
LEAST_KEYWORD = 0.05
LABEL_TERMS, LABEL_LETTERS = 3, 36
# With less merit than this for each author, even the best word is chance, and would mislead as a label.
LEAST_LABEL = 0.15
# People swear at any shock, so it names an event only where nothing else does.
SWEARING_WEIGHT = 0.1
# A word grows into a phrase while this share of its authors go on in the same way.
PHRASE_SHARE = 0.6
PHRASE_REACH = 12
PHRASE_WORDS = 4


@dataclass(frozen=True)
class Name:
    label: str = ""
    keywords: tuple[str, ...] = ()
    example: str = ""


def name_clusters(
    pattern: PointPattern, label: np.ndarray, lead: np.ndarray, words: Words | None, progress: Progress
) -> list[Name]:
    """A name for each cluster, from a sample of its tweets against a sample of all others.

    `lead` is the word of `words` that each cluster's name starts with, or -1 to let the sample decide.
    """
    count = len(lead)
    if pattern.source.text is None:
        return [Name()] * count
    rows = _sample(pattern, label, count)
    texts = pattern.source.text[pattern.rows[rows]]
    read = split_words(texts, progress.part(0, 0.5)) if words is None else words.take(rows)
    group = np.where(label[rows] >= 0, label[rows], count)
    names: list[Name] = []
    usage = _Usage(read, group, pattern.author[rows])
    for clusters in progress.part(0.5, 1).chunks(count, 2000):
        first, last = np.searchsorted(group, [clusters.start, clusters.stop])
        names += _name_some(usage, np.arange(first, last), texts, lead)
    return names


def _sample(pattern: PointPattern, label: np.ndarray, count: int) -> np.ndarray:
    """Rows by cluster, spread over its authors and its time; then rows of no cluster."""
    members, others = np.flatnonzero(label >= 0), np.flatnonzero(label < 0)
    speaker = pack_pairs(label[members], pattern.author[members])
    order = np.argsort(speaker, kind="stable")
    members, turn = members[order], np.minimum(rank_in_run(speaker[order]), 255)
    scattered = members * 40_503 & 0xFFFF
    members = members[np.argsort(pack_pairs(label[members], turn << 16 | scattered), kind="stable")]
    each = np.clip(TWEETS_READ // count, FEWEST_READ, MOST_READ)
    step = max(1, len(others) // BACKGROUND_TWEETS)
    return np.append(members[rank_in_run(label[members]) < each], others[::step])


class _Usage:
    """The sample's tokens, and how many speakers (an author within a cluster) use each word."""

    def __init__(self, words: Words, group: np.ndarray, author: np.ndarray) -> None:
        self.words, self.group = words, group
        groups, _, self.speaker = unique_pairs(group, author)
        self.speakers = np.bincount(groups)
        self.users = count_distinct(
            words.word_of_spelling[words.tokens], self.speaker[words.text_of_token], len(words.vocabulary)
        )


def _name_some(usage: _Usage, sample: np.ndarray, texts: np.ndarray, lead: np.ndarray) -> list[Name]:
    """Names for the clusters that these texts of the sample belong to."""
    words = usage.words.take(sample)
    text, spelling = words.text_of_token, words.tokens
    word, kind = words.word_of_spelling[spelling], words.kind_of_spelling[spelling]
    group = usage.group[sample]
    cluster, speaker = group[text], usage.speaker[sample][text]

    known, spelling = np.unique(spelling, return_inverse=True)
    spellings = [words.spellings[number] for number in known.tolist()]

    term, authors = _support(pack_pairs(cluster, word), speaker)
    inside = usage.speakers[cluster]
    common = commonness(spellings, words.kind_of_spelling[known])[spelling]
    elsewhere = rate_elsewhere(authors, usage.users[word], inside, int(usage.speakers.sum()), common)
    lift = np.log(authors / inside / elsewhere)
    # One author's word says little about a cluster. A hashtag is the name that people chose for it.
    weight = (authors - 0.75) * np.maximum(lift, 0.01) * np.isin(kind, CONTENT)
    merit = weight * np.select([kind == Kind.HASHTAG, kind == Kind.EMOJI], [1.5, 0.3], 1)
    # No reader would call an event "on", "en" or "SF", though such a word may be part of its phrase.
    merit *= np.array(
        [len(text) > 2 or not (text.isalpha() and text.lower() != text.upper()) for text in spellings], bool
    )[spelling]
    swears = np.array([is_swearing(normalise(text)) for text in spellings], bool)[spelling]
    merit[swears] *= SWEARING_WEIGHT
    leads = (word == lead[cluster]) & np.isin(kind, (Kind.WORD, Kind.HASHTAG)) & (merit > 0)
    strongest = extremes(cluster, merit, len(lead))[1]
    merit[leads] = np.maximum(strongest[cluster[leads]] * 1.01, inside[leads])

    plain = np.isin(kind, (Kind.WORD, Kind.NUMBER)) & ~swears
    joins = np.flatnonzero(plain[:-1] & plain[1:] & (text[:-1] == text[1:]))
    # Authors who go on from each token to the next. The spare last cell also ends a phrase at token 0.
    onward = np.zeros(len(word) + 1, int)
    onward[joins] = _support(pack_pairs(term[joins], term[joins + 1]), speaker[joins])[1]

    written = _support(pack_pairs(cluster, spelling), speaker)[1]
    order = np.lexsort((-onward[:-1] - np.roll(onward, 1)[:-1], -written * (merit > 0), term))
    seeds = order[is_first(term[order])]
    seeds = np.sort(seeds[merit[seeds] > 0])
    seeds = seeds[np.lexsort((-merit[seeds], cluster[seeds]))]
    rank = rank_in_run(cluster[seeds])
    seeds = seeds[(rank == 0) | ((rank < CANDIDATES) & (lift[seeds] >= LEAST_LIFT))]
    unspaced = np.array([bool(is_unspaced(text)) for text in spellings], bool)[spelling]
    first, last = (_grow(seeds, step, onward, authors, lift, unspaced) for step in (-1, 1))

    once = np.unique(pack_pairs(text, term), return_index=True)[1]
    typical = np.bincount(text[once], weight[once], len(sample)) / np.sqrt(np.diff(words.starts) + 10)
    examples = np.lexsort((-typical, group))
    examples = texts[sample[examples[is_first(group[examples])]]]

    tokens = np.array(spellings, object)[spelling].tolist()
    phrases = [
        tokens[seed] if start == end else _phrase(tokens[start : end + 1], seed - start, source)
        for seed, start, end, source in zip(
            seeds.tolist(), first.tolist(), last.tolist(), texts[sample[text[seeds]]], strict=True
        )
    ]
    candidates = list(zip(phrases, merit[seeds].tolist(), authors[seeds].tolist(), strict=True))
    bounds = starts_of(np.bincount(cluster[seeds] - group[0], minlength=len(examples))).tolist()
    crowds = usage.speakers[group[0] : group[-1] + 1].tolist()
    return [
        _choose(candidates[start:end], crowd, example)
        for (start, end), crowd, example in zip(pairwise(bounds), crowds, examples, strict=True)
    ]


def _support(keys: np.ndarray, speaker: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each item: the number of its key, and how many speakers have that key."""
    known, number = np.unique(keys, return_inverse=True)
    return number, count_distinct(number, speaker, len(known))[number]


def _grow(
    seeds: np.ndarray,
    step: int,
    onward: np.ndarray,
    authors: np.ndarray,
    lift: np.ndarray,
    unspaced: np.ndarray,
) -> np.ndarray:
    """Where each seed's phrase ends in one direction. It may pass a common word, but not end on one.

    A pair of characters is no word, so such a phrase goes on as far as its authors agree.
    """
    needed = np.maximum(2, PHRASE_SHARE * authors[seeds])
    reached, end = seeds.copy(), seeds
    for _ in range(PHRASE_REACH):
        reached += step * (onward[reached + min(step, 0)] >= needed)
        end = np.where(unspaced[reached] | (lift[reached] >= 0.6 * lift[seeds]), reached, end)
    return end


def _phrase(tokens: list[str], seed: int, source: str) -> str:
    """Tokens as one phrase, with the character pairs of unspaced scripts joined up again."""
    pieces, seed_piece = tokens[:1], 0
    for place, (before, token) in enumerate(pairwise(tokens), 1):
        shared = 0 if token.isascii() else _overlap(before, token)
        if shared and before + token[shared:] in source:
            pieces[-1] += token[shared:]
        else:
            pieces.append(token)
        if place == seed:
            seed_piece = len(pieces) - 1
    start = max(0, min(seed_piece - 1, len(pieces) - PHRASE_WORDS))
    return " ".join(pieces[start : start + PHRASE_WORDS])


def _overlap(before: str, token: str) -> int:
    return next((size for size in range(len(token) - 1, 0, -1) if before.endswith(token[:size])), 0)


def _choose(candidates: list[tuple[str, float, int]], crowd: int, example: str) -> Name:
    """Keywords without near-repeats, and a label of the strongest."""
    keywords: list[str] = []
    keys: list[str] = []
    label: list[str] = []
    for phrase, merit, authors in candidates:
        parts = normalise(phrase).split()
        key = "".join(parts)
        if any(_alike(key, other) for other in keys):
            continue
        if keywords and merit < candidates[0][1] * LEAST_KEYWORD and (authors < 2 or len(keywords) > 2):
            break
        keys += {key, *(part for part in parts if len(part) > 3)}
        keywords.append(phrase)
        strong = merit >= candidates[0][1] / 3 and authors >= min(2, candidates[0][2])
        fits = len(label) < LABEL_TERMS and sum(map(len, label)) + len(phrase) <= LABEL_LETTERS
        if not label or (strong and fits and phrase[-1].isalnum()):
            label.append(phrase)
        if len(keywords) == KEYWORDS:
            break
    telling = candidates and candidates[0][1] >= LEAST_LABEL * crowd
    return Name(", ".join(label) if telling else "", tuple(keywords), example)


def _alike(first: str, second: str) -> bool:
    return first in second or second in first or first[:5] == second[:5] or first[-7:] == second[-7:]
