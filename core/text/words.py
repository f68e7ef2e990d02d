"""Split texts into tokens, in any script."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, cached_property
from itertools import chain, count

import numpy as np
from scipy import sparse

from ..arrays import ranges, starts_of
from ..hashing import mix_bits, number_hashes
from ..progress import SILENT, Progress

_SPACE = ord(" ")
# Masks that keep the first 0 to 8 bytes of an integer.
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
# So few texts that they stay in the processor's cache.
_TEXTS_AT_ONCE = 5000


@dataclass(frozen=True)
class Pieces:
    """The pieces of some texts: those of text i are `numbers[starts[i]:starts[i + 1]]`.

    `new` holds the pieces that no earlier text has, in order of their numbers, each with a space after it.
    """

    starts: np.ndarray
    numbers: np.ndarray
    new: str


def number_pieces(texts: np.ndarray, rows: np.ndarray, progress: Progress) -> list[Pieces]:
    """The pieces of `texts[rows]`, some thousand texts at a time, numbered in order of first appearance.

    Spaces and control characters part pieces. Pieces are told apart by 64 bits, so the chance that any two
    of ten million are taken for one is three in a million.
    """
    chunks = [_Chunk(texts[rows[some]]) for some in progress.part(0, 0.8).chunks(len(rows), _TEXTS_AT_ONCE)]
    number, is_new = number_hashes(np.concatenate([np.empty(0, np.uint64), *(c.hashes for c in chunks)]))
    pieces = []
    while chunks:
        progress.check()
        chunk = chunks.pop(0)
        count = len(chunk.hashes)
        pieces.append(Pieces(chunk.starts, number[:count].take(chunk.numbers), chunk.spell(is_new[:count])))
        number, is_new = number[count:], is_new[count:]
    return pieces


class _Chunk:
    """Some texts' pieces, numbered among themselves, with the `hashes` and the bytes of the distinct ones."""

    def __init__(self, texts: np.ndarray) -> None:
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts.tolist()]
        data = np.maximum(np.frombuffer(b" ".join([b"", *encoded, b" " * 8]), np.uint8), _SPACE)
        filled = data > _SPACE
        edges = np.flatnonzero(filled[1:] != filled[:-1]) + 1
        start, length = edges[::2], edges[1::2] - edges[::2]
        text_starts = starts_of(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1)
        self.starts = np.searchsorted(start, text_starts)

        hashes = _hash_pieces(data, start, length)
        self.numbers, is_new = number_hashes(hashes)
        new = np.flatnonzero(is_new)
        self.hashes, self._lengths = hashes[new], length[new] + 1
        self._bytes = data.take(ranges(start[new], self._lengths))

    def spell(self, chosen: np.ndarray) -> str:
        """The marked ones of the distinct pieces, each with a space after it."""
        return self._bytes[np.repeat(chosen, self._lengths)].tobytes().decode("utf-8", "surrogatepass")


def _hash_pieces(data: np.ndarray, start: np.ndarray, length: np.ndarray) -> np.ndarray:
    """Up to eight bytes are their own hash. A longer piece's is the sum of those of its blocks of eight."""
    eight_bytes_at = np.ndarray(len(data) - 7, "<u8", data, strides=1)

    def read(start: np.ndarray, length: np.ndarray) -> np.ndarray:
        return eight_bytes_at[start] & _FIRST_BYTES.take(length, mode="clip")

    hashes, long = read(start, length), np.flatnonzero(length > 8)
    blocks = (length[long] + 7) // 8
    piece, offset = np.repeat(long, blocks), 8 * ranges(np.zeros_like(blocks), blocks)
    block = read(start[piece] + offset, length[piece] - offset)
    of_block = mix_bits(block ^ mix_bits(offset.astype(np.uint64)))
    hashes[long] = np.add.reduceat(of_block, starts_of(blocks)[:-1])
    return hashes


class Kind(IntEnum):
    WORD = 0
    HASHTAG = 1
    EMOJI = 2
    NUMBER = 3
    MENTION = 4
    LINK = 5
    PUNCTUATION = 6


CONTENT = (Kind.WORD, Kind.HASHTAG, Kind.EMOJI)

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U0003134f"
)
_EMOJI = "\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff"
is_unspaced = re.compile(f"[{_UNSPACED}]").match
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]").search
_IS_EMOJI = re.compile(f"[{_EMOJI}]").match
_LINK = r"(?i:https?://|www\.)"
_IS_LINK = re.compile(_LINK).match
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Words:
    """The tokens of many texts: those of text i are `tokens[starts[i]:starts[i + 1]]`.

    A token numbers a spelling as written ("#Dîner"). Each spelling has a kind, and the number of
    its word in `vocabulary` ("diner"): no case, accents or hash sign. Scripts without spaces give
    overlapping pairs of characters. Numbers follow first appearance.
    """

    starts: np.ndarray
    tokens: np.ndarray
    spellings: list[str]
    kind_of_spelling: np.ndarray
    word_of_spelling: np.ndarray
    vocabulary: list[str]

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def text_of_token(self) -> np.ndarray:
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def only(self, *kinds: Kind) -> Words:
        """The same texts with the tokens of these kinds alone."""
        return self.where(np.isin(self.kind_of_spelling, kinds)[self.tokens])

    def where(self, keep: np.ndarray) -> Words:
        """The same texts with the marked tokens alone."""
        return replace(self, starts=starts_of(keep)[self.starts], tokens=self.tokens[keep])

    def take(self, texts: np.ndarray) -> Words:
        """The chosen texts, with the same vocabulary."""
        lengths = self.starts[texts + 1] - self.starts[texts]
        return replace(
            self, starts=starts_of(lengths), tokens=self.tokens[ranges(self.starts[texts], lengths)]
        )

    def counts(self) -> sparse.csr_matrix:
        """How often each text (row) uses each word (column)."""
        columns = self.word_of_spelling[self.tokens]
        matrix = sparse.csr_matrix(
            (np.ones(len(columns), np.float32), columns, self.starts.copy()),
            shape=(len(self), len(self.vocabulary)),
        )
        matrix.sum_duplicates()
        return matrix


