"""`run.json`: what was played, by which model and under which rule. It is written once."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from harness.emulator.interface import CoreInfo, RomInfo
from harness.games.terms import Terms, terms_of_game
from harness.models.interface import ModelSettings
from harness.record.events import Count, Digest
from harness.rules import Rule, fingerprint

FORMAT = 3


class SculptorSetup(Struct, frozen=True, kw_only=True):
    """`policy` is the whole policy, as a table that `harness.sculptor` reads."""

    model: ModelSettings
    policy_name: str
    policy: dict[str, Any]
    fingerprint: str
    rewind_game: bool = False


class Setup(Struct, frozen=True, kw_only=True):
    """What a fork may change. Only an imported run has no `rule`, and an empty `fingerprint`."""

    model: ModelSettings
    rule_name: str
    rule: Rule | None
    fingerprint: str
    sculptor: SculptorSetup | None = None

    @property
    def models(self) -> list[ModelSettings]:
        """The player's, and then any sculptor's."""
        return [self.model, self.sculptor.model] if self.sculptor else [self.model]

    @property
    def intact(self) -> bool:
        """Whether the rule and the policy still have their fingerprints."""
        return (self.rule is None or fingerprint(self.rule) == self.fingerprint) and (
            self.sculptor is None or fingerprint(self.sculptor.policy) == self.sculptor.fingerprint
        )


class Ancestor(Struct, frozen=True, kw_only=True):
    """The run that this one, or its ancestor, left after `turn`, and the setup in force until then."""

    id: Digest
    name: str
    turn: Count
    setup: Setup
    player_seed: Count


class Header(Struct, frozen=True, kw_only=True):
    """`seed` varied the boot, and `player_seed` drives a built-in player; a fork may change the second.

    `save` names the stored battery save, and `milestones` is the referee's table.
    """

    format: int
    id: Digest
    created: Annotated[float, Meta(ge=0, le=1e11)]
    setup: Setup
    rom: RomInfo
    core: CoreInfo | None
    seed: Count = 0
    player_seed: Count = 0
    save: Digest | None = None
    checkpoint_every: Count = 0
    milestones: dict[str, Any] | None = None
    lineage: tuple[Ancestor, ...] = ()
    imported: bool = False
    versions: dict[str, str]

    @property
    def has_trials(self) -> bool:
        """Such a game asks questions, and has no places to find or to stall in."""
        return bool((self.milestones or {}).get("trials"))

    @property
    def terms(self) -> Terms:
        return terms_of_game(str((self.milestones or {}).get("trials")))

    @property
    def setups(self) -> list[Setup]:
        """In the order in which they apply; each `forked` event moves on to the next."""
        return [*(ancestor.setup for ancestor in self.lineage), self.setup]
