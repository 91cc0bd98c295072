"""Sweeps through the real command line."""

import shlex
import shutil
import signal
import threading
from pathlib import Path

import pytest

from harness import api
from harness.errors import InputError
from harness.record import lock
from harness.record.events import Forked
from harness.record.locate import find_runs
from harness.record.run import Run
from harness.sweeps.arms import choose_arms
from harness.sweeps.plan import make_plan
from harness.sweeps.study import study_from
from tests.support.command import harness, report, started
from tests.support.server import ENV, KEY, Answer, Server, play, press
from tests.support.stored import copy_of


def stories(folder):
    return {
        run.name: [(turn.frame, turn.buttons, turn.notes) for turn in run.turns]
        for run in find_runs([str(folder)])
    }


def headers(folder):
    found = {run.name: run.header for run in find_runs([str(folder)])}
    return {name: (h.setup, h.seed, h.player_seed, h.lineage, h.milestones) for name, h in found.items()}


def logs(folder):
    return {path: path.read_bytes() for path in Path(folder).glob("*/events.jsonl")}


@pytest.mark.slow
def test_the_keyless_study_is_interrupted_finished_and_compared():
    command = shlex.split("sweep --model explorer --model random --rule old --rule new --seeds 6 --turns 4")
    with started(*command) as process:
        next(line for line in process.stderr if line.startswith("[1/24]"))
        process.send_signal(signal.SIGINT)
        assert "finishes what is missing" in process.stderr.read()
        assert process.wait() == 1
    (folder,) = Path("logs").iterdir()
    finished = {path: log for path, log in logs(folder).items() if Run(path.parent).status == "turn_limit"}
    assert 0 < len(finished) < 24

    found = report(*command)
    assert found["path"] == str(folder) and [run["turns"] for run in found["runs"]] == [4] * 24
    assert finished.items() <= logs(folder).items()
    compared = report("compare", folder)
    assert len(compared["arms"]) == 4 and len(compared["runs"]) == 24
    assert {each["what"] for each in compared["differences"]} == {"model", "rule", "rule fingerprint"}


def test_more_seeds_and_turns_extend_a_sweep_to_what_it_would_have_been():
    folder = report("sweep", "--model", "explorer", "--turns", 3)["path"]
    longer = ["sweep", "--model", "explorer", "--turns", 6, "--seeds", 2]
    assert report(*longer)["path"] == folder
    alone = [
        api.play("explorer", seed=seed, turns=6, out=f"alone/explorer-new-seed{seed}") for seed in (1, 2)
    ]
    assert stories(folder) == stories(alone[0].path.parent)
    before = logs(folder)
    assert "0 of 2 runs to play" in harness(*longer).stderr and logs(folder) == before


def plan(models=("random",), rules=(), **options):
    study = study_from({"model": models, "rule": rules, "out": "sweep", **options})
    return make_plan(study, choose_arms(study))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"rom": "courier-gba"}, "ROM"),
        ({"core": "mgba"}, "core"),
        ({"milestones": Path("none")}, "milestones"),
        ({"models": ["gpt-5.5"], "effort": "low", "base_url": "http://127.0.0.1:9/v1"}, "effort"),
        ({"models": ["gpt-5.5"]}, "address"),
        ({"sculptor": "kimi-k3"}, "assistance"),
        ({"rules": ["mine.toml"], "seed": 9}, "rule fingerprint"),
    ],
)
def test_a_changed_command_does_not_mix_with_a_folder(change, named):
    Path("mine.toml").write_text('extends = "new"\nhandoff_every = 7', encoding="utf-8")
    with Server() as server:
        players = ["--model", "random", *server.options("gpt-5.5")]
        harness("sweep", *players, "--rule", "mine.toml", "--turns", 1, "--out", "sweep", env=ENV)
    assert len(plan(["explorer", "random"], ["old", "mine.toml"], seeds=3, turns=9).missing) == 12
    Path("mine.toml").write_text('extends = "new"\nhandoff_every = 8', encoding="utf-8")
    with pytest.raises(InputError, match=f"another {named}:"):
        plan(**change)


