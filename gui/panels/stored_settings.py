"""The dock's settings as JSON, for a project or a file."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, fields, replace
from enum import Enum
from typing import Any

from ...core import VERSION
from ...core.errors import TweetAtlasError
from ...core.events.settings import FindSettings, TweetScanSettings
from ...core.local.settings import LocalSettings
from ...core.settings import Settings
from ...core.text.settings import SummarySettings

FORMAT = 1


@dataclass(frozen=True)
class StoredSettings:
    """`inputs` holds the chosen layer ids and field names, by Processing parameter.

    `regions` is 0 for states and provinces, 1 for a field and 2 for a polygon layer.
    An empty `time_zone` is the tweets' own.
    """

    method: str = "findevents"
    time_zone: str = ""
    findevents: FindSettings = field(default_factory=FindSettings)
    tweetscan: TweetScanSettings = field(default_factory=TweetScanSettings)
    findlocaltweets: LocalSettings = field(default_factory=LocalSettings)
    summarisetopics: SummarySettings = field(default_factory=SummarySettings)
    regions: int = 0
    topic_model: str = ""
    inputs: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> str:
        # A choice is stored by name: its position and its wording may change between releases.
        content = {"format": FORMAT, "version": VERSION, **asdict(self)}
        return json.dumps(content, indent=2, ensure_ascii=False, default=lambda choice: choice.name)

    @classmethod
    def from_json(cls, text: str | bytes) -> StoredSettings:
        """What is missing keeps its default, and what is unknown is passed over."""
        try:
            content = json.loads(text)
            if content["format"] > FORMAT:
                raise TweetAtlasError("These settings come from a later Tweet Atlas. Update the plugin.")
            return _filled(cls(), content)
        except (ValueError, KeyError, TypeError) as error:
            raise TweetAtlasError(
                f"These are not Tweet Atlas settings ({error}). Choose a file made with Save settings."
            ) from None


def _filled(defaults: Any, content: dict[str, Any]) -> Any:
    given = [item.name for item in fields(defaults) if item.name in content]
    return replace(defaults, **{name: _like(getattr(defaults, name), content[name], name) for name in given})


def _like(default: Any, value: Any, name: str) -> Any:
    if isinstance(default, Settings):
        return _filled(default, _like({}, value, name))
    if isinstance(default, Enum):
        return type(default)[value]
    if not isinstance(value, (int, float) if isinstance(default, float) else type(default)):
        raise TypeError(f"{name} is {value!r}")
    return value
