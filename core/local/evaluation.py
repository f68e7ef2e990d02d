"""How well each scheme ranks the tweets that are marked as local."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import pack_pairs, starts_of
from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..tallies import tally
from ..tweets import Tweets, as_texts, number_names
from .network import Network
from .ranking import Ranker
from .regions import Regions
from .settings import DEPTHS, LocalSettings, Scheme
from .sorting import sort_with_order

_UNMARKED = -1
_MARKS = {
    **dict.fromkeys(("1", "1.0", "true", "t", "yes", "y", "x", "local"), 1),
    **dict.fromkeys(("0", "0.0", "false", "f", "no", "n", "not local"), 0),
    **dict.fromkeys(("", "na", "n/a", "nan", "null"), _UNMARKED),
}


@dataclass(frozen=True)
class LocalEvaluation:
    """`scores` has, for each scheme that ran, a row for each region and a column for each of `MEASURES`.

    judged, local: how many of each region's tweets were scored, and how many of those are local.
    skipped: why each other scheme could not run.
    ranked_marks: for each region, whether each scored tweet is local, in the recommended order.
    """

    regions: list[str]
    judged: np.ndarray
    local: np.ndarray
    scores: dict[Scheme, np.ndarray]
    skipped: dict[Scheme, str]
    ranked_marks: list[np.ndarray]

    def mean(self, scheme: Scheme) -> np.ndarray:
        """Each measure, averaged over the regions."""
        return self.scores[scheme].mean(axis=0)


def measure(is_local: np.ndarray) -> list[float]:
    """`MEASURES` for one region's marks in ranked order. At least one tweet must be local."""
    hits = np.cumsum(is_local)
    precision = hits / np.arange(1, len(hits) + 1)
    return [*(float(hits[:depth][-1] / depth) for depth in DEPTHS), float(precision[is_local].mean())]


def evaluate_local(
    tweets: Tweets,
    regions: Regions,
    truth: Sequence[object] | np.ndarray,
    settings: LocalSettings | None = None,
    network: Network | None = None,
    progress: Progress = SILENT,
) -> LocalEvaluation:
    """Score every scheme in each region with a local tweet. All tweets, marked or not, inform the rankings.

    Unmarked tweets count as not local, unless their region has such marks too: then they are not scored.
    """
    settings, marks = settings or LocalSettings(), _read_marks(truth, progress.part(0, 0.02))
    ranker = Ranker(tweets, regions, settings, network or Network(), progress.part(0.02, 0.25))
    region = regions.of_tweet
    local, not_local = (tally(region[marks == mark], len(regions)) for mark in (1, 0))
    scored = regions.chosen(settings.primary_region) & (local > 0)
    if not scored.any():
        raise TweetAtlasError(
            f"TRUTH_FIELD marks no tweet as local in {settings.primary_region.strip() or 'any region'}. "
            "Give local tweets the value 1."
        )
    rows = np.flatnonzero((region >= 0) & scored[region] & ((marks != _UNMARKED) | (not_local == 0)[region]))
    judged = np.bincount(region[rows], minlength=len(regions))[scored]
    if unmarked := regions.sizes[scored].sum() - len(rows):
        progress.warn(
            f"Tweets of the scored regions that are marked neither way, and not scored: {unmarked:,}."
        )
    ranked_marks, skipped = {}, {}
    for done, scheme in enumerate(Scheme):
        step = progress.part(0.25, 1).step(done, len(Scheme))
        try:
            rank = ranker.ranks(scheme, step)
        except TweetAtlasError as error:
            skipped[scheme] = str(error)
            continue
        step.check()
        in_order = marks[rows[sort_with_order(pack_pairs(region[rows], rank[rows]))[1]]] == 1
        ranked_marks[scheme] = np.split(in_order, starts_of(judged)[1:-1])
    scores = {scheme: np.array(list(map(measure, ranked))) for scheme, ranked in ranked_marks.items()}
    for reason in dict.fromkeys(skipped.values()):
        names = ", ".join(scheme.value for scheme in skipped if skipped[scheme] == reason)
        progress.warn(f"Left out: {names}. {reason}")
    names_scored = [regions.names[number] for number in np.flatnonzero(scored)]
    return LocalEvaluation(
        names_scored, judged, local[scored], scores, skipped, ranked_marks[Scheme.RECOMMENDED]
    )


def _read_marks(truth: Sequence[object] | np.ndarray, progress: Progress) -> np.ndarray:
    codes, values = number_names(as_texts(truth), progress)
    marks = [_MARKS.get(value.strip().casefold()) for value in values]
    if None in marks:
        raise TweetAtlasError(
            f'TRUTH_FIELD holds "{values[marks.index(None)][:40]}". Use 1, true or yes for a local tweet, '
            "0, false or no for any other, and nothing for one that was not judged."
        )
    return np.array([*marks, _UNMARKED], np.int8)[codes]
