from functools import cache

import pytest

from harness.api import play
from tests.support.courier_player import courier_player


@pytest.fixture(scope="session")
def solved(tmp_path_factory):
    """The scripted player's run through the real harness, played once however many tests ask for it."""

    @cache
    def solve(rom="courier", seed=1, rule="new"):
        out = tmp_path_factory.mktemp("solved") / "run"
        return play(courier_player, rom=rom, seed=seed, rule=rule, turns=600, out=out)

    return solve
