"""Steps, checkpoints, saves, seeds, clocks and memory, on every core."""

import time
import zlib

import pytest
from msgspec.structs import replace

from harness.emulator.checkpoints import pack, unpack
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import BUTTONS, FIRST_CONTROLS, STANDARD_CONTROLS, EmulatorError, Step
from harness.emulator.rom import load_rom
from harness.emulator.screenshots import frame_of_png
from harness.errors import InputError
from harness.referee.game_memory import read_memory
from tests.support import roms
from tests.support.roms import advance_rom, core_for, game_boy_rom, rom_of

CONTROLS = replace(STANDARD_CONTROLS, boot_frames=120)
BOOT, LOOK = Step("boot", CONTROLS), Step("look", CONTROLS)
# Clocks are read against a known number of frames.
FIXED = replace(FIRST_CONTROLS, boot_frames=120)
GAME_BOY_CORES = ["pyboy", "mgba-0.7", "mgba-new"]
ADVANCE_CORES = ["mgba-0.7", "mgba-new"]
PROBES = [("gb", core) for core in GAME_BOY_CORES] + [("gba", core) for core in ADVANCE_CORES]
COURIERS = [("courier", core) for core in GAME_BOY_CORES] + [("courier-gba", core) for core in ADVANCE_CORES]


def press(*buttons):
    return Step("press", CONTROLS, buttons)


def start(rom, which, save=None):
    rom = rom_of(rom) if isinstance(rom, bytes) else rom
    return EmulatedGame(rom, core_for(rom, which), save)


def probe(console):
    return advance_rom() if console == "gba" else game_boy_rom(colour=console == "gbc")


def byte_at(game, address):
    return read_memory(game, [(address, 1)])[0][0]


@pytest.mark.parametrize(("name", "which"), COURIERS)
def test_every_game_goes_on_from_a_checkpoint_as_the_live_one_did(name, which):
    rom, walk = load_rom(name), [press("down", "left"), press(), press("up", "a")]
    with start(rom, which) as live, start(rom, which) as other:
        live.step(replace(BOOT, seed=7))
        shown = live.step(press("start"))
        assert frame_of_png(live.png()) == shown.frame
        first = live.checkpoint()
        expected = [live.step(step) for step in walk], live.checkpoint()
        assert len({screen.frame for screen in expected[0]}) > 1

        for game in (other, other, live):
            game.restore(first)
            assert game.step(LOOK) == replace(shown, frames=0)
            assert game.checkpoint() == first
            assert ([game.step(step) for step in walk], game.checkpoint()) == expected

        other.step(replace(BOOT, seed=7))
        other.step(press("start"))
        assert other.checkpoint() == first


@pytest.mark.parametrize(("console", "which"), PROBES)
def test_presses_frames_and_the_battery(console, which):
    frames, presses, first_byte = (
        (roms.GBA_FRAMES, roms.GBA_PRESSES, roms.GBA_SAVE)
        if console == "gba"
        else (roms.GB_FRAMES, roms.GB_PRESSES, roms.GB_SAVE)
    )
    with start(probe(console), which, b"\x40" * 32768) as game, start(probe(console), which) as fresh:
        fresh.step(BOOT)
        assert byte_at(fresh, first_byte) == 0xFF
        game.step(BOOT)
        assert byte_at(game, first_byte) == 0x40

        before = byte_at(game, frames)
        screen = game.step(press("a", "b", "a", "a"))
        assert (
            screen.frames == 4 * 16 + 3 * CONTROLS.settle_pause_frames + CONTROLS.settle_messages.still_frames
        )
        assert byte_at(game, frames) == (before + screen.frames) % 256
        assert byte_at(game, presses) == 3

        fresh.restore(game.checkpoint())
        fresh.step(press("a"))
        assert unpack(fresh.checkpoint()).battery[:2] == b"\x44\x40"
        game.step(BOOT)
        assert (byte_at(game, first_byte), byte_at(game, presses)) == (0x40, 0)


@pytest.mark.parametrize("which", GAME_BOY_CORES)
def test_an_mbc2_save_means_the_same_to_every_core(which):
    with start(game_boy_rom(kind=6, ram=0), which, b"\xf1\xf2" * 256) as game:
        game.step(BOOT)
        game.step(press("a", "a"))
        assert unpack(game.checkpoint()).battery == b"\xf3\xf2" + b"\xf1\xf2" * 255


