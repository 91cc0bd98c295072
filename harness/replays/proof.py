"""Proof of a run: the game went this way, and the model was shown nothing else.

The log is folded as in play, and each request is rebuilt and compared with the one that was sent. The
game is emulated in stretches, side by side. Each starts from a recorded checkpoint and has to arrive at
the next, so when all of them pass, every checkpoint has been reached from power-on.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial

import msgspec
from msgspec.structs import replace

from harness.emulator.checkpoints import unpack
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import EmulatorError
from harness.emulator.position import Diverged, Position, follow
from harness.emulator.screenshots import frame_of_png, read_png
from harness.errors import InputError
from harness.models.connect import encode
from harness.models.transcript import with_plain_line_ends
from harness.record import events as ev
from harness.record.run import Run, digest
from harness.referee.files import choose_file
from harness.referee.judge import MemoryReading, Referee
from harness.replays.claims import false_claim, false_label
from harness.session.options import Options
from harness.session.starts import game_of
from harness.state import Inconsistent, State


@dataclass(eq=False)
class Mismatch(Exception):
    """`recorded` and `replayed` are two texts or two PNGs, where there are two to show."""

    turn: int
    what: str
    recorded: str | bytes | None = None
    replayed: str | bytes | None = None


class Replay:
    """The `referee`, of the run or of --milestones, reads the game after every step."""

    def __init__(self, run: Run, options: Options) -> None:
        rom, core, save = game_of(run, options)
        self.run = run
        self.core = core.info
        file = choose_file(options.milestones, rom) if options.milestones else None
        self.referee = Referee.of(run.header, file) if file or not options.milestones else None
        self.requests = self.checkpoints = 0
        self.turns: set[int] = set()
        self._events: list[tuple[Position, ev.Event | None]] = []
        # By the identity of a step, since two may be equal, or by the name of a checkpoint.
        self._readings: dict[int | str | None, MemoryReading] = {}
        self._new_game = partial(EmulatedGame, rom, core, save)
        # Another core writes other checkpoints, so it goes through in order, from its own.
        self._other_core = core.info != run.header.core
        self._own_checkpoints: dict[str, bytes] = {}
        self._good_frames: set[str] = set()
        self._size_of = cache(lambda name: len(run.stored("checkpoints", name)))
        self._mismatches: list[Mismatch] = []
        self._thread = threading.local()

    def readings(self) -> Iterator[tuple[MemoryReading | None, ev.Event | None]]:
        """Each event after the reading that stood when it was written, and then the last reading alone."""
        for position, event in self._events:
            moment = id(position.steps[-1]) if position.steps else position.checkpoint
            yield self._readings.get(moment), event

    def check(
        self, jobs: int | None = None, count_turn: Callable[[], None] = lambda: None
    ) -> Mismatch | None:
        """The earliest difference, or None."""
        self._count_turn = count_turn
        jobs = 1 if self._other_core else jobs or os.cpu_count() or 1
        in_log: list[Mismatch] = []
        with ExitStack() as self._games, ExitStack() as threads:
            pool = ThreadPoolExecutor(jobs)
            threads.callback(pool.shutdown, cancel_futures=True)
            stretches = [pool.submit(self._check_stretch, *each) for each in self._check_log(in_log)]
            for stretch in stretches:
                stretch.result()
        # A wrong screenshot also spoils the request that holds it, so on a tie the game's finding leads.
        earliest = min(self._mismatches + in_log, key=lambda found: found.turn, default=None)
        if not earliest and (fault := false_label(self.run.header)):
            return Mismatch(0, fault)
        return earliest

    def _check_log(self, found: list[Mismatch]) -> Iterator[tuple[Position, ev.Event | None]]:
        """Yields each stretch, with the event that ends it."""
        state = State(self.run)
        try:
            for event in state.walk():
                self._events.append((state.position, event))
                self._check_event(state, event)
                if isinstance(event, ev.Checkpoint) or (isinstance(event, ev.Sculpted) and event.rewind_game):
                    yield state.position, event
        except Inconsistent as error:
            turn = min(error.event.turn, state.turn + 1)
            found.append(Mismatch(turn, error.what, as_text(error.event), as_text(error.expected)))
        except Mismatch as mismatch:
            found.append(mismatch)
        self._events.append((state.position, None))
        yield state.position, None

    def _check_event(self, state: State, event: ev.Event) -> None:
        if fault := false_claim(state, event):
            raise Mismatch(event.turn, fault)
        try:
            if isinstance(event, ev.Call) and event.sent:
                self._check_request(state, event, event.sent)
            if isinstance(event, ev.Hooked) and (size := sum(map(self._size_of, event.pieces))) != event.size:
                raise Mismatch(event.turn, f"the notebook's state has {size:,} bytes, and not {event.size:,}")
        except InputError as error:
            raise Mismatch(event.turn, str(error).rstrip(".")) from error

    def _check_request(self, state: State, call: ev.Call, sent: ev.Sent) -> None:
        recorded = with_plain_line_ends(self.run.stored("texts", sent.text).decode(errors="replace"))
        if call.role == "side":  # The user's code made it, so it cannot be built again.
            return
        request = state.request(call.role)
        text = state.transcript(request)
        if recorded != text:
            raise Mismatch(call.turn, f"the {call.role} request is not the one that was sent", recorded, text)
        if digest(encode(state.model(call.role), request)) != sent.body:
            what = "has other bytes than were sent, in a reply, a picture or a setting"
            raise Mismatch(call.turn, f"the {call.role} request {what}", recorded, text)
        self.requests += 1

    def _check_stretch(self, position: Position, end: ev.Event | None) -> None:
        steps = position.steps
        if not steps or any(found.turn < steps[0].turn for found in self._mismatches):
            return
        if self._mismatches and self._other_core:
            return  # Its checkpoint was never reached.
        if not hasattr(self._thread, "game"):
            self._thread.game = self._games.enter_context(self._new_game())
        game = self._thread.game
        turn = steps[0].turn
        try:
            for recorded in follow(game, position, self._read_checkpoint):
                turn = recorded.turn + 1
                self._check_picture(game, turn, recorded.frame)
                self._read(game, id(recorded))
                if recorded.step.kind == "press" and recorded.turn not in self.turns:
                    self.turns.add(recorded.turn)
                    self._count_turn()
            if isinstance(end, ev.Checkpoint):
                turn = end.turn
                self._check_checkpoint(game, end)
                self._read(game, end.state)
        except Mismatch as mismatch:
            self._mismatches.append(mismatch)
        except Diverged as diverged:
            stored = self._png_if_any(diverged.recorded.frame)
            self._mismatches.append(Mismatch(diverged.turn, diverged.what, stored, game.png()))
        except (InputError, EmulatorError) as error:
            del self._thread.game
            self._mismatches.append(Mismatch(turn, str(error).rstrip(".")))

    def _read(self, game: EmulatedGame, moment: int | str) -> None:
        if self.referee:
            self._readings[moment] = self.referee.look(game)

    def _check_picture(self, game: EmulatedGame, turn: int, frame: str) -> None:
        if frame not in self._good_frames:
            png = self.run.png(frame)
            if frame_of_png(png) != frame:
                raise Mismatch(turn, "the stored screenshot is not what the game shows", png, game.png())
            self._good_frames.add(frame)

    def _check_checkpoint(self, game: EmulatedGame, checkpoint: ev.Checkpoint) -> None:
        reached = game.checkpoint()
        if self._other_core:
            self._own_checkpoints[checkpoint.state] = reached
        elif unpack(reached) == unpack(self._read_checkpoint(checkpoint.state)):
            self.checkpoints += 1
        else:
            raise Mismatch(checkpoint.turn, "the stored checkpoint is not the state that the game reached")

    def _read_checkpoint(self, name: str) -> bytes:
        return self._own_checkpoints.get(name) or self.run.stored("checkpoints", name)

    def _png_if_any(self, frame: str) -> bytes | None:
        with suppress(InputError):
            read_png(png := self.run.png(frame))
            return png
        return None


def as_text(event: ev.Event | None) -> str | None:
    """Without its time, which no replay can repeat."""
    return msgspec.json.format(msgspec.json.encode(replace(event, at=0))).decode() if event else None
