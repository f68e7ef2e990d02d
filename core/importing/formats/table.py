"""The table of formats: how each source is recognised, and where each role lies in it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import parts
from .parts import links_in, names_in

Place = str | tuple[str, Callable[[Any], Any]]


@dataclass(frozen=True, eq=False)
class Format:
    """One source. A path such as `author.handle` leads into a JSON record, or names a table's column.

    marks: paths that must all be present. `a|b` is either, `!a` is absent, and `a=REGEX` starts so.
    roles: for each role of `NAMES`, or further column, the paths to try in turn. `+` joins several values.
        In a pair with a function, each value goes through it; "." is the whole record.
    also: objects whose plain values are kept as columns, as those of the record are.
    skip: why such records are no posts.
    hint: what its users must know, unless they have set CRS.
    """

    name: str
    marks: str
    roles: Mapping[str, Place] = field(default_factory=dict)
    also: str = ""
    skip: str = ""
    hint: str = ""


def _under(prefixes: str, paths: str) -> str:
    return " ".join(f"{prefix}.{path}".lstrip(".") for prefix in prefixes.split() for path in paths.split())


def _v1_roles(tweet: str, original: str, text: str, entities: str) -> dict[str, Place]:
    """API v1.1 has its parts in the record itself, and the website in `legacy`."""

    def of_both(key: str) -> str:
        return " + ".join(_under(_under(item, entities), key) for item in (".", original))

    return {
        "time": _under(tweet, "created_at timestamp_ms"),
        "text": text,
        "retweet_text": _under(original, text),
        "is_retweet": (original, bool),
        "point": _under(tweet, "coordinates.coordinates"),
        "lon": _under(tweet, "geo.coordinates.1"),
        "lat": _under(tweet, "geo.coordinates.0"),
        "box": (_under(tweet, "place.bounding_box.coordinates"), parts.box_text),
        "mentions": (of_both("user_mentions"), names_in),
        "reply_to": _under(tweet, "in_reply_to_screen_name"),
        "links": (of_both("urls"), links_in),
        "place": _under(tweet, "place.full_name"),
        "place_type": _under(tweet, "place.place_type"),
        "country_code": _under(tweet, "place.country_code"),
    }


def _bluesky_roles(record: str) -> dict[str, Place]:
    spots = _under(record, "embed embed.media location locations.0")
    return {
        "time": _under(record, "createdAt created_at"),
        "text": _under(record, "text"),
        "lon": _under(spots, "longitude"),
        "lat": _under(spots, "latitude"),
        "links": (_under(record, "facets"), lambda facets: parts.bluesky_features(facets, "uri")),
        "lang": _under(record, "langs.0"),
    }


def _yfcc(columns: str) -> Format:
    """Flickr's hundred million photos, given the columns of the thirteen fields that they start with."""
    photo, owner, name, taken, uploaded, _, title, about, tags, _, lon, lat, accuracy = columns.split()
    roles: dict[str, Place] = {
        "id": photo,
        "time": f"{taken} {uploaded}",
        "user": (f"{name} {owner}", parts.url_decoded),
        "text": (f"{title} + {about} + {tags}", parts.url_decoded),
        "lon": lon,
        "lat": lat,
        "uncertainty": (accuracy, parts.flickr_metres),
    }
    return Format(
        "YFCC100M", rf"{owner}=\d+@N\d {taken}=\d{{4}}-|{uploaded}=\d{{9}} {tags} {accuracy}", roles
    )


_WEB_USER = "core.user_results.result"
_GCJ_02 = (
    "Positions from Weibo and from Chinese maps are in GCJ-02, some hundred metres off WGS 84. They are "
    "taken as WGS 84; to convert them, set CRS to GCJ-02 (BD-09 for Baidu)."
)
OWN_TWEETS = Format("Tweet Atlas", "tweet_id precision is_retweet reply_to links")

