"""Playing, stepping, forking, sweeping and reading runs from Python. docs/python.md has examples."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

import msgspec
from msgspec.structs import replace

from harness.analysis.notes.audit import audit
from harness.errors import InputError
from harness.memory.notebooks.custom import Notebook, Refuse
from harness.models import functions
from harness.models.functions import FunctionModel, Player
from harness.models.hosted import HostedPlayer
from harness.models.interface import Reply, Request, Screenshot, Tier, Tool, ToolCall, ToolResult, UserMessage
from harness.record import run as record
from harness.record.events import Call, Role
from harness.record.header import Setup
from harness.record.locate import find_moment, find_run, find_run_or_moment, find_runs
from harness.record.turns import Turn
from harness.replays.probes import probe as probing
from harness.replays.probes.store import Report
from harness.replays.verdict import Verdict, replay_run
from harness.session import launch
from harness.session.display import play_with_progress
from harness.session.interrupts import Interrupts
from harness.session.keywords import (
    File,
    ForkOptions,
    PlayOptions,
    ResumeOptions,
    SweepOptions,
    names_in,
    spelled_out,
)
from harness.session.options import Options, choose_setup, options_from
from harness.session.session import Session
from harness.session.stepping import Stepper
from harness.state import State
from harness.sweeps.display import play_sweep
from harness.sweeps.plan import make_plan
from harness.sweeps.study import Entrant, study_from

if TYPE_CHECKING:
    from pandas import DataFrame

    from harness.analysis.compare.comparison import Comparison

__all__ = [
    "Game",
    "Notebook",
    "Refuse",
    "Reply",
    "Request",
    "Run",
    "Screenshot",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Turn",
    "UserMessage",
    "act",
    "audit",
    "call",
    "compare",
    "end_run",
    "fork",
    "model",
    "open_run",
    "play",
    "probe",
    "replay",
    "resume",
    "start",
    "sweep",
    "table",
]


class Run(record.Run):
    """A run folder, open for reading."""

    _state: State | None = None

    def request_at(self, turn: int, role: Role = "player") -> Request:
        """The first request of a turn, or with `role` that of the handoff or the sculptor after it."""
        # A loop over the turns goes on from the last one, and so reads the log only once.
        if self._state is None or self._state.turn >= turn:
            self._state = State(self)
        for event in self._state.walk(turn):
            if isinstance(event, Call) and (event.turn, event.role) == (turn, role):
                return self._state.request(role)
        raise InputError(f"{self.name} has no {role} request at turn {turn}.")

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.totals.turns} turns, {self.status}>"


class Game(Stepper):
    """A run that you drive with `request` and `answer`."""

    @property
    def run(self) -> Run:
        return Run(self.session.run.path)


def open_run(name: Run | File) -> Run:
    """A folder, a name under logs/, or `latest`."""
    return Run(name.path if isinstance(name, record.Run) else find_run(os.fspath(name)).path)


@spelled_out
def play(player: str | Player, *, name: str | None = None, **options: Unpack[PlayOptions]) -> Run:
    """Play a new run with a model, by name, or with your own function, which `name` labels."""
    entrant = _entrant(player, name)
    chosen = replace(options_from(options, names_in(PlayOptions), "play"), model=entrant.name)
    return _played(launch.start(chosen, entrant.function, choose_setup(chosen, function=entrant.settings)))


@spelled_out
def start(run: Run | File | None = None, *, name: str | None = None, **options: Unpack[PlayOptions]) -> Game:
    """Begin a run that you answer step by step, as the player `name`. Or take up such a `run` again."""
    nobody = FunctionModel(lambda _: end_run())
    if run is None:
        chosen = options_from(options, names_in(PlayOptions), "start")
        setup = choose_setup(chosen, function=functions.named("me" if name is None else name))
        return Game(launch.start(chosen, nobody, setup))
    found, chosen = open_run(run), options_from(options, names_in(ResumeOptions), "start, with a run,")
    functions.refuse_stepping(found.header.setup.model, name)
    return Game(launch.resume(found, chosen, nobody), launch.standing_ending(found, chosen))


@spelled_out
def resume(
    run: Run | File,
    player: Player | None = None,
    *,
    name: str | None = None,
    **options: Unpack[ResumeOptions],
) -> Run:
    """Continue a run. One that your own function played needs that function again."""
    found, chosen = open_run(run), options_from(options, names_in(ResumeOptions), "resume")
    if player is not None:
        functions.refuse_another(found.header.setup.model, player, name)
    if launch.standing_ending(found, chosen):
        return found
    return _played(launch.resume(found, chosen, FunctionModel(player) if player else None))


@spelled_out
def fork(
    moment: Run | File,
    player: str | Player | None = None,
    *,
    name: str | None = None,
    **options: Unpack[ForkOptions],
) -> Run:
    """Play a new run from "RUN@TURN", or from a run's last turn. What is not given stays as it was."""
    entrant = None if player is None else _entrant(player, name)
    chosen = replace(
        options_from(options, names_in(ForkOptions), "fork"), model=entrant.name if entrant else None
    )

    def choose(options: Options, before: Setup | None) -> Setup:
        goes_on = before and callable(player) and functions.is_same_player(before.model, player, name)
        settings = before.model if before and goes_on else entrant.settings if entrant else None
        return choose_setup(options, before, function=settings)

    return _played(
        launch.fork(*find_moment(_spelled(moment)), chosen, entrant.function if entrant else None, choose)
    )


