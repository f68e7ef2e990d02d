"""How the basemap looks, alike in print, on the web page and in QGIS."""

from __future__ import annotations

from dataclasses import dataclass

LAND, WATER = "#faf8f3", "#cfe0ea"
NAME_COLOUR, REGION_COLOUR = "#4d5761", "#7a6f84"
CREDIT = "Natural Earth; names from GeoNames (CC BY 4.0)"

PIXELS_PER_MM = 96 / 25.4
# Metres to a pixel at zoom level 0 of web maps, in the middle latitudes. Each level halves it.
ZOOM_0 = 110_000


@dataclass(frozen=True)
class ThemeStyle:
    """Lines have no `fill`.

    delay: zoom levels after Natural Earth's own at which a shape appears, to keep the backdrop quiet.
    closest: metres to a pixel below which the theme would run through the wrong streets, and is left out.
    """

    fill: str
    stroke: str
    width_mm: float = 0
    delay: float = 0
    closest: float = 50
    dashed: bool = False


# In the order of drawing.
THEMES = {
    "land": ThemeStyle(LAND, "#a9c1cf", 0.12, closest=12),
    "urban": ThemeStyle("#f1ece2", "", delay=0.5, closest=70),
    "lakes": ThemeStyle(WATER, "#a9c1cf", 0.12, closest=12),
    "rivers": ThemeStyle("", "#b3cddc", 0.25, delay=0.5),
    "roads": ThemeStyle("", "#dccfb6", 0.2, delay=1.5),
    "states": ThemeStyle("", "#c2bcc6", 0.18, dashed=True),
    "borders": ThemeStyle("", "#9a92a0", 0.3),
    "disputed": ThemeStyle("", "#9a92a0", 0.3, dashed=True),
}
