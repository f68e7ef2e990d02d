"""An inverted index of phrases by region and author, and phrases as people wrote them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from ..arrays import distinct, is_first, pack_pairs, ranges, starts_of
from ..hashing import hash_texts
from ..progress import Progress
from ..text.words import Kind, is_unspaced
from .corpus import Corpus
from .sorting import sort_with_order

# Arithmetic on all uses at once would need several arrays of eight bytes for each.
CHUNK_USES = 1_000_000
_CHUNK_PHRASES = 5_000


@dataclass(frozen=True)
class PhraseIndex:
    """Every use of a phrase, grouped into entries: one entry is one phrase in one region.

    For each use: `first` and `last` token in the corpus, `tweet` and `entry`. Uses are sorted by entry,
    then by position, so an author's uses are together. For each entry: `starts` (its first use),
    `region`, and `phrase`, an ascending number that the entries of one phrase share.
    """

    first: np.ndarray
    last: np.ndarray
    tweet: np.ndarray
    entry: np.ndarray
    opens_author: np.ndarray
    starts: np.ndarray
    region: np.ndarray
    phrase: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def uses(self) -> np.ndarray:
        return np.diff(self.starts, append=np.int32(len(self.entry)))

    @cached_property
    def authors(self) -> np.ndarray:
        return self.total(self.opens_author)

    @cached_property
    def tweets(self) -> np.ndarray:
        return self.total(self.opens_author | is_first(self.tweet))

    @cached_property
    def share_of_author(self) -> np.ndarray:
        """For each use, 1 over the number of times that its author used the phrase in the region."""
        opens = np.arange(len(self.entry), dtype=np.int32)[self.opens_author]
        repeats = np.diff(opens, append=np.int32(len(self.entry)))
        return np.repeat(1 / repeats.astype(np.float32), repeats)

    def everywhere(self, of_use: np.ndarray) -> np.ndarray:
        """For each entry, the sum over its phrase's uses in all regions, where each author weighs 1."""
        return np.bincount(self.phrase, self.total(of_use * self.share_of_author))[self.phrase]

    def highest(self, of_entry: np.ndarray) -> np.ndarray:
        """For each entry, the highest value that its phrase has in any region."""
        return np.maximum.reduceat(of_entry, np.flatnonzero(is_first(self.phrase)))[self.phrase]

    def total(self, of_use: np.ndarray) -> np.ndarray:
        """The sum over each entry's uses."""
        return np.add.reduceat(of_use, self.starts, dtype=np.int32 if of_use.dtype == bool else None)


@dataclass(frozen=True)
class Scoring:
    """A scheme's score `of_tweet`, and the entry of `index` that is each tweet's `evidence` (-1 for none).

    `of_entry` scores the entries, as the product of `factors`. Those under `least_listed` are not listed.
    """

    of_tweet: np.ndarray
    evidence: np.ndarray
    index: PhraseIndex
    of_entry: np.ndarray
    factors: dict[str, np.ndarray] = field(default_factory=dict)
    least_listed: float = -np.inf


def index_phrases(
    corpus: Corpus, keys: np.ndarray, first: np.ndarray, last: np.ndarray, progress: Progress
) -> PhraseIndex:
    """Group uses, given in the order of the corpus, by their phrases' non-negative `keys`."""
    keys, order = sort_with_order(keys)
    progress.report(0.5)
    first, last = first[order], last[order]
    del order
    progress.report(0.6)
    tweet = corpus.words.text_of_token[first]
    region = corpus.region[tweet]
    opens_phrase = is_first(keys)
    opens_entry = opens_phrase | is_first(region)
    starts = np.flatnonzero(opens_entry).astype(np.int32)
    progress.report(0.8)
    return PhraseIndex(
        first,
        last,
        tweet,
        np.cumsum(opens_entry, dtype=np.int32) - 1,
        opens_entry | is_first(corpus.author[tweet]),
        starts,
        region[starts],
        np.cumsum(opens_phrase[starts], dtype=np.int32) - 1,
    )


