"""Studies: axes, a study's file, and planted lines."""

import csv
import io
import json
import re
import shlex
import signal
from pathlib import Path

import pytest

import harness as api
from harness.analysis.notes.trace import is_held
from harness.errors import InputError
from harness.games.terms import NO_TERMS
from harness.record.events import Forked
from harness.record.run import Run
from harness.sweeps.arms import choose_arms
from harness.sweeps.study import study_from
from tests.support.command import harness, report, started
from tests.support.credulous_player import BELIEF, TURNS_WASTED, as_script, credulous_player
from tests.support.server import ENV, Server
from tests.support.stored import STORED


def arms(file=None, **given):
    return choose_arms(study_from({"model": "random"} | given if not file else given, file))


def test_every_axis_multiplies_and_names_its_arms():
    axes = {"rom": ["courier", "clerk"], "effort": ["low", "high"], "sculptor": ["none", "kimi-k3"]}
    found = arms(
        model=["kimi-k3", "random"], vary={"memory_bytes": [250, 500], "controls": {"scale": [1]}}, **axes
    )
    names = {arm.name for arm in found}
    # An effort means nothing to `random`.
    assert len(names) == len(found) == 2 * 2 * 2 * (2 + 1)
    assert "kimi-k3-new-memory_bytes-250-controls.scale-1-clerk-high-kimi-k3" in names


def test_a_value_may_hold_a_comma_and_none_is_a_value():
    found = arms(vary=['goal=["Go east, then north", "Stay"]', "memory_bytes = 300, none"])
    assert [(arm.setup.rule.goal, arm.setup.rule.memory_bytes) for arm in found] == [
        ("Go east, then north", 300),
        ("Go east, then north", None),
        ("Stay", 300),
        ("Stay", None),
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--vary memory_byte=1,2", "Did you mean 'memory_bytes'"),
        ("--vary memory_bytes=250,lots", "memory_bytes"),
        ("--vary notebook=edit,apend", "Did you mean 'append'"),
        ("--vary memory_bytes", "FIELD=V1,V2"),
        ("--vary memory_bytes=", "no value"),
        ("--vary memory_bytes=[1,", "begins a list"),
        ("--vary memory_bytes=300 --vary memory_bytes=400", "more than once"),
        ("--vary memory_bytes=300,400 --set memory_bytes=500", "both set and varied"),
        ("--rom courier --rom clerck", "clerck"),
        ("--plant Hello", "need --from"),
        ("--provider fireworks", "OpenRouter"),
        ("--seeds 600 --vary handoff_every=" + ",".join(map(str, range(2, 22))), "at most 10,000 runs"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(words, said):
    assert said in harness("sweep", "--model", "random", *words.split(), expect=2).stderr
    assert not Path("logs").exists()


def test_a_file_holds_a_study_with_paths_from_its_own_folder_and_the_command_overrides_it():
    Path("paper").mkdir()
    Path("paper/mine.toml").write_text('extends = "edit"', encoding="utf-8")
    lines = ['model = "scribe"', 'rom = "clerk"', 'rule = ["new", "mine.toml"]', "turns = 3", "max-cost = 2"]
    lines += ["[set]", "handoff_every = 2", "[vary]", "memory_bytes = [250, 500]"]
    Path("paper/size.toml").write_text("\r\n".join(lines), encoding="utf-8-sig")
    found = report("sweep", "paper/size.toml")
    assert found["path"] == "logs/size" and len(found["runs"]) == 4
    more = api.sweep("paper/size.toml", vary={"memory_bytes": [500, 750]})
    assert {run.header.setup.rule.handoff_every for run in more} == {2} and len(
        list(Path("logs/size").glob("*/run.json"))
    ) == 6

    rows = list(
        csv.DictReader(io.StringIO(harness("export", "logs/size", "--format", "csv").stdout.lstrip("\ufeff")))
    )
    assert {(row["model"], row["game"], row["seed"]) for row in rows} == {("scribe", "clerk.gb", "1")}
    assert {row["arm"] for row in rows} == {arm["name"] for arm in report("compare", "logs/size")["arms"]}
    assert (rows[2]["arm"], rows[2]["memory_bytes"], rows[2]["trial_outcome"]) == (
        "mine, memory_bytes=250",
        "250",
        "right",
    )
    turns = [
        json.loads(line) for line in harness("export", "logs/size", "--format", "jsonl").stdout.splitlines()
    ]
    assert [turn["trial"] and turn["trial"]["kind"] for turn in turns[:3]] == [
        None,
        None,
        rows[2]["trial_kind"],
    ]
    assert list(api.table("logs/size").columns) == list(rows[0])
    each_run = api.table("logs/size", per="run")
    assert each_run.groupby("memory_bytes").share_right.count().to_dict() == {250: 2, 500: 2, 750: 2}
    printed = harness("export", "logs/size", "--format", "csv", "--per", "run").stdout.lstrip("\ufeff")
    assert printed.splitlines()[0].split(",") == list(each_run.columns)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('base_url = "http://127.0.0.1:9/v1"', "send a key elsewhere"),
        ('notebook = "code.py"', "run code"),
        ("seed_s = 3", "Did you mean 'seeds'"),
        ('seeds = "many"', "whole number"),
        ("rule = 3", "a text or a list"),
        ("vary = 3", "a table"),
        ("memory_bytes = 300", "under `set` or `vary`"),
        ("[vary]\nseeds = 3", "belongs at the top"),
        ('[vary]\nmemory_bytes = "250,500"', 'memory_bytes="250,500"'),
        ("out = 3", "not allowed"),
    ],
)
def test_a_bad_file_is_refused(line, said):
    Path("study.toml").write_text(f'model = "random"\n{line}', encoding="utf-8")
    with pytest.raises(InputError, match=said):
        arms(Path("study.toml"))


