"""A policy says when the sculptor is asked and what it is told. It is frozen like a rule."""

from pathlib import Path
from typing import Annotated, Final, Literal

from msgspec import Meta
from msgspec.structs import replace

from harness.common.files import suggestion
from harness.common.toml import convert, from_toml, read_toml
from harness.errors import InputError
from harness.memory.editions import BY_NAME
from harness.record.header import SculptorSetup
from harness.rules import Frozen
from harness.sculptor.prompts import CONSERVATIVE_STANCE, GATED_WORDING, TARGETED_STANCE, Wording

SignalKind = Literal["stall", "repetition", "collapse", "resurrected"]
GATE_VERSION: Final = 2


class Policy(Frozen, frozen=True, kw_only=True):
    """The four fields after `consult` apply to `on_signal` alone, and so does `gate_version`.

    That number stands for the thresholds and words of the signals. A change to them is a new version.
    Version 1 is the default because the first policies did not record one.
    """

    consult: Literal["every_turn", "on_signal"]
    signals: tuple[SignalKind, ...]
    cooldown_turns: Annotated[int, Meta(ge=1, le=100_000)]
    max_rewrites_in_a_row: Annotated[int, Meta(ge=1, le=100_000)]
    budget_share: Annotated[float, Meta(gt=0, le=1000)]
    gate_version: Literal[1, 2] = 1
    prompts: Wording


_FIRST_GATED = Policy(
    consult="on_signal",
    signals=("stall", "repetition", "collapse", "resurrected"),
    cooldown_turns=20,
    max_rewrites_in_a_row=3,
    budget_share=0.1,
    prompts=GATED_WORDING,
)
GATED = replace(_FIRST_GATED, gate_version=GATE_VERSION)


def _after_every_turn(stance: str) -> Policy:
    return replace(_FIRST_GATED, consult="every_turn", prompts=replace(GATED_WORDING, stance=stance))


POLICIES = {
    "gated": GATED,
    "conservative": _after_every_turn(CONSERVATIVE_STANCE),
    "targeted": _after_every_turn(TARGETED_STANCE),
}
# By every name. A numbered name never moves, and a bare one means the latest edition.
EDITIONS = POLICIES | {"gated-1": _FIRST_GATED, "gated-2": GATED}


def policy_of(setup: SculptorSetup) -> Policy:
    return convert(setup.policy, Policy, "The run's sculptor policy")


def is_policy(name: str) -> bool:
    """Whether a name or a file is a policy's, and not a rule's."""
    if name in EDITIONS or name in BY_NAME or not Path(name).is_file():
        return name in EDITIONS
    table = read_toml(Path(name))
    return "consult" in table or str(table.get("extends")) in EDITIONS


def find_policy(name: str) -> tuple[str, Policy]:
    """A shipped policy or a TOML file, with the label to show for it."""
    if name in EDITIONS:
        return name, EDITIONS[name]
    if Path(name).is_file() or name.lower().endswith(".toml"):
        return Path(name).name, from_toml(Path(name), Policy, EDITIONS)
    raise InputError(
        f"There is no policy {name!r}. Give {', '.join(POLICIES)} or a TOML file.{suggestion(name, POLICIES)}"
    )
