"""The Processing provider."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from pkgutil import iter_modules

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ...core import VERSION
from ...core.resources import ICON
from .base import Algorithm


class Provider(QgsProcessingProvider):
    def __init__(self) -> None:
        super().__init__()
        # Imported here, a missing library is an error that QGIS shows; inside loadAlgorithms it could abort.
        self._algorithms = list(_algorithm_classes())

    def id(self) -> str:
        return "tweetatlas"

    def name(self) -> str:
        return "Tweet Atlas"

    def versionInfo(self) -> str:
        return VERSION

    def icon(self) -> QIcon:
        return QIcon(str(ICON))

    def loadAlgorithms(self) -> None:
        for algorithm in self._algorithms:
            self.addAlgorithm(algorithm())


def _algorithm_classes() -> Iterator[type[Algorithm]]:
    """Every class in this folder that has a NAME."""
    for found in iter_modules([str(Path(__file__).parent)]):
        # QGIS forgets on unload only the modules that went through __import__; importlib's would go stale.
        module = __import__(f"{__package__}.{found.name}", fromlist=["*"])
        for item in vars(module).values():
            is_own_class = isinstance(item, type) and item.__module__ == module.__name__
            if is_own_class and issubclass(item, Algorithm) and "NAME" in vars(item):
                yield item
