import asyncio
import base64
import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

import harness as api
from harness.record import events as ev
from tests.support.command import HARNESS, harness, report
from tests.support.full_disk import full_disk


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


def test_what_is_said_to_be_saved_is_in_the_log_for_any_other_driver():
    with served("run", "--rule", "edit") as (_, call):
        for number in range(8):
            assert words(call("edit_notes", add=[f"fact {number}"])).startswith("saved")
            assert last_notes().endswith(f"fact {number}")
    harness("turn", "run", "--press", "a")
    [turn] = api.open_run("run").turns
    assert (turn.buttons, turn.notes.split("\n")) == (("a",), [f"fact {number}" for number in range(8)])
    assert api.replay("run")


def last_notes():
    return [event.text for event in api.open_run("run").events if isinstance(event, ev.Notes)][-1]


def test_a_refused_write_holds_no_picture():
    with served("run") as (_, call):
        for _ in range(5):
            refusal = call("update_notes", notes="x" * 9000)
            assert refusal["isError"] and [part["type"] for part in refusal["content"]] == ["text"]
        assert call("press_button", buttons=["a"])["content"][-1]["type"] == "image"
    assert [turn.buttons for turn in api.open_run("run").turns] == [("a",)]


@pytest.mark.parametrize(
    ("turns", "filler"), [(19, "word " * 750), (19, "字" * 1250), (20, "word " * 750), (39, "")]
)
def test_after_reconnecting_the_present_comes_first_and_all_of_it_fits(turns, filler):
    with served("run", "--rom", "courier") as (_, call):
        for turn in range(turns):
            if turn == 20:
                call("handoff", text="my handoff")
            call("update_notes", notes=f"page {turn}. {filler}")
            last = call("press_button", buttons=[["start", "a", "down"][turn % 3]])
    with served("run") as (_, call):
        result = call("look")
    present, past = words(result).split("# What led here")
    pictures = [part for part in result["content"] if part["type"] == "image"]
    assert f"<notes>\npage {turns - 1}." in present and "[picture]" in present
    assert ("calling handoff" in present, "my handoff" in present) == (turns == 20, turns == 39)
    assert pictures[0] == result["content"][-1] == last["content"][-1]
    assert "Older turns are left out" in past and f"page {turns - 1}." in past
    assert len(words(result).encode()) < 30_000 and len(pictures) < 15
    from_a_shell = harness("turn", "run").stdout
    assert len(from_a_shell.encode()) < 30_000 and f"<notes>\npage {turns - 1}." in from_a_shell


def test_a_failed_write_is_an_error_with_its_cause_and_play_goes_on_afterwards():
    with served("run") as (server, call):
        call("press_button", buttons=["start"])
        with full_disk(server.pid):
            failure = call("update_notes", notes="lost")
        assert failure["isError"] and "disk is full" in words(failure) and "saved" not in words(failure)
        assert not call("press_button", buttons=["a"])["isError"]
    assert [turn.buttons for turn in api.open_run("run").turns] == [("start",), ("a",)]
    assert api.replay("run")


@pytest.mark.slow
def test_a_turn_from_the_shell_is_seen_by_look_and_never_answered_blind():
    with served("run", "--rom", "courier") as (_, call):
        before = call("look")["content"][-1]
        harness("turn", "run", "--notes", "from the shell", "--press", "start")
        after = call("look")
        assert "from the shell" in words(after) and after["content"][-1] != before
        shown = Path(report("turn", "run", "--press", "a")["screenshot"]).read_bytes()
        for _ in range(2):
            refusal = call("press_button", buttons=["b"])
            assert refusal["isError"] and "Call look" in words(refusal)
        assert base64.b64decode(call("look")["content"][-1]["data"]) == shown
        assert not call("press_button", buttons=["up"])["isError"]
    assert [turn.buttons for turn in api.open_run("run").turns] == [("start",), ("a",), ("up",)]


@pytest.mark.slow
def test_the_screen_and_the_question_come_before_very_large_notes(short):
    page = "word " * 12_000
    with served("run", "--rule", short, "--set", "memory_bytes=100000") as (_, call):
        call("update_notes", notes=page)
        results = [call("press_button", buttons=["start"]), call("look")]
        call("press_button", buttons=["a"])
        results.append(call("look"))
    for result in results:
        assert "[picture]" in words(result)[:10_000] and page in words(result)
    assert "calling handoff" in words(results[-1])[:10_000]
    assert "Screenshot: " in harness("turn", "run").stdout[:10_000]
