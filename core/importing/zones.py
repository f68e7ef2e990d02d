"""Moved to `values.zones`."""

from .values.zones import chosen_zone, find_zone  # noqa: F401
