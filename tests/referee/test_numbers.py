"""Numbers, on the real loop and on every Game Boy core."""

import json
import re
from pathlib import Path

import msgspec
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from harness import act, api
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import FIRST_CONTROLS, Step
from harness.emulator.rom import load_rom
from harness.errors import InputError
from harness.record.events import Milestone, Number
from harness.referee.conditions import NumberPlace
from harness.referee.files import Claims, choose_file, table_for
from harness.referee.game_memory import read_memory
from harness.replays.rescore import rescore
from tests.support.command import harness, report
from tests.support.records import course
from tests.support.roms import core_for, game_boy_rom, mgba_library, rom_of
from tests.support.sculpting import decide, turn_of, with_sculptor
from tests.support.server import Answer, Server, press

CORES = ["pyboy", "mgba-0.7", "mgba-new"]
# It never halts, so a core that ran on while saving its state would move the counter.
SCORER = """
    f3 af e0 80 e0 81 47        disable interrupts, and clear the score and b
    3e 5a e0 fe                 mark the last byte of high RAM
    21 00 c0                    hl = $c000
loop:
    34 34 34 34 34 34 34        keep counting at $c000
    3e 10 e0 00 f0 00 2f e6 01  a = 1 if A is down
    b8 47 28 @loop              go on only if that has changed
    b7 28 @loop                 and A is down
    f0 81 c6 35 27 e0 81        add 35 to the score, in BCD with the high byte first
    f0 80 ce 00 27 e0 80
    18 @loop
"""
SCORE = {"name": "score", "address": 0xFF80, "size": 2, "big_endian": True, "bcd": True}
COUNTER = {"name": "counter", "address": 0xC000}
RICH = {"name": "Rich", "when": [{"address": 0xFF80, "at_least": 1}], "final": True}


@pytest.fixture(autouse=True)
def cartridge():
    Path("scorer.gb").write_bytes(game_boy_rom(listing=SCORER))


def file_of(*numbers, path="score.toml", **top):
    Path(path).write_text(tomli_w.dumps({"number": list(numbers), **top}), encoding="utf-8")
    return Path(path)


def scorer(_):
    return act("a")


def play(player=scorer, **options):
    options = {"milestones": file_of(SCORE), **options}
    return api.play(player, rom="scorer.gb", rule="action", **options)


def numbers(run, name="score"):
    return [(each.turn, each.value) for each in run.events if isinstance(each, Number) and each.name == name]


def rescored(run, file):
    return [(each.turn, each.value) for each in rescore(run, file)[1] if isinstance(each, Number)]


@pytest.mark.parametrize("which", CORES)
@pytest.mark.parametrize("colour", [False, True])
def test_high_ram_is_read_to_its_ends_and_reading_changes_nothing(which, colour):
    rom = rom_of(game_boy_rom(listing=SCORER, colour=colour))
    controls = msgspec.structs.replace(FIRST_CONTROLS, boot_frames=120, settle_max_frames=0)
    spans = [(0xFF80, 2), (0xFFFE, 1), (0xFF7F, 2), (0xFFFE, 2), (0xFFFF, 1)]
    with (
        EmulatedGame(rom, core_for(rom, which), None) as game,
        EmulatedGame(rom, core_for(rom, which), None) as unread,
    ):
        for presses, step in enumerate([Step("boot", controls), *[Step("press", controls, ("a",))] * 4]):
            game.step(step), unread.step(step)
            assert read_memory(game, spans) == [bytes.fromhex(f"{35 * presses:04}"), b"\x5a", b"", b"", b""]
        before = read_memory(game, [(0xC000, 1), *spans])
        assert game.checkpoint() == unread.checkpoint()
        assert read_memory(game, [(0xC000, 1), *spans]) == before


def test_a_number_is_logged_at_its_first_reading_and_at_each_change():
    presses = iter([["a"], ["b"], ["a", "a"], []])
    run = play(lambda _: act(*next(presses)), turns=4)
    assert numbers(run) == [(0, 0), (1, 35), (3, 105)] == rescored(run, Path("score.toml"))
    assert report("replay", run.path)["numbers"] == {"score": 105}
    assert report("runs")[0]["milestones"] is None