@spelled_out
def sweep(
    *players: File | Player | Sequence[str | Player] | Mapping[str, Player],
    name: str | None = None,
    start_from: Run | File | Sequence[Run | File] | None = None,
    **options: Unpack[SweepOptions],
) -> list[Run]:
    """Play a study, and finish what an earlier call left. It takes players, a study's file, or both.

    A dict gives functions their names. Functions play one run at a time, unless `jobs` says that they may
    be called from several threads.
    """
    files = [each for each in players if isinstance(each, str | os.PathLike) and Path(each).suffix == ".toml"]
    entrants = list(_entrants((each for each in players if each not in files), name))
    if len(files) > 1 or (name is not None and len(entrants) > 1):
        raise InputError(
            "A sweep takes one file. `name` labels one player, and a dict such as {'a': f} several."
        )
    moments = start_from if isinstance(start_from, list | tuple) else [start_from] if start_from else []
    given = {**options, "from": list(map(_spelled, moments)) or None}
    study = study_from(entrants, given, Path(files[0]) if files else None)
    plan = make_plan(study)
    with Interrupts() as interrupted:
        runner = play_sweep(plan, study.options.max_cost, study.jobs, interrupted)
    interrupted.pass_on()
    for standing in runner.standings:
        if standing.error:
            raise standing.error
    return [Run(folder) for folder in plan.run_folders]


def replay(
    run: Run | File, *, rom: File | None = None, core: File | None = None, milestones: File | None = None
) -> Verdict:
    """Check every screenshot and request of a run. The result is true if all are as recorded."""
    given = {"rom": rom, "core": core, "milestones": milestones}
    return replay_run(open_run(run), options_from(given, tuple(given), "replay"))


Runs = Run | File | Iterable[Run | File]


def compare(
    *runs: Runs,
    baseline: str | None = None,
    measure: str | None = None,
    milestones: File | None = None,
    plots: File | None = None,
) -> "Comparison":
    """Runs, lists of runs and sweeps' folders. It loads SciPy, which the rest does without."""
    from harness.analysis.compare.comparison import compare_measured
    from harness.replays.comparing import measure_runs

    found = _find_runs(runs)
    if plots:
        from harness.analysis.plots.drawing import refuse_folder, write_plots

        refuse_folder(Path(plots), found)
    comparison = compare_measured(
        measure_runs(found, Path(milestones) if milestones else None), baseline, measure
    )
    if plots:
        write_plots(comparison, Path(plots))
    return comparison