def test_each_advance_button_is_its_own():
    key_bits = ["a", "b", "select", "start", "right", "left", "up", "down", "r", "l"]
    assert set(key_bits) == set(BUTTONS["gba"])
    with start(advance_rom(), "mgba-0.7") as game:
        game.step(BOOT)
        for bit, button in enumerate(key_bits):
            game.step(press(button))
            assert read_memory(game, [(roms.GBA_KEYS, 2)]) == [((2 << bit) - 1).to_bytes(2, "little")]


def test_a_look_changes_only_the_scale_and_a_wrong_button_changes_nothing():
    with start(probe("gb"), "pyboy") as game:
        shown = game.step(BOOT)
        with pytest.raises(InputError, match="no button 'l'"):
            game.step(press("a", "l"))
        larger = game.step(Step("look", replace(CONTROLS, scale=3)))
        assert (larger.frames, frame_of_png(game.png())) == (0, larger.frame)
        assert larger.frame != shown.frame == game.step(LOOK).frame
        assert byte_at(game, roms.GB_PRESSES) == 0


def test_seeds_shift_the_timing_of_any_game():
    with start(advance_rom(), "mgba-0.7") as game:
        counts = []
        for seed in (0, 1, 2, 3, 4, 600, 601, 2**40):
            game.step(replace(BOOT, seed=seed))
            counts.append(int.from_bytes(read_memory(game, [(roms.GBA_FRAMES, 4)])[0], "little"))
        assert [count - counts[0] for count in counts] == [0, 1, 2, 3, 4, 600, 1, 376]
        assert [game.step(Step("reseed", CONTROLS, seed=seed)).frames for seed in (0, 1, 5)] == [0, 1, 5]


def test_a_seed_draws_couriers_world():
    with start(load_rom("courier"), "pyboy") as game:
        worlds = set()
        for seed in (0, 1, 2, 2):
            game.step(replace(BOOT, seed=seed))
            worlds.add(game.step(press("start")).frame)
        assert len(worlds) == 3


@pytest.mark.parametrize("which", GAME_BOY_CORES)
def test_game_boy_memory_by_bank(which):
    with start(probe("gbc"), which) as game, start(probe("gbc"), which) as unread:
        assert read_memory(game, [(0xC000, 1)]) == [b""]
        for each in (game, unread):
            each.step(BOOT)
        for bank in range(1, 8):
            (whole,) = read_memory(game, [(bank << 16 | 0xD000, 4096)])
            assert (whole[0], whole[-1], len(whole)) == (bank, bank, 4096)
        plain, last, across = read_memory(game, [(0xD000, 1), (0xCFFF, 1), (5 << 16 | 0xCFFF, 2)])
        assert (plain, across) == (b"\x01", last + b"\x05")
        outside = [(0x8000, 1), (0xBFFF, 2), (0xDFFF, 2), (8 << 16 | 0xD000, 1), (-1, 1), (0xC000, 2**40)]
        assert read_memory(game, outside) == [b""] * len(outside)
        assert game.checkpoint() == unread.checkpoint()


@pytest.mark.parametrize("which", GAME_BOY_CORES)
def test_the_first_game_boy_has_one_bank(which):
    with start(probe("gb"), which) as game:
        game.step(BOOT)
        spans = [(0xDFFF, 1), (1 << 16 | 0xDFFF, 1), (2 << 16 | 0xDFFF, 1)]
        assert read_memory(game, spans) == [b"\x07", b"\x07", b""]


@pytest.mark.parametrize("which", ADVANCE_CORES)
def test_advance_memory(which):
    with start(advance_rom(), which) as game:
        game.step(BOOT)
        game.checkpoint()
        spans = [(roms.GBA_IWRAM_MARK, 4), (0x0203FFFF, 1), (0x0203FFFF, 2), (0x03007FFF, 2), (0x08000000, 4)]
        assert read_memory(game, spans) == [b"MARK", b"\0", b"", b"", b""]


