"""Tweets of Twitter's APIs and of the tools that wrap them, as flat records with the usual column names."""

from __future__ import annotations

import re
from typing import Any

Record = dict[str, Any]
NESTED = (dict, list)

LINK = re.compile(r"https?://[^\s\"<>|…]+")
# Plain values that the flat record gives in another form, or that only serve to display the tweet.
_SUPERSEDED = {
    "id", "id_str", "tweet_id", "text", "full_text", "content", "rawContent", "renderedContent", "created_at",
    "timestamp_ms", "date", "author_id", "user_id_str", "in_reply_to_screen_name", "in_reply_to_status_id",
    "in_reply_to_user_id", "quoted_status_id", "truncated", "retweeted", "favorited", "bookmarked",
    "filter_level", "_type",
}  # fmt: skip


def flatten_tweet(tweet: Record) -> Record | None:
    """None if the record has none of the known forms."""
    if isinstance(tweet.get("legacy"), dict):
        return _from_website(tweet)
    if str(tweet.get("_type")).endswith("twitter.Tweet") or "renderedContent" in tweet:
        return _from_snscrape(tweet)
    if not isinstance(tweet.get("full_text", tweet.get("text")), str):
        return None
    if ("id_str" in tweet or "in_reply_to_status_id" in tweet) and (
        "entities" in tweet or isinstance(tweet.get("user"), dict)
    ):
        return _from_v1(tweet)
    is_v2 = tweet.keys() & {"author_id", "edit_history_tweet_ids", "public_metrics", "referenced_tweets"}
    if "id" in tweet and is_v2 and not tweet.keys() & {"user", "coordinates", "geometry", "location"}:
        return _from_v2(tweet)
    return None


def tweets_of_page(page: Record) -> list[Any]:
    """The tweets of an API v2 response, each with its author, place and retweeted tweet filled in."""
    users, places, others = (
        {str(at(item, "id")): item for item in _listed(at(page, "includes", kind))}
        for kind in ("users", "places", "tweets")
    )
    tweets = _listed(page["data"]) or [page["data"]]
    for tweet in filter(lambda item: isinstance(item, dict), tweets):
        for key, id_key in (("author", "author_id"), ("in_reply_to_user", "in_reply_to_user_id")):
            if str(tweet.get(id_key)) in users:
                tweet[key] = users[str(tweet[id_key])]
        if str(at(tweet, "geo", "place_id")) in places:
            tweet["geo"] = {**places[str(tweet["geo"]["place_id"])], **tweet["geo"]}
        for reference in _listed(tweet.get("referenced_tweets")):
            if isinstance(other := others.get(str(at(reference, "id"))), dict):
                reference.update({key: other.get(key) for key in ("text", "entities", "note_tweet")})
    return tweets


def at(value: Any, *keys: str) -> Any:
    """The value down a path of keys; None where the path ends early."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def names_in(mentions: Any, key: str = "") -> list[str]:
    found = (
        item if isinstance(item, str) else at(item, key) or at(item, "screen_name") or at(item, "username")
        for item in _listed(mentions)
    )
    return [str(name) for name in found if name]


def links_in(urls: Any) -> list[str]:
    """Where links lead. API v2 lists a tweet's own pictures among them; those are left out."""
    found = (
        item
        if isinstance(item, str)
        else at(item, "unwound_url") or at(item, "expanded_url") or at(item, "url")
        for item in _listed(urls)
        if not str(at(item, "display_url")).startswith(("pic.twitter.com", "pic.x.com"))
    )
    return [link for link in found if isinstance(link, str)]


def links_in_text(text: str) -> list[str]:
    return [link.rstrip(".,;:!?)'”’") for link in LINK.findall(text)]


def whole_retweet(text: Any, original: Any) -> Any:
    """A retweet's own text is cut at 140 characters, but the original's is not."""
    if isinstance(text, str) and isinstance(original, str) and original and text.startswith("RT @"):
        return f"{text.partition(':')[0]}: {original}"
    return text


def _from_v1(tweet: Record) -> Record:
    original, place = tweet.get("retweeted_status"), tweet.get("place")
    entities = [at(item, "extended_tweet", "entities") or at(item, "entities") for item in (tweet, original)]
    point = at(tweet, "coordinates", "coordinates") or _listed(at(tweet, "geo", "coordinates"))[::-1]
    return _record(
        tweet,
        tweet_id=tweet.get("id_str") or tweet.get("id"),
        created_at=tweet.get("created_at") or tweet.get("timestamp_ms"),
        screen_name=at(tweet, "user", "screen_name")
        or at(tweet, "user", "id_str")
        or tweet.get("user_id_str"),
        full_text=whole_retweet(_v1_text(tweet), _v1_text(original)),
        point_lon_lat=point,
        place_box=at(place, "bounding_box", "coordinates"),
        is_retweet=bool(original),
        mentions=[name for item in entities for name in names_in(at(item, "user_mentions"))],
        reply_to=tweet.get("in_reply_to_screen_name"),
        links=[link for item in entities for link in links_in(at(item, "urls"))],
        place_full_name=at(place, "full_name"),
        place_type=at(place, "place_type"),
        country_code=at(place, "country_code"),
        user_id=at(tweet, "user", "id_str") or tweet.get("user_id_str"),
        user_location=at(tweet, "user", "location"),
        user_followers=at(tweet, "user", "followers_count"),
    )


