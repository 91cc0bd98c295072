import pytest

import harness


class Wiper(harness.Notebook):
    prompt = "You can wipe the page."
    tools = (harness.Tool("wipe", "Wipe it.", {"type": "object"}),)

    def call(self, page, tool, arguments):
        return "", "wiped"


@pytest.mark.parametrize("player", ["random", "scribe"])
def test_built_in_players_pass_over_a_tool_that_lists_no_arguments(player):
    assert harness.play(player, notebook=Wiper, turns=1).status == "turn_limit"
