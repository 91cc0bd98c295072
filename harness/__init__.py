"""A model plays a Game Boy or Game Boy Advance game from pixels alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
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

if TYPE_CHECKING:
    from harness.api import Reply, Request, Run, Screenshot, Turn, act, audit, compare, open_run, play, resume
else:

    def __getattr__(name: str) -> Any:
        """The API loads on first use, so that a command or a worker pays only for what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'harness' has no attribute {name!r}")
        return getattr(import_module("harness.api"), name)