def test_memory_that_is_not_valid_or_not_bcd_gives_no_reading():
    marker = {"name": "marker", "address": 0xFFFE, "bcd": True}
    file = file_of(SCORE, marker, path="late.toml", valid=[{"address": 0xFF81, "at_least": 0x30}])
    run = play(turns=5, milestones=file)
    assert numbers(run) == [(1, 35), (2, 70), (4, 140), (5, 175)]
    assert report("replay", run.path)["numbers"] == {"score": 175, "marker": None}


@given(st.binary(min_size=1, max_size=4), st.booleans())
def test_bcd_is_two_digits_a_byte(data, big_endian):
    place = NumberPlace(name="n", address=0, size=len(data), big_endian=big_endian, bcd=True)
    pairs = [divmod(byte, 16) for byte in (reversed(data) if big_endian else data)]
    expected = sum((10 * tens + ones) * 100**at for at, (tens, ones) in enumerate(pairs))
    assert place.value(data) == (expected if max(map(max, pairs)) < 10 else None)


def test_numbers_go_on_past_a_checkpoint_on_mgba():
    run = play(turns=26, milestones=file_of(SCORE, COUNTER, path="both.toml"), core=mgba_library("mgba-0.7"))
    fork = api.fork(f"{run.path}@25", scorer, turns=26)
    assert numbers(run) == numbers(fork) == [(turn, 35 * turn) for turn in range(27)]
    assert api.replay(run).checkpoints == 1 and api.replay(fork)


def test_a_run_cut_off_after_any_event_resumes_to_the_same_log():
    run = play(turns=9, milestones=file_of(SCORE, COUNTER, path="all.toml", milestone=[RICH]))
    assert run.status == "won" and numbers(run)[-1] == (3, 105)
    log, whole = run.path / "events.jsonl", course(run.path)
    lines = log.read_bytes().splitlines(keepends=True)
    last_step = max(at for at, line in enumerate(lines) if json.loads(line)["type"] == "played")
    for kept in range(last_step - 2, len(lines) - 1):
        log.write_bytes(b"".join(lines[:kept]))
        if kept == last_step + 1:
            assert api.replay(run.path)
        api.resume(run.path, scorer)
        assert course(run.path) == whole


def test_a_fork_keeps_changes_or_drops_its_numbers():
    parent = play(turns=4)
    other = file_of({"name": "score", "address": 0xFF81}, {**SCORE, "name": "points"}, path="other.toml")

    def fork(run, turn, **options):
        return api.fork(f"{run.path}@{turn}", scorer, turns=4, **options)

    kept, changed = fork(parent, 2), fork(parent, 2, milestones=other)
    dropped, earlier = fork(parent, 2, milestones="none"), fork(changed, 1)
    assert numbers(kept) == numbers(parent) and numbers(dropped) == numbers(parent)[:3]
    assert numbers(changed) == [*numbers(dropped), (2, 0x70), (3, 0x05), (4, 0x40)]
    assert numbers(changed, "points") == numbers(parent)[2:]
    assert numbers(earlier, "points") == numbers(parent)[1:]
    assert all(api.replay(run) for run in (kept, changed, dropped, earlier))
    assert rescored(dropped, Path("score.toml")) == numbers(parent)


def test_a_fork_that_reseeds_is_read_again_and_replays():
    run = play(turns=2, milestones=file_of(COUNTER, path="counter.toml"))
    for _ in range(2):
        run = api.fork(f"{run.path}@2", scorer, turns=3, seed=5)
    assert [turn for turn, _ in numbers(run, "counter")].count(2) == 3
    assert api.replay(run) and rescored(run, Path("counter.toml")) == numbers(run, "counter")


def test_a_rewind_takes_the_number_back_and_no_request_shows_it(monkeypatch):
    plan = {3: decide("rollback", turn=1), 4: decide("rollback", turn=3)}
    script = with_sculptor(
        lambda prompt: plan.get(turn_of(prompt), decide("pass_through")), lambda _: Answer("", [press("a")])
    )
    bodies = []
    for file in ("none", file_of(SCORE)):
        with Server(script, keep=True) as server:
            monkeypatch.setenv("MOONSHOT_API_KEY", server.env["MOONSHOT_API_KEY"])
            address = server.base_url("kimi-k3")
            sculptor = {"sculptor": "kimi-k3", "sculptor_base_url": address, "sculptor_policy": "targeted"}
            run = play(
                "kimi-k3",
                base_url=address,
                turns=5,
                milestones=file,
                rewind_game=True,
                max_cost=9,
                **sculptor,
            )
        bodies.append(server.bodies)
    assert numbers(run) == [(0, 0), (1, 35), (2, 70), (3, 105), (3, 35), (4, 70), (4, 35), (5, 70)]
    assert api.replay(run) and rescored(run, file) == numbers(run)
    assert bodies[0] == bodies[1]


