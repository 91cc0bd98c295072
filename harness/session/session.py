"""One process's stretch of a run: its models, game, referee and gate, opened together and closed together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from harness import __version__
from harness.agent import Agent, Listener
from harness.common.paths import without_folders
from harness.emulator.interface import EmulatorError
from harness.emulator.live_game import LiveGame
from harness.emulator.screenshots import frame_of_png
from harness.errors import InputError, is_disk_full
from harness.memory.runner import NotebookRunner
from harness.models.connect import connect
from harness.models.functions import FunctionModel
from harness.models.interface import Model, ModelError, ModelSettings, screenshots_in
from harness.models.side_calls import SideCalls
from harness.record import events as ev
from harness.record.attempts import Halt
from harness.record.budget import Budget
from harness.record.header import Header
from harness.record.run import Run
from harness.record.writer import Writer
from harness.referee.judge import Referee
from harness.referee.scorekeeper import Scorekeeper
from harness.sculptor.policy import policy_of
from harness.session.addresses import remember_addresses, with_addresses
from harness.session.options import Options
from harness.session.own_notebook import notebook_for
from harness.session.starts import GameFiles
from harness.state import State, load


class Session:
    """Opening one checks the keys and starts the game, before any folder exists. `attach` adds the run.

    It lasts until its `resources` are closed.
    """

    agent: Agent
    state: State
    limits: ev.Limits
    ending: ev.Ended | None = None
    scorekeeper: Scorekeeper | None = None
    # Set where this session has just made the run as a fork.
    forked: ev.Forked | None = None
    turns_forgotten = 0
    _player: Model | None = None
    _sculptor: Model | None = None

    def __init__(self, header: Header, game: GameFiles, options: Options, resources: ExitStack) -> None:
        setup = header.setup
        parent = header.lineage[-1] if header.lineage else None
        run_ids = [header.id, parent.id] if parent else [header.id]
        options = with_addresses(options, setup, run_ids, parent.setup if parent else None)
        self.header = header
        self.core = game.core
        self.options = options
        self._notebook = notebook_for(setup.rule, options.notebook)
        self.referee = Referee.of(header)
        self._resources = resources
        self._game = resources.enter_context(closing(LiveGame(*game)))
        self._side_calls = resources.enter_context(closing(SideCalls()))
        if options.own_player:
            self._player = FunctionModel(options.own_player.function, self._side_calls)
        elif not setup.model.external:
            self._player = self._connect(setup.model, options.base_url)
        if setup.sculptor:
            self._sculptor = self._connect(setup.sculptor.model, options.sculptor_base_url)

    def _connect(self, settings: ModelSettings, address: str | None) -> Model:
        model = connect(settings, base_url=address, seed=self.header.player_seed, tier=self.options.tier)
        return self._resources.enter_context(closing(model))

    @property
    def run(self) -> Run:
        return self.state.run

    def opened(self, turn: int, limits: ev.Limits) -> ev.Opened:
        return ev.Opened(turn=turn, limits=limits, harness=__version__, core=self.core.info)

    def attach(self, run: Run, inherited: State | None = None) -> None:
        """A fork gives the state of the part that it inherits, which need not be folded again."""
        writer = self._game.store = self._resources.enter_context(Writer(run))
        sculptor = self.header.setup.sculptor
        # A sculptor needs more of the past than the parent's state may have kept.
        state = self.state = inherited if inherited and not sculptor else State(run)
        state.run = run
        agent = self.agent = Agent(state, writer, self._game, self._side_calls, self._sculptor)
        if sculptor and (policy := policy_of(sculptor)).consult == "on_signal":
            from harness.analysis.gate import Gate

            gate = Gate(run.png, policy)
            agent.gate = gate.trigger
            agent.listeners.append(gate.notice)
        for event in state.walk():
            for listener in agent.listeners:
                listener(event)
        self.limits = state.limits
        if self._notebook:
            agent.notebook = NotebookRunner(self._notebook, state.rule.memory_bytes, writer, self._side_calls)
        if self.referee:
            keeper = self.scorekeeper = Scorekeeper(self.referee, run)
            agent.referee = lambda: keeper.watch(self._game.game)

    def begin(self, listeners: Sequence[Listener] = (), budget: Budget | None = None) -> None:
        """Whoever drives the agent does so within `recording_the_end`. A sweep's runs share a `budget`."""
        agent = self.agent
        remember_addresses(self.options, self.header.setup, self.header.id)
        self._game.reach(self.state.position)  # A run that cannot go on is left as it is.
        self._check_screenshots()
        agent.writer.drop_after(self.state.log_length)
        agent.listeners[:0] = listeners
        agent.budget = budget or Budget.around(self.run.path, self.options.sweep_max_cost)
        if agent.budget:
            self._resources.enter_context(agent.budget.playing(self.run, self.state.account))
        with self.recording_the_end():
            if killed_during := self.state.account.under_way:
                agent.record(killed_during.lost())
            agent.record(self.opened(self.state.turn, self.limits))

    def play(self, interrupted: Callable[[], bool] = lambda: False) -> ev.Ended:
        """Play until a limit, a failure or an interruption. An agent's or person's run is left waiting."""
        self.agent.interrupted = interrupted
        if not self.ending:
            with self.recording_the_end():
                due = self.agent.play(self._player) if self._player else self.agent.advance()
                self.end(due if isinstance(due, Halt) else Halt("waiting"))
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
            if is_disk_full(error):
                self.end(Halt("disk_full"), abruptly=True)
                return
            # The words of a stranger's exception could hold anything, such as a key.
            self.end(Halt("failed", f"It was stopped by {type(error).__name__}."), abruptly=True)
            raise

    def end(self, halt: Halt, *, abruptly: bool = False) -> None:
        """An abrupt end can fall between writing an event and counting it, so the log is read again."""
        state = load(Run(self.run.path)) if abruptly else self.state
        unanswered: list[ev.Event] = []
        if abruptly and state.account.under_way:
            unanswered.append(state.account.under_way.lost())
            state.apply(unanswered[0])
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
                self.agent.writer.drop_after(state.log_length)
            for event in (*unanswered, self.ending):
                self.agent.writer.append(event)

    def _check_screenshots(self) -> None:
        """Those of the window are about to be sent again, unless the player keeps its own context."""
        if not self.state.frame or self.header.setup.model.external:
            return
        for screenshot in screenshots_in(self.state.request("player").messages):
            with suppress(InputError):
                if frame_of_png(screenshot.png) == screenshot.frame:
                    continue
            path = self.run.stored_path("frames", screenshot.frame)
            raise InputError(f"{path} is missing, or no longer shows what was recorded.")
