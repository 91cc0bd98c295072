"""The shipped rules, by every name. A numbered name never moves, and a bare one means the latest edition."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from harness.emulator.interface import ACTION_CONTROLS, FIRST_CONTROLS
from harness.memory.designs import design, with_chords
from harness.prompts import EVIDENCE_SENTENCE, NEW, OLD
from harness.rules import Rule


class Edition(NamedTuple):
    """`since` is the format of the first runs that could name it."""

    name: str
    rule: Rule
    about: str
    since: int


class _Mend(NamedTuple):
    """What a release with `format` changed: the fields as they were `before`, and what was wrong."""

    format: int
    before: dict[str, Any]
    fault: str


_TIMING = _Mend(2, {"controls": FIRST_CONTROLS}, "its button timing loses presses")
_HANDOFF = _Mend(3, {"failed_handoff": None}, "a failed handoff leaves the conversation standing")
_BUDGET = _Mend(3, {"failed_handoff": None}, "a failed handoff erases the last one too")

_LEAN = replace(NEW, notes_shown="window_start")
_EVIDENCE = replace(NEW, prompts=replace(NEW.prompts, memory=f"{NEW.prompts.memory} {EVIDENCE_SENTENCE}"))
_ACTION = replace(with_chords(NEW), controls=ACTION_CONTROLS)

# Each rule as it is today, what it is, and its mends from the latest back. None that is here ever changes.
_RULES: dict[str, tuple[Rule, str, list[_Mend]]] = {
    "old": (OLD, "the harness dictates what the notes and the handoff hold", [_HANDOFF, _TIMING]),
    "new": (NEW, "a bounded blank page (the default)", [_HANDOFF, _TIMING]),
    "lean": (_LEAN, "as new, with the notes shown once in each window", [_HANDOFF, _TIMING]),
    "evidence": (_EVIDENCE, "as new, and each claim is to be kept with its source and its evidence", []),
    "tight": (design(memory_bytes=500), "as new, with 500 bytes for the notes and the handoff", [_BUDGET]),
    "no-memory": (design("none", "wipe"), "no notes, and the conversation is wiped: the floor", []),
    "notes-only": (design(window="wipe"), "as new, and the conversation is wiped with no handoff", []),
    "handoff-only": (design("none"), "as new, with no notes", [_HANDOFF]),
    "append": (design("append"), "lines are only added, and the oldest go", [_HANDOFF]),
    "edit": (
        design("edit"),
        "lines are added, changed and deleted, and none is lost by omission",
        [_HANDOFF],
    ),
    "pages": (design("pages"), "named pages, which the player opens", [_HANDOFF]),
    "recall": (design("recall"), "as new, with a search of its own past and screenshots", [_HANDOFF]),
    "sliding": (design(window="sliding"), "as new, and the last turns stay in place of a handoff", []),
    "masked": (design(window="masked"), "as new, and the words stay in place of a handoff", []),
    "compacted": (design(window="compacted"), "as new, and Anthropic's host writes the summary", []),
    "whole": (design("none", "whole"), "no notes, and the conversation is never cut: the ceiling", []),
    "action": (_ACTION, "as new, with holds and chords, and little settling", [_HANDOFF]),
}
# The rules that came after format 2. In a run of an earlier format, such a name is that of a user's file.
_FIRST_FORMAT = {"evidence": 3, "masked": 3, "compacted": 3}


def _editions(name: str, rule: Rule, about: str, mends: list[_Mend]) -> list[Edition]:
    editions = []
    for number, mend in zip(range(len(mends) + 1, 1, -1), mends, strict=True):
        editions.append(Edition(f"{name}-{number}", rule, about, mend.format))
        rule = replace(rule, **mend.before)
        about = mend.fault
    return [*editions, Edition(f"{name}-1", rule, about, _FIRST_FORMAT.get(name, 2))]


# The latest first.
EDITIONS = {name: _editions(name, *entry) for name, entry in _RULES.items()}
SHIPPED = {name: editions[0].rule for name, editions in EDITIONS.items()}
BY_NAME = SHIPPED | {each.name: each.rule for editions in EDITIONS.values() for each in editions}


def rules_called(name: str, run_format: int) -> list[Rule]:
    """What a run of that format may mean by a name. None, if a user's file could have been called so."""
    if name in EDITIONS:
        was_shipped = run_format >= EDITIONS[name][-1].since or _TIMING in _RULES[name][2]
        return [each.rule for each in EDITIONS[name] if was_shipped]
    numbered = (each for editions in EDITIONS.values() for each in editions)
    return [each.rule for each in numbered if each.name == name and each.since <= run_format]
