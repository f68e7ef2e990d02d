"""The algorithms' messages name Processing parameters. The dock names its own controls instead."""

from __future__ import annotations

import re

from ...core.events.settings import FindSettings
from ...core.events.tweetscan_settings import TweetScanSettings
from ...core.importing.settings import ImportSettings
from ...core.local.settings import LocalSettings
from ...core.settings import Settings
from ...core.text.settings import SummarySettings


def _labels(*kinds: type[Settings]) -> dict[str, str]:
    return {name.upper(): f"“{about.label}”" for kind in kinds for name, _, about in kind.described()}


# The controls' names, under a sentence that leads to those that are out of sight.
_CONTROLS = {
    "": {
        **_labels(TweetScanSettings, FindSettings, LocalSettings, SummarySettings),
        "LANDMARKS": "Landmarks",
    },
    "See Data > Check the columns.": _labels(ImportSettings),
    "See Data > Fields.": {"TEXT_FIELD": "“Text”", "USER_FIELD": "user field"},
    "See Data > Fields. Without times, use the Local tweets page.": {"TIME_FIELD": "“Time”"},
    "See “Regions” in the settings.": {"REGIONS": "region polygons", "REGION_FIELD": "region field"},
    "See “More settings”.": {"USERS": "“Users' regions”", "FRIENDS": "“Friends”"},
}


def in_dock_words(message: str) -> str:
    for direction, labels in _CONTROLS.items():
        before = message
        for name, label in labels.items():
            # The same letters in quotes or in a path are the user's own name for something.
            word = rf'(?<![\w"/\\]){name}(?![\w"/\\]|\.\w)'
            message = re.sub(word, label, message.replace(f" ({name})", ""))
        if direction and message != before:
            message = f"{message.rstrip()} {direction}"
    return message
