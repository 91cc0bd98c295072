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
