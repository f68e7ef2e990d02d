"""The pages that tweets link to, and which addresses may be visited."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import numpy as np

from .progress import SILENT, Progress

# Says whether a URL may be visited, given every IP address of its host.
AddressRule = Callable[[str, Sequence[str]], bool]

_LINKS = re.compile(r"(?i)https?://[!#-;=?-~]+").findall
is_tweet_link = re.compile(r"(?i)https?://([a-z]+\.)?(twitter|x|twimg)\.com(/|$)").match
_REFRESH_TAG = re.compile(r"""(?i)<meta\s[^<>]*?\bhttp-equiv\s*=\s*["']?refresh\b[^<>]*""").search
_REFRESH_CONTENT = re.compile(
    r"""(?is)\bcontent\s*=\s*(["'])\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?(.*?)\1"""
).search
_ENTITY = re.compile(r"&#?\w+;")
# t.co writes its target three times. Longer pages are articles, which refresh for other reasons.
_LONGEST_REFRESH_PAGE = 8_000
_TRANSLATED_IPV4 = IPv6Network("64:ff9b::/96")


def most_linked(texts: Sequence[str] | np.ndarray, progress: Progress = SILENT) -> list[str]:
    """The distinct links, those in most texts first. Links to tweets and their pictures are no articles."""
    shares: Counter[str] = Counter()
    for rows in progress.chunks(len(texts)):
        for text in texts[rows]:
            if "://" in text:
                shares.update({_trimmed(link) for link in _LINKS(text) if not is_tweet_link(link)})
    return sorted(sorted(shares), key=shares.__getitem__, reverse=True)


def refresh_target(page: bytes) -> str:
    """Where a page that only forwards its reader leads, or "". t.co answers browsers with such a page.

    >>> refresh_target(b'<noscript><META http-equiv="refresh" content="0;URL=/a?b&amp;c"></noscript>')
    '/a?b&c'
    """
    tag = _REFRESH_TAG(page.decode(errors="replace")) if len(page) <= _LONGEST_REFRESH_PAGE else None
    content = _REFRESH_CONTENT(tag[0]) if tag else None
    # Only whole entities are read, or "&region=" in an address would begin with the sign for "registered".
    return _ENTITY.sub(lambda found: html.unescape(found[0]), content[2]).strip("'\" ") if content else ""


def is_public(url: str, addresses: Sequence[str]) -> bool:
    """The default rule. Strangers write these links, so none may lead into the user's own network."""
    is_web = url.lower().startswith(("http://", "https://"))
    return is_web and bool(addresses) and all(_is_global(ip_address(address)) for address in addresses)


def _trimmed(link: str) -> str:
    return link.partition("#")[0].rstrip(".,;:!?'" if "(" in link else ".,;:!?')]")


def _is_global(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _TRANSLATED_IPV4:
            return _is_global(IPv4Address(address.packed[-4:]))
        if inner := address.ipv4_mapped or address.sixtofour:
            return _is_global(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
