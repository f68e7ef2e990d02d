"""The one table of column names, and which column plays which role."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse, islice

from .cells import MISSING, to_box, to_number, to_numbers, to_pair
from .times import has_clock, is_written_time

# Best first. Names are compared without case, accents, spaces and punctuation.
NAMES = {
    "id": """tweet_id id_str status_id tweet_id_str id_tweet twitter_id post_id message_id rest_id id tid""",
    "time": """created_at tweet_created_at timestamp_utc created_at_utc time_utc date_utc datetime_utc
        tweet_created tweet_time tweet_timestamp tweet_datetime datetime timestamp timestamp_ms
        unix_timestamp time tweet_date date created posted_time posted_at posted published_at published
        publish_date date_created created_time creation_date utc epoch ts when local_time fecha fecha_hora
        datum zeit zeitpunkt zeitstempel tijd tijdstip data_hora data horodatage 日時 时间 t""",
    "clock": "time tweet_time time_utc clock hour hora heure uhrzeit zeit tijd ora",
    "text": """full_text tweet_full_text text tweet_text raw_content content
        tweet_content tweet original_tweet tweets message body status_text text_content post_text texto
        texte tekst testo mensaje bericht nachricht inhalt contenido 本文 内容 msg txt post status caption""",
    "long_text": "extended_tweet.full_text note_tweet.text full_text extended_text extended_tweet",
    "user": """screen_name user_screen_name author.username author_screen_name user.username from_user
        actor.preferred_username username user_handle author_handle handle twitter_handle user author
        account usuario utilisateur auteur autor autore gebruiker benutzer nutzer utente ユーザー 用户
        user_id_str from_user_id_str user_id author_id account_id id_user uid
        author_name posted_by poster sender tweeter nickname login""",
    "lon": """longitude lon lng long tweet_longitude tweet_lon geo_longitude geo_lon geo_lng longitud
        lengtegraad laengengrad langengrad lange longitudine 経度 经度 x point_x x_coord coord_x""",
    "lat": """latitude lat tweet_latitude tweet_lat geo_latitude geo_lat latitud breedtegraad breitengrad
        breite latitudine 緯度 纬度 y point_y y_coord coord_y""",
    "point": """point_lon_lat wkt geo.coordinates.coordinates coords_coords coordinates.coordinates
        geo_coords geo_coordinates geometry.coordinates coordinates coords lon_lat lng_lat long_lat lat_lon
        lat_lng lat_long tweet_coord geo geometry geom the_geom point position geolocation gps coordinate
        coordenadas coordonnees koordinaten location place""",
    "box": """place_box bbox_coords geo.geo.bbox place.bounding_box.coordinates place_coordinates
        place_bounding_box place_bbox place.geo.bbox geo.bbox location.geo.coordinates
        bounding_box bbox place""",
    "place": "place_full_name geo.full_name place_name place",
    "place_type": "place_type geo.place_type place.place_type",
    "precision": "precision",
    "uncertainty": "uncertainty_m",
    "is_retweet": "is_retweet retweet",
    "retweet_of": """referenced_tweets.retweeted.id retweeted_id retweet_id retweet_status_id
        retweeted_status.id_str retweeted_status.id retweeted_status_id retweeted_tweet""",
    "retweet_text": "retweeted_status.extended_tweet.full_text retweeted_status.full_text retweet_text",
    "mentions": """mentions mentions_screen_name mentioned_names entities.mentions entities.user_mentions
        user_mentions mentioned_users entities_str entities""",
    "reply_to": """reply_to in_reply_to_screen_name reply_to_screen_name in_reply_to_user.username
        in_reply_to_username to_username reply_to_sn in_reply_to_user""",
    "reply_to_id": "in_reply_to_user_id_str in_reply_to_user_id reply_to_user_id to_userid reply_to_uid",
    "links": "links urls_expanded_url expanded_urls entities.urls outlinks urls entities_str entities",
}
_LATITUDE_FIRST = "geo geo_coords geo_coordinates lat_lon lat_lng lat_long tweet_coord place"
_LONGITUDE_FIRST = "coordinates lon_lat lng_lat long_lat geometry geometry.coordinates location.coordinates"
_FIXED_BY_FORMAT = "point_lon_lat wkt geo.coordinates.coordinates coords_coords coordinates.coordinates"

# Results, truth and facts about something else: a column so named gets no role from its values.
_OTHER_MATTER = re.compile(
    "fid|objectid|event|role|region|evidence|label|truth|verdict|local|topic|categor|cluster|keyword|class|"
    "specificity|rank|score|precision|sentiment|lang|source|place|location|city|count|state|address|zone|"
    "descri|bio|profile|url|link|mention|reply|retweet|quote|conversation|remark|note|collect|retriev|"
    "follow|media|type|^tags?$|^end$|^start$"
)
_ABOUT_AUTHOR = re.compile("user|author|account")
_HINTS = {
    "lon": re.compile("longitude|lon$|lng$|^lon(?!g[a-z])"),
    "lat": re.compile("latitude|lat$|^lat(?![a-z])"),
}
_HANDLE = re.compile(r"@?(?=.*[^\W\d])[\w.-]{2,64}").fullmatch
_CLOCK = re.compile(
    r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)? ?(?-i:[A-Z]{1,5}|[-+][\d:]+)?", re.IGNORECASE
).fullmatch
_LONG_ID = re.compile(r"x?\d{15,20}|\d([.,]\d+)?[eE]\+?1[5-9]").fullmatch
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
TRUE = frozenset({"true", "t", "1", "1.0", "yes", "y", "wahr", "vrai", "waar", "verdadero"})
_FALSE = frozenset({"false", "f", "0", "0.0", "no", "n", "falsch", "faux", "onwaar", "falso"})
_SAMPLE_VALUES = 200


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _keys(names: str) -> list[str]:
    return [key_of(name) for name in names.split()]


_KEYS = {role: _keys(names) for role, names in NAMES.items()}
_KNOWN = frozenset(key for keys in _KEYS.values() for key in keys)


def is_known_name(name: str, role: str = "") -> bool:
    return key_of(name) in (_KEYS[role] if role else _KNOWN)


def pair_order(name: str) -> tuple[bool | None, bool]:
    """Whether this name puts the latitude first (None if unknown), and whether a format fixes that."""
    key = key_of(name)
    if key in _keys(_FIXED_BY_FORMAT + " " + _LONGITUDE_FIRST):
        return False, key in _keys(_FIXED_BY_FORMAT)
    return (True if key in _keys(_LATITUDE_FIRST) else None), False


def detect_columns(sample: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The column for each role of `NAMES` that is present, from names and from some values of each column."""
    values = {
        name: list(islice(filterfalse(MISSING.__contains__, cells), _SAMPLE_VALUES))
        for name, cells in sample.items()
    }
    roles: dict[str, str] = {}
    for role in NAMES:
        named = [name for name in _named(role, list(values)) if _share(values[name], _FITS.get(role)) >= 0.5]
        if named:
            roles[role] = min(named, key=lambda name: _drawback(role, values[name]))
    _guess_the_rest(values, roles)
    if ("lon" in roles) != ("lat" in roles):
        roles.pop("lon" if "lon" in roles else "lat")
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


