"""The one table of column names, and what else a name gives away."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

# Best first. Names are compared without case, accents, spaces and punctuation.
NAMES = {
    "text": """full_text tweet_full_text text tweet_text raw_content content tweet_content tweet
        original_tweet tweets message body status_text text_content post_text texto texte tekst testo mensaje
        bericht nachricht inhalt contenido текст сообщение 本文 テキスト ツイート ツイート本文 内容 正文
        微博正文 微博内容 내용 본문 msg txt post status caption""",
    "user": """screen_name user_screen_name author.username author_screen_name user.username from_user
        from_user_name actor.preferred_username username user_handle author_handle handle twitter_handle user
        author account usuario utilisateur auteur autor autore gebruiker benutzer nutzer utente автор
        пользователь użytkownik kullanıcı pengguna المستخدم ユーザー ユーザー名 用户 用户昵称 작성자
        user_id_str from_user_id_str user_id author_id account_id id_user did uid author_name posted_by poster
        sender tweeter nickname login from from_id""",
    "id": """tweet_id id_str status_id tweet_id_str id_tweet twitter_id post_id message_id rest_id id tid
        ツイートID 微博id uri""",
    "time": """created_at tweet_created_at timestamp_utc created_at_utc time_utc date_utc datetime_utc
        tweet_created post_created tweeted_at tweet_time tweet_timestamp tweet_datetime datetime timestamp
        timestamp_ms unix_timestamp date_unixtime time tweet_date date created posted_time posted_at posted
        published_at published publish_date date_created created_time create_time created_utc creation_date
        created_date utc epoch ts when local_time fecha fecha_hora datum zeit zeitpunkt zeitstempel tijd
        tijdstip data_hora data horodatage tarih tanggal indexed_at дата время 日時 投稿日時 日付 时间
        发布时间 日期 날짜 t""",
    "clock": """time tweet_time time_utc clock hour hh hora heure uhrzeit zeit tijd ora time_of_day local_time
        hours created_time post_time uur saat jam godzina время 時刻 时间 시간""",
    "year": "year yyyy año ano anno année jahr jaar год 年",
    "month": "month mes mese mois monat maand месяц 月",
    "day": "day day_of_month día giorno jour tag dag день 日",
    "minute": "minute minutes min minuto minuut mm",
    "second": "second seconds sec segundo seconde sekunde ss",
    "half": "am_pm meridiem period",
    "offset": "timezone tz",
    "zone": "timezone tz timezone_name tz_name tzid tijdzone zeitzone zona_horaria fuseau_horaire",
    "long_text": """extended_tweet.full_text note_tweet.text note_post.text long_object.body full_text
        extended_text extended_tweet""",
    "lon": """longitude lon lng long tweet_longitude tweet_lon geo_longitude geo_lon geo_lng longitud
        lengtegraad laengengrad langengrad lange longitudine boylam długość bujur خط_الطول долгота 経度 经度
        경도 x point_x x_coord coord_x utm_x x_utm easting eastings rechtswert coordinates.coordinates.0
        geo.coordinates.1""",
    "lat": """latitude lat tweet_latitude tweet_lat geo_latitude geo_lat latitud breedtegraad breitengrad
        breite latitudine enlem szerokość lintang خط_العرض широта 緯度 纬度 위도 y point_y y_coord coord_y
        utm_y y_utm northing northings hochwert coordinates.coordinates.1 geo.coordinates.0""",
    "place_lon": "place_lon place_lng place_long place_longitude",
    "place_lat": "place_lat place_latitude",
    "point": """point_lon_lat wkt geo.coordinates.coordinates coords_coords coordinates.coordinates geo_coords
        geo_coordinates geometry.coordinates coordinates coords lon_lat lng_lat long_lat lat_lon lat_lng
        lat_long tweet_coord geo geometry geom the_geom point position geolocation gps coordinate coordenadas
        coordonnees koordinaten координаты location place""",
    "box": """place_box bbox_coords geo.geo.bbox place.bounding_box.coordinates place_coordinates
        place_bounding_box place_bbox place.geo.bbox geo.bbox location.geo.coordinates bounding_box bbox place
        coordinates coords geometry geom the_geom wkt""",
    "place": """place_full_name geo.full_name place_name place city town ciudad cidade ville stadt città город
        城市 location location_name""",
    "place_type": "place_type geo.place_type place.place_type",
    "pin": "pinned_place",
    "profile": """user_location author.location profile_location author_profile_location account_location
        user_loc actor.location.display_name""",
    "precision": "precision gps is_gps has_gps exact is_exact is_precise exact_location",
    "is_coarse": "is_centroid is_approximate approximate is_geocoded geocoded from_profile",
    "uncertainty": """uncertainty_m uncertaint spatial_error accuracy_m coordinate_uncertainty_in_meters
        gps_accuracy horizontal_accuracy location_accuracy accuracy""",
    "first_version": "first_version_id edit_history_tweet_ids edit_history_post_ids",
    "is_retweet": "is_retweet retweet is_repost",
    "retweet_of": """referenced_tweets.retweeted.id retweeted_id retweet_id retweet_status_id
        retweeted_status.id_str retweeted_status.id retweeted_status_id retweeted_tweet""",
    "retweet_text": "retweet_text retweeted_status.extended_tweet.full_text retweeted_status.full_text",
    "mentions": """mentions mentions_screen_name mentioned_names entities.mentions entities.user_mentions
        user_mentions mentioned_users entities_str entities""",
    "reply_to": """reply_to in_reply_to_screen_name reply_to_screen_name in_reply_to_user.username
        in_reply_to_username to_username reply_to_sn in_reply_to_user""",
    "reply_to_id": "in_reply_to_user_id_str in_reply_to_user_id reply_to_user_id to_userid reply_to_uid",
    "links": "links urls_expanded_url expanded_urls entities.urls outlinks urls entities_str entities",
}


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _keys(names: str) -> list[str]:
    return [key_of(name) for name in names.split()]


_RANKS = {
    role: {key: at for at, key in reversed(list(enumerate(_keys(names))))} for role, names in NAMES.items()
}
_KNOWN = frozenset().union(*_RANKS.values())
_LATITUDE_FIRST = _keys("geo geo_coords geo_coordinates lat_lon lat_lng lat_long tweet_coord place")
_FIXED_BY_FORMAT = _keys(
    "point_lon_lat wkt geo.coordinates.coordinates coords_coords coordinates.coordinates"
)
_LONGITUDE_FIRST = _keys(
    "coordinates lon_lat lng_lat long_lat geometry geom the_geom geometry.coordinates location.coordinates"
)

# Other posts and people than this one.
_ANOTHER = (
    "retweet|repost|reblog|quote|citad|zitat|引用|embed(?!.*l(at|on))|reply|parent|root|thread|conversation|"
    "mention|tagged"
)
# Results, truth and facts about something else: a column so named gets no role from its values.
_OTHER_MATTER = re.compile(
    f"{_ANOTHER}|fid|objectid|event|role|region|evidence|label|truth|verdict|local(?!.*(time|date))|topic|"
    "categor|cluster|keyword|class|specificity|rank|score|precision|sentiment|lang|source|place|location|venue|"
    "city|(?<!ac)count|state|address|zone|descri|bio|profile|url|link|remark|note|collect|retriev|crawl|scrape|"
    "updated|edited|indexed|joined|regist(er|ration)|follow|media|licen[sc]e|type|tags?$|^end$|^start$"
)
_AUTHOR = "|".join(
    _keys("""user author account owner creator sender poster member person screenname handle usuario usuari
        utilisateur auteur autore autor gebruiker benutzer nutzer utente автор пользователя
        用户 作者 ユーザー 投稿者""")
)
_IDENTIFIER = """id|str|name|hash(ed)?|key|code|nr|no|num(ber)?|anon(ymi[sz]ed|ymous)?|pseudo(nym)?|alias|
    screen|nick|unique|uuid|guid|pk|meta|tweet|twitter|post|from|de|del|do|nom|nombre|nome|naam|имя|名|[0-9ab]"""
# Names that are put together in too many ways to list.
_COMPOUNDS = {
    "user": re.compile(f"({_IDENTIFIER})*({_AUTHOR})({_IDENTIFIER}|{_AUTHOR})*", re.VERBOSE),
    "precision": re.compile(
        "(geo|tag|coding|gps|loc(ation)?|coord(inate)?s?|position)+(source|origin|method|type|level|precision)"
    ),
}
_ABOUT_AUTHOR = re.compile(_AUTHOR)
_COARSE = re.compile(f"place|city|town|country|state|cent(er|re|roid)|bbox|geocod|profile|home|{_AUTHOR}")
_AXES = {
    "lon": re.compile("longitude|lon$|long$|lng$|^lon(?!g[a-z])|^lng"),
    "lat": re.compile("latitude|lat$|^lat(?![a-z])|^lat(wgs|gcj|bd|deg)"),
}


def is_known_name(name: str, role: str = "") -> bool:
    return key_of(name) in (_RANKS[role] if role else _KNOWN)


def pair_order(name: str) -> tuple[bool | None, bool]:
    """Whether this name puts the latitude first (None if unknown), and whether a format fixes that."""
    key = key_of(name)
    if key in _FIXED_BY_FORMAT + _LONGITUDE_FIRST:
        return False, key in _FIXED_BY_FORMAT
    return (True if key in _LATITUDE_FIRST or re.search("latl[on]", key) else None), False


def is_about_tweet(name: str, role: str = "") -> bool:
    """False for a result, a truth column, or a fact about something else, such as the author."""
    key = key_of(name)
    return not _OTHER_MATTER.search(key) and (role == "user" or not _ABOUT_AUTHOR.search(key))


def named_for(role: str, names: list[str]) -> list[str]:
    """Columns with a name of this role, best first, and then those such as tweet.text or user_hash."""
    ranked = ((_rank(role, name), name) for name in names)
    return [name for _, name in sorted(pair for pair in ranked if pair[0])]


@lru_cache(maxsize=65_536)
def _rank(role: str, name: str) -> tuple[int, ...]:
    """Empty where the name does not suggest the role."""
    key, ranks = key_of(name), _RANKS[role]
    if key in ranks:
        return 0, ranks[key]
    parent, _, last = re.sub(r"\(.*\)|\[.*\]", "", unicodedata.normalize("NFKC", name)).rpartition(".")
    axis = role.removeprefix("place_")
    if axis in _AXES or role == "point":
        is_named = key_of(last) in _RANKS[axis] or (axis in _AXES and _AXES[axis].search(key))
        is_wanted = bool(_COARSE.search(key)) == (axis != role) and not re.search(_ANOTHER, key)
        return (1, _RANKS[axis].get(key_of(last), len(_RANKS[axis]))) if is_named and is_wanted else ()
    # A nested value is the post's own only where what it lies in is, and the nearer the likelier.
    if key_of(last) in ranks and is_about_tweet(parent, role):
        return 1, parent.count("."), ranks[key_of(last)]
    return (2,) if role in _COMPOUNDS and _COMPOUNDS[role].fullmatch(key) else ()


def unnamed(index: int) -> str:
    """The name of a column that has none."""
    return f"column_{index + 1}"


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"(column|field|v)_?\d+|\d+", name, re.IGNORECASE) is not None
