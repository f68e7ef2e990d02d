"""Coordinates between reference systems. The only module that uses pyproj, which it imports on use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from .errors import TweetAtlasError
from .progress import SILENT, Progress

if TYPE_CHECKING:
    import pyproj

Answer = TypeVar("Answer")

WGS84 = "EPSG:4326"
EARTH_RADIUS = 6_371_008.8
_CHUNK_POINTS = 250_000
_LARGEST_SCALE_ERROR = 0.1
_NETWORK_SETTING = Lock()


def to_metres(lon: np.ndarray, lat: np.ndarray, crs: str = "", progress: Progress = SILENT) -> np.ndarray:
    """Points in metres, one to a row: geocentric (x, y, z), or (x, y) in the plane of `crs`."""
    if crs:
        return _on_fresh_thread(lambda: _to_plane(lon, lat, crs, progress))
    return _on_fresh_thread(lambda: _transform(WGS84, "EPSG:4978", [lon, lat, np.zeros(len(lon))], progress))


def reproject(
    x: np.ndarray, y: np.ndarray, source: str, target: str, progress: Progress = SILENT
) -> np.ndarray:
    """Points in `target`, one to a row and easting first; infinite where there is no such point."""

    def transform() -> np.ndarray:
        import pyproj

        try:
            return _transform(source, target, [x, y], progress)
        except pyproj.exceptions.ProjError as error:
            raise TweetAtlasError(f"The layer's CRS cannot be related to the Earth: {error}") from None

    return _on_fresh_thread(transform)


def _on_fresh_thread(work: Callable[[], Answer]) -> Answer:
    # pyproj keeps a context per thread, and crashes on the pooled threads that QGIS lends to tasks.
    def guarded() -> Answer | Exception:
        try:
            with _offline():
                return work()
        except Exception as error:
            # A traceback would carry pyproj objects out to die on the caller's thread.
            error.__context__ = None
            return error.with_traceback(None)

    with ThreadPoolExecutor(1) as fresh:
        answer = fresh.submit(guarded).result()
    if isinstance(answer, Exception):
        raise answer
    return answer


@contextmanager
def _offline() -> Iterator[None]:
    """PROJ may be set to download datum grids, and then loses every point when there is no connection."""
    import pyproj

    with _NETWORK_SETTING:
        was_enabled = pyproj.network.is_network_enabled()
        pyproj.network.set_network_enabled(False)
        try:
            yield
        finally:
            pyproj.network.set_network_enabled(was_enabled)


def _transform(
    source: str, target: str | pyproj.CRS, axes: list[np.ndarray], progress: Progress
) -> np.ndarray:
    import pyproj

    transformer = pyproj.Transformer.from_crs(source, target, always_xy=True)
    points = np.array(axes, dtype=np.float64)
    for rows in progress.chunks(points.shape[1], _CHUNK_POINTS):
        points[:, rows] = transformer.transform(*points[:, rows])
    return points.T


def _to_plane(lon: np.ndarray, lat: np.ndarray, definition: str, progress: Progress) -> np.ndarray:
    import pyproj

    remedy = "Choose a projected CRS made for the area, or leave it empty for true distances."
    try:
        crs = pyproj.CRS(definition)
        if not crs.is_projected:
            raise TweetAtlasError(f"METRIC_CRS ({crs.name}) is not projected, so it has no metres. {remedy}")
        metres_per_unit = crs.axis_info[0].unit_conversion_factor
        points = _transform(WGS84, crs, [lon, lat], progress) * metres_per_unit
        if not np.isfinite(points).all():
            raise TweetAtlasError(f"Some tweets lie where METRIC_CRS ({crs.name}) is not defined. {remedy}")
        if len(lon):
            factors = pyproj.Proj(crs).get_factors(*(np.sort(axis)[len(axis) // 2] for axis in (lon, lat)))
            scale = max(factors.meridional_scale, factors.parallel_scale, key=lambda value: abs(value - 1))
            if abs(scale - 1) > _LARGEST_SCALE_ERROR:
                raise TweetAtlasError(
                    f"METRIC_CRS ({crs.name}) draws one metre as {scale:.2f} where the tweets are. {remedy}"
                )
    except pyproj.exceptions.ProjError as error:
        raise TweetAtlasError(f"METRIC_CRS cannot be used: {error}. {remedy}") from None
    return points
