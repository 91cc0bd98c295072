"""Runs with equal conditions are one arm, and an arm is named by what differs between it and the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct

from harness.analysis.compare.conditions import CONTROL, MEMORY, NOT_A_FORK, Conditions, Identity
from harness.common.terminal import one_line
from harness.record.arms import arm_of
from harness.rules import Rule, fingerprint

Value = bool | int | float | str | None

GAME = ("ROM", "core", "milestones")
_FINGERPRINT = "rule fingerprint"
# These only spell out the setup, which `arm_of` identifies.
_SPELLINGS = ("model", "model id", "rule", "effort", "output cap", "provider")
# The order in which conditions are tried, when two arms need telling apart, and how each then reads.
_SUFFIXES = {
    "assistance": "{}",
    "effort": "effort {}",
    "output cap": "output cap {}",
    "provider": "via {}",
    MEMORY: "memory {}",
    "ROM": "{}",
    "core": "{}",
    _FINGERPRINT: "{}",
    "source": "{}",
    "milestones": "milestones {}",
    "model id": "{}",
}
_UNSAID = ("none", "default", "played", NOT_A_FORK)
_LABELS = ("assistance", "source")
_EDITS = ("edited", "planted", "struck")
_SETTING = re.compile(r"\+([\w.]+)=[^+]*")


class Treatment(Struct, frozen=True):
    """`key` is what makes it one. `varied` has the fields that --set or --vary changed from arm to arm."""

    key: tuple[tuple[str, str], ...]
    conditions: Conditions
    varied: dict[str, Value]

    def without(self, conditions: Collection[str] = (), fields: Collection[str] = ()) -> "Treatment":
        """What is left if these are set aside, by which arms fall into series."""
        varied = {name: value for name, value in self.varied.items() if name not in fields}
        dropped = {*conditions, *([_FINGERPRINT] if fields else [])}
        key = tuple(entry for entry in self.key if entry[0] not in dropped)
        rule = (("rule", f"{self.conditions['rule']} {varied}"),) if fields else ()
        kept = {name: value for name, value in self.conditions.items() if name not in dropped}
        return Treatment((*key, *rule), kept, varied)


def find_arms(runs: Sequence[Identity]) -> list[tuple[str, Treatment]]:
    """For each run, the name of its arm and the arm."""
    fields, merged_edits = _varied_fields(runs), _one_edit_for_each_moment(runs)
    roms: dict[str, str] = {}
    arms: dict[object, Treatment] = {}
    of_runs = []
    for run in runs:
        conditions = dict(run.conditions)
        conditions["rule"] = _SETTING.sub(
            lambda found: "" if found[1] in fields else found[0], conditions["rule"]
        )
        if (kind := conditions[MEMORY].partition(" ")[0]) in merged_edits:
            conditions[MEMORY] = kind
        if conditions["source"] != "imported":  # One ROM may have several names.
            conditions["ROM"] = roms.setdefault(conditions["ROM"].rpartition("(")[2], conditions["ROM"])
        setup = arm_of(run.setup, with_address=False)
        key = (
            ("player", setup["model"]),
            ("sculptor", setup["sculptor"]),
            *(entry for entry in conditions.items() if entry[0] not in _SPELLINGS),
        )
        if key not in arms:
            arms[key] = Treatment(key, conditions, {name: _value(run.setup.rule, name) for name in fields})
        of_runs.append(key)
    names = dict(zip(arms, name_all(list(arms.values())), strict=True))
    return [(names[key], arms[key]) for key in of_runs]


def name_all(arms: Sequence[Treatment]) -> list[str]:
    """Assistance and an outside source are named even where the rest differs too."""
    names = _first_words(arms)
    for condition, pattern in _SUFFIXES.items():
        values = [arm.conditions.get(condition, "none") for arm in arms]
        kinds = Counter(name for name, _ in set(zip(names, values, strict=True)))
        beside = Counter(
            (name, value.partition(" ")[0]) for name, value in set(zip(names, values, strict=True))
        )
        for index, value in enumerate(values):
            needed = kinds[names[index]] > 1 or (
                condition in _LABELS and (len(arms) == 1 or len(set(values)) > 1)
            )
            if needed and value not in _UNSAID:
                words = (
                    _memory_words(value, names[index], beside)
                    if condition == MEMORY
                    else pattern.format(value)
                )
                names[index] = ", ".join(filter(None, (names[index], words)))
    return [name or _plain_name(arm, arms) for name, arm in zip(names, arms, strict=True)]


def shown(value: Value) -> str:
    return one_line(value, 24) if isinstance(value, str) else str(value).lower()


def _first_words(arms: Sequence[Treatment]) -> list[str]:
    models = [arm.conditions["model"] for arm in arms]
    labels = [arm.conditions["rule"].split("+") for arm in arms]
    common = set.intersection(*(set(label[1:]) for label in labels))
    rules = ["+".join([label[0], *(part for part in label[1:] if part not in common)]) for label in labels]
    if len(arms) == 1:
        return [f"{models[0]} / {arms[0].conditions['rule']}"]
    differing = [words for words in (models, rules) if len(set(words)) > 1]
    names = []
    for index, arm in enumerate(arms):
        settings = [f"{field}={shown(value)}" for field, value in arm.varied.items()]
        names.append(", ".join(filter(None, [" / ".join(words[index] for words in differing), *settings])))
    return names


def _memory_words(value: str, name: str, beside: Counter[tuple[str, str]]) -> str:
    """`beside` counts the kinds of memory among the arms that have each name so far."""
    kind = value.partition(" ")[0]
    if kind in ("planted", "struck"):
        return kind if beside[name, kind] == 1 else value
    has_edits = beside[name, "planted"] or beside[name, "struck"]
    return "control" if value == CONTROL and has_edits else f"memory {value}"


def _plain_name(arm: Treatment, arms: Sequence[Treatment]) -> str:
    """For the arm that has only what goes without saying."""
    for condition, words in (("assistance", "no sculptor"), ("effort", "default effort")):
        if len({other.conditions[condition] for other in arms}) > 1:
            return words
    return f"{arm.conditions['model']} / {arm.conditions['rule']}"


def _varied_fields(runs: Sequence[Identity]) -> list[str]:
    setups = {run.setup.fingerprint: run.setup for run in runs if run.setup.rule}.values()
    named = sorted({field for run in runs for field in _SETTING.findall(run.setup.rule_name)})
    return [field for field in named if len({_value(setup.rule, field) for setup in setups}) > 1]


def _value(rule: Rule | None, field: str) -> Value:
    if rule and (part := field.removesuffix(".kind")) in ("notebook", "window"):
        return rule.notebook_kind if part == "notebook" else rule.window_kind
    value: object = rule
    for name in field.split("."):
        value = value.get(name) if isinstance(value, dict) else getattr(value, name, None)
    return value if isinstance(value, Value) else fingerprint(value)[:6]


def _one_edit_for_each_moment(runs: Sequence[Identity]) -> set[str]:
    """Each moment may need its own edit, so edits are separate arms only where one moment has several."""
    edits: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for run in runs:
        edits[run.conditions[MEMORY].partition(" ")[0], run.start.origin].add(run.conditions[MEMORY])
    return set(_EDITS) - {kind for (kind, _), found in edits.items() if len(found) > 1}
