"""Which column plays which role, by its name and its values."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import filterfalse, islice

from ..values.cells import MISSING, to_box, to_number, to_numbers, to_pair, wordiness
from ..values.times import has_clock, is_written_time
from .names import NAMES, is_about_tweet, is_unnamed, key_of, named_for

_HANDLE = re.compile(r"@?(?=.*[^\W\d])[\w.-]{2,64}").fullmatch
_CLOCK = re.compile(
    r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)? ?(?-i:[A-Z]{1,5}|[-+][\d:]+)?", re.IGNORECASE
).fullmatch
_LONG_ID = re.compile(r"x?\d{15,20}|\d([.,]\d+)?[eE]\+?1[5-9]").fullmatch
TRUE = frozenset({"true", "t", "1", "1.0", "yes", "y", "wahr", "vrai", "waar", "verdadero"})
_FALSE = frozenset({"false", "f", "0", "0.0", "no", "n", "falsch", "faux", "onwaar", "falso"})
POSITION_ROLES = ("lon", "lat", "place_lon", "place_lat", "point", "box")
_SAMPLE_VALUES = 200


def detect_columns(sample: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The column for each role of `NAMES` that is present, from names and from some values of each column."""
    values = {name: _first_values(cells) for name, cells in sample.items()}
    roles: dict[str, str] = {}
    for role in NAMES:
        if named := [name for name in named_for(role, list(values)) if _suits(role, sample[name])]:
            roles[role] = min(named, key=lambda name: _drawback(role, values[name]))
    _Guesses(values, roles).fill_in()
    for pair in (("lon", "lat"), ("place_lon", "place_lat")):
        if not roles.keys() >= set(pair):
            roles = {role: name for role, name in roles.items() if role not in pair}
    if "clock" in roles and ("time" not in roles or any(map(has_clock, values[roles["time"]]))):
        del roles["clock"]
    if "precision" not in roles:
        roles.pop("uncertainty", None)
    if "text" in roles and roles["text"] == roles.get("long_text") and not all(sample[roles["text"]]):
        roles["text"] = next((name for name in values if key_of(name) == "text"), roles["text"])
    return roles


def is_time(cell: str) -> bool:
    """A written time, or an epoch number from the years of Twitter."""
    number = to_number(cell)
    return any(1.14e9 < number / 1000**power < 2.2e9 for power in (0, 1)) or is_written_time(cell)


def is_pair(cell: str) -> bool:
    small, large = sorted(map(abs, to_pair(cell)))
    return small <= 90 and large <= 180


def is_box(cell: str) -> bool:
    return not math.isnan(to_box(cell)[0]) and not is_pair(cell)


def is_number(cell: str) -> bool:
    return not math.isnan(to_number(cell))


_FITS: dict[str, Callable[[str], object]] = {
    "time": lambda cell: is_number(cell) or is_written_time(cell),
    "clock": _CLOCK,
    "offset": re.compile(r"[-+](0\d|1[0-4]):?[0134][05]").fullmatch,
    **dict.fromkeys(("lon", "lat", "place_lon", "place_lat", "uncertainty"), is_number),
    # API v2 has a `geo` without a point for each tweet with a place.
    "point": lambda cell: is_pair(cell) or "place_id" in cell,
    "box": is_box,
    "precision": {"exact", "place", "none"}.__contains__,
    "is_retweet": lambda cell: cell.lower() in TRUE or cell.lower() in _FALSE,
    "mentions": lambda cell: not is_number(cell) or len(cell) > 4,
    "links": lambda cell: "http" in cell or cell.startswith("{"),
}


def _first_values(cells: Iterable[str]) -> list[str]:
    return list(islice(filterfalse(MISSING.__contains__, cells), _SAMPLE_VALUES))


def _suits(role: str, cells: Sequence[str]) -> bool:
    """Most tweets have no position, so a word such as "absent" counts once however often it stands."""
    values = _first_values(dict.fromkeys(cells) if role in POSITION_ROLES else cells)
    share = _share(values, _FITS.get(role))
    if role in ("point", "box") and share:
        # One column may hold a point for some tweets and a box for the others.
        share += _share(values, _FITS["box" if role == "point" else "point"])
    return share >= 0.5


