import shutil
from pathlib import Path

import pytest

import harness as package
from tests.support.command import harness, report
from tests.support.playing import all_text, play, rule_file
from tests.support.records import contents, course
from tests.support.server import Answer, Server, notes, press
from tests.support.server import play as ordinary

BELIEF = "the north gate is cursed"


def believer(prompt):
    if prompt.is_handoff:
        return Answer(f"Remember: {BELIEF}.")
    return Answer(f"As I know, {BELIEF}.", [notes(f"{BELIEF}; the well is dry"), press("start", "a")], "Hm.")


@pytest.mark.slow
@pytest.mark.parametrize(("rom", "turn"), [("courier", 0), ("courier", 20), ("courier-gba", 27)])
def test_an_unchanged_fork_continues_exactly_as_its_parent_did(rom, turn):
    with Server() as server:
        parent = play(server, "claude-fable-5-2", rom=rom, turns=32, out="parent")
        before = contents(parent.path)
        summary = report("fork", f"parent@{turn}", "--out", "fork", env=server.env)
    assert course("fork") == course("parent")
    assert contents(parent.path) == before
    assert (summary["parent"], summary["parent_turn"]) == ("parent", turn)
    inherited = sum(played.cost_usd for played in parent.turns[:turn])
    assert summary["inherited_cost_usd"] == pytest.approx(inherited)
    assert summary["cost_usd"] > 0
    shutil.rmtree("parent")
    harness("replay", "fork")


def test_text_struck_from_the_notes_and_the_handoff_is_absent_from_the_next_request():
    Path("notes.txt").write_bytes("\ufeffthe well is dry\r\n井\r\n".encode())
    Path("handoff.txt").write_text("Walk on.", encoding="utf-8")
    with Server(believer, keep=True) as server:
        play(server, turns=7, rule=rule_file(handoff_every=4), out="parent")
        server.script, asked = ordinary, len(server.prompts)
        edits = ["--notes", "notes.txt", "--handoff", "handoff.txt"]
        harness("fork", "parent@6", *edits, "--out", "fork", env=server.env)
    (request,) = server.prompts[asked:]
    assert BELIEF not in all_text(request)
    assert "<notes>\nthe well is dry\n井\n</notes>" in all_text(request)
    assert "Walk on." in all_text(request)
    harness("replay", "fork")


@pytest.mark.parametrize(
    ("change", "remembers"),
    [(["--rule", "old"], True), (["--effort", "low"], True), (["--fresh-memory"], False)],
)
def test_a_change_opens_a_fresh_window_from_the_last_handoff(change, remembers):
    with Server(believer, keep=True) as server:
        play(server, turns=7, rule=rule_file(handoff_every=4), out="parent")
        asked = len(server.prompts)
        harness("fork", "parent@6", *change, "--out", "fork", env=server.env)
    ((opening,),) = [prompt.messages for prompt in server.prompts[asked:]]
    assert (f"Remember: {BELIEF}." in opening.text) == ("the well is dry" in opening.text) == remembers
    assert package.open_run("fork").turns[6].frame == package.open_run("parent").turns[6].frame


def test_another_model_takes_over_without_the_parents_key_and_forks_can_be_forked():
    with Server() as server:
        play(server, turns=6, out="parent")
    Path("big.toml").write_text('extends = "lean"\n[controls]\nscale = 3\nhold_frames = 8', encoding="utf-8")
    harness("fork", "parent@4", "--model", "explorer", "--rule", "big.toml", "--turns", 9, "--out", "child")
    harness("fork", "child@7", "--seed", 5, "--out", "late")
    harness("fork", "child@2", "--model", "random", "--out", "early")
    lineages = {
        run: [(a.name, a.turn) for a in package.open_run(run).header.lineage] for run in ("late", "early")
    }
    assert lineages == {"late": [("parent", 4), ("child", 7)], "early": [("child", 2)]}
    assert package.open_run("early").header.setup.rule_name == "new"
    for run in ("child", "late", "early"):
        assert report("replay", run)["turns"] == 9


def test_a_fork_that_cannot_be_is_refused_and_leaves_nothing():
    package.play("random", turns=4, out="parent")
    Path("long.txt").write_text("x" * 8001, encoding="utf-8")
    for arguments, named in [
        (["parent@5"], "has played 4 turns"),
        (["parent@-1"], "no turn '-1'"),
        (["parent@3", "--turns", 3], "counts from turn 1"),
        (["parent"], "Give --turns above 4"),
        (["parent@3", "--notes", "long.txt"], "1 bytes over"),
        (["parent@3", "--notes", "absent.txt"], "absent.txt"),
        (["parent@3", "--out", "parent/inner"], "inside its parent"),
    ]:
        assert named in harness("fork", *arguments, expect=2).stderr
    assert not Path("logs").exists()


def test_a_fork_takes_the_handoff_that_its_killed_parent_had_received_but_not_written():
    with Server(keep=True) as server:
        handoff = play(server, turns=4, rule=rule_file(handoff_every=2), out="parent").turns[3].handoff
        log = Path("parent/events.jsonl")
        log.write_bytes(log.read_bytes().partition(b'{"type":"handoff","turn":4')[0])
        harness("fork", "parent@4", "--rule", "old", "--turns", 5, "--out", "fork", env=server.env)
    assert handoff in all_text(server.prompts[-1])
    harness("replay", "fork")


def test_a_fork_from_before_its_parents_own_fork_has_the_seed_of_that_time():
    package.play("random", turns=6, out="first")
    harness("fork", "first@4", "--seed", 9, "--out", "second")
    harness("fork", "second@2", "--out", "third")
    assert course("third") == course("first") != course("second")
