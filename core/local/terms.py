"""The terms that the recommended ranking counts: words, hashtags and names of two words."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import distinct, is_first, pack_pairs, unpack_pairs
from ..progress import Progress
from ..text.words import Kind, Words, split_words
from .corpus import Corpus
from .phrases import PhraseIndex
from .sorting import number_keys, rank_within, sort_with_order

# Two words are one name when two authors capitalise them together, this many times as often as chance would.
PAIR_LIFT = 20
# So many of a region's best names are sought within hashtags, such as Cleveland in #onlycleveland.
NAMES_PER_REGION = 20
# Shorter words turn up in hashtags by accident.
SHORTEST_NAME = 4
# An author who uses a term more often than this is signing their tweets with it.
HABIT_REPEATS = 8
_CHUNK_TOKENS = 1_000_000


@dataclass(frozen=True)
class Terms:
    """One value for each token of a corpus.

    term: a word's number in the vocabulary; from `first_pair` up, a name that starts here and takes in the
        next token too; `none` for any other token.
    pairs: not for each token, but for each term from `first_pair` up: its two words, packed.
    capital: how much its case looks like a name's: 2 for Detroit, 1 for MSU or LOL, 0 for lower case.
    inside: whether it is a word within a sentence, where a capital is the writer's choice.
    calm: for each tweet, the share of such words that are in lower case.
    """

    term: np.ndarray
    first_pair: int
    none: int
    pairs: np.ndarray
    capital: np.ndarray
    inside: np.ndarray
    calm: np.ndarray

    def spelled(self, vocabulary: list[str], terms: np.ndarray) -> list[str]:
        """These terms in lower case."""
        first, second = (half.tolist() for half in unpack_pairs(self.pairs))
        return [
            vocabulary[term]
            if (pair := term - self.first_pair) < 0
            else f"{vocabulary[first[pair]]} {vocabulary[second[pair]]}"
            for term in terms.tolist()
        ]

    def counts(self, starts: np.ndarray) -> sparse.csr_matrix:
        """A row for each run of tokens and a column for each term and `none`. Repeats are not merged."""
        ones = np.ones(len(self.term), np.float32)
        return sparse.csr_matrix((ones, self.term.copy(), starts), shape=(len(starts) - 1, self.none + 1))


def find_terms(corpus: Corpus, known_names: list[str], progress: Progress) -> Terms:
    """Besides the pairs that authors capitalise, the `known_names` of two words are one term each."""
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
    pairs = distinct(np.concatenate([pairs, _known_pairs(words, known_names)]))
    starts, numbers = _find_pairs(term, is_word[:-1] & inside[1:], pairs, size, progress.part(0.7, 1))
    none = size + len(pairs)
    term[~is_word & (kind != Kind.HASHTAG)] = none
    term[starts + 1] = none
    term[starts] = size + numbers
    return Terms(term, size, none, pairs, capital, inside, calm.astype(np.float32))


def _capitalised_pairs(corpus: Corpus, word: np.ndarray, starts: np.ndarray, calm: np.ndarray) -> np.ndarray:
    """The sorted keys of the pairs that are names, from where two capitals stand together."""
    tweet, size = corpus.words.text_of_token, len(corpus.words.vocabulary)
    starts = starts[calm[tweet[starts]] > 0.5]
    keys, order = sort_with_order(pack_pairs(word[starts], word[starts + 1]))
    keys = keys[is_first(keys) | is_first(corpus.author[tweet[starts[order]]])]
    pairs = distinct(keys)
    authors = np.diff(np.flatnonzero(is_first(keys)), append=len(keys))
    uses = np.bincount(word, minlength=size)
    of_first, of_second = (uses[half] for half in unpack_pairs(pairs))
    # A few dozen tweets are too few for any pair to reach the lift, so half of both words' uses does too.
    enough = np.minimum(PAIR_LIFT * of_first * (of_second / len(word)), np.maximum(of_first, of_second) / 2)
    return pairs[authors >= np.maximum(enough, 2)]


def _known_pairs(words: Words, names: list[str]) -> np.ndarray:
    """The keys of the names of two words that the corpus has both of."""
    named = split_words(names)
    wanted = set(named.vocabulary)
    number = {word: number for number, word in enumerate(words.vocabulary) if word in wanted}
    word = np.array([number.get(word, -1) for word in named.vocabulary], np.int64)[named.word_of_spelling]
    starts = named.starts[:-1][np.diff(named.starts) == 2]
    first, second = word[named.tokens[starts]], word[named.tokens[starts + 1]]
    return pack_pairs(first, second)[(first >= 0) & (second >= 0)]


def _find_pairs(
    word: np.ndarray, joinable: np.ndarray, pairs: np.ndarray, size: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Where the pairs start, however they are written, and which pair starts there."""
    opens, closes = np.zeros((2, size), bool)
    first, second = unpack_pairs(pairs)
    opens[first] = closes[second] = True
    starts, numbers = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for rows in progress.chunks(len(joinable), _CHUNK_TOKENS):
        at = rows.start + np.flatnonzero(joinable[rows] & opens[word[rows]] & closes[word[1:][rows]])
        keys = pack_pairs(word[at], word[at + 1])
        nearest = np.searchsorted(pairs[:-1], keys)
        found = pairs[nearest] == keys
        starts.append(at[found])
        numbers.append(nearest[found])
    return np.concatenate(starts), np.concatenate(numbers)


def repetition_weight(repeats: np.ndarray) -> np.ndarray:
    """What one use of a term counts, if its author uses it so many times: a habit next to nothing."""
    return 1 / (np.sqrt(repeats) * (1 + (repeats / HABIT_REPEATS) ** 4))


def names_in_hashtags(
    corpus: Corpus, terms: Terms, index: PhraseIndex, score: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tweets with a hashtag that starts or ends with one of their region's best names.

    Gives each tweet once, with the name's entry and its score, lowered where the author repeats it.
    """
    words = corpus.words
    names = _best_names(words, index, score, len(corpus.regions))
    tags = np.flatnonzero((words.kind_of_spelling == Kind.HASHTAG)[words.tokens])
    tweet, tag_word = words.text_of_token[tags], terms.term[tags]
    number = number_keys(tag_word.astype(np.int64) * len(names) + corpus.region[tweet])
    example = np.empty(number.max(initial=-1) + 1, np.int64)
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
    habit = number_keys(pack_pairs(entry, corpus.author[tweet]))
    in_tag = score[entry] * repetition_weight(np.bincount(habit)[habit])
    compound = np.flatnonzero(tag_word != terms.term[index.first[index.starts[entry]]])
    compound = compound[np.lexsort((-in_tag[compound], tweet[compound]))]
    best = compound[is_first(tweet[compound])]
    return tweet[best], entry[best], in_tag[best]


def _best_names(words: Words, index: PhraseIndex, score: np.ndarray, regions: int) -> list[dict[str, int]]:
    """For each region, its best terms without spaces, best first, and their entries."""
    best = np.flatnonzero(score > 0)
    best = best[rank_within(index.region[best], score[best]) <= NAMES_PER_REGION]
    names: list[dict[str, int]] = [{} for _ in range(regions)]
    for entry in best[np.argsort(-score[best], kind="stable")]:
        use = index.starts[entry]
        tokens = words.tokens[index.first[use] : index.last[use] + 1]
        name = "".join(words.vocabulary[word] for word in words.word_of_spelling[tokens])
        if len(name) >= SHORTEST_NAME:
            names[index.region[entry]].setdefault(name, entry)
    return names