def test_a_folder_of_other_runs_is_refused():
    api.play("random", turns=1, seed=5, out="sweep/random-new-seed1")
    with pytest.raises(InputError, match="another seed"):
        plan()
    with pytest.raises(InputError, match="not of this sweep"):
        plan(["explorer"])
    with pytest.raises(InputError, match="is inside the run"):
        plan(out=Path("sweep/random-new-seed1/inner"))


def test_arms_get_folders_of_their_own_and_twins_are_one():
    for folder, every in (("a", 7), ("b", 8)):
        Path(folder).mkdir()
        Path(folder, "rule.toml").write_text(f'extends = "new"\nhandoff_every = {every}', encoding="utf-8")
    jobs = plan(["random", "random"], ["a/rule.toml", "b/rule.toml", "a/rule.toml"]).jobs
    assert len({job.folder for job in jobs}) == len(jobs) == 2


def test_two_sweeps_cannot_share_a_folder():
    Path("sweep").mkdir()
    with lock.held(Path("sweep/.lock")):
        done = harness("sweep", "--model", "random", "--out", "sweep", expect=2)
    assert "another process" in done.stderr and not logs("sweep")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--model random --model kimi-k3", "MOONSHOT_API_KEY"),
        ("--model random --seeds 601", "--seeds must be"),
        ("--model random --rule olde", "Did you mean 'old'"),
        ("--model random --max-cost 0", "more than 0"),
        ("--model ollama/x --model openrouter/a/b --max-cost 1", "no known price"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, cause):
    assert cause in harness("sweep", *arguments.split(), expect=2).stderr
    assert not Path("logs").exists()


def test_runs_play_at_once_and_the_folder_holds_no_secret(tmp_path):
    together = threading.Barrier(3)

    def script(prompt):
        together.wait(timeout=60)
        return play(prompt)

    with Server(script) as server:
        options = [*server.options("kimi-k3"), "--seeds", 3, "--jobs", 3, "--turns", 2, "--max-cost", 50]
        done = harness("sweep", *options, "--out", tmp_path / "sweep", env=ENV)
    assert "Estimate: about $" in done.stderr and "3 of 3 runs finished" in done.stdout
    for path in (tmp_path / "sweep").rglob("*.json*"):
        assert not any(secret in path.read_text("utf-8") for secret in (KEY, "127.0.0.1", str(tmp_path)))


def test_one_failed_run_does_not_stop_the_rest():
    with Server(faults=[None, "bad_key"]) as server:
        command = ["sweep", *server.options("kimi-k3"), "--seeds", 2, "--jobs", 1, "--turns", 2]
        found = report(*command, env=ENV, expect=1)
        assert [run["status"] for run in found["runs"]] == ["bad_key", "turn_limit"]
        assert report(*command, env=ENV)["unfinished"] == {}
    assert server.requests == 5


def test_one_cap_covers_calls_in_flight_and_earlier_spending():
    with Server(lambda prompt: Answer(calls=[press("a")], output_tokens=1000), delay=0.05) as server:
        command = ["sweep", *server.options("kimi-k3"), "--model", "random", "--prices", "0,1000,0,0"]
        command += ["--seeds", 3, "--jobs", 6, "--turns", 9]
        found = report(*command, "--max-cost", 2.5, env=ENV)
        assert (found["cost_usd"], server.requests) == (2, 2)
        assert [run["turns"] for run in found["runs"] if run["model"] == "random"] == [9] * 3
        assert report(*command, env=ENV)["cost_usd"] == server.requests == 2
        assert report(*command, "--max-cost", 20.5, env=ENV)["cost_usd"] == server.requests == 20
        assert report(*command, "--max-cost", "inf", env=ENV)["unfinished"] == {}
    assert server.requests == 27


def test_the_cap_covers_the_runs_that_the_folder_holds():
    with Server(lambda prompt: Answer(calls=[press("a")], output_tokens=1000)) as server:
        command = ["sweep", *server.options("kimi-k3"), "--prices", "0,1000,0,0", "--seeds", 3, "--turns", 2]
        command += ["--jobs", 1, "--max-cost", 4.5, "--out", "sweep"]
        assert report(*command, env=ENV)["cost_usd"] == server.requests == 4
        shutil.rmtree("sweep/kimi-k3-new-seed1")
        assert "$2.00 is spent" in harness(*command, env=ENV).stderr
    assert (report(*command, env=ENV)["cost_usd"], server.requests) == (4, 6)
    assert "A run that you delete no longer counts" in (
        Path(__file__).parents[2] / "docs/experiments.md"
    ).read_text("utf-8")


