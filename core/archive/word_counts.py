"""How often the whole archive uses each word: counted in each partition, and added up."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from ..arrays import is_first
from ..hashing import hash_texts
from ..progress import Progress
from ..text.term_matrix import term_matrix
from ..text.words import Words, split_words
from .workers import replacing

# The sum keeps so many words. A rarer one is counted within its partition alone.
_MOST_WORDS = 4_000_000


@dataclass(frozen=True)
class WordCounts:
    """The sorted `hashes` of words, and the tweets that have each."""

    hashes: np.ndarray
    tweets: np.ndarray

    def __add__(self, other: WordCounts) -> WordCounts:
        hashes = np.append(self.hashes, other.hashes)
        # Two sorted runs, which the stable sort merges in one pass.
        order = np.argsort(hashes, kind="stable")
        first = np.flatnonzero(is_first(hashes[order]))
        hashes, tweets = (
            hashes[order[first]],
            np.add.reduceat(np.append(self.tweets, other.tweets)[order], first),
        )
        kept = (
            np.sort(np.argsort(-tweets, kind="stable")[:_MOST_WORDS])
            if len(first) > _MOST_WORDS
            else slice(None)
        )
        return WordCounts(hashes[kept], tweets[kept])

    def of(self, hashes: np.ndarray) -> np.ndarray:
        """0 for a word that is not listed."""
        at = np.searchsorted(self.hashes, hashes)
        return np.append(self.tweets, 0)[at] * (np.append(self.hashes, np.uint64(0))[at] == hashes)

    def save(self, path: Path) -> None:
        save_arrays(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> WordCounts:
        return cls(**load_arrays(path))


def count_words(texts: np.ndarray, is_own: np.ndarray, path: Path, progress: Progress) -> WordCounts:
    """Count a partition's own texts. All its tokens are saved at `path`, so that no text is split twice."""
    words = split_words(texts, progress.part(0, 0.8))
    hashes = hash_texts(words.vocabulary)
    # No token holds a line break.
    stored = {
        item.name: np.frombuffer("\n".join(value).encode(), np.uint8) if isinstance(value, list) else value
        for item in fields(words)
        for value in [getattr(words, item.name)]
    }
    save_arrays(path, hashes=hashes, **stored)
    frequency = term_matrix(words.take(np.flatnonzero(is_own)), progress.part(0.8, 1)).frequency
    used = np.flatnonzero(frequency)
    used = used[np.argsort(hashes[used])]
    return WordCounts(hashes[used], frequency[used])


def load_words(path: Path) -> tuple[Words, np.ndarray]:
    """The tokens that `count_words` saved, and the hash of each word."""
    stored = load_arrays(path)
    hashes = stored.pop("hashes")
    lists = {
        name: joined.split("\n") if joined else []
        for name in ("spellings", "vocabulary")
        for joined in [stored[name].tobytes().decode()]
    }
    return Words(**{**stored, **lists}), hashes  # type: ignore[arg-type]


def save_arrays(path: Path, **arrays: np.ndarray) -> None:
    with replacing(path) as unfinished:
        np.savez(unfinished, **arrays)  # type: ignore[arg-type]


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as arrays:
        return dict(arrays)
