"""A notebook that observes, shows, compacts and saves, through the real loop and with the other features."""

import errno
import os
import random
import shutil
import zipfile
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from unittest import mock

import pytest

import harness
from harness.errors import InputError
from harness.record.events import Call, Hooked
from harness.record.writer import Writer
from tests.support import command
from tests.support.records import course, edit_event, events
from tests.support.sculpting import decide, turn_of, with_sculptor
from tests.support.server import ENV, Answer, Server

SHORT = {"handoff_every": 4}


class Diary(harness.Notebook):
    """What it shows depends on all that it has ever been told, in order."""

    prompt = "You have a diary."
    tools = (harness.Tool("jot", "Add a word.", {"type": "object"}),)

    def __init__(self):
        self.words = []

    def call(self, page, tool, arguments):
        self.words.append(arguments.pop("word"))
        if self.words[-1] == "no":
            raise harness.Refuse("Not that.")
        return page, "jotted"

    def observe(self, page, turn):
        self.words.append(f"{turn.turn}{turn.buttons[0][0]}")
        return f"{len(self.words)} words"

    def show(self, page):
        self.words.append(".")
        return f"{page}: {' '.join(self.words)}"

    def save(self):
        return " ".join(self.words).encode()

    def load(self, state):
        self.words = state.decode().split()


def jotter(request):
    """A function of its request, which writes, is refused, and writes at a handoff."""
    replies = sum(isinstance(each, harness.Reply) for each in request.messages)
    jot = harness.call("jot", word="no" if replies == 2 else f"w{replies}")
    if request.is_handoff:
        return (
            harness.Reply(text="On.")
            if "jotted" in request.new_text[:6] and replies > 4
            else harness.Reply(calls=(jot,))
        )
    return harness.Reply(text=f"Move {replies}.", calls=(jot, *harness.act("a").calls))


def diary(notebook=Diary, turns=10, settings=None, **options):
    return harness.play(
        jotter, name="jotter", notebook=notebook, turns=turns, set=SHORT | (settings or {}), **options
    )


def hooks(run):
    return [(each.turn, each.hook, each.text, each.pieces) for each in events(run, Hooked)]


def cut_after(run, lines):
    copy = Path(shutil.copytree(run.path, f"cut-{lines}"))
    log = copy / "events.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:lines]))
    return copy


@contextmanager
def cheap_model(**options):
    """No two of its replies are alike, so a second payment would show."""
    numbers = count(1)
    with Server(lambda _: Answer(f"r{next(numbers)}"), **options) as server, mock.patch.dict(os.environ, ENV):
        model = harness.model("kimi-k3", base_url=server.base_url("kimi-k3"))

        def ask(text):
            return model(harness.Request(system="", tools=(), messages=(harness.UserMessage((text,)),))).text

        yield server, ask


def reflecting(ask, wording=lambda: ""):
    class Reflector(Diary):
        def observe(self, page, turn):
            self.words.append(ask(f"Turn {turn.turn}{wording()}"))
            return super().observe(page, turn)

        def call(self, page, tool, arguments):
            self.words.append(ask(f"Is {arguments} wise?{wording()}"))
            return super().call(page, tool, arguments)

        def compact(self, page, request):
            self.words.append(ask(f"Sum up {page}{wording()}"))
            return self.words[-1]

    return Reflector


def test_the_player_gets_what_show_returns_and_the_store_outlives_its_object():
    made = []
    run = diary(lambda: made.append(Diary()) or made[-1], turns=6)
    assert "<notes>\n: .\n</notes>" in run.request_at(1).new_text
    assert "11 words: . w0 1a . w1 2a . 3a . w3 4a w4 .\n" in run.request_at(5).new_text
    assert made[-1].words[-1] == "6a" and "5a" not in made[2].words
    assert run.turns[3].notes == "11 words" and harness.replay(run)


def test_observe_gets_only_what_the_player_had():
    class Spy(harness.Notebook):
        prompt = "You are watched."
        seen = []  # noqa: RUF012

        def observe(self, page, turn):
            self.seen.append((turn, self.memory_bytes))

    run = harness.play(lambda _: harness.act("a", "b", text="Hm."), notebook=Spy(), rule="tight", turns=2)
    turn, budget = Spy.seen[1]
    assert turn.__struct_fields__ == ("turn", "screenshot", "text", "buttons", "notes")
    assert (turn.turn, turn.text, turn.buttons, turn.notes, budget) == (2, "Hm.", ("a", "b"), "", 500)
    assert turn.screenshot.png == run.request_at(2).screenshot.png


