"""The everyday subjects that words stand for, with a thesaurus for each language in resources/subjects."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..resources import RESOURCES
from ..text.settings import Language
from ..text.words import Kind
from .corpus import Corpus
from .phrases import PhraseIndex

# How much a hint such as "cold" says of its subject, where a word that tells it, such as "snow", says 1.
HINT = 0.3

# Grammar words are about a fifth of the words of their own language.
_OWN_GRAMMAR_SHARE, _LEAST_GRAMMAR_SHARE = 0.2, 0.07
# Fewer words than this say little of their language.
_PRIOR_WORDS = 8
# The first part of a compound has at least this many letters.
_SHORTEST_PART = 3
_ENTRY = re.compile(r"^(\w[^:\n]*):(.*(?:\n .*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Thesaurus:
    """Joins the words of one subject. `senses` gives each word's position in `subject_names()`, and weight.

    heads: words that give a compound its subject, as "storing" does in "stroomstoring"; the longest first.
    place_endings: last words that make a name a place's, such as "bridge". place_cues: words such as "in".
    grammar: common words that show a text to be in this language.
    """

    language: Language
    senses: dict[str, tuple[int, float]]
    heads: tuple[str, ...]
    place_endings: frozenset[str]
    place_cues: frozenset[str]
    grammar: frozenset[str]

    def senses_of(self, terms: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """The subject (-1 for none) and weight of each term in lower case. "star lounge" is a lounge."""
        senses = np.array([self._sense(term) for term in terms], float).reshape(-1, 2)
        return senses[:, 0].astype(np.int64), senses[:, 1]

    def ends_as_place(self, terms: Iterable[str]) -> np.ndarray:
        return np.array([term.partition(" ")[2] in self.place_endings for term in terms], bool)

    def _sense(self, term: str) -> tuple[int, float]:
        for word in (term.replace(" ", ""), term.rpartition(" ")[2]):
            plain = word.removesuffix("'s")
            for form in (plain, plain.removesuffix("s"), re.sub("(?<=..)in$", "ing", plain)):
                if form in self.senses:
                    return self.senses[form]
        if (ending := term[_SHORTEST_PART:]).endswith(self.heads):
            return self.senses[next(filter(ending.endswith, self.heads))]
        return -1, 0.0


@cache
def subject_names() -> list[str]:
    """The subjects, which all languages share."""
    return list(_read_entries(RESOURCES / "subjects" / "en.txt"))[:-2]


@cache
def load_thesauri() -> list[Thesaurus]:
    return [_read_thesaurus(path) for path in sorted((RESOURCES / "subjects").glob("*.txt"))]


def _read_entries(path: Path) -> dict[str, list[list[str]]]:
    """For each entry, its words before the semicolon and those after it."""
    entries = _ENTRY.findall(path.read_text(encoding="utf-8"))
    return {name: [part.split() for part in words.partition(";")[::2]] for name, words in entries}


def _read_thesaurus(path: Path) -> Thesaurus:
    entries = _read_entries(path)
    (endings, cues), (grammar, _) = entries.pop("Places"), entries.pop("Grammar")
    senses = {
        word: (subject_names().index(subject), weight)
        for subject, parts in entries.items()
        for words, weight in zip(parts, (1.0, HINT), strict=True)
        for word in words
    }
    return Thesaurus(
        Language[path.stem.upper()],
        {word.lstrip("-"): sense for word, sense in senses.items()},
        tuple(sorted((word[1:] for word in senses if word[0] == "-"), key=len, reverse=True)),
        frozenset(endings),
        frozenset(cues),
        frozenset(grammar),
    )


def language_of_entries(corpus: Corpus, index: PhraseIndex, assumed: Language) -> np.ndarray:
    """For each entry, the position in `load_thesauri()` of its tweets' language; -1 for any other.

    "Gang" is a corridor in Dutch and "sale" is dirty in French, so a word alone cannot tell. The grammar
    around it does. A term's own tweets count as much as its region, and a region without words is `assumed`.
    """
    words, regions = corpus.words, len(corpus.regions.names)
    is_word = words.kind_of_spelling == Kind.WORD

    def in_tweets(listed: Container[str] | None = None) -> np.ndarray:
        is_counted = is_word
        if listed is not None:
            is_listed = np.fromiter(map(listed.__contains__, words.vocabulary), bool)
            is_counted = is_word & is_listed[words.word_of_spelling]
        return np.bincount(words.text_of_token[is_counted[words.tokens]], minlength=len(corpus))

    def in_entries(in_tweet: np.ndarray) -> np.ndarray:
        return index.total(in_tweet[index.tweet] * index.share_of_author)

    length = in_tweets()
    region_words, entry_words = np.bincount(corpus.region, length, regions), in_entries(length)
    shares = []
    for thesaurus in load_thesauri():
        grammar = in_tweets(thesaurus.grammar)
        # Terse texts, such as weather reports, have no grammar. Over a whole region their words tell.
        known = np.bincount(corpus.region, grammar + in_tweets(thesaurus.senses), regions)
        prior = _OWN_GRAMMAR_SHARE * (thesaurus.language is assumed)
        of_region = (known + _PRIOR_WORDS * prior) / (region_words + _PRIOR_WORDS)
        shares.append(
            (of_region[index.region] + in_entries(grammar) / np.maximum(entry_words, _PRIOR_WORDS)) / 2
        )
    return np.where(np.max(shares, axis=0) >= _LEAST_GRAMMAR_SHARE, np.argmax(shares, axis=0), -1)
