"""What one `harness turn` takes, early and late in a run."""

from pathlib import Path
from statistics import median

import harness
from benchmarks.measure import Measure, measure, megabytes
from harness.drivers.seat import Seat, call_of
from harness.session.options import Options
from harness.session.starts import AGENTS_CHECKPOINT_EVERY

TURNS = 2000
REPEATS = 2 * AGENTS_CHECKPOINT_EVERY
CASES = (("courier", "new"), ("courier-gba", "new"), ("courier", "recall"), ("courier", "whole"))
PRESSES = ["start", "a", "up", "left", "down", "right"]


def run(scratch: Path) -> None:
    for rom, rule in CASES:
        folder = scratch / f"{rom}-{rule}"
        options = ("--rom", rom, "--rule", rule, "--seed", 1)
        measure("turn", folder, *options)
        early = _turns(folder, options)
        _play_to(folder, TURNS - 2 * REPEATS)
        late = _turns(folder, options)
        print(f"{rom} under {rule}, {megabytes(folder):.0f} MB at the end (target 1 s):")
        for name, taken in (("first turns", early), (f"near turn {TURNS:,}", late)):
            walls, cpu = [each.wall for each in taken], median(each.cpu for each in taken)
            print(f"  {name}: median {median(walls):.2f} s, slowest {max(walls):.2f} s, CPU {cpu:.2f} s")
        ratio = median(each.cpu for each in late) / median(each.cpu for each in early)
        print(f"  late / early CPU: {ratio:.2f}x; only showing: {measure('turn', folder).wall:.2f} s")


def _turns(folder: Path, options: tuple[object, ...]) -> list[Measure]:
    return [measure("turn", folder, *options, "--press", "a up left", "--say", "On.") for _ in range(REPEATS)]


def _play_to(folder: Path, last: int) -> None:
    """In one process, but with the events that a process for each reply would leave."""
    with Seat(harness.open_run(folder), Options()) as seat:
        while (request := seat.question()) and seat.state.turn < last:
            turn = seat.state.turn
            notes = call_of("update_notes", {"notes": f"Turn {turn // 5}. " + "A line of notes. " * 60})
            press = call_of("press_button", {"buttons": [PRESSES[turn * turn // 7 % len(PRESSES)]]})
            calls = (
                [] if request.is_handoff else [press] if turn % 5 or not request.tools[1:] else [notes, press]
            )
            seat.answer(calls, "What I see, and what I mean to do. " * 6)
    log = folder / "events.jsonl"
    lines = log.read_bytes().splitlines(keepends=True)
    # An `opened` event may stand anywhere. Three of them weigh what one and its `ended` do.
    padded = (line + lines[0] * 3 * line.startswith(b'{"type":"played"') for line in lines[:-1])
    log.write_bytes(b"".join(padded) + lines[-1])
