"""The neighbours in one block: a list of pairs where they are few, and a matrix of bits in a pile."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ...arrays import cells_of_mask, count_distinct, is_first
from ...tallies import component_roots, links_to_roots


class TextDistances(Protocol):
    """Text distances from 0 to 1 between tweets of a pattern. Called from several threads at once."""

    def distance(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The distance of each pair (first[i], second[i])."""

    def within(self, rows: np.ndarray, columns: np.ndarray, eps: float, among: np.ndarray) -> np.ndarray:
        """The cells of the rows x columns mask `among` whose distance is at most `eps`."""


@dataclass(frozen=True)
class Pairs(ABC):
    """Holds every neighbour of the `own` tweets. All positions and masks refer to `tweets`, which ascends."""

    tweets: np.ndarray
    own: np.ndarray

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values())

    @abstractmethod
    def narrowed(self, text: TextDistances, eps_text: float) -> Pairs:
        """The pairs that are also within `eps_text`."""

    @abstractmethod
    def sizes(self) -> np.ndarray:
        """Each own tweet's number of neighbours, itself included."""

    @abstractmethod
    def voices(self, chosen: np.ndarray, author: np.ndarray) -> np.ndarray:
        """For each chosen own tweet, the distinct authors of its neighbours and itself."""

    @abstractmethod
    def links(self, core: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As few links as join the core tweets; then the pairs of an own border tweet and a core tweet."""


@dataclass(frozen=True)
class PairList(Pairs):
    """Each pair is there once, in no set direction. Pairs without an own tweet may be there too."""

    first: np.ndarray
    second: np.ndarray

    def narrowed(self, text: TextDistances, eps_text: float) -> PairList:
        return self._where(text.distance(self.tweets[self.first], self.tweets[self.second]) <= eps_text)

    def sizes(self) -> np.ndarray:
        ends = [np.bincount(end, minlength=len(self.tweets)) for end in (self.first, self.second)]
        return (1 + ends[0] + ends[1])[self.own]

    def voices(self, chosen: np.ndarray, author: np.ndarray) -> np.ndarray:
        itself = np.flatnonzero(chosen)
        tweet, neighbour = self._from_tweets(chosen)
        counts = count_distinct(np.append(tweet, itself), author[np.append(neighbour, itself)], len(chosen))
        return counts[itself]

    def links(self, core: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        core_ends = core.view(np.uint8).take(self.first) + core.view(np.uint8).take(self.second)
        linked, mixed = self._where(core_ends == 2), self._where(core_ends == 1)
        return links_to_roots(len(core), linked.first, linked.second), *mixed._from_tweets(self.own & ~core)

    def _where(self, keep: np.ndarray) -> PairList:
        if keep.all():
            return self
        return replace(self, first=self.first.compress(keep), second=self.second.compress(keep))

    def _from_tweets(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        forward, back = np.flatnonzero(chosen.take(self.first)), np.flatnonzero(chosen.take(self.second))
        return (
            np.concatenate([self.first[forward], self.second[back]]),
            np.concatenate([self.second[forward], self.first[back]]),
        )


@dataclass(frozen=True)
class PairMatrix(Pairs):
    """`bits` has a row for each tweet and a bit for each own tweet, set for its neighbours and itself."""

    bits: np.ndarray

    def narrowed(self, text: TextDistances, eps_text: float) -> PairMatrix:
        close = text.within(self.tweets, self.tweets[self.own], eps_text, self._unpacked(self.bits))
        # A tweet without a known word is far from all texts, but is still its own neighbour.
        close[self.own, np.arange(close.shape[1])] = True
        return replace(self, bits=np.packbits(close, axis=1))

    def sizes(self) -> np.ndarray:
        return self._unpacked(self.bits).sum(axis=0, dtype=np.int32)

    def voices(self, chosen: np.ndarray, author: np.ndarray) -> np.ndarray:
        order = np.argsort(author)
        heard = np.bitwise_or.reduceat(self.bits[order], np.flatnonzero(is_first(author[order])))
        return self._unpacked(heard).sum(axis=0, dtype=np.int32)[chosen[self.own]]

    def links(self, core: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        own, cores = np.flatnonzero(self.own), np.flatnonzero(core)
        bits, own_core = self.bits[cores], np.packbits(core[own])
        row, column = cells_of_mask(self._unpacked(bits & ~own_core))
        border, candidate = own[column], cores[row]

        bits &= own_core
        linked = bits.any(axis=1)
        close, cores = self._unpacked(bits[linked]), cores[linked]
        # One link from each tweet joins nearly all of a pile, which leaves few cells that join two parts.
        first = own[close.argmax(axis=1)]
        root = component_roots(len(core), first, cores).astype(np.int32)
        row, column = cells_of_mask(close & (root[cores, None] != root[own]))
        links = links_to_roots(len(core), np.append(first, own[column]), np.append(cores, cores[row]))
        return links, border, candidate

    def _unpacked(self, bits: np.ndarray) -> np.ndarray:
        return np.unpackbits(bits, axis=1, count=np.count_nonzero(self.own)).view(bool)
