"""One scripted memory for Clerk, and habits of play that have nothing to do with memory."""

import random
import re
from functools import cache
from itertools import count

import harness
from harness.games.clerk.knowledge import Knowledge, worth_keeping
from harness.games.clerk.screen import read_screen
from harness.models.interface import Screenshot, UserMessage

_read = cache(read_screen)


def keeper(habit, room=4000):
    """It knows all that its request shows, and hands on `room` bytes.

    A habit gets the turn, what is on the screen (None at a handoff), and the buttons that the memory chose.
    It gives other buttons, or a reply of its own.
    """
    turns, turn = count(1), 0

    def player(request):
        nonlocal turn
        parts = [part for each in request.messages if isinstance(each, UserMessage) for part in each.parts]
        screens = [_read(part.png) for part in parts if isinstance(part, Screenshot)]
        handoff = re.search(r"<handoff>\n(.*)\n</handoff>", str(parts[0]), re.DOTALL)
        knowledge = Knowledge(
            handoff[1].splitlines() if handoff else [], filter(None, (s.visit for s in screens))
        )
        if request.is_handoff:
            lines = [line.text for line in worth_keeping(knowledge.lines(), room)]
            return habit(turn, None, None) or harness.Reply(text="\n".join(lines) or "-")
        turn, visit = next(turns), screens[-1].visit
        known = knowledge.button(visit) if visit and knowledge.answer(visit) else "b"
        chosen = habit(turn, screens[-1], [] if screens[-1].busy else [known])
        return chosen if isinstance(chosen, harness.Reply) else harness.act(*chosen)

    return player


def abstaining(turn, screen, buttons):
    return buttons


def guessing(seed):
    chance = random.Random(seed)

    def habit(turn, screen, buttons):
        if buttons == ["b"] and screen.visit:
            return [chance.choice([button for button in screen.visit.options if button != "b"])]
        return buttons

    return habit


def waiting(first, last=10**6):
    return lambda turn, screen, buttons: [] if first <= turn <= last else buttons


def quitting(after):
    return lambda turn, screen, buttons: harness.end_run() if turn > after else buttons


def falling_silent(after):
    return lambda turn, screen, buttons: harness.Reply(text="No.") if turn > after else buttons


def failing_handoffs(first=0):
    return lambda turn, screen, buttons: buttons if screen or turn < first else harness.act("a")


def pressing_on(*more):
    return lambda turn, screen, buttons: buttons and [*buttons, *more]
