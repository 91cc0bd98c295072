"""Playing, stepping, resuming, forking and sweeping."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Unpack

from msgspec.structs import replace

from harness.api.players import end_run, entrant_of
from harness.api.runs import Run, open_run, spelled
from harness.errors import InputError
from harness.models import functions
from harness.models.functions import FunctionModel, Player
from harness.record.header import Setup
from harness.record.locate import find_moment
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
from harness.sweeps.display import play_sweep
from harness.sweeps.plan import make_plan
from harness.sweeps.study import Entrant, as_in_folder, study_from


class Game(Stepper):
    """A run that you drive with `request` and `answer`."""

    @property
    def run(self) -> Run:
        return Run(self.session.run.path)


@spelled_out
def play(player: str | Player, *, name: str | None = None, **options: Unpack[PlayOptions]) -> Run:
    """Play a new run with a model, by name, or with your own function, which `name` labels."""
    entrant = entrant_of(player, name)
    chosen = replace(options_from(options, names_in(PlayOptions), "play"), model=entrant.name)
    return _played(launch.start(chosen, _model_of(entrant), choose_setup(chosen, function=entrant.settings)))


@spelled_out
def start(run: Run | File | None = None, *, name: str | None = None, **options: Unpack[PlayOptions]) -> Game:
    """Begin a run that you answer step by step, as the player `name`. Or take up such a `run` again."""
    nobody = FunctionModel(lambda _: end_run())
    if run is None:
        chosen = options_from(options, names_in(PlayOptions), "start")
        setup = choose_setup(chosen, function=functions.named("me" if name is None else name))
        return Game(launch.start(chosen, nobody, setup))
    found, chosen = open_run(run), options_from(options, names_in(ResumeOptions), "start, with a run,")
    functions.refuse_another(found.header.setup.model, name)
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
        functions.refuse_another(found.header.setup.model, entrant_of(player, name).name)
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
    entrant = None if player is None else entrant_of(player, name)
    chosen = replace(
        options_from(options, names_in(ForkOptions), "fork"), model=entrant.name if entrant else None
    )

    def choose(options: Options, before: Setup | None) -> Setup:
        return choose_setup(options, before, function=entrant.settings if entrant else None)

    return _played(launch.fork(*find_moment(spelled(moment)), chosen, _model_of(entrant), choose))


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
    if options.get("out"):
        entrants = as_in_folder(entrants, Path(options["out"] or ""))
    moments = start_from if isinstance(start_from, list | tuple) else [start_from] if start_from else []
    given = {**options, "from": list(map(spelled, moments)) or None}
    study = study_from(entrants, given, Path(files[0]) if files else None)
    plan = make_plan(study)
    with Interrupts() as interrupted:
        runner = play_sweep(plan, study.options.max_cost, study.jobs, interrupted)
    interrupted.pass_on()
    for standing in runner.standings:
        if standing.error:
            raise standing.error
    return [Run(folder) for folder in plan.run_folders]


def _entrants(players: Iterable[Any], name: str | None) -> Iterator[Entrant]:
    for given in players:
        if isinstance(given, Mapping):
            yield from (entrant_of(player, label) for label, player in given.items())
        elif isinstance(given, list | tuple):
            yield from _entrants(given, name)
        else:
            yield entrant_of(given, name)


def _model_of(entrant: Entrant | None) -> FunctionModel | None:
    return FunctionModel(entrant.function) if entrant and entrant.function else None


def _played(opening: AbstractContextManager[Session]) -> Run:
    with opening as session, Interrupts() as interrupted:
        ending = play_with_progress(session, interrupted)
    interrupted.pass_on()
    if ending.outcome == "interrupted":
        raise KeyboardInterrupt
    return Run(session.run.path)
