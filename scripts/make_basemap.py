"""Rebuild resources/basemap from Natural Earth's 1:10m layers, as conda-forge packages them.

micromamba create -y -p build/natural_earth -c conda-forge --no-deps cartopy_offlinedata=0.25.0
scripts/run python scripts/make_basemap.py build/natural_earth
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from osgeo import ogr

from tweet_atlas.core.maps.natural_earth import STEP_DEGREES, write_theme

PACKAGE = "cartopy_offlinedata-0.25.0-pyhd8ed1ab_0"

# A shape, and the zoom level of web maps from which Natural Earth would show it.
Ranked = tuple[shapely.Geometry, float]


def features(prefix: Path, name: str) -> Iterator[tuple[shapely.Geometry, dict[str, Any]]]:
    (path,) = prefix.glob(f"share/cartopy/shapefiles/natural_earth/*/ne_10m_{name}.shp")
    source = ogr.Open(str(path))
    for feature in source.GetLayer():
        if geometry := feature.GetGeometryRef():
            fields = {key.lower(): value for key, value in feature.items().items()}
            yield shapely.from_wkb(bytes(geometry.ExportToWkb())), fields


def ranked(prefix: Path, name: str, without: tuple[str, ...] = ()) -> list[Ranked]:
    return [
        (shape, fields["min_zoom"] or 0)
        for shape, fields in features(prefix, name)
        if fields["featurecla"] not in without
    ]


def borders(prefix: Path, disputed: bool) -> list[Ranked]:
    kinds = ("Disputed", "Indefinite", "Line of control", "Indeterminant") if disputed else ("International",)
    lines = features(prefix, "admin_0_boundary_lines_land")
    return [(shape, 0) for shape, fields in lines if fields["featurecla"].startswith(kinds)]


def state_lines(prefix: Path) -> list[Ranked]:
    """The edges that two states of one country share."""
    states, zooms = defaultdict(list), defaultdict(list)
    for shape, fields in features(prefix, "admin_1_states_provinces_lakes"):
        states[fields["adm0_a3"]].append(shape)
        zooms[fields["adm0_a3"]].append(fields["min_zoom"])
    found = []
    for country, shapes in states.items():
        rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(shapes)))
        edges = np.vstack([np.column_stack([ring[:-1], ring[1:]]) for ring in rings]).round(6) @ np.array(
            [[1, 0], [1j, 0], [0, 1], [0, 1j]]
        )
        edges, uses = np.unique(np.sort(edges, axis=1), axis=0, return_counts=True)
        if len(shared := edges[uses > 1]):
            lines = shapely.multilinestrings(np.stack([shared.real, shared.imag], axis=-1))
            found.append((shapely.line_merge(lines), float(np.median(zooms[country]))))
    return found


def store(name: str, shapes: list[Ranked], tolerance_degrees: float) -> None:
    whole, zooms = (np.array(column) for column in zip(*shapes, strict=True))
    simple = shapely.make_valid(shapely.simplify(whole, tolerance_degrees))
    parts, source = shapely.get_parts(simple, return_index=True)
    parts, part = shapely.get_parts(shapely.set_precision(parts, STEP_DEGREES), return_index=True)
    kept = ~shapely.is_empty(parts) & (shapely.get_dimensions(parts) == shapely.get_dimensions(whole[0]))
    write_theme(name, parts[kept], zooms[source[part]][kept])


def main(prefix: Path) -> None:
    if not (prefix / "conda-meta" / f"{PACKAGE}.json").exists():
        raise SystemExit(f"{prefix} does not hold {PACKAGE}.\n{__doc__}")
    ogr.UseExceptions()
    store("land", [(shape, 0) for shape, _ in ranked(prefix, "land", ("Null island",))], 0.0005)
    store("urban", ranked(prefix, "urban_areas"), 0.003)
    store("lakes", ranked(prefix, "lakes"), 0.0005)
    store("rivers", ranked(prefix, "rivers_lake_centerlines", ("Lake Centerline",)), 0.001)
    store("roads", ranked(prefix, "roads", ("Ferry",)), 0.001)
    store("states", state_lines(prefix), 0.002)
    store("borders", borders(prefix, disputed=False), 0.001)
    store("disputed", borders(prefix, disputed=True), 0.001)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
