"""Which matches are toponyms, and which of its namesakes each one means.

Both are settled by one conditional logit: a match is one of its candidate places, each with a score that
is a weighted sum of cues, or no place, with score 0. The first round reads each match alone. The second
adds what the first found in the rest of the post and of the collection.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import shapely

from ..arrays import is_first, pack_pairs
from ..progress import SILENT, Progress
from ..projection import EARTH_RADIUS
from .gazetteer import FOLDER, Gazetteer, PlaceKind, load_gazetteer
from .matching import Matches, Passage, find_matches, is_nested, text_cues
from .name_index import NameForm, load_name_index
from .own_places import OwnPlaces
from .spelling import Glyph, name_keys, split_segments

Cues = dict[str, np.ndarray]
Weights = Mapping[str, Mapping[str, float]]

_CHUNK_TEXTS, _CHUNK_CHARACTERS = 5000, 500_000
# Candidates with a lower score in the first round are dropped: no context would save them.
_HOPELESS = -8.0
_AFFIX_POPULATION = 100_000
_NEAR_METRES, _ANCHORS = 75_000.0, 300
# The user's word, in the units of scores. There are no labelled tweets to fit these on.
_OWN_BONUS, _IN_AREA_BONUS, _OUT_OF_AREA_PENALTY = 6.0, 1.0, 6.0
_USAGE_CUES = ("lower_case", "proper", "after_locative", "after_title", "after_capital", "before_capital")


@dataclass(frozen=True)
class Candidates:
    """One value for each place that each match may mean, grouped by match in the order of the texts.

    match: numbers the matches. text: its text's number. start, end: the match's offsets in that text.
    entry: its entry in the name index. score: the log-odds of this place against no place.
    """

    match: np.ndarray
    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    entry: np.ndarray
    score: np.ndarray

    def __len__(self) -> int:
        return len(self.match)

    def take(self, rows: np.ndarray | slice) -> Candidates:
        """Some of them, with the matches numbered anew."""
        taken = Candidates(**{name: column[rows] for name, column in vars(self).items()})
        return replace(taken, match=np.cumsum(is_first(taken.match), dtype=np.int32) - 1)

    def probabilities(self) -> np.ndarray:
        odds = np.exp(self.score.astype(float))
        return odds / (1 + np.bincount(self.match, odds))[self.match]


class Geoparser:
    """The gazetteer with the user's `own` places, names to `ignore` and study `area`, and fitted weights."""

    def __init__(
        self,
        own: OwnPlaces | None = None,
        ignore: Sequence[str] = (),
        area: shapely.Geometry | None = None,
        weights: Weights | None = None,
    ) -> None:
        self.places, self.index = load_gazetteer(), load_name_index()
        self.area, self.weights = area, weights or _fitted_weights()
        self._ignored_keys, words = name_keys(ignore)
        self._most_words = int(words.max(initial=0))
        if len(ignore):
            self.index = self.index.extended(ignore, np.zeros(len(ignore), int))
        if own is not None and len(own):
            own = own.joined_by_name()
            self.index = self.index.extended(own.names, len(self.places) + np.arange(len(own)))
            self.places = own.added_to(self.places)
            self._most_words = max(self._most_words, int(name_keys(own.names)[1].max()))

    def candidates(self, texts: np.ndarray, progress: Progress = SILENT, bias: float = 0.0) -> Candidates:
        """Both rounds over a collection. `bias` is added to every score."""
        found, usage = self.first_round(texts, progress.part(0, 0.7))
        scores = [np.empty(0, np.float32)]
        for cues in self.context_cues(found, usage, progress.part(0.7, 1)):
            scores.append(_weighted_sum(cues, self.weights["context"]))
        return replace(found, score=np.concatenate(scores) + self._users_word(found) + bias)

    def first_round(self, texts: np.ndarray, progress: Progress = SILENT) -> tuple[Candidates, np.ndarray]:
        """The candidates that stand a chance, and how the collection writes each name.

        The latter is (1 + usage cues, entries): the uses, and those with each cue, at a name's first entry.
        """
        usage = np.zeros((1 + len(_USAGE_CUES), len(self.index.key)), np.float32)
        parts, matches_before = [], 0
        for rows in _chunks(texts, progress):
            found, cues = self.match_cues(texts[rows])
            once = np.flatnonzero(is_first(found.match))
            names = np.searchsorted(self.index.key, self.index.key[found.entry[once]])
            for counts, flags in zip(usage, [np.ones(len(found)), *map(cues.get, _USAGE_CUES)], strict=True):
                np.add.at(counts, names, flags[once].astype(np.float32))
            score = _weighted_sum(cues, self.weights["match"])
            is_own = self.places.kind[self.index.place[found.entry]] == PlaceKind.OWN
            found = replace(found, score=score).take((score > _HOPELESS) | is_own)
            parts.append(replace(found, match=found.match + matches_before, text=found.text + rows.start))
            matches_before += len(once)
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Candidates(*map(np.concatenate, columns)).take(slice(None)), usage

    def match_cues(self, texts: np.ndarray) -> tuple[Candidates, Cues]:
        """The unscored candidates in some texts, and the first round's cues for each."""
        places, index = self.places, self.index
        passage = Passage(split_segments(texts))
        matches = find_matches(passage, index, self._most_words)
        is_ignored = np.isin(matches.key, self._ignored_keys)
        matches = matches.take(~is_ignored & ~is_nested(matches, is_ignored))
        writing = text_cues(passage, matches)
        match, entry = self._fitting_entries(passage, matches, writing)

        place, form = index.place[entry], index.form[entry]
        kind, size = places.kind[place], np.log10(places.population[place].clip(100, 30_000_000))
        cues = {name: values[match] for name, values in writing.items()}
        fame = passage.frequencies.fame_of(
            places.country[place], passage.language_of_text[matches.text[match]]
        )
        is_code, is_area = form == NameForm.CODE, (kind == PlaceKind.STATE) | (kind == PlaceKind.COUNTRY)
        # How much commoner the word is than this place alone would make it.
        excess = (cues["zipf"] - np.maximum(size + fame, 2)).clip(0) * ~is_code
        has_holder, has_part = self._listed_together(passage, matches, match, place)
        cues |= {
            "constant": np.ones(len(match), bool),
            "log_population": size,
            "log_population_over_100k": (size - 5).clip(0),
            "excess_zipf": excess,
            "excess_zipf_if_proper": excess * cues["proper"],
            "excess_zipf_if_no_capital": excess * (cues["lower_case"] | cues["caseless"]),
            "district": kind == PlaceKind.DISTRICT,
            "county": kind == PlaceKind.COUNTY,
            "state": kind == PlaceKind.STATE,
            "country": kind == PlaceKind.COUNTRY,
            "natural": kind == PlaceKind.NATURAL,
            "other_name": form == NameForm.OTHER,
            "other_name_of_area": (form == NameForm.OTHER) & is_area,
            "short_name": form == NameForm.SHORT,
            "code": is_code,
            "code_of_country": is_code & (kind == PlaceKind.COUNTRY),
            "code_in_headline": is_code & cues["headline"],
            "fame_if_code": (fame + 4) * is_code,
            "area_before_capital": is_area & cues["before_capital"],
            "spaced_otherwise": ((matches.stop - matches.first)[match] > index.segments[entry]) & ~is_code,
            "followed_by_holder": has_holder,
            "follows_part": has_part,
        }
        offset = passage.segments.text_start[matches.text]
        columns = (
            match,
            matches.text[match],
            (matches.start - offset)[match],
            (matches.end - offset)[match],
            entry,
        )
        found = Candidates(*(column.astype(np.int32) for column in columns), np.zeros(len(match), np.float32))
        return found.take(slice(None)), cues

    def context_cues(
        self, found: Candidates, usage: np.ndarray, progress: Progress = SILENT
    ) -> Iterator[Cues]:
        """The second round's cues, for the candidates of some thousands of texts at a time."""
        probability = replace(found, score=found.score + self._users_word(found)).probabilities()
        mass = np.bincount(found.entry, probability, len(self.index.key))
        entries = np.flatnonzero(mass)
        of_collection = self._collection_cues(entries, mass[entries], usage, progress.part(0, 0.3))
        for texts in progress.part(0.3, 1).chunks(int(found.text.max(initial=-1)) + 1):
            rows = slice(*np.searchsorted(found.text, [texts.start, texts.stop]))
            some = found.take(rows)
            number, place = np.searchsorted(entries, some.entry), self.index.place[some.entry]
            cues = {name: values[number] for name, values in of_collection.items()}
            yield {"first_score": some.score, **cues, **self._post_cues(some, place, probability[rows])}

    def _fitting_entries(
        self, passage: Passage, matches: Matches, writing: Cues
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each match with each entry of its name, but for codes in small letters and the like."""
        segments = passage.segments
        match, entry = self.index.entries_of(matches.key)
        is_upper = (segments.last_glyph[matches.first] == Glyph.CAPITAL) & (
            segments.first_glyph[matches.stop - 1] == Glyph.CAPITAL
        )
        is_dotted = (matches.stop - matches.first > 1) & (
            segments.first_glyph[matches.stop - 1] == Glyph.CAPITAL
        )
        is_dotted &= passage.mark[matches.stop - 1] == ord(".")
        is_whole_tag = writing["hashtag"] & (passage.gap[matches.first] > 0) & (passage.gap[matches.stop] > 0)
        may_be_code = (is_upper & (matches.stop - matches.first == 1)) | is_dotted | is_whole_tag
        fits = (self.index.form[entry] != NameForm.CODE) | may_be_code[match]
        fits &= ~matches.is_affix[match] | (
            (self.places.population[self.index.place[entry]] >= _AFFIX_POPULATION)
            & (self.index.form[entry] == NameForm.MAIN)
        )
        return match[fits], entry[fits]

    def _listed_together(
        self, passage: Passage, matches: Matches, match: np.ndarray, place: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As in "Paris, Texas": the candidates just before an area that holds them, and those areas."""
        stop, first = matches.stop[match], matches.first[match]
        is_close = (passage.gap[stop] <= 3) & ~passage.opens_text[stop]
        is_wide = np.flatnonzero(
            (self.places.kind[place] > PlaceKind.DISTRICT) & (self.places.population[place] > 20_000)
        )
        areas = pack_pairs(first[is_wide], place[is_wide])
        has_holder, has_part = np.zeros((2, len(match)), bool)
        for holder in _holders(self.places, place):
            rows = np.flatnonzero(is_close & (holder >= 0) & (holder != place))
            wanted = pack_pairs(stop[rows], holder[rows])
            is_found = np.isin(wanted, areas)
            has_holder[rows[is_found]] = True
            has_part[is_wide[np.isin(areas, wanted[is_found])]] = True
        return has_holder, has_part

    def _post_cues(self, found: Candidates, place: np.ndarray, probability: np.ndarray) -> Cues:
        """How surely the post's other names lie in each candidate's county, state and country."""
        _, name = np.unique(pack_pairs(found.text, self._name_numbers(found.entry)), return_inverse=True)
        kind, cues = self.places.kind[place], {}
        for level in ("county", "state", "country"):
            area = getattr(self.places, level)[place]
            others = _total_of(found.text, area, probability) - _total_of(name, area, probability)
            cues[f"post_in_{level}"] = others.clip(0, 1)
        return cues | {
            "constant": np.ones(len(found), bool),
            "is_state": kind == PlaceKind.STATE,
            "is_country": kind == PlaceKind.COUNTRY,
            "is_natural": kind == PlaceKind.NATURAL,
            "log_population": np.log10(self.places.population[place].clip(100, 30_000_000)),
        }

    def _collection_cues(
        self, entries: np.ndarray, mass: np.ndarray, usage: np.ndarray, progress: Progress
    ) -> Cues:
        """For each entry, how its name is written, and the share of the other names' mentions round it."""
        places, place, name = self.places, self.index.place[entries], self._name_numbers(entries)
        uses, *flagged = usage[:, name]
        cues = {f"share_{cue}": count / (uses + 2) for cue, count in zip(_USAGE_CUES, flagged, strict=True)}

        # The square root lets many names outweigh one that is repeated.
        of_name = _total_of(name, np.zeros_like(name), mass)
        weight = mass / np.sqrt(np.maximum(of_name, 1))
        total = weight.sum() + 3
        around = {}
        for level in ("state", "country"):
            area = getattr(places, level)[place]
            around[level] = _total_of(np.zeros_like(name), area, weight) - _total_of(name, area, weight)
        anchors = np.flatnonzero(places.radius[place] < _NEAR_METRES)
        anchors = anchors[np.argsort(-weight[anchors].round(6), kind="stable")[:_ANCHORS]]
        around["reach"] = np.zeros(len(entries))
        for rows in progress.chunks(len(entries), 5000):
            # (entries, anchors): squared chords, by the law of cosines.
            squares = 2 * (EARTH_RADIUS**2 - places.xyz[place[rows]] @ places.xyz[place[anchors]].T)
            reach = _NEAR_METRES + places.radius[place[rows], None].clip(max=500_000)
            around["reach"][rows] = ((squares < reach**2) & (name[rows, None] != name[anchors])) @ weight[
                anchors
            ]

        is_small = places.population[place] < _AFFIX_POPULATION
        for level, others in around.items():
            focus = np.log1p(100 * others.clip(0) / total)
            cues |= {f"focus_on_{level}": focus, f"focus_on_{level}_if_small": focus * is_small}
        return cues

    def _name_numbers(self, entries: np.ndarray) -> np.ndarray:
        """The first entry of the same name."""
        return np.searchsorted(self.index.key, self.index.key[entries])

    def _users_word(self, found: Candidates) -> np.ndarray:
        """What the user's places and study area add to each score."""
        place = self.index.place[found.entry]
        change = _OWN_BONUS * (self.places.kind[place] == PlaceKind.OWN)
        if self.area is not None:
            rows, number = np.unique(place, return_inverse=True)
            centres = shapely.points(self.places.lon[rows], self.places.lat[rows])
            shapely.prepare(self.area)
            inside = shapely.dwithin(self.area, centres, np.degrees(self.places.radius[rows] / EARTH_RADIUS))[
                number
            ]
            has_namesake_inside = np.bincount(found.match, inside)[found.match] > 0
            change += np.where(inside, _IN_AREA_BONUS, -_OUT_OF_AREA_PENALTY * has_namesake_inside)
        return change.astype(np.float32)


def _chunks(texts: np.ndarray, progress: Progress) -> Iterator[slice]:
    """At least one slice, each of few enough texts and characters to stay near the processor."""
    characters = np.cumsum(
        np.fromiter(map(len, texts), np.int64, len(texts)) + _CHUNK_CHARACTERS // _CHUNK_TEXTS
    )
    starts = np.flatnonzero(is_first(characters // _CHUNK_CHARACTERS)).tolist() or [0]
    for start, stop in zip(starts, [*starts[1:], len(texts)], strict=True):
        progress.report(start / max(len(texts), 1))
        yield slice(start, stop)


def _holders(places: Gazetteer, rows: np.ndarray) -> list[np.ndarray]:
    return [places.town[rows], places.county[rows], places.state[rows], places.country[rows]]


def _total_of(group: np.ndarray, area: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """For each item, the weight of all with its group and area; 0 where the area is -1."""
    _, pair = np.unique(pack_pairs(group, area + 1), return_inverse=True)
    return np.bincount(pair, weight)[pair] * (area >= 0)


def _weighted_sum(cues: Cues, weights: Mapping[str, float]) -> np.ndarray:
    total = np.zeros(len(cues["constant"]), np.float32)
    for name, weight in weights.items():
        total += np.float32(weight) * cues[name]
    return total


@cache
def _fitted_weights() -> Weights:
    """Written by scripts/fit_geoparser.py."""
    return json.loads((FOLDER / "weights.json").read_bytes())
