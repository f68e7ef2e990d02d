"""A layer's values as arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.errors import TweetAtlasError
from ...core.importing.values.times import parse_times
from ...core.progress import SILENT, Progress
from ...core.tweets import as_texts


@dataclass(frozen=True)
class Rows:
    """Columns by field name, and WGS 84 positions (NaN for none) where they were asked for.

    A date or date-time field gives float seconds since 1970, NaN for NULL. Any other field gives an
    object array of its Python values, None for NULL.
    """

    columns: dict[str, np.ndarray]
    lon: np.ndarray
    lat: np.ndarray

    def texts(self, name: str) -> np.ndarray:
        return as_texts(self.columns[name])

    def seconds(self, name: str, progress: Progress = SILENT) -> np.ndarray:
        """A field of date-times, text or epoch numbers as seconds since 1970; NaN for none."""
        if self.columns[name].dtype == float:
            return self.columns[name]
        return parse_times(self.texts(name), column=name, progress=progress)

    def numbers(self, name: str) -> np.ndarray:
        """A result field as floats, 0 for NULL. A CSV file gives numbers back as text."""
        column = self.columns[name]
        try:
            return np.nan_to_num(np.where(column == "", np.nan, column).astype(float))
        except (TypeError, ValueError):
            raise TweetAtlasError(
                f"The field {name} holds values that are not numbers, so it is not a result of Tweet Atlas. "
                "Run Find events or Find local tweets, and use what it gives."
            ) from None
