"""Tweet Atlas: events and local topics in geotagged tweets. `import tweet_atlas as ta` needs no QGIS."""

from importlib import import_module
from typing import Any

# Each is imported on first use, since QGIS loads this file whenever it starts.
_HOMES = {
    "read_tweets": "api",
    "find_events": "api",
    "tweet_scan": "api",
    "find_local_tweets": "api",
    "locate_tweets": "api",
    "write_sample": "sample",
    "Tweets": "tweets",
    "Progress": "progress",
    "TweetAtlasError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module(".core", __name__).VERSION
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".core.{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def classFactory(iface: Any) -> Any:
    """The entry point that QGIS calls; `iface` is None under qgis_process."""
    from .gui.requirements import explain, shortfalls, this_system

    if lacking := shortfalls():
        from .gui.stand_in import StandInPlugin

        return StandInPlugin(iface, explain(lacking, this_system()))
    from .gui.plugin import TweetAtlasPlugin

    return TweetAtlasPlugin(iface)
