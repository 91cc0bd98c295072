"""Scribe under each design of memory."""

import pytest

import harness
from harness.analysis.compare.figures import measure
from tests.support.lossy_scribe import lossy_scribe

SHORT = {"rom": "clerk", "seed": 3, "turns": 36}


def figures(rule, budget, **options):
    changes = {"handoff_every": 6, "memory_bytes": budget}
    return measure(harness.play("scribe", rule=rule, set=changes, **SHORT, **options)).figures


@pytest.mark.slow
@pytest.mark.parametrize("tool_mode", ["native", "json"])
@pytest.mark.parametrize("rule", ["new", "lean", "edit", "append", "pages", "recall", "handoff-only"])
def test_with_room_it_is_always_right_and_without_it_is_never_refused(rule, tool_mode):
    assert figures(rule, 3000, tool_mode=tool_mode).trials.right.share == 1
    cramped = figures(rule, 120, tool_mode=tool_mode)
    assert (cramped.notes.refused_writes, cramped.trials.right.of) == (0, 34)
    # A search of the past is outside the budget.
    assert (cramped.trials.right.share == 1) == (rule == "recall")


def test_lines_that_a_rewrite_loses_cost_answers():
    run = harness.play(lossy_scribe(0.5), name="lossy", set={"handoff_every": 5}, **SHORT)
    assert run.totals.trials_right < run.totals.trials == 34
