"""The harness cannot see inside a user's function, and does not guess."""

import pytest

import harness
from harness.errors import InputError
from harness.record.events import Effects
from tests.support import command
from tests.support.records import events
from tests.support.stored import copy_of


class Presser:
    button = "a"

    def __call__(self, request):
        return harness.act(self.button)


def pressed(runs):
    return [run.turns[0].buttons[0] for run in runs]


def test_a_sweep_reuses_a_functions_runs_only_by_name_or_folder():
    player = Presser()
    ways = [{}, {"name": "mine"}, {"out": "logs/there"}]
    first = [harness.sweep(player, turns=1, **way)[0] for way in ways]
    player.button = "b"
    again = [harness.sweep(player, turns=1, seeds=2, **way) for way in ways]
    assert list(map(pressed, again)) == [["b", "b"], ["a", "b"], ["a", "b"]]
    assert [arm.runs for arm in harness.compare(again[2]).arms] == [2]
    assert len(harness.compare(first[0], again[0][1], again[2]).arms) == 3


def test_two_functions_of_one_name_cannot_share_a_folder_unnamed():
    with pytest.raises(InputError, match="Two functions are called Presser"):
        harness.sweep(Presser(), Presser(), turns=1, out="both")


def test_two_nameless_functions_are_never_one_arm():
    player = Presser()
    parent = harness.play(player, turns=1)
    played = [harness.play(player, turns=1, seed=seed) for seed in (1, 2)]
    forked = [harness.fork(parent, player, turns=2, seed=seed) for seed in (1, 2)]
    for runs in (played, forked):
        assert len({arm.name for arm in harness.compare(runs).arms}) == 2


def test_a_functions_runs_are_external_and_no_agents_to_resume():
    for run in (harness.play(Presser(), turns=1).path, copy_of("format-2/function")):
        assert command.report("runs", run)[0]["external"]
        assert "an agent cannot answer" in command.harness("turn", run, "--press", "a", expect=2).stderr
        assert "written in Python" in command.harness("resume", run, "--turns", 9, expect=2).stderr


def noting(request):
    return harness.act("a", notes="East.")


@pytest.mark.parametrize(
    ("options", "notes"),
    [
        ({"rule": "append"}, "East.\nEast."),
        ({"rule": "append", "tool_mode": "json"}, "East.\nEast."),
        ({"rule": "recall"}, "East."),
        ({"set": {"tools.notes_name": "jot", "tools.press_name": "push"}}, "East."),
    ],
)
def test_act_uses_the_rules_own_tools(options, notes):
    last = harness.play(noting, turns=2, **options).turns[-1]
    assert (last.notes, last.buttons) == (notes, ("a",))


@pytest.mark.parametrize(("rule", "tool"), [("edit", "edit_notes"), ("pages", "write_page")])
def test_act_raises_where_it_cannot_write(rule, tool):
    with pytest.raises(InputError, match=tool):
        harness.play(noting, rule=rule, turns=1)
    with harness.start(rule=rule, turns=1) as game:
        with pytest.raises(InputError, match=tool):
            game.answer(noting(game.request()))
        game.answer(harness.act("a"))
    assert game.run.status == "turn_limit"


@pytest.mark.parametrize("replies", [[8], [4, 4], [6, 1, 1]])
def test_a_custom_notebooks_call_runs_only_if_the_player_is_told_so(replies):
    class Counter(harness.Notebook):
        prompt = "You can count."
        tools = (harness.Tool("count", "Counts.", {"type": "object"}),)
        runs = 0

        def call(self, page, tool, arguments):
            self.runs += 1
            return page, "counted"

    with harness.start(notebook=(counter := Counter()), turns=1) as game:
        for calls in replies:
            game.answer(harness.Reply(calls=(harness.call("count"),) * calls))
        told = [each.text for each in game.request().messages if isinstance(each, harness.ToolResult)]
    assert (counter.runs, told.count("counted"), len(told)) == (6, 6, 8)
    assert sum(len(each.effects) for each in events(game.run.path, Effects)) == 8
    assert harness.replay(game.run)
