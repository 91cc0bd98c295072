"""A local server may name a model by its path, which a run must not hold. The user's index keeps it."""

import hashlib
import re

from harness.common import user_index
from harness.errors import InputError

_PATH = re.compile(r"~?[/\\]|[A-Za-z]:[/\\]")
_SHORTENED = re.compile(r"…/.*@[0-9a-f]{8}", re.DOTALL)


def recorded_name(model: str) -> str:
    """For a path, its last part and a hash, since two folders may each hold a `checkpoint-500`."""
    if not _PATH.match(model):
        return model
    last = re.split(r"[/\\]", model.rstrip("/\\"))[-1]
    name = f"…/{last}@{hashlib.sha256(model.encode()).hexdigest()[:8]}"
    user_index.remember("models", name, model)
    return name


def full_name(model: str) -> str:
    """The name that the server knows."""
    if not _SHORTENED.fullmatch(model):
        return model
    if (path := user_index.recall("models", model)) is None:
        raise InputError(
            f"{model} stands for a path that a run does not store, and your index does not hold it. "
            "Fork the run, and give the model's full name with --model."
        )
    return path
