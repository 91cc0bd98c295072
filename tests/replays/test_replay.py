import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

import harness as package
from harness.record.events import Checkpoint
from harness.record.run import Run, digest
from tests.support.command import harness, report
from tests.support.playing import play
from tests.support.records import contents, edit_event, edit_header, events
from tests.support.server import Server

COURIER = Path(package.__file__).parent / "games/courier/courier.gb"
TURNS = 205


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with Server() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_HOME", str(tmp_path_factory.mktemp("index")))
        return play(server, turns=TURNS, out=tmp_path_factory.mktemp("original") / "run").path


@pytest.fixture
def run(original):
    return Path(shutil.copytree(original, "moved 运行"))


def mismatch(run):
    before = contents(run)
    found = report("replay", run, "--out", "evidence", expect=1)["mismatch"]
    assert contents(run) == before
    return found


def first_shown_after(run, turn):
    """A turn whose screenshot had not been seen before."""
    frames = [turn.frame for turn in Run(run).turns]
    return next((at + 1, frame) for at, frame in enumerate(frames) if at >= turn and frame not in frames[:at])


@pytest.mark.slow
def test_a_moved_run_replays_in_another_time_zone_with_no_key(run):
    before = contents(run)
    found = report("replay", run, env={"TZ": "Pacific/Kiritimati"})
    assert (found["ok"], found["turns"], found["requests"]) == (True, TURNS, TURNS + TURNS // 20)
    assert found["checkpoints"] == len(events(run, Checkpoint)) > 0
    assert contents(run) == before


def test_a_changed_button_is_caught_at_its_turn(run):
    edit_event(run, "played", 133, lambda event: event.update(buttons=["select"]))
    assert mismatch(run)["turn"] == 133
    assert '"select"' in Path("evidence/recorded.txt").read_text(encoding="utf-8")


def test_a_changed_screenshot_is_caught_at_its_turn_and_shown_beside_the_true_one(run):
    turn, frame = first_shown_after(run, 30)
    path = run / f"frames/{frame}.png"
    picture = Image.open(path).convert("RGB")
    picture.putpixel((5, 5), (1, 2, 3))
    picture.save(path)
    found = mismatch(run)
    assert (found["turn"], found["evidence"]) == (turn, str(Path("evidence/side-by-side.png")))
    assert Image.open(found["evidence"]).width > 2 * picture.width


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"junk")])
def test_a_lost_screenshot_is_caught_at_its_turn(run, spoil):
    turn, frame = first_shown_after(run, 30)
    spoil(run / f"frames/{frame}.png")
    assert mismatch(run)["turn"] == turn


@pytest.mark.parametrize(("passage", "turn"), [("system", 1), ("handoff", 20)])
def test_a_changed_rule_is_caught_where_it_first_shows(run, passage, turn):
    edit_header(run, lambda header: header["setup"]["rule"]["prompts"].update({passage: "Go north."}))
    assert mismatch(run)["turn"] == turn
    assert "Go north." in Path("evidence/replayed.txt").read_text(encoding="utf-8")
    assert "Go north." not in Path("evidence/recorded.txt").read_text(encoding="utf-8")


def test_a_change_to_the_rule_that_never_shows_is_caught_by_its_fingerprint(run):
    edit_header(run, lambda header: header["setup"]["rule"].update(reasks=9))
    assert "fingerprint" in mismatch(run)["what"]
    assert "fingerprint" in harness("resume", run, "--turns", 300, expect=2).stderr


def test_a_hint_slipped_into_a_reply_is_caught(run):
    edit_event(run, "call", 7, lambda event: event["reply"]["raw"].update(content="The key is north."))
    assert mismatch(run)["turn"] == 7


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("call", lambda event: event["reply"].update(thinking="Forged.")),
        ("call", lambda event: event["sent"].update(body="0" * 32)),
        ("played", lambda event: event.update(forfeited=True)),
        ("played", lambda event: event.update(settled=False)),
        ("played", lambda event: event.update(frames=1)),
    ],
)
def test_what_no_request_repeats_is_checked_too(run, kind, change):
    edit_event(run, kind, 7, change)
    assert mismatch(run)["turn"] == 7


def test_a_forged_checkpoint_is_not_trusted(run):
    first, second = events(run, Checkpoint)[:2]
    edit_event(run, "checkpoint", first.turn, lambda event: event.update(state=second.state))
    found = mismatch(run)
    assert (found["turn"], "checkpoint" in found["what"]) == (first.turn, True)


def test_a_changed_cartridge_is_refused(run):
    (cartridge,) = (run / "game").iterdir()
    assert cartridge.stem == digest(COURIER.read_bytes())
    cartridge.write_bytes(cartridge.read_bytes()[:-1] + b"\x42")
    assert "hash" in harness("replay", run, expect=2).stderr


def test_another_core_version_is_named(run):
    edit_header(run, lambda header: header["core"].update(version="0.0.1"))
    done = harness("replay", run)
    assert "pyboy 0.0.1" in done.stderr
    assert f"{TURNS} turns" in done.stdout


def test_a_users_rom_is_found_again_by_hash_and_a_wrong_one_is_refused():
    Path("mine.gb").write_bytes(COURIER.read_bytes()[:-1] + b"\x42")
    package.play("random", rom="mine.gb", turns=3, out="run")
    harness("replay", "run")
    Path("mine.gb").rename("elsewhere.gb")
    assert "--rom" in harness("replay", "run", expect=2).stderr
    assert "courier.gb" in harness("replay", "run", "--rom", COURIER, expect=2).stderr
    harness("replay", "run", "--rom", "elsewhere.gb")


@pytest.mark.parametrize("false", [b'"planted":"Another"', b'"struck":["The sky is green"]'])
def test_a_false_planted_or_struck_line_is_caught(false):
    package.play("explorer", turns=2, out="parent")
    log = (
        package.fork("parent@1", plant="The sky is green", strike="visits", out="fork").path / "events.jsonl"
    )
    assert package.replay("fork")
    log.write_bytes(re.sub(rb'"planted":.*?\]', false, log.read_bytes()))
    assert "planted" in package.replay("fork").mismatch.what
