"""Headless Chromium, driven by the DevTools protocol over a pair of pipes."""

import base64
import io
import json
import os
import select
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from tests.harness import DEADLINE, wait_until

FLAGS = (
    "--headless --no-sandbox --disable-gpu --no-first-run --no-proxy-server "
    "--disable-background-networking --disable-component-update --remote-debugging-pipe"
)


class Pipes:
    def __init__(self, to_browser, from_browser):
        self._out, self._in, self._unread = to_browser, from_browser, b""
        self._calls, self._lock = 0, threading.Lock()
        self.errors = []  # exceptions, failed requests and policy violations

    def call(self, method, params, session):
        with self._lock:
            self._calls += 1
            request = {"id": self._calls, "method": method, "params": params, **session}
            os.write(self._out, json.dumps(request).encode() + b"\0")
            while (reply := self._read()).get("id") != self._calls:
                event = reply.get("params", {})
                if "exceptionDetails" in event or event.get("entry", {}).get("level") == "error":
                    self.errors.append(event)
        assert "error" not in reply, reply
        return reply["result"]

    def _read(self):
        while b"\0" not in self._unread:
            assert select.select([self._in], [], [], DEADLINE)[0], "Chromium does not answer"
            data = os.read(self._in, 1 << 20)
            assert data, "Chromium has ended"
            self._unread += data
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)


class Tab:
    """In a window of its own. `errors` are those of all the browser's tabs."""

    def __init__(self, pipes):
        self._pipes, self.errors = pipes, pipes.errors
        self._target = pipes.call(
            "Target.createTarget", {"url": "about:blank", "newWindow": True}, {}
        )
        self._session = pipes.call("Target.attachToTarget", self._target | {"flatten": True}, {})
        self.call("Runtime.enable")
        self.call("Log.enable")

    def call(self, method, **params):
        return self._pipes.call(method, params, self._session)

    @contextmanager
    def another(self):
        tab = Tab(self._pipes)
        try:
            yield tab
        finally:
            self._pipes.call("Target.closeTarget", tab._target, {})

    @contextmanager
    def hidden(self):
        """Its window is minimised."""
        window = self.call("Browser.getWindowForTarget")["windowId"]

        def become(state, hidden):
            self.call("Browser.setWindowBounds", windowId=window, bounds={"windowState": state})
            wait_until(lambda: self.evaluate("document.hidden") == hidden)

        become("minimized", True)
        try:
            yield
        finally:
            become("normal", False)

    def go(self, url):
        self.call("Page.navigate", url=url)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def evaluate(self, script):
        options = {"returnByValue": True, "awaitPromise": True, "userGesture": True}
        return self.call("Runtime.evaluate", expression=script, **options)["result"].get("value")

    def screenshot(self, **options):
        png = base64.b64decode(self.call("Page.captureScreenshot", **options)["data"])
        return np.array(Image.open(io.BytesIO(png)).convert("RGB"))


@contextmanager
def browser():
    """One blank tab."""
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    (its_in, to_it), (from_it, its_out) = os.pipe(), os.pipe()
    # ROS's wheels put their own libraries on this path.
    environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        on_3_and_4 = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        words = [*on_3_and_4, program, *FLAGS.split(), f"--user-data-dir={profile}"]
        process = subprocess.Popen(words, stdin=its_in, stdout=its_out, env=environment)
        os.close(its_in), os.close(its_out)
        try:
            yield Tab(Pipes(to_it, from_it))
        finally:
            process.terminate()
            process.wait()
            os.close(to_it), os.close(from_it)