def _drawback(role: str, cells: list[str]) -> int:
    """What outweighs a better name."""
    if not cells:
        return 3
    if role == "time":
        return 2 if _share(cells, is_time) < 0.5 else int(not any(map(has_clock, cells)))
    if role == "text":
        return 2 * (_share(cells, is_number) > 0.9) or int(wordiness(cells) <= 1)
    if role == "user":
        return int(wordiness(cells) > 1.2)
    return int(role == "id" and _share(cells, re.compile(r"[\d.,]+[eE]\+?\d+").fullmatch) > 0.5)


def _share(cells: list[str], test: Callable[[str], object] | None) -> float:
    return sum(map(bool, map(test, cells))) / len(cells) if cells and test else 1


class _Guesses:
    """Gives the roles that no name settled to columns whose values leave little doubt."""

    def __init__(self, values: dict[str, list[str]], roles: dict[str, str]) -> None:
        self._values, self._roles = values, roles

    def fill_in(self) -> None:
        values, roles = self._values, self._roles
        if "id" not in roles and (found := self._free(_LONG_ID)):
            roles["id"] = max(found, key=self._variety)
        if _drawback("time", values.get(roles.get("time", ""), [])) > 1 and (found := self._free(is_time)):
            roles["time"] = min(found, key=lambda name: not is_written_time(values[name][0]))
        numbered = filter(is_unnamed, self._free(str.isdigit))
        self._take_first("id", [name for name in numbered if self._variety(name) > 0.98])
        self._take_first("clock", self._free(_CLOCK))
        if not {"lon", "lat"} <= roles.keys() and not values.get(roles.get("point", "")):
            self._position()
        if not values.get(roles.get("text", "")):
            self._text()
        if "user" not in roles:
            self._user()

    def _position(self) -> None:
        degrees = self._free(lambda cell: abs(to_number(cell)) <= 180 and re.search(r"[.,]\d{3}|^0$", cell))
        # Under a name of their own, such numbers are far more often scores.
        degrees = [
            name for name in filter(is_unnamed, degrees) if max(abs(to_numbers(self._values[name]))) > 1
        ]
        if found := self._free(lambda cell: is_pair(cell) and re.search(r"[.,]\d\d", cell)):
            self._roles["point"] = found[0]
        elif len(degrees) == 2:
            self._roles["lat"], self._roles["lon"] = degrees

    def _text(self) -> None:
        values = self._values
        prose = self._free(lambda cell: not is_written_time(cell) and not is_pair(cell))
        best = max(prose, key=lambda name: wordiness(values[name]), default=None)
        if best is not None and wordiness(values[best]) >= (1.5 if is_unnamed(best) else 3):
            self._roles["text"] = best
        self._take_first("text", [name for name in values if key_of(name) in ("hashtags", "hashtag", "tags")])

    def _user(self) -> None:
        distinct = {name: len(set(cells)) for name, cells in self._values.items()}
        handles = [
            name
            for name in self._free(_HANDLE, "user")
            if distinct[name] > 2
            and self._variety(name) > (0.05 if is_unnamed(name) else 0.3)
            and key_of(name) != "name"
            and not key_of(name).endswith("id")
        ]
        self._take_first("user", sorted(handles, key=lambda name: -distinct[name]))
        self._take_first(
            "user", [name for name in distinct if key_of(name) == "name" and "text" in self._roles]
        )
        self._take_first("user", list(filter(is_unnamed, self._free(re.compile(r"\d{5,}").fullmatch))))

    def _take_first(self, role: str, names: list[str]) -> None:
        if names:
            self._roles.setdefault(role, names[0])

    def _free(self, test: Callable[[str], object], role: str = "") -> list[str]:
        """The columns without a role in which most values pass the test."""
        return [
            name
            for name, cells in self._values.items()
            if cells
            and name not in self._roles.values()
            and is_about_tweet(name, role)
            and _share(cells[:50], test) >= 0.8
        ]

    def _variety(self, name: str) -> float:
        return len(set(self._values[name])) / len(self._values[name])
