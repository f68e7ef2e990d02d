"""Which column plays which role, judged by its name and its values."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse, islice

from ..values.cells import FALSE, MISSING, TRUE, is_box, is_number, is_pair, to_number, to_pair, wordiness
from ..values.content import ROUNDED_ID
from ..values.positions import NEGATIVE_HEMISPHERES, precision_of
from ..values.times import has_clock, is_day_number, is_time, is_written_time, keep_step
from ..values.zones import find_zone
from .names import NAMES, is_about_tweet, is_unnamed, key_of, named_for

Test = Callable[[str], object]

POSITION_ROLES = ("lon", "lat", "place_lon", "place_lat", "point", "box")
# A role counts only beside another.
_NEEDS = {
    "lon": "lat", "lat": "lon", "place_lon": "place_lat", "place_lat": "place_lon",
    "minute": "clock", "second": "minute", "half": "clock",
}  # fmt: skip
_DATE_PARTS = {"year", "month", "day"}
_SAMPLE_VALUES = 200
# With fewer rows than this, it says little that no value repeats.
_TELLING_ROWS = 20
_is_handle = re.compile(r"@?(?=.*[^\W\d])[\w.:@-]{2,64}").fullmatch
_is_code = re.compile(r"\d+|[0-9a-f-]{12,}|.{0,64}(\d[a-z]+){3}.*", re.IGNORECASE).fullmatch
_is_clock = re.compile(
    r"\d\d?([:h]\d\d(:\d\d(\.\d+)?)?|\.\d\d\.\d\d) ?([apAP][mM])? ?([A-Z]{1,5}|[-+][\d:]+)?"
).fullmatch
_HEMISPHERES = {
    "lat": re.compile("(?i)[ns][ew]?|north|south").fullmatch,
    "lon": re.compile("(?i)[ns]?[ew]|east|west").fullmatch,
}
_names_hemisphere = re.compile(
    "(lat|lon|lng).*(ref|dir|hem|sign|ns$|ew$)|hemis|^(ns|ew|northsouth|eastwest)$"
).search
_is_long_id = re.compile(r"x?\d{15,20}|\d([.,]\d+)?[eE]\+?1[5-9]").fullmatch
_is_permalink = re.compile(r"https?://\S+/status(es)?/\d+/?").fullmatch


def _is_flag(cell: str) -> bool:
    return cell.lower() in TRUE or cell.lower() in FALSE


def _is_identifier(cell: str) -> bool:
    return bool(_is_handle(cell) or cell.isdigit() or key_of(cell[:64]).isalpha()) and not is_written_time(
        cell
    )


_FITS: dict[str, Test] = {
    "text": lambda cell: not is_number(cell),
    "user": lambda cell: not is_written_time(cell) and cell.lower() not in ("true", "false"),
    "time": lambda cell: is_number(cell) or is_written_time(cell),
    "clock": lambda cell: _is_clock(cell) or (re.search(r"\d", cell) and not is_time(cell)),
    "year": re.compile(r"(19|20)\d\d(\.0)?").fullmatch,
    "day": re.compile(r"[0-3]?\d(\.0)?").fullmatch,
    "half": re.compile(r"(?i)[ap]\.?m\.?").fullmatch,
    "offset": re.compile(r"[-+](0\d|1[0-4]):?[0134][05]").fullmatch,
    "zone": lambda cell: any(map(str.isalpha, cell)),
    **dict.fromkeys(("lon", "lat", "place_lon", "place_lat", "uncertainty", "minute", "second"), is_number),
    # API v2 has a `geo` without a point for each tweet with a place.
    "point": lambda cell: not math.isnan(to_pair(cell)[0]) or "place_id" in cell,
    "box": is_box,
    "precision": precision_of,
    **dict.fromkeys(("is_retweet", "is_coarse"), _is_flag),
    "mentions": lambda cell: not is_number(cell) or len(cell) > 4,
    "links": lambda cell: "http" in cell or cell.startswith("{"),
}


def detect_columns(sample: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The column for each role of `NAMES` that is present, from names and from some values of each column."""
    return Detection(sample).roles