def run_printed(printed, **options):
    for line in printed.splitlines():
        program, *arguments = shlex.split(line)
        assert program == "harness"
        harness(*arguments, **options)


def test_a_dry_run_prints_the_commands_that_make_the_same_runs():
    command = ["sweep", "--model", "explorer", "--seeds", 2, "--turns", 3, "--out"]
    printed = harness(*command, "my '扫描' $x", "--dry-run").stdout
    assert not Path("my '扫描' $x").exists()
    run_printed(printed)
    harness(*command, "played")
    assert (stories("my '扫描' $x"), headers("my '扫描' $x")) == (stories("played"), headers("played"))
    assert "0 of 2 runs to play" in harness(*command, "my '扫描' $x").stderr


def test_a_dry_run_divides_the_cap():
    found = report("sweep", "--model", "kimi-k3", "--seeds", 4, "--max-cost", 10, "--dry-run")
    assert [words[words.index("--max-cost") + 1] for words in found["commands"]] == ["2.5"] * 4


def test_from_a_moment_nothing_but_the_game_is_inherited():
    with Server(keep=True) as server:
        model, address = server.options("gpt-5.5"), server.base_url("gpt-5.5")
        sculptor = ["--sculptor", "gpt-5.5", "--sculptor-base-url", address]
        habits = ["--rule", "old", "--tool-mode", "json", "--effort", "low", "--max-cost", 9, *sculptor]
        harness(*model, *habits, "--turns", 25, "--out", "logs/parent", env=ENV)
        assert Run("logs/parent").turns[21].notes
        server.prompts.clear()
        command = ["sweep", *model, "--from", "latest@22", "--seeds", 2, "--turns", 23]
        printed = harness(*command, "--dry-run", "--out", "single").stdout
        folder = report(*command, env=ENV)["path"]
        assert report(*command, env=ENV)["path"] == folder
        opened = list(server.prompts)
        run_printed(printed, env=ENV)
        harness(*model, "--turns", 1, env=ENV)
    assert [prompt.messages[-1].text for prompt in opened] == [server.prompts[-1].messages[-1].text] * 2
    assert stories("single") == stories(folder)
    for seed, run in enumerate(find_runs([folder, "single"])):
        setup = run.header.setup
        assert (setup.rule_name, setup.sculptor, setup.model.effort) == ("new", None, None)
        assert [event.reseed for event in run.events if isinstance(event, Forked)] == [seed % 2 + 1]
        assert run.limits.max_cost is None
        assert run.header.lineage[0].turn == 22


def test_a_second_interrupt_does_not_wait_and_the_sweep_is_still_finished_later():
    asked = threading.Event()
    with Server(lambda prompt: asked.set() or play(prompt), delay=600) as server:
        command = ["sweep", *server.options("kimi-k3"), "--turns", "2"]
        with started(*command, env=ENV) as process:
            assert asked.wait(120)
            process.send_signal(signal.SIGINT)
            next(line for line in process.stderr if line.startswith("Stopping"))
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.stderr.read()
            assert process.wait() == 1
        server.delay = 0
        assert report(*command, env=ENV)["runs"][0]["turns"] == 2


def test_a_sweep_of_the_last_release_is_extended_as_the_errors_say():
    folder = copy_of("format-2/study")
    command = ["sweep", "--model", "scribe", "--vary", "memory_bytes=250", "--seeds", 3, "--out", folder]
    command += ["--turns", Run(folder / "scribe-new-memory_bytes-250-seed1").totals.turns + 2]
    assert "the file in a run's game/" in harness(*command, "--rom", "clerk", expect=2).stderr
    command += ["--rom", next(folder.glob("*/game/*.bin"))]
    assert "`harness rules`" in harness(*command, "--rule", "new", expect=2).stderr
    harness(*command, "--rule", "new-2", "--rule", "append-1")
    assert [arm["runs"] for arm in report("compare", folder)["arms"]] == [3, 3]
