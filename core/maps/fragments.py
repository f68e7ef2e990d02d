"""Keywords that are pieces of something masked, such as "smith" from ann.smith@example.org."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import chain, islice

_MOST_USES = 10
_words = re.compile(r"[^\W_]+").findall


class Fragments:
    """The words of `terms` that never stand alone in `texts`, which the terms were drawn from."""

    def __init__(self, terms: Iterable[str], texts: Iterable[str]) -> None:
        lowered = sorted({text.lower() for text in texts})
        pieces = set(" ".join(lowered).split())
        self._uses = {
            word: list(islice((text for text in lowered if _uses(text, word)), _MOST_USES))
            for word in set(_words(" ".join(terms).lower()))
            if not word.isalpha() or pieces.isdisjoint((word, f"#{word}"))
        }

    def texts(self) -> Iterable[str]:
        """Those that `screen` will mask."""
        return chain.from_iterable(self._uses.values())

    def screen(self, mask: Callable[[str], str]) -> Callable[[str], str]:
        """A mask for terms. It also drops, up to the commas, what has a word that `mask` always hides."""
        hidden = {
            word
            for word, texts in self._uses.items()
            if texts and not any(_uses(mask(text), word) for text in texts)
        }
        return lambda terms: ", ".join(
            term for term in mask(terms).split(", ") if hidden.isdisjoint(_words(term.lower()))
        )


def _uses(text: str, word: str) -> bool:
    """A mention does not count, since no keyword is drawn from one."""
    return word in text and bool(re.search(rf"(?<![a-z0-9@＠]){word}(?![a-z0-9])", text))
