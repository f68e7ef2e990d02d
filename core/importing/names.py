"""Moved to `columns.names`."""

from .columns.names import key_of  # noqa: F401
