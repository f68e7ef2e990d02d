"""A tweet's id, author, text, mentions and links, out of the forms that tools give them."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import compress, count, filterfalse

from ..columns.names import key_of
from ..formats.parts import at, links_in, names_in, telegram_text, without_tags
from ..records.batches import Batch
from ..records.json_values import parse_literal
from .cells import MISSING, TRUE

# rtweet puts an x before ids, and people an apostrophe or ="...", to keep spreadsheets off them.
# GNIP writes tag:search.twitter.com,2005: before them.
_GUARDED_ID = re.compile(
    r"""(?:x|'|="|"|(?i:\w*id)[:_ ]*|tag:\S+:|http\S+/status(?:es)?/)(\d{5,})["'/]?|(\d{1,15})\.0"""
).fullmatch
ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+?\d\d|\d{16,}[.,]0*").fullmatch
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")
_unescaped = lru_cache(maxsize=256)(html.unescape)
_PRINTED = ("b'", 'b"', "[")
_R_ESCAPE = re.compile(r"<U\+(000[0-9A-F]{5}|[0-9A-F]{4})>")
# R on Windows spells out each byte of an emoji: <ed><U+00A0><U+00BD>... or <f0><9f>...
_R_BYTES = re.compile(r"(?:<[ef][0-9a-f]>(?:<(?:U\+00)?[89ABab][0-9A-Fa-f]>){2,3})+")
_PROFILE = re.compile(r"^(?:@|https?://(?:twitter|x)\.com/(?=\w+$))")
_MENTION = re.compile(r"@(?<![A-Za-z0-9_]@)([A-Za-z0-9_]+)")
_LINK = re.compile(r"https?://[^\s\"<>|…]+")
_LINK_IN_TEXT = re.compile(rf"{_LINK.pattern}(?<![.,;:!?)'”’])")
_NAME_IN_LIST = re.compile(r"[\w.-]+")
_NAME_IN_PRINT = re.compile(r"""(?:screen_name|username)['"]?\s*[:=]\s*u?['"](\w+)""")
_RETWEET = re.compile(r"RT @\w").match
# A short x12345 may well be a name.
_is_handle = re.compile(r"(?!x\d{7,}$)\w*").fullmatch
_WORDS_FOR_NOTHING = MISSING - {""}
_ROLES = (
    "id", "user", "long_text", "retweet_text", "is_retweet", "retweet_of", "mentions", "reply_to",
    "reply_to_id", "links",
)  # fmt: skip

# The cells of each role that a table has, empty where a value is missing.
_Given = Mapping[str, list[str]]


def read_content(batch: Batch, roles: Mapping[str, str]) -> dict[str, list[str]]:
    """`tweet_id`, `user`, `text`, `is_retweet` ("1" or ""), `mentions`, `reply_to` and `links`."""
    given = {role: _without_missing(batch.columns[roles[role]]) for role in _ROLES if role in roles}
    blank, texts = [""] * len(batch), _texts(batch, roles, given)
    ids, users = given.get("id", blank), given.get("user", blank)
    names, links = (
        _distinct if role in batch.roles else read for role, read in (("mentions", _names), ("links", _links))
    )
    if odd := {cell: _user(cell) for cell in filterfalse(_is_handle, set(users))}:
        users = list(map(odd.get, users, users))
    return {
        "tweet_id": ids if _are_digits(ids) else list(map(_unguarded, ids)),
        "user": users,
        "text": texts,
        "is_retweet": _retweet_marks(given, texts),
        "mentions": [
            names(cell) if cell else _spaced(_MENTION.findall(text)) if "@" in text else ""
            for cell, text in zip(given.get("mentions", blank), texts, strict=True)
        ],
        "reply_to": _addressed(given, roles.get("user", ""), texts) or blank,
        "links": [cell and links(cell) for cell in given["links"]]
        if "links" in given
        else [_spaced(_LINK_IN_TEXT.findall(text)) if "://" in text else "" for text in texts],
    }


def first_versions(batch: Batch, roles: Mapping[str, str]) -> list[str]:
    """The id of each post's first version, which its edits share. Empty if the table does not say."""
    cells = _without_missing(batch.columns[roles["first_version"]]) if "first_version" in roles else []
    return [cell.strip("[]").partition(",")[0].strip("'\"") for cell in cells] if any(cells) else []


def rounded_ids(ids: list[str]) -> list[int]:
    """Where the ids are that a spreadsheet has rounded: to 6.24E+17, or to 15 digits and then zeros."""
    long = [cell for cell in ids[:200] if len(cell) > 16 and cell.isdigit()]
    if len(long) > 1 and not any(cell[15:].strip("0") for cell in long):
        return [row for row, cell in enumerate(ids) if len(cell) > 15 or ROUNDED_ID(cell)]
    return [] if _are_digits(ids) else [row for row, cell in enumerate(ids) if ROUNDED_ID(cell)]


