"""Runs of courier-long, and what the referee counted in them."""

from harness.api import play
from harness.record.events import Number
from tests.support.long_player import HANDOFF_BYTES, long_player

NO_MEMORY = HANDOFF_BYTES
# The game has no clock and queues its presses, so less waiting changes nothing but the time that a run takes.
BRISK = {
    "controls.scale": 1,
    "controls.hold_frames": 2,
    "controls.release_frames": 2,
    "controls.settle_step_frames": "none",
    "controls.settle_messages": "none",
    "controls.settle_sample_frames": 16,
    "controls.settle_motion_frames": 16,
    "controls.settle_pause_frames": 16,
}


def play_long(out, seed, turns, memory_bytes, player=long_player, timing=BRISK):
    settings = {"memory_bytes": memory_bytes, **timing}
    return play(player, rom="courier-long", seed=seed, turns=turns, out=out, set=settings)


def numbers(run):
    """As they stand at the end."""
    return {event.name: event.value for event in run.events if isinstance(event, Number)}


def turns_of(run, name):
    """The turns in which a count rose."""
    counts = (event for event in run.events if isinstance(event, Number) and event.name == name)
    return [event.turn for event in counts if event.value]
