"""The functions of `import tweet_atlas as ta`: files and frames in, keyword settings, frames out."""

from __future__ import annotations

import atexit
import difflib
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

import numpy as np

from .archive.folder import ArchiveSettings
from .errors import TweetAtlasError
from .events import finder, tweetscan
from .events.settings import FindSettings, ScanSettings, TweetScanSettings
from .frames import (
    ROLES,
    FoundEvents,
    PlacedTweets,
    RankedTweets,
    TweetTable,
    frame_options,
    from_frame,
    import_settings,
    is_dask_frame,
    is_parquet,
    optional,
    read_parquet,
    shapes_and_names,
    values_of,
)
from .importing.load import load_tweets
from .importing.settings import ImportSettings
from .local import ranking
from .local.regions import Regions, regions_from_names, regions_from_polygons
from .local.settings import LocalSettings
from .places import locator
from .places.gazetteer import load_gazetteer, on_sphere
from .places.own_places import OwnPlaces
from .places.reverse_geocoding import full_name
from .places.settings import LocateSettings
from .progress import SILENT, Progress
from .settings import Settings
from .tweets import Tweets

Chosen = TypeVar("Chosen", bound=Settings)

_READING = (*ROLES, *(item.name for item in fields(ImportSettings)))
_ALL_SETTINGS = (
    FindSettings,
    TweetScanSettings,
    LocalSettings,
    LocateSettings,
    ImportSettings,
    ArchiveSettings,
)
# The core's messages name Processing parameters. These are the keywords that stand for them here.
_KEYWORDS = {
    **{item.name.upper(): item.name for settings in _ALL_SETTINGS for item in fields(settings)},
    **{f"{role.upper()}_{suffix}": role for role in ROLES for suffix in ("FIELD", "COLUMN")},
    **{"REGIONS": "regions", "REGION_FIELD": "regions", "NAME_FIELD": "name", "PROFILE_FIELD": "profile"},
}
# Further than this from any town, a tweet is at sea and in no state.
_OFFSHORE_METRES = 100_000


def read_tweets(source: Any, *, progress: Progress = SILENT, **options: Any) -> TweetTable:
    """Read tweets from a file, a folder or a frame.

    Parameters
    ----------
    source : path, pandas.DataFrame or geopandas.GeoDataFrame
        Anything that the importer reads, or a frame with a tweet in each row.
    lon, lat, time, text, user, id : str or False, optional
        The column that holds each, or False for none. Detected when left out.
    uncertainty : str, optional
        A frame's column of metres by which a position may be off.
    time_zone : str, default UTC
        For times that name none, such as "Europe/Madrid".
    progress : Progress, optional
        Callbacks for a progress bar, cancelling and the log.
    **options
        For files, the other fields of `ImportSettings`, such as `date_order`, `encoding` and `crs`.

    Returns
    -------
    TweetTable
        The arrays `lon`, `lat`, `time`, `text`, `user` and `uncertainty`, and `to_frame()`.

    Examples
    --------
    >>> import pandas as pd, tweet_atlas as ta
    >>> frame = pd.DataFrame({"lng": [2.17], "lat": [41.39], "sent": ["1970-01-02 01:00+01:00"]})
    >>> ta.read_tweets(frame, time="sent").time
    array([86400.])
    """
    _refuse_unknown(options, _READING)
    with in_callers_terms(progress) as progress:
        return _read(source, options, progress)  # type: ignore[return-value]