def is_number(cell: str) -> bool:
    return not math.isnan(to_number(cell))


def wordiness(cells: Sequence[str]) -> float:
    """Words in a cell, on average. Two characters of a script without spaces count as one."""
    starts = [cell[:300] for cell in cells if cell[:2] not in ("[{", '{"', "{'", '["', "['", "<a")]
    return sum(len(cell.split()) + len(_UNSPACED.findall(cell)) / 2 for cell in starts) / max(len(cells), 1)


_FITS: dict[str, Callable[[str], object]] = {
    "time": lambda cell: is_number(cell) or is_written_time(cell),
    "clock": _CLOCK,
    "lon": is_number,
    "lat": is_number,
    # API v2 has a `geo` without a point for each tweet with a place.
    "point": lambda cell: is_pair(cell) or "place_id" in cell,
    "box": lambda cell: not math.isnan(to_box(cell)[0]),
    "precision": {"exact", "place", "none"}.__contains__,
    "uncertainty": is_number,
    "is_retweet": lambda cell: cell.lower() in TRUE or cell.lower() in _FALSE,
    "mentions": lambda cell: not is_number(cell) or len(cell) > 4,
    "links": lambda cell: "http" in cell or cell.startswith("{"),
}


def _named(role: str, names: list[str]) -> list[str]:
    """Columns with a name of this role, best first, and then those such as tweet.text or Time (UTC)."""
    rank = {key: place for place, key in reversed(list(enumerate(_KEYS[role])))}
    found = [(0, rank[key_of(name)], name) for name in names if key_of(name) in rank]
    for name in names:
        parent, _, last = re.sub(r"\(.*\)|\[.*\]", "", unicodedata.normalize("NFKC", name)).rpartition(".")
        parent = key_of(parent)
        is_position = role in ("lon", "lat", "point") and not re.search("user|author|retweet|quote", parent)
        is_foreign = _OTHER_MATTER.search(parent) or (role != "user" and _ABOUT_AUTHOR.search(parent))
        if key_of(last) in rank and (is_position or not is_foreign):
            found.append((1, rank[key_of(last)], name))
        elif role in _HINTS and _HINTS[role].search(key_of(name)) and not _ABOUT_AUTHOR.search(key_of(name)):
            found.append((2, 0, name))
    return [name for _, _, name in sorted(found)]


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