def played_with_checkpoints(rom, which, span):
    """What the game read of its clock after 25 seconds, and its checkpoints on the way."""
    with start(rom, which) as game:
        frames, checkpoints = game.step(Step("boot", FIXED)).frames, []
        while frames < 25 * 60:
            checkpoints.append(game.checkpoint())
            frames += game.step(Step("press", FIXED, ("a",) * 19)).frames
        return read_memory(game, [span])[0], frames, [*checkpoints, game.checkpoint()]


def test_no_wall_clock_or_time_zone_reaches_a_game(monkeypatch):
    gb, gba = (roms.GB_CLOCK, 5), (roms.GBA_CLOCK, 7)
    crystal, emerald = game_boy_rom(kind=0x10, colour=True), advance_rom(code=b"BPEE")
    translation = advance_rom(code=b"BPRE", pokemon=b"red")
    # 1,536 frames are 25.7 seconds. The Advance's clock gives date, weekday and time in decimal digits.
    cases = [
        (crystal, "pyboy", gb, bytes([25, 0, 0, 0, 0])),
        (crystal, "mgba-new", gb, bytes([25, 0, 0, 0, 0])),
        (game_boy_rom(), "mgba-0.7", gb, bytes(5)),
        (game_boy_rom(), "mgba-new", gb, bytes(5)),
        (emerald, "mgba-new", gba, bytes.fromhex("20 01 01 03 10 00 25")),
        (translation, "mgba-0.7", gba, bytes(7)),
    ]
    monkeypatch.setenv("TZ", "Asia/Shanghai")
    first = [played_with_checkpoints(*case[:3]) for case in cases]
    assert [(reading, frames) for reading, frames, _ in first] == [(case[3], 1536) for case in cases]
    monkeypatch.setenv("TZ", "America/Lima")
    time.sleep(1)
    assert [played_with_checkpoints(*case[:3]) for case in cases] == first


def test_pyboys_clock_is_unmoved_wherever_a_checkpoint_falls():
    """The probe reads its clock all the time, so some of these fall just before a reading."""
    brief = Step("press", replace(FIXED, hold_frames=1, release_frames=1, settle_max_frames=0))
    with start(game_boy_rom(kind=0x10), "pyboy") as live, start(game_boy_rom(kind=0x10), "pyboy") as other:
        live.step(Step("boot", FIXED))
        state = live.checkpoint()
        for _ in range(12):
            other.restore(state)
            for game in (other, live):
                game.step(brief)
                assert read_memory(game, [(roms.GB_CLOCK, 2)])[0] in (b"\x02\0", b"\x03\0")
            state = live.checkpoint()
            assert other.checkpoint() == state


def test_a_damaged_or_foreign_checkpoint_is_refused_and_the_game_stands():
    with start(probe("gb"), "pyboy") as game:
        shown = game.step(BOOT)
        state = game.checkpoint()
        flipped = state[:-100] + bytes([state[-100] ^ 1]) + state[-99:]
        bomb = state[:42] + zlib.compress(bytes(64 << 20), 1)
        foreign = pack(replace(unpack(state), rom_sha256="0" * 64))
        for bad in (b"", b"junk" * 99, state[:-20], flipped, bomb, foreign):
            with pytest.raises(InputError, match="checkpoint"):
                game.restore(bad)
        assert game.step(LOOK).frame == shown.frame
        assert unpack(state) == unpack(state[:42] + zlib.compress(zlib.decompress(state[42:]), 1))


@pytest.mark.parametrize(("console", "which"), PROBES)
def test_a_state_that_the_core_cannot_read_is_an_error_not_a_new_game(console, which):
    with start(probe(console), which) as game:
        game.step(BOOT)
        snapshot = unpack(game.checkpoint())
        with pytest.raises(EmulatorError, match="failed"):
            game.restore(pack(replace(snapshot, state=b"\xf0" + snapshot.state[1:])))


@pytest.mark.parametrize("change", [{"picture": b""}, {"picture": bytes(400)}, {"state": b""}])
def test_a_checkpoint_that_lacks_a_part_fails_when_it_is_restored(change):
    with start(probe("gb"), "mgba-0.7") as game:
        game.step(BOOT)
        snapshot = unpack(game.checkpoint())
        with pytest.raises(EmulatorError, match="failed"):
            game.restore(pack(replace(snapshot, **change)))
