"""Where the parts of a written time stand, worked out once for all times of the same shape."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

LONGEST_TIME = 80

# English, Dutch, German, French, Spanish, Portuguese, Italian and Russian, without accents.
_MONTH_NAMES = (
    "january januari januar janvier enero janeiro gennaio января",
    "february februari februar fevrier febrero fevereiro febbraio февраля",
    "march maart mrt marz mrz mars marzo marco марта",
    "april avril abril aprile апреля",
    "may mei mai mayo maio maggio мая",
    "june juni juin junio junho giugno июня",
    "july juli juillet julio julho luglio июля",
    "august augustus aout agosto августа",
    "september septembre septiembre setembro settembre сентября",
    "october oktober octobre octubre outubro ottobre октября",
    "november novembre noviembre novembro ноября",
    "december dezember decembre diciembre dezembro dicembre декабря",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_FILLER = re.compile(
    r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|t|at|a|as|las|om|st|nd|rd|th|de|of|um|uhr|"
    "h|hrs|г|в|[年月日년월일]"
)
_HALVES = {"上午": "a", "午前": "a", "오전": "a", "下午": "p", "午後": "p", "오후": "p"}
# With a dot or nothing between its parts, a clock is one only after a date.
_CLOCK = re.compile(
    rf"(?:(?P<half_before>{'|'.join(_HALVES)}) ?)?(?<!0)(?P<hour>00?)"
    r"(?::|[h時时点시] ?|(?<=T00)(?=00)"
    r"|(?:(?<=0[ T]00)|(?<=0[ T]0))\.(?=00(?:\.00)?(?![.0]))|(?= ?[ap]\.? ?m\b))"
    r"(?P<minute>00?)?(?:(?:[:.]|[分분] ?)?(?P<second>00?)(?:[.,](?P<fraction>0{1,9})0*)?)?"
    r"[分秒분초]?(?![0:])"
    r"(?:\s*(?P<half>[ap])\.? ?m\b\.?)?"
    r"(?:\s*(?:UTC|GMT)?(?P<sign>[-+])(?P<offset_hours>00?):?(?P<offset_minutes>00)?(?![-/.0]))?",
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Za-z]+(?:/[A-Za-z_-]+)+|[^\W\d_]+")
_ZONE = re.compile(r"Z|[A-Z]{2,5}|.+/.+|(?i:z|utc|gmt)")
_CLOCK_PARTS = ("hour", "minute", "second", "fraction", "offset_hours", "offset_minutes")


@dataclass(frozen=True)
class Layout:
    """`spans` locates each part that is written in digits. `either_order`: the day need not be first."""

    spans: dict[str, tuple[int, int]]
    month: int = 0
    half: str = ""
    offset_sign: int = 0
    zone: str = ""
    either_order: bool = False


@lru_cache(maxsize=4096)
def layout_of(shape: str) -> Layout | None:
    """`shape` is a time with every digit replaced by 0. None if it is not a date."""
    if len(shape) > LONGEST_TIME:
        return None
    clock = _CLOCK.search(shape)
    start, end = clock.span() if clock else (len(shape), len(shape))
    date = shape[:start] + " " * (end - start) + shape[end:]
    month = 0
    before: list[str] = []
    after: list[str] = []
    for word in _WORD.finditer(date):
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word[0])).casefold()
        if plain in _MONTHS:
            month = _MONTHS[plain]
        elif not _FILLER.fullmatch(unicodedata.normalize("NFC", plain)):
            (after if word.start() >= end else before).append(word[0])
            # An unknown word may be a weekday in front or in brackets. Elsewhere it could change the time.
            if date.find("0") < word.start() < end and date[word.start() - 1] != "(":
                return None
    # Windows spells a zone out, in the user's language.
    zone = next(filter(_ZONE.fullmatch, after), shape[end:].strip() if after else "")
    spans, either_order = _date_spans([run.span() for run in re.finditer("0+", date)], month)
    # One unknown word may be a weekday, but USER_79321756 is no date.
    if not spans or len(before) > ("00000000" not in date) or ":" in date[:start]:
        return None
    if clock is None:
        return Layout(spans, month, either_order=either_order)
    spans.update({part: clock.span(part) for part in _CLOCK_PARTS if clock[part]})
    sign = {"+": 1, "-": -1, None: 0}[clock["sign"]]
    half = _HALVES.get(clock["half_before"]) or (clock["half"] or "").lower()
    return Layout(spans, month, half, sign, zone, either_order)


def _date_spans(runs: list[tuple[int, int]], month: int) -> tuple[dict[str, tuple[int, int]], bool]:
    widths = "".join(str(min(end - start, 9)) for start, end in runs)
    if widths == "8" and not month:
        at = runs[0][0]
        return {"year": (at, at + 4), "month": (at + 4, at + 6), "day": (at + 6, at + 8)}, False
    orders = (
        {"[12][24]": "day year", "4[12]": "year day"}
        if month
        else {"4[12][12]": "year month day", "[12][12][24]": "day month year"}
    )
    for pattern, order in orders.items():
        if re.fullmatch(pattern, widths):
            return dict(zip(order.split(), runs, strict=True)), order == "day month year" or widths == "22"
    return {}, False
