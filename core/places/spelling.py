"""Texts cut into the segments that names are made of, with a key for any run of them.

A key is a polynomial hash of the letters alone, without case, accents, spaces or punctuation. So
"São Paulo", "sao paulo" and "#SaoPaulo" share one, and scripts without spaces need no dictionary.
The stored names are keyed so: after a change here, rebuild them with scripts/make_gazetteer.py.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from ..arrays import starts_of

KEY_BITS = 46

_BASE = 0x9E3779B97F4A7C15
_PLANE = 0x10000
# Thai and Lao, Myanmar, Khmer, kana, Han, and Hangul, which joins its particles to a name.
_UNSPACED_BLOCKS = (
    (0x0E00, 0x0F00), (0x1000, 0x10A0), (0x1780, 0x1800), (0x3005, 0x3006), (0x3040, 0x3100),
    (0x3400, 0xA000), (0xAC00, 0xD7A4), (0xF900, 0xFB00), (0xFF66, 0xFFA0),
)  # fmt: skip
# Writers leave out at will Latin accents, Hebrew and Arabic vowel points, the Arabic stretch, and joiners.
_OPTIONAL_BLOCKS = ((0x0300, 0x0370), (0x05B0, 0x05BE), (0x0640, 0x0641), (0x064B, 0x0660), (0x200C, 0x200E))
_SAME_LETTERS = dict(zip("ıłøđðħςیکةى", "iloddhσيكهي", strict=True))


class Glyph(IntEnum):
    OTHER = 0
    OPTIONAL = 1
    SMALL = 2
    CAPITAL = 3
    CASELESS = 4
    UNSPACED = 5
    DIGIT = 6


@dataclass(frozen=True)
class Segments:
    """The words of some texts, cut also at "camelCase" humps, digits, and each unspaced character.

    `joined` is all the texts, each after a line break, and `characters` its code points. One value
    for each segment: `text` numbers its text; `start` and `end` are offsets in `joined`; `first_glyph`
    and `last_glyph` are `Glyph`s; `letters_before` counts those of earlier segments, and lastly all.
    `running_hash` and `inverse_powers` have a value for each such count.
    """

    joined: str
    characters: np.ndarray
    text_start: np.ndarray
    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    first_glyph: np.ndarray
    last_glyph: np.ndarray
    letters_before: np.ndarray
    running_hash: np.ndarray
    inverse_powers: np.ndarray

    def __len__(self) -> int:
        return len(self.start)

    def keys(self, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """The key of each run of segments `first:stop`."""
        return self.keys_of_letters(self.letters_before[first], self.letters_before[stop])

    def keys_of_letters(self, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
        hashes = (self.running_hash[stop] - self.running_hash[first]) * self.inverse_powers[first]
        return (hashes >> np.uint64(64 - KEY_BITS)).view(np.int64)


def split_segments(texts: Sequence[str] | np.ndarray) -> Segments:
    """Cut some thousands of texts at once. It takes about 40 bytes for each character."""
    joined = "\n".join(["", *texts, ""])
    characters = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    folded, glyph_of = _character_tables()
    glyph = glyph_of.take(characters, mode="clip")

    offset = np.flatnonzero(glyph != Glyph.OPTIONAL.value)
    glyph = glyph[offset]
    is_letter = glyph > Glyph.OPTIONAL.value
    is_cut = _cut_table().take(glyph[:-1] * np.uint8(len(Glyph)) + glyph[1:])
    # "NYCFlood" parts before the last of its capitals.
    is_capital = glyph == Glyph.CAPITAL.value
    is_cut[:-1] |= is_capital[:-2] & is_capital[1:-1] & (glyph[2:] == Glyph.SMALL.value)
    first, last = np.flatnonzero(is_cut & is_letter[1:]) + 1, np.flatnonzero(is_cut & is_letter[:-1])

    letters = folded.take(characters[offset[is_letter]])
    letters_before = starts_of(last + 1 - first)
    powers, inverse_powers = _powers(len(letters) + 1)
    running_hash = np.zeros(len(letters) + 1, np.uint64)
    np.cumsum(letters * powers[1:], out=running_hash[1:])

    text_start = starts_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1) + 1
    start = offset[first]
    return Segments(
        joined=joined,
        characters=characters,
        text_start=text_start,
        text=np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(start, text_start))),
        start=start,
        end=offset[last + 1],
        first_glyph=glyph[first],
        last_glyph=glyph[last],
        letters_before=letters_before,
        running_hash=running_hash,
        inverse_powers=inverse_powers,
    )


def name_keys(names: Sequence[str] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The key of each whole name, 0 for one without letters, and its number of segments."""
    segments = split_segments(names)
    bounds = np.searchsorted(segments.text, np.arange(len(names) + 1))
    return segments.keys(bounds[:-1], bounds[1:]), np.diff(bounds)


def _powers(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The first powers of the base, and of its inverse, modulo 2**64."""
    factors = np.empty((2, count), np.uint64)
    factors[0], factors[1], factors[:, 0] = _BASE, pow(_BASE, -1, 2**64), 1
    np.cumprod(factors, axis=1, out=factors)
    return factors[0], factors[1]


@cache
def _cut_table() -> np.ndarray:
    """Whether a segment ends between two glyphs, flattened from (before, after)."""
    is_cut = np.ones((len(Glyph), len(Glyph)), bool)
    for glyph in (Glyph.SMALL, Glyph.CAPITAL, Glyph.CASELESS, Glyph.DIGIT):
        is_cut[glyph, glyph] = False
    is_cut[Glyph.CAPITAL, Glyph.SMALL] = False
    return is_cut.ravel()


@cache
def _character_tables() -> tuple[np.ndarray, np.ndarray]:
    """The plain small letter and the `Glyph` of each code point in Unicode's basic plane."""
    folded, glyph = np.arange(_PLANE, dtype=np.uint16), np.zeros(_PLANE, np.uint8)
    by_category = {"Ll": Glyph.SMALL, "Lu": Glyph.CAPITAL, "Lt": Glyph.CAPITAL, "Nd": Glyph.DIGIT}
    by_category |= dict.fromkeys(("Lo", "Mn", "Mc"), Glyph.CASELESS)
    for code in [*range(0x3100), *range(0xFF10, 0xFF5B)]:
        if kind := by_category.get(unicodedata.category(chr(code))):
            plain = unicodedata.normalize("NFKD", chr(code))[0].lower()
            folded[code], glyph[code] = ord(_SAME_LETTERS.get(plain, plain)), kind
    for low, high in _UNSPACED_BLOCKS:
        folded[low:high], glyph[low:high] = np.arange(low, high), Glyph.UNSPACED
    for low, high in _OPTIONAL_BLOCKS:
        glyph[low:high] = Glyph.OPTIONAL
    return folded, glyph
