"""What a user can choose about an export."""

from __future__ import annotations

from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class MapOptions(Settings):
    """What the dock asks for. It has a time zone and a list of events of its own."""

    title: str = setting("", "Title", "Named after the area if empty.")
    credits: str = setting("", "Credits", "Your name, the data's source.")
    top_n: int = setting(
        12, "Numbered in the key", "How many events or regions a printed map numbers.", minimum=1, maximum=60
    )
    basemap: bool = setting(True, "Use the basemap", "Draw the visible tiles and images under a printed map.")
    name_authors: bool = setting(False, "Name authors", "Show who wrote each tweet; keep mentions and links.")


@dataclass(frozen=True)
class ExportSettings(MapOptions):
    time_zone: str = setting("", "Time zone", "Such as Europe/Amsterdam. Left empty, that of the tweets.")
    event_ids: str = setting("", "Only these events", "Such as 3,7,12. Left empty, all.", advanced=True)
