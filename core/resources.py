"""Where the icons, templates and help texts are."""

from pathlib import Path
from typing import Any

RESOURCES = Path(__file__).resolve().parent.parent / "resources"
ICON = RESOURCES / "icons" / "tweet_atlas.svg"
TEMPLATES = RESOURCES / "templates"


def templates(**options: Any) -> Any:
    """A Jinja environment for the templates, which escapes all that is filled in."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(TEMPLATES)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, **options)
