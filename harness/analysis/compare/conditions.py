"""What only a run's log tells of its conditions: where it began, and with what memory."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from harness.record.arms import NOT_A_FORK, short_hash
from harness.record.events import Event, Forked, Played
from harness.record.header import Header
from harness.record.held import MemoryLog
from harness.record.run import Run


class RunStart(Struct, frozen=True, kw_only=True):
    """`origin` hashes the save and all play before the start. Runs pair up when it and `seed` are equal.

    `root` is the first ancestor of a fork, or else the run itself.
    """

    label: str
    origin: str
    seed: int
    turn: int
    parent: str | None
    root: str
    game: str

    @property
    def key(self) -> tuple[str, int]:
        return self.origin, self.seed


class ForkMemory(NamedTuple):
    """`edit` tells apart the memories of one kind: planted, struck or edited."""

    kind: str
    edit: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.edit}".strip()


CONTROL = ForkMemory("from the last handoff")


class Identity(Struct, frozen=True):
    """All that decides which arm a run is in, and which runs it pairs with."""

    header: Header
    assisted: bool
    memory: ForkMemory
    start: RunStart


def identify(run: Run, inherited: Sequence[Event]) -> Identity:
    fork = inherited[-1] if inherited and isinstance(inherited[-1], Forked) else None
    memory = _memory(run.header, fork, inherited) if fork else ForkMemory(NOT_A_FORK)
    return Identity(run.header, run.assisted, memory, _start(run.header, fork, inherited))


def inherited_by(run: Run) -> list[Event]:
    """The log up to and including the run's own fork."""
    events, forks = [], len(run.header.lineage)
    for event, _ in run.read() if forks else ():
        events.append(event)
        if isinstance(event, Forked) and not (forks := forks - 1):
            break
    return events


def _start(header: Header, fork: Forked | None, inherited: Sequence[Event]) -> RunStart:
    past: list[object] = [header.save]
    seed, turn, parent = header.seed, 0, None
    label = f"seed {seed}" + (f", save {header.save[:6]}" if header.save else "")
    if header.imported:
        label, past = "unknown", [header.id]
    elif fork:
        past += [seed, *((each.buttons, each.next_frame) for each in inherited if isinstance(each, Played))]
        seed = fork.reseed or 0
        turn = fork.turn
        parent = header.lineage[-1].name
        label = f"{parent}@{turn}" + (f", seed {seed}" if seed else "")
    return RunStart(
        label=label,
        origin=short_hash(past, 16),
        seed=seed,
        turn=turn,
        parent=parent,
        root=header.lineage[0].id if header.lineage else header.id,
        game=header.rom.title or header.rom.sha256,
    )


def _memory(header: Header, fork: Forked, inherited: Sequence[Event]) -> ForkMemory:
    if not fork.fresh_window:
        return ForkMemory("kept")
    if fork.planted:
        return ForkMemory("planted", f'"{fork.planted}"')
    if fork.struck:
        return ForkMemory("struck", f'"{" / ".join(fork.struck)}"')
    if fork.notes == "" and fork.handoff is None:
        return ForkMemory("blank")
    earlier = {held.handoff for held in MemoryLog(inherited[:-1]).changes}
    has_notebook = header.setup.rule is None or header.setup.rule.notebook_kind != "none"
    edits = [fork.notes if has_notebook else None, None if fork.handoff in earlier else fork.handoff]
    return CONTROL if edits == [None, None] else ForkMemory("edited", f"({short_hash(edits)})")
