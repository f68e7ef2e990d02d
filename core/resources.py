"""Where the icons, templates and help texts are."""

from pathlib import Path

RESOURCES = Path(__file__).resolve().parent.parent / "resources"
ICON = RESOURCES / "icons" / "tweet_atlas.svg"
