"""Fetch pages through QGIS's network settings, within limits and from allowed addresses only."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

from qgis.core import QgsNetworkAccessManager
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEventLoop, QTimer, QUrl
from qgis.PyQt.QtNetwork import QHostAddress, QHostInfo, QNetworkReply, QNetworkRequest

from ..core.links import AddressRule, is_tweet_link, refresh_target
from ..core.progress import Progress

AT_ONCE = 8
REDIRECTS = 5
LARGEST_BYTES = 3_000_000

_Attribute = QNetworkRequest.Attribute
_TEXT_TYPES = ("text", "xml", "html")


@dataclass(frozen=True)
class Download:
    """A page's `content`, or the `failure` that says why there is none."""

    url: str
    content: bytes = b""
    failure: str = ""


class _Failed(Exception):
    pass


def download(
    urls: Sequence[str], allowed: AddressRule, seconds: float, progress: Progress
) -> Iterator[Download]:
    """One answer for each URL, as they arrive. `seconds` bounds each, redirects included."""
    # A manager of our own has QGIS's proxy, certificates and user agent, but shares no logins with the
    # user's layers, and no stranger's server can make it open a password or certificate dialog.
    manager, loop = QgsNetworkAccessManager(), QEventLoop()
    tick = QTimer(interval=10, timeout=loop.quit)
    waiting, done = deque(urls), 0
    running: list[tuple[str, Generator[None, None, bytes], float]] = []
    # Counts waiting only, so that the time our caller spends on one page is not held against the others.
    clock = 0.0
    tick.start()
    try:
        while waiting or running:
            progress.report(done / len(urls))
            while waiting and len(running) < AT_ONCE:
                url = waiting.popleft()
                running.append((url, _fetch(manager, QUrl(url), allowed), clock + seconds))
            for job in list(running):
                if answer := _advance(job[0], job[1], is_late=clock > job[2]):
                    running.remove(job)
                    done += 1
                    yield answer
                    progress.check()
            started = time.monotonic()
            loop.exec()
            clock += time.monotonic() - started
    finally:
        tick.stop()
        for _, steps, _ in running:
            steps.close()
        # Left to the garbage collector, it might be deleted on another thread than its own.
        sip.delete(manager)


def _advance(url: str, steps: Generator[None, None, bytes], is_late: bool) -> Download | None:
    try:
        if is_late:
            steps.throw(_Failed("too slow"))
        next(steps)
    except StopIteration as end:
        return Download(url, end.value)
    except _Failed as failure:
        return Download(url, failure=str(failure))
    return None


def _fetch(manager: QgsNetworkAccessManager, url: QUrl, allowed: AddressRule) -> Generator[None, None, bytes]:
    """Yields whenever it has to wait. Each redirect or refresh page is checked before it is followed."""
    for _ in range(REDIRECTS + 1):
        if not (url.isValid() and url.scheme() in ("http", "https") and url.host()):
            raise _Failed("not an http(s) address")
        if is_tweet_link(url.toString()):
            raise _Failed("a tweet, not an article")
        addresses = yield from _look_up(url.host())
        if not allowed(url.toString(), addresses):
            raise _Failed("not a public address")
        reply = manager.get(_request(url))
        try:
            content = yield from _read(reply)
            target = reply.attribute(_Attribute.RedirectionTargetAttribute)
        finally:
            _discard(reply)
        if not target:
            target = QUrl(refresh_target(content))
            if target.isEmpty() or url.resolved(target) == url:
                return content
        url = url.resolved(target)
    raise _Failed("too many redirects")


def _look_up(host: str) -> Generator[None, None, list[str]]:
    """Qt keeps the answer for a minute, so the request goes to the addresses that were checked."""
    addresses = [QHostAddress(host)]
    if addresses[0].isNull():
        answers: list[list[QHostAddress]] = []
        lookup = QHostInfo.lookupHost(host, lambda answer: answers.append(answer.addresses()))
        try:
            while not answers:
                yield
        finally:
            QHostInfo.abortHostLookup(lookup)
        addresses = answers[0]
    if not addresses:
        raise _Failed("host not found")
    return [address.toString() for address in addresses]


def _request(url: QUrl) -> QNetworkRequest:
    request = QNetworkRequest(url)
    request.setAttribute(
        _Attribute.RedirectPolicyAttribute, QNetworkRequest.RedirectPolicy.ManualRedirectPolicy
    )
    for attribute in (_Attribute.CookieLoadControlAttribute, _Attribute.CookieSaveControlAttribute):
        request.setAttribute(attribute, QNetworkRequest.LoadControl.Manual)
    # Qt would unpack a compressed answer before its size could be checked.
    request.setRawHeader(b"Accept-Encoding", b"identity")
    return request


def _read(reply: QNetworkReply) -> Generator[None, None, bytes]:
    reply.setReadBufferSize(LARGEST_BYTES)
    content = bytearray()
    while not reply.isFinished():
        yield
        status = reply.attribute(_Attribute.HttpStatusCodeAttribute) or 0
        kind = bytes(reply.rawHeader(b"Content-Type")).lower().decode("latin-1")
        if status >= 400:
            raise _Failed(f"HTTP error {status}")
        if status >= 300:
            return b""
        if kind and not any(name in kind for name in _TEXT_TYPES):
            raise _Failed("not a text page")
        content += bytes(reply.readAll())
        if len(content) > LARGEST_BYTES:
            raise _Failed(f"larger than {LARGEST_BYTES // 1_000_000} MB")
    if reply.error() != QNetworkReply.NetworkError.NoError:
        raise _Failed("connection failed")
    return bytes(content)


def _discard(reply: QNetworkReply) -> None:
    reply.abort()
    # PyQt hears of the deletion later, on the main thread, and would then strike out whichever
    # new reply has taken this one's address.
    reply.disconnect()
    sip.delete(reply)
