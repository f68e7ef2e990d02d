"""Time zones by name, abbreviation or offset, and local times as UTC."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, tzinfo

import numpy as np
from dateutil import tz  # type: ignore[import-untyped]

from ...durations import HOUR, MINUTE
from ...errors import TweetAtlasError
from ...places.geography import zone_of_name
from ...progress import Progress

# CST and IST are left out, since each stands for several zones.
_ZONES_BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "MDT", -5: "EST CDT COT PET", -4: "EDT",
    -3: "ADT BRT ART", -2: "BRST", 0: "Z UT UTC GMT WET", 1: "CET MET MEZ BST WEST WAT",
    2: "CEST MEST MESZ EET SAST CAT", 3: "EEST MSK EAT TRT", 5: "PKT", 7: "WIB ICT",
    8: "SGT HKT AWST PHT MYT WITA", 9: "JST KST WIT", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT",
    12: "NZST", 13: "NZDT",
}  # fmt: skip
_ZONE_HOURS = {name: hours for hours, names in _ZONES_BY_HOURS.items() for name in names.split()}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+])(\d\d?):?(\d\d)?", re.IGNORECASE)
_QUARTER = 15 * MINUTE


def find_zone(name: str) -> tzinfo | None:
    """From a name such as Europe/Madrid, an abbreviation, or an offset such as +05:30."""
    if name.upper() in _ZONE_HOURS:
        return tz.tzoffset(name, int(_ZONE_HOURS[name.upper()] * HOUR))
    if (found := _OFFSET.fullmatch(name)) and int(found[2]) <= 14:
        return tz.tzoffset(name, int(found[1] + "1") * (int(found[2]) * HOUR + int(found[3] or 0) * MINUTE))
    if re.fullmatch(r"[A-Za-z]+(/[\w+-]+)+", name):
        return tz.gettz(name) or tz.gettz(name.title())
    return None


def chosen_zone(name: str) -> tzinfo | None:
    """The zone that the user gave as TIME_ZONE, perhaps by a town; None if it was left empty."""
    zone = name.strip() and (find_zone(name.strip()) or find_zone(zone_of_name(name)))
    if name.strip() and not zone:
        raise TweetAtlasError(
            f'TIME_ZONE is "{name}", which is no known zone. Write it like Europe/Madrid, Madrid or +05:30.'
        )
    return zone or None


def to_utc(local: np.ndarray, zone: tzinfo, progress: Progress) -> np.ndarray:
    """Clocks change on the quarter hour, so the zone is asked once for each."""
    if (fixed := zone.utcoffset(None)) is not None:
        return local - fixed.total_seconds()
    quarters, quarter_of = np.unique(np.clip(np.nan_to_num(local), 0, 1e11) // _QUARTER, return_inverse=True)
    offsets = np.zeros(len(quarters))
    for index, quarter in enumerate(quarters.tolist()):
        progress.check()
        offset = zone.utcoffset(datetime(1970, 1, 1) + timedelta(seconds=quarter * _QUARTER))
        offsets[index] = (offset or timedelta()).total_seconds()
    return local - offsets[quarter_of]
