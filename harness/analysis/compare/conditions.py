"""What only a run's log tells of its conditions: where it began, and with what memory."""

from collections.abc import Iterable

from msgspec import Struct

from harness.record.arms import NOT_A_FORK, short_hash
from harness.record.events import Event, Forked, Played
from harness.record.header import Header
from harness.record.held import MemoryLog
from harness.record.run import Run

CONTROL = "from the last handoff"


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


class Identity(Struct, frozen=True):
    """All that decides which arm a run is in, and which runs it pairs with.

    `edit` tells apart the forks with one kind of `memory`: planted, struck or edited.
    """

    header: Header
    assisted: bool
    start: RunStart
    memory: str
    edit: str


def identify(run: Run, events: Iterable[Event]) -> Identity:
    fork, inherited = own_fork(run.header, events)
    start = _start(run.header, fork, inherited)
    return Identity(run.header, run.assisted, start, *_memory(run.header, fork, inherited))


def own_fork(header: Header, events: Iterable[Event]) -> tuple[Forked | None, list[Event]]:
    """With the log before it. No more than that is read."""
    inherited: list[Event] = []
    forks = len(header.lineage)
    for event in events if forks else ():
        if isinstance(event, Forked):
            forks -= 1
            if not forks:
                return event, inherited
        inherited.append(event)
    return None, []


def _start(header: Header, fork: Forked | None, inherited: list[Event]) -> RunStart:
    past: list[object] = [header.save]
    seed = header.seed
    turn = 0
    parent = None
    label = f"seed {seed}" + (f", save {header.save[:6]}" if header.save else "")
    if header.imported:
        label = "unknown"
        past = [header.id]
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


def _memory(header: Header, fork: Forked | None, inherited: list[Event]) -> tuple[str, str]:
    if not fork:
        return NOT_A_FORK, ""
    if not fork.fresh_window:
        return "kept", ""
    if fork.planted:
        return "planted", f'"{fork.planted}"'
    if fork.struck:
        return "struck", f'"{" / ".join(fork.struck)}"'
    if fork.notes == "" and fork.handoff is None:
        return "blank", ""
    earlier = {held.handoff for held in MemoryLog(inherited).changes}
    rule = header.setup.rule
    notes = None if rule and rule.notebook_kind == "none" else fork.notes
    handoff = None if fork.handoff in earlier else fork.handoff
    if notes is None and handoff is None:
        return CONTROL, ""
    return "edited", f"({short_hash([notes, handoff])})"
