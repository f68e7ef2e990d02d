"""Moved to `records.gdal_tables`."""

from .records.gdal_tables import DRIVERS  # noqa: F401
