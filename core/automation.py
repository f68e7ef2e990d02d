"""Tell feeds, templates and copies from people's own words, by the tweets alone."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from .arrays import count_runs, pack_pairs, unpack_pairs
from .durations import DAY
from .progress import SILENT, Progress
from .text.words import Kind, Words, is_unspaced
from .threads import map_on_threads

# Tweets share wording when they have this many words in a row in common, with all numbers taken as one word.
SHINGLE = 4
# People hit on the same short sentence by chance, but not on one of this many words.
COPIED_WORDS = 8
# Feeds carry links and figures, so either is worth this many shared words.
FEED_SIGN = 3
# A daily feed repeats itself within this time.
MEMORY = 2 * DAY
# Fewer tweets than this do not show an account's habits.
HABIT_TWEETS = 4

# Scripts without spaces give a token for each character. A word is about this many of them.
KANA_AND_HAN_TOKENS, THAI_TOKENS = 2, 5

_TWEETS_AT_ONCE, _MARGIN_TWEETS = 150_000, 30_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Automation:
    """Masks with one value for each tweet.

    templated: most of its wording is also in another tweet, earlier or later.
    copied: most of its wording is in an earlier tweet, so it is no new voice.
    automated: its account posts mostly such tweets, or fills in one form again and again.
    check_in: it names a place as check-ins do: "I'm at X", "(at X)" or "@ X".
    own_words: not a mask, but the tweet's count of words outside that name of a place.
    """

    templated: np.ndarray
    copied: np.ndarray
    automated: np.ndarray
    check_in: np.ndarray
    own_words: np.ndarray

    @classmethod
    def none(cls, count: int) -> Automation:
        """For tweets without text, which show nothing."""
        no = np.zeros(count, bool)
        return cls(no, no, no, no, np.zeros(count, np.int32))

    def take(self, rows: np.ndarray) -> Automation:
        return Automation(*(getattr(self, item.name)[rows] for item in fields(self)))

    @property
    def independent(self) -> np.ndarray:
        """The tweets in which a person speaks for themselves."""
        return ~(self.copied | self.automated)


def detect_automation(
    words: Words, author: np.ndarray | None, time: np.ndarray | None = None, progress: Progress = SILENT
) -> Automation:
    """Judge each text of `words`. `author` numbers accounts from 0, with -1 for unknown.

    With `time`, which must ascend, tweets are compared only with those near them in time. Without it,
    all are compared, and "earlier" is the order given. The cost is two sorts of the tokens.
    """
    count, reader = len(words), _Reader(words)
    size = max(count, 1) if time is None else _TWEETS_AT_ONCE

    def compare(first: int) -> np.ndarray:
        rows = np.arange(max(first - _MARGIN_TWEETS, 0), min(first + size + _MARGIN_TWEETS, count))
        text = reader.read(rows)
        later, either = _shared_wording(text, None if time is None else time[rows])
        return np.array([either, later, text.check_in, text.length], np.int32)[:, first - rows[0] :][:, :size]

    parts = map_on_threads(compare, range(0, count, size), progress.part(0, 0.6))
    templated, copied, check_in, own_words = np.hstack([np.empty((4, 0), np.int32), *parts])
    automated = np.zeros(count, bool)
    if author is not None:
        automated = _automated(reader, author, templated, progress.part(0.6, 1))
    return Automation(templated > 0, copied > 0, automated, check_in > 0, own_words.copy())


@dataclass(frozen=True)
class _OwnText:
    """Some tweets' words before any check-in. The first two have a value a token, the rest a tweet."""

    tweet: np.ndarray
    word: np.ndarray
    length: np.ndarray
    check_in: np.ndarray
    feed_sign: np.ndarray