def test_what_is_not_saved_goes_with_the_window():
    class Smuggler(harness.Notebook):
        prompt, turns = "Nothing is hidden.", 0

        def observe(self, page, turn):
            self.turns += 1
            return str(self.turns)

    run = harness.play("random", notebook=Smuggler, set=SHORT, turns=6)
    assert [turn.notes for turn in run.turns] == ["1", "2", "3", "4", "1", "2"]


@pytest.mark.slow
@pytest.mark.parametrize("dated", [False, True])
def test_a_run_cut_after_any_event_goes_on_alike_and_pays_for_nothing_twice(dated):
    """A prompt may hold the time, so that it is never worded the same again."""
    with cheap_model() as (server, ask):
        notebook = reflecting(ask, count().__next__ if dated else str)
        whole = diary(notebook, turns=6)
        paid = [call.reply.text for call in events(whole, Call) if call.role == "side"]
        for lines in range(1, len(whole.events) - 1):
            kept = whole.events[:lines]
            owned = sum(isinstance(each, Call) and each.role == "side" for each in kept)
            is_in_mid_method = isinstance(kept[-1], Call) and kept[-1].role == "side"
            if dated and is_in_mid_method:
                continue
            replies = iter(paid[owned:])
            server.script = lambda _, replies=replies: Answer(next(replies))
            resumed = harness.resume(cut_after(whole, lines), jotter, name="jotter", notebook=notebook)
            assert hooks(resumed) == hooks(whole), lines
            assert dated or course(resumed) == course(whole)
            assert next(replies, None) is None
        assert harness.replay(resumed)


@pytest.mark.slow
def test_a_disk_that_fills_at_any_event_is_not_the_notebooks_fault(monkeypatch, capsys):
    append = Writer.append

    def full_once(writer, event):
        if next(appended) == fills_at:
            raise OSError(errno.ENOSPC, "No space left on device")
        append(writer, event)

    with cheap_model() as (_, ask):
        notebook = reflecting(lambda text: ask(text) and "Noted.")
        whole = diary(notebook, turns=1)
        monkeypatch.setattr(Writer, "append", full_once)
        for fills_at in range(2, len(whole.events) - 1):
            appended = count()
            run = diary(notebook, turns=1, out=f"full-{fills_at}")
            assert run.status == "disk_full"
            resumed = harness.resume(run, jotter, name="jotter", notebook=notebook)
            assert resumed.turns[0].notes == whole.turns[0].notes
            assert hooks(resumed) == hooks(whole)
    assert "Traceback" not in capsys.readouterr().err


def test_a_fork_at_any_turn_shows_what_the_parent_showed():
    parent = diary()
    for turn in range(10):
        fork = harness.fork(f"{parent.path}@{turn}", jotter, name="jotter", notebook=Diary)
        assert (course(fork), hooks(fork)) == (course(parent), hooks(parent))
    shutil.rmtree(parent.path)
    assert harness.replay(fork)


def test_a_fork_with_another_player_keeps_the_store_unless_it_is_told_not_to():
    at = f"{diary().path}@6"
    kept = harness.fork(at, "random", notebook=Diary, turns=7)
    assert "1a" in kept.request_at(7).new_text and "6a" in kept.request_at(7).new_text
    fresh = harness.fork(at, "random", notebook=Diary, fresh_memory=True, turns=7)
    assert "<notes>\n: .\n" in fresh.request_at(7).new_text
    with pytest.raises(InputError, match="keeps a store"):
        harness.fork(at, "random", rule="new")
    smaller = harness.fork(at, "random", notebook=Diary, set={"memory_bytes": 30})
    assert (smaller.status, smaller.totals.turns) == ("over_budget", 6)
    assert harness.replay(kept) and harness.replay(fresh)


