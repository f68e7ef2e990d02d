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

from ..arrays import is_first
from ..progress import SILENT, Progress
from ..projection import EARTH_RADIUS
from ..tallies import extremes
from .cues import USAGE_CUES, Cues, candidate_cues, focus_cues, post_cues
from .gazetteer import FOLDER, PlaceKind, load_gazetteer
from .geography import sample_points
from .matching import Passage, find_matches, fitting_entries, is_nested
from .name_index import load_name_index
from .own_places import OwnPlaces
from .spelling import name_keys, split_segments

Weights = Mapping[str, Mapping[str, float]]

_CHUNK_TEXTS, _CHUNK_CHARACTERS = 5000, 500_000
# Candidates with a lower score in the first round are dropped: no context would save them.
_HOPELESS = -8.0
# The user's word, in the units of scores. There are no labelled tweets to fit these on.
_OWN_BONUS, _IN_AREA_BONUS, _OUT_OF_AREA_PENALTY = 6.0, 1.0, 6.0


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
        return Candidates(**{name: column[rows] for name, column in vars(self).items()})

    def renumbered(self) -> Candidates:
        """With the matches numbered from 0, without gaps."""
        return replace(self, match=np.cumsum(is_first(self.match), dtype=np.int32) - 1)

    def probabilities(self) -> np.ndarray:
        odds = np.exp(self.score.astype(float))
        return odds / (1 + np.bincount(self.match, odds))[self.match]


class Geoparser:
    """The gazetteer with the user's `own` places, names to `ignore` and study `area`, and fitted weights.

    `positions` are the longitudes and latitudes of those posts of the collection that have them.
    """

    def __init__(
        self,
        own: OwnPlaces | None = None,
        ignore: Sequence[str] = (),
        area: shapely.Geometry | None = None,
        positions: tuple[np.ndarray, np.ndarray] | None = None,
        weights: Weights | None = None,
    ) -> None:
        self.places, self.index = load_gazetteer(), load_name_index()
        self.area, self.weights = area, weights or _fitted_weights()
        self._towns_of_posts = np.empty(0, np.int64)
        if positions is not None and len(xyz := sample_points(*positions)):
            self._towns_of_posts = self.places.town[self.places.town_tree.query(xyz)[1]]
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
        usage = np.zeros((1 + len(USAGE_CUES), len(self.index.key)), np.float32)
        parts, matches_before = [], 0
        for rows in _chunks(texts, progress):
            found, cues = self.match_cues(texts[rows])
            once = np.flatnonzero(is_first(found.match))
            names = self.index.first_entries(found.entry[once])
            for counts, flags in zip(
                usage, [np.ones(len(found)), *(cues[cue] for cue in USAGE_CUES)], strict=True
            ):
                np.add.at(counts, names, flags[once].astype(np.float32))
            score = _weighted_sum(cues, self.weights["match"])
            is_own = self.places.kind[self.index.place[found.entry]] == PlaceKind.OWN
            found = replace(found, score=score).take((score > _HOPELESS) | is_own)
            parts.append(replace(found, match=found.match + matches_before, text=found.text + rows.start))
            matches_before += len(once)
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Candidates(*map(np.concatenate, columns)).renumbered(), usage

    def match_cues(self, texts: np.ndarray) -> tuple[Candidates, Cues]:
        """The unscored candidates in some texts, and the first round's cues for each."""
        passage = Passage(split_segments(texts))
        matches = find_matches(passage, self.index, self._most_words)
        is_ignored = np.isin(matches.key, self._ignored_keys)
        matches = matches.take(~is_ignored & ~is_nested(matches, is_ignored))
        match, entry = fitting_entries(passage, matches, self.index, self.places)
        text = matches.text[match]
        start, end = (
            edge[match] - passage.segments.text_start[text] for edge in (matches.start, matches.end)
        )
        columns = (column.astype(np.int32) for column in (match, text, start, end, entry))
        found = Candidates(*columns, np.zeros(len(match), np.float32)).renumbered()  # type: ignore[call-arg]
        return found, candidate_cues(passage, matches, match, entry, self.index, self.places)

    def context_cues(
        self, found: Candidates, usage: np.ndarray, progress: Progress = SILENT
    ) -> Iterator[Cues]:
        """The second round's cues, for the candidates of some thousands of texts at a time."""
        probability = replace(found, score=found.score + self._users_word(found)).probabilities()
        mentions = np.bincount(found.entry, probability, len(self.index.key))
        entries = np.flatnonzero(mentions)
        place, name = self.index.place[entries], self.index.first_entries(entries)
        # Each town that posts are known to come from counts as one more name.
        towns, posts = np.unique(self._towns_of_posts, return_counts=True)
        of_entry = focus_cues(
            self.places,
            np.append(place, towns),
            np.append(name, len(self.index.key) + towns),
            np.append(mentions[entries], posts),
            progress.part(0, 0.3),
        )
        uses, *with_cue = usage[:, name]
        of_entry |= {
            f"share_{cue}": count / (uses + 2) for cue, count in zip(USAGE_CUES, with_cue, strict=True)
        }

        for texts in progress.part(0.3, 1).chunks(int(found.text.max(initial=-1)) + 1):
            rows = slice(*np.searchsorted(found.text, [texts.start, texts.stop]))
            number = np.searchsorted(entries, found.entry[rows])
            some = found.take(rows).renumbered()
            behind = extremes(some.match, some.score, len(some))[1][some.match] - some.score
            kind = self.places.kind[place[number]]
            named = np.where(kind == PlaceKind.COUNTRY, place[number], -1)
            country = extremes(some.match, named.astype(float), len(some))[1][some.match]
            is_abroad = (country >= 0) & (country != self.places.country[place[number]])
            is_like_country = (kind == PlaceKind.STATE) & is_abroad & (behind < 3)
            # No other name need lie in a state that is named itself, so its country speaks for it.
            in_country, in_state = (of_entry[f"focus_on_{level}"][number] for level in ("country", "state"))
            focus = np.where(kind == PlaceKind.STATE, in_country, in_state)
            yield {
                "first_score": some.score,
                "behind_best_namesake": behind,
                "behind_but_in_focus": behind * focus,
                # Georgia among Alabama and Florida.
                "state_like_country_in_focus": focus * is_like_country,
                **{cue: values[number] for cue, values in of_entry.items()},
                **post_cues(self.places, place[number], name[number], found.text[rows], probability[rows]),
            }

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


def _weighted_sum(cues: Cues, weights: Mapping[str, float]) -> np.ndarray:
    total = np.zeros(len(cues["constant"]), np.float32)
    for name, weight in weights.items():
        total += np.float32(weight) * cues[name]
    return total


@cache
def _fitted_weights() -> Weights:
    """Written by scripts/fit_geoparser.py."""
    return json.loads((FOLDER / "weights.json").read_bytes())
