"""One process's stretch of a run: its models, game, referee and gate, opened together and closed together."""

import errno
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Self

from harness import __version__, user_index
from harness.agent import Agent, Stop
from harness.analysis.referee.judge import Referee
from harness.emulator.cores import Core
from harness.emulator.rom import Rom
from harness.emulator.screenshots import frame_of_png
from harness.errors import InputError
from harness.models.connect import connect
from harness.models.interface import Model, ModelSettings, Screenshot, UserMessage
from harness.options import Options
from harness.record import events as ev
from harness.record.header import Header
from harness.record.run import Run
from harness.record.writer import Writer
from harness.sculptor.policy import policy_of
from harness.stage import Stage
from harness.state import State, load

if TYPE_CHECKING:
    from harness.analysis.gate import Gate

_GLANCE_SECONDS = 0.1
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Stopped(Exception):
    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class Session:
    """Opening one checks the keys and starts the game, before any folder exists. `attach` adds the run."""

    state: State
    limits: ev.Limits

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
        self._addresses: dict[str, str] = {}
        self._gate: Gate | None = None
        self.referee = Referee.of(header)
        with ExitStack() as stack:
            self._stage = Stage(rom, core, save)
            stack.callback(self._stage.close)
            self._player = player or self._connect(header.setup.model, options.base_url, "--base-url")
            stack.callback(self._player.close)
            self._sculptor = None
            if sculptor := header.setup.sculptor:
                self._sculptor = self._connect(
                    sculptor.model, options.sculptor_base_url, "--sculptor-base-url"
                )
                stack.callback(self._sculptor.close)
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def run(self) -> Run:
        return self.state.run

    def _connect(self, model: ModelSettings, base_url: str | None, option: str) -> Model:
        """An address comes from this user, now or earlier on this machine, and never from the run."""
        key = f"{option} {model.provider} {model.model}"
        if base_url is None and model.own_address:
            run_ids = [self.header.id, *(ancestor.id for ancestor in self.header.lineage[-1:])]
            known = (user_index.recall("address", f"{run_id} {key}") for run_id in run_ids)
            base_url = next(filter(None, known), None)
            if base_url is None:
                raise InputError(
                    f"{model.name} was reached at an address that a run does not store. Give {option}."
                )
        if base_url is not None:
            self._addresses[f"{self.header.id} {key}"] = base_url
        return connect(model, base_url=base_url, seed=self.header.player_seed, on_retry=self._retrying)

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
        should_stop: Callable[[], Stop | None] = lambda: None,
    ) -> ev.Ended:
        """Play until a limit, a failure or `should_stop`, which is asked before each request."""
        for key, address in self._addresses.items():
            user_index.remember("address", key, address)
        self._stage.reach(self.state.trail)  # A run that cannot go on is left as it is.
        self._check_screenshots()
        self._writer.drop_after(self._log_length)
        self._agent = agent = Agent(
            state=self.state,
            writer=self._writer,
            stage=self._stage,
            player=self._player,
            sculptor=self._sculptor,
            referee=self._judge if self.referee else None,
            gate=self._gate.trigger if self._gate else None,
            listeners=[*listeners, self._gate.notice] if self._gate else listeners,
            should_stop=should_stop,
        )
        totals = self.state.totals
        try:
            agent.record(self.opened(self.state.turn, self.limits))
            outcome, detail = agent.play()
        except _Stopped as stopped:
            outcome, detail = stopped.stop
        except KeyboardInterrupt:
            # This, like a full disk, can fall between writing an event and counting it.
            outcome, detail, totals = "interrupted", "", Run(self.run.path).totals
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            outcome, detail, totals = "disk_full", "", Run(self.run.path).totals
        ending = ev.Ended(
            turn=totals.turns, outcome=outcome, detail=detail, totals=totals, limits=self.limits
        )
        with suppress(OSError):  # A run without its last line resumes just the same.
            self._writer.append(ending)
        return ending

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

    def _retrying(self, reason: str, wait: float) -> None:
        turn = self.state.turn + (self.state.due == "player")
        self._agent.record(ev.Retry(turn=turn, reason=reason, wait=round(wait, 3)))
        deadline = time.monotonic() + wait
        while not (stop := self._agent.should_stop()):
            if (left := deadline - time.monotonic()) <= 0:
                return
            time.sleep(min(left, _GLANCE_SECONDS))
        raise _Stopped(stop)
