"""A position in a game: a checkpoint, and the steps since. Resume, fork and replay follow those steps."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from harness.emulator.game import EmulatedGame
from harness.emulator.interface import Screen, Step
from harness.errors import HarnessError


class RecordedStep(Struct, frozen=True):
    """A step made in or after `turn`, with the result that the log holds for it."""

    turn: int
    step: Step
    frame: str
    frames: int
    settled: bool | None


class Position(Struct, frozen=True):
    """Without a checkpoint, the first step is the boot."""

    checkpoint: str | None = None
    steps: tuple[RecordedStep, ...] = ()

    def then(self, recorded: RecordedStep) -> "Position":
        return Position(self.checkpoint, (*self.steps, recorded))


class Diverged(HarnessError):
    def __init__(self, recorded: RecordedStep, screen: Screen) -> None:
        self.recorded = recorded
        self.turn = recorded.turn
        if screen.frame != recorded.frame:
            self.turn = recorded.turn + 1
            self.what = "the screenshot is not the recorded one"
        elif screen.frames == recorded.frames:
            self.what = "the log is wrong about whether the screen settled"
        else:
            self.what = f"the game ran {screen.frames} frames, not {recorded.frames}"
        super().__init__(f"The game does not repeat the run: at turn {self.turn}, {self.what}.")


def follow(
    game: EmulatedGame, position: Position, read_checkpoint: Callable[[str], bytes]
) -> Iterator[RecordedStep]:
    """Take `game` along `position`, and yield each step once it has had its recorded result."""
    if position.checkpoint:
        game.restore(read_checkpoint(position.checkpoint))
    for recorded in position.steps:
        screen = game.step(recorded.step)
        settled = screen.settled if recorded.settled is None else recorded.settled
        if screen != Screen(recorded.frame, recorded.frames, settled):
            raise Diverged(recorded, screen)
        yield recorded
