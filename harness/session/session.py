"""One process's stretch of a run: its models, game, referee and gate, opened together and closed together."""

import errno
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Self

from harness import __version__
from harness.session.addresses import Addresses
from harness.agent import Agent
from harness.referee.judge import Referee
from harness.record.attempts import Halt
from harness.emulator.cores import Core
from harness.emulator.rom import Rom
from harness.emulator.screenshots import frame_of_png
from harness.errors import InputError
from harness.models.connect import connect
from harness.models.interface import Model, Screenshot, UserMessage
from harness.session.options import Options
from harness.common.paths import without_folders
from harness.record import events as ev
from harness.record.account import Account
from harness.record.budget import Budget
from harness.record.header import Header
from harness.record.run import Run
from harness.record.writer import Writer
from harness.sculptor.policy import policy_of
from harness.emulator.live_game import LiveGame
from harness.state import State, load

if TYPE_CHECKING:
    from harness.analysis.gate import Gate

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Session:
    """Opening one checks the keys and starts the game, before any folder exists. `attach` adds the run."""

    state: State
    limits: ev.Limits
    # Set where this session has just made the run as a fork.
    forked: ev.Forked | None = None
    turns_forgotten = 0

    def __init__(
        self,
        header: Header,
        rom: Rom,
        core: Core,
        save: bytes | None,
        options: Options,
        player: Model | None = None,
    ) -> None:
        self.header, self.core = header, core
        self._addresses = addresses = Addresses(header, options)
        self._options = options
        self._gate: Gate | None = None
        self.referee = Referee.of(header)
        with ExitStack() as stack:
            self._stage = LiveGame(rom, core, save)
            stack.callback(self._stage.close)
            self._player = player or connect(
                header.setup.model, base_url=addresses.player, seed=header.player_seed
            )
            stack.callback(self._player.close)
            self._sculptor = None
            if sculptor := header.setup.sculptor:
                self._sculptor = connect(sculptor.model, base_url=addresses.sculptor, seed=header.player_seed)
                stack.callback(self._sculptor.close)
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def run(self) -> Run:
        return self.state.run

    def opened(self, turn: int, limits: ev.Limits) -> ev.Opened:
        return ev.Opened(turn=turn, limits=limits, harness=__version__, core=self.core.info)

    def attach(self, run: Run, parent: tuple[State, int] | None = None) -> None:
        """A fork gives what `load` gave for the part that it inherits, which need not be folded again."""
        self._writer = self._stage.writer = self._resources.enter_context(Writer(run))
        sculptor = self.header.setup.sculptor
        if sculptor and (policy := policy_of(sculptor)).consult == "on_signal":
            from harness.analysis.gate import Gate

            self._gate = Gate(run.png, policy)
        self.state, self._log_length = load(
            run,
            listen=self._gate.notice if self._gate else None,
            # A sculptor needs more of the past than the parent's state may have kept.
            onto=None if sculptor else parent,
        )
        self.limits = self.state.limits

    def play(
        self,
        listeners: Sequence[Callable[[ev.Event], None]] = (),
        interrupted: Callable[[], bool] = lambda: False,
        budget: Budget | None = None,
    ) -> ev.Ended:
        """Play until a limit, a failure or an interruption. A sweep's runs may share their `budget`."""
        self._addresses.remember()
        budget = budget or Budget.around(self.run.path, self._options.sweep_max_cost)
        self._stage.reach(self.state.trail)  # A run that cannot go on is left as it is.
        self._check_screenshots()
        self._writer.drop_after(self._log_length)
        agent = Agent(
            state=self.state,
            writer=self._writer,
            stage=self._stage,
            player=self._player,
            sculptor=self._sculptor,
            referee=self._judge if self.referee else None,
            gate=self._gate.trigger if self._gate else None,
            budget=budget,
            listeners=[*listeners, self._gate.notice] if self._gate else listeners,
            interrupted=interrupted,
        )
        try:
            if killed_during := self.state.account.under_way:
                agent.record(killed_during.lost())
            agent.record(self.opened(self.state.turn, self.limits))
            return self._end(agent.play(), self.state.totals)
        except KeyboardInterrupt:
            return self._end_abruptly(Halt("interrupted"))
        except BaseException as error:
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                return self._end_abruptly(Halt("disk_full"))
            # The words of a stranger's exception could hold anything, such as a key.
            self._end_abruptly(Halt("failed", f"It was stopped by {type(error).__name__}."))
            raise

    def _end_abruptly(self, halt: Halt) -> ev.Ended:
        """This can fall between writing an event and counting it, so the log is read again."""
        totals, account, length = ev.Totals(), Account(), 0
        for event, length in self.run.read():  # noqa: B007
            totals.count(event)
            account.notice(event)
        with suppress(OSError):
            self._writer.drop_after(length)
            if account.under_way:
                totals.count(lost := account.under_way.lost())
                self._writer.append(lost)
            return self._end(halt, totals)
        return self._ending(halt, totals)

    def _end(self, halt: Halt, totals: ev.Totals) -> ev.Ended:
        ending = self._ending(halt, totals)
        with suppress(OSError):  # A run without its last line resumes just the same.
            self._writer.append(ending)
        return ending

    def _ending(self, halt: Halt, totals: ev.Totals) -> ev.Ended:
        return ev.Ended(
            turn=totals.turns,
            outcome=halt.outcome,
            detail=without_folders(halt.detail),
            fork_with=halt.fork_with,
            totals=totals,
            limits=self.limits,
        )

    def _check_screenshots(self) -> None:
        """Those of the window are about to be sent again."""
        if not self.state.frame:
            return
        for message in self.state.request("player").messages:
            for part in message.parts if isinstance(message, UserMessage) else ():
                if isinstance(part, Screenshot) and not self._shows(part):
                    path = self.run.stored_path("frames", part.frame)
                    raise InputError(f"{path} is missing, or no longer shows what was recorded.")

    @staticmethod
    def _shows(screenshot: Screenshot) -> bool:
        try:
            return frame_of_png(screenshot.png) == screenshot.frame
        except InputError:
            return False

    def _judge(self, turn: int, reached: set[str]) -> list[ev.Milestone]:
        assert self.referee
        return self.referee.judge(self.referee.look(self._stage.game), turn, reached)
