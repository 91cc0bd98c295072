"""For players who can make only one call at a time, where a hosted model would put several in one reply.

Each reply without a press uses up a re-ask, so a few edits in a row would forfeit the turn. A write
that would do so is answered as the rule will answer it, and held back to go in with the next reply.
"""

import copy

import msgspec
from msgspec import Struct

from harness.common import user_index
from harness.drivers import views
from harness.drivers.seat import Seat
from harness.models.functions import checked_reply
from harness.models.interface import Reply, Request, Screenshot, ToolCall, ToolResult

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
    if not text and len(earlier) < _MAX_HELD and (view := _if_held(seat, request, calls, len(earlier))):
        user_index.remember(_HELD, key, now_held := msgspec.json.encode(_Held(asked, calls)).decode())
        if user_index.recall(_HELD, key) == now_held:
            return view
    return seat.answer(calls, text, answered=len(earlier))


def _if_held(seat: Seat, request: Request, calls: list[ToolCall], answered: int) -> views.View | None:
    """The results of the latest calls, if recording them now would cost the player its chance to answer."""
    conversation = seat.state.conversation
    trial, reply = copy.copy(conversation), checked_reply(Reply(calls=tuple(calls)))
    heard = trial.hear("handoff" if request.is_handoff else "player", seat.state.frame, reply)
    # A handoff cannot share a reply with calls, and may need its re-asks to come within a budget.
    costly = heard.final or (request.is_handoff and trial.attempts > conversation.attempts)
    if heard.buttons is not None or not costly:
        return None
    added = trial.context.messages[len(request.messages) :]
    results = [message for message in added if isinstance(message, ToolResult)][answered:]
    recalled = [part for part in views.parts_of(added) if isinstance(part, Screenshot) and part.recalled]
    return views.View(
        "handoff" if request.is_handoff else "press",
        (*(result.text for result in results), *recalled),
        refused=any(result.is_error for result in results),
    )
