"""Moved to `values.times`."""

from .values.times import parse_times  # noqa: F401
