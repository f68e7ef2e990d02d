"""Phrases as people wrote them."""

from __future__ import annotations

import numpy as np

from ..arrays import is_first, ranges, starts_of
from ..progress import Progress
from ..text.words import _IS_UNSPACED, Kind, Words
from .corpus import hashes, scramble
from .counting import Tally


def usual_spellings(words: Words, tally: Tally, entries: np.ndarray, progress: Progress) -> np.ndarray:
    """The most common way that each entry's region writes it, with any stop words in between."""
    uses = ranges(tally.starts[entries], tally.uses[entries])
    owner = np.repeat(np.arange(len(entries), dtype=np.uint64), tally.uses[entries])
    first, lengths = tally.first[uses], tally.last[uses] - tally.first[uses] + 1
    of_spelling = scramble(hashes(words.spellings, progress.part(0, 0.2)))
    form = np.add.reduceat(of_spelling[words.tokens[ranges(first, lengths)]], starts_of(lengths)[:-1])
    keys = owner << 32 | form >> 32
    order = np.argsort(keys)
    progress.report(0.4)
    starts = np.flatnonzero(is_first(keys[order]))
    examples = order[starts]
    examples = examples[np.lexsort((lengths[examples], -np.diff(starts, append=len(keys)), owner[examples]))]
    examples = examples[is_first(owner[examples])]
    # A name or a link that happens to stand between two words is no part of the phrase.
    hidden = np.isin(words.kind_of_spelling, (Kind.MENTION, Kind.LINK))
    shown = np.where(hidden, "…", np.array(words.spellings, object))
    written = np.empty(len(entries), object)
    for rows in progress.part(0.5, 1).chunks(len(entries)):
        chosen = examples[rows]
        parts = shown[words.tokens[ranges(first[chosen], lengths[chosen])]].tolist()
        ends = starts_of(lengths[chosen]).tolist()
        written[rows] = [_join(parts[start:end]) for start, end in zip(ends, ends[1:], strict=False)]
    return written


def _join(parts: list[str]) -> str:
    text = parts[0]
    for part in parts[1:]:
        if part in ".,!?:;)]":
            text += part
        elif _IS_UNSPACED(part):
            # Scripts without spaces were split into overlapping pairs of characters.
            overlap = next((size for size in range(len(part) - 1, 0, -1) if text.endswith(part[:size])), 0)
            text += part[overlap:]
        else:
            text += " " + part
    return text
