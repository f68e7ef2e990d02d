"""Find the stretches of texts that are spelt like a place's name."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import ranges
from .gazetteer import Gazetteer, PlaceKind
from .name_index import NameForm, NameIndex
from .spelling import Glyph, Segments
from .word_frequencies import load_word_frequencies

_MOST_WORDS, _MOST_CHARACTERS = 5, 14
# A name is sought at either end of a plain hashtag, such as #keralafloods, if both parts are this long.
_SHORTEST_AFFIX, _SHORTEST_REST = 5, 4
_AFFIX_POPULATION, _COMMON_ZIPF, _STOP_WORD_ZIPF = 100_000, 5.0, 5.8
_LINKS_AND_HANDLES = re.compile(
    r"[@&hw](?:(?<=@)[\w.]*\w|(?<=&)\w+;|(?<=h)ttps?://[!-~]+|(?<=w)ww\.[!-~]+)", re.ASCII
)


@dataclass(frozen=True)
class Matches:
    """One value for each stretch of text that is spelt like a name. They can overlap.

    text: its text's number. start, end: offsets in `Segments.joined`. first, stop: its segments.
    key: see `spelling`. is_affix: it is one end of a segment.
    """

    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    key: np.ndarray
    is_affix: np.ndarray

    def __len__(self) -> int:
        return len(self.key)

    def take(self, rows: np.ndarray) -> Matches:
        return Matches(**{name: column[rows] for name, column in vars(self).items()})


class Passage:
    """Some texts' segments, with what matching and cues both ask of them. Arrays have a value for each."""

    def __init__(self, segments: Segments) -> None:
        self.segments, self.frequencies = segments, load_word_frequencies()
        number, texts = np.arange(len(segments)), len(segments.text_start) - 1
        self.key = segments.keys(number, number + 1)
        self.letters = np.diff(segments.letters_before)

        # What stands between each segment and the one before; one more value follows the last segment.
        start, end = np.append(segments.start, len(segments.joined)), np.append(0, segments.end)
        self.gap, self.mark = start - end, segments.characters[end]
        self.opens_text = np.diff(segments.text, prepend=-1, append=texts) > 0
        last_mark = segments.characters[start - 1]
        self.is_spaced = (self.gap == 1) & (self.mark == ord(" "))
        is_tied = (self.gap == 1) & is_any(self.mark, "-'’._·・‐")
        self.is_dotted = (self.gap == 2) & (self.mark == ord(".")) & (last_mark == ord(" "))
        self.is_dotted[1:] &= self.letters <= 3
        self.can_join = ((self.gap == 0) | self.is_spaced | is_tied | self.is_dotted) & ~self.opens_text

        word_start = np.maximum.accumulate(np.where(self.gap[:-1] > 0, number, 0))
        self.in_hashtag = is_any(last_mark, "#＃")[word_start]
        self.is_prose = ~self._in_links_and_handles()
        self.word = np.where(self.is_prose, self.frequencies.words_of(self.key), -1)
        self.language_of_text = self.frequencies.languages_of(self.word, segments.text, texts)

    def _in_links_and_handles(self) -> np.ndarray:
        edges = [edge for found in _LINKS_AND_HANDLES.finditer(self.segments.joined) for edge in found.span()]
        first, stop = np.searchsorted(self.segments.start, edges).reshape(-1, 2).T
        inside = np.zeros(len(self.segments), bool)
        inside[ranges(first, stop - first)] = True
        return inside


def find_matches(passage: Passage, index: NameIndex, most_words: int = 0) -> Matches:
    """Every run of segments, and every end of a plain hashtag, whose key is in the index."""
    segments = passage.segments
    is_unspaced = segments.first_glyph == Glyph.UNSPACED
    first, found = np.flatnonzero(passage.is_prose), []
    # Most matches would be the likes of "to" and "of", which no context makes a town of.
    zipf = passage.frequencies.zipf(passage.word, passage.language_of_text[segments.text])
    is_stop_word = (segments.first_glyph == Glyph.SMALL) & (zipf >= _STOP_WORD_ZIPF)
    for length in range(1, max(_MOST_CHARACTERS, most_words) + 1):
        run = first[~is_stop_word[first]] if length == 1 else first
        keys = segments.keys(run, run + length)
        known = index.holds(keys)
        run = run[known]
        found.append((segments.start[run], segments.end[run + length - 1], run, run + length, keys[known]))
        first = first[passage.can_join[first + length]]
        if length >= max(_MOST_WORDS, most_words):
            first = first[is_unspaced[first] & is_unspaced[first + length]]
    affixes = _hashtag_affixes(passage, index)
    start, end, first, stop, key = map(np.concatenate, zip(*found, affixes, strict=True))
    is_affix = np.arange(len(key)) >= len(key) - len(affixes[0])
    matches = Matches(segments.text[first], start, end, first, stop, key, is_affix)

    # Korean has spaces before its names, and "don't" and "12" hold none.
    is_hangul = (segments.characters[start] >= 0xAC00) & (segments.characters[start] < 0xD7A4)
    after_apostrophe = (passage.gap[first] == 1) & is_any(passage.mark[first], "'’")
    is_broken = (is_hangul & (passage.gap[first] == 0)) | (after_apostrophe & (passage.letters[first] < 3))
    is_broken |= (end - start < 2) | ((segments.first_glyph[first] == Glyph.DIGIT) & (stop - first == 1))
    rows = np.flatnonzero(~is_broken)
    return matches.take(rows[np.lexsort((-end[rows], start[rows]))])


