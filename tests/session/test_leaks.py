"""No key goes astray, and a run holds no part of an address or a path."""

from pathlib import Path

import pytest

from tests.support.command import harness
from tests.support.playing import play, play_command, resume
from tests.support.records import edit_header
from tests.support.server import ENV, Canned, Server, chat_stream, press


@pytest.fixture(autouse=True)
def no_way_out(monkeypatch):
    """Were a key to stray, it would reach only a closed port of this machine."""
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1")
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")


def stored_text(folder):
    return "".join(
        path.read_text("utf-8")
        for path in Path(folder).rglob("*")
        if path.suffix in (".json", ".jsonl", ".txt")
    )


def test_a_key_that_went_to_a_given_address_goes_to_no_other():
    with Server() as server:
        gateway, sculptor = server.options("kimi-k3"), ["--sculptor", "kimi-k3"]
        play(server, turns=1, out="run")
        for command, missing in [
            ([*gateway, *sculptor], "--sculptor-base-url"),
            (["sweep", *gateway, *sculptor], "--sculptor-base-url"),
            (["--model", "kimi-k3", *sculptor, "--sculptor-base-url", gateway[-1]], "--base-url"),
            (["fork", "run@1", *sculptor], "--sculptor-base-url"),
            (["fork", "run@1", "--model", "kimi-k3.1-pro"], "--base-url"),
        ]:
            assert f"Give {missing} too" in harness(*command, "--turns", 2, env=ENV, expect=2).stderr
    assert server.requests == 1


def test_an_address_that_was_given_at_a_resume_stays_in_force():
    with Server() as server:
        run = play(server, turns=1, out="run")
        edit_header(run.path, lambda header: header["setup"]["model"].update(own_address=False))
        assert resume(server, run, turns=2).status == "turn_limit"
    assert server.requests == 2


@pytest.mark.parametrize("model", ["kimi-k3", "claude-fable-5-2"])
def test_no_part_of_an_address_is_stored(model):
    with Server() as server:
        host = server.url.removeprefix("http://")
        server.faults = iter([Canned({"error": f"{host} is busy for tok_SECRET, with q%5FHIDDEN"}, 503)])
        run = play(server, model, base_url=f"{server.url}/tok_SECRET/v1?key=q_HIDDEN", out="run")
    assert (run.status, server.requests) == ("rejected", 2)
    assert [part for part in ("SECRET", "HIDDEN", "127.0.0.1") if part in stored_text("run")] == []


def test_a_model_that_is_named_by_its_path_is_asked_by_it_and_stored_without():
    path, asked = "/home/ann/models/q.gguf", []

    def script(prompt):
        asked.append(prompt.model)
        return chat_stream(calls=[press("a")], model=path)

    with Server(script, faults=[Canned({"error": f"{path} is loading"}, 503)]) as server:
        play_command(server, "--turns", 1, model=f"vllm/{path}", out="logs/run")
        harness("resume", "run", "--turns", 2, env=ENV)
        harness("sweep", *server.options(f"vllm/{path}"), "--turns", 1, env=ENV)
    assert asked == [path] * 3
    assert "home/ann" not in stored_text("logs") and "q.gguf" in stored_text("logs")
    assert not list(Path("logs").rglob("*ann*"))
    harness("replay", "run", env={"HARNESS_HOME": "another-user"})