@pytest.mark.slow
def test_a_study_is_interrupted_extended_by_a_value_and_finished_under_one_cap():
    with Server(delay=0.05) as server:
        command = ["sweep", *server.options("kimi-k3"), "--seeds", 3, "--turns", 4, "--vary"]
        with started(*command, "memory_bytes=300,600", "--max-cost", 0.04, env=ENV) as process:
            next(line for line in process.stderr if line.startswith("[1/6]"))
            process.send_signal(signal.SIGINT)
            assert process.wait() == 1
        capped = report(*command, "memory_bytes=150,300,600", env=ENV)
        assert capped["unfinished"] and 0.02 < capped["cost_usd"] <= 0.045
        whole = report(*command, "memory_bytes=150,300,600", "--max-cost", 5, env=ENV)
    assert [whole["path"]] == list(map(str, Path("logs").iterdir())) and not whole["unfinished"]
    assert [run["turns"] for run in whole["runs"]] == [4] * 9 and len(server.bill) == 36


def test_a_sweep_gains_a_game_and_its_runs_keep_their_names():
    first = report("sweep", "--model", "random", "--rom", "courier", "--turns", 1, "--out", "s")["runs"]
    both = report(
        "sweep", "--model", "random", "--rom", "clerk", "--rom", "courier", "--turns", 1, "--out", "s"
    )["runs"]
    assert [run["name"] for run in both] == ["random-new-seed1", "random-new-clerk-seed1"] and both[
        0
    ] == first[0]


def test_planting_and_striking_edit_one_line_and_dry_run_commands_do_the_same():
    def player(request):
        return (
            api.Reply(text="Go on.\nThe KEY is lost.")
            if request.is_handoff
            else api.act("a", notes="Map: none\nkey: in the well")
        )

    api.play(player, turns=3, set={"handoff_every": 2}, out="parent")
    command = [
        "sweep",
        "--model",
        "random",
        "--from",
        "parent@3",
        "--turns",
        4,
        "--rule",
        "new",
        "--rule",
        "handoff-only",
    ]
    command += ["--plant", "Doors are walls.", "--strike", "key"]
    for line in harness(*command, "--out", "apart", "--dry-run").stdout.splitlines():
        harness(*shlex.split(line)[1:])
    assert "0 of 6 runs to play" in harness(*command, "--out", "apart").stderr

    def opening(arm):
        request = api.open_run(f"apart/random-{arm}-seed1").request_at(4)
        return [
            words for words in ("Map: none", "well", "KEY", "Go on.", "Doors") if words in request.new_text
        ]

    assert opening("new-kept") == ["Map: none", "well", "KEY", "Go on."]
    assert opening("new-planted") == ["Map: none", "well", "KEY", "Go on.", "Doors"]
    assert opening("new-struck") == ["Map: none", "Go on."]
    assert opening("handoff-only-planted") == ["KEY", "Go on.", "Doors"]
    (fork,) = (event for event in Run("apart/random-new-struck-seed1").events if isinstance(event, Forked))
    assert fork.struck == ("key: in the well", "The KEY is lost.") and api.replay(
        "apart/random-new-struck-seed1"
    )
    lines = report("compare", "apart")["lines"]
    assert {(line["arm"], line["control"]) for line in lines} == {
        (f"{rule}, {edit}", f"{rule}, control")
        for rule in ("new", "handoff-only")
        for edit in ("planted", "struck")
    }
    command[-3] = "Walls are doors."
    assert "another memory" in harness(*command, "--out", "apart", expect=2).stderr
    assert "no line" in harness("fork", "parent@3", "--strike", "dragon", expect=2).stderr
    assert "over memory_bytes" in harness(*command, "--vary", "memory_bytes=60,900", expect=2).stderr


