"""The one table of column names."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

# Best first. Names are compared without case, accents, spaces and punctuation.
NAMES = {
    "id": """tweet_id id_str status_id tweet_id_str id_tweet twitter_id post_id message_id rest_id id tid""",
    "time": """created_at tweet_created_at timestamp_utc created_at_utc time_utc date_utc datetime_utc
        tweet_created tweet_time tweet_timestamp tweet_datetime datetime timestamp timestamp_ms
        unix_timestamp time tweet_date date created posted_time posted_at posted published_at published
        publish_date date_created created_time creation_date utc epoch ts when local_time fecha fecha_hora
        datum zeit zeitpunkt zeitstempel tijd tijdstip data_hora data horodatage 日時 时间 t""",
    "clock": "time tweet_time time_utc clock hour hora heure uhrzeit zeit tijd ora",
    "offset": "timezone",
    "text": """full_text tweet_full_text text tweet_text raw_content content
        tweet_content tweet original_tweet tweets message body status_text text_content post_text texto
        texte tekst testo mensaje bericht nachricht inhalt contenido 本文 内容 msg txt post status caption""",
    "long_text": """extended_tweet.full_text note_tweet.text long_object.body full_text extended_text
        extended_tweet""",
    "user": """screen_name user_screen_name author.username author_screen_name user.username from_user
        actor.preferred_username username user_handle author_handle handle twitter_handle user author
        account usuario utilisateur auteur autor autore gebruiker benutzer nutzer utente ユーザー 用户
        user_id_str from_user_id_str user_id author_id account_id id_user uid
        author_name posted_by poster sender tweeter nickname login""",
    "lon": """longitude lon lng long tweet_longitude tweet_lon geo_longitude geo_lon geo_lng longitud
        lengtegraad laengengrad langengrad lange longitudine 経度 经度 x point_x x_coord coord_x
        coordinates.coordinates.0 geo.coordinates.1""",
    "lat": """latitude lat tweet_latitude tweet_lat geo_latitude geo_lat latitud breedtegraad breitengrad
        breite latitudine 緯度 纬度 y point_y y_coord coord_y coordinates.coordinates.1 geo.coordinates.0""",
    "place_lon": "place_lon place_lng place_long place_longitude",
    "place_lat": "place_lat place_latitude",
    "point": """point_lon_lat wkt geo.coordinates.coordinates coords_coords coordinates.coordinates
        geo_coords geo_coordinates geometry.coordinates coordinates coords lon_lat lng_lat long_lat lat_lon
        lat_lng lat_long tweet_coord geo geometry geom the_geom point position geolocation gps coordinate
        coordenadas coordonnees koordinaten location place""",
    "box": """place_box bbox_coords geo.geo.bbox place.bounding_box.coordinates place_coordinates
        place_bounding_box place_bbox place.geo.bbox geo.bbox location.geo.coordinates
        bounding_box bbox place coordinates coords geometry geom the_geom wkt""",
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
_LONGITUDE_FIRST = """coordinates lon_lat lng_lat long_lat geometry geom the_geom geometry.coordinates
    location.coordinates"""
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


def is_about_tweet(name: str, role: str) -> bool:
    """False for a result, a truth column, or a fact about something else, such as the author."""
    key = key_of(name)
    return not _OTHER_MATTER.search(key) and (role == "user" or not _ABOUT_AUTHOR.search(key))


def named_for(role: str, names: list[str]) -> list[str]:
    """Columns with a name of this role, best first, and then those such as tweet.text or Time (UTC)."""
    if role in _HINTS:
        names = [name for name in names if not is_known_name(name, f"place_{role}")]
    rank = {key: place for place, key in reversed(list(enumerate(_KEYS[role])))}
    found = [(0, rank[key_of(name)], name) for name in names if key_of(name) in rank]
    for name in names:
        parent, _, last = re.sub(r"\(.*\)|\[.*\]", "", unicodedata.normalize("NFKC", name)).rpartition(".")
        is_position = role in ("lon", "lat", "point") and not re.search(
            "user|author|retweet|quote", key_of(parent)
        )
        if key_of(last) in rank and (is_position or is_about_tweet(parent, role)):
            found.append((1, rank[key_of(last)], name))
        elif role in _HINTS and _HINTS[role].search(key_of(name)) and not _ABOUT_AUTHOR.search(key_of(name)):
            found.append((2, 0, name))
    return [name for _, _, name in sorted(found)]


def unnamed(index: int) -> str:
    """The name of a column that has none."""
    return f"column_{index + 1}"


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"(column|field|v)_?\d+", name, re.IGNORECASE) is not None
