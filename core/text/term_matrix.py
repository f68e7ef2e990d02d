"""Which tweets use which words, and how common each word is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import count_runs, pack_pairs, unpack_pairs
from ..progress import Progress
from .words import CONTENT, Kind, Words

# Where a file holds little but one crowd, this many imagined tweets stand in for the world outside it.
PRIOR_TWEETS = 200
# However small the file, a word that no one else uses is at least this rare.
RARE = 1 / 5000


@dataclass(frozen=True)
class TermMatrix:
    """`uses` is tweets x words, with a 1 where a tweet has a word. The other arrays have a value a word.

    `frequency` counts these tweets. `collection_frequency` counts all `collection_tweets`, which are more
    where these tweets are one partition of an archive.
    """

    uses: sparse.csr_matrix
    frequency: np.ndarray
    commonness: np.ndarray
    collection_frequency: np.ndarray
    collection_tweets: float

    def take(self, rows: np.ndarray) -> TermMatrix:
        """Some tweets. The rest of the collection is taken to be thinned in the same proportions."""
        uses = self.uses[rows]
        frequency = np.bincount(uses.indices, minlength=uses.shape[1]).astype(float)
        return TermMatrix(
            uses,
            frequency,
            self.commonness,
            self.collection_frequency * frequency / np.maximum(self.frequency, 1),
            self.collection_tweets * len(rows) / max(self.uses.shape[0], 1),
        )

    def said_by(self, members: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For groups x tweets: (word, group, its tweets that have the word), in order of word, then group."""
        # A sparse product would take time for every word of the vocabulary, in every batch anew.
        used = self.uses[members.indices]
        group = np.repeat(np.arange(members.shape[0]), np.diff(used.indptr[members.indptr]))
        keys, tweets = count_runs(np.sort(pack_pairs(used.indices, group)))
        return *unpack_pairs(keys), tweets


def term_matrix(words: Words, progress: Progress) -> TermMatrix:
    """Mentions count as words here, since people name the host or the act."""
    count = len(words.vocabulary)
    parts, frequency = [sparse.csr_matrix((0, count), dtype=bool)], np.zeros(count)
    for rows in progress.part(0, 0.8).chunks(len(words), 200_000):
        some = words.take(np.arange(rows.start, rows.stop)).only(*CONTENT, Kind.MENTION)
        parts.append(some.counts().astype(bool))
        frequency += np.bincount(parts[-1].indices, minlength=count)
    common = np.ones(count)
    for rows in progress.part(0.8, 1).chunks(len(words.spellings)):
        np.minimum.at(
            common,
            words.word_of_spelling[rows],
            commonness(words.spellings[rows], words.kind_of_spelling[rows]),
        )
    return TermMatrix(sparse.vstack(parts, "csr"), frequency, common, frequency, len(words))


def commonness(spellings: list[str], kind: np.ndarray) -> np.ndarray:
    """A guess at how much of a word's use is everyday use: in any language, common words are short."""
    letters = np.fromiter(map(len, spellings), int, len(spellings))
    # Scripts without spaces take three bytes a character, and a pair of theirs says as much as a long word.
    letters[np.fromiter(map(len, map(str.encode, spellings)), int, len(spellings)) >= 3 * letters] += 4
    return np.where(kind == Kind.WORD, 0.6 ** np.maximum(letters - 2, 0), 0)


def rate_elsewhere(
    uses_inside: np.ndarray, uses: np.ndarray, inside: np.ndarray, everyone: float, common: np.ndarray
) -> np.ndarray:
    """A word's rate outside a crowd of `inside`, given its `uses` by `everyone`."""
    imagined = PRIOR_TWEETS * common * uses / everyone
    unseen = min(1, (everyone + PRIOR_TWEETS) * RARE)
    return (uses - uses_inside + unseen + imagined) / (everyone - inside + PRIOR_TWEETS)
