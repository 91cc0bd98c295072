"""Every attempt that reached a model counts, and no command spends past a cap by more than one call."""

import itertools
import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

import harness as package
from harness.record.events import Call, Lost
from harness.record.locate import find_runs
from tests.support.command import harness, report, started
from tests.support.playing import billed, play, play_command, resume
from tests.support.records import contents, events
from tests.support.roms import advance_rom, game_boy_rom
from tests.support.server import ENV, Answer, Server, chat_stream, press
from tests.support.server import play as ordinary
from tests.support.storms import storm

WINS_AT_ONCE = """
name = "A short game"
[[milestone]]
name = "Started"
final = true
when = [{ address = 0xC001, at_least = 1 }]
"""


def one_press(prompt):
    return Answer("Nothing moves.", [] if prompt.is_handoff else [press("a")])


def long_reply(prompt):
    return Answer(calls=[press("a")], output_tokens=20_000)


@pytest.mark.parametrize("model", ["claude-fable-5-2", "kimi-k3", "gpt-6-sol"])
def test_cut_streams_count_and_the_cap_is_checked_between_attempts(model):
    with Server(faults=itertools.cycle(["cut", "dropped", "stream_error", None])) as server:
        run = play(server, model, max_cost=0.2)
    bill = billed(server, run)
    assert (run.status, run.totals.own.lost) == ("cost_limit", server.requests - run.totals.own.calls)
    assert sum(bill) <= 0.2 + max(bill)
    assert 0.95 * sum(bill) <= run.totals.own.cost_usd
    assert [len(turn.lost) for turn in run.turns] == [3] * run.totals.turns
    assert all(turn.cost_usd > turn.calls[0].reply.cost_usd for turn in run.turns)
    harness("replay", run.path)


@pytest.mark.parametrize("model", ["kimi-k3", "claude-fable-5-2"])
def test_a_reply_with_a_finish_reason_is_complete(model):
    with Server(faults=itertools.repeat("no_done"), fault_script=long_reply) as server:
        run = play(server, model, max_cost=1)
    assert run.totals.turns == server.requests <= 3
    assert run.totals.own.cost_usd == pytest.approx(sum(billed(server, run)))


def test_a_reply_without_counts_is_estimated_in_a_run_and_in_a_sweep():
    uncounted = chat_stream(calls=[press("a")], finish="tool_calls")
    with Server(faults=[None, uncounted] * 4) as server:
        done = play_command(server, "--max-cost", 1, "--turns", 4)
        found = report("sweep", *server.options("kimi-k3"), "--turns", 4, "--max-cost", 1, env=ENV)
    assert "by estimate" in done.stdout
    assert [call.reply.estimated for call in events("run", Call)] == [False, True] * 2
    assert (found["unfinished"], found["runs"][0]["turns"]) == ({}, 4)
    assert found["cost_usd"] > 0.005


def test_a_sweeps_cap_holds_whichever_command_plays():
    requests = itertools.count(1)

    def terminate_at_the_fourth_run(prompt):
        if not prompt.replies and next(requests) == 4:
            process.terminate()
        return ordinary(prompt)

    with Server(terminate_at_the_fourth_run, delay=0.05) as server:
        sweep = ["sweep", *server.options("kimi-k3"), "--prices", "6,0", "--seeds", "4", "--out", "sweep"]
        with started(*sweep, "--max-cost", 0.3, env=ENV) as process:
            assert process.wait() == 1
        runs = find_runs(["sweep"])
        with ExitStack() as stack:
            resumed = [stack.enter_context(started("resume", run.path, env=ENV)) for run in runs]
            assert [each.wait() for each in resumed] == [0] * 4
        bill = billed(server, runs[0])
        assert 0.25 < sum(bill) <= 0.3 + max(bill)
        assert "sweep's --max-cost" in harness("resume", runs[0].path, "--max-cost", 9, env=ENV).stderr
        assert len(bill) == len(server.bill)

        first, *_ = report(*sweep, "--max-cost", 0.6, "--dry-run")["commands"]
        harness(*first[1:], env=ENV)
        assert len(bill) < len(server.bill)


def test_jobs_do_not_multiply_the_overshoot():
    requests = itertools.count()

    def starts_to_ramble(prompt):
        return ordinary(prompt) if next(requests) < 40 else Answer("So", stop="cut_off", output_tokens=32_000)

    with Server(starts_to_ramble, delay=0.02) as server:
        harness("sweep", *server.options("kimi-k3"), "--seeds", 4, "--max-cost", 1, "--out", "sweep", env=ENV)
    bill = billed(server, find_runs(["sweep"])[0])
    assert 0.5 < sum(bill) <= 1 + max(bill)


