"""What the recommended finder left out or could not check, and what to try."""

import numpy as np

from ...progress import Progress
from ...tallies import look_up
from ..clustering import Clusters
from ..result import Loss
from .judging import Evidence, Verdict
from .settings import FindSettings
from .usual import FEWEST_OTHER_DAYS


def warn_of_short_span(verdict: Verdict, evidence: Evidence, progress: Progress) -> None:
    unknown = look_up(np.isnan(evidence.usual), evidence.group, False)
    unchecked = len(np.unique(verdict.event[unknown & (verdict.event >= 0)]))
    if unchecked:
        progress.warn(
            f"The tweets span too short a time to tell landmarks from events: {unchecked:,} of "
            f"{len(verdict.event_score):,} events have tweets from fewer than {FEWEST_OTHER_DAYS} other days "
            "within a week to compare with, and may be places that are always busy."
        )


def count_losses(
    settings: FindSettings, clusters: Clusters, evidence: Evidence, verdict: Verdict
) -> list[Loss]:
    """Each tweet outside events counts under the first condition that it fails."""
    authors = look_up(np.round(evidence.authors), evidence.group, 0)
    conditions = [
        (clusters.label < 0, *settings.too_few_nearby()),
        (
            verdict.landmark >= 0,
            "are at landmarks, which are as busy on other days",
            "See the LANDMARKS layer, or add tweets from days on which those places were quiet.",
        ),
        (
            authors < settings.min_authors,
            f"are in no group of {settings.min_authors} authors who share a spot or a subject",
            "Lower the fewest authors (MIN_AUTHORS), or raise the distance (EPS_SPACE).",
        ),
        (
            look_up(evidence.diversity < settings.user_diversity, evidence.group, False),
            "are in groups with too few authors for so many tweets",
            "Lower the author diversity (USER_DIVERSITY).",
        ),
        (
            verdict.event < 0,
            "are in groups that do not stand out from the usual",
            "Lower the least score (MIN_SCORE).",
        ),
    ]
    losses, left = [], verdict.event < 0
    for fails, condition, remedy in conditions:
        losses.append(Loss(condition, int((left & fails).sum()), remedy))
        left &= ~fails
    return losses
