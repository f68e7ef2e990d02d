"""Local names within compound hashtags, such as Cleveland in #onlycleveland."""

from __future__ import annotations

import numpy as np

from ..arrays import is_first
from ..progress import Progress
from ..text.words import Kind, Words
from .corpus import Corpus
from .phrases import PhraseIndex
from .sorting import number_keys, rank_within
from .terms import Terms

NAMES_PER_REGION = 20
# Shorter words turn up in hashtags by accident.
SHORTEST_NAME = 4


def names_in_hashtags(
    corpus: Corpus, terms: Terms, uses: PhraseIndex, score: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tweets with a hashtag that starts or ends with one of their region's best names.

    Gives each tweet once, with the name's entry and its score, lowered where the author repeats it.
    """
    words = corpus.words
    names = _best_names(words, uses, score, len(corpus.regions))
    tags = np.flatnonzero((words.kind_of_spelling == Kind.HASHTAG)[words.tokens])
    tweet, tag_word = words.text_of_token[tags], terms.term[tags]
    number = number_keys(tag_word.astype(np.int64) * len(names) + corpus.region[tweet])
    example = np.empty(number.max(initial=-1) + 1, int)
    example[number] = np.arange(len(tags))
    affixes, entries = list(map(tuple, names)), np.full(len(example), -1)
    for rows in progress.chunks(len(example)):
        regions, tag_words = corpus.region[tweet[example[rows]]].tolist(), tag_word[example[rows]].tolist()
        for row, (region, word) in enumerate(zip(regions, tag_words, strict=True), rows.start):
            tag = words.vocabulary[word]
            if tag.startswith(affixes[region]) or tag.endswith(affixes[region]):
                name = next(name for name in affixes[region] if tag.startswith(name) or tag.endswith(name))
                entries[row] = names[region][name]
    found = entries[number] >= 0
    tweet, tag_word, entry = tweet[found], tag_word[found], entries[number[found]]
    habit = number_keys(entry * len(corpus) + corpus.author[tweet])
    in_tag = score[entry] / np.sqrt(np.bincount(habit)[habit])
    compound = np.flatnonzero(tag_word != terms.term[uses.first[uses.starts[entry]]])
    compound = compound[np.lexsort((-in_tag[compound], tweet[compound]))]
    best = compound[is_first(tweet[compound])]
    return tweet[best], entry[best], in_tag[best]


def _best_names(words: Words, uses: PhraseIndex, score: np.ndarray, regions: int) -> list[dict[str, int]]:
    """For each region, its best terms without spaces, best first, and their entries."""
    shared = np.flatnonzero((uses.authors > 1) & (score > 0))
    shared = shared[rank_within(uses.region[shared], score[shared]) <= NAMES_PER_REGION]
    names: list[dict[str, int]] = [{} for _ in range(regions)]
    for entry in shared[np.argsort(-score[shared], kind="stable")]:
        use = uses.starts[entry]
        tokens = words.tokens[uses.first[use] : uses.last[use] + 1]
        name = "".join(words.vocabulary[word] for word in words.word_of_spelling[tokens])
        if len(name) >= SHORTEST_NAME:
            names[uses.region[entry]].setdefault(name, entry)
    return names