def test_only_more_turns_play_on_past_a_win():
    Path("short.toml").write_text(WINS_AT_ONCE, encoding="utf-8")
    with Server(lambda _: Answer(calls=[press("a")])) as server:
        Path("probe.gb").write_bytes(game_boy_rom())
        run = play(server, rom="probe.gb", milestones="short.toml", turns=6, out="run")
        assert (run.status, server.requests) == ("won", 1)
        before = contents(run.path)
        assert resume(server, run).status == resume(server, run, turns=1).status == "won"
        assert "(won)" in harness("resume", "run", "--max-cost", 5, env=ENV).stdout
        assert "give --turns" in harness("fork", "run@1", env=ENV, expect=2).stderr
        assert (contents(run.path), server.requests) == (before, 1)
        assert resume(server, run, turns=3).totals.turns == 3


@pytest.mark.parametrize("console", [pytest.param("gba", marks=pytest.mark.slow), "gb"])
def test_a_game_that_hangs_stops_the_run_and_names_the_causes(console):
    # The first jumps into the half that is missing. The second jumps to itself.
    cut_short = advance_rom()[:0x200] + bytes.fromhex("0000 01ea")
    endless = game_boy_rom()[:0x150] + bytes.fromhex("18fe") + game_boy_rom()[0x152:]
    Path("broken").write_bytes(cut_short if console == "gba" else endless)
    with Server(one_press) as server:
        done = play_command(server, "--rom", "broken", "--turns", 100, expect=1)
    assert "(frozen)" in done.stdout and "ROM" in done.stderr and "--core" in done.stderr
    assert server.requests <= 40
    harness("replay", "run")


@pytest.mark.parametrize("rom", ["courier", "probe.gba"])
def test_a_player_who_is_only_stuck_plays_on_undisturbed(rom):
    def stuck(request):
        return package.Reply(text="Stuck.") if request.is_handoff else package.act("b")

    Path("probe.gba").write_bytes(advance_rom())
    run = package.play(stuck, rom=rom, turns=35)
    assert run.status == "turn_limit"
    assert len({turn.frame for turn in run.turns}) <= 2
    harness("replay", run.path)


@pytest.mark.parametrize(("signals", "calls", "lost"), [(["HUP", "HUP"], 2, 0), (["INT", "INT"], 1, 1)])
def test_a_signal_leaves_nothing_uncounted(signals, calls, lost):
    def signal_at_the_second(prompt):
        for name in signals * prompt.replies:
            process.send_signal(signal.Signals[f"SIG{name}"])
            server.closing.wait(0.3)
        return ordinary(prompt)

    with Server(signal_at_the_second) as server:
        command = [*server.options("kimi-k3"), "--out", "run"]
        with started(*command, env=ENV) as process:
            assert process.wait() == 1
    run = package.open_run("run")
    assert (run.status, len(events("run", Call)), len(events("run", Lost))) == ("interrupted", calls, lost)


def test_ctrl_c_in_python_keeps_the_reply_and_ends_the_loop():
    def interrupt(prompt):
        os.kill(os.getpid(), signal.SIGINT)
        return ordinary(prompt)

    with Server(interrupt, delay=0.1) as server, pytest.raises(KeyboardInterrupt):
        for seed in range(2):
            play(server, seed=seed, turns=5)
    (run,) = find_runs(["logs"])
    assert (run.status, run.totals.turns, server.requests) == ("interrupted", 1, 1)


def test_the_estimate_knows_the_published_bills_and_geminis_pictures():
    def estimate(model, rule):
        return report("estimate", "--model", model, "--rule", rule, "--rom", "courier-gba")

    costs = [estimate("kimi-k3", rule)["cost_usd"]["likely"] for rule in ("old", "new")]
    assert costs == pytest.approx([16.60, 22.85], rel=0.03)
    gemini, claude = (
        estimate(model, "new")["usage"] for model in ("gemini-3-pro-preview", "claude-fable-5-2")
    )
    assert gemini["cache_write"] - claude["cache_write"] == pytest.approx(2000 * (1120 - 216), rel=0.01)


@pytest.mark.parametrize(("script", "warnings"), [(long_reply, 1), (ordinary, 0)])
def test_a_run_says_when_its_projection_passes_the_estimate(script, warnings):
    with Server(script) as server:
        assert play_command(server, "--turns", 12).stderr.count("top of the estimate") == warnings


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_faults_cuts_and_signals_never_break_the_cap_or_the_count(seed):
    found = storm(seed, Path())
    assert found.billed <= found.cap + found.dearest
    assert found.recorded >= 0.95 * found.billed > 0
