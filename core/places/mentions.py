"""The places that texts mention."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import pack_pairs, ranges
from ..progress import SILENT, Progress
from ..tallies import best_of
from ..tweets import as_texts, number_names
from .gazetteer import Gazetteer, PlaceKind
from .geoparsing import Candidates, Geoparser

# Candidates this near, or one inside the other, are one answer: Utrecht the city and the province.
_SAME_METRES = 30_000.0
# A town is meant rather than its area if it has this share of the people.
_SEAT_SHARE = 0.12
# An import's uncertainty runs to the corner of a town's box, which lies beyond its built-up circle.
_CORNER_RADII, _LEAST_TOWN_METRES, _LEAST_OWN_METRES = 1.7, 2000.0, 50.0


@dataclass(frozen=True)
class Mentions:
    """One value for each mention, in the order of the texts.

    text: the number of its text. name: as written there. place: the place in words.
    lon, lat: the place's centre. uncertainty: metres from there to its edge. kind: a `PlaceKind`.
    confidence: the model's probability that the name means this place.
    """

    text: np.ndarray
    name: np.ndarray
    place: np.ndarray
    lon: np.ndarray
    lat: np.ndarray
    uncertainty: np.ndarray
    kind: np.ndarray
    confidence: np.ndarray

    def __len__(self) -> int:
        return len(self.text)

    def take(self, rows: np.ndarray) -> Mentions:
        return Mentions(**{name: column[rows] for name, column in vars(self).items()})


def find_mentions(
    texts: Sequence[str] | np.ndarray,
    min_confidence: float = 0.4,
    progress: Progress = SILENT,
    geoparser: Geoparser | None = None,
    bias: float = 0.0,
) -> Mentions:
    """The places named in a collection of texts. Give them all at once, since they settle each other's names.

    >>> find_mentions(["Power is out in Paris, Texas"]).place.tolist()
    ['Paris, Texas, United States', 'Texas, United States']
    """
    geoparser = geoparser or Geoparser()
    # Copies are read once, which also keeps one much-shared text from swaying the rest.
    number, distinct = number_names(as_texts(texts), progress.part(0, 0.05))
    wordings = np.array(distinct, object)
    found = geoparser.candidates(wordings, progress.part(0.05, 0.9), bias)
    mentions = choose_mentions(geoparser, wordings, found, min_confidence, progress.part(0.9, 1))
    first = np.searchsorted(mentions.text, number)
    counts = np.searchsorted(mentions.text, number, "right") - first
    return replace(mentions.take(ranges(first, counts)), text=np.repeat(np.arange(len(number)), counts))


def choose_mentions(
    geoparser: Geoparser,
    texts: np.ndarray,
    found: Candidates,
    min_confidence: float,
    progress: Progress = SILENT,
) -> Mentions:
    """The best place of each match that is sure enough, and of overlapping matches the longest."""
    places, probability = geoparser.places, found.probabilities()
    place, matches = geoparser.index.place[found.entry], int(found.match.max(initial=-1)) + 1
    likeliest, form = (
        best_of(found.match, probability, matches)[found.match],
        geoparser.index.form[found.entry],
    )
    best = place[likeliest]
    metres = np.linalg.norm(places.xyz[place] - places.xyz[best], axis=1)
    agrees = (metres < _SAME_METRES) | (places.state[place] == best) | (places.state[best] == place)
    # So are Florida the state and the peninsula.
    is_wide = np.minimum(places.kind[place], places.kind[best]) >= PlaceKind.STATE
    agrees |= is_wide & (metres < np.minimum(places.radius[place], places.radius[best]))
    confidence = np.bincount(found.match, probability * agrees, matches)

    is_seat = (places.kind[place] <= PlaceKind.TOWN) & (form <= form[likeliest])
    is_seat &= np.isin(places.kind[best], (PlaceKind.COUNTY, PlaceKind.STATE))
    is_short_for_county = (places.kind[best] == PlaceKind.COUNTY) & (form < form[likeliest])
    is_seat &= agrees & (
        is_short_for_county | (places.population[place] >= _SEAT_SHARE * places.population[best])
    )
    chosen = best_of(found.match, probability + is_seat, matches)[confidence >= min_confidence]

    # Matches come by their start, and the longest first.
    reach = np.maximum.accumulate(pack_pairs(found.text[chosen], found.end[chosen]))
    chosen = chosen[pack_pairs(found.text[chosen], found.start[chosen]) >= np.append(0, reach)[:-1]]

    text, place, names = found.text[chosen], place[chosen], np.empty(len(chosen), object)
    for some in progress.chunks(len(chosen)):
        spans = zip(
            texts[text[some]],
            found.start[chosen[some]].tolist(),
            found.end[chosen[some]].tolist(),
            strict=True,
        )
        names[some] = [whole[start:end] for whole, start, end in spans]
    rows, number = np.unique(place, return_inverse=True)
    return Mentions(
        text=text,
        name=names,
        place=np.array([_address(places, row) for row in rows], object)[number],
        lon=places.lon[place].round(6),
        lat=places.lat[place].round(6),
        uncertainty=uncertainty_of(places, place),
        kind=places.kind[place],
        confidence=confidence[found.match[chosen]].round(3),
    )


def _address(places: Gazetteer, row: int) -> str:
    """With its town, state and country, so that a reader can check which namesake was taken."""
    holders = (places.town[row], places.state[row], places.country[row])
    return ", ".join(dict.fromkeys(places.name(part) for part in (row, *holders) if part >= 0))


def uncertainty_of(places: Gazetteer, rows: np.ndarray) -> np.ndarray:
    """Metres from the centre of each place to its edge."""
    radius, is_town = places.radius[rows], places.kind[rows] <= PlaceKind.TOWN
    return np.where(
        is_town, (_CORNER_RADII * radius).clip(_LEAST_TOWN_METRES), radius.clip(_LEAST_OWN_METRES)
    ).round()