def _guess_the_rest(values: dict[str, list[str]], roles: dict[str, str]) -> None:
    """Give the roles that no name settled to columns whose values leave little doubt."""

    def free(test: Callable[[str], object], of_author: bool = False) -> list[str]:
        return [
            name
            for name, cells in values.items()
            if cells
            and name not in roles.values()
            and not _OTHER_MATTER.search(key_of(name))
            and (of_author or not _ABOUT_AUTHOR.search(key_of(name)))
            and _share(cells[:50], test) >= 0.8
        ]

    def variety(name: str) -> float:
        return len(set(values[name])) / len(values[name])

    if "id" not in roles and (found := free(_LONG_ID)):
        roles["id"] = max(found, key=variety)
    if _drawback("time", values.get(roles.get("time", ""), [])) > 1 and (found := free(is_time)):
        roles["time"] = min(found, key=lambda name: not is_written_time(values[name][0]))
    numbered = [name for name in free(str.isdigit) if is_unnamed(name)]
    if "id" not in roles and (found := [name for name in numbered if variety(name) > 0.98]):
        roles["id"] = found[0]
    if "clock" not in roles and (found := free(_CLOCK)):
        roles["clock"] = found[0]
    if not {"lon", "lat"} <= roles.keys() and not values.get(roles.get("point", "")):
        degrees = free(lambda cell: abs(to_number(cell)) <= 180 and re.search(r"[.,]\d{3}|^0$", cell))
        # Under a name of their own, such numbers are far more often scores.
        degrees = [name for name in degrees if is_unnamed(name) and max(abs(to_numbers(values[name]))) > 1]
        if found := free(lambda cell: is_pair(cell) and re.search(r"[.,]\d\d", cell)):
            roles["point"] = found[0]
        elif len(degrees) == 2:
            roles["lat"], roles["lon"] = degrees
    if "text" not in roles or not values[roles["text"]]:
        prose = free(lambda cell: not is_written_time(cell) and not is_pair(cell))
        best = max(prose, key=lambda name: wordiness(values[name]), default=None)
        hashtags = [name for name in values if key_of(name) in ("hashtags", "hashtag", "tags")]
        if best is not None and wordiness(values[best]) >= (1.5 if is_unnamed(best) else 3):
            roles["text"] = best
        elif hashtags:
            roles.setdefault("text", hashtags[0])
    if "user" not in roles:
        handles = [name for name in free(_HANDLE, of_author=True) if len(set(values[name])) > 2]
        named = [name for name in values if key_of(name) == "name" and "text" in roles]
        likely = [name for name in handles if variety(name) > (0.05 if is_unnamed(name) else 0.3)]
        if (
            found := [name for name in likely if name not in named and not key_of(name).endswith("id")]
            or named
        ):
            roles["user"] = max(found, key=lambda name: len(set(values[name])))
        elif found := [name for name in free(re.compile(r"\d{5,}").fullmatch) if name in numbered]:
            roles["user"] = found[0]


def unnamed(index: int) -> str:
    """The name of a column that has none."""
    return f"column_{index + 1}"


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"(column|field|v)_?\d+", name, re.IGNORECASE) is not None
