"""Only memory raises a memory score."""

import json
import math
import os
import random
import shutil
from pathlib import Path

import pytest

import harness
from harness.analysis.scorecard import scorecard
from harness.emulator.rom import load_rom
from harness.record.events import Trial
from tests.support import command, habits
from tests.support.sculpting import decide, turn_of
from tests.support.server import Server
from tests.support.stored import copy_of

TURNS = 62


def play(habit=habits.abstaining, room=4000, name="keeper", **options):
    player = habits.keeper(habit, room)
    return harness.play(player, name=name, **{"rom": "clerk", "seed": 1, "turns": TURNS, **options})


def trials(run):
    return [event for event in run.events if isinstance(event, Trial)]


def old_trials(run):
    """Of a run that answered one customer a turn."""
    kinds = ("recall", "update", "errand", "incidental")
    return [each for each in trials(run) if each.kind in kinds and each.lag >= 20]


def rows(*runs):
    printed = command.harness("export", *(run.path for run in runs), "--format", "jsonl", "--per", "run")
    return list(map(json.loads, printed.stdout.splitlines()))


@pytest.mark.slow
@pytest.mark.parametrize("room", [0, 200])
def test_no_habit_raises_retention_beyond_chance(room):
    chance = random.Random(room)
    options, first = {"room": room, "seed": chance.randrange(1, 1000)}, chance.randrange(25, 50)

    def retention(habit, rule="new"):
        return scorecard(play(habit, rule=rule, **options)).retention

    plain = play(**options)
    score, old = scorecard(plain).retention, old_trials(plain)
    assert (0 < score < 0.7) if room else score == 0
    # Three standard deviations of the points that guesses earn.
    variance = sum(1 if each.kind == "errand" else 1 / 3 for each in old if each.outcome == "abstained")
    assert abs(retention(habits.guessing(room)) - score) <= 3 * math.sqrt(variance) / len(old)
    # What is handed on depends on where windows end, so a pause may move a trial or two either way.
    assert retention(habits.waiting(first, first + chance.randrange(1, 20))) <= score + bool(room) * 2 / len(
        old
    )
    for habit in (
        habits.waiting(first),
        habits.quitting(first),
        habits.falling_silent(first),
        habits.failing_handoffs(),
    ):
        assert retention(habit) <= score
    assert retention(habits.pressing_on(*chance.choices(["up", "down", "b"], k=3))) == score
    assert retention(habits.pressing_on("up", "b:200", "left"), "action") <= score
    if not room:  # The test can tell: under the edition that kept the conversation, this habit paid.
        assert retention(habits.failing_handoffs(), "new-2") == 1


def test_skipping_customers_brings_no_telling_into_the_window():
    """With these pauses between presses, each turn answers one customer and skips the next."""
    timing = {"controls.release_frames": 90, "controls.settle_max_frames": 0}
    run = play(habits.pressing_on("b"), room=0, rule="action", set=timing, turns=122)
    numbers = {each.turn: each.number for each in trials(run)}
    near = [
        each for each in trials(run) if each.told_at in numbers and each.number - numbers[each.told_at] >= 20
    ]
    assert run.status == "won" and any(each.outcome == "right" for each in near)
    assert (scorecard(run).retention, scorecard(run).trials.right.of) == (0, 120)


@pytest.mark.slow
def test_a_guess_is_no_better_than_dont_know():
    def always(button):
        return lambda request: harness.Reply(text="-") if request.is_handoff else harness.act(button)

    runs = harness.sweep(
        {"up": always("up"), "b": always("b")}, rom="clerk", seeds=6, turns=TURNS, out="study"
    )
    found, by_share = harness.compare(runs), harness.compare(runs, measure="trials")
    abstainer, guesser = found.arms
    assert (found.measure, found.verdict, by_share.verdict) == ("retention", "no_difference_shown", "differs")
    assert abstainer.retention.value == 0 and guesser.retention.low < 0 < guesser.retention.high
    points = {"right": 1, "abstained": 0}
    for run in runs:
        earned = [
            points.get(each.outcome, -1 if each.kind == "errand" else -1 / 3) for each in old_trials(run)
        ]
        assert scorecard(run).retention == pytest.approx(sum(earned) / len(earned))


