"""Settings that hold several numbers, as people type them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from ..errors import TweetAtlasError

LONGEST_LIST = 50


def numbers_in(values: str | Sequence[float], parameter: str) -> list[float]:
    """The distinct numbers of a list, ascending.

    >>> numbers_in("500; 100, 250", "RATIOS")
    [100.0, 250.0, 500.0]
    """
    text = (values if isinstance(values, str) else " ".join(map(str, values))).strip(" []()")
    try:
        numbers = sorted({float(part) for part in re.split(r"[,;\s]+", text) if part})
    except ValueError:
        numbers = [math.nan]
    # In "0,5; 0,8", "0,07" and "3,600" a comma is part of a number.
    ambiguous = re.search(r"\d,\d", text) and re.search(r"[;\s]|,0\d|(?<![\d.])\d,\d{3}\b", text)
    if ambiguous or not all(map(math.isfinite, numbers)):
        raise TweetAtlasError(
            f'{parameter} is "{text}". Give numbers such as "0.5, 250, 3600": a point for decimals, '
            "no thousands separators and no units."
        )
    if len(numbers) > LONGEST_LIST:
        raise TweetAtlasError(f"{parameter} has {len(numbers)} values. Give at most {LONGEST_LIST}.")
    return numbers
