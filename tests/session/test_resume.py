import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

import harness as package
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import EmulatorError
from harness.record.events import Call, Played
from harness.record.writer import Writer
from tests.support.command import HARNESS, harness, started
from tests.support.killing import kill_and_resume
from tests.support.playing import play, play_command, rule_file
from tests.support.records import contents, course, edit_event, edit_header, events
from tests.support.server import Server
from tests.support.server import play as ordinary


@pytest.mark.parametrize(
    ("rom", "model", "turns"), [("courier", "kimi-k3", 110), ("courier-gba", "claude-fable-5-2", 23)]
)
@pytest.mark.slow
def test_a_run_killed_again_and_again_equals_the_uninterrupted_one(rom, model, turns):
    with Server() as server:
        play(server, model, rom=rom, turns=turns, out="whole")
        arguments = [*server.options(model), "--rom", rom, "--turns", turns]
        asked_before = server.requests
        kills = kill_and_resume(Path("killed"), arguments, server.env, Path("whole"), 5, random.Random(3))
    assert kills >= 3
    assert course("killed") == course("whole")
    assert server.requests - asked_before <= len(events("whole", Call)) + kills
    harness("replay", "killed")


@pytest.mark.slow
def test_a_log_cut_at_any_line_resumes_to_the_same_run_and_buys_no_recorded_reply_again(monkeypatch):
    with Server() as server:
        play(server, turns=3, rule=rule_file(handoff_every=2), out="whole")
        monkeypatch.setattr(os, "environ", os.environ | server.env)
        lines = Path("whole/events.jsonl").read_bytes().splitlines(keepends=True)
        for kept in range(1, len(lines)):
            cut = Path(shutil.copytree("whole", f"cut{kept}"))
            (cut / "events.jsonl").write_bytes(b"".join(lines[:kept]) + lines[kept][:-9])
            unrecorded, asked_before = len(events("whole", Call)) - len(events(cut, Call)), server.requests
            package.resume(cut)
            assert course(cut) == course("whole")
            assert server.requests - asked_before == unrecorded


def test_ctrl_c_keeps_the_reply_under_way_and_a_lock_keeps_out_a_second_writer():
    asked, answer = threading.Event(), threading.Event()
    requests = itertools.count(1)

    def slow_third(prompt):
        if next(requests) == 3:
            asked.set()
            answer.wait(60)
        return ordinary(prompt)

    with Server(slow_third) as server:
        command = [*HARNESS, *server.options("kimi-k3"), "--out", "run", "--turns", "6"]
        with subprocess.Popen(command, env=os.environ | server.env, stdout=subprocess.PIPE) as process:
            assert asked.wait(60)
            workers = psutil.Process(process.pid).children()
            assert "another process" in harness("resume", "run", env=server.env, expect=2).stderr
            assert package.open_run("run").status == "playing"
            process.send_signal(signal.SIGINT)
            answer.set()
            assert b"after turn 3 (interrupted)" in process.stdout.read()
        assert process.returncode == 1
        assert workers
        assert not psutil.wait_procs(workers, timeout=10)[1]
        harness("resume", "run", env=server.env)
        assert server.requests == 6


def test_a_retry_waits_and_ctrl_c_ends_the_wait():
    with Server(faults=["rate_limit"]) as server:
        env = server.env | {"HARNESS_RETRY_SCALE": "1000"}
        with started(*server.options("kimi-k3"), "--out", "run", env=env) as process:
            assert any("trying again in 2000 s" in line for line in process.stderr)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 1
    assert (package.open_run("run").status, server.requests) == ("interrupted", 1)


def test_an_empty_balance_stops_the_run_and_resume_goes_on_in_mid_window():
    with Server(faults=[None] * 4 + ["no_balance"]) as server:
        assert "no_balance" in play_command(server, "--turns", 8, expect=1).stdout
        harness("resume", "run", env=server.env)
        play(server, turns=8, out="whole")
    assert course("run") == course("whole")


def test_a_full_disk_leaves_no_half_line(monkeypatch):
    class Filling:
        def __init__(self, file):
            self.file = file

        def write(self, data):
            if self.file.tell() + len(data) > 3000:
                self.file.write(data[:10])
                raise OSError(errno.ENOSPC, "No space left on device")
            return self.file.write(data)

        def __getattr__(self, name):
            return getattr(self.file, name)

    package.play("explorer", turns=12, out="whole")
    with monkeypatch.context() as patch:
        opened = Writer.__init__
        patch.setattr(
            Writer,
            "__init__",
            lambda self, run: opened(self, run) or setattr(self, "_log", Filling(self._log)),
        )
        assert package.play("explorer", turns=12, out="run").totals.turns < 12
    assert Path("run/events.jsonl").read_bytes().endswith(b"}\n")
    package.resume("run")
    assert course("run") == course("whole")


