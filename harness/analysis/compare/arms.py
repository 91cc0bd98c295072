"""Runs with equal conditions are one arm, and an arm is named by what differs between it and the others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from harness.analysis.compare.conditions import CONTROL, Identity
from harness.common.terminal import one_line
from harness.emulator.interface import RomInfo
from harness.record.arms import MEMORY, NOT_A_FORK, Conditions, arm_key, conditions
from harness.rules import Rule, fingerprint

FieldValue = bool | int | float | str | None

GAME = ("ROM", "core", "milestones")
# The order in which conditions are tried, when two arms need telling apart, and how each then reads.
_SUFFIXES = {
    "assistance": "{}",
    "effort": "effort {}",
    "output cap": "output cap {}",
    "provider": "via {}",
    MEMORY: "memory {}",
    "ROM": "{}",
    "core": "{}",
    "rule fingerprint": "{}",
    "source": "{}",
    "milestones": "milestones {}",
    "model id": "{}",
}
_UNSAID = ("none", "default", "played", NOT_A_FORK)
# These are named even where the rest of the name differs too.
_LABELS = ("assistance", "source")


class Treatment(Struct, frozen=True):
    """What the runs of an arm share. `key` makes it one, and `conditions` say the same in words.

    `varied` has the fields that --set or --vary changed from arm to arm, which the rule's name leaves out.
    """

    key: frozenset[tuple[str, str]]
    conditions: Conditions
    varied: dict[str, FieldValue]
    rom_name: str

    @property
    def is_control(self) -> bool:
        return self.conditions[MEMORY] == CONTROL

    @property
    def line(self) -> str | None:
        """Whether a line was planted in its memory, or struck from it."""
        kind = self.conditions[MEMORY].split()[0]
        return kind if kind in ("planted", "struck") else None

    @property
    def settings(self) -> list[str]:
        return [f"{field}={shown(value)}" for field, value in self.varied.items()]

    def without(self, conditions: Collection[str] = (), fields: Collection[str] = ()) -> "Treatment":
        """What is left if these are set aside, by which arms fall into series."""
        varied = {name: value for name, value in self.varied.items() if name not in fields}
        key = {name: value for name, value in self.key if name not in conditions}
        words = {name: value for name, value in self.conditions.items() if name not in conditions}
        if fields:
            key["rule fingerprint"] = f"{words['rule']} {varied}"
            del words["rule fingerprint"]
        return Treatment(frozenset(key.items()), words, varied, self.rom_name)


def find_arms(runs: Sequence[Identity]) -> list[tuple[str, Treatment]]:
    """For each run, the name of its arm and the arm."""
    fields = _varied_fields(runs)
    # Each moment may need its own edit, so edits are separate arms only where one moment has several.
    edits = {(run.memory, run.start.origin, run.edit) for run in runs}
    counts = Counter((memory, origin) for memory, origin, _ in edits)
    several_edits = {memory for (memory, _), count in counts.items() if count > 1}
    roms: dict[str, RomInfo] = {}
    arms: dict[object, Treatment] = {}
    keys = []
    for run in runs:
        # One ROM may have several names.
        rom = roms.setdefault(run.header.rom.sha256 or run.header.rom.name, run.header.rom)
        header = replace(run.header, rom=rom)
        setup = header.setup
        rule = [part for part in setup.rule_name.split("+") if part.partition("=")[0] not in fields]
        from_log = {MEMORY: f"{run.memory} {run.edit}" if run.memory in several_edits else run.memory}
        if run.assisted and not setup.sculptor:
            from_log["assistance"] = "assisted before the fork"
        key = frozenset((arm_key(header) | from_log).items())
        words = conditions(header) | from_log | {"rule": "+".join(rule)}
        varied = {name: _value(setup.rule, name) for name in fields}
        arms.setdefault(key, Treatment(key, words, varied, rom.name))
        keys.append(key)
    names = dict(zip(arms, name_all(list(arms.values())), strict=True))
    return [(names[key], arms[key]) for key in keys]


def name_all(arms: Sequence[Treatment]) -> list[str]:
    names = _first_words(arms)
    for condition in _SUFFIXES:
        namesakes = defaultdict(list)
        for name, arm in zip(names, arms, strict=True):
            namesakes[name].append(arm)
        is_label = condition in _LABELS and (len(arms) == 1 or _differ(arms, condition))
        for index, (name, arm) in enumerate(zip(names, arms, strict=True)):
            if is_label or _differ(namesakes[name], condition):
                names[index] = _joined(name, _suffix(arm, condition, namesakes[name]))
    return [name or _plain_name(arm, arms) for name, arm in zip(names, arms, strict=True)]


def shown(value: FieldValue) -> str:
    return one_line(value, 24) if isinstance(value, str) else str(value).lower()


def as_number(value: FieldValue) -> float | None:
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _differ(arms: Sequence[Treatment], condition: str) -> bool:
    return len({arm.conditions.get(condition) for arm in arms}) > 1


def _first_words(arms: Sequence[Treatment]) -> list[str]:
    if len(arms) == 1:
        return [_model_and_rule(arms[0])]
    parts = [arm.conditions["rule"].split("+") for arm in arms]
    shared_changes = set.intersection(*(set(rule[1:]) for rule in parts))
    rules = ["+".join(part for part in rule if part not in shared_changes) for rule in parts]
    models = [arm.conditions["model"] for arm in arms]
    differing = [words for words in (models, rules) if len(set(words)) > 1]
    return [_joined(" / ".join(words), *arm.settings) for arm, *words in zip(arms, *differing, strict=True)]


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _suffix(arm: Treatment, condition: str, namesakes: Sequence[Treatment]) -> str:
    value = arm.conditions.get(condition, "none")
    if condition == MEMORY:
        lines = {other.conditions[MEMORY] for other in namesakes if other.line}
        if arm.line:
            return value if sum(line.startswith(arm.line) for line in lines) > 1 else arm.line
        if arm.is_control and lines:
            return "control"
    return "" if value in _UNSAID else _SUFFIXES[condition].format(value)


def _plain_name(arm: Treatment, arms: Sequence[Treatment]) -> str:
    """For the arm that has only what goes without saying."""
    if _differ(arms, "assistance"):
        return "no sculptor"
    return "default effort" if _differ(arms, "effort") else _model_and_rule(arm)


def _model_and_rule(arm: Treatment) -> str:
    return f"{arm.conditions['model']} / {arm.conditions['rule']}"


def _varied_fields(runs: Sequence[Identity]) -> list[str]:
    """A run records each --set in its rule's name, as in `new+memory_bytes=500`."""
    setups = [run.header.setup for run in runs]
    changes = {part for setup in setups for part in setup.rule_name.split("+")[1:] if "=" in part}
    rules = {setup.fingerprint: setup.rule for setup in setups if setup.rule}.values()
    fields = sorted({change.partition("=")[0] for change in changes})
    return [field for field in fields if len({_value(rule, field) for rule in rules}) > 1]


def _value(rule: Rule | None, field: str) -> FieldValue:
    if rule and field in ("notebook", "notebook.kind"):
        return rule.notebook_kind
    if rule and field in ("window", "window.kind"):
        return rule.window_kind
    value: object = rule
    for name in field.split("."):
        value = value.get(name) if isinstance(value, dict) else getattr(value, name, None)
    return value if isinstance(value, FieldValue) else fingerprint(value)[:6]
