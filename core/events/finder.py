"""The recommended event finder."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import count_distinct
from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..settings import setting
from ..text.words import CONTENT, split_words
from ..tweets import Tweets
from .clustering import cluster
from .describing import describe
from .result import EventResult, Loss, Role
from .settings import ScanSettings, eps_text, min_tweets, user_diversity
from .stages import Stages


@dataclass(frozen=True)
class FindSettings(ScanSettings):
    eps_text: float = eps_text(0.9)
    min_tweets: int = min_tweets(3)
    user_diversity: float = user_diversity(0.0)
    min_authors: int = setting(
        4, "Fewest authors", "An event needs this many distinct authors.", minimum=1, maximum=1_000_000
    )


def find_events(
    tweets: Tweets, settings: FindSettings | None = None, progress: Progress = SILENT
) -> EventResult:
    return EventFinder(tweets).result(settings or FindSettings(), progress)


class EventFinder(Stages):
    def event_ids(self, settings: FindSettings, progress: Progress = SILENT) -> np.ndarray:
        label = self._label(settings, progress)[0]
        return self.scene(settings, progress).spread(label + 1, 0)

    def result(self, settings: FindSettings, progress: Progress = SILENT) -> EventResult:
        label, core = self._label(settings, progress.part(0, 0.8))
        scene = self.scene(settings, progress)
        role = np.select([label < 0, core], [Role.NOISE, Role.CORE], Role.BORDER).astype(np.uint8)
        loss = Loss("have too few authors around them", int((label < 0).sum()), "Lower MIN_AUTHORS.")
        events = describe(scene, label, progress.part(0.8, 1))
        return EventResult(
            scene.spread(label + 1, 0), scene.spread(role, Role.EXCLUDED), events, [], [*scene.excluded, loss]
        )

    def text_distances(
        self, settings: FindSettings, first: np.ndarray, second: np.ndarray, progress: Progress = SILENT
    ) -> np.ndarray:
        if self.tweets.text is None:
            raise TweetAtlasError("Text distances need the text of each tweet. Name its field in TEXT_FIELD.")
        counts = split_words(self.tweets.text, progress).only(*CONTENT).counts().sign()
        sizes = np.maximum(counts.getnnz(axis=1), 1)
        return 1 - counts[first].multiply(counts[second]).sum(axis=1).A1 / np.sqrt(
            sizes[first] * sizes[second]
        )

    def _label(self, settings: FindSettings, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        neighbours = self.neighbours(settings, progress.part(0, 0.4))
        scene = self.scene(settings, progress)
        found = cluster(
            neighbours, settings.min_tweets, scene.author, settings.user_diversity, progress.part(0.4, 1)
        )
        inside = found.label >= 0
        voices = count_distinct(found.label[inside], scene.voice[inside], 0)
        rank = np.argsort(np.argsort(-voices, kind="stable"))
        return np.append(np.where(voices >= settings.min_authors, rank, -1), -1)[found.label], found.core