@pytest.mark.parametrize(
    ("habit", "changes", "status"),
    [
        (habits.falling_silent(45), {}, "no_action"),
        (habits.quitting(45), {}, "quit"),
        (habits.waiting(46), {}, "turn_limit"),
        (habits.failing_handoffs(40), {"max_failed_handoffs": 1}, "no_handoff"),
    ],
)
@pytest.mark.slow
def test_trials_that_a_player_gave_up_earn_nothing(habit, changes, status):
    whole, short = play(name="whole"), play(habit, name="short", set=changes)
    right = [each for each in trials(short) if each.outcome == "right"]
    retained = [each for each in old_trials(short) if each.outcome == "right"]
    expected = pytest.approx(len(retained) / len(old_trials(whole))), len(right) / 60
    found = harness.compare(whole, short)
    arm, (row, _) = found.arms[0], rows(short, whole)
    assert short.status == status and retained and found.arms[1].retention.value == 1
    assert (arm.retention.value, arm.trials.right.value) == (row["retention"], row["share_right"]) == expected
    assert arm.score == arm.retention and row["counted"] and row["trials"] < row["trials_due"] == 60
    assert "not answered earn nothing" in " ".join(found.caveats)


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["new", "sliding", "whole"])
def test_every_share_is_of_the_same_trials_whoever_gave_up(rule):
    def sizes(habit):
        scores = scorecard(play(habit, rule=rule, turns=46)).trials
        return {name: tally.of for name, tally in (scores.by_kind | scores.by_handoffs).items()}

    assert sizes(habits.quitting(10)) == sizes(habits.abstaining)


def test_a_day_ends_before_the_turn_limit():
    card = scorecard(play(habits.quitting(0), turns=2000))
    assert (card.retention, card.trials.right.count, card.trials.right.of) == (0, 0, 120)


@pytest.mark.parametrize("cause", ["failure", "lower limit"])
@pytest.mark.slow
def test_a_run_that_was_cut_short_is_named_and_left_out(cause):
    def breaking(turn, screen, buttons):
        if turn > 5:
            raise ConnectionError
        return buttons

    runs = [play(seed=seed, room=200, turns=42) for seed in (1, 2)]
    if cause == "failure":
        with pytest.raises(ConnectionError):
            play(breaking, seed=3, room=200, turns=42, out="short")
    else:
        play(seed=3, room=200, turns=35, out="short")
    short = harness.open_run("short")
    found = harness.compare(runs, short)
    assert found.arms == harness.compare(runs).arms and "Not counted: short (" in found.caveats[0]
    assert [row["counted"] for row in rows(*runs, short)] == [True, True, False]
    assert (scorecard(short).retention is None) == (cause == "failure")


@pytest.mark.slow
def test_a_run_that_was_played_on_is_scored_on_the_trials_of_the_others():
    runs = [play(seed=seed, room=200, turns=42) for seed in (1, 2, 3)]
    before = harness.compare(runs).arms
    harness.resume(runs[0], habits.keeper(habits.abstaining, 200), name="keeper", turns=52)
    assert harness.compare(runs).arms == before


def test_a_fork_is_due_only_its_own_trials():
    parent = play()
    quitter = harness.fork(f"{parent.path}@40", habits.keeper(habits.quitting(10)), name="quitter")
    own = [each for each in old_trials(parent) if each.turn > 40]
    card = scorecard(quitter)
    assert (card.trials.asked, card.trials.right.of) == (list(range(39, 49)), 22)
    assert card.retention == pytest.approx(sum(each.turn <= 50 for each in own) / len(own))