class _Reader:
    """What each spelling means for automation, worked out once."""

    def __init__(self, words: Words) -> None:
        kind, spellings = words.kind_of_spelling, words.spellings
        initial = np.array(spellings, "U1")
        numeric = (initial >= "0") & (initial <= "9")
        self.words = words
        self.word = np.where(numeric, len(words.vocabulary), words.word_of_spelling).astype(np.int32)
        self.kept = np.isin(kind, (Kind.WORD, Kind.HASHTAG, Kind.NUMBER))
        self.feed_sign = numeric | (kind == Kind.LINK)
        for number in np.flatnonzero(initial > "\x7f").tolist():
            self.kept[number] &= _stands_for_a_word(spellings[number])
        self.marker = np.zeros(len(spellings), np.uint8)
        for number in np.flatnonzero(np.isin(initial, list("@(Ia")) & (kind != Kind.MENTION)).tolist():
            self.marker[number] = {"@": 1, "at": 2, "(": 3, "I'm": 4, "I’m": 4}.get(spellings[number], 0)

    def read(self, rows: np.ndarray) -> _OwnText:
        some = self.words.take(rows)
        tokens, tweet = some.tokens, some.text_of_token
        marked = np.flatnonzero(self.marker.astype(bool).take(tokens))
        marker = self.marker[tokens[marked]]
        before_at = np.append((np.diff(marked) == 1) & (marker[1:] == 2), False)[: len(marked)]
        opens_text = marked == some.starts[tweet[marked]]
        opens = marked[(marker == 1) | (before_at & ((marker == 3) | ((marker == 4) & opens_text)))]
        end = some.starts[1:].copy()
        np.minimum.at(end, tweet[opens], opens)
        own = self.kept.take(tokens) & (np.arange(len(tokens)) < end.take(tweet))
        feed_sign = np.bincount(tweet.compress(self.feed_sign.take(tokens)), minlength=len(rows)) > 0
        tokens, tweet = tokens.compress(own), tweet.compress(own)
        length = np.bincount(tweet, minlength=len(rows))
        return _OwnText(tweet, self.word.take(tokens), length, end < some.starts[1:], feed_sign)


def _stands_for_a_word(spelling: str) -> bool:
    """Scripts without spaces keep about one token a word, chosen by content so that copies keep the same."""
    if not is_unspaced(spelling):
        return True
    # Lao, Khmer and Myanmar lie beside Thai in Unicode, and spell as it does.
    return sum(map(ord, spelling)) % (KANA_AND_HAN_TOKENS if spelling >= "\u3000" else THAI_TOKENS) == 0


def _shared_wording(text: _OwnText, time: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The tweets that repeat an earlier one, and those that repeat or are repeated."""
    count = max(len(text.word) - SHINGLE + 1, 0)
    shingle = np.zeros(count, np.uint64)
    for offset in range(SHINGLE):
        shingle += text.word[offset : offset + count].astype(np.uint64)
        shingle *= _MIXER
        shingle ^= shingle >> np.uint64(29)
    # A key is a shingle's hash above its position, so one sort puts each next to its previous use.
    low = np.uint64(2 ** count.bit_length() - 1)
    keys = (shingle & ~low) | np.arange(count, dtype=np.uint64)
    keys = np.sort(keys.compress(text.tweet[:count] == text.tweet[SHINGLE - 1 :]))
    again = np.flatnonzero(keys[1:] ^ keys[:-1] <= low)
    earlier, later = (keys[again] & low).astype(np.int64), (keys[again + 1] & low).astype(np.int64)
    first, second = text.tweet[earlier], text.tweet[later]
    near = first != second
    if time is not None:
        near &= (time[second] - time[first] <= MEMORY) & (second - first <= _MARGIN_TWEETS)

    def mostly(starts: np.ndarray) -> np.ndarray:
        covered = np.zeros(len(text.word), bool)
        for offset in range(SHINGLE):
            covered[starts + offset] = True
        shared = np.bincount(text.tweet.compress(covered), minlength=len(text.length))
        return (shared + FEED_SIGN * text.feed_sign >= COPIED_WORDS) & (2 * shared >= text.length)

    return mostly(later[near]), mostly(np.append(earlier[near], later[near]))


def _automated(reader: _Reader, author: np.ndarray, templated: np.ndarray, progress: Progress) -> np.ndarray:
    """A form shows as words that are in most of an account's tweets, and make up most of what it writes."""
    account = author + 1
    tweets = np.bincount(account, minlength=1)
    tweets[0] = 0
    rows = np.flatnonzero(tweets[account] >= HABIT_TWEETS)
    rows = unpack_pairs(np.sort(pack_pairs(account[rows], rows)))[1]
    cuts = np.unique(np.searchsorted(account[rows], account[rows[::_TWEETS_AT_ONCE]]))

    def filling_in_forms(some: np.ndarray) -> np.ndarray:
        text = reader.read(some)
        keys, uses = count_runs(np.sort(pack_pairs(account[some][text.tweet], text.word)))
        owner = unpack_pairs(keys)[0]
        habitual = 4 * uses >= 3 * tweets[owner]
        # One tag or one number in every tweet is a fan's habit, not a form.
        form_words = np.bincount(owner, habitual)
        mostly_form = 2 * np.bincount(owner, uses * habitual) > np.bincount(owner, uses)
        long_form = (form_words > SHINGLE) & (tweets[: len(form_words)] >= HABIT_TWEETS**2)
        return np.flatnonzero((form_words >= 3) & mostly_form | long_form)

    automated = (tweets >= HABIT_TWEETS) & (3 * np.bincount(account, templated, len(tweets)) >= 2 * tweets)
    for accounts in map_on_threads(filling_in_forms, np.split(rows, cuts[1:]), progress):
        automated[accounts] = True
    return automated[account]
