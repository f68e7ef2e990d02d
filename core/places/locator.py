"""Give posts without coordinates the position of a place that they name."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import shapely

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..tallies import best_of
from ..tweets import Tweets, as_texts
from .gazetteer import PlaceKind
from .geoparsing import Geoparser
from .mentions import Mentions, find_mentions
from .own_places import OwnPlaces
from .settings import LocateSettings

# A profile's location is meant to be a place, so its names start with this many more log-odds.
_PROFILE_BIAS = 1.5
# The most that a county, a state and a country usually reach.
_KIND_METRES = (60_000, 300_000, 1_000_000)


@dataclass(frozen=True)
class LocatedTweets:
    """tweets: the input, with the positions and uncertainties that were found.

    precision: for each tweet "text" or "profile" if it was placed so. For the rest it is what an
        import says: "exact", "place", or "none" without a position.
    mentions: every place named in a text, also in those of tweets that had a position.
    """

    tweets: Tweets
    precision: np.ndarray
    mentions: Mentions

    @property
    def placed(self) -> np.ndarray:
        return (self.precision == "text") | (self.precision == "profile")

    def count(self, precision: str) -> int:
        return int(np.count_nonzero(self.precision == precision))


def locate_tweets(
    tweets: Tweets,
    settings: LocateSettings | None = None,
    progress: Progress = SILENT,
    profiles: np.ndarray | None = None,
    area: shapely.Geometry | None = None,
    own: OwnPlaces | None = None,
) -> LocatedTweets:
    """Place each tweet without a position at the narrowest place in its text, else in its author's profile.

    `profiles` has the author's stated location for each tweet. Of namesakes, one inside `area` (WGS 84) is
    preferred, and one of the `own` places above all. Time and memory grow with the length of the texts.
    """
    settings = settings or LocateSettings()
    if tweets.text is None and profiles is None:
        raise TweetAtlasError(
            "The tweets have no text and no profile location. Set TEXT_FIELD or PROFILE_FIELD."
        )
    if profiles is not None and len(profiles) != len(tweets):
        raise TweetAtlasError(f"There are {len(profiles)} profile locations for {len(tweets)} tweets.")
    lon, lat, had_position = tweets.lon.copy(), tweets.lat.copy(), tweets.located
    uncertainty = np.zeros(len(tweets)) if tweets.uncertainty is None else tweets.uncertainty.copy()
    precision = np.full(len(tweets), "none", object)
    precision[had_position] = "exact"
    precision[had_position & (uncertainty > 0)] = "place"
    geoparser = Geoparser(own, settings.ignored_names, area, (tweets.lon, tweets.lat))

    def place_by(mentions: Mentions, source: str) -> None:
        chosen = _narrowest(mentions, len(tweets))
        rows = np.flatnonzero((chosen >= 0) & (precision == "none"))
        found = mentions.take(chosen[rows])
        lon[rows], lat[rows], uncertainty[rows], precision[rows] = (
            found.lon,
            found.lat,
            found.uncertainty,
            source,
        )

    texts = np.empty(0, object) if tweets.text is None else tweets.text
    in_texts = find_mentions(texts, settings.min_confidence, progress.part(0, 0.85), geoparser)
    place_by(in_texts, "text")
    if profiles is not None:
        step = progress.part(0.85, 1)
        place_by(
            find_mentions(as_texts(profiles), settings.min_confidence, step, geoparser, _PROFILE_BIAS),
            "profile",
        )

    located = LocatedTweets(replace(tweets, lon=lon, lat=lat, uncertainty=uncertainty), precision, in_texts)
    progress.info(
        f"Of {len(tweets):,} tweets, {np.count_nonzero(had_position):,} had a position, "
        f"{located.count('text'):,} were placed by their text and {located.count('profile'):,} by their "
        f"author's profile. {located.count('none'):,} name no place."
    )
    return located


def _narrowest(mentions: Mentions, texts: int) -> np.ndarray:
    """Each text's most specific mention, or -1. Of two towns, or two states, the surer one is taken."""
    breadth = np.where(mentions.kind == PlaceKind.OWN, -1, mentions.kind.astype(np.int8)).astype(float)
    # A natural feature can be an islet or a continent, so its size says which kind it is like.
    is_natural = mentions.kind == PlaceKind.NATURAL
    breadth[is_natural] = PlaceKind.COUNTY + np.searchsorted(_KIND_METRES, mentions.uncertainty[is_natural])
    return best_of(mentions.text, mentions.confidence / 2 - breadth, texts)
