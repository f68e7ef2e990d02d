"""The roles of one table: as the user chose, as its format says and as detected. Whether it holds tweets."""

from __future__ import annotations

from collections.abc import Mapping

from ...errors import TweetAtlasError
from ..formats.table import FORMATS
from ..records.batches import Batch
from ..settings import NO_COLUMN
from ..values.cells import MISSING
from .names import is_known_name, key_of
from .roles import POSITION_ROLES, Detection

_MOST_NAMES_SHOWN = 25
# A column that the user chose stands alone: these would otherwise add to it or outrank it.
_SET_ASIDE = {
    "text": ("long_text", "retweet_text"),
    "lon": ("point",),
    "lat": ("point",),
    "point": ("lon", "lat"),
}


class NoTweets(TweetAtlasError):
    """A table is about something else. The message goes on from its name."""


class TableRoles:
    """`reasons` says what settled each role, and `doubts` what the user should check."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.reasons: dict[str, str] = {}
        self.doubts: list[str] = []
        self._chosen = chosen
        self._settled: dict[str, str] = {}
        self._roles: dict[str, str] = {}
        self._filled: set[str] = set()
        self._names: set[str] = set()

    def of(self, batch: Batch) -> dict[str, str]:
        """Later rows may bring new keys, or a first exact point, so open roles are looked for again."""
        filled = {name for name, cells in batch.columns.items() if not MISSING.issuperset(cells)}
        is_alike = filled <= self._filled and batch.columns.keys() >= set(self._roles.values())
        if is_alike and self._settled.keys() & {"lon", "point"} and not batch.roles:
            return self._roles
        self._filled |= filled
        kind = next((kind for kind in FORMATS if kind.name == batch.format), None)
        if kind and kind.skip:
            raise NoTweets(f"holds {kind.skip}")
        chosen = {role: _find(name, role, batch) for role, name in self._chosen.items()}
        aside = {other: "" for role in chosen if chosen[role] for other in _SET_ASIDE.get(role, ())}
        given = {
            role: name
            for role, name in {**self._settled, **batch.roles}.items()
            if name in batch.columns and name not in chosen.values()
        }
        may_guess = not self._names.issuperset(batch.columns) and "text" not in batch.roles
        detection = Detection(batch.columns, {**given, **aside, **chosen}, may_guess)
        roles = {
            role: name
            for role, name in detection.roles.items()
            if role in chosen or name not in chosen.values()
        }
        if (chosen.get("lon") or chosen.get("lat")) and not roles.keys() >= {"lon", "lat"}:
            raise NoTweets("needs both LON_COLUMN and LAT_COLUMN, or POINT_COLUMN for a column of pairs")
        if not self._names and not batch.roles:
            _check_holds_tweets(roles, batch, "text" in chosen)
        self._names.update(batch.columns)
        self._settled = {role: name for role, name in roles.items() if name in filled}
        self._roles, self.doubts = roles, detection.doubts
        for role in self._settled:
            by_format = batch.format if role in batch.roles else "its name"
            reason = (
                "your choice" if role in chosen else "its values" if role in detection.guessed else by_format
            )
            self.reasons.setdefault(role, reason)
        return roles


def _find(name: str, role: str, batch: Batch) -> str:
    """The column that the user means; "" for none."""
    names = list(batch.columns)
    if name in names or name == NO_COLUMN:
        return name * (name in names)
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return names[int(name) - 1]
    for other in names:
        if key_of(name) in (key_of(other), key_of(batch.origins.get(other, other))):
            return other
    raise NoTweets(f'has no column "{name}" for {role.upper()}_COLUMN. Its columns are {_listed(batch)}')


def _check_holds_tweets(roles: Mapping[str, str], batch: Batch, text_is_chosen: bool) -> None:
    has_position = bool(roles.keys() & POSITION_ROLES)
    facts = len(roles.keys() & {"id", "text", "time", "day", "user"}) + has_position
    is_named = "text" in roles and (text_is_chosen or is_known_name(roles["text"], "text"))
    if is_named or (facts > 1 and ("text" in roles or has_position)):
        return
    has_only_ids = len(batch.columns) == 1 and all(map(str.isdigit, *batch.columns.values()))
    if has_only_ids or ("id" in roles and "user" not in roles and len(batch.columns) < 5):
        raise NoTweets(
            "holds only tweet ids, with no text or position. Fetch the tweets themselves first "
            '("hydrate" the ids), or name the columns with TEXT_COLUMN, LON_COLUMN and LAT_COLUMN'
        )
    raise NoTweets(
        f"has no columns that look like tweets. Its columns are {_listed(batch)}. If it does hold tweets, "
        "name them with TEXT_COLUMN, LON_COLUMN and LAT_COLUMN"
    )


def _listed(batch: Batch) -> str:
    names = [name[:40] for name in batch.columns]
    return ", ".join(names[:_MOST_NAMES_SHOWN]) + ", ..." * (len(names) > _MOST_NAMES_SHOWN)