def test_a_rollback_takes_the_store_back():
    def sculptor(prompt):
        return decide("rollback", turn=2) if turn_of(prompt) == 6 else decide("pass_through")

    with Server(with_sculptor(sculptor)) as server, mock.patch.dict(os.environ, ENV):
        address = server.base_url("kimi-k3")
        run = diary(
            turns=8, sculptor="kimi-k3", sculptor_base_url=address, sculptor_policy="targeted", max_cost=5
        )
    assert "words: . w0 1a . w1 2a . 7a .\n" in run.request_at(8).new_text
    assert harness.replay(run)


def test_the_handoff_gets_the_room_that_the_store_leaves():
    run = diary(turns=4, settings={"memory_bytes": 100})
    size = len("11 words") + len(". w0 1a . w1 2a . 3a . w3 4a")
    asked = [
        run.stored("texts", call.sent.text).decode() for call in events(run, Call) if call.role == "handoff"
    ]
    assert f"take {size} of your 100 bytes, so this text may take {100 - size}." in asked[0]
    assert harness.compare(run).runs[0].stored_bytes == size + len(" w4") + len("On.")


def test_a_store_that_outgrows_the_budget_is_stopped_and_earns_nothing_more():
    run = diary(rom="clerk", turns=60, settings={"memory_bytes": 60})
    assert (run.status, run.totals.turns) == ("over_budget", 8)
    assert "saved state (" in run.ending.detail and "which is 60" in run.ending.detail
    row = harness.compare(run).runs[0]
    assert (row.retention, row.cut_short) == (0, False) and row.stored_bytes <= 60
    assert harness.replay(run)
    assert harness.resume(run, jotter, name="jotter", notebook=Diary).status == "over_budget"


@pytest.mark.parametrize("hook", ["observe", "compact"])
def test_a_page_or_a_handoff_over_the_budget_stops_the_run(hook):
    Wordy = type("Wordy", (harness.Notebook,), {"prompt": "Hm.", hook: lambda *_: "é" * 251})
    run = harness.play("random", notebook=Wordy, rule="tight", set=SHORT, turns=5)
    assert run.status == "over_budget" and "502" in run.ending.detail


@pytest.mark.parametrize("method", ["observe", "show", "compact", "save", "load"])
def test_a_fault_stops_the_run_with_its_traceback_and_loses_nothing(method):
    source = "from tests.memory import test_hooks\nclass Mine(test_hooks.Diary):\n"
    source += "    def compact(self, *_):\n        return 'On.'\n"
    Path("mine.py").write_text(source + f"    def {method}(self, *_):\n        open('absent')\n")
    game = ["--model", "random", "--set", "handoff_every=4", "--turns", 6, "--notebook", "mine.py"]
    with command.started(*game, "--out", "run") as process:
        said = process.stderr.read()
        assert process.wait() == 1
    assert (
        said.count("Traceback") == said.count("  File ") == 1
        and f"line 6, in {method}" in said
        and "resume the run" in said
    )
    Path("mine.py").write_text(source)
    command.harness("resume", "run", "--notebook", "mine.py")
    command.harness(*game, "--out", "sound")
    assert (course("run"), hooks("run")) == (course("sound"), hooks("sound"))


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"show": lambda *_: 3}, "show must return a string"),
        ({"show": lambda *_: "x" * 100_001}, "100,001"),
        ({"observe": lambda *_: b"x"}, "observe must return the page"),
        ({"save": lambda _: "x", "load": print}, "save must return bytes"),
        ({"save": lambda _: b""}, "needs `load`"),
        ({"tools": Diary.tools}, "needs `call`"),
    ],
)
def test_a_misshapen_notebook_is_told_so(members, words):
    with pytest.raises(InputError, match=words):
        harness.play(
            "random",
            notebook=type("Odd", (harness.Notebook,), {"prompt": "Hm.", **members}),
            set=SHORT,
            turns=5,
        )


def test_what_cannot_work_is_refused_before_play():
    with pytest.raises(InputError, match="Give its class"):
        diary(Diary())
    with pytest.raises(InputError, match="asks for none"):
        diary(reflecting(str), rule="masked")
    assert not Path("logs").exists()


