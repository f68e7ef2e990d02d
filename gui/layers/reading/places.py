"""Regions, study areas and the user's own places, from layers."""

from __future__ import annotations

import re

import shapely

from ....core.errors import TweetAtlasError
from ....core.local.regions import Regions, regions_from_polygons
from ....core.places.own_places import OwnPlaces
from ....core.progress import Progress
from ....core.tweets import Tweets
from ..geopackage import DatabaseTable, opened
from ..project.basemap import world_map_path
from .source import Source

_NAME_LIKE = re.compile(
    r"name|naam|nom|naz[ew]|navn|namn|nimi|label|title|region|state|provin|district|county|city|borough|ward",
    re.IGNORECASE,
).search
_SAMPLE_ROWS = 500
_OUTLINE_DECIMALS = 5


def regions_from_layer(tweets: Tweets, source: Source, name_field: str | None, progress: Progress) -> Regions:
    """Polygons that share a name are one region if the user chose the field, and else stay apart."""
    field = name_field or find_name_field(source)
    rows = source.read([field] if field else [], progress.part(0, 0.1))
    ids = list(map(str, source.ids))
    if not ids:
        raise TweetAtlasError(f'The REGIONS layer "{source.name}" is empty. Check its filter and selection.')
    progress.info(f"Regions: the polygons of {source.name}, named by {field or 'their feature ids'}.")
    given = rows.texts(field) if field else [""] * len(ids)
    names = [name.strip() or f"Region {key}" for name, key in zip(given, ids, strict=True)]
    polygons = source.shapes(progress.part(0.1, 0.3))
    return regions_from_polygons(tweets, polygons, names, None if name_field else ids, progress.part(0.3, 1))


def regions_from_world_map(tweets: Tweets, progress: Progress) -> Regions:
    """Read with a GDAL dataset of its own, which unlike a layer is safe on any thread."""
    path = world_map_path()
    if not path.exists():
        raise TweetAtlasError("This QGIS has no map of states and provinces. Give REGIONS or a REGION_FIELD.")
    progress.info("Regions: the states and provinces of QGIS's world map.")
    shapes, names, countries = [], [], []
    with opened(path) as package:
        for feature in DatabaseTable(path, "states_provinces").layer_in(package):
            progress.check()
            shapes.append(bytes(feature.GetGeometryRef().ExportToWkb()))
            # Some names lost their own script on the way into that file: "?? / Xinjiang".
            names.append((feature["name"] or "").lstrip("?/ ") or feature["admin"])
            countries.append(feature["admin"])
    return regions_from_polygons(tweets, shapely.from_wkb(shapes), names, countries, progress)


def outlines_for_record(regions: Regions) -> dict[str, str]:
    """What a result's record keeps under `outlines`, so that a map can draw its regions."""
    return {name: shapely.to_wkt(outline, _OUTLINE_DECIMALS) for name, outline in regions.outlines.items()}


def recorded_outlines(source: Source) -> dict[str, shapely.Geometry]:
    """A result's regions in WGS 84, by name. Empty where a field gave the regions."""
    return {name: shapely.from_wkt(text) for name, text in source.record.get("outlines", {}).items()}


def find_name_field(source: Source) -> str | None:
    """The text field whose values best tell the polygons apart, with words rather than codes."""
    sample = source.sample(_SAMPLE_ROWS)

    def fitness(name: str) -> tuple[bool, bool, bool, bool, float]:
        values = [value for value in sample[name] if value.strip()]
        variety = len(set(values)) / max(len(sample[name]), 1)
        are_words = 2 * sum(value != value.upper() for value in values) > len(values)
        return variety > 0.5, bool(_NAME_LIKE(name)), are_words, name.casefold() == "name", variety

    texts = [field.name() for field in source.fields if not field.isNumeric() and not field.isDateOrTime()]
    best = max(texts, key=fitness, default=None)
    return best if best and any(fitness(best)[:2]) else None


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
