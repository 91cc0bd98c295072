"""The Python API, as a researcher uses it from a script or a notebook."""

import inspect
import os
from pathlib import Path
from unittest import mock

import pytest
from jupyter_client.manager import start_new_kernel

import harness
from harness.cli.app import load_command
from harness.errors import InputError
from harness.models.connect import encode
from harness.models.prices import cost_of
from harness.record.events import Call, Forked
from harness.record.run import digest
from tests.support.playing import play, rule_file
from tests.support.records import contents, course, edit_event, events
from tests.support.server import ENV, Server


def walker(request):
    if request.is_handoff:
        return harness.Reply(text="Walking.")
    return harness.act("start", "up", notes=f"{len(request.messages)} messages")


def test_a_stepped_run_equals_a_played_one_also_across_a_break():
    rule = rule_file(handoff_every=3)
    played = harness.play(walker, rule=rule, turns=7)
    with harness.start(name="me", rule=rule, turns=7) as game:
        for _ in range(3):
            assert game.request() is game.request()
            game.answer(walker(game.request()))
    assert (game.run.status, game.run.totals.turns) == ("waiting", 3)
    game = harness.start(game.run)
    while request := game.request():
        game.answer(walker(request))
    assert (game.run.status, game.run.header.setup.model.name) == ("turn_limit", "me")
    assert course(game.run.path) == course(played.path)
    assert harness.replay(game.run).requests == 9

    before = contents(game.run.path)
    with harness.start(game.run) as finished, pytest.raises(InputError, match="has ended"):
        finished.answer(harness.act("a"))
    assert contents(game.run.path) == before


def test_a_wrong_answer_leaves_the_question_open_and_an_exception_is_recorded():
    with pytest.raises(ZeroDivisionError), harness.start(turns=5) as game:
        for wrong in ("a", None, {"text": "a"}, harness.Reply(cost_usd=-1)):
            with pytest.raises(InputError, match=r"harness\.Reply"):
                game.answer(wrong)
        game.answer(harness.Reply(calls=(harness.call("press_button", buttons=["x"]),)))
        assert game.request().new_text.startswith('There is no button "x"')
        raise ZeroDivisionError
    assert (game.run.status, len(events(game.run.path, Call))) == ("failed", 1)


def test_nobody_steps_in_anothers_run_unseen():
    for run in (harness.play("random", turns=1), harness.play(walker, turns=1)):
        with pytest.raises(InputError, match=r"[Ff]ork it"):
            harness.start(run, turns=2)


def test_a_player_can_end_the_run():
    def tires(request):
        return harness.end_run("Enough.") if len(request.messages) > 4 else harness.act("a")

    run = harness.play(tires)
    assert (run.status, run.totals.turns, harness.replay(run).ok) == ("quit", 2, True)
    assert harness.resume(run, tires).events == run.events


def test_a_fork_keeps_the_window_only_for_the_same_player():
    parent = harness.play(walker, turns=4, out="logs/parent")
    same, other, hosted = (
        harness.fork("parent@2", player) for player in (walker, lambda _: harness.act(), "random")
    )
    assert course(same.path) == course(parent.path)
    assert [events(run.path, Forked)[0].fresh_window for run in (same, other, hosted)] == [False, True, True]
    assert [run.header.setup.model.name for run in (other, hosted)] == ["<lambda>", "random"]
    with pytest.raises(InputError, match="Give that function"):
        harness.fork(parent, turns=5)


def test_a_sweep_of_functions_is_extended_and_keeps_its_players_apart():
    def pressing(button):
        return lambda _: harness.act(button)

    players = [{"a": pressing("a"), "b": pressing("b")}, {"mine": walker}]
    first, longer = harness.sweep(players, turns=1), harness.sweep(players, turns=2, seeds=2, jobs=2)
    assert {run.path for run in first} < {run.path for run in longer}
    assert [arm.runs for arm in harness.compare(longer).arms] == [2, 2, 2]
    forks = harness.sweep(walker, name="later", start_from=f"{first[0].path}@1", turns=2)
    assert [(run.header.setup.model.name, run.header.lineage[0].turn) for run in forks] == [("later", 1)]
    (from_the_end,) = harness.sweep(walker, name="last", start_from=[forks[0]], turns=3)
    assert from_the_end.header.lineage[-1].id == forks[0].header.id
    with pytest.raises(InputError, match="start_from takes a text"):
        harness.sweep(walker, start_from=3)
    with pytest.raises(InputError, match="take a name"):
        harness.compare(forks, measure=3)
    with pytest.raises(ZeroDivisionError):
        harness.sweep(lambda _: 1 / 0, turns=1)
    with pytest.raises(InputError, match="seeds"):
        harness.sweep(walker, seeds=2.0)


