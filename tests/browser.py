"""Headless browsers on one local file: Chromium through its DevTools pipe, and Firefox through Marionette."""

import json
import os
import select
import shutil
import socket
import subprocess
import time
from base64 import b64decode

import pytest

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """`requests` lists every address that the open page asked for, and `errors` what it logged or threw."""

    def __init__(self, profile):
        program = next(
            filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
        )
        if program is None or os.name != "posix":
            pytest.skip("the page is tested in Chromium, on Linux or macOS, and none is on PATH")
        command = [
            program,
            *FLAGS.split(),
            f"--user-data-dir={profile}",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        # Chromium reads commands from descriptor 3 and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._buffer, self._calls, self._session = b"", 0, {}
        self.requests, self.errors = [], []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != self._calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, path, width=1280, height=800, fragment=""):
        self.call("Emulation.setTouchEmulationEnabled", enabled=width < 600)
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=width < 600,
        )
        for url in ("about:blank", path.as_uri() + fragment):
            self.requests, self.errors, self._loaded = [], [], False
            self.call("Page.navigate", url=url)
            while not self._loaded:
                self._receive()

    def js(self, expression):
        """The expression's value once the page has drawn itself."""
        # Drawing can resize the map, which then draws again, so wait for three frames with nothing to do.
        drawn = """(async () => {
            for (let calm = 0; calm < 3; ) {
                await new Promise(requestAnimationFrame);
                calm = typeof map === "object" && map.pending ? 0 : calm + 1;
            }
        })()"""
        answer = self.call(
            "Runtime.evaluate",
            expression=f"{drawn}.then(() => ({expression}))",
            awaitPromise=True,
            returnByValue=True,
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.js(f"[...document.querySelectorAll({selector!r})].map(element => element.textContent)")

    def drag(self, start, end):
        for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def swipe(self, start, end):
        """With a finger, in ten steps."""
        for step in range(11):
            x, y = (first + (last - first) * step / 10 for first, last in zip(start, end, strict=True))
            kind = "touchMove" if step else "touchStart"
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": x, "y": y}])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def back(self):
        self.js("new Promise(done => (addEventListener('popstate', () => done()), history.back()))")

    def box(self, selector):
        return self.js(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def click(self, selector):
        self.js(f"document.querySelector({selector!r}).scrollIntoView({{block: 'nearest'}})")
        box = self.box(selector)
        middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.drag(middle, middle)

    def type(self, selector, text):
        self.js(f"(field => (field.focus(), field.select()))(document.querySelector({selector!r}))")
        self.call("Input.insertText", text=text)

    def press(self, *keys):
        for key in keys:
            code = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **code)
            self.call("Input.dispatchKeyEvent", type="keyUp", **code)

    def screenshot(self, path):
        self.js("0")
        path.write_bytes(b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self):
        self._process.terminate()
        self._process.communicate()

    def _receive(self):
        while b"\0" not in self._buffer:
            assert select.select([self._process.stdout], [], [], 120)[0], "Chromium does not answer"
            chunk = self._process.stdout.read(1 << 16)
            assert chunk, "Chromium has stopped"
            self._buffer += chunk
        text, _, self._buffer = self._buffer.partition(b"\0")
        message = json.loads(text)
        method = message.get("method")
        if method == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        elif method in ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"):
            self.errors.append(message["params"])
        elif method == "Page.loadEventFired":
            self._loaded = True
        return message


class Firefox(Browser):
    """Opens, reads, clicks, drags, types and goes back as `Browser` does."""

    PREFERENCES = (
        ("marionette.port", 0),
        ("network.dns.disabled", True),
        ("network.proxy.type", 0),
        ("network.captive-portal-service.enabled", False),
        ("network.connectivity-service.enabled", False),
    )

    def __init__(self, profile):
        program = shutil.which("firefox") or shutil.which("firefox-esr")
        if program is None:
            pytest.skip("Firefox is not on PATH")
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in self.PREFERENCES)
        (profile / "user.js").write_text("\n".join(lines))
        self._process = subprocess.Popen(
            [program, "--headless", "--marionette", "--no-remote", "--profile", str(profile)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": str(profile)},
        )
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
        while not (port.exists() and port.read_text()):
            assert self._process.poll() is None and time.monotonic() < deadline, "Firefox does not start"
            time.sleep(0.1)
        self._socket = socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120)
        self._stream, self._calls = self._socket.makefile("rb"), 0
        self._receive()
        self.call("WebDriver:NewSession")

    def call(self, method, **params):
        self._calls += 1
        message = json.dumps([0, self._calls, method, params]).encode()
        self._socket.sendall(b"%d:%b" % (len(message), message))
        *_, error, result = self._receive()
        assert error is None, error
        return result

    def open(self, path, width=1280, height=800, fragment=""):
        self.call("WebDriver:SetWindowRect", width=width, height=height)
        for url in ("about:blank", path.as_uri() + fragment):
            self.call("WebDriver:Navigate", url=url)

    def js(self, expression):
        # Drawing can resize the map, which then draws again, so wait for three frames with nothing to do.
        drawn = """(async () => {
            for (let calm = 0; calm < 3; ) {
                await new Promise(requestAnimationFrame);
                calm = typeof map === "object" && map.pending ? 0 : calm + 1;
            }
        })()"""
        script = f"return {drawn}.then(() => ({expression}))"
        return self.call("WebDriver:ExecuteScript", script=script, args=[])["value"]

    def drag(self, start, end):
        first, last = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end))
        steps = [first, {"type": "pointerDown", "button": 0}, last, {"type": "pointerUp", "button": 0}]
        self.call("WebDriver:PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def type(self, selector, text):
        self.js(f"(field => (field.focus(), field.select()))(document.querySelector({selector!r}))")
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.call("WebDriver:PerformActions", actions=[{"type": "key", "id": "keys", "actions": keys}])

    def screenshot(self, path):
        path.write_bytes(b64decode(self.call("WebDriver:TakeScreenshot", full=False)["value"]))

    def close(self):
        self._stream.close()
        self._socket.close()
        super().close()

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        assert length, "Firefox has stopped"
        return json.loads(self._stream.read(int(length)))
