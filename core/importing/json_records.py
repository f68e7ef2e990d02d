"""Moved to `records.json_records`."""

from .records.json_records import JsonReader  # noqa: F401
