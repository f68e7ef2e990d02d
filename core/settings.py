"""Settings that describe themselves, so that each default, range and help line is written once."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any

from .errors import TweetAtlasError


@dataclass(frozen=True)
class Description:
    """What a form needs in order to ask for one setting."""

    label: str
    help: str
    unit: str = ""
    symbol: str = ""
    minimum: float | None = None
    maximum: float | None = None
    advanced: bool = False


def setting(default: Any, label: str, help: str, **details: Any) -> Any:
    """A field of a `Settings` dataclass. Its name in capitals is its Processing parameter."""
    return field(default=default, metadata={"description": Description(label, help, **details)})


@dataclass(frozen=True)
class Settings:
    """Base of every settings dataclass: checks ranges, and lists its fields for forms and records."""

    def __post_init__(self) -> None:
        for name, default, about in self.described():
            value = getattr(self, name)
            if isinstance(default, Enum):
                object.__setattr__(self, name, _member(type(default), value, name))
            elif about.minimum is not None or about.maximum is not None:
                _check_range(name, value, about)

    @classmethod
    def described(cls) -> list[tuple[str, Any, Description]]:
        """Name, default and description of each setting, in order."""
        return [(item.name, item.default, item.metadata["description"]) for item in fields(cls)]

    def as_parameters(self) -> dict[str, Any]:
        """The Processing parameters that give these settings; an enum becomes its position."""
        values = {name.upper(): getattr(self, name) for name, _, _ in self.described()}
        return {
            name: list(type(value)).index(value) if isinstance(value, Enum) else value
            for name, value in values.items()
        }


def _member(choices: type[Enum], value: Any, name: str) -> Enum:
    try:
        return choices(value)
    except ValueError:
        allowed = ", ".join(repr(choice.value) for choice in choices)
        raise TweetAtlasError(f"{name.upper()} is {value!r}. Choose one of {allowed}.") from None


def _check_range(name: str, value: float, about: Description) -> None:
    low = -math.inf if about.minimum is None else about.minimum
    high = math.inf if about.maximum is None else about.maximum
    if not (math.isfinite(value) and low <= value <= high):
        allowed = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise TweetAtlasError(f"{name.upper()} ({about.label}) is {value}. Give a number {allowed}.")
