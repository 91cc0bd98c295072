import itertools
import json
import random
from pathlib import Path

import pytest

import harness as package
from harness.analysis import screens, stalls
from harness.analysis.gate import Gate
from harness.analysis.notes import losses, revivals, tracker
from harness.record.events import Call as CallEvent
from harness.record.events import Consulted, Notes, Sculpted
from harness.record.run import Run
from harness.rules import fingerprint
from harness.sculptor.policy import EDITIONS, GATED
from tests.support.command import harness, report
from tests.support.killing import kill_and_resume
from tests.support.playing import all_text, play, play_command, resume, rule_file
from tests.support.records import course, events
from tests.support.sculpting import (
    FALSE_NOTE,
    decide,
    healthy_courier,
    rescuer,
    trapped_courier,
    turn_of,
    with_sculptor,
)
from tests.support.server import Answer, Call, Canned, Server, notes, press

BOTH_WIRES = pytest.mark.parametrize("model", ["kimi-k3", "claude-fable-5-2"])
PASS = decide("pass_through")
PLAN = {
    3: decide("rewrite_context", context="Try the east door.", notes="East is open."),
    7: decide("rollback", turn=5),
    9: decide("rollback", turn=2),
    12: decide("terminate"),
}


def planned(plan):
    return with_sculptor(lambda prompt: plan.get(turn_of(prompt), PASS))


def sculptor(server, model, policy="targeted"):
    return {
        "sculptor": model,
        "sculptor_base_url": server.base_url(model),
        "sculptor_policy": policy,
        "max_cost": 50,
    }


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]


@BOTH_WIRES
@pytest.mark.parametrize("rewind", [False, True])
def test_all_four_actions_work_and_replay(model, rewind):
    with Server(planned(PLAN), keep=True) as server:
        run = play(server, model, rule="lean", rewind_game=rewind, **sculptor(server, model))
    shown = dict(enumerate((prompt for prompt in server.prompts if prompt.buttons), 1))
    assert (run.status, run.totals.turns, server.refusals) == ("terminated", 12, [])

    (opening,) = shown[4].messages
    assert "Try the east door." in opening.text
    assert "<notes>\nEast is open.\n</notes>" in opening.text
    assert "sculptor" not in all_text(shown[12]).lower()
    for turn, restored in ((7, 5), (9, 2)):
        assert shown[turn + 1].messages[:-1] == shown[restored + 1].messages[:-1]
        assert run.turns[turn - 1].notes == run.turns[restored - 1].notes
    assert (run.turns[9].frame == run.turns[2].frame) == rewind
    assert [(event.turn, event.by) for event in events(run.path, Notes) if event.by != "player"] == [
        (3, "sculptor"),
        (9, "rollback"),
    ]

    decisions = events(run.path, Sculpted)
    assert all(event.trigger == "every turn" and event.reason and event.cost_usd for event in decisions)
    assert run.totals.sculptor.cost_usd == pytest.approx(sum(event.cost_usd for event in decisions))
    replayed = report("replay", run.path)
    assert (replayed["assisted"], replayed["turns"]) == (True, 12)
    assert "assisted" in harness("runs").stdout


@pytest.mark.slow
def test_a_run_killed_in_mid_intervention_resumes_to_the_same_run():
    with Server(planned(PLAN)) as server:
        options = sculptor(server, "claude-fable-5-2")
        play(server, rewind_game=True, out="whole", **options)
        arguments = [*server.options("kimi-k3"), "--rewind-game", *flags(options)]
        assert kill_and_resume(Path("killed"), arguments, server.env, Path("whole"), 3, random.Random(1))
        assert course("killed") == course("whole")

        lines = Path("whole/events.jsonl").read_bytes().splitlines(keepends=True)
        expected = course("whole")
        decided = [at for at, line in enumerate(lines) if line.startswith(b'{"type":"sculpted","turn":9,')]
        for kept in range(decided[0] - 1, decided[0] + 3):
            Path("whole/events.jsonl").write_bytes(b"".join(lines[:kept]))
            harness("resume", "whole", env=server.env)
            assert course("whole") == expected
        harness("fork", "whole@8", "--out", "fork", env=server.env)
    assert course("fork") == expected
    harness("replay", "killed")
    harness("replay", "fork")


