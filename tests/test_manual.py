"""The manual's examples run, and print what it shows.

A page is followed from top to bottom in an empty folder. Each command of a `console` block is run, and "…"
stands for output that is left out. The comments of a `python` block are what it prints. A `toml` block that
begins with a file's name is saved there. `sh` and `py` blocks may show no output.
"""

import re
import shlex
import shutil
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

import harness as api
from harness.emulator.bundled import bundled_roms
from harness.sculptor.policy import find_policy
from harness.session.named_rules import find_rule
from harness.suite.definition import BASELINES
from tests.support.command import harness
from tests.support.manual import PAGES, ROOT, blocks, fences
from tests.support.probing import forgets_the_parcel, reads_the_parcel
from tests.support.server import ENV, Server


@contextmanager
def a_checkout_with_a_rom():
    shutil.copytree(ROOT / "studies", "studies")
    Path("roms").mkdir()
    shutil.copy(bundled_roms()["courier-gba"], "roms/firered.gba")
    yield []


@contextmanager
def a_faulty_run_and_its_reader():
    api.play(forgets_the_parcel(12), seed=1, turns=80, set={"handoff_every": 10}, out="logs/faulty")
    with Server(reads_the_parcel) as server:
        yield ["--base-url", server.base_url("kimi-k3")]


# What a page asks its reader to bring. Each yields options for the page's commands.
GIVEN = {"original-study.md": a_checkout_with_a_rom, "probes.md": a_faulty_run_and_its_reader}


def assert_commands_print(block, options):
    before, *examples = re.split(r"^\$ harness ", block.replace("\\\n", ""), flags=re.MULTILINE)
    assert not before, "A console block begins with a command of the harness."
    for example in examples:
        command, _, shown = example.partition("\n")
        done = harness(*shlex.split(command), *options, env=ENV if options else None)
        parts = [re.escape(" ".join(part.split())) for part in shown.split("…") if part.strip()]
        real = f"{done.stderr}\n{done.stdout}"
        assert re.search(".*".join(parts), " ".join(real.split())), f"harness {command}\n{real}"


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_what_its_examples_print(page, capsys):
    names = {"__name__": "__main__"}
    with GIVEN.get(page.name, lambda: nullcontext([]))() as options:
        for language, block in fences(page):
            if language == "console":
                assert_commands_print(block, options)
            elif language == "python":
                exec(block, names)
                assert capsys.readouterr().out.splitlines() == re.findall(r"(?m)^ *# (.*)", block)
            elif language == "toml" and (named := re.match(r"# (\S+\.toml)\n", block)):
                Path(named[1]).write_text(block, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_no_output_that_goes_unchecked(page):
    diagram = ["text"] if page.name == "architecture.md" else []
    for language, block in fences(page):
        assert language in ["console", "python", "toml", "sh", "py", *diagram], block
        if language in ("sh", "py"):
            assert not re.search(r"^\$ |\bprint\(|^>>> |…", block, re.MULTILINE), block


@pytest.mark.parametrize("player", BASELINES)
def test_the_readme_has_the_scores_that_the_suites_tests_measure(player):
    means = [sum(by_seed[:2]) / 2 for by_seed in BASELINES[player].values()]
    row = " | ".join(f"{mean:.2f}" for mean in [*means, sum(means) / len(means)])
    assert f"| `{player}` | {row} |" in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_walk_through_runs_with_a_keyless_player():
    script = "".join(blocks("walkthrough.md", "sh")).replace("\\\n", "")
    for paid, quick in {"kimi-k3": "scribe", "--seeds 6": "--seeds 2 --turns 12", "@60": "@10"}.items():
        assert paid in script
        script = script.replace(paid, quick)
    for line in script.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "harness"
        harness(*arguments)
    assert Path("study-site/index.html").exists()


def test_the_python_examples_of_the_first_release_run_unchanged(capsys):
    for example in sorted((ROOT / "tests/stored_runs/manual-0.1.0").glob("*.txt")):
        exec(example.read_text(encoding="utf-8"), {})
    printed = capsys.readouterr().out
    assert "turn_limit (320, 288)" in printed
    assert printed.endswith("descriptive\n")


@pytest.mark.parametrize(("page", "find"), [("rules.md", find_rule), ("sculptor.md", find_policy)])
def test_the_toml_examples_load(page, find):
    Path("example.toml").write_text(blocks(page, "toml")[0], encoding="utf-8")
    assert "example" in find("example.toml")[0]


def test_the_studies_in_the_manual_and_in_the_repository_can_be_planned():
    Path("size.toml").write_text(blocks("experiments.md", "toml")[0], encoding="utf-8")
    for study, runs in (("size.toml", 54), (ROOT / "studies/first.toml", 36)):
        assert len(harness("sweep", study, "--dry-run").stdout.splitlines()) == runs