def find_events(
    tweets: Any, *, places: Any = None, folder: Any = None, progress: Progress = SILENT, **settings: Any
) -> Any:
    """Find what happened, where and when, from a room to a country.

    Candidates are scored by Kulldorff's Poisson log-likelihood ratio. The null is that a place has as many
    authors, and uses its words as often, as at the same hours on ordinary other days.

    Parameters
    ----------
    tweets : path, Tweets, or a pandas, GeoPandas or Dask frame
        Name its columns as for `read_tweets`, where they are not detected.
    eps_space : float, default 250
        Metres within which tweets are neighbours at the smallest scale.
    eps_time : float, default 7200
        Seconds within which they are.
    min_authors : int, default 4
        The fewest distinct authors in an event.
    max_p_value : float, default 0.2
        Leave out an event if a collection without any would show one as strong more often than this.
    places : geopandas.GeoDataFrame, optional
        Your own districts or venues, whose names win over the gazetteer's.
    folder : path, optional
        Work in partitions, in bounded memory, and write the results here. A Dask frame always is worked
        on so, by default in a temporary folder. The current `dask.distributed.Client` is used, if any.
    partition_tweets : int, default 1,500,000
        The most tweets in one partition, with its margins.
    progress : Progress, optional
        Callbacks for a progress bar, cancelling and the log.
    **settings
        The other fields of `FindSettings`.

    Returns
    -------
    FoundEvents, or ArchiveEvents after work in partitions
        The lists `events` and `landmarks`, with `events_frame()`, `landmarks_frame()` and `tweets_frame()`.

    Examples
    --------
    >>> import tempfile, tweet_atlas as ta
    >>> with tempfile.TemporaryDirectory() as here:
    ...     ta.write_sample(f"{here}/synthetic.csv")
    ...     found = ta.find_events(f"{here}/synthetic.csv", min_authors=5)
    >>> "#PaperComets" in found.events_frame().label.tolist()
    True
    """
    with in_callers_terms(progress) as progress:
        chosen, reading = _divide(settings, FindSettings, "partition_tweets")
        own = None if places is None else OwnPlaces(*shapes_and_names(places, None))
        return _events(tweets, reading, chosen, own, folder, progress)


def tweet_scan(tweets: Any, *, folder: Any = None, progress: Progress = SILENT, **settings: Any) -> Any:
    """Cluster tweets by Tweet-SCAN (Capdevila, Cerquides, Nin and Torres), as published.

    Parameters
    ----------
    tweets, folder, partition_tweets, progress
        As for `find_events`.
    eps_space : float, default 250
        ε1, in metres.
    eps_time : float, default 3600
        ε2, in seconds.
    eps_text : float, default 0.8
        ε3, the Jensen-Shannon distance between topics.
    min_tweets : int, default 10
        MinPts, the tweet itself included.
    user_diversity : float, default 0.5
        μ, distinct authors divided by tweets among neighbours.
    text_model : {"HDP by hashtags", "HDP by keywords", "none"}, default "HDP by hashtags"
        HDP needs gensim.
    **settings
        The other fields of `TweetScanSettings`.

    Returns
    -------
    FoundEvents or ArchiveEvents
        As for `find_events`. Events rank by their authors, and there are no landmarks or p-values.

    Examples
    --------
    >>> import tweet_atlas as ta
    >>> crowd = ta.Tweets(lon=[2.17] * 4, lat=[41.39] * 4, time=[0, 60, 120, 9000], user=list("abcd"))
    >>> ta.tweet_scan(crowd, min_tweets=3, text_model="none").event_id.tolist()
    [1, 1, 1, 0]
    """
    with in_callers_terms(progress) as progress:
        chosen, reading = _divide(settings, TweetScanSettings, "partition_tweets")
        return _events(tweets, reading, chosen, None, folder, progress)


def find_local_tweets(
    tweets: Any, regions: Any = None, *, name: str | None = None, progress: Progress = SILENT, **settings: Any
) -> RankedTweets:
    """Rank each region's tweets by how much they are about it.

    Parameters
    ----------
    tweets : path, Tweets, or a pandas, GeoPandas or Dask frame
        Every region is compared with all others, so a Dask frame is brought into memory.
    regions : str, sequence of str or geopandas.GeoDataFrame, optional
        The column that names each tweet's region, those names themselves, or polygons.
        By default, the state or province of the nearest town.
    name : str, optional
        The column of the polygons' names.
    scheme : str, default "Recommended"
        Or one of the LCWC paper's, such as "LCWC" or "Frequency".
    primary_region : str, optional
        Rank this region alone.
    progress : Progress, optional
        Callbacks for a progress bar, cancelling and the log.
    **settings
        The other fields of `LocalSettings`, and columns as for `read_tweets`.

    Returns
    -------
    RankedTweets
        The arrays `specificity`, `rank` and `evidence`, with `tweets_frame()` and `phrases_frame()`.

    Examples
    --------
    >>> import pandas as pd, tweet_atlas as ta
    >>> frame = pd.DataFrame({"text": ["Lunch in Gràcia", "Lunch at home"], "town": ["Barcelona", "Girona"]})
    >>> ta.find_local_tweets(frame, "town").tweets_frame().local_rank.tolist()
    [1, 1]
    """
    with in_callers_terms(progress) as progress:
        chosen, reading = _divide(settings, LocalSettings)
        table = _read(tweets, reading, progress.part(0, 0.2))
        areas = _regions(table, regions, name, progress.part(0.2, 0.3))
        result = ranking.find_local_tweets(table, areas, chosen, progress=progress.part(0.3, 1))
        return RankedTweets(**values_of(result), tweets=table)


