"""--set, --goal, files that extend files, a user's own notebook, and the earlier harness's mechanics."""

import re
import shutil
from pathlib import Path

import pytest

import harness as package
from harness.errors import InputError
from harness.memory.editions import SHIPPED
from harness.record.events import Effects
from harness.session.named_rules import find_rule
from harness.session.rule_changes import with_settings
from harness.session.settings import read_settings
from tests.support.command import harness, report
from tests.support.playing import play
from tests.support.records import course, events
from tests.support.server import Answer, Call, Server, in_order, notes, press

DOCS = Path(__file__).parents[2] / "docs"


def example(page, language, holding):
    blocks = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    return next(block for block in blocks if holding in block)


@pytest.mark.parametrize(
    ("base", "settings", "same_as"),
    [
        ("new", ["memory_bytes=500"], "tight"),
        ("tight", ["memory_bytes=none"], "new"),
        ("new", ["window=wipe", "notebook=none"], "no-memory"),
        ("no-memory", ["notebook=edit", "window=handoff"], "edit"),
        ("recall", ["notebook=page", "window.kind=sliding"], "sliding"),
    ],
)
def test_a_design_is_the_sum_of_its_parts(base, settings, same_as):
    assert with_settings(base, SHIPPED[base], read_settings(settings))[1] == SHIPPED[same_as]


def test_set_and_goal_change_the_rule_and_its_label_and_a_fork_can_change_them_again():
    options = ["--set", "controls.scale=1", "--set", "feedback.pressed=1", "--goal", 'Reach "512".\nQuickly!']
    run = package.open_run(report("--model", "random", "--turns", 1, "--set", "reasks=2", *options)["path"])
    assert re.fullmatch(r"new\+controls.scale=1\+feedback.pressed=1\+goal=#\w{6}", run.header.setup.rule_name)
    assert run.request_at(1).system.endswith('Your task: Reach "512".\nQuickly!')
    assert run.header.setup.rule.feedback.pressed == "1"
    forked = report("fork", run.path, "--set", "controls.scale=3", "--turns", 2)
    assert forked["rule"].endswith("+controls.scale=3") and "scale=1" not in forked["rule"]
    harness("replay", forked["path"])


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (["memory_byte=5"], "Did you mean 'memory_bytes'"),
        (["memory_bytes=lots"], "memory_bytes"),
        (["memory_bytes=0"], "memory_bytes"),
        (["scale=3"], "under [controls]"),
        (["memory_bytes"], "FIELD=VALUE"),
        (["reasks=1", "reasks=2"], "more than once"),
    ],
)
def test_a_wrong_setting_is_named(settings, named):
    options = [word for setting in settings for word in ("--set", setting)]
    assert named in harness("--model", "random", *options, expect=2).stderr


def test_a_file_extends_another_from_its_own_folder():
    Path("rules").mkdir()
    Path("rules/base.toml").write_text(
        'extends = "new"\nnotebook = "edit"\nmemory_bytes = 900', encoding="utf-8"
    )
    Path("rules/small.toml").write_text('extends = "base.toml"\nmemory_bytes = 300', encoding="utf-8")
    assert find_rule("rules/small.toml") == (
        "small",
        with_settings("", SHIPPED["edit"], read_settings(["memory_bytes=300"]))[1],
    )
    Path("rules/base.toml").write_text('extends = "small.toml"', encoding="utf-8")
    with pytest.raises(InputError, match="circle"):
        find_rule("rules/small.toml")


def remembering(prompt):
    if prompt.is_handoff:
        return Answer("Nothing.")
    key = "" if prompt.replies == 1 else f"door {prompt.replies % 3}"
    return Answer(calls=[Call("remember", f'{{"key": "{key}", "value": "{prompt.replies}"}}'), press("a")])


def test_the_manuals_notebook_plays_replays_without_its_code_and_resumes_only_with_it():
    code = example("own-memory.md", "python", "harness.Notebook")
    Path("facts.py").write_text(code, encoding="utf-8")
    with Server(remembering) as server:
        options = [*server.options("kimi-k3"), "--turns", 5, "--set", "memory_bytes=20"]
        harness(*options, "--notebook", "facts.py", "--out", "run", env=server.env)
        run = package.open_run("run")
        assert "custom notebook Facts" in run.header.setup.rule_name
        assert run.turns[-1].notes == "door 0: 3\ndoor 2: 2"
        assert report("notes", "stats", "run")[0]["refused_writes"] == 2

        # A kill between a reply and its effects costs no second reply.
        shutil.copytree("run", "killed")
        log = Path("run/events.jsonl").read_bytes()
        Path("killed/events.jsonl").write_bytes(log[: log.rindex(b'{"type":"effects"')])
        assert "Give --notebook" in harness("resume", "killed", env=server.env, expect=2).stderr
        harness("resume", "killed", "--notebook", "facts.py:Facts", env=server.env)
        assert (course("killed"), server.requests) == (course("run"), 5)
        harness("fork", "run@2", "--notebook", "facts.py", "--out", "fork", env=server.env)
        assert course("fork") == course("run")

        Path("facts.py").write_text(code.replace("a table of facts", "a list"), encoding="utf-8")
        again = ["resume", "run", "--turns", 6, "--notebook", "facts.py"]
        assert "differs" in harness(*again, env=server.env, expect=2).stderr
    Path("facts.py").unlink()
    assert len(events("run", Effects)) == report("replay", "run")["turns"] == 5


def test_a_notebook_from_python_sweeps_and_its_faults_are_named():
    class Echo(package.Notebook):
        prompt = "You have an echo."
        tools = (package.Tool("echo", "Echoes.", {"type": "object", "properties": {}}),)

        def call(self, page, tool, arguments):
            return page, arguments.get("answer", "An echo.")

    def player(answer):
        return lambda _: package.Reply(calls=(package.call("echo", answer=answer), *package.act("a").calls))

    (run,) = package.sweep(player("Hello."), notebook=Echo, turns=2)
    assert run.request_at(2).new_text.startswith("Hello.")
    with pytest.raises(InputError, match=r"Echo\.call must return"):
        package.play(player(7), notebook=Echo())
    with pytest.raises(InputError, match="subclass"):
        package.play("random", notebook=dict)


def test_the_earlier_protocols_mechanics():
    Path("earlier.toml").write_text(example("original-study.md", "toml", "[mechanics]"), encoding="utf-8")
    answers = [
        Answer("I press a."),
        Answer(calls=[press()]),
        Answer(calls=[notes("A page.")]),
        Answer("A summary.", [press("a")]),
        Answer(calls=[press("a")]),
    ]
    with Server(in_order(*answers), keep=True) as server:
        run = play(server, rule="earlier.toml", set={"handoff_every": 2}, turns=3)
    first, nudged, second, _, third = server.prompts
    (opening,) = first.messages
    assert [type(part) for part in opening.parts] == [bytes, str] and "(nothing yet)" in opening.text
    assert len(nudged.messages) == 1 and nudged.messages[0].text.startswith(opening.text + "\n\n")
    assert (second.messages[0], second.messages[2].text) == (opening, "waited")
    assert [(turn.buttons, turn.notes, turn.handoff) for turn in run.turns[:2]] == [
        ((), "", None),
        ((), "A page.", "A summary."),
    ]
    assert [type(part) for part in third.messages[0].parts] == [str, bytes, str]
    assert min(turn.frames for turn in run.turns) > 600
    assert package.replay(run).ok