# Tools flatten these in many ways, so a table of them goes by the names of its columns.
_JSON_ONLY = (
    Format("Twitter API v1.1", "text|full_text id_str|in_reply_to_status_id "
           "entities|user.id|user.id_str|user.screen_name", {
        "id": "id_str id",
        "user": "user.screen_name screen_name user.id_str user_id_str",
        **_v1_roles(".", "retweeted_status", "extended_tweet.full_text full_text text",
                    "extended_tweet.entities entities"),
        "first_version": "edit_history.initial_tweet_id edit_info.edit.initialTweetId "
                         "edit_info.initial.editTweetIds.0",
        "user_id": "user.id_str user_id_str", "profile": "user.location",
        "user_followers": "user.followers_count",
    }),
    Format("X website", "legacy.full_text|legacy.text", {
        "id": "legacy.id_str rest_id",
        "user": _under(_WEB_USER, "legacy.screen_name core.screen_name rest_id") + " legacy.user_id_str",
        **_v1_roles(
            "legacy", _under("legacy.retweeted_status_result", "result.tweet result"),
            "note_tweet.note_tweet_results.result.text legacy.full_text legacy.text",
            "note_tweet.note_tweet_results.result.entity_set legacy.entities",
        ),
        "first_version": "edit_control.initial_tweet_id edit_control.edit_tweet_ids.0",
        "user_id": f"{_WEB_USER}.rest_id legacy.user_id_str",
        "profile": _under(_WEB_USER, "legacy.location location.location"),
        "user_followers": f"{_WEB_USER}.legacy.followers_count",
    }, also="legacy"),
    Format("snscrape", r"renderedContent|_type=.*twitter\.Tweet", {
        "id": "id", "time": "date", "user": "user.username", "text": "rawContent content",
        "retweet_text": "retweetedTweet.rawContent retweetedTweet.content",
        "is_retweet": ("retweetedTweet", bool),
        "point": ("coordinates", parts.snscrape_point),
        "mentions": ("mentionedUsers", names_in), "reply_to": "inReplyToUser.username",
        "links": ("links outlinks", links_in),
        "place": "place.fullName", "place_type": "place.type", "country_code": "place.countryCode",
        "user_id": "user.id", "profile": "user.location", "user_followers": "user.followersCount",
    }),
    Format("X API v2", "text id !user !coordinates !geometry !location author_id|public_metrics"
           "|edit_history_tweet_ids|edit_history_post_ids|referenced_tweets|referenced_posts", {
        "id": "id", "time": "created_at", "user": "author.username username author_id",
        "text": "note_tweet.text note_post.text text", "retweet_text": (".", parts.v2_original_text),
        "is_retweet": (".", lambda tweet: parts.v2_original(tweet) is not None),
        "first_version": "edit_history_tweet_ids.0 edit_history_post_ids.0",
        "point": "geo.coordinates.coordinates", "box": "geo.geo.bbox",
        "mentions": (".", parts.v2_mentions), "reply_to": (".", parts.v2_addressed),
        "links": (".", parts.v2_links),
        "place": "geo.full_name", "place_type": "geo.place_type", "country_code": "geo.country_code",
        "place_id": "geo.place_id",
        "user_id": "author_id", "profile": "author.location",
        "user_followers": "author.public_metrics.followers_count",
    }, also="public_metrics"),
    Format("Counts of API v2", "tweet_count start", skip="a count of tweets, not a tweet"),
    Format("Bluesky Jetstream", r"did commit.collection=app\.bsky\.feed\.post$ commit.record", {
        "id": (".", parts.bluesky_uri), "first_version": (".", parts.bluesky_uri), "user": "did",
        **_bluesky_roles("commit.record"),
        "mentions": ("commit.record.facets", lambda facets: parts.bluesky_features(facets, "did")),
        "reply_to": ("commit.record.reply.parent.uri", parts.bluesky_author),
    }),
    Format("Other events of Jetstream", "did time_us kind", skip="a like, follow or other event, not a post"),
    Format("Mastodon's boosts", "type=Announce actor object", skip="a boost, of which only the link is kept"),
    Format("Mastodon's private posts", "actor object.content !to=.*Public|cc=.*Public",
           skip="a private post or direct message"),
    Format("Mastodon archive", "actor object.content", {
        "id": "object.id", "time": "object.published", "user": "actor",
        "text": ("object.content", parts.without_tags),
    }),
    Format("Telegram's notes", "action date actor|actor_id|peer_id", skip="a service message, not a post"),
    Format("Telegram", "date text text_entities|date_unixtime|from_id=user|from_id=channel|type=message", {
        "id": "id", "time": "date_unixtime date", "user": "from from_id",
        "text": ("text", parts.telegram_text), "is_retweet": ("forwarded_from", bool),
        "lon": "location_information.longitude", "lat": "location_information.latitude", "user_id": "from_id",
    }),
)  # fmt: skip

