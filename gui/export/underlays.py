"""The user's own vector layers under an export."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from qgis.core import QgsProject, QgsRenderContext, QgsVectorLayer

from ...core.errors import TweetAtlasError
from ...core.maps.themes import REGION_COLOUR
from ...core.progress import Progress
from ..layers.project.basemap import credit_of, is_basemap
from ..layers.reading.source import Source
from ..layers.record import read_record

if TYPE_CHECKING:
    from ...core.maps.content import Underlay

# These outputs hold tweets, or footprints whose corners are tweets.
_EXACT_OUTPUTS = ("OUTPUT", "EVENTS", "LANDMARKS")


def offered_layers(project: QgsProject) -> list[QgsVectorLayer]:
    """Those that may go under a map: not tweets, the basemap, or the layers of a print layout."""
    attached = set(project.attachedFiles())
    return [
        layer
        for layer in project.layerTreeRoot().layerOrder()
        if isinstance(layer, QgsVectorLayer)
        and layer.isValid()
        and not (is_basemap(layer) or layer.source() in attached)
        and read_record(layer).get("output") not in _EXACT_OUTPUTS
    ]


class OwnLayer:
    """Make it on the main thread. A print draws the layer in its own style, and the page in one colour."""

    def __init__(self, layer: QgsVectorLayer) -> None:
        self._layer, self._source, self._credit = layer, Source(layer), credit_of(layer, or_name=False)
        symbols = layer.renderer().symbols(QgsRenderContext()) if layer.renderer() else []
        self._colour = symbols[0].color().name() if len(symbols) == 1 else REGION_COLOUR
        self._name_field = layer.labeling().settings().fieldName if layer.labelsEnabled() else ""

    def check(self, tweets: Source) -> None:
        source = self._source
        is_input = source.name == tweets.name and source.fields == tweets.fields
        if is_input or source.record.get("output") in _EXACT_OUTPUTS:
            raise TweetAtlasError(
                f'LAYERS has "{source.name}", which would publish tweets\' exact positions. Leave it out.'
            )

    def in_project(self, project: QgsProject) -> QgsVectorLayer:
        """A layout can keep only the project's layers, so a file given by its path joins it."""
        if project.mapLayer(self._layer.id()) is None:
            self._layer = project.addMapLayer(self._layer.clone())
        return self._layer

    def underlay(self, progress: Progress) -> Underlay:
        """Its shapes, with the names that its labels show. No other field is read."""
        import shapely

        from ...core.maps.content import Underlay

        shapes, field = shapely.make_valid(self._source.shapes(progress)), self._name_field
        names = np.full(len(shapes), "", object)
        if field in self._source.fields.names():
            names = self._source.read([field], progress).texts(field)
        return Underlay(shapes, names, self._colour, self._credit)
