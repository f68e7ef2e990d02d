"""The roles of one table's columns, as detected and as the user chose, and whether it holds tweets."""

from __future__ import annotations

from collections.abc import Mapping

from ...errors import TweetAtlasError
from ..records.batches import Batch
from ..settings import NO_COLUMN
from ..values.cells import MISSING
from .names import is_known_name, key_of
from .roles import POSITION_ROLES, detect_columns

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
    """Later rows may bring new keys, or a first exact point, so those are looked for again."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._chosen = chosen
        self._roles: dict[str, str] = {}
        self._settled: dict[str, str] = {}
        self._width = 0

    def of(self, batch: Batch) -> dict[str, str]:
        if len(batch.columns) != self._width or not self._settled.keys() & {"lon", "point"}:
            self._width = len(batch.columns)
            self._roles = self._with_choices({**detect_columns(batch.columns), **self._settled}, batch)
            _check_holds_tweets(self._roles, batch, "text" in self._chosen)
            self._settled = {
                role: name
                for role, name in self._roles.items()
                if not MISSING.issuperset(batch.columns[name])
            }
        return self._roles

    def _with_choices(self, roles: dict[str, str], batch: Batch) -> dict[str, str]:
        chosen = {role: _find(name, role, batch) for role, name in self._chosen.items() if name != NO_COLUMN}
        aside = {other for role in chosen for other in _SET_ASIDE.get(role, ())} | set(self._chosen)
        roles = {
            role: name for role, name in roles.items() if role not in aside and name not in chosen.values()
        }
        roles.update(chosen)
        if "time" not in roles:
            roles.pop("clock", None)
        if not {"place_lon", "place_lat"} <= roles.keys():
            roles.pop("place_lon", None)
        if ("lon" in roles) != ("lat" in roles):
            if chosen.keys() & {"lon", "lat"}:
                raise NoTweets("needs both LON_COLUMN and LAT_COLUMN, or POINT_COLUMN for a column of pairs")
            roles.pop("lon" if "lon" in roles else "lat")
        return roles


def _find(name: str, role: str, batch: Batch) -> str:
    names = list(batch.columns)
    if name in names:
        return name
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return names[int(name) - 1]
    for other in names:
        if key_of(other) == key_of(name):
            return other
    raise NoTweets(f'has no column "{name}" for {role.upper()}_COLUMN. Its columns are {_listed(batch)}')


def _check_holds_tweets(roles: Mapping[str, str], batch: Batch, text_is_chosen: bool) -> None:
    has_position = bool(roles.keys() & POSITION_ROLES)
    facts = len(roles.keys() & {"id", "text", "time", "user"}) + has_position
    is_named = "text" in roles and (text_is_chosen or is_known_name(roles["text"], "text"))
    if is_named or (facts > 1 and ("text" in roles or has_position)):
        return
    if ("id" in roles and "user" not in roles) or (
        len(batch.columns) == 1 and all(map(str.isdigit, *batch.columns.values()))
    ):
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