@BOTH_WIRES
def test_an_invalid_decision_counts_as_a_pass(model):
    invalid = [
        Answer("All is well."),
        Answer(calls=[Call("rollback", "{")]),
        decide("rollback", turn=99),
        decide("rollback", turn=4),
        decide("rewrite_context", context=" "),
        decide("rewrite_context", context="x", notes="x" * 8001),
        decide("help"),
        Answer(calls=PLAN[3].calls + PLAN[12].calls),
        Answer(calls=PLAN[12].calls, stop="refused"),
    ]
    with Server(planned(dict(enumerate(invalid, 1)))) as server:
        play(server, model, turns=9, out="run", **sculptor(server, model))
        play(server, model, turns=9, out="plain")
    assert [(event.action, bool(event.problem)) for event in events("run", Sculpted)] == [
        ("pass_through", True)
    ] * 9
    assert [step for step in course("run") if step[1] != "sculptor"] == course("plain")


def test_an_outage_of_a_sculptor_that_has_answered_counts_as_a_pass():
    with Server() as server, Server(faults=itertools.chain([None], itertools.repeat("overloaded"))) as down:
        run = play(server, turns=3, **sculptor(down, "kimi-k3"))
    assert run.status == "turn_limit"
    assert [event.problem[:6] for event in events(run.path, Sculpted)[1:]] == ["outage"] * 2
    harness("replay", run.path)
    package.play("random", turns=2, out="other")
    assert any("counted as passes" in caveat for caveat in report("compare", run.path, "other")["caveats"])


@pytest.mark.parametrize(
    ("answer", "status", "turns"),
    [
        (Canned("", 503), "outage", 1),
        (Canned({"error": {"message": "no such model"}}, 404), "rejected", 1),
        (Answer(""), "no_decision", 3),
        (Answer("I only talk."), "no_decision", 10),
    ],
)
def test_a_sculptor_that_never_decides_stops_the_run(answer, status, turns):
    with Server() as server, Server(lambda _: answer) as outer:
        run = play(server, turns=12, **sculptor(outer, "kimi-k3"))
        assert (run.status, run.totals.turns) == (status, turns)
        outer.script = lambda _: PASS
        assert resume(server, run).status == "turn_limit"


def test_the_gates_words_and_thresholds_belong_to_its_version():
    """If this fails, the signals have changed: give Policy.gate_version a new number."""
    stored = Run(Path(__file__).parents[1] / "stored_runs/format-1-more/gated-sculptor")
    gate, triggers = Gate(stored.png, EDITIONS["gated-1"]), []
    for event in stored.events:
        if isinstance(event, Consulted):
            triggers.append((gate.trigger(), event.trigger))
        gate.notice(event)
    assert [now == then for now, then in triggers] == [True] * 3
    numbers = {
        f"{module.__name__.rpartition('.')[2]}.{name}": value
        for module in (losses, revivals, tracker, screens, stalls)
        for name, value in vars(module).items()
        if name.isupper() and isinstance(value, int | float | dict)
    }
    assert (GATED.gate_version, fingerprint([repr(sorted(numbers.items())), stalls.DESCRIPTIONS])) == (
        2,
        "3a8c127c233fcf4e",
    )


def test_a_sculptors_bad_key_is_tried_once_and_the_run_can_be_resumed():
    with Server() as server, Server(faults=["bad_key"]) as outer:
        done = play_command(server, "--turns", 2, *flags(sculptor(outer, "kimi-k3")), expect=1)
        assert ("The sculptor cannot be asked" in done.stderr, outer.requests) == (True, 1)
        harness("resume", "run", env=server.env)
    assert [event.problem for event in events("run", Sculpted)] == [None, None]


