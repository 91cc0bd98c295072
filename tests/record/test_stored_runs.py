"""Runs that release 0.1.0 stored still replay, resume and fork. They must never be written again."""

import shutil
from pathlib import Path

import pytest

import harness as package
from harness.record.run import Run
from tests.support.command import harness, report
from tests.support.records import course
from tests.support.roms import game_boy_rom
from tests.support.server import Server

STORED = Path(__file__).parents[1] / "stored_runs"
RUNS = sorted(header.parent.relative_to(STORED).as_posix() for header in STORED.glob("**/run.json"))
HOSTED = [name for name in RUNS if "from-save" not in name]


def copy_of(name):
    return Path(shutil.copytree(STORED / name, "stored"))


def addresses(run, server):
    setup = Run(run).header.setup
    options = ["--base-url", server.base_url(setup.model.name)]
    return options + (
        ["--sculptor-base-url", server.base_url(setup.sculptor.model.name)] if setup.sculptor else []
    )


def test_every_kind_of_run_is_stored():
    assert len(RUNS) == 11


@pytest.mark.parametrize("name", HOSTED)
def test_a_stored_run_replays_resumes_and_forks(name):
    run = copy_of(name)
    turns, before = Run(run).totals.turns, course(run)
    with Server() as server:
        options = [*addresses(run, server), "--turns", turns + 1]
        harness("fork", f"{run}@{turns - 1}", "--out", "fork", *options, env=server.env)
        harness("resume", run, *options, env=server.env)
    assert server.refusals == []
    assert course(run)[: len(before)] == before
    assert [report("replay", each)["turns"] for each in (run, "fork")] == [turns + 1] * 2


def test_a_stored_run_from_a_save_replays_resumes_and_forks():
    def presser(request):
        return package.act("a")

    run = copy_of("format-1-more/from-save")
    Path("probe.gb").write_bytes(game_boy_rom())
    package.resume(run, presser, rom="probe.gb", turns=5)
    harness("fork", f"{run}@3", "--model", "random", "--out", "fork")
    assert [report("replay", each)["turns"] for each in (run, "fork")] == [5, 5]
