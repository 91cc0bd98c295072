"""What a run was played under and where it began."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from harness.record.arms import model_id
from harness.record.events import Event, Forked, Handoff, Played, Sculpted
from harness.record.header import Header, SculptorSetup, Setup
from harness.record.run import Run, digest
from harness.referee.files import MilestoneFile

Conditions = dict[str, str]

NOT_A_FORK = "not a fork"
MEMORY = "memory at the fork"
CONTROL = "from the last handoff"
_EXTERNAL = {False: "external", True: "external, one window at a time"}


class Start(Struct, frozen=True, kw_only=True):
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
    """All that decides which arm a run is in, and which runs it pairs with."""

    setup: Setup
    conditions: Conditions
    start: Start


def identify(run: Run, inherited: Sequence[Event], file: MilestoneFile | None) -> Identity:
    return Identity(run.header.setup, _conditions_of(run, inherited, file), _start_of(run.header, inherited))


def inherited_by(run: Run) -> list[Event]:
    """The log up to and including the run's own fork."""
    events, forks = [], len(run.header.lineage)
    for event, _ in run.read() if forks else ():
        events.append(event)
        if isinstance(event, Forked) and not (forks := forks - 1):
            break
    return events


def _start_of(header: Header, inherited: Sequence[Event]) -> Start:
    past: list[object] = [header.save]
    seed, turn, parent = header.seed, 0, None
    label = f"seed {seed}" + (f", save {header.save[:6]}" if header.save else "")
    if header.imported:
        label, past = "unknown", [header.id]
    elif header.lineage and inherited and isinstance(fork := inherited[-1], Forked):
        past += [seed, *((each.buttons, each.next_frame) for each in inherited if isinstance(each, Played))]
        seed, turn, parent = fork.reseed or 0, fork.turn, header.lineage[-1].name
        label = f"{parent}@{turn}" + (f", seed {seed}" if seed else "")
    return Start(
        label=label,
        origin=_short(past, 16),
        seed=seed,
        turn=turn,
        parent=parent,
        root=header.lineage[0].id if header.lineage else header.id,
        game=header.rom.title or header.rom.sha256,
    )


def _conditions_of(run: Run, inherited: Sequence[Event], file: MilestoneFile | None) -> Conditions:
    header, setup = run.header, run.header.setup
    model, core = setup.model, header.core
    assistance = "assisted before the fork" if run.assisted else "none"
    return {
        "model": model.name,
        "model id": model_id(model),
        "rule": setup.rule_name,
        "rule fingerprint": setup.fingerprint or f"unknown ({setup.rule_name})",
        "effort": model.effort or "default",
        "output cap": str(model.max_output_tokens or "none"),
        "provider": model.pinned or "default",
        "assistance": _assistance(setup.sculptor) if setup.sculptor else assistance,
        MEMORY: _memory(inherited, setup),
        "ROM": f"{header.rom.name} ({header.rom.sha256[:8] or 'no hash'})",
        "core": " ".join([core.name, core.version, (core.sha256 or "")[:8]]).strip() if core else "unknown",
        "milestones": f"{file.name} ({_short([file.valid, file.goals, *file.numbers])})" if file else "none",
        "source": "imported"
        if header.imported
        else _EXTERNAL[model.one_window]
        if model.external
        else "played",
    }


def rom_name(condition: str) -> str:
    """The condition `ROM` without its hash."""
    return condition.rpartition(" (")[0]


def _assistance(sculptor: SculptorSetup) -> str:
    details = [
        f"sculptor {sculptor.model.name}",
        f"{sculptor.policy_name} ({sculptor.fingerprint[:6]})",
        f"effort {sculptor.model.effort}" if sculptor.model.effort else "",
        "rewinding" if sculptor.rewind_game else "",
    ]
    return " ".join(filter(None, details))


def _memory(inherited: Sequence[Event], setup: Setup) -> str:
    if not inherited or not isinstance(fork := inherited[-1], Forked):
        return NOT_A_FORK
    if not fork.fresh_window:
        return "kept"
    if fork.planted:
        return f'planted "{fork.planted}"'
    if fork.struck:
        return f'struck "{" / ".join(fork.struck)}"'
    if fork.notes == "" and fork.handoff is None:
        return "blank"
    earlier = {
        event.text if isinstance(event, Handoff) else event.context
        for event in inherited
        if isinstance(event, Handoff | Sculpted)
    }
    has_notebook = setup.rule is None or setup.rule.notebook_kind != "none"
    edits = [fork.notes if has_notebook else None, None if fork.handoff in earlier else fork.handoff]
    return CONTROL if edits == [None, None] else f"edited ({_short(edits)})"


def _short(value: object, digits: int = 6) -> str:
    return digest(msgspec.json.encode(value))[:digits]