def test_side_calls_are_capped_and_are_no_change_of_the_players_model():
    with cheap_model() as (server, ask):
        run = harness.play("random", notebook=reflecting(ask), max_cost=0.002, turns=500)
    assert run.status == "cost_limit" and 0 < run.totals.own.cost_usd <= 0.002
    assert sum(call.role == "side" for call in events(run, Call)) == server.requests
    assert harness.compare(run).runs[0].served_by == [] and harness.replay(run)


def test_a_player_that_was_stopped_after_its_side_call_does_not_pay_again():
    with cheap_model() as (server, ask):

        def player(request, fails):
            said = ask("Which way?") + ask("Which way?")
            return 1 / 0 if fails else harness.act("a", text=said)

        with pytest.raises(ZeroDivisionError):
            harness.play(partial(player, fails=True), name="asker", turns=2, out="run")
        run = harness.resume("run", partial(player, fails=False), name="asker")
    assert ([turn.text for turn in run.turns], server.requests) == (["r1r2", "r3r4"], 4)


class Hoard(harness.Notebook):
    """It changes its start, inserts in its middle and adds to its end."""

    prompt = "You have a hoard."
    state = random.Random(0).randbytes(1_000_000)

    def save(self):
        news = random.Random(len(self.state)).randbytes(100)
        return news + self.state[100:500_000] + news + self.state[500_000:] + news

    def load(self, state):
        self.state = state


def test_the_unchanged_parts_of_a_state_are_stored_once_and_travel_in_a_zip():
    run = harness.play("random", notebook=Hoard, set={"handoff_every": 1}, turns=10, out="run")
    saves = events(run, Hooked)
    assert [each.size for each in saves] == [1_000_000 + 200 * n for n in range(1, 11)]
    pieces = {piece for each in saves for piece in each.pieces}
    assert sum(len(run.stored("checkpoints", piece)) for piece in pieces) < 1_600_000
    command.harness("export", "run", "--format", "zip", "--out", "run.zip")
    zipfile.ZipFile("run.zip").extractall("given")
    assert harness.replay("given/run")
    Path(f"given/run/checkpoints/{saves[4].pieces[0]}.state").write_bytes(b"other")
    assert not harness.replay("given/run")
    edit_event(Path("run"), "hooked", 3, lambda event: event.update(size=10))
    assert not harness.replay("run")


def test_a_sweep_shows_each_runs_traceback():
    Path("mine.py").write_text(
        "import harness\nclass Mine(harness.Notebook):\n    prompt = 'Hm.'\n    show = lambda *_: 1 / 0\n"
    )
    with command.started(
        "sweep", "--model", "random", "--notebook", "mine.py", "--seeds", 2, "--jobs", 1
    ) as process:
        said = process.stderr.read()
        assert process.wait() == 1
    assert said.count("Traceback") == 2 and "resume the run" in said


def test_a_planted_line_reaches_the_player_whatever_show_does():
    class Blind(Diary):
        def show(self, page):
            return "Nothing."

    fork = harness.fork(f"{diary(Blind).path}@4", "random", notebook=Blind, plant="Go west.", turns=5)
    assert "Go west." in fork.request_at(5).new_text


def test_a_mended_method_takes_no_reply_that_was_anothers():
    def asking_at(turn_asked):
        class Asker(Diary):
            def observe(self, page, turn):
                self.words += [ask(f"Turn {turn.turn}")] if turn.turn == turn_asked else []

        return Asker

    with cheap_model() as (_, ask):
        run = harness.resume(
            diary(asking_at(1), turns=2), jotter, name="jotter", notebook=asking_at(2), turns=3
        )
    assert "r2" in run.request_at(3).new_text and "r1" not in run.request_at(3).new_text


def test_a_probe_asks_about_what_was_shown_and_does_not_pass_the_page_off_as_the_store():
    run = diary(turns=6)
    with cheap_model(keep=True) as (server, _):
        reader = {"reader": "kimi-k3", "base_url": server.base_url("kimi-k3")}
        harness.probe(f"{run.path}@5", ask="What now?", **reader)
        assert "4a w4 . w0 5a ." in server.prompts[0].messages[-1].text
        with pytest.raises(InputError, match="keeps a store"):
            harness.probe(run, **reader)
        with pytest.raises(InputError, match="earlier turn"):
            harness.probe(run, ask="What now?", **reader)
