"""Find the stretches of texts that are spelt like a place's name, and the cues in the words round them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntFlag
from functools import cache

import numpy as np

from ..arrays import ranges
from .name_index import NameIndex
from .spelling import Glyph, Segments, name_keys
from .word_frequencies import load_word_frequencies

_MOST_WORDS, _MOST_CHARACTERS = 5, 14
# A name is sought at either end of a plain hashtag, such as #keralafloods, if both parts are this long.
_SHORTEST_AFFIX, _SHORTEST_REST = 5, 4
_LINKS_AND_HANDLES = re.compile(
    r"[@&hw](?:(?<=@)[\w.]*\w|(?<=&)\w+;|(?<=h)ttps?://[!-~]+|(?<=w)ww\.[!-~]+)", re.ASCII
)


class Neighbour(IntFlag):
    """What a word says of a name next to it."""

    LOCATIVE = 1
    PREPOSITION = 2
    POSTPOSITION = 4
    ARTICLE = 8
    TITLE = 16
    COMPASS = 32
    AREA = 64
    STREET = 128


_NEIGHBOURS = {
    Neighbour.LOCATIVE: """in near across around outside throughout into en em di bij nabij naar uit te bei
        nach aus près cerca presso nel nella sa w в во около під у في قرب در στην στη στο 在""",
    Neighbour.PREPOSITION: """at to from of for on off over through van voor von de del da do du na no para
        desde hacia dari ke till från z из до на от من إلى از 到 去 从""",
    Neighbour.POSTPOSITION: "में से میں で に へ 에 da de ta te",
    Neighbour.ARTICLE: "a an the my your our his her their this that een het mijn ein eine un une una um uma",
    Neighbour.TITLE: """hurricane storm cyclone typhoon tropical huracán ouragan orkaan furacão tormenta
        tempête sturm mr mrs ms dr sir president gov governor senator sen rep mayor minister pm judge by""",
    Neighbour.COMPASS: """north south east west northern southern eastern western central northeast northwest
        southeast southwest downtown coastal rural noord zuid oost nord sud norte sur centrum""",
    Neighbour.AREA: """area region district districts county counties province state city town village
        township coast residents police flood floods flooding earthquake quake fire fires wildfires""",
    Neighbour.STREET: """street st road rd avenue ave blvd drive lane highway hwy square school college
        university hospital church hotel foundation bank times post news""",
}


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
        is_tied = (self.gap == 1) & _is_any(self.mark, "-'’._·・‐")
        self.is_dotted = (self.gap == 2) & (self.mark == ord(".")) & (last_mark == ord(" "))
        self.is_dotted[1:] &= self.letters <= 3
        self.can_join = ((self.gap == 0) | self.is_spaced | is_tied | self.is_dotted) & ~self.opens_text

        word_start = np.maximum.accumulate(np.where(self.gap[:-1] > 0, number, 0))
        self.in_hashtag = _is_any(last_mark, "#＃")[word_start]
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
    for length in range(1, max(_MOST_CHARACTERS, most_words) + 1):
        keys = segments.keys(first, first + length)
        known = index.holds(keys)
        run = first[known]
        found.append((segments.start[run], segments.end[run + length - 1], run, run + length, keys[known]))
        first = first[passage.can_join[first + length]]
        if length >= max(_MOST_WORDS, most_words):
            first = first[is_unspaced[first] & is_unspaced[first + length]]
    affixes = _hashtag_affixes(passage, index)
    start, end, first, stop, key = map(np.concatenate, zip(*found, affixes, strict=True))
    is_affix = np.arange(len(key)) >= len(key) - len(affixes[0])
    matches = Matches(segments.text[first], start, end, first, stop, key, is_affix)

    # Korean has spaces before its names, and "don't" and "B2" hold none.
    is_hangul = (segments.characters[start] >= 0xAC00) & (segments.characters[start] < 0xD7A4)
    after_apostrophe = (passage.gap[first] == 1) & _is_any(passage.mark[first], "'’")
    is_broken = (is_hangul & (passage.gap[first] == 0)) | (after_apostrophe & (passage.letters[first] < 3))
    is_broken |= (end - start < 2) | (segments.first_glyph[first] == Glyph.DIGIT)
    rows = np.flatnonzero(~is_broken)
    return matches.take(rows[np.lexsort((-end[rows], start[rows]))])


def is_nested(matches: Matches, outer: np.ndarray) -> np.ndarray:
    """Which of the sorted matches lie inside a longer one of those marked `outer`."""
    reach = np.maximum.accumulate(np.where(outer, matches.end, 0))
    return np.append(0, reach)[:-1] >= matches.end


def text_cues(passage: Passage, matches: Matches) -> dict[str, np.ndarray]:
    """What the writing says of each match, whichever place it may name. Each cue is a number or a flag."""
    segments, frequencies = passage.segments, passage.frequencies
    first, stop, last = matches.first, matches.stop, matches.stop - 1
    before, after = first - 1, np.minimum(stop, len(segments) - 1)
    language, texts = passage.language_of_text[matches.text], len(passage.language_of_text)

    # Capitals tell nothing in a text that has none, or little else.
    is_capital, is_small = segments.first_glyph == Glyph.CAPITAL, segments.first_glyph == Glyph.SMALL
    is_plain = passage.is_prose & ~passage.in_hashtag & ~passage.opens_text[:-1]
    capitals, smalls = (np.bincount(segments.text, kind & is_plain, texts) for kind in (is_capital, is_small))
    is_headline = (capitals > 2 * smalls)[matches.text]
    is_caseless = ~(is_capital | is_small)[first] | (is_small[first] & (capitals == 0)[matches.text])
    in_hashtag = passage.in_hashtag[first]
    is_lower = (is_small[first] | is_small[last]) & ~is_caseless
    is_upper = is_capital[first] & (segments.last_glyph[first] == Glyph.CAPITAL)
    opens_sentence = passage.opens_text[first] | _is_any(passage.mark[first], ".!?:\n")
    is_proper = (
        is_capital[first] & is_capital[last] & ~is_upper & ~is_headline & ~opens_sentence & ~in_hashtag
    )

    # A name of several words is as common as its rarest word, and rarer by a tenth for being a phrase.
    word = frequencies.words_of(matches.key)
    zipf = frequencies.zipf(word, language)
    is_phrase = (stop - first > 1) & (segments.first_glyph[first] != Glyph.UNSPACED)
    ends = np.minimum(*(frequencies.zipf(passage.word[end], language) for end in (first, last)))
    zipf = np.where(is_phrase, ends - 1, zipf).clip(2)

    has_before = passage.can_join[first] | (
        in_hashtag & (passage.gap[first] == 2) & ~passage.opens_text[first]
    )
    has_after = (passage.can_join[stop] & ~passage.is_dotted[stop]) | (
        passage.is_dotted[stop] & ~is_capital[after]
    )
    kind_before = np.where(has_before, _neighbour_kinds(passage.key[before]), 0)
    kind_after = np.where(has_after, _neighbour_kinds(passage.key[after]), 0)
    # Keys have no accents, and so take the French "à" for the English article.
    kind_before[has_before & (segments.characters[segments.start[before]] == ord("à"))] = Neighbour.LOCATIVE
    is_postposed = (kind_after & Neighbour.POSTPOSITION > 0) & (is_caseless | ~passage.is_spaced[stop])
    joins_before = passage.can_join[first] & is_capital[before] & (kind_before == 0) & ~is_headline
    joins_after = has_after & is_capital[after] & (kind_after == 0) & ~is_headline
    # A character of Chinese, Japanese or Korean says as much as some three letters.
    letters = (matches.end - matches.start) * np.where(segments.characters[matches.start] >= 0x3000, 3, 1)
    return {
        "zipf": zipf,
        "zipf_in_any_language": np.where(is_phrase, 2, frequencies.highest_zipf(word)),
        "phrase": is_phrase,
        "short": letters <= 3,
        "log_letters": np.log(letters.clip(max=12)),
        "proper": is_proper,
        "lower_case": is_lower & ~in_hashtag,
        "upper_case": is_upper & ~is_headline,
        "caseless": is_caseless & ~in_hashtag,
        "headline": is_headline,
        "hashtag": in_hashtag,
        "after_locative": (kind_before & Neighbour.LOCATIVE > 0) | is_postposed,
        "after_preposition": kind_before & Neighbour.PREPOSITION > 0,
        "after_article": kind_before & Neighbour.ARTICLE > 0,
        "after_title": kind_before & Neighbour.TITLE > 0,
        "after_compass": kind_before & Neighbour.COMPASS > 0,
        "after_capital": joins_before & ~passage.opens_text[before],
        "after_rare_capital": joins_before & (frequencies.zipf(passage.word[before], language) < 4.5),
        "after_comma": passage.mark[first] == ord(","),
        "before_area_word": kind_after & Neighbour.AREA > 0,
        "before_street_word": (kind_after & Neighbour.STREET > 0) & is_capital[after],
        "before_capital": joins_after,
        "before_rare_capital": joins_after & (frequencies.zipf(passage.word[after], language) < 4),
        "before_comma": passage.mark[stop] == ord(","),
        "before_stop": ~has_after,
        "nested": is_nested(matches, is_capital[first] & is_capital[last] | is_caseless | matches.is_affix),
    }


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


def _is_any(characters: np.ndarray, marks: str) -> np.ndarray:
    return np.logical_or.reduce([characters == ord(mark) for mark in marks])


def _neighbour_kinds(keys: np.ndarray) -> np.ndarray:
    known, kinds = _neighbour_table()
    found = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return np.where(known[found] == keys, kinds[found], 0)


@cache
def _neighbour_table() -> tuple[np.ndarray, np.ndarray]:
    """Sorted keys, and the `Neighbour` flags of each."""
    flags: dict[int, int] = {}
    for kind, words in _NEIGHBOURS.items():
        for key in name_keys(words.split())[0].tolist():
            flags[key] = flags.get(key, 0) | kind
    keys = sorted(flags)
    return np.array(keys, np.int64), np.array([flags[key] for key in keys], np.int64)
