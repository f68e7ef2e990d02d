"""Tweet Atlas: events and local topics in geotagged tweets. `core` imports without QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """The entry point that QGIS calls; `iface` is None under qgis_process."""
    from .gui.plugin import TweetAtlasPlugin

    return TweetAtlasPlugin(iface)
