"""What the referee reads from a ROM, for someone who is about to trust a milestone file."""

from functools import partial

from msgspec import Struct

from harness.emulator.cores import Core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import STANDARD_CONTROLS, Step
from harness.emulator.rom import Rom
from harness.referee.conditions import Condition, read_values
from harness.referee.files import MilestoneFile
from harness.referee.game_memory import read_memory
from harness.referee.judge import Referee

MOST_TURNS = 60
# The way through most title screens, to Continue or a new game.
_PRESSES = (("start",), ("a", "a", "a"), ("a", "a", "a"))


class TestedPlace(Struct, frozen=True):
    """`value` is None where a pointer leads nowhere."""

    where: str
    value: int | None
    passes: bool


class Readout(Struct, frozen=True, kw_only=True):
    """The first valid reading, after `turn` turns of Start and A, or else the last reading.

    A number is None where its pointer leads nowhere, or its bytes are not BCD.
    """

    file: str
    turn: int
    valid: bool
    holding: list[str]
    validity: list[TestedPlace]
    milestones: dict[str, list[TestedPlace]]
    numbers: dict[str, int | None]


def read_out(rom: Rom, core: Core, save: bytes | None, file: MilestoneFile) -> Readout:
    referee = Referee(file, rom.info.console)
    with EmulatedGame(rom, core, save) as game:
        game.step(Step("boot", STANDARD_CONTROLS))
        turn = 0
        while not (reading := referee.look(game)).valid and turn < MOST_TURNS:
            game.step(Step("press", STANDARD_CONTROLS, _PRESSES[turn % len(_PRESSES)]))
            turn += 1
        values = read_values(file.places, rom.info.console, partial(read_memory, game))

    def reads(conditions: tuple[Condition, ...]) -> list[TestedPlace]:
        return [TestedPlace(_where(each), values[each], each.accepts(values[each])) for each in conditions]

    return Readout(
        file=file.name,
        turn=turn,
        valid=reading.valid,
        holding=[name for name in file.names if name in reading.holding],
        validity=reads(file.valid),
        milestones={goal.name: reads(goal.when) for goal in file.goals},
        numbers={number.name: values[number] for number in file.numbers},
    )


def describe(found: Readout | None) -> list[str]:
    if found is None:
        return ["No milestone file. Runs are measured by places seen and turns stalled."]
    when = f"after {found.turn} turns of Start and A" if found.turn else "at boot"
    held = f", and {len(found.holding)} of {len(found.milestones)} milestones hold" * bool(found.milestones)
    state = f"memory is valid {when}{held}" if found.valid else f"memory is not yet valid {when}"
    rows = [*(("valid", [read]) for read in found.validity), *found.milestones.items()]
    width = max(map(len, [*(name for name, _ in rows), *found.numbers]))
    lines = [
        f"  {'yes' if all(read.passes for read in reads) else 'no':<4}{name:<{width}}  "
        + ", ".join(f"{r.where} = {'nowhere' if r.value is None else hex(r.value)}" for r in reads)
        for name, reads in rows
    ]
    for name, value in found.numbers.items():
        shown = "no reading" if value is None else f"{value:,}" + " (not believed yet)" * (not found.valid)
        lines.append(f"      {name:<{width}}  {shown}")
    return [f"{found.file}: {state}.", *lines]


def _where(condition: Condition) -> str:
    base = f"{condition.address:#x}" if condition.pointer is None else f"[{condition.pointer:#x}]"
    offset = f"+{condition.offset:#x}" if condition.offset else ""
    return base + offset + ("" if condition.bit is None else f" bit {condition.bit}")