TABLE_FORMATS = (
    Format("Bluesky", "uri=at:// record.text|value.text", {
        "id": "uri", "user": ("author.handle author.did uri", parts.bluesky_author),
        **_bluesky_roles("record value"),
        "mentions": ("record.text value.text", parts.handles_in), "user_id": "author.did",
    }),
    Format("Mastodon", "account.acct content", {
        "id": "id", "time": "created_at", "user": "account.acct",
        "text": ("content reblog.content", parts.without_tags),
        "is_retweet": ("reblog.id", bool), "first_version": "uri", "mentions": ("mentions", names_in),
        "user_id": "account.id", "user_followers": "account.followers_count",
    }),
    Format("Telethon", "peer_id|peer_id.channel_id message|media date", {
        "id": "id", "time": "date", "text": "message", "lon": "media.geo.long", "lat": "media.geo.lat",
        "is_retweet": ("fwd_from.date", bool),
        "user": "from_id.user_id from_id.channel_id sender_id peer_id.channel_id peer_id.user_id",
    }),
    Format("Flickr", r"id|photo_id owner=\d+@N\d|owner.nsid", {
        "id": "id photo_id", "time": "datetaken dates.taken dateupload",
        "user": "ownername owner.username owner",
        "text": ("title + description._content description + tags", parts.flickr_words),
        "lon": "longitude location.longitude", "lat": "latitude location.latitude",
        "uncertainty": ("accuracy location.accuracy", parts.flickr_metres), "user_id": "owner.nsid owner",
    }),
    _yfcc("photoid uid unickname datetaken dateuploaded - title description usertags - longitude latitude "
          "accuracy"),
    # It comes without a header, and its second release has a line number and a hash among the first.
    _yfcc(" ".join(f"column_{number}" for number in range(1, 14))),
    _yfcc(" ".join(f"column_{number}" for number in (2, *range(4, 16)))),
    Format("Reddit", "title selftext", {"text": "title + selftext"}),
    Format("Instagram", "shortcode|shortCode|code "
           "taken_at|taken_at_timestamp|ownerUsername|edge_media_to_caption", {
        "id": "shortcode shortCode code", "time": "taken_at taken_at_timestamp timestamp date",
        "user": "user.username owner.username ownerUsername username owner.id ownerId",
        "text": "caption.text edge_media_to_caption.edges.0.node.text caption_text caption",
        "lon": "location.lng iphone_struct.location.lng lng longitude",
        "lat": "location.lat iphone_struct.location.lat lat latitude",
        "pin": "location.name locationName",
    }),
    Format("4CAT (Instagram)", "thread_id body location_latlong", {
        "point": "location_latlong", "pin": "location_name",
    }),
    # From the API, 4CAT writes a tweet's own point, with a space. From the website, its place's centre.
    Format("4CAT", "thread_id body long_lat", {
        "point": "long_lat", "precision": ("long_lat", lambda pair: "exact" if ", " in pair else "place"),
    }),
    Format("CrowdTangle", "post_created followers_at_posting", {
        "user": "page_name group_name user_name", "time": "post_created", "text": "message description",
    }),
    Format("NodeXL", "vertex_1 vertex_2", {
        "id": "imported_id", "user": "vertex_1", "time": "tweet_date_utc relationship_date_utc",
    }),
    Format("Harvard Geotweet Archive", "message_id spatialerror", {
        "id": "message_id", "user": "user_id", "precision": "gps", "uncertainty": "spatialerror",
    }),
    Format("Foursquare check-ins", r"column_1=\d column_2=[0-9a-f]{24}$ column_7=-?\d column_8", {
        "user": "column_1", "text": "column_4", "lat": "column_5", "lon": "column_6", "time": "column_8",
    }),
    Format("Weibo-COV", "geo_info origin_weibo", {
        "id": "_id", "point": "geo_info", "retweet_of": "origin_weibo",
    }, hint=_GCJ_02),
    Format("Chinese table", "经度|微博正文|微博内容", hint=_GCJ_02),
    OWN_TWEETS,
    Format("Skipped lines", "file line reason content", skip="the skipped lines of an earlier import"),
    Format("Events", "event_id authors !user !text", skip="events that were found, not their tweets"),
    Format("Places mentioned", "tweet_id name place confidence", skip="places mentioned, not their tweets"),
)  # fmt: skip

FORMATS = (*_JSON_ONLY, *TABLE_FORMATS)
