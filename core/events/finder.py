"""The recommended event finder: gatherings, divided by their words and set against the usual."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..tallies import renumber, voices
from ..text.wording import Wording, read_wording
from ..text.words import Words, split_words
from ..tweets import Tweets
from .clustering import Clusters, cluster
from .describing import describe
from .refining.bursts import NO_BURSTS, Bursts, find_bursts, new_to_the_place
from .refining.grouping import SEED_AUTHORS, find_groups, find_spots
from .refining.judging import Evidence, Verdict, judge, weigh
from .refining.losses import count_losses, warn_of_short_span
from .refining.merging import merge_fragments
from .refining.settings import FindSettings
from .refining.usual import History
from .refining.visits import Visits, find_visits
from .result import EventResult, Role
from .stages import Stages


def find_events(
    tweets: Tweets, settings: FindSettings | None = None, progress: Progress = SILENT
) -> EventResult:
    """Events, ranked by how far they stand above the usual, and the landmarks that are always busy."""
    return EventFinder(tweets).result(settings or FindSettings(), progress)


@dataclass(frozen=True)
class _Gatherings:
    clusters: Clusters
    visits: Visits
    spot: np.ndarray
    bursts: Bursts
    new_bursts: Bursts


class EventFinder(Stages):
    """Runs many settings on the same tweets. Each stage is reused while its own settings stay the same."""

    def event_ids(self, settings: FindSettings, progress: Progress = SILENT) -> np.ndarray:
        """One id for each tweet, 0 for none."""
        verdict = self._verdict(settings, progress)
        return self.scene(settings, progress).spread(verdict.event.astype(np.int32) + 1, 0)

    def result(self, settings: FindSettings, progress: Progress = SILENT) -> EventResult:
        verdict = self._verdict(settings, progress.part(0, 0.9))
        scene, words = self.scene(settings, progress), self._words(settings, progress)
        clusters, evidence = self._gatherings(settings, progress).clusters, self._evidence(settings, progress)
        if words is None:
            progress.warn("The tweets have no text, so events are found by place, time and authors alone.")
        warn_of_short_span(verdict, evidence, progress)
        in_event = verdict.event >= 0
        role = np.select(
            [in_event & clusters.core, in_event, verdict.landmark >= 0],
            [Role.CORE, Role.BORDER, Role.LANDMARK],
            Role.NOISE,
        )
        return EventResult(
            event_id=scene.spread(verdict.event.astype(np.int32) + 1, 0),
            role=scene.spread(role.astype(np.uint8), Role.EXCLUDED),
            events=describe(scene, verdict.event, progress.part(0.9, 0.97), verdict.event_score, words),
            landmarks=describe(
                scene, verdict.landmark, progress.part(0.97, 1), verdict.landmark_score, words
            ),
            losses=scene.excluded + count_losses(settings, clusters, evidence, verdict),
        )

    def text_distances(
        self, settings: FindSettings, first: np.ndarray, second: np.ndarray, progress: Progress = SILENT
    ) -> np.ndarray:
        """For pairs of input rows, the cosine distance of the unusual words that their authors use there.

        It is 1 for a tweet without such words, and NaN where a tweet is excluded from events.
        """
        if self.tweets.text is None:
            raise TweetAtlasError("Text distances need the text of each tweet. Name its field in TEXT_FIELD.")
        found = self._gatherings(settings, progress.part(0, 0.9))
        bursts, count = found.bursts, len(found.visits)
        weight = np.sqrt(bursts.surprise[bursts.burst])
        weight /= np.sqrt(np.bincount(bursts.visit, weight**2))[bursts.visit]
        shape = count + 1, bursts.word.max(initial=0) + 1
        vectors = sparse.csr_matrix((weight, (bursts.visit, bursts.word[bursts.burst])), shape)
        scene = self.scene(settings, progress)
        visit = scene.spread(np.where(found.visits.of_tweet < 0, count, found.visits.of_tweet), -1)
        first, second = visit[first], visit[second]
        alike = np.empty(len(first))
        for some in progress.part(0.9, 1).chunks(len(first)):
            alike[some] = vectors[first[some]].multiply(vectors[second[some]]).sum(axis=1).A1
        return np.where((first < 0) | (second < 0), np.nan, np.clip(1 - alike, 0, 1))

    def _verdict(self, settings: FindSettings, progress: Progress) -> Verdict:
        evidence = self._evidence(settings, progress)
        scene = self.scene(settings, progress)
        return judge(evidence, scene, settings.min_authors, settings.min_score, settings.user_diversity)

    def _evidence(self, settings: FindSettings, progress: Progress) -> Evidence:
        def make() -> Evidence:
            found = self._gatherings(settings, progress.part(0, 0.75))
            visits, by_text = found.visits, settings.eps_text < 1
            dividing = found.new_bursts if by_text else NO_BURSTS
            label = find_groups(visits, found.spot, dividing, settings, progress.part(0.75, 0.9))
            if by_text:
                label = merge_fragments(visits, label, found.bursts, settings)
            label = renumber(label, voices(label, visits.voice) >= SEED_AUTHORS)
            scene, wording = self.scene(settings, progress), self._wording(settings, progress)
            history = self._history(settings, progress)
            return weigh(
                scene,
                visits,
                label,
                found.new_bursts,
                wording,
                history,
                settings.eps_space,
                progress.part(0.9, 1),
            )

        return self.stage("evidence", (self._gatherings_key(settings), settings.eps_text), make)

    def _gatherings_key(self, settings: FindSettings) -> Hashable:
        return self.neighbours_key(settings), settings.min_tweets

    def _gatherings(self, settings: FindSettings, progress: Progress) -> _Gatherings:
        def make() -> _Gatherings:
            neighbours = self.neighbours(settings, progress.part(0, 0.1))
            scene = self.scene(settings, progress)
            # Diversity is judged later, by group: here one flooding account would hide the crowd around it.
            clusters = cluster(neighbours, settings.min_tweets, progress=progress.part(0.1, 0.3))
            visits = find_visits(
                scene, clusters, settings, voices(clusters.label, scene.voice) >= SEED_AUTHORS
            )
            history = self._history(settings, progress)
            spot = find_spots(visits, history, settings, progress.part(0.3, 0.4))
            wording = self._wording(settings, progress.part(0.4, 0.8))
            if wording is None:
                return _Gatherings(clusters, visits, spot, NO_BURSTS, NO_BURSTS)
            bursts = find_bursts(visits, wording, settings, progress.part(0.8, 0.95))
            new_bursts = new_to_the_place(bursts, visits, wording.uses, history, progress.part(0.95, 1))
            return _Gatherings(clusters, visits, spot, bursts, new_bursts)

        return self.stage("gatherings", self._gatherings_key(settings), make)

    def _history(self, settings: FindSettings, progress: Progress) -> History:
        scene = self.scene(settings, progress)
        return self.stage(
            "history",
            self.neighbours_key(settings),
            lambda: History(scene, settings.eps_space, settings.eps_time),
        )

    def _words(self, settings: FindSettings, progress: Progress) -> Words | None:
        texts, rows = self.tweets.text, self.scene(settings, progress).rows
        if texts is None:
            return None
        return self.stage("words", self.scene_key(settings), lambda: split_words(texts, progress, rows))

    def _wording(self, settings: FindSettings, progress: Progress) -> Wording | None:
        words = self._words(settings, progress.part(0, 0.9))
        if words is None:
            return None
        return self.stage(
            "wording", self.scene_key(settings), lambda: read_wording(words, progress.part(0.9, 1))
        )
