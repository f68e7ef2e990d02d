"""Split texts into tokens, in any script."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, cached_property
from itertools import count

import numpy as np
from scipy import sparse

from ..arrays import ranges, starts_of
from ..progress import SILENT, Progress
from .pieces import number_pieces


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
# So few texts or pieces that they stay in the processor's cache.
_AT_ONCE = 5000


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
    piece_numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
    chunks = [
        number_pieces(texts[rows[some]], piece_numbers)
        for some in progress.part(0, 0.6).chunks(len(rows), _AT_ONCE)
    ]
    of_pieces = _split_pieces(list(piece_numbers), progress.part(0.6, 0.9))
    tokens, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
    for numbers, piece_ends in chunks:
        progress.check()
        taken = of_pieces.take(numbers)
        tokens.append(taken.tokens)
        lengths.append(np.diff(taken.starts[piece_ends]))
    return replace(of_pieces, starts=starts_of(np.concatenate(lengths)), tokens=np.concatenate(tokens))


def normalise(spelling: str) -> str:
    """The word that a spelling stands for."""
    if spelling.isascii():
        return spelling.lower().lstrip("#") or spelling
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", spelling)).casefold().replace("’", "'")
    return unicodedata.normalize("NFC", bare).lstrip("#") or spelling


def _split_pieces(pieces: list[bytes], progress: Progress) -> Words:
    """Many pieces go through the pattern as one text, in which a space ends each and gets number -1."""
    spelling_numbers: defaultdict[str, int] = defaultdict(count().__next__, {" ": -1})
    parts = [np.empty(0, np.int32)]
    for rows in progress.part(0, 0.6).chunks(len(pieces), _AT_ONCE):
        found = _tokens(b" ".join([*pieces[rows], b""]).decode(errors="surrogatepass"))
        parts.append(np.fromiter(map(spelling_numbers.__getitem__, found), np.int32, len(found)))
    tokens, spellings = np.concatenate(parts), list(spelling_numbers)[1:]
    starts = np.append(0, np.flatnonzero(tokens < 0) - np.arange(len(pieces)))

    word_numbers: defaultdict[str, int] = defaultdict(count().__next__)
    kinds, words = np.empty(len(spellings), np.uint8), np.empty(len(spellings), np.int32)
    for rows in progress.part(0.6, 1).chunks(len(spellings), _AT_ONCE):
        some = spellings[rows]
        kinds[rows] = bytearray([Kind.WORD if text.isalpha() else _kind(text) for text in some])
        words[rows] = np.fromiter(map(word_numbers.__getitem__, map(normalise, some)), np.int32, len(some))
    return Words(starts, tokens[tokens >= 0], spellings, kinds, words, list(word_numbers))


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
