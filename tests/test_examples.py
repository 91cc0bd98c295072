import pytest

import harness as api
from tests.support.command import harness


def test_the_examples_unpack_once_and_compare():
    assert harness("examples").stdout == harness("examples").stdout
    found = api.compare(*(f"examples/clerk-{name}" for name in ("edit-500", "new", "tight")))
    assert [(run.trials.right.count, run.labels) for run in found.runs] == [
        (n, ["external"]) for n in (92, 112, 82)
    ]
    assert not api.audit(api.open_run("examples/courier-old")) and not api.audit(
        api.open_run("examples/courier-new")
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["clerk-edit-500", "courier-old"])
def test_an_example_replays(name):
    harness("examples")
    assert api.replay(f"examples/{name}")


def test_the_audit_accounts_for_every_wrong_answer_and_quotes_the_turn_that_it_names():
    harness("examples")
    assert (
        "of 28 wrong answers have no finding" in harness("notes", "audit", "examples/clerk-edit-500").stdout
    )
    run = api.open_run("examples/clerk-new")
    misled = [finding for finding in api.audit(run) if finding.kind == "misled"]
    for finding in misled:
        turn = run.turns[finding.turn - 1]
        assert finding.evidence[0].quote.rpartition(": ")[2] in f"{turn.notes} {turn.handoff}"
    assert misled