def _without_missing(cells: list[str]) -> list[str]:
    return (
        cells if _WORDS_FOR_NOTHING.isdisjoint(cells) else ["" if cell in MISSING else cell for cell in cells]
    )


def _whole_retweet(text: str, original: str) -> str:
    """A retweet's own text is cut at 140 characters, but the original's is not."""
    return f"{text.partition(':')[0]}: {original}" if original and text.startswith("RT @") else text


def _are_digits(cells: list[str]) -> bool:
    return "".join(["0", *cells]).encode(errors="replace").isdigit()


def _texts(batch: Batch, roles: Mapping[str, str], given: _Given) -> list[str]:
    texts = batch.columns[roles["text"]] if "text" in roles else [""] * len(batch)
    if "long_text" in given and roles["long_text"] != roles.get("text"):
        texts = [_long_text(long) or short for long, short in zip(given["long_text"], texts, strict=True)]
    if "retweet_text" in given:
        texts = list(map(_whole_retweet, texts, given["retweet_text"]))
    if batch.columns.keys() >= {"author.username", "conversation_id"}:
        # twarc-csv spells line breaks out.
        texts = [text.replace("\\n", "\n") for text in texts]
    return [
        _decoded(text) if "&" in text or "<" in text or text.startswith(_PRINTED) else text for text in texts
    ]


def _retweet_marks(given: _Given, texts: list[str]) -> list[str]:
    marks, flags = [""] * len(texts), given.get("is_retweet", ())
    said = map({flag for flag in set(flags) if flag.lower() in TRUE}.__contains__, flags)
    for signs in (map(_RETWEET, texts), said, given.get("retweet_of", ())):
        for row in compress(count(), signs):
            marks[row] = "1"
    return marks


def _long_text(cell: str) -> str:
    if cell.startswith("{") and "full_text" in cell:
        return str(at(parse_literal(cell), "full_text") or "")
    return cell


def _decoded(text: str) -> str:
    printed = parse_literal(text) if text.startswith(_PRINTED) else None
    if isinstance(printed, bytes):
        text = printed.decode(errors="replace")
    elif isinstance(printed, list) and any(at(piece, "type") and at(piece, "text") for piece in printed):
        text = telegram_text(printed).strip()
    if text.startswith("<p>") and text.endswith("</p>"):
        text = without_tags(text)
    if "<" in text:
        text = _R_BYTES.sub(_from_bytes, text)
        text = _R_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _ENTITY.sub(lambda found: _unescaped(found[0]), text)


def _from_bytes(found: re.Match[str]) -> str:
    try:
        return bytes.fromhex("".join(re.findall("(..)>", found[0]))).decode(errors="surrogatepass")
    except UnicodeError:
        return found[0]


def _unguarded(cell: str) -> str:
    found = _GUARDED_ID(cell)
    return found[1] or found[2] if found else cell


def _user(cell: str) -> str:
    if _is_handle(cell):
        return cell
    if found := _NAME_IN_PRINT.findall(cell):
        # A printed profile may also name the people whom its description mentions.
        return (names_in([parse_literal(cell)]) or found)[0] if len(found) > 1 else found[0]
    name = _PROFILE.sub("", cell)
    return name if _is_handle(name) else _unguarded(name)


def _names(cell: str) -> str:
    """From a list in JSON, Python or R, or from names with anything between."""
    if "{" not in cell and "=" not in cell:
        return _spaced(_NAME_IN_LIST.findall(cell.removeprefix("c(")))
    listed = parse_literal(cell)
    if listed is None:
        return _spaced(_NAME_IN_PRINT.findall(cell))
    return _spaced(names_in(at(listed, "user_mentions") or at(listed, "mentions") or listed))


def _addressed(given: _Given, user_column: str, texts: list[str]) -> list[str]:
    """Whom each tweet answers, by number where the authors go by number. Empty if the table does not say."""
    numbers = given.get("reply_to_id", [])
    if numbers and key_of(user_column).endswith(("id", "idstr")):
        return list(map(_unguarded, numbers))
    if "reply_to" in given:
        return [
            cell and (_names(cell).partition(" ")[0] if cell[0] == "[" else _user(cell))
            for cell in given["reply_to"]
        ]
    return [
        found[1] if number and (found := _MENTION.match(text)) else ""
        for number, text in zip(numbers, texts, strict=False)
    ]


def _links(cell: str) -> str:
    listed = parse_literal(cell) if cell[0] in "[{" else None
    if listed is None:
        # snscrape prints each link's t.co form beside it.
        spaced = re.sub(r"[,;](?=https?://)|tcourl=\S+", " ", cell)
        return _spaced([link.rstrip("',;") for link in _LINK.findall(spaced)])
    return _spaced(links_in(at(listed, "urls") or listed))


def _distinct(words: str) -> str:
    return _spaced(words.split()) if " " in words else words


def _spaced(items: list[str]) -> str:
    return " ".join(items if len(items) < 2 else dict.fromkeys(items))
