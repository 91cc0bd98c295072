"""What `import harness` offers. docs/python.md has examples."""

from harness.analysis.notes.audit import audit
from harness.api.players import act, call, end_run, model
from harness.api.playing import Game, GameStep, bench, fork, play, resume, start, sweep
from harness.api.reading import compare, probe, replay, table
from harness.api.runs import Run, open_run
from harness.memory.journal import ObservedTurn
from harness.memory.notebooks.custom import Notebook, Refuse
from harness.models.interface import Reply, Request, Screenshot, Tool, ToolCall, ToolResult, UserMessage
from harness.record.turns import Turn

__all__ = [
    "Game",
    "GameStep",
    "Notebook",
    "ObservedTurn",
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
    "bench",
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
