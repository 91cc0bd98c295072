"""The worker process: what it is given, and how it ends."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from harness.emulator import process
from harness.emulator.cores import choose_core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import STANDARD_CONTROLS, EmulatorError, Step
from harness.emulator.rom import load_rom

BOOT, WAIT = Step("boot", STANDARD_CONTROLS), Step("press", STANDARD_CONTROLS)

PARENT = """
import signal, sys
from msgspec.structs import replace
from harness.emulator import cores, game, interface, rom
signal.signal(signal.SIGINT, lambda *_: None)
courier = rom.load_rom("courier")
playing = game.EmulatedGame(courier, cores.choose_core(courier, sys.argv[1]))
playing.step(interface.Step("boot", interface.STANDARD_CONTROLS))
print("booted", flush=True)
presses = ("b",) * int(input())
playing.step(interface.Step("press", replace(interface.STANDARD_CONTROLS, hold_frames=600), presses))
print("played", flush=True)
"""


def courier():
    rom = load_rom("courier")
    return EmulatedGame(rom, choose_core(rom, None))


def worker_of(game):
    return psutil.Process(game._worker._process.pid)


def start_parent(core):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    parent = subprocess.Popen([sys.executable, "-c", PARENT, core], process_group=0, **pipes)
    assert parent.stdout.readline().strip() == b"booted"
    return parent


def test_a_hung_worker_is_killed(monkeypatch):
    with courier() as game:
        game.step(BOOT)
        worker = worker_of(game)
        worker.suspend()
        monkeypatch.setattr(process, "PATIENCE_SECONDS", 0.1)
        monkeypatch.setattr(process, "PATIENCE_SECONDS_PER_FRAME", 0)
        with pytest.raises(EmulatorError, match="hung"):
            game.step(WAIT)
        assert not worker.is_running()


def test_a_crash_is_reported_and_ends_the_game():
    with courier() as game:
        game.step(BOOT)
        worker_of(game).kill()
        with pytest.raises(EmulatorError, match="crashed"):
            game.step(WAIT)
        with pytest.raises(EmulatorError, match="stopped"):
            game.png()


def test_a_worker_is_replaced_now_and_then_and_the_game_does_not_notice(monkeypatch):
    def play():
        with courier() as game:
            game.step(BOOT)
            first = worker_of(game)
            results = [(game.checkpoint(), game.png(), game.step(WAIT)) for _ in range(3)]
            return results, first.is_running()

    results, kept = play()
    monkeypatch.setattr("harness.emulator.game.CHECKPOINTS_PER_WORKER", 2)
    assert kept
    assert play() == (results, False)


def test_a_game_must_be_started_first():
    with courier() as game, pytest.raises(EmulatorError, match="neither booted nor restored"):
        game.step(WAIT)


@pytest.mark.parametrize("core", ["pyboy", "mgba"])
def test_a_busy_worker_dies_with_its_parent(core):
    with start_parent(core) as parent:
        (worker,) = psutil.Process(parent.pid).children()
        idle = worker.cpu_times().user
        # Hours of emulation.
        parent.stdin.write(b"500000\n")
        parent.stdin.flush()
        while worker.cpu_times().user < idle + 0.3:
            time.sleep(0.02)
        parent.kill()
    for _ in range(1000):
        if not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.02)
    worker.kill()
    pytest.fail("the worker outlived its parent")


@pytest.mark.parametrize("core", ["pyboy", "mgba"])
def test_the_worker_is_deaf_to_ctrl_c_and_silent(core):
    with start_parent(core) as parent:
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate(b"1\n") == (b"played\n", b"")


def test_the_worker_gets_no_key_and_no_module_from_the_current_folder(monkeypatch):
    for name in ("numpy", "msgspec", "queue", "cython", "sitecustomize"):
        Path(f"{name}.py").write_text("raise SystemExit(3)", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    monkeypatch.setenv("MOONSHOT_API_KEY", "sk-secret")
    rom = load_rom("courier")
    core = choose_core(rom, None)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", ["", str(Path.cwd()), *sys.path])
        game = EmulatedGame(rom, core)
    with game:
        game.step(BOOT)
        assert "sk-secret" not in str(worker_of(game).environ())


def test_games_in_threads_do_not_disturb_one_another():
    def play(_):
        with courier() as game:
            return game.step(BOOT), game.step(WAIT), game.checkpoint()

    with ThreadPoolExecutor(3) as threads:
        assert len(set(threads.map(play, range(3)))) == 1
