"""Stage 4: which column plays which role."""

from ..values.cells import wordiness  # noqa: F401
from .roles import detect_columns  # noqa: F401
