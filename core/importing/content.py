"""A tweet's id, author, text, mentions and links, out of the forms that tools give them."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping

from .api import LINK, at, links_in, links_in_text, names_in, whole_retweet
from .batches import Batch
from .cells import MISSING
from .columns import TRUE
from .json_values import parse_literal
from .names import key_of

# rtweet puts an x before ids, and people an apostrophe or ="...", to keep spreadsheets off them.
# GNIP writes tag:search.twitter.com,2005: before them.
_GUARDED_ID = re.compile(r"""(?:x|'|="|"|(?i:\w*id)[:_ ]*|tag:\S+:)(\d{5,})["']?|(\d{1,15})\.0""").fullmatch
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+?\d\d|\d{16,}[.,]0*").fullmatch
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")
_R_ESCAPE = re.compile(r"<U\+(000[0-9A-F]{5}|[0-9A-F]{4})>")
# R on Windows spells out each byte of an emoji: <ed><U+00A0><U+00BD>... or <f0><9f>...
_R_BYTES = re.compile(r"(?:<[ef][0-9a-f]>(?:<(?:U\+00)?[89ABab][0-9A-Fa-f]>){2,3})+")
_PROFILE = re.compile(r"^(?:@|https?://(?:twitter|x)\.com/(?=\w+$))")
_MENTION = re.compile(r"@(?<![A-Za-z0-9_]@)([A-Za-z0-9_]+)")
_NAME_IN_LIST = re.compile(r"[\w.-]+")
_NAME_IN_PRINT = re.compile(r"""(?:screen_name|username)['"]?\s*[:=]\s*u?['"](\w+)""")
_RETWEET = re.compile(r"RT @\w").match


def read_content(batch: Batch, roles: Mapping[str, str]) -> dict[str, list[str]]:
    """`tweet_id`, `user`, `text`, `is_retweet` ("1" or ""), `mentions`, `reply_to` and `links`."""
    blank = [""] * len(batch)

    def given(role: str) -> list[str]:
        if role not in roles:
            return blank
        return ["" if cell in MISSING else cell for cell in batch.columns[roles[role]]]

    texts = batch.columns[roles["text"]] if "text" in roles else blank
    if "long_text" in roles:
        texts = [_long_text(long) or short for long, short in zip(given("long_text"), texts, strict=True)]
    if "retweet_text" in roles:
        texts = list(map(whole_retweet, texts, given("retweet_text")))
    if batch.columns.keys() >= {"author.username", "conversation_id"}:
        # twarc-csv spells line breaks out.
        texts = [text.replace("\\n", "\n") for text in texts]
    texts = [_decoded(text) if "&" in text or "<" in text or text[1:2] in "'\"" else text for text in texts]
    flags = zip(given("is_retweet"), given("retweet_of"), texts, strict=True)
    return {
        "tweet_id": [cell if cell.isdigit() else _unguarded(cell) for cell in given("id")],
        "user": list(map(_user, given("user"))),
        "text": texts,
        "is_retweet": [
            "1" if of or flag.lower() in TRUE or _RETWEET(text) else "" for flag, of, text in flags
        ],
        "mentions": [
            _names(cell) if cell else _spaced(_MENTION.findall(text)) if "@" in text else ""
            for cell, text in zip(given("mentions"), texts, strict=True)
        ],
        "reply_to": _addressed(roles, given("reply_to"), given("reply_to_id"), texts),
        "links": [cell and _links(cell) for cell in given("links")]
        if "links" in roles
        else [_spaced(links_in_text(text)) if "http" in text else "" for text in texts],
    }


def rounded_ids(ids: list[str]) -> list[bool]:
    """Which ids a spreadsheet has rounded: to 6.24E+17, or to 15 digits and then zeros."""
    long = [cell for cell in ids[:200] if len(cell) > 16 and cell.isdigit()]
    if len(long) > 1 and not any(cell[15:].strip("0") for cell in long):
        return [len(cell) > 15 or bool(_ROUNDED_ID(cell)) for cell in ids]
    return [not cell.isdigit() and bool(_ROUNDED_ID(cell)) for cell in ids]


def _long_text(cell: str) -> str:
    if cell.startswith("{") and "full_text" in cell:
        return str(at(parse_literal(cell), "full_text") or "").replace("\0", "")
    return cell


def _decoded(text: str) -> str:
    if text.startswith(("b'", 'b"')) and isinstance(printed := parse_literal(text), bytes):
        text = printed.decode(errors="replace")
    if "<" in text:
        text = _R_BYTES.sub(_from_bytes, text)
        text = _R_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text).replace("\0", "")
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text)


def _from_bytes(found: re.Match[str]) -> str:
    try:
        return bytes.fromhex("".join(re.findall("(..)>", found[0]))).decode(errors="surrogatepass")
    except UnicodeError:
        return found[0]


def _unguarded(cell: str) -> str:
    found = _GUARDED_ID(cell)
    return found[1] or found[2] if found else cell


def _user(cell: str) -> str:
    if cell.isalnum() and cell[0] != "x":
        return cell
    if found := _NAME_IN_PRINT.findall(cell):
        # A printed profile may also name the people whom its description mentions.
        return (names_in([parse_literal(cell)]) or found)[0] if len(found) > 1 else found[0]
    # A short x12345 may well be a name.
    return cell if cell[:1] == "x" and len(cell) < 8 else _unguarded(_PROFILE.sub("", cell))


def _names(cell: str) -> str:
    """From a list in JSON, Python or R, or from names with anything between."""
    if "{" not in cell and "=" not in cell:
        return _spaced(_NAME_IN_LIST.findall(cell.removeprefix("c(")))
    listed = parse_literal(cell)
    if listed is None:
        return _spaced(_NAME_IN_PRINT.findall(cell))
    return _spaced(names_in(at(listed, "user_mentions") or at(listed, "mentions") or listed))


def _addressed(roles: Mapping[str, str], names: list[str], numbers: list[str], texts: list[str]) -> list[str]:
    """Whom each tweet answers, by number where the authors go by number."""
    if "reply_to_id" in roles and key_of(roles.get("user", "")).endswith(("id", "idstr")):
        return list(map(_unguarded, numbers))
    if "reply_to" not in roles:
        return [
            found[1] if number and (found := _MENTION.match(text)) else ""
            for number, text in zip(numbers, texts, strict=True)
        ]
    return [cell and (_names(cell).partition(" ")[0] if cell[0] == "[" else _user(cell)) for cell in names]


def _links(cell: str) -> str:
    listed = parse_literal(cell) if cell[0] in "[{" else None
    if listed is None:
        # snscrape prints each link's t.co form beside it.
        spaced = re.sub(r"[,;](?=https?://)|tcourl=\S+", " ", cell)
        return _spaced([link.rstrip("',;") for link in LINK.findall(spaced)])
    return _spaced(links_in(at(listed, "urls") or listed))


def _spaced(items: list[str]) -> str:
    return " ".join(dict.fromkeys(items))