class _Column:
    """`values` are the first that are not missing."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells

    @cached_property
    def values(self) -> list[str]:
        return _first_values(self.cells)

    @cached_property
    def filled(self) -> int:
        return len(self.cells) - sum(map(MISSING.__contains__, self.cells))

    @cached_property
    def distinct(self) -> int:
        return len(set(self.cells) - MISSING)

    @cached_property
    def prose(self) -> float:
        """Words in a row, less for a column that is mostly empty or says the same again and again."""
        return wordiness(self.values) * math.sqrt(self.distinct / max(len(self.cells), 1))

    def may_be_authors(self, allows_spaces: bool) -> bool:
        """Whether most rows have a value, of one word, and there are more of them than of a category."""
        is_varied = self.distinct >= max(3, math.sqrt(self.filled) / 2)
        return (
            is_varied
            and 2 * self.filled > len(self.cells)
            and (allows_spaces or wordiness(self.values) < 1.2)
        )

    def mostly(self, test: Test) -> bool:
        return bool(self.values) and _share(self.values[:50], test) >= 0.8


class Detection:
    """`roles` gives each role's column, `guessed` the roles that no name settled, and `doubts` what to ask.

    `known` roles are taken as they are, and "" there stands for no column.
    """

    def __init__(
        self,
        sample: Mapping[str, Sequence[str]],
        known: Mapping[str, str] | None = None,
        may_guess: bool = True,
    ) -> None:
        self._columns = {name: _Column(cells) for name, cells in sample.items()}
        self._known = known or {}
        self.roles, self.guessed, self.doubts = dict(self._known), set[str](), list[str]()
        for role in filterfalse(self._known.__contains__, NAMES):
            self._by_name(role)
        self._guess_position()
        self._guess_hemispheres()
        if may_guess:
            self._guess_zone()
            self._guess_time()
            self._guess_text()
            self._guess_id()
            self._guess_author()
            self._check_time_against_author()
        self._drop_incomplete()
        if may_guess:
            self._doubt_unused_time()

    def _by_name(self, role: str) -> None:
        named = [name for name in named_for(role, list(self._columns)) if self._suits(role, name)]
        if len(named) > 1:
            named.sort(key=lambda name: self._drawback(role, name))
        if not named:
            return
        best = self.roles[role] = named[0]
        if role in ("user", "text", "time"):
            self._doubt_rivals(role, [name for name in named[1:] if self._are_rivals(role, best, name)])

    def _suits(self, role: str, name: str) -> bool:
        column = self._columns[name]
        if role == "id":
            return column.filled < _TELLING_ROWS or self._tells_rows_apart(name)
        # Most tweets have no position, so a word such as "absent" counts once however often it stands.
        values = _first_values(dict.fromkeys(column.cells)) if role in POSITION_ROLES else column.values
        share = _share(values, _FITS.get(role))
        if role in ("point", "box") and share:
            # One column may hold a point for some tweets and a box for the others.
            share += _share(values, _FITS["box" if role == "point" else "point"])
        return share >= (0.1 if role == "text" else 0.5)

    def _drawback(self, role: str, name: str) -> int:
        """What outweighs a better name."""
        column = self._columns[name]
        if not column.values:
            return 4
        if role not in ("text", "time", "user", "id"):
            return 0
        if 2 * column.filled < len(column.cells):
            return 3
        is_constant = column.distinct == 1 < column.filled
        if role == "time":
            has_dates = _share(column.values, lambda cell: is_time(cell) or is_day_number(cell)) >= 0.5
            return int(not any(map(has_clock, column.values))) if has_dates else 2
        if role == "text":
            return int(wordiness(column.values) <= 1)
        if role == "user":
            never_repeats = column.distinct == column.filled >= _TELLING_ROWS
            return int(wordiness(column.values) > 1.2 or is_constant or never_repeats)
        return int(_share(column.values, ROUNDED_ID) > 0.5 or not self._tells_rows_apart(name))

    def _are_rivals(self, role: str, best: str, other: str) -> bool:
        """Whether two columns fit alike, and are more than two spellings of one thing."""
        first, second = self._columns[best], self._columns[other]
        if not second.values or self._drawback(role, best) != self._drawback(role, other):
            return False
        if role == "user":
            return len(set(zip(first.cells, second.cells, strict=True))) > 1.1 * first.distinct
        pairs = list(islice(filter(MISSING.isdisjoint, zip(first.cells, second.cells, strict=True)), 50))
        if role == "time":
            return not (pairs and keep_step(pairs))
        return 2 * sum(key_of(a[:20]) in key_of(b) or key_of(b[:20]) in key_of(a) for a, b in pairs) < len(
            pairs
        )

    def _tells_rows_apart(self, name: str) -> bool:
        """An id may repeat with its row, or be rounded, but a thread's or an author's stands for several."""
        column = self._columns[name]
        facts = [self._columns[other].cells for role in ("text", "user") if (other := self.roles.get(role))]
        if column.distinct == column.filled or column.mostly(
            lambda cell: ROUNDED_ID(cell) or cell[15:] in ("000", "0000")
        ):
            return True
        rows = {row for row in zip(column.cells, *facts, strict=True) if row[0] not in MISSING}
        return column.distinct >= (0.9 * len(rows) if facts else 0.5 * column.filled)

    def _guess_position(self) -> None:
        if {"lon", "lat"} <= self.roles.keys() or self._is_filled("point"):
            return
        degrees = self._free(lambda cell: abs(to_number(cell)) <= 180 and re.search(r"[.,]\d{3}|^0$", cell))
        # Numbers up to 1 are scores, and others under a name of their own may be.
        degrees = [
            name for name in degrees if any(abs(to_number(cell)) > 1 for cell in self._columns[name].values)
        ]
        if pairs := self._free(lambda cell: is_pair(cell) and re.search(r"[.,]\d\d", cell)):
            self._guess("point", pairs)
        elif len(unnamed := list(filter(is_unnamed, degrees))) == 2:
            self._guess("lat", unnamed[:1])
            self._guess("lon", unnamed[1:])
        elif len(degrees) == 2 and not self.roles.keys() & POSITION_ROLES:
            self.doubts.append(
                f'"{degrees[0]}" and "{degrees[1]}" may be coordinates. If so, set LON_COLUMN and LAT_COLUMN.'
            )

    def _guess_hemispheres(self) -> None:
        """S may also be a size or a "sí", so the letters need a telling name, or to flank both axes."""
        names, beside = list(self._columns), {}
        for axis, test in _HEMISPHERES.items():
            if number := self.roles.get(axis) or self.roles.get(f"place_{axis}"):
                letters = [name for name in names if self._columns[name].mostly(test)]
                self._guess(f"{axis}_sign", [name for name in letters if _names_hemisphere(key_of(name))][:1])
                steps = {abs(names.index(name) - names.index(number)): name for name in letters}
                if steps and min(steps) <= 2:
                    beside[f"{axis}_sign"] = steps[min(steps)]
        for role, name in beside.items():
            is_negative = any(
                cell.lower() in NEGATIVE_HEMISPHERES[role] for cell in self._columns[name].values
            )
            if len(set(beside.values())) == 2:
                self.roles.setdefault(role, name)
                self.guessed.add(role)
            elif role not in self.roles and is_negative:
                self.doubts.append(f'"{name}" may give the hemisphere. If so, rename it to "hemisphere".')

    def _guess_zone(self) -> None:
        if not self._is_filled("zone"):
            holds_zones = (
                name
                for name, column in self._columns.items()
                if column.mostly(lambda cell: "/" in cell and find_zone(cell))
            )
            self._guess("zone", list(islice(holds_zones, 1)))

    def _guess_time(self) -> None:
        if not self._is_filled("time") or self._drawback("time", self.roles["time"]) == 2:
            times = self._free(is_time) or self._free(lambda cell: is_day_number(cell) and "." in cell)
            written = [name for name in times if self._columns[name].mostly(is_written_time)]
            # 19.01.10 is a date only where no other column is.
            dates = (
                [name for name in written if not self._columns[name].mostly(_is_clock)] or written or times
            )
            if all(map(self._is_filled, _DATE_PARTS)) and "time" not in self._known:
                self.roles.pop("time", None)
            else:
                self._guess("time", sorted(dates, key=lambda name: -self._columns[name].distinct))
        if "clock" not in self.roles:
            self._guess("clock", self._free(_is_clock)[:1])

    def _guess_text(self) -> None:
        if self._is_filled("text"):
            return
        prose = [
            name
            for name in self._free(lambda cell: not is_written_time(cell) and not is_pair(cell))
            if wordiness(self._columns[name].values) >= (1.5 if is_unnamed(name) else 3)
        ]
        prose.sort(key=lambda name: -self._columns[name].prose)
        alike = [name for name in prose if self._columns[name].prose > 0.3 * self._columns[prose[0]].prose]
        tags = [name for name in self._columns if key_of(name) in ("hashtags", "hashtag", "tags")]
        self._guess("text", alike or tags[:1])

    def _guess_id(self) -> None:
        if "id" in self.roles:
            return
        columns = self._columns
        links = [
            name
            for name in columns
            if is_about_tweet(re.sub("(?i)url|link", "", name)) and columns[name].mostly(_is_permalink)
        ]
        numbers = [
            name
            for name in filter(is_unnamed, self._free(str.isdigit))
            if columns[name].distinct > 0.98 * columns[name].filled
        ]
        numbers.sort(key=lambda name: -len(columns[name].values[0]))
        self._guess("id", list(filter(self._tells_rows_apart, self._free(_is_long_id) + links + numbers))[:1])

    def _guess_author(self) -> None:
        """An author is an identifier that repeats. Names go before codes; named numbers are counts."""
        if "user" in self._known:
            return
        found = {name: self._columns[name] for name in self._free(_is_identifier, "user")}
        found = {
            name: column for name, column in found.items() if column.may_be_authors(key_of(name) == "name")
        }
        repeating = [name for name, column in found.items() if column.distinct < column.filled]
        names = sorted(
            (name for name in found if not found[name].mostly(_is_code)),
            key=lambda name: -found[name].distinct,
        )
        codes = [name for name in repeating if is_unnamed(name) or not found[name].mostly(str.isdigit)]
        likely = [name for name in names if name in repeating] or codes
        if named := self._columns.get(self.roles.get("user", "")):
            if named.distinct == named.filled >= _TELLING_ROWS:
                self._doubt_rivals(
                    "user", [name for name in likely if found[name].distinct > named.filled / 5]
                )
            return
        self._guess("user", likely or [name for name in names if found[name].filled < _TELLING_ROWS])
        if taken := self.roles.get("user"):
            if len(likely) < 2 and not is_unnamed(taken) and key_of(taken) != "name":
                self.doubts.append(
                    f'"{taken}" is taken as the author by its values alone. If it is not, set USER_COLUMN.'
                )
            return
        ids = [name for name in repeating if key_of(name).endswith("id") or len(found[name].values[0]) > 4]
        for name in (ids + names)[:1]:
            self.doubts.append(f'No author was taken, but "{name}" may be one. If so, set USER_COLUMN.')

    def _check_time_against_author(self) -> None:
        """A time that never changes for an author is the date of the account."""
        if "time" in self._known or not (self._is_filled("time") and self._is_filled("user")):
            return
        authors, taken = self._columns[self.roles["user"]], self.roles["time"]
        texts = (
            self._columns[self.roles["text"]].cells if self.roles.get("text") else range(len(authors.cells))
        )
        repeats = len(set(zip(authors.cells, texts, strict=True))) - authors.distinct

        def follows_author(name: str) -> bool:
            column = self._columns[name]
            pairs = len(set(zip(authors.cells, column.cells, strict=True)))
            return repeats >= 3 and pairs <= authors.distinct and column.distinct > max(1, 0.8 * pairs)

        if follows_author(taken) and any(map(has_clock, self._columns[taken].values)):
            if others := list(filterfalse(follows_author, self._free(is_time))):
                self._guess("time", others)
            else:
                self.doubts.append(
                    f'"{taken}" is taken as the time, but it never changes for an author, like the date of '
                    "an account. If so, set TIME_COLUMN."
                )

    def _doubt_unused_time(self) -> None:
        """Names the column that may hold a time, or a time of day, that the rows are left without."""
        has_date = bool(self.roles.keys() & {"time", "day"})
        if "time" in self._known or "clock" in self.roles or self._has_clock():
            return
        unused = [name for name in self._columns if name not in self.roles.values()]
        likely = named_for("clock" if has_date else "time", unused)
        likely += [name for name in unused if not has_date and self._columns[name].mostly(is_written_time)]
        for name in [name for name in likely if self._columns[name].values][:1]:
            self.doubts.append(
                f'"{name}" is not used as the {"time of day" if has_date else "time"}, with values such as '
                f'"{self._columns[name].values[0][:40]}". If it should be, set TIME_COLUMN to a column '
                "with values like 2024-05-18 19:01."
            )

    def _has_clock(self) -> bool:
        return "time" in self.roles and any(map(has_clock, self._columns[self.roles["time"]].values))

    def _drop_incomplete(self) -> None:
        roles = self.roles = {role: name for role, name in self.roles.items() if name}
        if "time" in {*roles, *self._known} or not roles.keys() >= _DATE_PARTS:
            for part in _DATE_PARTS:
                roles.pop(part, None)
        if self._has_clock() or not roles.keys() & {"time", "day"}:
            roles.pop("clock", None)
        for role, other in _NEEDS.items():
            if other not in roles:
                roles.pop(role, None)
        if roles.get("text", "") == roles.get("long_text") and not all(self._columns[roles["text"]].cells):
            roles["text"] = next((name for name in self._columns if key_of(name) == "text"), roles["text"])
        # Beside facts about the author, a bare location is that of the profile.
        if "profile" not in roles and any("follow" in key_of(name) for name in self._columns):
            for name in self._columns:
                if key_of(name) == "location" and name != roles.get("point"):
                    roles["profile"] = name

    def _guess(self, role: str, names: list[str]) -> None:
        """The first of columns that fit alike gets the role."""
        if names and role not in self._known:
            self.doubts = [doubt for doubt in self.doubts if f"{role.upper()}_COLUMN" not in doubt]
            self.roles[role] = names[0]
            self.guessed.add(role)
            self._doubt_rivals(role, names[1:])

    def _doubt_rivals(self, role: str, rivals: list[str]) -> None:
        if rivals:
            self.doubts.append(
                f'"{self.roles[role]}" is taken as the {"author" if role == "user" else role}, but '
                f'"{rivals[0]}" fits as well. To change that, set {role.upper()}_COLUMN.'
            )

    def _is_filled(self, role: str) -> bool:
        return bool(self.roles.get(role) and self._columns[self.roles[role]].values)

    def _free(self, test: Test, role: str = "") -> list[str]:
        """The columns without a role in which most values pass the test."""
        return [
            name
            for name, column in self._columns.items()
            if name not in self.roles.values() and is_about_tweet(name, role) and column.mostly(test)
        ]


def _first_values(cells: Iterable[str]) -> list[str]:
    return list(islice(filterfalse(MISSING.__contains__, cells), _SAMPLE_VALUES))


def _share(cells: list[str], test: Test | None) -> float:
    return sum(map(bool, map(test, cells))) / len(cells) if cells and test else 1