def locate_tweets(
    tweets: Any,
    *,
    profile: Any = None,
    area: Any = None,
    places: Any = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> PlacedTweets:
    """Give tweets without a position that of the narrowest place that they name.

    Parameters
    ----------
    tweets : path, Tweets, or a pandas, GeoPandas or Dask frame
        A Dask frame is brought into memory.
    profile : str or sequence of str, optional
        The column of authors' stated locations, or its values. Used where the text names no place.
    area : shapely.Geometry, optional
        In WGS 84. Of namesakes, one inside is preferred.
    places : geopandas.GeoDataFrame, optional
        Your own named places.
    min_confidence : float, default 0.4
        Raise it for fewer wrong places.
    ignore : str, optional
        Names that are no places in these posts, between commas.
    progress : Progress, optional
        Callbacks for a progress bar, cancelling and the log.

    Returns
    -------
    PlacedTweets
        `tweets`, which the other functions take, with `tweets_frame()` and `mentions_frame()`.

    Examples
    --------
    >>> import pandas as pd, tweet_atlas as ta
    >>> ta.locate_tweets(pd.DataFrame({"text": ["Power is out in Paris, Texas"]})).mentions_frame().place[0]
    'Paris, Texas, United States'
    """
    with in_callers_terms(progress) as progress:
        chosen, reading = _divide(settings, LocateSettings)
        table = _read(tweets, reading, progress.part(0, 0.2))
        own = None if places is None else OwnPlaces(*shapes_and_names(places, None))
        profiles = None if profile is None else _column(table, profile, "PROFILE_FIELD")
        located = locator.locate_tweets(table, chosen, progress.part(0.2, 1), profiles, area, own)
        return PlacedTweets(**values_of(located))


@contextmanager
def in_callers_terms(progress: Progress) -> Iterator[Progress]:
    """Within the block, errors and messages name keywords and not Processing parameters."""

    def logging_to(log: Callable[[str], None]) -> Callable[[str], None]:
        return lambda message: log(with_keywords(message))

    try:
        yield replace(progress, info=logging_to(progress.info), warn=logging_to(progress.warn))
    except TweetAtlasError as error:
        error.args = (with_keywords(str(error)),)
        raise


def with_keywords(message: str) -> str:
    """Such as `time` for TIME_FIELD. A plain word in capitals, such as CRS, is prose."""
    return re.sub(
        r"\b(?:[A-Z]+(?:_[A-Z]+)+|REGIONS|^[A-Z]+(?= is | \())\b",
        lambda name: f"`{_KEYWORDS[name[0]]}`" if name[0] in _KEYWORDS else name[0],
        message,
    )


def _events(
    source: Any,
    reading: dict[str, Any],
    settings: ScanSettings,
    places: OwnPlaces | None,
    folder: Any,
    progress: Progress,
) -> Any:
    sizes = {name: reading.pop(name) for name in reading.keys() & {"partition_tweets"}}
    if sizes or folder is not None or is_dask_frame(source):
        optional("pyarrow", "dask")
        from .archive.running import find_archive_events

        if folder is None:
            folder = mkdtemp(prefix="tweet-atlas-")
            # The frames of the result read from it lazily.
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
        archive = ArchiveSettings(**sizes)
        return find_archive_events(source, reading, settings, archive, places, Path(folder), progress)
    tweets = _read(source, reading, progress.part(0, 0.2))
    if not isinstance(source, Tweets) and len(tweets) and not tweets.located.any():
        raise TweetAtlasError(
            "No tweet has a position. Name the columns in LON_FIELD and LAT_FIELD, or use locate_tweets."
        )
    if isinstance(settings, FindSettings):
        result = finder.find_events(tweets, settings, progress.part(0.2, 1), places)
    else:
        result = tweetscan.tweet_scan(tweets, settings, progress.part(0.2, 1))  # type: ignore[arg-type]
    losses = [replace(loss, remedy=with_keywords(loss.remedy)) for loss in result.losses]
    return FoundEvents(**{**values_of(result), "losses": losses}, tweets=tweets)


def _refuse_unknown(options: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for name in options:
        if name not in known:
            near = "".join(f" Did you mean `{other}`?" for other in difflib.get_close_matches(name, known, 1))
            raise TweetAtlasError(f"There is no setting `{name}`.{near}")


def _divide(options: Mapping[str, Any], kind: type[Chosen], *others: str) -> tuple[Chosen, dict[str, Any]]:
    """The analysis's settings, and the options that say how to read its input."""
    names = tuple(item.name for item in fields(kind))
    _refuse_unknown(options, names + _READING + others)
    reading = {name: value for name, value in options.items() if name not in names}
    return kind(**{name: value for name, value in options.items() if name in names}), reading


def _read(source: Any, options: Mapping[str, Any], progress: Progress) -> Tweets:
    if isinstance(source, Tweets):
        if options:
            raise TweetAtlasError(f"These tweets are already read. Give `{min(options)}` to read_tweets.")
        return source
    if is_parquet(source):
        source = read_parquet(source)
    elif isinstance(source, (str, os.PathLike)):
        loaded = load_tweets(os.fspath(source), import_settings(options), progress)
        return TweetTable(**values_of(loaded.tweets), source=loaded.columns)
    if not hasattr(source, "iloc"):
        raise TweetAtlasError(f"Give a path, a data frame or Tweets, and not {type(source).__name__}.")
    return from_frame(source.compute() if is_dask_frame(source) else source, *frame_options(options))


def _column(tweets: Tweets, name_or_values: Any, parameter: str) -> np.ndarray:
    if not isinstance(name_or_values, str):
        return np.asarray(name_or_values, object)
    source = tweets.source if isinstance(tweets, TweetTable) else {}
    if name_or_values not in source:
        known = ", ".join(map(str, source)) or "unnamed"
        raise TweetAtlasError(f"{parameter} is {name_or_values!r}, but the columns are {known}.")
    return np.asarray(source[name_or_values], object)


def _regions(tweets: Tweets, regions: Any, name: str | None, progress: Progress) -> Regions:
    if isinstance(regions, Regions):
        return regions
    if regions is None:
        return regions_from_names(_nearest_states(tweets), progress)
    if hasattr(regions, "columns"):
        return regions_from_polygons(tweets, *shapes_and_names(regions, name), progress=progress)
    return regions_from_names(_column(tweets, regions, "REGION_FIELD"), progress)


def _nearest_states(tweets: Tweets) -> np.ndarray:
    """The state or province of each tweet's nearest town; "" at sea, or for a place wider than a town."""
    places, names = load_gazetteer(), np.full(len(tweets), "", object)
    is_vague = False if tweets.uncertainty is None else tweets.uncertainty > _OFFSHORE_METRES
    rows = np.flatnonzero(tweets.located & ~np.asarray(is_vague))
    metres, town = places.town_tree.query(on_sphere(tweets.lon[rows], tweets.lat[rows]))
    area = np.where(places.state[town] >= 0, places.state[town], places.country[town])
    areas, number = np.unique(np.where(metres <= _OFFSHORE_METRES, area, -1), return_inverse=True)
    names[rows] = np.array([full_name(places, row) if row >= 0 else "" for row in areas.tolist()], object)[
        number
    ]
    return names