def table(*runs: Runs, per: Literal["turn", "run"] = "turn") -> "DataFrame":
    """The rows of `harness export`, as a pandas DataFrame."""
    from harness.export.tables import data_frame

    return data_frame(_find_runs(runs), per)


def probe(
    moment: Run | File,
    reader: str | Player | None = None,
    *,
    name: str | None = None,
    ask: str | None = None,
    questions: File | None = None,
    base_url: str | None = None,
    effort: str | None = None,
    max_output_tokens: int | None = None,
    prices: str | None = None,
    tier: Tier | None = None,
    max_cost: float | None = None,
) -> Report:
    """Ask a model, or your function, what a run's memory says. `moment` is a run, or "RUN@TURN"."""
    given = {
        "base_url": base_url,
        "effort": effort,
        "max_output_tokens": max_output_tokens,
        "prices": prices,
        "tier": tier,
        "max_cost": max_cost,
    }
    entrant = None if reader is None else _entrant(reader, name)
    chosen = replace(options_from(given, probing.OPTIONS, "probe"), model=entrant.name if entrant else None)
    function = (
        (entrant.function, entrant.settings) if entrant and entrant.function and entrant.settings else None
    )
    with Interrupts() as interrupted:
        report = probing.probe(
            *find_run_or_moment(_spelled(moment)),
            chosen,
            ask=ask,
            file=Path(questions) if questions else None,
            function=function,
            interrupted=interrupted,
        )
    interrupted.pass_on()
    return report


def model(
    name: str,
    *,
    base_url: str | None = None,
    effort: str | None = None,
    max_output_tokens: int | None = None,
    prices: str | None = None,
) -> Player:
    """A model as a function from a request to a reply, for your own player to wrap."""
    given = {"base_url": base_url, "effort": effort, "max_output_tokens": max_output_tokens, "prices": prices}
    chosen = options_from(given, tuple(given), "model")
    return HostedPlayer(choose_setup(replace(chosen, model=name)).model, base_url)


def act(*buttons: str, notes: str | None = None, text: str = "") -> Reply:
    """A reply that presses `buttons`, and may replace the notes, under the shipped rules' tool names."""
    written = () if notes is None else (ToolCall("notes", "update_notes", _json({"notes": notes})),)
    return Reply(text=text, calls=(*written, ToolCall("press", "press_button", _json({"buttons": buttons}))))


def call(tool: str, /, **arguments: Any) -> ToolCall:
    """A call of any tool that the rule offers, for the `calls` of a `Reply`."""
    return ToolCall("", tool, _json(arguments))


def end_run(reason: str = "") -> Reply:
    """A reply that ends the run, with the outcome `quit`."""
    return Reply(text=reason, stop="quit")


def _json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=lambda odd: odd.item()).decode()


def _find_runs(runs: Iterable[Runs]) -> list[record.Run]:
    each = (
        one
        for given in runs
        for one in ([given] if isinstance(given, record.Run | str | os.PathLike) else given)
    )
    return find_runs(list(map(_spelled, each)))


def _spelled(run: record.Run | File) -> str:
    return os.fspath(run.path if isinstance(run, record.Run) else run)


def _entrant(player: str | Player, name: str | None) -> Entrant:
    if not isinstance(player, str):
        settings = functions.settings_of(player, name)
        return Entrant(settings.name, FunctionModel(player), settings)
    if name is not None:
        raise InputError("name labels a function. A model is recorded under its own name.")
    return Entrant(player)


def _entrants(players: Iterable[Any], name: str | None) -> Iterator[Entrant]:
    for given in players:
        if isinstance(given, Mapping):
            yield from (_entrant(player, label) for label, player in given.items())
        elif isinstance(given, list | tuple):
            yield from _entrants(given, name)
        else:
            yield _entrant(given, name)


def _played(opening: AbstractContextManager[Session]) -> Run:
    with opening as session, Interrupts() as interrupted:
        ending = play_with_progress(session, interrupted)
    interrupted.pass_on()
    if ending.outcome == "interrupted":
        raise KeyboardInterrupt
    return Run(session.run.path)
