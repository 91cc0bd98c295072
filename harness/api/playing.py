"""Playing, stepping, resuming, forking and sweeping."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from harness.analysis.rewards import Rewards
from harness.api.players import options_with
from harness.api.runs import Run, open_run
from harness.common.progress import SECONDS_BETWEEN_LINES
from harness.common.terminal import say
from harness.errors import InputError
from harness.models.functions import OwnPlayer, Player, named, own_player, refuse_another
from harness.models.interface import Reply
from harness.record.events import Ended, Event
from harness.record.locate import find_moment
from harness.session import endings, launch
from harness.session.display import play_with_progress
from harness.session.interrupts import Interrupts
from harness.session.keywords import with_keywords
from harness.session.options import File
from harness.session.session import Session
from harness.session.stepping import Stepper
from harness.sweeps.display import play_sweep
from harness.sweeps.plan import Job
from harness.sweeps.study import Study, study_from

if TYPE_CHECKING:
    from harness.suite.result import Result


class GameStep(Struct, frozen=True):
    """What an answer earned, how many turns have been played, and whether the run has ended."""

    reward: float
    turn: int
    done: bool


class Game(Stepper):
    """A run that you drive with `request` and `answer`. Until it ends, it always has a question open."""

    def __init__(self, opening: AbstractContextManager[Session], ending: Ended | None = None) -> None:
        self._rewards: Rewards | None = None
        super().__init__(opening, self._notice, ending)
        self.request()
        if referee := self.session.referee:
            self._rewards = Rewards(self.session.run, referee)

    def answer(self, reply: Reply) -> GameStep:  # type: ignore[override]
        """Play the turn. A reply that plays none, such as a handoff, earns 0."""
        super().answer(reply)
        self.request()
        reward = self._rewards.take() if self._rewards else 0.0
        return GameStep(reward, self.session.state.turn, self.session.ending is not None)

    def _notice(self, event: Event) -> None:
        if self._rewards:
            self._rewards.notice(event)

    @property
    def run(self) -> Run:
        return Run(self.session.run.path)


@with_keywords("play")
def play(player: str | Player, *, name: str | None = None, **options: Any) -> Run:
    """Play a new run with a model, by name, or with your own function, which `name` labels."""
    return _played(launch.start(options_with(player, name, options, "play")))


@with_keywords("play")
def start(run: Run | File | None = None, *, name: str | None = None, **options: Any) -> Game:
    """Begin a run that you answer step by step, as the player `name`. Or take up such a `run` again."""
    chosen = options_with(None, None, options, "play" if run is None else "resume")
    chosen = replace(chosen, own_player=OwnPlayer(named("me" if name is None else name)))
    if run is None:
        return Game(launch.start(chosen))
    found = open_run(run)
    refuse_another(found.header.setup.model, name)
    return Game(launch.resume(found, chosen), launch.standing_ending(found, chosen))


@with_keywords("resume")
def resume(run: Run | File, player: Player | None = None, *, name: str | None = None, **options: Any) -> Run:
    """Continue a run. One that your own function played needs that function again."""
    found = open_run(run)
    chosen = options_with(player, name, options, "resume")
    if chosen.model:
        raise InputError("A run goes on with its own player. To change that, fork it.")
    if chosen.own_player:
        refuse_another(found.header.setup.model, chosen.own_player.settings.name)
    return found if launch.standing_ending(found, chosen) else _played(launch.resume(found, chosen))


@with_keywords("fork")
def fork(
    moment: Run | File, player: str | Player | None = None, *, name: str | None = None, **options: Any
) -> Run:
    """Play a new run from "RUN@TURN", or from a run's last turn. What is not given stays as it was."""
    chosen = options_with(player, name, options, "fork")
    return _played(launch.fork(*find_moment(os.fspath(moment)), chosen))


@with_keywords("sweep")
def sweep(
    *players: File | Player | Sequence[str | Player] | Mapping[str, Player],
    name: str | None = None,
    **options: Any,
) -> list[Run]:
    """Play a study, and finish what an earlier call left. It takes players, a study's file, or both.

    A dict gives functions their names. Functions play one run at a time, unless `jobs` says that they may
    be called from several threads.
    """
    study = _study_of(players, name, options)
    with Interrupts() as interrupted:
        plan = play_sweep(study, interrupted)
    _pass_on_failures(plan.jobs, interrupted)
    return [Run(folder) for folder in plan.run_folders]


@with_keywords("bench")
def bench(
    player: str | Player | None = None,
    *,
    name: str | None = None,
    fresh_seeds: bool = False,
    check: File | None = None,
    figure: File | None = None,
    **options: Any,
) -> "Result":
    """Play the benchmark, and finish what an earlier call left. Or `check` a published result.

    The result's `retention` is None while a run is unfinished. A result that fails its check raises.
    """
    from harness.suite.command import bench_or_check  # It loads SciPy.

    chosen = options_with(player, name, options, "bench")
    published, drawn = (None if each is None else Path(each) for each in (check, figure))
    interrupted = Interrupts()
    plan, result = bench_or_check(chosen, fresh_seeds, published, drawn, interrupted)
    _pass_on_failures(plan.jobs if plan else [], interrupted)
    return result


def _pass_on_failures(jobs: list[Job], interrupted: Interrupts) -> None:
    interrupted.pass_on()
    for job in jobs:
        if job.error:
            raise job.error


def _study_of(players: Sequence[Any], name: str | None, options: dict[str, Any]) -> Study:
    """`name` labels the function, or if there is none, the agent or the person."""
    files = [each for each in players if isinstance(each, str | os.PathLike) and Path(each).suffix == ".toml"]
    entrants = list(_entrants([each for each in players if each not in files], name))
    functions = sum(isinstance(each, OwnPlayer) for each in entrants)
    if len(files) > 1 or (name is not None and functions > 1):
        raise InputError(
            "A sweep takes one file. `name` labels one player, and a dict such as {'a': f} several."
        )
    named_options = options if functions else options | {"name": name}
    return study_from(named_options, Path(files[0]) if files else None, entrants)


def _entrants(given: Any, name: str | None) -> Iterator[str | OwnPlayer]:
    if isinstance(given, Mapping):
        yield from (own_player(function, label) for label, function in given.items())
    elif isinstance(given, list | tuple):
        for each in given:
            yield from _entrants(each, name)
    else:
        yield given if isinstance(given, str) else own_player(given, name)


def _played(opening: AbstractContextManager[Session]) -> Run:
    """A line for each turn would flood a notebook."""
    with opening as session, Interrupts() as interrupted:
        ending = play_with_progress(session, interrupted, SECONDS_BETWEEN_LINES)
    say("\n".join(endings.result(session.run, ending)))
    say(ending.detail)
    interrupted.pass_on()
    if ending.outcome == "interrupted":
        raise KeyboardInterrupt
    return Run(session.run.path)