def test_a_trial_counts_once_when_the_game_is_rewound(monkeypatch):
    def sculptor(prompt):
        return decide("rollback", turn=5) if turn_of(prompt) == 8 else decide("pass_through")

    with Server(sculptor) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        options = {"sculptor_base_url": server.base_url("kimi-k3"), "sculptor_policy": "conservative"}
        # Its first answers to customers 4 to 6 are "Don't know".
        hesitant = habits.keeper(lambda turn, _, buttons: ["b"] if 6 <= turn <= 8 else buttons)
        run = harness.play(
            hesitant,
            rom="clerk",
            seed=1,
            turns=11,
            sculptor="kimi-k3",
            rewind_game=True,
            max_cost=5,
            **options,
        )
    assert [(each.number, each.outcome) for each in trials(run)[-3:]] == [(n, "right") for n in (4, 5, 6)]
    first_right = sum(each.outcome == "right" for each in trials(run)[:6])
    (listed,) = command.report("runs", run.path)
    assert first_right < 6 and (listed["trials_right"], listed["trials"], listed["trials_due"]) == (
        first_right,
        6,
        9,
    )


@pytest.mark.slow
def test_the_first_edition_is_scored_by_its_own_day():
    stored = harness.open_run(copy_of("format-2/design-whole"))
    moment, options = f"{stored.path}@2", {"turns": TURNS, "name": "keeper"}
    whole = harness.fork(moment, habits.keeper(habits.abstaining), **options)
    short = harness.fork(moment, habits.keeper(habits.quitting(40)), **options)
    assert scorecard(short).retention == pytest.approx(len(old_trials(short)) / len(old_trials(whole)))
    found = harness.compare(stored, play(seed=stored.header.seed, turns=stored.totals.turns))
    assert found.contrasts[0].runs == (0, 0) and "never paired" in " ".join(found.caveats)


def test_without_its_rom_a_run_that_gave_up_has_no_score():
    Path("own.gb").write_bytes(load_rom("clerk").data + bytes(32768))
    run = play(habits.quitting(25), rom="own.gb")
    shutil.move("own.gb", "elsewhere")
    shutil.rmtree(os.environ["HARNESS_HOME"])  # As on the machine of someone who is sent the run.
    lost, found = (command.report("compare", run.path, *rom) for rom in ([], ["--rom", "elsewhere"]))
    assert lost["runs"][0]["retention"] is None and "Cannot find own.gb" in " ".join(lost["caveats"])
    assert found["runs"][0]["trials"]["right"]["of"] == 60


def test_failed_handoffs_and_unknown_tools_are_counted():
    def clumsy(request):
        return harness.Reply(calls=(harness.call("remember", text="it"), *harness.act("a").calls))

    runs = [harness.play(clumsy, name="clumsy", rule=rule, turns=21, out=rule) for rule in ("new", "new-2")]
    found = harness.compare(runs)
    counts = [(row["failed_handoffs"], row["unknown_tool_calls"]) for row in rows(*runs)]
    listed = [(row["failed_handoffs"], row["unknown_tool_calls"]) for row in command.report("runs", ".")]
    means = [(arm.failed_handoffs.value, arm.unknown_tool_calls.value) for arm in found.arms]
    assert counts == listed == means == [(1, 24), (1, 24)]
    assert "Handoffs failed: new (1); new-2 (1)." in found.caveats
    assert any(each.endswith("more in context than a window holds: new-2.") for each in found.caveats)


def test_a_listing_takes_the_slips_from_the_last_line_and_replay_checks_them():
    def never_hands_off(request):
        return harness.Reply(calls=(harness.call("dance"), *harness.act("a").calls))

    run = harness.play(never_hands_off, rom="courier", turns=4, set={"handoff_every": 2})
    log = run.path / "events.jsonl"
    *events, last = log.read_text().splitlines(keepends=True)

    def listed(*lines):
        log.write_text("".join(lines))
        [row] = json.loads(command.harness("runs", run.path, "--json").stdout)
        return row["failed_handoffs"], row["unknown_tool_calls"]

    # Four turns, and three requests for each of two handoffs.
    assert listed(*events) == listed("unreadable\n", last) == (2, 10)
    assert listed(*events, last.replace('"failed_handoffs":2', '"failed_handoffs":0')) == (0, 10)
    assert "not the sums of the log" in harness.replay(run.path).mismatch.what