def test_replay_finds_a_number_that_is_false_missing_or_repeated():
    run = play(turns=3)
    log = run.path / "events.jsonl"
    whole = log.read_bytes()
    middle, last = (next(x for x in whole.splitlines(True) if b'"value":%d}' % n in x) for n in (70, 105))
    for line, forged, turn, cause in [
        (middle, middle.replace(b":70}", b":71}"), 2, "is 71 in the log, and the game has 70"),
        (middle, middle.replace(b"score", b"lives"), 2, "the game gives no reading"),
        (middle, middle * 2, 2, "the game has not changed it"),
        (middle, b"", 2, "is 70 in the game"),
        (last, b"", 3, "is 105 in the game"),
    ]:
        log.write_bytes(whole.replace(line, forged))
        mismatch = api.replay(run.path).mismatch
        assert mismatch.turn == turn and cause in mismatch.what
    log.write_bytes(whole)
    header = json.loads((run.path / "run.json").read_bytes())
    (run.path / "run.json").write_text(json.dumps({**header, "milestones": None}), encoding="utf-8")
    assert "has no milestone file" in api.replay(run.path).mismatch.what


def test_a_file_of_numbers_alone_speaks_of_no_milestones():
    Path("blank.sav").write_bytes(bytes(32768))
    options = ["--milestones", file_of(SCORE), "--save", "blank.sav"]
    said = harness("--model", "random", "--rom", "scorer.gb", "--turns", 1, *options).stderr
    assert "The referee reads score" in said and "score 0" in said and "milestones" not in said
    assert not any(isinstance(event, Milestone) for event in api.open_run("latest").events)


def test_check_shows_the_numbers():
    magic, lost = {"name": "magic", "address": 0xC000, "size": 2}, {"name": "lost", "pointer": 0xC000}
    file = file_of(magic, {**lost, "offset": 0x2000})
    said = harness("check", "courier", "--milestones", file).stdout
    assert f"magic  {0xC0DE:,}" in said and "lost   no reading" in said


def test_a_file_without_numbers_keeps_its_table():
    Path("old.toml").write_text(tomli_w.dumps({"milestone": [RICH]}), encoding="utf-8")
    assert json.dumps(table_for(Path("old.toml"), load_rom("courier"))) == json.dumps(
        {"name": "old", "milestone": [RICH]}
    )


@pytest.mark.parametrize(
    ("tables", "top", "cause"),
    [
        ([], {}, r"at least one \[\[milestone\]\] or \[\[number\]\]"),
        ([SCORE, SCORE], {}, "'score' is taken"),
        ([{**SCORE, "name": "Rich"}], {"milestone": [RICH]}, "'Rich' is taken"),
        ([{"name": "score"}], {}, "either `address` or `pointer`"),
        ([{**SCORE, "size": 5}], {}, r"number\[0\].size"),
        ([{**SCORE, "equals": 5}], {}, "unknown key 'equals'"),
        (
            [{**SCORE, "address": 0xFFFE}],
            {},
            "0xfffe to 0xffff is not in .* work RAM or high RAM",
        ),
        ([{**SCORE, "name": str(n)} for n in range(33)], {}, "length <= 32"),
    ],
)
def test_a_wrong_number_is_refused_with_its_cause(tables, top, cause):
    with pytest.raises(InputError, match=cause):
        choose_file(file_of(*tables, **top), load_rom("courier"))


def test_the_examples_of_the_manual_load():
    page = (Path(__file__).parents[2] / "docs/referee.md").read_text(encoding="utf-8")
    *examples, claims = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert msgspec.toml.decode(claims, type=dict[str, Claims])["claims"].told.count == "false_claims"
    for example, rom in zip(examples, ["courier", "courier-gba"], strict=True):
        Path("example.toml").write_text(example, encoding="utf-8")
        assert choose_file(Path("example.toml"), load_rom(rom))
