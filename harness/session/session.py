"""One process's stretch of a run: its models, game, referee and gate, opened together and closed together."""

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Self

from harness import __version__
from harness.agent import Agent
from harness.common.paths import without_folders
from harness.emulator.cores import Core
from harness.emulator.interface import EmulatorError
from harness.emulator.live_game import LiveGame
from harness.emulator.rom import Rom
from harness.emulator.screenshots import frame_of_png
from harness.errors import InputError
from harness.models.connect import connect
from harness.models.functions import FunctionModel
from harness.models.interface import ModelError, Screenshot, UserMessage
from harness.record import events as ev
from harness.record.attempts import Halt
from harness.record.budget import Budget
from harness.record.header import Header
from harness.record.run import Run
from harness.record.writer import Writer
from harness.referee.judge import Referee
from harness.referee.scorekeeper import Scorekeeper
from harness.sculptor.policy import policy_of
from harness.session.addresses import Addresses
from harness.session.options import Options
from harness.session.own_notebook import notebook_for
from harness.state import State, load

if TYPE_CHECKING:
    from harness.analysis.gate import Gate

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Session:
    """Opening one checks the keys and starts the game, before any folder exists. `attach` adds the run."""

    state: State
    limits: ev.Limits
    ending: ev.Ended | None = None
    # Set where this session has just made the run as a fork.
    forked: ev.Forked | None = None
    turns_forgotten = 0

    def __init__(self, header: Header, rom: Rom, core: Core, save: bytes | None, options: Options) -> None:
        self.header, self.core = header, core
        self._addresses = addresses = Addresses(header, options)
        self.options, self._notebook = options, notebook_for(header.setup.rule, options.notebook)
        self._gate: Gate | None = None
        self.referee = Referee.of(header)
        with ExitStack() as stack:
            self._game = LiveGame(rom, core, save)
            stack.callback(self._game.close)
            reach = partial(connect, seed=header.player_seed, tier=options.tier)
            own, model = options.own_player, header.setup.model
            self._player = FunctionModel(own.function) if own else reach(model, base_url=addresses.player)
            stack.callback(self._player.close)
            self._sculptor = None
            if sculptor := header.setup.sculptor:
                self._sculptor = reach(sculptor.model, base_url=addresses.sculptor)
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

    def attach(self, run: Run, inherited: State | None = None) -> None:
        """A fork gives the state of the part that it inherits, which need not be folded again."""
        self._writer = self._game.store = self._resources.enter_context(Writer(run))
        sculptor = self.header.setup.sculptor
        if sculptor and (policy := policy_of(sculptor)).consult == "on_signal":
            from harness.analysis.gate import Gate

            self._gate = Gate(run.png, policy)
        # A sculptor needs more of the past than the parent's state may have kept.
        self.state = inherited if inherited and not sculptor else State(run)
        self.state.run = run
        for event in self.state.walk():
            if self._gate:
                self._gate.notice(event)
        self.limits = self.state.limits
        self.scorekeeper = Scorekeeper(self.referee, run) if self.referee else None

    def begin(
        self,
        listeners: Sequence[Callable[[ev.Event], None]] = (),
        interrupted: Callable[[], bool] = lambda: False,
        budget: Budget | None = None,
    ) -> Agent:
        """Whoever drives the agent does so within `recording_the_end`. A sweep's runs share a `budget`."""
        self._addresses.remember()
        self._game.reach(self.state.position)  # A run that cannot go on is left as it is.
        self._check_screenshots()
        self._writer.drop_after(self.state.log_length)
        keeper = self.scorekeeper
        agent = Agent(
            state=self.state,
            writer=self._writer,
            game=self._game,
            sculptor=self._sculptor,
            notebook=self._notebook,
            referee=(lambda: keeper.watch(self._game.game)) if keeper else None,
            gate=self._gate.trigger if self._gate else None,
            budget=budget or Budget.around(self.run.path, self.options.sweep_max_cost),
            listeners=[*listeners, self._gate.notice] if self._gate else listeners,
            interrupted=interrupted,
        )
        with self.recording_the_end():
            if killed_during := self.state.account.under_way:
                agent.record(killed_during.lost())
            agent.record(self.opened(self.state.turn, self.limits))
        return agent

    def play(self, agent: Agent) -> ev.Ended:
        """Let the run's own player play, until a limit, a failure or an interruption."""
        if not self.ending:
            with self.recording_the_end():
                self.end(agent.play(self._player))
        assert self.ending
        return self.ending

    @contextmanager
    def recording_the_end(self) -> Iterator[None]:
        """Whatever stops play within it becomes the run's `ending`. Only a surprise is raised again."""
        try:
            yield
        except Halt as halt:
            self.end(halt)
        except ModelError as error:
            self.end(Halt(error.failure, str(error), error.fork_with))
        except EmulatorError as error:
            self.end(Halt("emulator_failed", str(error)))
        except KeyboardInterrupt:
            self.end(Halt("interrupted"), abruptly=True)
        except BaseException as error:
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                self.end(Halt("disk_full"), abruptly=True)
                return
            # The words of a stranger's exception could hold anything, such as a key.
            self.end(Halt("failed", f"It was stopped by {type(error).__name__}."), abruptly=True)
            raise

    def end(self, halt: Halt, *, abruptly: bool = False) -> None:
        """An abrupt end can fall between writing an event and counting it, so the log is read again."""
        state = load(Run(self.run.path)) if abruptly else self.state
        unanswered: list[ev.Event] = (
            [state.account.under_way.lost()] if abruptly and state.account.under_way else []
        )
        for lost in unanswered:
            state.apply(lost)
        self.ending = ev.Ended(
            turn=state.turn,
            outcome=halt.outcome,
            detail=without_folders(halt.detail),
            fork_with=halt.fork_with,
            totals=state.totals,
            slips=state.slips,
            limits=self.limits,
        )
        with suppress(OSError):  # A run without its last line resumes just the same.
            if abruptly:
                self._writer.drop_after(state.log_length)
            for event in (*unanswered, self.ending):
                self._writer.append(event)

    def _check_screenshots(self) -> None:
        """Those of the window are about to be sent again, unless the player keeps its own context."""
        if not self.state.frame or self.header.setup.model.external:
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