def best_uses(
    index: PhraseIndex,
    of_entry: np.ndarray,
    tweets: int,
    progress: Progress,
    weight: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each tweet's highest score and the entry that gives it; 0 and -1 for a tweet without a phrase.

    A use scores as its entry, times its own `weight`. Of equal phrases the first in the tweet wins.
    """

    def score(uses: slice) -> np.ndarray:
        return of_entry[index.entry[uses]] * (1 if weight is None else weight[uses])

    best, is_best = np.full(tweets, -np.inf), np.empty(len(index.entry), bool)
    for uses in progress.part(0, 0.5).chunks(len(is_best), CHUNK_USES):
        np.maximum.at(best, index.tweet[uses], score(uses))
    for uses in progress.part(0.5, 1).chunks(len(is_best), CHUNK_USES):
        is_best[uses] = score(uses) == best[index.tweet[uses]]
    winners = np.flatnonzero(is_best)
    winners = winners[sort_with_order(index.first[winners])[1]]
    winners = winners[is_first(index.tweet[winners])]
    evidence = np.full(tweets, -1, np.int32)
    evidence[index.tweet[winners]] = index.entry[winners]
    return np.where(evidence < 0, 0.0, best), evidence


def usual_spellings(
    corpus: Corpus, index: PhraseIndex, entries: np.ndarray, progress: Progress
) -> np.ndarray:
    """The most common way that each entry's region writes it, with any stop words in between."""
    words = corpus.words
    uses = ranges(index.starts[entries], index.uses[entries])
    owner = np.repeat(np.arange(len(entries)), index.uses[entries])
    first, lengths = index.first[uses], index.last[uses] - index.first[uses] + 1
    tokens = words.tokens[ranges(first, lengths)]
    used, of_spelling = distinct(tokens), np.zeros(len(words.spellings), np.uint64)
    of_spelling[used] = hash_texts([words.spellings[token] for token in used.tolist()], progress.part(0, 0.2))
    form = np.add.reduceat(of_spelling[tokens], starts_of(lengths)[:-1])
    keys = pack_pairs(owner, form >> 32)
    order = np.argsort(keys, kind="stable")
    progress.report(0.4)
    starts = np.flatnonzero(is_first(keys[order]))
    examples = order[starts]
    examples = examples[np.lexsort((lengths[examples], -np.diff(starts, append=len(keys)), owner[examples]))]
    examples = examples[is_first(owner[examples])]
    written = np.array(words.spellings, object)[words.tokens[first[examples]]]
    longer = np.flatnonzero(lengths[examples] > 1)
    for rows in progress.part(0.5, 1).chunks(len(longer), _CHUNK_PHRASES):
        written[longer[rows]] = _cut_out(corpus, index, uses[examples[longer[rows]]])
    return written


def _cut_out(corpus: Corpus, index: PhraseIndex, uses: np.ndarray) -> list[str]:
    """These uses as they stand in their tweets, hyphens and all. Mentions and links become an ellipsis."""
    words, tweet = corpus.words, index.tweet[uses]
    lengths = index.last[uses] + 1 - words.starts[tweet]
    tokens = iter(words.tokens[ranges(words.starts[tweet], lengths)].tolist())
    phrases = []
    before = index.first[uses] - words.starts[tweet]
    for text, skipped, length in zip(corpus.texts[tweet], before.tolist(), lengths.tolist(), strict=True):
        start = at = end = 0
        for place, token in enumerate(islice(tokens, length)):
            spelling = words.spellings[token]
            at = text.find(spelling, at)
            if place == skipped:
                start = at
            elif place > skipped and words.kind_of_spelling.item(token) in (Kind.MENTION, Kind.LINK):
                text, spelling = f"{text[:at]}…{text[at + len(spelling) :]}", "…"
            end = at + len(spelling)
            # Scripts without spaces were split into pairs of characters that overlap.
            at = at + 1 if is_unspaced(spelling) else end
        phrases.append(" ".join(text[start:end].split()))
    return phrases