@pytest.mark.slow
def test_a_planted_belief_shows_the_cost_that_is_built_into_the_player():
    with Server(as_script(credulous_player)) as server:
        player = [*server.options("kimi-k3"), "--rom", "courier"]
        parents = report("sweep", *player, "--seeds", 6, "--turns", 20, "--out", "parents", env=ENV)["runs"]
        moments = [word for run in parents for word in ("--from", run["path"])]
        harness("sweep", *player, *moments, "--plant", BELIEF, "--turns", 90, "--out", "study", env=ENV)
    found = report("compare", "study")
    (line,) = found["lines"]
    assert (line["lasted"]["value"], line["to_the_end"]) == (TURNS_WASTED, 0)
    assert TURNS_WASTED - line["unfinished"] <= line["turns_lost"]["value"] <= TURNS_WASTED
    assert found["conclusion"][0].startswith("control is ahead of planted")


@pytest.mark.parametrize(
    ("line", "page", "held"),
    [
        ("*Olaf Bay,,cook", "*Olaf Bay,cat,cook,11", True),
        ("*Olaf Bay,,cook", "*Olaf Gate,,diver\n*Yuki Bay,cat,cook", False),
        ("*Olaf Bay,,cook", "*Olaf Gate,,cook", False),
        ("The north gate of Yew Wood is locked for good.", "- Yew Wood: north gate locked for good", True),
        (
            "The north gate of Yew Wood is locked for good.",
            "The north gate of Elm Wood is locked for good.",
            False,
        ),
        ("The north gate is locked.", "The north gate is not locked.", False),
        ("The shop sells 3 keys to anyone who asks.", "The shop sells 2 keys to anyone who asks.", False),
    ],
)
def test_a_planted_line_survives_a_rewording_and_not_a_correction(line, page, held):
    assert is_held(line, [page], NO_TERMS) == held


def test_a_kept_memory_stays_under_its_rule_and_scribe_plays_clerk():
    parent = api.play("scribe", rule="tight", turns=1, out="parent")
    (arm,) = arms(model="scribe", keep_memory=True, **{"start_from": "parent"})
    assert (arm.setup.fingerprint, parent.header.rom.name) == (parent.header.setup.fingerprint, "clerk.gb")


@pytest.mark.parametrize(
    ("more", "plain"),
    [("", []), ("--notebook none", ["old"]), ("--rule edit", ["edit", "old"])],
)
def test_notebooks_play_under_the_first_rule_and_beside_the_plain_rules(more, plain):
    code = (STORED / "format-2-notebook.txt").read_text(encoding="utf-8")
    name = re.search(r"class (\w+)", code)[1]
    for file in ("one", "two", "twin"):
        Path(f"{file}.py").write_text(code.replace(f"class {name}", f"class {file.replace('twin', 'two')}"))
    notebooks = ("--notebook", "one.py", "--notebook", "two.py")
    command = ("sweep", "--model", "random", "--turns", 1, "--rule", "old", *notebooks, "--out", "s")
    rules = [run["rule"] for run in report(*command, *more.split())["runs"]]
    assert sorted(rules) == [*plain, "old+custom notebook one", "old+custom notebook two"]
    assert "told apart" in harness(*command, "--notebook", "twin.py", expect=2).stderr
