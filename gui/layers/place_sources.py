"""The user's own districts, streets and venues, and study area, from layers."""

from __future__ import annotations

import shapely

from ...core.errors import TweetAtlasError
from ...core.places.own_places import OwnPlaces
from ...core.progress import Progress
from .region_sources import find_name_field
from .source import Source


def read_own_places(source: Source, name_field: str | None, progress: Progress) -> OwnPlaces:
    """The layer's named shapes. Without `name_field`, the field that looks most like names is taken."""
    name_field = name_field or find_name_field(source)
    if name_field is None:
        raise TweetAtlasError(f'The layer "{source.name}" has no field with names. Add one, or choose one.')
    names = source.read([name_field], progress).texts(name_field).tolist()
    own = OwnPlaces(source.shapes(progress), names)
    progress.info(
        f'{len(own):,} of {len(names):,} features of "{source.name}" have a shape and a {name_field}.'
    )
    return own


def read_study_area(source: Source, progress: Progress) -> shapely.Geometry:
    """All the layer's shapes as one, in WGS 84."""
    area = shapely.union_all(shapely.make_valid(source.shapes(progress)))
    if area.is_empty:
        raise TweetAtlasError(
            f'The AREA layer "{source.name}" has no shapes. Check its filter and selection.'
        )
    return area
