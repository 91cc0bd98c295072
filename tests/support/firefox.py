"""The system's Firefox, headless, driven by its own protocol, Marionette. Playwright needs a patched one."""

import base64
import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

# The port is any that is free. Without DNS, Firefox cannot look up its maker's hosts.
_PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "dom.ipc.processPrelaunch.enabled": False}
_PATIENCE_SECONDS = 60
ENTER, END = "\ue007", "\ue010"


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


def _until(look, what):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.ask("NewSession")

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def evaluate(self, expression, *arguments):
        return self.ask("ExecuteScript", script=f"return {expression}", args=arguments)

    def find(self, selector, text=""):
        """The first such element that holds `text`, once there is one."""
        look = "[...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))"
        return _until(lambda: self.evaluate(look, selector, text), f"{selector} with {text!r}")

    def click(self, selector, text=""):
        [element] = self.find(selector, text).values()
        self.ask("ElementClick", id=element)

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def double_click(self, element):
        click = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        actions = [{"type": "pointerMove", "origin": element, "x": 0, "y": 0}, *click, *click]
        self.ask("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def screenshot(self):
        return base64.b64decode(self.ask("TakeScreenshot", full=False))

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)) not in (b":", b""):
            length += digit
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox(profile):
    """`profile` is an empty folder."""
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    command = [find_firefox(), "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(_until(lambda: announced.exists() and announced.read_bytes(), "Firefox to start"))
            link = socket.create_connection(("127.0.0.1", port), 2 * _PATIENCE_SECONDS)
            with link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
