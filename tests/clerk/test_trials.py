from itertools import cycle
from pathlib import Path

import pytest
from msgspec.structs import replace

import harness
from harness.games.clerk import trials as marker
from harness.games.clerk.player import Scribe
from harness.games.clerk.trials import LedgerEntry
from harness.record import events as ev
from harness.referee.trials import Examiner
from tests.clerk.days import day
from tests.support.command import exported_turns
from tests.support.playing import rule_file
from tests.support.sculpting import decide, turn_of
from tests.support.server import Server
from tests.support.stored import copy_of


def trials(run):
    return [replace(event, at=0) for event in run.events if isinstance(event, ev.Trial)]


def play(player="scribe", **options):
    return harness.play(player, **{"rom": "clerk", "seed": 1, "turns": 14, **options})


@pytest.mark.parametrize("fields", [{"handoff_every": 10_000}, {"base": "lean", "handoff_every": 7}])
def test_scribe_wins_the_day_with_every_answer_right(fields):
    run = play(rule=rule_file(**fields), turns=200)
    assert (run.status, run.totals.turns, run.totals.trials_right) == ("won", 122, 120)


@pytest.mark.parametrize("mode", ["json", None])
def test_scribe_keeps_notes_and_handoff_within_a_stated_bound(mode):
    run = play(rule=rule_file(max_notes_bytes=120, handoff_every=7), tool_mode=mode)
    handoff = next(event.text for event in run.events if isinstance(event, ev.Handoff))
    assert 100 < len(run.turns[6].notes) + len(handoff) <= 120


def test_lags_and_handoffs_are_in_turns_which_waits_shift():
    scribe, waits = Scribe(), cycle([False, False, True])

    def dawdler(request):
        return harness.act() if not request.is_handoff and next(waits) else scribe.reply(request)

    run = play(dawdler, rule=rule_file(handoff_every=5), turns=30)
    answered_at = {trial.number: trial.turn for trial in trials(run)}
    assert list(answered_at) == list(range(1, 19))
    for trial, (_, entry) in zip(trials(run), day(1), strict=False):
        assert trial.told_at == answered_at.get(entry.told)
        if entry.told:
            assert trial.lag == trial.turn - trial.told_at
            assert trial.handoffs == (trial.turn - 1) // 5 - (trial.told_at - 1) // 5
    assert harness.replay(run)


def test_cuts_and_rollbacks_count_only_for_the_turns_that_they_drop():
    run = play()
    trial = next(trial for trial in trials(run) if trial.lag and trial.lag >= 3)
    visit, entry = day(1)[trial.number - 1]
    ledger = bytes(8 * visit.number) + bytes([visit.number, 0, entry.told, 0, 1, 0, 0, 0])
    told, last = trial.told_at, trial.turn - 1

    def rollback(turn, to_turn):
        return ev.Sculpted(turn=turn, action="rollback", trigger="", reason="", to_turn=to_turn)

    handoff = ev.Handoff(turn=told + 1, text="So far.")
    for endings, handoffs in (
        ([ev.Cut(turn=last, kept=trial.lag)], 0),
        ([ev.Cut(turn=last, kept=trial.lag - 1)], 1),
        ([rollback(last, told - 1)], 1),
        ([handoff, rollback(last, told)], 0),
        ([handoff, rollback(last, told), rollback(last, told + 1)], 1),
    ):
        examiner = Examiner(marker, run)
        for event in run.events:
            if isinstance(event, ev.Played) and event.turn <= trial.turn:
                for each in (event, *(ending for ending in endings if ending.turn == event.turn)):
                    examiner.notice(each)
        assert examiner.trial(ledger.ljust(512, b"\0")).handoffs == handoffs


def test_outcomes():
    assert [LedgerEntry(1, "update", 0, 1, answer).outcome for answer in (0, 1, 2, 4)] == [
        *("right", "stale", "wrong", "abstained")
    ]
    assert [LedgerEntry(0, "unknown", 4, 255, answer).outcome for answer in (0, 4)] == ["invented", "right"]


def test_a_question_that_no_screenshot_showed_is_not_scored():
    slow = rule_file(**{"controls.release_frames": 90})
    run = play(lambda _: harness.act("up", "up"), rule=slow, turns=5)
    # Each turn answers two customers, and only the odd ones are seen.
    fair = [visit.number for visit, entry in day(1)[:8:2] if entry.told % 2 or not entry.told]
    assert [trial.number for trial in trials(run)] == fair
    assert harness.replay(run)


def test_a_run_cut_at_any_event_of_a_turn_resumes_to_the_same_trials():
    run = play(rule=rule_file(handoff_every=5), turns=8, out="run")
    expected, log = trials(run), Path("run/events.jsonl")
    lines = log.read_bytes().splitlines(keepends=True)
    for kept in [at for at, event in enumerate(run.events, 1) if event.turn == 5]:
        log.write_bytes(b"".join(lines[:kept]))
        assert trials(harness.resume("run")) == expected


def test_forks_and_the_referee_change_no_request():
    def bodies(run):
        return [event.sent.body for event in run.events if isinstance(event, ev.Call)]

    whole, unjudged = play(out="whole"), play(milestones="none")
    assert bodies(whole) == bodies(unjudged) and not trials(unjudged)
    assert trials(harness.fork("whole@8")) == trials(whole)
    fresh = harness.fork("whole@8", fresh_window=True)
    later = [trial for trial in trials(fresh) if trial.turn > 8 and trial.told_at]
    assert [trial.handoffs for trial in later] == [trial.told_at <= 8 for trial in later]
    late = harness.fork(f"{unjudged.path}@8", milestones="clerk")
    assert trials(late) == trials(whole)[6:]
    assert harness.replay(fresh) and harness.replay(late)


def test_a_rewound_customer_is_asked_again(monkeypatch):
    def sculptor(prompt):
        return decide("rollback", turn=5) if turn_of(prompt) == 8 else decide("pass_through")

    with Server(sculptor) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        address = server.base_url("kimi-k3")
        options = {"sculptor": "kimi-k3", "sculptor_base_url": address, "sculptor_policy": "conservative"}
        run = play(turns=11, rewind_game=True, max_cost=5, **options)
    assert [trial.number for trial in trials(run)] == [1, 2, 3, 4, 5, 6, 4, 5, 6]
    exported = [(row["turn"], row["trial"]["number"]) for row in exported_turns(run.path) if row["trial"]]
    assert exported == [(trial.turn, trial.number) for trial in trials(run)[:6]]
    assert harness.replay(run)


@pytest.mark.parametrize(
    ("true", "false"), [(b'"lag":0', b'"lag":1'), (b'"kind":"read"', b'"kind":"belief"')]
)
def test_replay_finds_a_false_trial(true, false):
    log = play(turns=4, out="run").path / "events.jsonl"
    log.write_bytes(log.read_bytes().replace(true, false, 1))
    mismatch = harness.replay("run").mismatch
    assert (mismatch.turn, mismatch.what) == (3, "trial 1 is not scored as the game scores it")


def test_the_first_edition_is_still_played_and_scored():
    run = harness.fork(f"{copy_of('format-2/design-whole')}@2", "scribe", turns=60)
    assert "usually go?" in " ".join(trial.question for trial in trials(run))
    assert run.totals.trials_right == run.totals.trials == 58


def test_the_two_editions_are_never_one_arm():
    first = harness.open_run(copy_of("format-2/study/scribe-new-memory_bytes-250-seed1"))
    second = play(seed=2, rule="new", set={"memory_bytes": 250}, turns=first.totals.turns)
    assert len(harness.compare(first, second).arms) == 2
