"""The settings of `locate_tweets`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class LocateSettings(Settings):
    ignore: str = setting(
        "",
        "Names to ignore",
        "Names that are no places in these posts, between commas: Florence, Paris Hilton.",
    )
    min_confidence: float = setting(
        0.4,
        "Least confidence",
        "Raise it for fewer wrong places, and lower it to place more posts.",
        minimum=0.05,
        maximum=1,
        advanced=True,
    )

    @property
    def ignored_names(self) -> list[str]:
        return [name for name in map(str.strip, re.split("[,;\n、，]", self.ignore)) if name]
