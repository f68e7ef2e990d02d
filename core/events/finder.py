"""The recommended event finder: gatherings and surges of words at every scale, set against the usual."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..automation import Automation, detect_automation
from ..errors import TweetAtlasError
from ..places.own_places import OwnPlaces
from ..progress import SILENT, Progress
from ..tallies import count_authors, renumber
from ..text.term_matrix import TermMatrix, term_matrix
from ..text.words import Words, split_words
from ..tweets import Tweets
from .baseline import Baseline
from .cells import CellIndex
from .describing import RankedEvents, describe
from .engine.clustering import Clusters, cluster
from .engine.neighbours import Neighbours
from .gatherings.bursts import NO_BURSTS, Bursts, find_bursts, new_to_the_place
from .gatherings.evidence import Evidence, find_landmarks, weigh
from .gatherings.grouping import find_groups, find_spots, merge_fragments
from .gatherings.visits import Visits, find_visits
from .losses import count_losses, warn_of_short_span
from .model import SEED_AUTHORS
from .pattern import PointPattern, make_pattern
from .result import EventResult, Role
from .settings import FindSettings
from .stages import Stages
from .uncertainty import pin_radius, rounding_error
from .verdict import combine, judge_gatherings
from .wide.joining import find_wide_events
from .wide.kinship import WideEvent


def find_events(
    tweets: Tweets,
    settings: FindSettings | None = None,
    progress: Progress = SILENT,
    places: OwnPlaces | None = None,
) -> EventResult:
    """Find what happened, from a room to a country, and the landmarks that are always busy.

    Each candidate is scored by Kulldorff's Poisson log-likelihood ratio. The null is that its place has as
    many authors, and uses its words as often, as at the same hours on ordinary other days.
    `places` are the user's own districts or venues, whose names win over the gazetteer's.
    """
    return EventFinder(tweets).result(settings or FindSettings(), progress, places)


@dataclass(frozen=True)
class _Corpus:
    """Every tweet with a time and a place, however coarse, and what its text shows."""

    pattern: PointPattern
    words: Words | None
    terms: TermMatrix | None
    automation: Automation


@dataclass(frozen=True)
class _Exact:
    """The `rows` of the corpus that are exact enough for a venue. All else here is of those rows alone."""

    rows: np.ndarray
    pattern: PointPattern
    terms: TermMatrix | None
    automation: Automation
    index: CellIndex

    def spread(self, values: np.ndarray, count: int, fill: int) -> np.ndarray:
        spread = np.full(count, fill, values.dtype)
        spread[self.rows] = values
        return spread


@dataclass(frozen=True)
class _Gatherings:
    clusters: Clusters
    visits: Visits
    spot: np.ndarray
    bursts: Bursts
    new_bursts: Bursts


class EventFinder(Stages):
    """Runs many settings on the same tweets. Each stage is reused while its own settings stay the same."""

    def pattern(self, settings: FindSettings, progress: Progress) -> PointPattern:  # type: ignore[override]
        return self._corpus(settings, progress).pattern

    def event_ids(self, settings: FindSettings, progress: Progress = SILENT) -> np.ndarray:
        """Each tweet's narrowest event, 0 for none."""
        found = self._findings(settings, progress)
        return self.pattern(settings, progress).spread(found.label.astype(np.int32) + 1, 0)

    def part_of(self, settings: FindSettings, progress: Progress = SILENT) -> dict[int, int]:
        """For each event that is part of a wider one, by its id, the id of that one."""
        parent = self._findings(settings, progress).parent.tolist()
        return {part: whole + 1 for part, whole in enumerate(parent, 1) if whole >= 0}

    def result(
        self, settings: FindSettings, progress: Progress = SILENT, places: OwnPlaces | None = None
    ) -> EventResult:
        found = self._findings(settings, progress.part(0, 0.9))
        corpus, exact = self._corpus(settings, progress), self._exact(settings, progress)
        evidence = self._evidence(settings, progress)
        pattern, words, clusters = corpus.pattern, corpus.words, self._gatherings(settings, progress).clusters
        if words is None:
            progress.warn(
                "The tweets have no text, so only crowds are found, by place, time and authors alone."
            )
        warn_of_short_span(found, evidence, progress)
        in_event = found.label >= 0
        landmark = find_landmarks(evidence, pattern, corpus.automation, in_event, settings.min_authors)
        in_wide_event = np.append(found.lead, -1)[found.label] >= 0
        core = np.where(in_wide_event, ~found.remote, exact.spread(clusters.core, len(pattern), False))
        role = np.select(
            [in_event & core, in_event, landmark >= 0], [Role.CORE, Role.BORDER, Role.LANDMARK], Role.NOISE
        )
        clustered = exact.spread(clusters.label >= 0, len(pattern), False)
        return EventResult(
            event_id=pattern.spread(found.label.astype(np.int32) + 1, 0),
            role=pattern.spread(role.astype(np.uint8), Role.EXCLUDED),
            events=describe(pattern, found, progress.part(0.9, 0.97), words, places),
            landmarks=describe(pattern, landmark, progress.part(0.97, 1), words, places),
            losses=pattern.excluded + count_losses(settings, pattern, clustered, evidence, role),
            landmark_id=pattern.spread(landmark.astype(np.int32) + 1, 0),
        )

    def text_distances(
        self, settings: FindSettings, first: np.ndarray, second: np.ndarray, progress: Progress = SILENT
    ) -> np.ndarray:
        """For pairs of input rows, the cosine distance of the unusual words that their authors use there.

        It is 1 for a tweet without such words, and NaN where a tweet is too coarse for a venue.
        """
        if self.tweets.text is None:
            raise TweetAtlasError("Text distances need the text of each tweet. Name its field in TEXT_FIELD.")
        found = self._gatherings(settings, progress.part(0, 0.9))
        bursts, count = found.bursts, len(found.visits)
        weight = np.sqrt(bursts.llr[bursts.burst])
        weight /= np.sqrt(np.bincount(bursts.visit, weight**2))[bursts.visit]
        shape = count + 1, bursts.word.max(initial=0) + 1
        vectors = sparse.csr_matrix((weight, (bursts.visit, bursts.word[bursts.burst])), shape)
        pattern = self._exact(settings, progress).pattern
        visit = pattern.spread(np.where(found.visits.of_tweet < 0, count, found.visits.of_tweet), -1)
        first, second = visit[first], visit[second]
        alike = np.empty(len(first))
        for some in progress.part(0.9, 1).chunks(len(first)):
            alike[some] = vectors[first[some]].multiply(vectors[second[some]]).sum(axis=1).A1
        return np.where((first < 0) | (second < 0), np.nan, np.clip(1 - alike, 0, 1))

    def read_texts(self, pattern: PointPattern, progress: Progress) -> tuple[Words, TermMatrix]:
        """The pattern's tokens and word counts. A partition of an archive brings its own."""
        words = split_words(self.tweets.text, progress.part(0, 0.85), pattern.rows)  # type: ignore[arg-type]
        return words, term_matrix(words, progress.part(0.85, 1))

    def _findings(self, settings: FindSettings, progress: Progress) -> RankedEvents:
        def make() -> RankedEvents:
            corpus = self._corpus(settings, progress.part(0, 0.45))
            evidence = self._evidence(settings, progress.part(0.45, 0.85))
            wide, owner = self._wide_events(settings, progress.part(0.85, 1))
            gatherings = judge_gatherings(evidence, corpus.pattern, corpus.words, corpus.terms, settings)
            return combine(
                corpus.pattern,
                gatherings,
                wide,
                owner,
                corpus.words,
                corpus.terms,
                corpus.automation,
                settings,
            )

        return self.stage("findings", settings, make)

    def _corpus(self, settings: FindSettings, progress: Progress) -> _Corpus:
        def make() -> _Corpus:
            pattern = make_pattern(self.tweets, None, settings.metric_crs, progress.part(0, 0.15))
            uncertainty = np.maximum(pattern.uncertainty, rounding_error(pattern.lon, pattern.lat))
            if self.tweets.text is None:
                return _Corpus(
                    replace(pattern, uncertainty=uncertainty), None, None, Automation.none(len(pattern))
                )
            words, terms = self.read_texts(pattern, progress.part(0.15, 0.75))
            automation = detect_automation(
                words, pattern.named_author, pattern.time, progress.part(0.75, 0.95)
            )
            pins = pin_radius(pattern, automation.independent, terms, words.vocabulary)
            return _Corpus(
                replace(pattern, uncertainty=np.maximum(uncertainty, pins)), words, terms, automation
            )

        return self.stage("corpus", settings.metric_crs, make)

    def _exact(self, settings: FindSettings, progress: Progress) -> _Exact:
        def make() -> _Exact:
            corpus = self._corpus(settings, progress)
            rows = np.flatnonzero(corpus.pattern.uncertainty <= settings.eps_space)
            if len(rows) == len(corpus.pattern):
                return _Exact(
                    rows, corpus.pattern, corpus.terms, corpus.automation, self._index(settings, progress)
                )
            pattern, terms = corpus.pattern.take(rows), corpus.terms and corpus.terms.take(rows)
            return _Exact(
                rows,
                pattern,
                terms,
                corpus.automation.take(rows),
                CellIndex(pattern.points, 2 * settings.eps_space),
            )

        return self.stage("exact", (settings.metric_crs, settings.eps_space), make)

    def _index(self, settings: FindSettings, progress: Progress) -> CellIndex:
        points = self.pattern(settings, progress).points
        return self.stage(
            "index",
            (settings.metric_crs, settings.eps_space),
            lambda: CellIndex(points, 2 * settings.eps_space),
        )

    def _wide_events(self, settings: FindSettings, progress: Progress) -> tuple[list[WideEvent], np.ndarray]:
        def make() -> tuple[list[WideEvent], np.ndarray]:
            corpus, index = self._corpus(settings, progress), self._index(settings, progress)
            pattern, independent = corpus.pattern, corpus.automation.independent
            if corpus.terms is None or corpus.words is None or not independent.any():
                return [], np.full(len(pattern), -1)
            return find_wide_events(
                pattern,
                index,
                corpus.terms,
                corpus.words.vocabulary,
                independent,
                settings.eps_space,
                progress,
            )

        return self.stage("wide", (settings.metric_crs, settings.eps_space), make)

    def _evidence(self, settings: FindSettings, progress: Progress) -> Evidence:
        def make() -> Evidence:
            found, exact = self._gatherings(settings, progress.part(0, 0.7)), self._exact(settings, progress)
            visits, by_text = found.visits, settings.eps_text < 1
            dividing = found.new_bursts if by_text else NO_BURSTS
            label = find_groups(visits, found.spot, dividing, settings, progress.part(0.7, 0.85))
            if by_text:
                label = merge_fragments(visits, label, found.bursts, settings)
            label = renumber(label, count_authors(label, visits.author) >= SEED_AUTHORS)
            baseline = Baseline(exact.pattern, exact.index, settings.eps_space, settings.eps_time)
            evidence = weigh(
                exact.pattern,
                visits,
                label,
                found.new_bursts,
                exact.automation,
                baseline,
                settings.eps_space,
                progress.part(0.85, 1),
            )
            count = len(self.pattern(settings, progress))
            return replace(
                evidence,
                group=exact.spread(evidence.group, count, -1),
                member=exact.spread(evidence.member, count, False),
            )

        return self.stage("evidence", (self._gatherings_key(settings), settings.eps_text), make)

    def _gatherings_key(self, settings: FindSettings) -> Hashable:
        return self.neighbours_key(settings), settings.min_tweets

    def _gatherings(self, settings: FindSettings, progress: Progress) -> _Gatherings:
        def make() -> _Gatherings:
            exact = self._exact(settings, progress.part(0, 0))
            pattern, reach = exact.pattern, (settings.eps_space, settings.eps_time)
            neighbours = Neighbours(pattern.points, pattern.time, *reach, progress.part(0, 0.1))
            # Diversity is judged later, by group: here one flooding account would hide the crowd around it.
            clusters = cluster(neighbours, settings.min_tweets, progress=progress.part(0.1, 0.4))
            del neighbours
            visits = find_visits(
                pattern, clusters, settings, count_authors(clusters.label, pattern.author) >= SEED_AUTHORS
            )
            baseline = Baseline(pattern, exact.index, *reach)
            spot = find_spots(visits, baseline, settings, progress.part(0.4, 0.6))
            if exact.terms is None:
                return _Gatherings(clusters, visits, spot, NO_BURSTS, NO_BURSTS)
            bursts = find_bursts(visits, exact.terms, settings, progress.part(0.6, 0.9))
            new_bursts = new_to_the_place(bursts, visits, exact.terms.uses, baseline, progress.part(0.9, 1))
            return _Gatherings(clusters, visits, spot, bursts, new_bursts)

        return self.stage("gatherings", self._gatherings_key(settings), make)