def failing_steps(monkeypatch, should_fail):
    real = EmulatedGame.step

    def step(game, step):
        if should_fail(step):
            game.close()
            raise EmulatorError("The emulator hung.")
        return real(game, step)

    monkeypatch.setattr(EmulatedGame, "step", step)


def test_a_passing_hang_costs_only_a_new_worker(monkeypatch):
    package.play("random", turns=9, out="whole")
    steps = itertools.count()
    failing_steps(monkeypatch, lambda step: next(steps) == 6)
    assert package.play("random", turns=9, out="run").status == "turn_limit"
    assert course("run") == course("whole")


def test_presses_that_always_hang_are_named_with_the_fork_that_avoids_them(monkeypatch, capfd):
    from harness.cli.app import dispatch

    fatal = package.play("random", turns=4, out="whole").turns[3].buttons
    failing_steps(monkeypatch, lambda step: step.buttons == fatal)
    for arguments in (["--model", "random", "--out", "run"], ["resume", "run"]):
        with pytest.raises(SystemExit, match="1"):
            dispatch(arguments)
        said = capfd.readouterr().err
        assert f"turn 4 stop the core every time: {' '.join(fatal)}" in said
        assert "harness fork run@3" in said
    assert len(events("run", Call)) == 4


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: b"junk\n",
        lambda line: line[:20] + b"\n",
        lambda line: b"",
        lambda line: line.replace(b"played", b"x"),
    ],
    ids=["junk", "cut", "missing", "unknown"],
)
def test_damage_is_reported_with_its_line_and_left_as_it_is(damage):
    package.play("random", turns=6, out="run")
    number = edit_event(Path("run"), "played", 3, lambda event: None)
    lines = Path("run/events.jsonl").read_bytes().splitlines(keepends=True)
    lines[number - 1] = damage(lines[number - 1])
    Path("run/events.jsonl").write_bytes(b"".join(lines))
    before = contents(Path("run"))
    assert f"line {number}:" in harness("resume", "run", "--turns", 9, expect=2).stderr
    assert contents(Path("run")) == before


def test_a_finished_run_is_left_alone_unless_it_is_extended():
    package.play("random", turns=20, out="run")
    before = contents(Path("run"))
    assert "turn_limit" in harness("resume", "run").stdout
    assert "counts from turn 1" in harness("resume", "run", "--turns", 5, expect=2).stderr
    assert contents(Path("run")) == before
    harness("resume", "run", "--turns", 25)
    package.play("random", turns=25, out="whole")
    assert course("run") == course("whole")


def test_a_received_run_cannot_choose_where_the_key_goes():
    with Server() as server:
        play_command(server, "--turns", 2)
        edit_header(
            Path("run"), lambda header: header["setup"]["model"].update(base_url=server.url, url=server.url)
        )
        Path("run/.env").write_text(f"MOONSHOT_BASE_URL={server.url}/v1", encoding="utf-8")
        stranger = server.env | {"HARNESS_HOME": str(Path("another-user").resolve())}
        assert "--base-url" in harness("resume", ".", "--turns", 4, env=stranger, cwd="run", expect=2).stderr
        assert server.requests == 2
        harness("resume", "run", "--turns", 4, "--base-url", server.base_url("kimi-k3"), env=stranger)
    assert len(events("run", Played)) == 4


def test_a_received_run_cannot_point_outside_its_folder(tmp_path):
    run = package.play("random", turns=2, out="run")
    shutil.copytree("run", "linked")
    shutil.rmtree("linked/frames")
    Path("linked/frames").symlink_to(tmp_path / "run/frames")
    assert "is a link" in harness("resume", "linked", "--turns", 3, expect=2).stderr
    edit_event(run.path, "played", 2, lambda event: event.update(next_frame="../../secret"))
    assert "damaged at line" in harness("resume", "run", "--turns", 3, expect=2).stderr


def test_a_damaged_screenshot_is_never_sent():
    run = package.play("random", turns=3, out="run")
    run.stored_path("frames", run.turns[0].frame).write_bytes(b"")
    before = contents(run.path)
    assert run.turns[0].frame in harness("resume", "run", "--turns", 4, expect=2).stderr
    assert contents(run.path) == before


def test_a_reply_that_was_written_but_could_not_be_flushed_still_counts(monkeypatch):
    flush = os.fsync

    def full_at_the_second_reply(descriptor):
        if Path("run").exists() and len(events("run", Call)) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        flush(descriptor)

    with Server() as server:
        monkeypatch.setattr(os, "fsync", full_at_the_second_reply)
        assert play(server, turns=4, out="run").status == "disk_full"
        harness("resume", "run", env=server.env)
    assert server.requests == 4