def _v1_text(tweet: Any) -> Any:
    return at(tweet, "extended_tweet", "full_text") or at(tweet, "full_text") or at(tweet, "text")


def _from_v2(tweet: Record) -> Record:
    references = _listed(tweet.get("referenced_tweets"))
    original = next((item for item in references if at(item, "type") == "retweeted"), None)
    entities = [
        found
        for item in (tweet, original)
        for found in (at(item, "entities"), at(item, "note_tweet", "entities"))
    ]
    geo, name = tweet.get("geo"), at(tweet, "author", "username") or tweet.get("username")
    # Without the authors' names, the people whom they address must go by number too.
    mentions = [found for item in entities for found in names_in(at(item, "mentions"), "" if name else "id")]
    addressed = tweet.get("in_reply_to_user_id")
    metrics = tweet.get("public_metrics")
    return _record(
        {**tweet, **(metrics if isinstance(metrics, dict) else {})},
        tweet_id=tweet["id"],
        created_at=tweet.get("created_at"),
        screen_name=name or tweet.get("author_id"),
        full_text=whole_retweet(_v2_text(tweet), _v2_text(original)),
        point_lon_lat=at(geo, "coordinates", "coordinates"),
        place_box=at(geo, "geo", "bbox"),
        is_retweet=original is not None,
        mentions=mentions,
        reply_to=at(tweet, "in_reply_to_user", "username") if name else addressed,
        links=[link for item in entities for link in links_in(at(item, "urls"))],
        place_full_name=at(geo, "full_name"),
        place_type=at(geo, "place_type"),
        country_code=at(geo, "country_code"),
        place_id=at(geo, "place_id"),
        user_id=tweet.get("author_id"),
        user_location=at(tweet, "author", "location"),
        user_followers=at(tweet, "author", "public_metrics", "followers_count"),
    )


def _v2_text(tweet: Any) -> Any:
    return at(tweet, "note_tweet", "text") or at(tweet, "text")


def _from_website(result: Record) -> Record:
    """What x.com sends to a browser, and Zeeschuimer saves: API v1.1 inside a wrapper."""
    original = at(result, "legacy", "retweeted_status_result", "result")
    return _from_v1({**_as_v1(result), "retweeted_status": _as_v1(original) if original else None})


def _as_v1(result: Any) -> Record:
    result = at(result, "tweet") or result
    legacy, user = at(result, "legacy"), at(result, "core", "user_results", "result")
    tweet = dict(legacy) if isinstance(legacy, dict) else {}
    tweet["id_str"] = tweet.get("id_str") or at(result, "rest_id")
    tweet["user"] = {
        "id_str": at(user, "rest_id"),
        "screen_name": at(user, "legacy", "screen_name") or at(user, "core", "screen_name"),
        "location": at(user, "legacy", "location") or at(user, "location", "location"),
        "followers_count": at(user, "legacy", "followers_count"),
    }
    if note := at(result, "note_tweet", "note_tweet_results", "result"):
        tweet["extended_tweet"] = {"full_text": at(note, "text"), "entities": at(note, "entity_set")}
    return tweet


def _from_snscrape(tweet: Record) -> Record:
    point, place, original = tweet.get("coordinates"), tweet.get("place"), tweet.get("retweetedTweet")
    return _record(
        tweet,
        tweet_id=tweet.get("id"),
        created_at=tweet.get("date"),
        screen_name=at(tweet, "user", "username"),
        full_text=whole_retweet(
            *(at(item, "rawContent") or at(item, "content") for item in (tweet, original))
        ),
        # As snscrape prints it in tables too, which tells that it may be a corner of the place.
        point_lon_lat=point
        and f"Coordinates(longitude={at(point, 'longitude')}, latitude={at(point, 'latitude')})",
        is_retweet=bool(original),
        mentions=names_in(tweet.get("mentionedUsers")),
        reply_to=at(tweet, "inReplyToUser", "username"),
        links=links_in(tweet.get("links") or tweet.get("outlinks")),
        place_full_name=at(place, "fullName"),
        place_type=at(place, "type"),
        country_code=at(place, "countryCode"),
        user_id=at(tweet, "user", "id"),
        user_location=at(tweet, "user", "location"),
        user_followers=at(tweet, "user", "followersCount"),
    )


def _record(tweet: Record, **flat: Any) -> Record:
    """`flat`, and the tweet's other plain values, which include any that a researcher added."""
    if not (flat["links"] or tweet.keys() & {"entities", "outlinks", "links"}):
        flat["links"] = links_in_text(str(flat["full_text"]))
    for key in ("mentions", "links"):
        flat[key] = " ".join(dict.fromkeys(flat[key]))
    flat["point_lon_lat"] = flat["point_lon_lat"] or None
    if not (flat["point_lon_lat"] or flat.get("place_id")):
        # A script that trims tweets may give the position a form of its own.
        flat.update(
            {key: tweet[key] for key in ("coordinates", "geo", "geometry", "location") if tweet.get(key)}
        )
    for key, value in tweet.items():
        if (
            value is not None
            and key not in _SUPERSEDED
            and not isinstance(value, NESTED)
            and not flat.get(key)
        ):
            flat[key] = value
    return flat


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
