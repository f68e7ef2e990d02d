"""What the user can tell an import, where detection is not enough."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from ..settings import Settings, setting

NO_COLUMN = "-"
CHOSEN_ROLES = ("text", "time", "user", "id", "lon", "lat", "point")

_COLUMN_HELP = f"A name, or a number counted from 1. Detected when left empty; {NO_COLUMN} for none."


class DateOrder(Enum):
    DETECT = "Detect"
    DAY_FIRST = "Day first (31/12/2020)"
    MONTH_FIRST = "Month first (12/31/2020)"
    YEAR_FIRST = "Year first (20/12/31)"


class Precision(Enum):
    DETECT = "Detect"
    EXACT = "Exact points"
    PLACES = "Centres of places"


class AxisOrder(Enum):
    DETECT = "Detect"
    LON_FIRST = "Longitude first"
    LAT_FIRST = "Latitude first"


@dataclass(frozen=True)
class ImportSettings(Settings):
    time_zone: str = setting(
        "", "Time zone", "For times that name none, such as Europe/Madrid or +05:30. UTC when left empty."
    )
    date_order: DateOrder = setting(
        DateOrder.DETECT,
        "Date order",
        "Needed only where every date could be read several ways, like 01/02/2020.",
    )
    text_column: str = setting("", "Text column", _COLUMN_HELP, advanced=True)
    time_column: str = setting("", "Time column", _COLUMN_HELP, advanced=True)
    user_column: str = setting("", "Author column", _COLUMN_HELP, advanced=True)
    id_column: str = setting("", "Tweet id column", _COLUMN_HELP, advanced=True)
    lon_column: str = setting("", "Longitude column", _COLUMN_HELP, advanced=True)
    lat_column: str = setting("", "Latitude column", _COLUMN_HELP, advanced=True)
    point_column: str = setting("", "Column with both coordinates", _COLUMN_HELP, advanced=True)
    axis_order: AxisOrder = setting(
        AxisOrder.DETECT, "Order in that column", "Which coordinate comes first in a pair.", advanced=True
    )
    encoding: str = setting("", "Encoding", "Such as cp1250. Detected when left empty.", advanced=True)
    crs: str = setting(
        "",
        "CRS of the coordinates",
        "Such as EPSG:27700 for projected columns, or GCJ-02 or BD-09 for Chinese sources. Else WGS 84.",
        advanced=True,
    )
    precision: Precision = setting(
        Precision.DETECT,
        "Coordinates are",
        "Whether they are where the authors were, or stand for a whole place.",
        advanced=True,
    )

    def chosen_columns(self) -> dict[str, str]:
        chosen = {role: getattr(self, f"{role}_column").strip() for role in CHOSEN_ROLES}
        return {role: name for role, name in chosen.items() if name}
