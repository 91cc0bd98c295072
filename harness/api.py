"""Playing and reading runs from Python. docs/python.md has examples."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from harness.analysis.notes.audit import audit
from harness.errors import InputError
from harness.models.functions import FunctionModel, Player, refuse_another, settings_of
from harness.models.interface import Reply, Request, Screenshot, ToolCall
from harness.record.locate import find_run, find_runs
from harness.record.run import Run
from harness.record.turns import Turn
from harness.session import launch
from harness.session.interrupts import Interrupts
from harness.session.options import PLAY, RESUME, choose_setup, options_from
from harness.session.session import Session

if TYPE_CHECKING:
    from harness.analysis.compare.comparison import Comparison

__all__ = [
    "Reply",
    "Request",
    "Run",
    "Screenshot",
    "Turn",
    "act",
    "audit",
    "compare",
    "open_run",
    "play",
    "resume",
]


def open_run(name: str | Path) -> Run:
    """A folder, a name under logs/, or `latest`."""
    return find_run(name)


def play(player: str | Player, *, name: str | None = None, **options: Any) -> Run:
    """Play a new run with a model, by name, or with your own function, which `name` labels.

    `options` are the command line's, with underscores: `rom`, `rule`, `turns`, `seed`, `out` and so on.
    """
    chosen = options_from(options, tuple(each for each in PLAY if each != "model"), "play")
    if not isinstance(player, str):
        setup = choose_setup(chosen, function=settings_of(player, name))
        return _played(launch.start(chosen, FunctionModel(player), setup))
    if name is not None:
        raise InputError("name labels a function. A model is recorded under its own name.")
    return _played(launch.start(replace(chosen, model=player)))


def resume(
    run: Run | str | Path, player: Player | None = None, *, name: str | None = None, **options: Any
) -> Run:
    """Continue a run. One that your own function played needs that function again."""
    found = Run(run.path) if isinstance(run, Run) else find_run(run)
    chosen = options_from(options, RESUME, "resume")
    if player is not None:
        refuse_another(found.header.setup.model, player, name)
    if launch.standing_ending(found, chosen):
        return found
    return _played(launch.resume(found, chosen, FunctionModel(player) if player else None))


def _played(opening: AbstractContextManager[Session]) -> Run:
    with opening as session, Interrupts() as interrupted:
        ending = session.play(session.begin(interrupted=interrupted))
    interrupted.pass_on()
    if ending.outcome == "interrupted":
        raise KeyboardInterrupt
    return Run(session.run.path)


def compare(*runs: Run | str | Path) -> "Comparison":
    """Runs, sweeps or both. It loads SciPy, which the rest does without."""
    from harness.analysis.compare import comparison

    return comparison.compare(find_runs([str(run.path if isinstance(run, Run) else run) for run in runs]))


def act(*buttons: str, notes: str | None = None, text: str = "") -> Reply:
    """A reply that presses `buttons`, and may replace the notes, under the shipped rules' tool names."""
    calls = [ToolCall("press", "press_button", msgspec.json.encode({"buttons": buttons}).decode())]
    if notes is not None:
        calls.insert(0, ToolCall("notes", "update_notes", msgspec.json.encode({"notes": notes}).decode()))
    return Reply(text=text, calls=tuple(calls))
