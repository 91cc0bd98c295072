"""The referee on the real loop and cores."""

import shutil
from pathlib import Path

import pytest

from harness import api
from harness.errors import InputError
from harness.record.events import Milestone
from tests.support.command import harness, report
from tests.support.courier_player import courier_player
from tests.support.server import Server

SHORT_GAME = """
valid = [{ address = 0xC000, size = 2, equals = 0xC0DE }]
[[milestone]]
name = "Switched on"
when = [{ address = 0xC000, equals = 0xDE }]
[[milestone]]
name = "Parcel"
when = [{ address = 0xC002, at_least = 1 }]
final = true
"""


@pytest.fixture
def short_game():
    Path("short.toml").write_text(SHORT_GAME, encoding="utf-8")
    return Path("short.toml")


def milestones(run):
    return [(event.turn, event.name, event.final) for event in run.events if isinstance(event, Milestone)]


def contents(run):
    return {path: path.read_bytes() for path in run.path.rglob("*") if path.is_file()}


def fork(parent, turn, **options):
    return api.fork(f"{parent.path}@{turn}", "random", **options)


def test_requests_are_the_same_with_and_without_the_referee(monkeypatch):
    bodies = {}
    for choice in (None, "none"):
        with Server(keep=True) as server:
            monkeypatch.setenv("MOONSHOT_API_KEY", server.env["MOONSHOT_API_KEY"])
            address = server.base_url("kimi-k3")
            run = api.play("kimi-k3", base_url=address, seed=3, turns=45, milestones=choice)
        assert bool(milestones(run)) == (choice is None)
        bodies[choice] = server.bodies
    assert len(bodies[None]) == 47 and bodies[None] == bodies["none"]


@pytest.mark.parametrize("rom", ["courier", "courier-gba"])
def test_live_scores_survive_a_resume_and_equal_those_of_a_replay(rom):
    run = api.resume(api.play(courier_player, rom=rom, seed=1, turns=15), courier_player, turns=60)
    live = milestones(run)
    assert [name for _, name, _ in live[:2]] == ["Took the parcel", "Delivered the parcel"]
    replayed = report("replay", run.path, "--milestones", "courier-gb" if rom == "courier" else rom)
    assert [(each["turn"], each["name"], False) for each in replayed["milestones"] if each["turn"]] == live


def test_a_final_milestone_ends_the_run_and_a_resume_needs_no_file(short_game):
    run = api.play(courier_player, seed=1, turns=2, milestones=short_game)
    short_game.unlink()
    run = api.resume(run, courier_player, turns=50)
    assert milestones(run) == [(0, "Switched on", False), (run.totals.turns, "Parcel", True)]
    assert run.status == "won" and run.totals.turns < 20
    (figures,) = api.compare(run).runs
    assert (figures.reached, figures.won, figures.censored) == (1, True, False)


def test_an_ending_that_holds_at_the_start_does_not_end_the_run(short_game):
    short_game.write_text(SHORT_GAME.replace("at_least = 1", "at_least = 0"), encoding="utf-8")
    run = api.play("random", turns=3, milestones=short_game)
    assert (run.status, run.totals.turns, api.compare(run).runs[0].reached) == ("turn_limit", 3, 0)


def test_a_run_with_a_save_marks_its_start_and_replays():
    Path("blank.sav").write_bytes(bytes(8192))
    run = api.play(courier_player, seed=1, turns=15, save="blank.sav")
    assert api.compare(run).runs[0].reached == 1
    assert report("replay", run.path)["ok"]


def test_an_old_run_is_scored_by_a_new_file_and_left_as_it_was(short_game):
    run = api.play(courier_player, seed=1, turns=15, milestones="none")
    before = contents(run)
    shown = harness("replay", run.path, "--milestones", short_game).stdout
    (figures,) = api.compare(run, milestones=short_game).runs
    assert "held at the start" in shown and f"turn {figures.milestones[1].turn}" in shown
    assert figures.won and api.compare(run).runs[0].reached is None
    assert contents(run) == before


def test_a_fork_keeps_drops_or_changes_the_file(short_game):
    parent = api.play(courier_player, seed=1, turns=15)
    kept = fork(parent, 15, turns=17)
    dropped = fork(parent, 15, turns=17, milestones=Path("none"))
    changed = fork(parent, 15, turns=17, milestones=short_game)
    assert (kept.header.milestones, dropped.header.milestones) == (parent.header.milestones, None)
    assert milestones(kept) == milestones(dropped) == milestones(parent) != []
    assert milestones(changed)[1:] == [(15, "Parcel", False), (15, "Switched on", False)]
    assert [api.compare(run).runs[0].reached for run in (kept, dropped, changed)] == [0, None, 0]
    earlier = fork(changed, 2, turns=4)
    assert milestones(earlier) == [(2, "Switched on", False)]
    assert all(report("replay", run.path)["ok"] for run in (changed, earlier))


def test_replay_finds_a_milestone_that_the_game_did_not_give():
    run = api.play(courier_player, seed=1, turns=15)
    log = run.path / "events.jsonl"
    log.write_bytes(log.read_bytes().replace(b'"name":"Took the parcel"', b'"name":"Met the hermit"'))
    found = report("replay", run.path, expect=1)["mismatch"]
    assert found["turn"] == milestones(run)[0][0] and "Met the hermit" in found["what"]


def test_a_damaged_table_in_a_received_run_is_an_error():
    run = api.play("random", turns=1)
    header = shutil.copytree(run.path, Path("received")) / "run.json"
    header.write_bytes(header.read_bytes().replace(b'"address": 49152', b'"address": -1'))
    with pytest.raises(InputError, match="milestone table is damaged"):
        api.resume("received", turns=2)


def test_a_wrong_file_stops_a_run_before_it_has_a_folder():
    done = harness("--model", "random", "--milestones", "firered-leafgreen", "--out", "run", expect=2)
    assert "is for gba" in done.stderr and not Path("run").exists()


def test_check_shows_what_the_referee_reads(short_game):
    found = report("check", "courier", "--milestones", short_game)["referee"]
    assert (found["valid"], found["holding"]) == (True, ["Switched on"])
    assert found["validity"] == [{"where": "0xc000", "value": 0xC0DE, "passes": True}]
    assert found["milestones"]["Parcel"] == [{"where": "0xc002", "value": 0, "passes": False}]
