"""The manual's commands and examples run, and its reference and links are current."""

import re
import shlex
from pathlib import Path

import pytest

from harness.cli.reference import reference
from harness.sculptor.policy import find_policy
from harness.session.named_rules import find_rule
from tests.support.command import harness

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "roms/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def assert_outputs_are_real(page):
    """Run the commands of a page's `console` blocks. An ellipsis stands for what is left out."""
    for example in "".join(blocks(page, "console")).replace("\\\n", "").split("$ harness ")[1:]:
        command, _, shown = example.partition("\n")
        done = harness(*shlex.split(command))
        real = " ".join(f"{done.stdout} {done.stderr}".split())
        for part in shown.split("…"):
            assert " ".join(part.split()) in real, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", ["experiments", "games", "memory", "models", "players", "rules", "sculptor"])
def test_a_page_shows_what_its_commands_print(page):
    assert_outputs_are_real(f"{page}.md")


@pytest.mark.slow
def test_the_pages_on_clerk_replay_and_the_referee_show_what_their_commands_print():
    harness("--model", "explorer", "--seed", 7, "--turns", 60, "--out", "logs/demo")
    Path("room.toml").write_text(blocks("referee.md", "toml")[0], encoding="utf-8")
    for page in ("clerk.md", "replay.md", "referee.md"):
        assert_outputs_are_real(page)


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == reference()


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


def test_the_python_examples_run(capsys):
    exec("".join(blocks("python.md", "python")), {})
    printed = capsys.readouterr().out
    assert "turn_limit (320, 288)" in printed
    assert "['new', 'old']" in printed


@pytest.mark.slow
def test_following_a_false_belief_prints_what_the_manual_shows():
    exec(blocks("courier.md", "python")[-1], {})
    for session in blocks("courier.md", "console")[-1].split("$ harness ")[1:]:
        command, *lines = session.splitlines()
        printed = harness(*shlex.split(command)).stdout
        assert [line for line in lines if line.rstrip(" …") not in printed] == []


def test_the_example_of_a_notebook_prints_what_the_manual_says(capsys):
    (example,) = blocks("own-memory.md", "python")
    exec(example, {})
    assert example.endswith(f"# {capsys.readouterr().out}")


def test_the_python_examples_of_the_first_release_run_unchanged(capsys):
    for example in sorted((ROOT / "tests/stored_runs/manual-0.1.0").glob("*.txt")):
        exec(example.read_text(encoding="utf-8"), {})
    printed = capsys.readouterr().out
    assert "turn_limit (320, 288)" in printed
    assert printed.endswith("descriptive\n")


@pytest.mark.parametrize(("page", "find"), [("rules.md", find_rule), ("sculptor.md", find_policy)])
def test_the_toml_examples_load(page, find):
    example = blocks(page, "toml")[0]
    Path("example.toml").write_text(example, encoding="utf-8")
    assert "example" in find("example.toml")[0]


def test_the_studies_in_the_manual_and_in_the_repository_can_be_planned():
    Path("size.toml").write_text(blocks("experiments.md", "toml")[0], encoding="utf-8")
    for study, runs in (("size.toml", 54), (ROOT / "studies/first.toml", 36)):
        assert len(harness("sweep", study, "--dry-run").stdout.splitlines()) == runs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
