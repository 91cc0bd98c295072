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
from functools import partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness.emulator.checkpoints import same_state
from harness.emulator.cores import Core
from harness.emulator.game import EmulatedGame
from harness.emulator.interface import EmulatorError
from harness.emulator.position import Diverged, Position, RecordedStep, follow
from harness.emulator.rom import Rom
from harness.emulator.screenshots import frame_of_png, read_png
from harness.errors import InputError
from harness.models.connect import encode
from harness.models.transcript import what_is_new, with_plain_line_ends
from harness.record import events as ev
from harness.record.run import Run, digest
from harness.referee.judge import MemoryReading, Referee
from harness.replays.claims import false_claim, false_label
from harness.state import Inconsistent, State


class Mismatch(Exception):
    """`recorded` and `replayed` are two texts or two PNGs, where there are two to show."""

    def __init__(
        self, turn: int, what: str, recorded: str | bytes | None = None, replayed: str | bytes | None = None
    ) -> None:
        super().__init__(what)
        self.turn, self.what, self.recorded, self.replayed = turn, what, recorded, replayed


class Stretch(Struct, frozen=True):
    """A position, and the checkpoint that was taken at its end, if one was."""

    position: Position
    checkpoint: ev.Checkpoint | None = None


class Replay:
    """A `referee` reads the game after every step."""

    def __init__(self, run: Run, rom: Rom, core: Core, save: bytes | None, referee: Referee | None):
        self.run, self.referee = run, referee
        self.requests = self.checkpoints = 0
        self._turns: set[int] = set()
        self._events: list[tuple[Position, ev.Event | None]] = []
        # By the identity of a step, since two may be equal, or by the name of a checkpoint.
        self._readings: dict[int | str | None, MemoryReading] = {}
        self._new_game = partial(EmulatedGame, rom, core, save)
        # Another core writes other checkpoints, so it goes through in order, from its own.
        self._own_checkpoints: dict[str, bytes] | None = None if core.info == run.header.core else {}
        self._good_frames: set[str] = set()
        self._mismatches: list[Mismatch] = []
        self._in_log: list[Mismatch] = []
        self._thread = threading.local()

    @property
    def turns(self) -> int:
        return len(self._turns)

    def readings(self) -> Iterator[tuple[MemoryReading | None, ev.Event | None]]:
        """Each event after the reading that stood when it was written, and then the last reading alone."""
        for position, event in self._events:
            yield self._readings.get(id(position.steps[-1]) if position.steps else position.checkpoint), event

    def check(
        self, jobs: int | None = None, count_turn: Callable[[], None] = lambda: None
    ) -> Mismatch | None:
        """The earliest difference, or None."""
        self._count_turn = count_turn
        jobs = 1 if self._own_checkpoints is not None else jobs or os.cpu_count() or 1
        with ExitStack() as self._games, ExitStack() as threads:
            pool = ThreadPoolExecutor(jobs)
            threads.callback(pool.shutdown, cancel_futures=True)
            for submitted in [pool.submit(self._check_stretch, stretch) for stretch in self._check_log()]:
                submitted.result()
        # A wrong screenshot also spoils the request that holds it, so on a tie the game's finding leads.
        earliest = min(self._mismatches + self._in_log, key=lambda found: found.turn, default=None)
        return earliest or (Mismatch(0, fault) if (fault := false_label(self.run.header)) else None)

    def _check_log(self) -> Iterator[Stretch]:
        state = State(self.run)
        try:
            for event in state.walk():
                self._events.append((state.position, event))
                if fault := false_claim(state, event):
                    raise Mismatch(event.turn, fault)
                if isinstance(event, ev.Call) and event.sent:
                    self._check_request(state, event, event.sent)
                elif isinstance(event, ev.Checkpoint):
                    yield Stretch(state.position, event)
                elif isinstance(event, ev.Sculpted) and event.rewind_game:
                    yield Stretch(state.position)
        except Inconsistent as error:
            turn = min(error.event.turn, state.turn + 1)
            self._in_log.append(Mismatch(turn, error.what, as_text(error.event), as_text(error.expected)))
        except Mismatch as mismatch:
            self._in_log.append(mismatch)
        self._events.append((state.position, None))
        yield Stretch(state.position)

    def _check_request(self, state: State, call: ev.Call, sent: ev.Sent) -> None:
        if call.role == "side":  # The user's code made it, so it cannot be built again.
            self.run.stored("texts", sent.text)
            return
        request = state.request(call.role)
        text = what_is_new(request, state.conversation.notes)
        try:
            same = digest(encode(state.model(call.role), request)) == sent.body
            recorded = with_plain_line_ends(self.run.stored("texts", sent.text).decode(errors="replace"))
        except InputError as error:
            raise Mismatch(call.turn, str(error).rstrip(".")) from error
        if recorded != text:
            raise Mismatch(call.turn, f"the {call.role} request is not the one that was sent", recorded, text)
        if not same:
            what = (
                f"the {call.role} request has other bytes than were sent, in a reply, a picture or a setting"
            )
            raise Mismatch(call.turn, what, recorded, text)
        self.requests += 1

    def _check_stretch(self, stretch: Stretch) -> None:
        steps = stretch.position.steps
        if not steps or any(found.turn < steps[0].turn for found in self._mismatches):
            return
        if self._mismatches and self._own_checkpoints is not None:
            return  # Its checkpoint was never reached.
        if not hasattr(self._thread, "game"):
            self._thread.game = self._games.enter_context(self._new_game())
        game, turn = self._thread.game, steps[0].turn
        try:
            for recorded in follow(game, stretch.position, self._read_checkpoint):
                turn = recorded.turn + 1
                self._check_picture(game, recorded)
                self._read(game, id(recorded))
                if recorded.step.kind == "press" and recorded.turn not in self._turns:
                    self._turns.add(recorded.turn)
                    self._count_turn()
            if stretch.checkpoint:
                turn = stretch.checkpoint.turn
                self._check_checkpoint(game, stretch.checkpoint)
                self._read(game, stretch.checkpoint.state)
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

    def _check_picture(self, game: EmulatedGame, recorded: RecordedStep) -> None:
        if recorded.frame not in self._good_frames:
            png = self.run.png(recorded.frame)
            if frame_of_png(png) != recorded.frame:
                raise Mismatch(
                    recorded.turn + 1, "the stored screenshot is not what the game shows", png, game.png()
                )
            self._good_frames.add(recorded.frame)

    def _check_checkpoint(self, game: EmulatedGame, checkpoint: ev.Checkpoint) -> None:
        reached = game.checkpoint()
        if self._own_checkpoints is not None:
            self._own_checkpoints[checkpoint.state] = reached
        elif same_state(reached, self._read_checkpoint(checkpoint.state)):
            self.checkpoints += 1
        else:
            raise Mismatch(checkpoint.turn, "the stored checkpoint is not the state that the game reached")

    def _read_checkpoint(self, name: str) -> bytes:
        if self._own_checkpoints is not None:
            return self._own_checkpoints[name]
        return self.run.stored("checkpoints", name)

    def _png_if_any(self, frame: str) -> bytes | None:
        with suppress(InputError):
            read_png(png := self.run.png(frame))
            return png
        return None


def as_text(event: ev.Event | None) -> str | None:
    """Without its time, which no replay can repeat."""
    return msgspec.json.format(msgspec.json.encode(replace(event, at=0))).decode() if event else None