def test_a_replay_names_its_mismatch():
    run = harness.play("random", turns=3)
    edit_event(run.path, "played", 2, lambda event: event.update(frames=1))
    verdict = harness.replay(run)
    assert (bool(verdict), verdict.mismatch.turn) == (False, 2)


def test_request_at_gives_what_was_sent_in_any_order():
    with Server() as server:
        run = play(server, rule=rule_file(handoff_every=2), turns=5)
    calls = events(run.path, Call)
    for call in [*calls, *reversed(calls)]:
        assert digest(encode(run.header.setup.model, run.request_at(call.turn, call.role))) == call.sent.body
    with pytest.raises(InputError, match="no player request at turn 6"):
        run.request_at(6)


@pytest.mark.parametrize("name", ["kimi-k3", "claude-fable-5-2", "gpt-6-sol", "gemini/gemini-3.5-flash"])
def test_a_wrapped_model_is_billed_to_the_run_and_held_to_its_cap(name):
    with Server(faults=[None, "rate_limit"]) as server, mock.patch.dict(os.environ, ENV):
        hosted = harness.model(name, base_url=server.base_url(name))

        def second_thoughts(request):
            try:
                if len(request.messages) < 6:
                    return harness.act("start", text="Past the title.")
                hosted(request)
                return hosted(request)
            except Exception:
                return harness.act()

        run = harness.play(second_thoughts, max_cost=0.04)
    bill = [cost_of(usage, hosted.settings.prices) for usage in server.bill]
    assert (run.status, server.refusals) == ("cost_limit", [])
    assert 0.02 < sum(bill) <= 0.04 + max(bill)
    assert run.totals.own.cost_usd == pytest.approx(sum(bill))
    assert harness.replay(run)


def test_a_cap_on_a_function_that_reports_no_costs_stops_it():
    run = harness.play(walker, max_cost=1)
    assert (run.status, run.totals.own.calls) == ("cost_limit", 20)


def test_the_keywords_are_the_command_lines_and_a_notebook_can_see_them():
    for command in ("play", "fork", "resume", "sweep"):
        flags = {flag for each in load_command(command).params for flag in each.opts}
        keywords = {
            name.removeprefix("start_") for name in inspect.signature(getattr(harness, command)).parameters
        }
        only_here = {f"--{name.replace('_', '-')}" for name in keywords} - flags
        assert only_here <= {"--player", "--players", "--run", "--moment", "--name"} and len(keywords) > 9
    assert "max_cost" in inspect.signature(harness.sweep).parameters
    assert "fork" in dir(harness)


@pytest.mark.slow
def test_a_jupyter_kernel_sweeps_forks_and_compares():
    cell = """
import asyncio, harness
asyncio.get_running_loop()
def walker(request):
    return harness.act("start", "a")
runs = harness.sweep(walker, rule=["old", "new"], turns=2)
forked = harness.fork(f"{runs[0].path}@1", walker, turns=3)
print(len(harness.compare(runs, forked).arms), "arms", harness.replay(forked).ok)
"""
    manager, client = start_new_kernel(cwd=str(Path.cwd()))
    said = []
    try:
        result = client.execute_interactive(
            cell, timeout=120, output_hook=lambda out: said.append(out["content"])
        )
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    streams = "".join(each.get("text", "") for each in said)
    assert result["content"]["status"] == "ok", result["content"]
    assert "3 arms True" in streams and "[2/2] walker-new-seed1" in streams
