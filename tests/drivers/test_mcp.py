import asyncio
import base64
import json
import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

import harness as api
from harness.record import events as ev
from tests.support.command import HARNESS, harness


@contextmanager
def served(*arguments):
    """A server, and a function that calls its tools in the protocol's own words."""
    command = [*HARNESS, "mcp", *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def ask(method, **parameters):
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            print(json.dumps(message), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        client = {"name": "test", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin, flush=True)
        yield server, lambda tool, /, **given: ask("tools/call", name=tool, arguments=given)


def words(result):
    return "\n".join(part.get("text", "[picture]") for part in result["content"])


def test_the_sdks_client_plays_through_a_handoff(short):
    from mcp import Client, StdioServerParameters

    arguments = [*HARNESS[1:], "mcp", "--out", "run", "--rule", short, "--turns", "3"]

    async def play():
        async with Client(
            StdioServerParameters(command=HARNESS[0], args=arguments, env=dict(os.environ))
        ) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["look", "press_button", "update_notes", "handoff"]
            assert not client.server_capabilities.resources and not client.server_capabilities.prompts
            assert "video game" in (await client.call_tool("look", {})).content[0].text
            first = await client.call_tool("press_button", {"buttons": ["start"]})
            await client.call_tool("press_button", {"buttons": ["a"]})
            await client.call_tool("handoff", {"text": "so far"})
            assert "ended" in (await client.call_tool("press_button", {"buttons": []})).content[0].text
            return base64.b64decode(first.content[-1].data)

    screenshot, run = asyncio.run(play()), api.open_run("run")
    assert screenshot == run.request_at(2).screenshot.png
    assert [event.text for event in run.events if isinstance(event, ev.Handoff)] == ["so far"]
    assert run.external and run.status == "turn_limit" and api.replay(run)


def test_writes_one_at_a_time_forfeit_nothing_and_outlive_a_kill(short):
    with served("run", "--rule", short) as (server, call):
        call("press_button", buttons=["start"])
        for number in range(5):
            assert words(call("update_notes", notes=f"page {number}")).startswith("saved")
        assert call("update_notes", notes="x" * 9000)["isError"]
        server.kill()
    with served("run", "--rule", short) as (server, call):
        assert "saved" not in words(call("press_button", buttons=["a"]))
        for number in range(5):
            call("update_notes", notes=f"last {number}")
        assert "last 4" in words(call("handoff", text="so far"))
    run = api.open_run("run")
    assert [event.buttons for event in run.events if isinstance(event, ev.Played)] == [("start",), ("a",)]
    assert "page 4" in [event.text for event in run.events if isinstance(event, ev.Notes)]
    assert run.status == "waiting" and api.replay(run)


@pytest.mark.skipif(os.name == "nt", reason="SIGTERM cannot be handled there.")
def test_one_window_and_bad_input(short, tmp_path):
    with served("run", "--rule", short, "--one-window") as (server, call):
        before = (tmp_path / "run/events.jsonl").read_bytes()
        call("look")
        for tool, given in [
            ("press_button", {"buttons": ["jump"]}),
            ("press_button", {"buttons": 3}),
            ("handoff", {"text": "too soon"}),
            ("read_memory", {}),
        ]:
            assert call(tool, **given)["isError"]
        assert (tmp_path / "run/events.jsonl").read_bytes() == before
        call("press_button", buttons=["start"])
        assert "calling handoff" in words(call("press_button", buttons=["a"]))
        for result in (call("handoff", text="go east"), call("look"), call("press_button", buttons=["a"])):
            assert words(result).startswith("Your part is done") and len(result["content"]) == 1
        server.send_signal(signal.SIGTERM)
        assert server.wait(30) == 0
    assert (api.open_run("run").status, api.open_run("run").totals.turns) == ("waiting", 2)
    assert "go east" in harness("turn", "run").stdout
