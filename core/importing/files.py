"""Moved to `containers`."""

from .containers import File, UnreadableFile, list_files, read_text  # noqa: F401
