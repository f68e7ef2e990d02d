"""Keywords that are pieces of something masked, such as "smith" from ann.smith@example.org."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain, islice

from .masking import Mask, plain
from .whereabouts import without_whereabouts

_MOST_USES = 10
_words = re.compile(r"[^\W_]+").findall


class Fragments:
    """The words of `terms` that never stand in the open in `texts`, which the terms were drawn from."""

    def __init__(self, terms: Iterable[str], texts: Iterable[str]) -> None:
        lowered = {text: text.lower() for text in sorted(set(texts))}
        self._uses: dict[str, list[str]] = {}
        for word in set(_words(" ".join(terms).lower())):
            uses = (text for text, lower in lowered.items() if word in lower and _uses(lower, word))
            first = list(islice(uses, _MOST_USES))
            if not (word.isalpha() and any(_stands_in_the_open(text, word) for text in chain(first, uses))):
                self._uses[word] = first

    def texts(self) -> Iterable[str]:
        """Those that `screen` will mask."""
        return chain.from_iterable(self._uses.values())

    def screen(self, mask: Mask) -> Mask:
        """A mask for terms. It also drops, up to the commas, what has a word that `mask` always hides."""
        hidden = {
            word
            for word, texts in self._uses.items()
            if texts and not any(_uses(mask(text).lower(), word) for text in texts)
        }
        return lambda terms: ", ".join(
            term for term in mask(terms).split(", ") if hidden.isdisjoint(_words(term.lower()))
        )


def _stands_in_the_open(text: str, word: str) -> bool:
    """Between spaces, and in no address or check-in."""
    spellings = {word, f"#{word}"}
    return not (
        spellings.isdisjoint(text.lower().split())
        or spellings.isdisjoint(without_whereabouts(plain(text)).lower().split())
    )


def _uses(text: str, word: str) -> bool:
    """A mention does not count, since no keyword is drawn from one."""
    return word in text and bool(re.search(rf"(?<![a-z0-9@＠]){word}(?![a-z0-9])", text))
