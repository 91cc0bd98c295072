"""The way to a moment of the game: a checkpoint, and the steps since. Resume, fork and replay follow it."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from harness.emulator.game import Game
from harness.emulator.interface import Screen, Step
from harness.errors import HarnessError


class Move(Struct, frozen=True):
    """A step made in or after `turn`, with the result that the log holds for it."""

    turn: int
    step: Step
    frame: str
    frames: int
    settled: bool | None


class Position(Struct, frozen=True):
    """Without a checkpoint, the first move is the boot."""

    checkpoint: str | None = None
    moves: tuple[Move, ...] = ()

    def then(self, move: Move) -> "Position":
        return Position(self.checkpoint, (*self.moves, move))


class Diverged(HarnessError):
    def __init__(self, move: Move, screen: Screen) -> None:
        self.move = move
        if screen.frame != move.frame:
            self.turn, self.what = move.turn + 1, "the screenshot is not the recorded one"
        elif screen.frames == move.frames:
            self.turn, self.what = move.turn, "the log is wrong about whether the screen settled"
        else:
            self.turn, self.what = move.turn, f"the game ran {screen.frames} frames, not {move.frames}"
        super().__init__(f"The game does not repeat the run: at turn {self.turn}, {self.what}.")


def follow(game: Game, trail: Position, read_checkpoint: Callable[[str], bytes]) -> Iterator[Move]:
    """Take `game` along `trail`, and yield each move once it has had its recorded result."""
    if trail.checkpoint:
        game.restore(read_checkpoint(trail.checkpoint))
    for move in trail.moves:
        screen = game.step(move.step)
        if (screen.frame, screen.frames) != (move.frame, move.frames) or move.settled not in (
            None,
            screen.settled,
        ):
            raise Diverged(move, screen)
        yield move
