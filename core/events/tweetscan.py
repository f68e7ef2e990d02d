"""Tweet-SCAN as published by Capdevila, Cerquides, Nin and Torres."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import count_distinct
from ..errors import TweetAtlasError
from ..extras import require
from ..progress import SILENT, Progress
from ..text.hdp import HdpTopics
from ..text.words import split_words
from ..tweets import Tweets
from .describing import describe
from .engine.clustering import Clusters, cluster
from .pattern import PointPattern
from .result import EventResult, Loss, Role
from .settings import TextModel, TweetScanSettings
from .stages import Stages


def tweet_scan(
    tweets: Tweets, settings: TweetScanSettings | None = None, progress: Progress = SILENT
) -> EventResult:
    """Cluster tweets by space, time, text and author diversity. Events rank by their number of authors."""
    return TweetScan(tweets).result(settings or TweetScanSettings(), progress)


class TweetScan(Stages):
    """Runs many settings on the same tweets, reusing the text model and the neighbours."""

    def event_ids(self, settings: TweetScanSettings, progress: Progress = SILENT) -> np.ndarray:
        """One id for each tweet, 0 for none."""
        clusters = self._ranked_clusters(settings, progress)
        return self.pattern(settings, progress).spread(clusters.label + 1, 0)

    def result(self, settings: TweetScanSettings, progress: Progress = SILENT) -> EventResult:
        clusters = self._ranked_clusters(settings, progress.part(0, 0.9))
        pattern = self.pattern(settings, progress)
        role = np.select([clusters.core, clusters.label >= 0], [Role.CORE, Role.BORDER], Role.NOISE)
        return EventResult(
            event_id=pattern.spread(clusters.label + 1, 0),
            role=pattern.spread(role.astype(np.uint8), Role.EXCLUDED),
            events=describe(pattern, clusters.label, progress.part(0.9, 1)),
            landmarks=[],
            losses=pattern.excluded + self._losses(settings, clusters),
        )

    def text_distances(
        self, settings: TweetScanSettings, first: np.ndarray, second: np.ndarray, progress: Progress = SILENT
    ) -> np.ndarray:
        """The distance of each pair of input rows; NaN where a tweet is excluded from events."""
        pattern = self.pattern(settings, progress.part(0, 0.05))
        place = pattern.spread(np.arange(len(pattern)), -1)
        first, second = place[first], place[second]
        usable = (first >= 0) & (second >= 0)
        topics = self._topics(settings, pattern, progress.part(0.05, 0.9))
        text = topics.distances(np.union1d(first[usable], second[usable]), progress.part(0.9, 1))
        distances = np.full(len(first), np.nan)
        distances[usable] = text.distance(first[usable], second[usable])
        return distances

    def _ranked_clusters(self, settings: TweetScanSettings, progress: Progress) -> Clusters:
        text_starts, text_ends = (0.03, 0.92) if settings.uses_text else (0.3, 0.3)
        if settings.uses_text:
            require("gensim")
        neighbours = self.neighbours(settings, progress.part(0, text_starts))
        pattern = self.pattern(settings, progress)
        if settings.uses_text:
            step = progress.part(text_starts, text_ends)
            # Text only removes neighbours, so it cannot matter for a tweet that is noise without it.
            needed = np.flatnonzero(self._without_text(settings, step.part(0, 0.03)).label >= 0)
            if len(needed):
                text = self._topics(settings, pattern, step.part(0.03, 0.7)).distances(
                    needed, step.part(0.7, 1)
                )
                neighbours = neighbours.with_text(text, settings.eps_text)
        clusters = cluster(
            neighbours,
            settings.min_tweets,
            pattern.named_author,
            settings.user_diversity,
            progress.part(text_ends, 1),
        )
        members = clusters.label >= 0
        label, count = clusters.label[members], int(clusters.label.max(initial=-1)) + 1
        order = np.lexsort((-np.bincount(label), -count_distinct(label, pattern.author[members], count)))
        rank = np.append(np.argsort(order), -1).astype(np.int32)
        return replace(clusters, label=rank[clusters.label])

    def _without_text(self, settings: TweetScanSettings, progress: Progress) -> Clusters:
        return self.stage(
            "without text",
            (self.neighbours_key(settings), settings.min_tweets),
            lambda: cluster(self.neighbours(settings, progress), settings.min_tweets, progress=progress),
        )

    def _topics(self, settings: TweetScanSettings, pattern: PointPattern, progress: Progress) -> HdpTopics:
        texts = self.tweets.text
        if texts is None:
            raise TweetAtlasError(
                "The text model needs the text of each tweet. "
                "Name its field in TEXT_FIELD, or set TEXT_MODEL to none."
            )
        keywords = settings.keywords if settings.text_model is TextModel.KEYWORDS else None
        return self.stage(
            "topics",
            (self.pattern_key(settings), keywords, settings.seed),
            lambda: HdpTopics(
                split_words(texts, progress.part(0, 0.1), pattern.rows),
                keywords,
                settings.seed,
                progress.part(0.1, 1),
            ),
        )

    def _losses(self, settings: TweetScanSettings, clusters: Clusters) -> list[Loss]:
        noise, enough = clusters.label < 0, clusters.sizes >= settings.min_tweets
        crowded = self._without_text(settings, SILENT).core if settings.uses_text else enough
        condition, remedy = settings.too_few_nearby()
        return [
            Loss(condition, int((noise & ~crowded).sum()), remedy),
            Loss(
                "read too differently from the tweets around them",
                int((noise & crowded & ~enough).sum()),
                "Raise the text difference (EPS_TEXT); 1 ignores the text.",
            ),
            Loss(
                "have too few distinct authors around them",
                int((noise & enough).sum()),
                "Lower the author diversity (USER_DIVERSITY).",
            ),
        ]
