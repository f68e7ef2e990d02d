"""Phrases as people wrote them."""

from __future__ import annotations

from itertools import islice

import numpy as np

from ..arrays import is_first, ranges, starts_of
from ..progress import Progress
from ..text.words import Kind, is_unspaced
from .corpus import Corpus
from .counting import Tally
from .sorting import hashes, scramble

_CHUNK_PHRASES = 5_000


def usual_spellings(corpus: Corpus, tally: Tally, entries: np.ndarray, progress: Progress) -> np.ndarray:
    """The most common way that each entry's region writes it, with any stop words in between."""
    words = corpus.words
    uses = ranges(tally.starts[entries], tally.uses[entries])
    owner = np.repeat(np.arange(len(entries), dtype=np.uint64), tally.uses[entries])
    first, lengths = tally.first[uses], tally.last[uses] - tally.first[uses] + 1
    of_spelling = scramble(hashes(words.spellings, progress.part(0, 0.2)))
    form = np.add.reduceat(of_spelling[words.tokens[ranges(first, lengths)]], starts_of(lengths)[:-1])
    keys = owner << 32 | form >> 32
    order = np.argsort(keys, kind="stable")
    progress.report(0.4)
    starts = np.flatnonzero(is_first(keys[order]))
    examples = order[starts]
    examples = examples[np.lexsort((lengths[examples], -np.diff(starts, append=len(keys)), owner[examples]))]
    examples = examples[is_first(owner[examples])]
    written = np.array(words.spellings, object)[words.tokens[first[examples]]]
    longer = np.flatnonzero(lengths[examples] > 1)
    for rows in progress.part(0.5, 1).chunks(len(longer), _CHUNK_PHRASES):
        written[longer[rows]] = _cut_out(corpus, tally, uses[examples[longer[rows]]])
    return written


def _cut_out(corpus: Corpus, tally: Tally, uses: np.ndarray) -> list[str]:
    """These uses as they stand in their tweets, hyphens and all. Mentions and links become an ellipsis."""
    words, tweet = corpus.words, tally.tweet[uses]
    lengths = tally.last[uses] + 1 - words.starts[tweet]
    tokens = iter(words.tokens[ranges(words.starts[tweet], lengths)].tolist())
    phrases = []
    before = tally.first[uses] - words.starts[tweet]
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
