"""Find the tweets that say certain words, or that come from certain accounts."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..text.words import Kind, Words, is_unspaced, normalise, split_words
from ..tweets import Tweets, number_authors

MOST_TERMS = 100

_ACCOUNT = "from:"
_TERMS = re.compile(r'(?:"[^"]*"|[^,，、;\n])+').findall


@dataclass(frozen=True)
class Term:
    """One alternative of a query: the words of a phrase, in which * is any letters; or an account."""

    words: tuple[str, ...] = ()
    account: str = ""
    excludes: bool = False


def parse_query(query: str) -> list[Term]:
    """Commas part alternatives. Each is a word, a phrase or from:account, and after a minus it excludes.

    >>> [(term.words or term.account, term.excludes) for term in parse_query("Flood*, power cut, -from:@Bot")]
    [(('flood*',), False), (('power', 'cut'), False), ('bot', True)]
    """
    # As in Twitter's own search, OR parts alternatives too, and an exclusion needs no comma.
    parts = _TERMS(re.sub(r'("[^"]*")|\s+(?:OR\s|(?=-\S))', lambda found: found[1] or ",", query))
    if len(parts) > MOST_TERMS:
        raise TweetAtlasError(f"There are {len(parts):,} words and phrases. Give at most {MOST_TERMS}.")
    terms = [term for term in map(_parse_term, parts) if term.words or term.account]
    if all(term.excludes for term in terms):
        raise TweetAtlasError("There is no word to look for. Give some, such as: fire, smoke, power cut")
    return terms


def account_query(name: str) -> str:
    """The query for all that one account wrote."""
    return f'{_ACCOUNT}"{name}"' if re.search(r"[^\w@]", name) else _ACCOUNT + name


class TweetSearch:
    """The texts are split into words once, on first need. A query then costs one pass over integers.

    `author` numbers each tweet's author from 0, with -1 for unknown. `person` takes each of those for
    someone else, so that counts of people can be made without names. `mentioned` counts the tweets
    that were placed by their text or profile, which a map must own up to.
    """

    def __init__(self, tweets: Tweets, progress: Progress = SILENT, mentioned: int = 0) -> None:
        self.tweets, self.mentioned = tweets, mentioned
        self._words: Words | None = None
        self.author = (
            np.full(len(tweets), -1) if tweets.user is None else number_authors(tweets.user, progress)
        )
        self.has_authors = bool((self.author >= 0).any())
        self.person = np.where(self.author >= 0, self.author, len(tweets) + np.arange(len(tweets)))

    def words(self, progress: Progress = SILENT) -> Words:
        if self.tweets.text is None:
            raise TweetAtlasError("No field with the tweets' text was found. Name it as TEXT_FIELD.")
        if self._words is None:
            self._words = _without_punctuation(split_words(self.tweets.text, progress))
        return self._words

    def find(self, query: str, progress: Progress = SILENT) -> np.ndarray:
        """Marks the tweets that match. Case, accents and the hash sign do not count."""
        wanted, excluded = np.zeros((2, len(self.tweets)), bool)
        for term in parse_query(query):
            progress.check()
            rows = self._by(term.account) if term.account else _saying(self.words(progress), term.words)
            (excluded if term.excludes else wanted)[rows] = True
        return wanted & ~excluded

    def find_any(self, queries: list[str], progress: Progress = SILENT) -> np.ndarray:
        found = np.zeros(len(self.tweets), bool)
        for query in queries:
            found |= self.find(query, progress)
        return found

    def _by(self, account: str) -> np.ndarray:
        if self.tweets.user is None:
            return np.empty(0, np.int64)
        named = np.flatnonzero(self.author >= 0)
        a_tweet_of = np.zeros(self.author.max(initial=-1) + 1, np.int64)
        a_tweet_of[self.author[named]] = named
        is_wanted = np.array([_account(name) == account for name in self.tweets.user[a_tweet_of]], bool)
        return named[is_wanted[self.author[named]]]


def _account(name: str) -> str:
    return name.strip().lstrip("@").casefold()


def _parse_term(text: str) -> Term:
    excludes = text.strip().startswith("-")
    text = text.strip().removeprefix("-")
    if text.lower().startswith(_ACCOUNT):
        return Term(account=_account(text[len(_ACCOUNT) :].strip().strip('"')), excludes=excludes)
    words: list[str] = []
    for piece in text.replace('"', " ").split():
        if "*" in piece and not any(map(is_unspaced, piece)):
            words += [normalise(piece)] if piece.strip("*") else []
        else:
            split = _without_punctuation(split_words([piece]))
            words += [split.vocabulary[word] for word in split.word_of_spelling[split.tokens]]
    return Term(tuple(words), excludes=excludes)


def _without_punctuation(words: Words) -> Words:
    return words.only(*(kind for kind in Kind if kind is not Kind.PUNCTUATION))


def _saying(words: Words, phrase: tuple[str, ...]) -> np.ndarray:
    """The texts that have the phrase, word by word or run together as in a hashtag. Some come twice."""
    together = phrase[0] + "".join(word[-1] if is_unspaced(word) else word for word in phrase[1:])
    is_first, is_whole = _spellings_of(words, phrase[0]), _spellings_of(words, together)
    position = np.flatnonzero((is_first | is_whole)[words.tokens])
    text = np.searchsorted(words.starts, position, "right") - 1
    whole = text[is_whole[words.tokens[position]]]
    fits = is_first[words.tokens[position]] & (position + len(phrase) <= words.starts[text + 1])
    for offset, word in enumerate(phrase[1:], 1):
        fits[fits] = _spellings_of(words, word)[words.tokens[position[fits] + offset]]
    return np.concatenate([whole, text[fits]])


def _spellings_of(words: Words, word: str) -> np.ndarray:
    """Marks the spellings that stand for a word or its possessive."""
    # A script without spaces does not say where a word ends, so there it may be part of a token.
    pattern = (f"*{word}*" if is_unspaced(word) else word).replace("[", "[[]").replace("?", "[?]")
    longest = max(word.split("*"), key=len)
    matches = np.zeros(len(words.vocabulary), bool)
    for number in [number for number, known in enumerate(words.vocabulary) if longest in known]:
        known = words.vocabulary[number]
        matches[number] = known == word or fnmatchcase(known.removesuffix("'s"), pattern)
    return matches[words.word_of_spelling]
