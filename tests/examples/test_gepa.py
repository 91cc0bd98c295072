from dataclasses import replace
from pathlib import Path

import harness
from tests.examples.helpers import EXAMPLES, needs, python, scribe
from tests.support.server import Answer, Server

pytestmark = needs("gepa")

ADVICE = "Write down each fact."
BETTER = f'{ADVICE} Use {{notes_tool}}, as in {{"Ada": "red"}}. The page holds {{bound}}.'
WORSE = "Trust your instincts."


def advisable(proposals):
    """It keeps a memory only if its prompt says to. As the reflector, it needs to be told the cause."""
    skilled = scribe()

    def script(prompt):
        if not prompt.tools:
            is_told = "## never_written" in prompt.messages[-1].text
            return Answer(f"```\n{proposals.pop(0) if is_told and proposals else WORSE}\n```")
        answer = skilled(prompt)
        if ADVICE in prompt.system:
            return answer
        return Answer("-") if prompt.is_handoff else replace(answer, calls=answer.calls[-1:])

    return script


def tune(server, *options, expect=0):
    address = ("--base-url", server.base_url("kimi-k3"))
    return python(EXAMPLES / "gepa_prompt.py", "kimi-k3", *address, *options, expect=expect)


def test_gepa_finds_the_better_prompt():
    with Server(advisable([WORSE, "", BETTER])) as server:
        printed = tune(server, "--runs", 18, "--turns", 36).stdout
    runs = [harness.open_run(path) for path in Path("logs").iterdir()]
    assert not server.refusals and {run.header.seed for run in runs} == {1, 2, 3, 4, 5, 6}
    assert any(WORSE in run.request_at(1).system for run in runs)
    before, after = printed.split("Retention went from ")[1].split()[:3:2]
    assert float(before) == 0 and float(after.rstrip(".")) > 0.5
    tuned = harness.play("scribe", rom="clerk", rule="tuned.toml", turns=1)
    assert f'{ADVICE} Use update_notes, as in {{"Ada": "red"}}.' in tuned.request_at(1).system


def test_a_run_that_was_cut_short_stops_the_search():
    with Server(advisable([])) as server:
        assert "cost_limit> has no retention" in tune(server, "--max-cost", 0.01, expect=1).stderr
    assert len(list(Path("logs").iterdir())) == 1 and not Path("tuned.toml").exists()


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.delenv("MOONSHOT_API_KEY")
    with Server() as server:
        said = tune(server, expect=1).stderr
    assert "MOONSHOT_API_KEY" in said and "Traceback" not in said
