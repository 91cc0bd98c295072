from pathlib import Path

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

from harness.record.run import Run
from harness.replays.claims import false_label
from harness.rules import fingerprint
from harness.sculptor.policy import EDITIONS, find_policy, policy_of

STORED = Path(__file__).parents[1] / "stored_runs/format-1-more/gated-sculptor"


def test_a_stored_run_keeps_the_first_gate():
    Path("mine.toml").write_text('extends = "gated"', encoding="utf-8")
    first = policy_of(Run(STORED).header.setup.sculptor)
    assert find_policy("gated-1")[1] == first
    for name in "gated", "mine.toml":
        assert find_policy(name)[1] == replace(first, gate_version=2)


@pytest.mark.parametrize(
    ("name", "edition", "true"),
    [
        ("gated", "gated-1", True),
        ("gated", "gated-2", True),
        ("gated-1", "gated-1", True),
        ("gated-1", "gated-2", False),
        ("gated", "targeted", False),
    ],
)
def test_replay_takes_a_bare_name_for_either_edition(name, edition, true):
    header, policy = Run(STORED).header, EDITIONS[edition]
    sculptor = replace(
        header.setup.sculptor, policy_name=name, policy=to_builtins(policy), fingerprint=fingerprint(policy)
    )
    changed = replace(header, format=2, setup=replace(header.setup, sculptor=sculptor))
    assert (false_label(changed) is None) == true
