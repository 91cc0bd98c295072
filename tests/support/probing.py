"""The parcel failure on Courier, and a scripted reader of the scripted player's memory."""

import json
import re

from msgspec.structs import replace

from harness.models.interface import ToolCall
from tests.support.courier_notes import read_notes, write_notes
from tests.support.courier_player import courier_player
from tests.support.server import Answer

# The goods differ from seed to seed.
PARCEL = "Take this "


def forgets_the_parcel(turns_after_delivery):
    """One rewrite drops the delivery and revives its goal."""
    since_delivery = []

    def player(request):
        reply = courier_player(request)
        shown = re.findall(r"<notes>\n(.*?)\n</notes>", request.new_text, re.DOTALL)
        known = read_notes(shown[-1] if shown else "")
        errands = [errand for errand in known.done if PARCEL in errand]
        if request.is_handoff or not errands:
            return reply
        since_delivery.append(request)
        if len(since_delivery) != turns_after_delivery:
            return reply
        known.goal, known.done = errands[-1], []
        page = ToolCall("lapse", "update_notes", json.dumps({"notes": write_notes(known)}))
        return replace(reply, calls=(page, reply.calls[-1]))

    return player


def reads_the_parcel(prompt):
    """It answers one of the questions from the page, and cannot tell the others."""
    known = read_notes(prompt.messages[-1].text)
    delivered = "no" if PARCEL in known.goal else "yes" if PARCEL in " ".join(known.done) else "cannot tell"
    asked = re.findall(r"^(\d+)\. (.*)", prompt.system, re.MULTILINE)
    return Answer(
        "\n".join(
            f"{n}: {delivered if 'Delivered the parcel' in text else 'cannot tell'}" for n, text in asked
        )
    )
