"""Scribe with a fault that real models have: now and then a rewrite leaves out a line."""

import json
import random

from msgspec.structs import replace

from harness.games.clerk.player import Scribe


def lossy_scribe(share, salt=0):
    """Each line of each rewrite is lost with the chance `share`. The draws follow from the request."""
    scribe = Scribe()

    def player(request):
        reply = scribe.reply(request)
        if len(reply.calls) < 2:
            return reply
        write, press = reply.calls
        chance = random.Random(f"{salt} {request.screenshot.frame}")
        lines = [
            line for line in json.loads(write.arguments)["notes"].split("\n") if chance.random() >= share
        ]
        return replace(
            reply, calls=(replace(write, arguments=json.dumps({"notes": "\n".join(lines)})), press)
        )

    return player
