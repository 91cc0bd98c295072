"""A model plays a Game Boy or Game Boy Advance game from pixels alone."""

from importlib import import_module, util
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from harness.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """The API loads on first use, so that a command or a worker pays only for what it needs."""
        if util.find_spec(f"harness.{name}") or name not in [
            "__all__",
            *import_module("harness.api").__all__,
        ]:
            raise AttributeError(f"module 'harness' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module("harness.api"), name))

    def __dir__() -> list[str]:
        return import_module("harness.api").__all__
