"""A run as an MCP server on standard input and output. It has tools, and no resources or prompts."""

import asyncio
import os
import signal
from contextlib import suppress
from typing import Any

import mcp.types as mcp
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from harness import __version__
from harness.drivers import views
from harness.drivers.seat import Seat, call_of
from harness.errors import HarnessError, InputError
from harness.models.interface import Screenshot, Tool
from harness.tools import object_schema

_HOW_TO_GO_ON = "Each press returns the next screenshot. Go on until you are told to stop."
# A screenshot takes about as many tokens as this much text.
_PICTURE_BYTES = 2000


class McpTools:
    """The rule's own, and two more for what a hosted model does without a tool."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._briefed = self._stopped = False
        self._replies_seen = seat.state.totals.player.calls
        own = seat.state.conversation.preamble.tools
        self._look = _free_name("look", own)
        self._handoff = _free_name("handoff", own)
        look = "Show how to play, and the game as it stands. Call this first. It changes nothing."
        handoff = "Give the plain text that you were asked to write. Only for when you are asked."
        self.offered = (
            Tool(self._look, look, object_schema({})),
            *own,
            Tool(self._handoff, handoff, object_schema({"text": {"type": "string"}})),
        )
        self.instructions = f"Call {self._look} to begin. Then play on until you are told to stop."

    def call(self, name: str, arguments: dict[str, Any]) -> mcp.CallToolResult:
        try:
            view = self._view(name, arguments)
            parts = self._parts(view)
            if name == self._look and view.briefing and not self._briefed:
                # The present comes first, as some clients cut off the end, and its screenshot is last too.
                earlier = views.retold(view.briefing, parts, _PICTURE_BYTES)
                if earlier and view.screenshot:
                    parts += ["# What led here", *earlier, "# The screen now, once more", view.screenshot]
                self._briefed = True
            # Gemini CLI turns an error's pictures into base64 text, and the screen has not changed.
            if view.refused:
                parts = [part for part in parts if isinstance(part, str)]
            self._stopped = view.due == "stop"
            self._replies_seen = self._seat.state.totals.player.calls
            return mcp.CallToolResult(content=list(map(_content, parts)), is_error=view.refused)
        except (HarnessError, OSError) as error:
            self._seat.recover()
            return mcp.CallToolResult(content=[_content(str(error))], is_error=True)

    def _view(self, name: str, arguments: dict[str, Any]) -> views.PlayerView:
        seat = self._seat
        if self._stopped:
            return views.STOP
        if name == self._look:
            return seat.overview()
        request = seat.question()
        if seat.state.totals.player.calls != self._replies_seen:
            raise InputError(f"Nothing was done: the run has moved on since you saw it. Call {self._look}.")
        if name != self._handoff:
            return seat.answer([call_of(name, arguments)])
        if not request.is_handoff:
            raise InputError("No such text is asked for now. Go on playing.")
        text = arguments.get("text")
        if not isinstance(text, str):
            raise InputError(f"{name} needs the argument 'text', a string.")
        return seat.answer(text=text)

    def _parts(self, view: views.PlayerView) -> list[views.TextOrPicture]:
        parts: list[views.TextOrPicture] = [view.briefing.system, _HOW_TO_GO_ON] if view.briefing else []
        parts += [*view.mishaps, *view.new]
        if view.due == "handoff":
            parts.append(f"Here, plain text is given by calling {self._handoff}.")
        if view.screenshot:
            parts.append(view.screenshot)
        return sorted(parts, key=views.is_bulky)


def serve(seat: Seat) -> None:
    asyncio.run(_serve(seat, McpTools(seat)))


async def _serve(seat: Seat, tools: McpTools) -> None:
    async def list_tools(*_: object) -> mcp.ListToolsResult:
        offered = [
            mcp.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters)
            for tool in tools.offered
        ]
        return mcp.ListToolsResult(tools=offered)

    # It never awaits, so calls that arrive together run one after another, and a signal falls between them.
    async def call_tool(_: object, call: mcp.CallToolRequestParams) -> mcp.CallToolResult:
        return tools.call(call.name, call.arguments or {})

    def leave() -> None:
        seat.close()
        os._exit(0)  # The SDK's thread is blocked on standard input, and an ordinary exit would wait for it.

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        with suppress(AttributeError, NotImplementedError):  # Windows has no such handlers.
            asyncio.get_running_loop().add_signal_handler(getattr(signal, name), leave)
    server: Server[Any] = Server(
        "harness",
        version=__version__,
        instructions=tools.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _free_name(name: str, taken: tuple[Tool, ...]) -> str:
    while any(tool.name == name for tool in taken):
        name += "_"
    return name


def _content(part: views.TextOrPicture) -> mcp.ContentBlock:
    if isinstance(part, Screenshot):
        return mcp.ImageContent(type="image", data=part.base64, mime_type="image/png")
    return mcp.TextContent(type="text", text=part or "(nothing)")
