"""Runs that earlier releases stored still open, replay, resume and fork."""

import shutil
from pathlib import Path

import pytest

import harness as package
from harness.record.events import Cut, Effects, Forked, Handoff, Played, Sculpted, Trial
from harness.record.run import Run
from tests.support.command import exported_turns, harness, report
from tests.support.records import course
from tests.support.roms import game_boy_rom
from tests.support.server import Server
from tests.support.stored import STORED, copy_of, stored_names

BY_FUNCTIONS = ["format-1-more/from-save", "format-2/function"]
OTHERS = [*BY_FUNCTIONS, "format-2/outside-player", "format-2/imported"]


def needs(run, server):
    """The options without which a run cannot go on."""
    setup, options = Run(run).header.setup, []
    if setup.model.own_address:
        options += ["--base-url", server.base_url(setup.model.name)]
    if setup.sculptor:
        options += ["--sculptor-base-url", server.base_url(setup.sculptor.model.name)]
    if setup.rule.notebook_kind == "custom":
        options += ["--notebook", shutil.copy(STORED / "format-2-notebook.txt", "facts.py")]
    return options


def test_every_design_and_feature_of_format_2_is_stored():
    runs = [Run(copy_of(name)) for name in stored_names() if name.startswith("format-2/")]
    rules = [run.header.setup.rule for run in runs if not run.header.imported]
    events = [event for run in runs for event in run.events]
    assert {run.header.format for run in runs} == {2}
    notebooks = {"page", "none", "append", "edit", "pages", "recall", "custom"}
    assert {rule.notebook_kind for rule in rules} == notebooks
    assert {rule.window_kind for rule in rules} == {"handoff", "wipe", "sliding", "whole"}
    assert any(rule.mechanics.lenient_handoff for rule in rules)
    assert {Cut, Effects, Sculpted, Trial} <= set(map(type, events))
    assert any(isinstance(event, Played) and "right+a:30" in event.buttons for event in events)
    assert any(isinstance(event, Forked) and event.planted for event in events)
    assert any(isinstance(event, Handoff) and event.text is None for event in events)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in stored_names() if name not in OTHERS])
def test_a_stored_run_replays_resumes_and_forks(name):
    run = copy_of(name)
    turns, before = Run(run).totals.turns, course(run)
    with Server() as server:
        options = [*needs(run, server), "--turns", turns + 1]
        harness("fork", f"{run}@{turns - 1}", "--out", "fork", *options, env=server.env)
        harness("resume", run, *options, env=server.env)
    assert server.refusals == []
    assert course(run)[: len(before)] == before
    assert [report("replay", each)["turns"] for each in (run, "fork")] == [turns + 1] * 2


@pytest.mark.parametrize("name", BY_FUNCTIONS)
def test_a_functions_stored_run_replays_resumes_and_forks(name):
    def presser(request):
        return package.act("a")

    run = copy_of(name)
    Path("probe.gb").write_bytes(game_boy_rom())
    rom = None if Run(run).header.rom.bundled else "probe.gb"
    package.resume(run, presser, name="presser", rom=rom, turns=5)
    harness("fork", f"{run}@3", "--model", "random", "--turns", 5, "--out", "fork")
    assert [report("replay", each)["turns"] for each in (run, "fork")] == [5, 5]


def test_an_outside_players_stored_run_replays_goes_on_and_forks():
    run = copy_of("format-2/outside-player")
    harness("turn", run, "--press", "b")
    harness("fork", f"{run}@3", "--model", "scribe", "--turns", 5, "--out", "fork")
    assert [report("replay", each)["turns"] for each in (run, "fork")] == [5, 5]


def test_a_stored_import_opens():
    turns = exported_turns(copy_of("format-2/imported"))
    assert [(turn["buttons"], turn["handoff"]) for turn in turns] == [
        (["start", "a"], None),
        ([], "So far:\n\nnothing."),
    ]
