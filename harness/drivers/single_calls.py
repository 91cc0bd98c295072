"""For players who can make only one call at a time, where a hosted model would put several in one reply.

Each reply without a press uses up a re-ask, so a few edits in a row would forfeit the turn. A write
that would do so is answered as the rule will answer it, and held back to go in with the next reply.
"""

import copy
import dataclasses
from contextlib import nullcontext

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.common import user_index
from harness.drivers import views
from harness.drivers.seat import Seat, asking
from harness.memory.conversation import Heard
from harness.memory.notebooks.custom import Custom
from harness.models.functions import checked_reply
from harness.models.interface import Message, Reply, Request, Screenshot, ToolCall, ToolResult
from harness.session.own_notebook import notebook_for

# After so many, the rule's own limit applies.
_MAX_HELD = 100
_HELD = "held-calls"


class _Held(Struct):
    """Kept in the user's index, to outlive the process. `asked` is the question that they belong to."""

    asked: tuple[int, bool, int]
    calls: list[ToolCall]


def answer(seat: Seat, calls: list[ToolCall], text: str = "") -> views.View:
    request = seat.question()
    seat.check(request, calls, text)
    asked, key = (seat.state.turn, request.is_handoff, len(request.messages)), seat.run.header.id
    stored = user_index.recall(_HELD, key)
    held = msgspec.json.decode(stored, type=_Held) if stored else None
    earlier = held.calls if held and held.asked == asked else []
    calls = [*earlier, *calls]
    may_wait = not text and len(earlier) < _MAX_HELD and calls[-1].name != request.tools[0].name
    if may_wait and (view := _if_held(seat, request, calls, len(earlier))):
        user_index.remember(_HELD, key, now_held := msgspec.json.encode(_Held(asked, calls)).decode())
        if user_index.recall(_HELD, key) == now_held:
            return view
    return seat.answer(calls, text, answered=len(earlier))


def _if_held(seat: Seat, request: Request, calls: list[ToolCall], answered: int) -> views.View | None:
    """The results of the latest calls, if recording them now would cost the player its chance to answer."""
    heard, messages = _rehearse(seat, request, checked_reply(Reply(calls=tuple(calls))))
    if heard.buttons is not None or heard.handoff is not None:
        return None
    view = views.latest(replace(request, messages=messages), answered)
    if heard.final:  # The rule's parting words would not be true.
        results = [each.text for each in messages[len(request.messages) :] if isinstance(each, ToolResult)]
        pictures = (part for part in view.new if isinstance(part, Screenshot))
        return dataclasses.replace(view, new=(*results[answered:], *pictures))
    # A handoff cannot share a reply with calls, and may need its re-asks to come within a budget.
    return view if request.is_handoff and (heard.notes is not None or view.refused) else None


def _rehearse(seat: Seat, request: Request, reply: Reply) -> tuple[Heard, tuple[Message, ...]]:
    """What a reply would come to, tried on a copy of the conversation."""
    real = seat.state.conversation
    unchanging = (real.rule, real.preamble, real.notebook, real.context)
    trial = copy.deepcopy(real, {id(each): each for each in unchanging})
    code = notebook_for(real.rule, seat.options.notebook)
    with real.notebook.running(code) if code and isinstance(real.notebook, Custom) else nullcontext():
        return trial.hear(asking(request), seat.state.frame, reply), trial.context.messages