def fitting_entries(
    passage: Passage, matches: Matches, index: NameIndex, places: Gazetteer
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a match and an entry of its name.

    A common word such as "in" is a code only if written as one, and "long" is never short for Long Island.
    Only a city's main name is an affix.
    """
    is_rare = (
        passage.frequencies.zipf(passage.word[matches.first], passage.language_of_text[matches.text])
        < _COMMON_ZIPF
    )
    may_be_code = written_as_code(passage, matches) | (is_rare & (matches.stop - matches.first == 1))
    # The hump in "#INDvPAK" leaves an "IN" before letters that are no word.
    after = np.minimum(matches.stop, len(passage.letters) - 1)
    runs_on = (passage.gap[matches.stop] == 0) & (passage.segments.last_glyph[after] == Glyph.SMALL)
    may_be_code &= ~(runs_on & ((passage.word[after] < 0) | (passage.letters[after] < 3)))
    match, entry = index.entries_of(matches.key)
    form, is_city = index.form[entry], places.population[index.place[entry]] >= _AFFIX_POPULATION
    fits = (form != NameForm.CODE) | may_be_code[match]
    fits &= ~matches.is_affix[match] | (is_city & (form == NameForm.MAIN))
    fits &= is_rare[match] | (form != NameForm.SHORT) | (places.kind[index.place[entry]] != PlaceKind.NATURAL)
    return match[fits], entry[fits]


def written_as_code(passage: Passage, matches: Matches) -> np.ndarray:
    """As "TX", "N.C." or "#nyc" are."""
    segments, first, last = passage.segments, matches.first, matches.stop - 1
    ends_in_capital = segments.first_glyph[last] == Glyph.CAPITAL
    is_upper = (first == last) & ends_in_capital & (segments.last_glyph[last] == Glyph.CAPITAL)
    is_dotted = (first < last) & ends_in_capital & (passage.mark[last] == ord("."))
    is_whole_tag = passage.in_hashtag[first] & (passage.gap[first] > 0) & (passage.gap[last + 1] > 0)
    return is_upper | is_dotted | is_whole_tag


def is_nested(matches: Matches, outer: np.ndarray) -> np.ndarray:
    """Which of the sorted matches lie inside a longer one of those marked `outer`."""
    reach = np.maximum.accumulate(np.where(outer, matches.end, 0))
    return np.append(0, reach)[:-1] >= matches.end


def _hashtag_affixes(passage: Passage, index: NameIndex) -> tuple[np.ndarray, ...]:
    """The start, end, first and stop segment, and key of names that begin or end unknown hashtag words."""
    segments = passage.segments
    cuts = passage.letters - _SHORTEST_AFFIX - _SHORTEST_REST + 1
    is_long = passage.in_hashtag & passage.is_prose & (passage.word < 0) & (cuts > 0) & (cuts < 30)
    tags = np.flatnonzero(is_long & (segments.end - segments.start == passage.letters))
    tags = tags[~index.holds(passage.key[tags])]
    tag, length = np.repeat(tags, cuts[tags]), ranges(np.full(len(tags), _SHORTEST_AFFIX), cuts[tags])
    skipped = np.concatenate([np.zeros_like(length), passage.letters[tag] - length])
    tag, length = np.tile(tag, 2), np.tile(length, 2)
    first_letter, start = segments.letters_before[tag] + skipped, segments.start[tag] + skipped
    keys = segments.keys_of_letters(first_letter, first_letter + length)
    known = index.holds(keys)
    return tuple(column[known] for column in (start, start + length, tag, tag + 1, keys))


def is_any(characters: np.ndarray, marks: str) -> np.ndarray:
    return np.logical_or.reduce([characters == ord(mark) for mark in marks])
