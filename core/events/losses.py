"""What the recommended finder left out or could not check, and what to try."""

import numpy as np

from ..progress import Progress
from ..tallies import look_up
from .describing import RankedEvents
from .gatherings.evidence import Evidence
from .pattern import PointPattern
from .result import Loss, Role
from .settings import FindSettings


def warn_of_short_span(found: RankedEvents, evidence: Evidence, progress: Progress) -> None:
    unknown = look_up(evidence.controls == 0, evidence.group, False)
    unchecked = len(np.unique(found.label[unknown & (found.label >= 0)]))
    if unknown.any() and (unchecked or not len(found.score)):
        progress.warn(
            "The tweets span too short a time to tell landmarks from events. With no other day to compare "
            "with, a crowd alone is no event, and one with its own words may be a place that is always busy."
        )


def count_losses(
    settings: FindSettings, pattern: PointPattern, clustered: np.ndarray, evidence: Evidence, role: np.ndarray
) -> list[Loss]:
    """Each tweet outside events counts under the first condition that it fails."""
    conditions = [
        (
            pattern.uncertainty > settings.eps_space,
            f"have a place coarser than {settings.eps_space:g} m, and no word that surges in their area",
            "Add tweets from more days, so that the usual is better known, or lower MIN_AUTHORS.",
        ),
        (~clustered, *settings.too_few_nearby()),
        (
            role == Role.LANDMARK,
            "are at landmarks, which are as busy on other days",
            "See the LANDMARKS layer, or add tweets from days on which those places were quiet.",
        ),
        (
            look_up(evidence.accounts, evidence.group, 0) < settings.min_authors,
            f"are in no group of {settings.min_authors} authors who share a spot or a subject",
            "Lower the fewest authors (MIN_AUTHORS), or raise the distance (EPS_SPACE).",
        ),
        (
            look_up(evidence.diversity < settings.user_diversity, evidence.group, False),
            "are in groups with too few authors for so many tweets",
            "Lower the author diversity (USER_DIVERSITY).",
        ),
        (
            role > Role.BORDER,
            "are in groups that do not stand out from the usual",
            "Raise the largest p-value (MAX_P_VALUE), or lower the least score (MIN_SCORE).",
        ),
    ]
    losses, left = [], role > Role.BORDER
    for fails, condition, remedy in conditions:
        losses.append(Loss(condition, int((left & fails).sum()), remedy))
        left &= ~fails
    return losses
