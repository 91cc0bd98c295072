"""What a run was played under and where it began. Runs with equal conditions are one arm."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from harness.record.arms import model_id
from harness.record.events import Event, Forked, Handoff, Played, Sculpted
from harness.record.header import Header, SculptorSetup
from harness.record.run import Run, digest
from harness.referee.files import MilestoneFile

Conditions = dict[str, str]

NOT_A_FORK = "not a fork"
_EDITED = "edited"
# These only spell out the setup, which `arm_of` identifies.
_SPELLINGS = ("model", "model id", "rule", "effort", "output cap")
# The order in which conditions are tried, when two arms need telling apart, and how each then reads.
_SUFFIXES = {
    "assistance": "{}",
    "effort": "effort {}",
    "output cap": "output cap {}",
    "memory at the fork": "memory {}",
    "ROM": "{}",
    "core": "{}",
    "rule fingerprint": "{}",
    "source": "{}",
    "milestones": "milestones {}",
    "model id": "{}",
}
_EXTERNAL = {False: "external", True: "external, one window at a time"}
_UNSAID = ("none", "default", "played", NOT_A_FORK)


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


def start_of(header: Header, inherited: Sequence[Event]) -> Start:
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


def conditions_of(run: Run, inherited: Sequence[Event], file: MilestoneFile | None) -> Conditions:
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
        "assistance": _assistance(setup.sculptor) if setup.sculptor else assistance,
        "memory at the fork": _memory(inherited),
        "ROM": f"{header.rom.name} ({header.rom.sha256[:8] or 'no hash'})",
        "core": " ".join([core.name, core.version, (core.sha256 or "")[:8]]).strip() if core else "unknown",
        "milestones": f"{file.name} ({_short([file.valid, file.goals])})" if file else "none",
        "source": "imported"
        if header.imported
        else _EXTERNAL[model.one_window]
        if model.external
        else "played",
    }


def _assistance(sculptor: SculptorSetup) -> str:
    details = [
        f"sculptor {sculptor.model.name}",
        f"{sculptor.policy_name} ({sculptor.fingerprint[:6]})",
        f"effort {sculptor.model.effort}" if sculptor.model.effort else "",
        "rewinding" if sculptor.rewind_game else "",
    ]
    return " ".join(filter(None, details))


def _memory(inherited: Sequence[Event]) -> str:
    if not inherited or not isinstance(fork := inherited[-1], Forked):
        return NOT_A_FORK
    if not fork.fresh_window:
        return "kept"
    if fork.notes == "" and fork.handoff is None:
        return "blank"
    earlier = {
        event.text if isinstance(event, Handoff) else event.context
        for event in inherited
        if isinstance(event, Handoff | Sculpted)
    }
    edits = [fork.notes, None if fork.handoff in earlier else fork.handoff]
    return "from the last handoff" if edits == [None, None] else f"{_EDITED} ({_short(edits)})"


def _short(value: object, digits: int = 6) -> str:
    return digest(msgspec.json.encode(value))[:digits]


def arm_conditions(runs: Sequence[tuple[Conditions, Start, Conditions]]) -> list[Conditions]:
    """Each run's conditions, made equal where they differ only in name. The third item is its `arm_of`."""
    edits: defaultdict[str, set[str]] = defaultdict(set)
    for conditions, start, _ in runs:
        if conditions["memory at the fork"].startswith(_EDITED):
            edits[start.origin].add(conditions["memory at the fork"])
    # Each moment needs its own edit, so edits are separate arms only where one moment has several.
    one_edit_each = all(len(found) == 1 for found in edits.values())
    roms: dict[str, str] = {}
    arms: dict[tuple[str, ...], Conditions] = {}
    merged = []
    for given, _, arm in runs:
        conditions = dict(given)
        if one_edit_each and conditions["memory at the fork"].startswith(_EDITED):
            conditions["memory at the fork"] = _EDITED
        if conditions["source"] != "imported":
            conditions["ROM"] = roms.setdefault(conditions["ROM"].rpartition("(")[2], conditions["ROM"])
        key = (*arm.values(), *(value for name, value in conditions.items() if name not in _SPELLINGS))
        merged.append(arms.setdefault(key, conditions))
    return merged


def name_arms(arms: Sequence[Conditions]) -> list[str]:
    """Model and rule, and as much more as tells the arms apart. Assistance and import are always named."""
    names = [f"{arm['model']} / {arm['rule']}" for arm in arms]
    for condition, pattern in _SUFFIXES.items():
        values = Counter(
            name for name, _ in {(n, arm[condition]) for n, arm in zip(names, arms, strict=True)}
        )
        for index, arm in enumerate(arms):
            needed = values[names[index]] > 1 or condition in ("assistance", "source")
            if needed and arm[condition] not in _UNSAID:
                names[index] += f", {pattern.format(arm[condition])}"
    return names
