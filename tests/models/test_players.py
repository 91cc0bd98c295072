import json

import pytest

from harness.models.players import REMEMBERED_SCREENS
from tests.support.conversation import Conversation

STEPS = {"up": -1j, "down": 1j, "left": -1, "right": 1}


def play(name, turns, *, window=20, size=40, **options):
    """Walk a field with a screen for each square. As under `lean`, notes are shown once a window."""
    talk, place, page, moves, seen = Conversation(name, **options), 0j, "", [], set()
    for turn in range(turns):
        screen = int(place.real) * size + int(place.imag)
        seen.add(screen)
        reply = talk.turn(screen, notes=page if turn % window == 0 else None)
        answer = json.loads(reply.text) if options.get("json_mode") else {}
        for call in reply.calls:
            answer |= json.loads(call.arguments)
        page = answer.get("notes") or page
        moves.append(tuple(answer["buttons"]))
        for button in answer["buttons"]:
            step = place + STEPS.get(button, 0)
            place = step if 0 <= step.real < size and 0 <= step.imag < size else place
        if turn % window == window - 1:
            talk.hand_off()
    return moves, seen, page


@pytest.mark.parametrize("name", ["random", "explorer"])
def test_play_depends_on_the_seed_and_not_on_the_window_or_tool_mode(name):
    moves, _, _ = play(name, 90)
    assert play(name, 90, window=7)[0] == play(name, 90, window=1, json_mode=True)[0] == moves
    assert play(name, 90, seed=1)[0] != moves


@pytest.mark.parametrize("name", ["random", "explorer"])
def test_a_screen_that_never_changes_brings_no_cycle(name):
    moves, _, _ = play(name, 200, size=1)
    assert len({tuple(moves[start : start + 20]) for start in range(0, 200, 20)}) == 10
    assert {button for move in moves for button in move} >= {"a", "b", "start", *STEPS}


def test_the_explorer_counts_every_visit():
    assert play("explorer", 96, window=7, size=1)[2].endswith("\n000000:96")


def test_the_explorer_sees_more_than_random_and_its_notes_stay_small():
    _, explored, page = play("explorer", 600)
    assert len(explored) > 1.3 * len(play("random", 600)[1])
    assert page.count(":") == 1 + REMEMBERED_SCREENS
    assert len(page.encode()) < 8000


@pytest.mark.parametrize("name", ["random", "explorer"])
def test_being_asked_again_is_not_taken_for_a_handoff(name):
    talk = Conversation(name)
    talk.turn()
    assert talk.say("That was too many presses.").calls
