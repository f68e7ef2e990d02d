"""Made-up news for tests, and a web server on loopback to serve it."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

THEMES = {
    "sport": "striker goalkeeper penalty referee stadium league tackle trophy midfield coach",
    "weather": "blizzard snowfall forecast thunder flooding drizzle frost hailstorm gale sleet",
    "business": "profits shares merger investors revenue dividend takeover bankers exports inflation",
}


def stories(each=12, words=60, seed=0):
    """(text, category) pairs."""
    generator = np.random.default_rng(seed)
    return [
        ("The " + " and the ".join(generator.choice(theme.split(), words)) + ".", category)
        for category, theme in THEMES.items()
        for _ in range(each)
    ]


def page(text):
    return (
        "<html><head><title>News</title><script>var tracker = 1;</script></head><body>"
        f"<nav><a href='/'>Frontpage</a></nav><article><p>{text}</p></article></body></html>"
    ).encode()


def rss(pairs, title="Daily"):
    items = "".join(
        f"<item><description>&lt;p&gt;{text}&lt;/p&gt;</description>"
        + (f"<category>{category}</category>" if category else "")
        + "</item>"
        for text, category in pairs
    )
    return f"<rss version='2.0'><channel><title>{title}</title>{items}</channel></rss>".encode()


@contextmanager
def serving(routes):
    """Serves `routes`: path -> body, or (status, headers, body), or a function of the handler.

    Gives the server, with its `url` and the `visits` that it had.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.visits.append(self.path)
            answer = routes.get(self.path, (404, {}, b""))
            with suppress(ConnectionError):
                if callable(answer):
                    answer(self)
                    return
                status, headers, body = (200, {}, answer) if isinstance(answer, bytes) else answer
                self.send_response(status)
                for name, value in {
                    "Content-Type": "text/html",
                    "Content-Length": len(body),
                    **headers,
                }.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
    server.request_queue_size = 64
    server.server_bind()
    server.server_activate()
    server.url, server.visits, server.closing = (
        f"http://127.0.0.1:{server.server_port}",
        [],
        threading.Event(),
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server
    finally:
        server.closing.set()
        server.shutdown()
        server.server_close()
