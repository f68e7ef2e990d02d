"""Moved to `records.reading`."""

from .records.reading import read_file  # noqa: F401
