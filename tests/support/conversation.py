"""Talking to a model without a game."""

import io
from contextlib import closing, contextmanager
from functools import cache
from unittest.mock import patch

import msgspec
from PIL import Image

from harness.models.catalog import resolve_model
from harness.models.connect import connect, encode
from harness.models.interface import Reply, Request, Screenshot, Tool, ToolResult, UserMessage
from tests.support.server import Server

BUTTONS = {
    "type": "array",
    "items": {"type": "string", "enum": ["a", "b", "start", "up", "down", "left", "right"]},
}
TOOLS = (
    Tool("press_button", "Press.", {"type": "object", "properties": {"buttons": BUTTONS}}),
    Tool("update_notes", "Write.", {"type": "object", "properties": {"notes": {"type": "string"}}}),
)
SCHEMA = {
    "type": "object",
    "properties": {"thought": {"type": "string"}, "notes": {"type": ["string", "null"]}, "buttons": BUTTONS},
    "required": ["thought", "notes", "buttons"],
    "additionalProperties": False,
}
SYSTEM = "Play the game from what you see. " * 120


@cache
def _png(frame):
    file = io.BytesIO()
    Image.new("RGB", (480, 320), f"#{frame[:6]}").save(file, "PNG")
    return file.getvalue()


def screenshot(number):
    return Screenshot(f"{number:06x}".ljust(32, "0"), _png)


class Conversation:
    """A window that grows as the turn loop's does. Each reply goes through JSON, as in a run's log."""

    def __init__(self, name, base_url=None, *, json_mode=False, seed=0, **options):
        self.settings = resolve_model(name, own_address=base_url is not None, **options)
        self.retries, self.fragments = [], []
        self.model = connect(self.settings, base_url=base_url, seed=seed)
        self.messages = ()
        self._json_mode = json_mode
        self._handoff = None

    def attempting(self, quote):
        pass

    def lost(self, reason, fragment):
        self.fragments.append(fragment)

    def retrying(self, reason, wait):
        self.retries.append((reason, wait))

    def close(self):
        self.model.close()

    def say(self, *parts, handoff=False):
        if self._handoff:
            parts, self._handoff = (self._handoff, *parts), None
        messages = (*self.messages, UserMessage(parts)) if parts else self.messages
        request = Request(
            system=SYSTEM,
            tools=() if self._json_mode else TOOLS,
            messages=messages,
            json_schema=SCHEMA if self._json_mode and not handoff else None,
            is_handoff=handoff,
        )
        line = msgspec.json.encode(self.model.ask(request, encode(self.settings, request), self))
        assert b"\n" not in line
        reply = msgspec.json.decode(line, type=Reply)
        if reply.stop == "done" and (reply.calls or reply.text.strip()):
            messages += (reply, *(ToolResult(call.id, "ok") for call in reply.calls))
        self.messages = messages
        return reply

    def turn(self, screen=None, notes=""):
        texts = () if notes is None else (f"<notes>{notes}</notes>",)
        return self.say(*texts, screenshot(len(self.messages) if screen is None else screen))

    def hand_off(self):
        reply = self.say("Write your handoff, in plain text.", handoff=True)
        self.messages, self._handoff = (), reply.text
        return reply


@contextmanager
def talking_to(name, *script, env=None, settings=None, **server_options):
    """A conversation with a strict server of its own, which is its `server`."""
    with (
        Server(*script, keep=True, **server_options) as server,
        patch.dict("os.environ", server.env | (env or {})),
        closing(Conversation(name, server.base_url(name), **(settings or {}))) as conversation,
    ):
        conversation.server = server
        yield conversation
