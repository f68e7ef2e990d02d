"""Tweet Atlas: events and local topics in geotagged tweets. `core` imports without QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """The entry point that QGIS calls; `iface` is None under qgis_process."""
    from .gui.requirements import explain, shortfalls, this_system

    if lacking := shortfalls():
        from .gui.stand_in import StandInPlugin

        return StandInPlugin(iface, explain(lacking, this_system()))
    from .gui.plugin import TweetAtlasPlugin

    return TweetAtlasPlugin(iface)
