"""Selection and arcs, which differ most between browsers, in Firefox.

Playwright drives only its own build of Firefox, so these tests speak Marionette, the protocol that
any Firefox has: each message is a length, a colon and JSON.
"""

import json
import shutil
import socket
import subprocess
import time

import pytest

from tests.review.page.steps import EDGES_OF_WORDS


def eventually(get):
    deadline = time.monotonic() + 60
    while not (value := get()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # its greeting
        self.send("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1).strip(b":"), b""))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error
        return result

    def call(self, function, *arguments):
        script = f"return ({function})(...arguments)"
        return self.send("ExecuteScript", script=script, args=arguments)["value"]

    def wait_for(self, selector, words):
        text_of = "(selector) => document.querySelector(selector)?.textContent ?? ''"
        eventually(lambda: words in self.call(text_of, selector))

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def drag(self, start, end, times=1):
        there, back = ({"type": "pointerMove", "x": int(x), "y": int(y)} for x, y in (start, end))
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        actions = [there, *([down, up] if start == end else [down, back, up]) * times]
        self.call("() => getSelection().removeAllRanges()")
        self.send(
            "PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}]
        )

    def click(self, selector, down=0.5):
        box = self.call("(s) => document.querySelector(s).getBoundingClientRect()", selector)
        point = box["x"] + box["width"] / 2, box["y"] + max(box["height"] * down, 1)
        self.drag(point, point)


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("there is no firefox on PATH")
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            named = profile / "MarionetteActivePort"
            port = int(eventually(lambda: named.exists() and named.read_text()))
            with socket.create_connection(("127.0.0.1", port)) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()


def test_selections_and_arcs_are_explained(linked_site, firefox):
    text = "Ada works for Acme. Globex hired Ben today."
    firefox.send("Navigate", url=f"{linked_site.address}#explain")
    firefox.wait_for("#status .score", "arguments")  # the scores make the header wrap
    firefox.click("#pasted")
    firefox.type(text)
    firefox.wait_for("#marked .text", text)

    firefox.click("#marked b[data-label=Person]")
    firefox.wait_for("#why h3", "Found: Ben of hired")
    firefox.click("#marked .over[data-arc='0:3 14:18']", down=0)
    firefox.wait_for("#why h3", "Found: Ada works_for → Acme")
    firefox.click("#marked mark[data-start='0']")
    firefox.wait_for("#why h3", "Found: Ada at")

    firefox.drag(*firefox.call(EDGES_OF_WORDS, "rks fo"))
    firefox.wait_for("#why h3", "Not found: works for at")
    firefox.drag(*reversed(firefox.call(EDGES_OF_WORDS, "red Ben tod")))
    firefox.wait_for("#why h3", "Not found: hired Ben today at")
    point, _ = firefox.call(EDGES_OF_WORDS, "today")
    firefox.drag(point, point, times=3)
    firefox.wait_for("#correct q", text)