def split_words(
    texts: Sequence[str] | np.ndarray, progress: Progress = SILENT, rows: np.ndarray | None = None
) -> Words:
    """Tokenise texts, or only those `rows`. The pattern runs once for each distinct piece between spaces."""
    texts, rows = np.asarray(texts, object), np.arange(len(texts)) if rows is None else rows
    chunks = number_pieces(texts, rows, progress.part(0, 0.4))
    of_pieces = _split_pieces([chunk.new for chunk in chunks], progress.part(0.4, 0.9))
    tokens, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
    while chunks:
        progress.check()
        chunk = chunks.pop(0)
        taken = of_pieces.take(chunk.numbers)
        tokens.append(taken.tokens)
        lengths.append(np.diff(taken.starts[chunk.starts]))
    return replace(of_pieces, starts=starts_of(np.concatenate(lengths)), tokens=np.concatenate(tokens))


def normalise(spelling: str) -> str:
    """The word that a spelling stands for."""
    if spelling.isascii():
        word = spelling.lower().lstrip("#")
        # Most spellings are their own word, and one string can serve as both.
        return word if word and word != spelling else spelling
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", spelling)).casefold().replace("’", "'")
    return unicodedata.normalize("NFC", bare).lstrip("#") or spelling


def _split_pieces(chunks: list[str], progress: Progress) -> Words:
    """The tokens of each piece. A chunk of pieces goes through the pattern as one text."""
    found = (_tokens(chunks[one.start]) for one in progress.part(0, 0.6).chunks(len(chunks), 1))
    # A space ends each piece, and one in front starts the first. Coming first, the space gets number 0.
    numbers, spellings = _number(chain([[" "]], found))
    del spellings[0]
    spaces = np.flatnonzero(numbers == 0)
    starts, tokens = spaces - np.arange(len(spaces)), numbers[numbers > 0] - 1

    kinds = np.empty(len(spellings), np.uint8)
    for rows in progress.part(0.6, 0.7).chunks(len(spellings)):
        kinds[rows] = bytearray([Kind.WORD if text.isalpha() else _kind(text) for text in spellings[rows]])
    words = (list(map(normalise, spellings[rows])) for rows in progress.part(0.7, 1).chunks(len(spellings)))
    return Words(starts, tokens, spellings, kinds, *_number(words))


def _number(chunks: Iterable[list[str]]) -> tuple[np.ndarray, list[str]]:
    """Each string's number in order of first appearance, and the distinct strings."""
    first_place: dict[str, int] = {}
    places, parts = count(), [np.empty(0, np.int32)]
    for strings in chunks:
        parts.append(np.fromiter(map(first_place.setdefault, strings, places), np.int32, len(strings)))
    first = np.concatenate(parts)
    return (np.cumsum(first == np.arange(len(first)), dtype=np.int32) - 1)[first], list(first_place)


def _tokens(text: str) -> list[str]:
    token_pattern, character_pattern = _patterns()
    found = token_pattern.findall(text)
    if not _HAS_UNSPACED(text):
        return found
    tokens: list[str] = []
    for token in found:
        if token.isascii() or not is_unspaced(token):
            tokens.append(token)
        else:
            characters = character_pattern.findall(token)
            tokens += map(str.__add__, characters, characters[1:]) if len(characters) > 1 else [token]
    return tokens


def _kind(spelling: str) -> Kind:
    first = spelling[0]
    if first.isalnum():
        if spelling.isdigit():
            return Kind.NUMBER
        return Kind.LINK if _IS_LINK(spelling) else Kind.WORD
    if len(spelling) > 1 and first in "#＃@＠":
        return Kind.HASHTAG if first in "#＃" else Kind.MENTION
    return Kind.EMOJI if _IS_EMOJI(first) else Kind.PUNCTUATION


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One pattern for a token and one for a character with its marks."""
    # \w leaves out the combining marks that Indic scripts and Thai write their vowels with.
    marks = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c) in ("Mn", "Mc"))
    letter = rf"[^\W_{_UNSPACED}]"
    run = rf"{letter}+(?:[{marks}]+{letter}*)*"
    token = "|".join(
        [
            " ",
            # A short cut for most words; the run below would find the same.
            r"[A-Za-z0-9]+(?= )",
            rf"{_LINK}[!-~]*",
            rf"[#＃][\w{marks}]+",
            r"[@＠][A-Za-z0-9_]+",
            r"&(?:amp|lt|gt|quot|#\d+);",
            rf"{run}(?:['’]{run})*",
            rf"[{_UNSPACED}]+",
            rf"[\U0001f1e6-\U0001f1ff]{{2}}|[{_EMOJI}]",
            r'[.,!?:;()\[\]"|/@…“”。、，！？]',
        ]
    )
    return re.compile(token), re.compile(f".[{marks}]*")
