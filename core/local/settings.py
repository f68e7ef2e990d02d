"""The choices for ranking local tweets, and the measures that rankings are scored by."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from ..settings import Settings, setting
from ..text.settings import Language

# LCWC takes the friends that an author interacts with from this many of their latest tweets.
RECENT_TWEETS = 200

DEPTHS = (20, 40, 60)
MEASURES = (*(f"precision_at_{depth}" for depth in DEPTHS), "average_precision")
HEADINGS = (*(f"Precision at {depth}" for depth in DEPTHS), "Average precision")


class Scheme(Enum):
    RECOMMENDED = "Recommended"
    LCWC = "LCWC"
    LCWC_WITHOUT_NETWORK = "LCWC without network"
    LCWC_TRIGRAMS = "LCWC on trigrams"
    FREQUENCY = "Frequency"
    GEOLOCATION = "Geolocation"

    @property
    def uses_language(self) -> bool:
        return self not in (Scheme.RECOMMENDED, Scheme.GEOLOCATION)

    @property
    def uses_homes(self) -> bool:
        return self.uses_network or self is Scheme.LCWC_WITHOUT_NETWORK

    @property
    def uses_network(self) -> bool:
        return self in (Scheme.LCWC, Scheme.LCWC_TRIGRAMS)


@dataclass(frozen=True)
class LocalSettings(Settings):
    primary_region: str = setting(
        "", "Region to rank", "The name of one region. Left empty, every region is ranked."
    )
    scheme: Scheme = setting(
        Scheme.RECOMMENDED,
        "Ranking",
        "Recommended finds the names that a region's people share. The others are the LCWC paper's.",
    )
    language: Language = setting(
        Language.EN,
        "Language",
        "Stop words and stemming for LCWC and Frequency. Recommended works in any language without it.",
        advanced=True,
    )
    max_friends: int = setting(
        60,
        "Friends per author",
        "How many of an author's friends LCWC's network score looks at.",
        minimum=1,
        advanced=True,
    )
    seed: int = setting(
        0,
        "Random seed",
        "Sets the order of Geolocation, and of tweets with equal scores.",
        minimum=0,
        advanced=True,
    )
    compared_regions: int = setting(
        20,
        "Regions that LCWC compares with",
        "LCWC's IDF looks at this many of the regions whose authors tweet most, less the one being ranked.",
        minimum=2,
        advanced=True,
    )

    @property
    def extras(self) -> tuple[str, ...]:
        """The optional packages that a run with these settings needs."""
        return self.language.extras if self.scheme.uses_language else ()
