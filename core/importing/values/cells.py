"""Numbers, coordinate pairs and boxes as people and tools write them in a cell."""

from __future__ import annotations

import math
import re
import struct
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

# How R, pandas, databases and spreadsheets write "no value", and rtweet an empty pair or box.
MISSING = frozenset([
    "", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "<NA>", "-", "None", "null", "NULL", "\\N",
    "[]", "{}",
    *(form.format(mark.join(["NA"] * count))
      for count in (2, 8) for form, mark in (("{}", " "), ("{}", "|"), ("c({})", ", "))),
])  # fmt: skip
TRUE = frozenset({"true", "t", "1", "1.0", "yes", "y", "wahr", "vrai", "waar", "verdadero"})
FALSE = frozenset({"false", "f", "0", "0.0", "no", "n", "falsch", "faux", "onwaar", "falso"})

_DECIMAL = r"[-+]?\d{1,9}(?:\.\d{1,30})?(?:[eE][-+]?\d{1,3})?"
_is_decimal = re.compile(_DECIMAL).fullmatch
_DECORATED = re.compile(r"([NSEW(]?) ?([-+]?\d+(?:[.,]\d+)?(?:E[-+]?\d+)?) ?°? ?([NSEW)-]?)")
_SEXAGESIMAL = re.compile(r"(-?)(\d+) ?° ?([\d.]+) ?['′] ?(?:([\d.]+) ?(?:\"|''|′′))? ?([NSEW]?)")
_LABELLED = [
    re.compile(rf"\b(?:{names})\W{{1,5}}?({_DECIMAL})", re.IGNORECASE)
    for names in ("longitude|long|lon|lng", "latitude|lat")
]
_BRACKETED = re.compile(
    rf"[\[(]\s*['\"]?({_DECIMAL})['\"]?[,\s]+['\"]?({_DECIMAL})['\"]?(?: [\d.]+)?\s*[\])]"
)
_PAIR_SEPARATOR = re.compile(r"\s*[;|/]\s*|,\s+|\s+(?![NSEW]\b)")
_NUMBERS = re.compile(rf"(?<![\w.]){_DECIMAL}(?!\w)")
# How PostGIS prints a point in WGS 84.
_HEX_POINT = re.compile("0101000020E6100000([0-9A-F]{32})", re.IGNORECASE).fullmatch
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_is_structure = re.compile(r"""[\[{](?:[{"']|\d+,)|<a """).match
_LONGEST_POSITION = 1000
_NO_PAIR = (math.nan, math.nan)


def to_number(cell: str) -> float:
    """NaN if it is none. Takes a decimal comma, any minus sign, and degrees with a compass letter."""
    if cell in MISSING or len(cell) > 50:
        return math.nan
    if _is_decimal(cell):
        return float(cell)
    plain = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").strip(" '").upper()
    if found := _DECORATED.fullmatch(plain):
        before, digits, after = found.groups()
        value = float(digits.replace(",", "."))
        return -abs(value) if {before, after} & {"S", "W", "(", "-"} else value
    if found := _SEXAGESIMAL.fullmatch(plain):
        sign, *parts, compass = found.groups()
        value = sum(to_number(part or "0") / 60**place for place, part in enumerate(parts))
        return -value if sign or compass in ("S", "W") else value
    return math.nan


def to_numbers(cells: Sequence[str] | np.ndarray) -> np.ndarray:
    try:
        filled = cells if all(cells) else [cell or "nan" for cell in cells]
        numbers = np.fromiter(map(float, filled), float, len(cells))
    except ValueError:
        numbers = np.array([to_number(cell) for cell in cells], float)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def is_number(cell: str) -> bool:
    return not math.isnan(to_number(cell))


def is_pair(cell: str) -> bool:
    small, large = sorted(map(abs, to_pair(cell)))
    return small <= 90 and large <= 180


def is_box(cell: str) -> bool:
    return not math.isnan(to_box(cell)[0]) and not is_pair(cell)


def wordiness(cells: Sequence[str]) -> float:
    """Words in a cell, on average. Two characters of a script without spaces count as one."""
    starts = [cell[:300] for cell in cells if not _is_structure(cell)]
    return sum(len(cell.split()) + len(_UNSPACED.findall(cell)) / 2 for cell in starts) / max(len(cells), 1)


def to_pair(cell: str, lat_first: bool = False) -> tuple[float, float]:
    """Longitude and latitude, or NaN twice. `lat_first` is the order where the cell does not tell."""
    if cell in MISSING or len(cell) > _LONGEST_POSITION:
        return _NO_PAIR
    if found := _HEX_POINT(cell):
        pair = struct.unpack("<2d", bytes.fromhex(found[1]))
        return pair if math.isfinite(sum(pair)) else _NO_PAIR
    if "a" in cell or "A" in cell:
        lon, lat = (label.search(cell) for label in _LABELLED)
        if lon and lat:
            return float(lon[1]), float(lat[1])
    if bracketed := _BRACKETED.findall(cell):
        parts = bracketed[0] if len(bracketed) == 1 else ()
        # WKT, and the point inside an API v2 `geo`, have the longitude first in any column.
        lat_first &= not cell.upper().startswith("POINT") and cell.count("coordinates") < 2
    else:
        bare = cell.removeprefix("loc:").strip()
        parts = _PAIR_SEPARATOR.split(bare)
        parts = bare.split(",") if len(parts) == 1 and (bare.count(",") > 1 or "." in bare) else parts
        lat_first = parts[0].endswith(("N", "S")) or (lat_first and not parts[0].endswith(("E", "W")))
    if len(parts) != 2:
        return _NO_PAIR
    first, second = map(to_number, parts)
    if math.isnan(first + second):
        return _NO_PAIR
    return (second, first) if lat_first else (first, second)


@lru_cache(maxsize=20_000)
def to_box(cell: str) -> tuple[float, float, float, float]:
    """West, south, east and north, from those four numbers or from a ring's corners; else NaN."""
    if cell in MISSING or len(cell) > _LONGEST_POSITION:
        return _NO_PAIR * 2
    listed = cell[cell.find("[") : cell.rfind("]")] if "[" in cell else cell
    numbers = [float(number) for number in _NUMBERS.findall(listed)]
    if len(numbers) == 4:
        return numbers[0], min(numbers[1::2]), numbers[2], max(numbers[1::2])
    if len(numbers) not in (8, 10):
        return _NO_PAIR * 2
    # Corners come as pairs, but rtweet lists four longitudes and then four latitudes.
    layouts = [(numbers[::2], numbers[1::2]), (numbers[:4], numbers[4:])]
    lons, lats = min(layouts, key=lambda axes: len(set(axes[0])) + len(set(axes[1])))
    west, east = min(lons), max(lons)
    crosses_antimeridian = east - west > 180 and lons[0] == east
    return (east, min(lats), west, max(lats)) if crosses_antimeridian else (west, min(lats), east, max(lats))