@BOTH_WIRES
def test_the_sculptors_own_requests_hit_the_cache_and_the_cap_covers_both(model):
    with Server() as server:
        run = play(server, model, **sculptor(server, model, "conservative") | {"max_cost": 0.8})
    usage = run.totals.sculptor.usage
    assert usage.cache_read > 0.8 * usage.input
    assert run.status == "cost_limit"
    assert 0.7 < run.totals.player.cost_usd + run.totals.sculptor.cost_usd <= 0.8


def test_asking_a_paid_sculptor_after_every_turn_needs_a_cap():
    with Server() as server:
        done = play_command(server, "--sculptor", "kimi-k3", "--sculptor-policy", "targeted", expect=2)
    assert "--max-cost" in done.stderr
    assert server.requests == 0


@pytest.mark.slow
def test_a_player_trapped_by_a_false_note_stays_stuck_alone_and_is_freed_under_gated():
    with Server(with_sculptor(rescuer, trapped_courier)) as server:
        alone = play(server, turns=130, out="alone")
        helped = play(server, turns=130, out="helped", **sculptor(server, "kimi-k3", "gated"))
    stall_began = next(turn.turn for turn in alone.turns if FALSE_NOTE in turn.notes)
    (rescue,) = [event for event in events(helped.path, Sculpted) if event.action == "rewrite_context"]
    assert FALSE_NOTE in alone.turns[-1].notes
    assert not any(turn.milestones for turn in alone.turns[stall_began:])
    assert rescue.turn - stall_began <= 60
    assert helped.totals.milestones > alone.totals.milestones
    assert helped.totals.sculptor.cost_usd <= 0.1 * helped.totals.player.cost_usd


@pytest.mark.slow
def test_a_healthy_player_seldom_trips_the_gate():
    Path("rich.toml").write_text('extends = "gated"\nbudget_share = 100.0', encoding="utf-8")
    with Server(with_sculptor(rescuer, healthy_courier)) as server:
        run = play(server, seed=4, **sculptor(server, "kimi-k3", "rich.toml"))
    assert run.status == "won"
    assert len(events(run.path, Consulted)) < 0.02 * run.totals.turns


def wall_pusher(prompt):
    return Answer("Still here.") if prompt.is_handoff else Answer("Again.", [notes("Go up."), press("b")])


@pytest.mark.slow
def test_gated_keeps_its_cool_down_its_cap_on_rewrites_and_its_budget():
    Path("eager.toml").write_text(
        'extends = "gated"\ncooldown_turns = 10\nbudget_share = 5.0', encoding="utf-8"
    )
    Path("poor.toml").write_text('extends = "gated"\ncooldown_turns = 1', encoding="utf-8")
    with Server(
        with_sculptor(lambda prompt: decide("rewrite_context", context="Move."), wall_pusher)
    ) as server:
        play(server, turns=100, out="eager", **sculptor(server, "kimi-k3", "eager.toml"))
        server.script = with_sculptor(lambda prompt: PASS, wall_pusher)
        poor = play(server, "ollama/free", turns=100, **sculptor(server, "kimi-k3", "poor.toml")).totals
    first, *later = [event.turn for event in events("eager", Consulted)]
    assert later == [first + 10, first + 20]
    assert 0 < poor.sculptor.usage.input <= 0.1 * (poor.player.usage.input + poor.player.usage.output)


def test_a_fork_can_add_a_sculptor_without_disturbing_the_window():
    with Server(planned({6: decide("rollback", turn=2)})) as server:
        play(server, turns=8, rule=rule_file(handoff_every=4), out="parent")
        harness("fork", "parent@5", *flags(sculptor(server, "kimi-k3")), "--out", "fork", env=server.env)
        harness("fork", "fork@7", "--sculptor", "none", "--out", "after", env=server.env)
    requests = {
        run: {c.turn: c.sent.body for c in events(run, CallEvent) if c.role == "player"}
        for run in ("parent", "fork")
    }
    assert requests["fork"][6] == requests["parent"][6]
    assert requests["fork"][7] != requests["parent"][7]
    assert [package.open_run(run).assisted for run in ("parent", "fork", "after")] == [False, True, True]
    assert json.loads(harness("replay", "after", "--json").stdout)["ok"]
