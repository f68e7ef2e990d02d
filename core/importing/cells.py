"""Moved to `values.cells`."""

from .values.cells import MISSING, to_numbers  # noqa: F401
