"""Playing and reading runs from Python. docs/python.md has examples."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from harness import launch
from harness.analysis.notes.audit import audit
from harness.models.interface import ModelSettings, Reply, Request, Screenshot, ToolCall
from harness.options import Options, choose_setup
from harness.record.locate import find_run, find_runs
from harness.record.run import Run
from harness.record.turns import Turn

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

Player = Callable[[Request], Reply]


class _PythonPlayer:
    def __init__(self, player: Player) -> None:
        self._player = player

    def ask(self, request: Request, body: bytes) -> Reply:
        # What is acted on must be what the log will give back, and a wrong type is caught here.
        return msgspec.json.decode(msgspec.json.encode(self._player(request)), type=Reply)

    def close(self) -> None:
        pass


def open_run(name: str | Path) -> Run:
    """A folder, a name under logs/, or `latest`."""
    return find_run(name)


def play(player: str | Player, **options: Any) -> Run:
    """Play a new run with a model, by name, or with your own function.

    `options` are the command line's, with underscores: `rom`, `rule`, `turns`, `seed`, `out` and so on.
    """
    if isinstance(player, str):
        opening = launch.start(_options(options, model=player))
    else:
        name = getattr(player, "__name__", type(player).__name__)
        chosen = _options(options, model="random")
        setup = replace(choose_setup(chosen), model=ModelSettings(name=name, provider="python", model=name))
        opening = launch.start(chosen, _PythonPlayer(player), setup)
    with opening as session:
        session.play()
    return Run(session.run.path)


def resume(run: Run | str | Path, player: Player | None = None, **options: Any) -> Run:
    """Continue a run. One that your own function played needs that function again."""
    path = run.path if isinstance(run, Run) else find_run(run).path
    with launch.resume(Run(path), _options(options), _PythonPlayer(player) if player else None) as session:
        session.play()
    return Run(path)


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


def _options(given: dict[str, Any], **more: Any) -> Options:
    """Paths may be strings or `Path`s, whichever the option holds."""
    paths = ("save", "milestones", "out")
    fields = {
        name: Path(value) if name in paths else str(value) if isinstance(value, Path) else value
        for name, value in {**given, **more}.items()
        if value is not None
    }
    return Options(**fields)  # type: ignore[arg-type]
