"""Every request here goes to a server of the test's own, on loopback."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from news import serving
from qgis.core import QgsApplication, QgsNetworkAccessManager
from qgis.PyQt.QtNetwork import QNetworkProxy

from tweet_atlas.core.errors import Cancelled
from tweet_atlas.core.links import is_public
from tweet_atlas.core.progress import SILENT, Progress
from tweet_atlas.gui.downloads import LARGEST_BYTES, download


def only(server):
    return lambda url, addresses: url.startswith(server.url + "/") and addresses == ["127.0.0.1"]


def fetch(server, *paths, seconds=20, progress=SILENT):
    pages = download([server.url + path for path in paths], only(server), seconds, progress)
    return {page.url.removeprefix(server.url): page.failure or page.content for page in pages}


def redirect(target):
    return 302, {"Location": target}, b""


def refresh(target):
    """The page with which t.co answers a browser."""
    tag = f'<META http-equiv="refresh" content="0;URL={target}">'
    return f"<head><noscript>{tag}</noscript><title>{target}</title></head>".encode()


def stall(handler):
    handler.server.closing.wait()


def endless(handler):
    handler.send_response(200)
    handler.end_headers()
    while not handler.server.closing.is_set():
        handler.wfile.write(b"x" * 100_000)


def test_each_address_gets_its_page_or_a_reason():
    routes = {
        "/page": b"hello",
        "/large": b"x" * LARGEST_BYTES,
        "/moved": redirect("/page"),
        "/loop": redirect("/loop"),
        "/mail": redirect("mailto:nobody"),
        "/picture": (200, {"Content-Type": "image/png"}, b"..."),
        "/login": (401, {"WWW-Authenticate": 'Basic realm="news"'}, b""),
        "/endless": endless,
        "/cut": (200, {"Content-Length": 100}, b"half"),
    }
    with serving(routes) as server:
        assert fetch(server, *routes, "/gone") == {
            "/page": b"hello",
            "/large": routes["/large"],
            "/moved": b"hello",
            "/loop": "too many redirects",
            "/mail": "not an http(s) address",
            "/picture": "not a text page",
            "/login": "HTTP error 401",
            "/endless": "larger than 3 MB",
            "/cut": "connection failed",
            "/gone": "HTTP error 404",
        }


def test_a_silent_server_is_given_up():
    with serving({"/slow": stall}) as server:
        assert fetch(server, "/slow", seconds=0.2) == {"/slow": "too slow"}


def test_cancel_does_not_wait_for_a_server():
    with serving({"/slow": stall}) as server, pytest.raises(Cancelled):
        fetch(server, "/slow", seconds=600, progress=Progress(is_cancelled=lambda: bool(server.visits)))


def test_the_default_rule_never_reaches_this_machine():
    with serving({"/page": b"hello"}) as server:
        urls = [f"{server.url}/page", f"http://localhost:{server.server_port}/page"]
        assert [page.failure for page in download(urls, is_public, 20, SILENT)] == [
            "not a public address"
        ] * 2
        assert server.visits == []


def test_refresh_pages_are_followed_but_articles_that_reload_are_kept():
    article = refresh("/no-scripts") + b"news " * 2_000
    routes = {
        "/short": refresh("/page?a=1&amp;region=2"),
        "/page?a=1&region=2": b"hello",
        "/ping": refresh("/pong"),
        "/pong": redirect("/ping"),
        "/live": refresh("/live"),
        "/article": article,
    }
    with serving(routes) as server:
        assert fetch(server, "/short", "/ping", "/live", "/article") == {
            "/short": b"hello",
            "/ping": "too many redirects",
            "/live": routes["/live"],
            "/article": article,
        }


def test_a_short_link_to_a_tweet_is_not_followed(monkeypatch):
    monkeypatch.setattr("tweet_atlas.gui.downloads.is_tweet_link", lambda url: url.endswith("/status"))
    with serving({"/short": refresh("/status")}) as server:
        assert fetch(server, "/short") == {"/short": "a tweet, not an article"}
        assert server.visits == ["/short"]


@pytest.mark.parametrize("forward", [redirect, refresh])
def test_the_rule_holds_for_redirects(forward):
    with (
        serving({"/secret": b"hello"}) as private,
        serving({"/": forward(f"{private.url}/secret")}) as server,
    ):
        assert fetch(server, "/") == {"/": "not a public address"}
        assert private.visits == []


def test_requests_go_through_the_proxy_of_qgis():
    manager = QgsNetworkAccessManager.instance()
    before = manager.fallbackProxy(), manager.excludeList(), manager.noProxyList()
    with serving({}) as server, serving({f"{server.url}/page": b"by proxy"}) as proxy:
        through = QNetworkProxy(QNetworkProxy.ProxyType.HttpProxy, "127.0.0.1", proxy.server_port)
        manager.setFallbackProxyAndExcludes(through, [], [])
        try:
            assert fetch(server, "/page") == {"/page": b"by proxy"}
        finally:
            manager.setFallbackProxyAndExcludes(*before)


def test_many_downloads_on_a_thread_while_the_window_is_busy():
    routes = {f"/{number}": str(number).encode() for number in range(150)}
    with serving(routes) as server, ThreadPoolExecutor() as pool:
        assert fetch(server, "/0") == {"/0": b"0"}
        pages = pool.submit(fetch, server, *routes)
        while not pages.done():
            time.sleep(0.1)
            QgsApplication.processEvents()
        assert pages.result() == routes
