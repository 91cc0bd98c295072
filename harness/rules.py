"""A rule is the frozen protocol of a run: everything, apart from the model, that can change a result.

A field that is added after a release needs the default None, for the old behaviour. Defaults are left
out of the fingerprint, so old fingerprints stay as they were.
"""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from harness import prompts
from harness.common.toml import convert, read_toml
from harness.emulator.interface import STANDARD_CONTROLS, Controls

Text = Annotated[str, Meta(max_length=100_000, pattern=r"\S")]
ToolName = Annotated[str, Meta(pattern=r"\A[A-Za-z_][A-Za-z0-9_-]{0,63}\Z")]

_PLACE = re.compile(r"\{(\w+)\}")


class _Frozen(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Prompts(_Frozen, frozen=True, kw_only=True):
    system: Text
    memory: Text
    handoff: Text
    opening: Text
    handoff_frame: Text
    notes_frame: Text

    def __post_init__(self) -> None:
        for name, place in (("handoff_frame", "{handoff}"), ("notes_frame", "{notes}")):
            if place not in getattr(self, name):
                raise ValueError(f"{name} must hold {place}")


class Tools(_Frozen, frozen=True, kw_only=True):
    press_name: ToolName
    press_description: Text
    buttons_description: Text
    notes_name: ToolName
    notes_description: Text
    page_description: Text

    def __post_init__(self) -> None:
        if self.press_name == self.notes_name:
            raise ValueError("the two tools need different names")


class Feedback(_Frozen, frozen=True, kw_only=True):
    pressed: Text
    notes_saved: Text
    no_press: Text
    empty_reply: Text
    cut_off: Text
    refused: Text
    broken_json: Text
    unknown_tool: Text
    bad_buttons: Text
    unknown_button: Text
    too_many_presses: Text
    not_pressed: Text
    bad_notes: Text
    notes_too_long: Text
    press_in_handoff: Text
    no_handoff: Text
    handoff_skipped: Text


class JsonMode(_Frozen, frozen=True, kw_only=True):
    """`instructions` follow the system prompt. The others stand in for their namesakes."""

    instructions: Text
    opening: Text
    no_press: Text
    no_handoff: Text


class Rule(_Frozen, frozen=True, kw_only=True):
    handoff_every: Annotated[int, Meta(ge=1, le=10_000)]
    notes_shown: Literal["every_turn", "window_start"]
    max_notes_bytes: Annotated[int, Meta(ge=0, le=1_000_000)]
    max_presses: Annotated[int, Meta(ge=1, le=1_000)]
    reasks: Annotated[int, Meta(ge=0, le=20)]
    max_forfeited_turns: Annotated[int, Meta(ge=1, le=1_000)]
    max_failed_handoffs: Annotated[int, Meta(ge=1, le=1_000)]
    controls: Controls
    prompts: Prompts
    tools: Tools
    feedback: Feedback
    json_mode: JsonMode | None = None

    def fill(self, text: str, **values: object) -> str:
        """Any of a rule's texts may name the tools."""
        if "{" not in text:
            return text
        return fill(text, press_tool=self.tools.press_name, notes_tool=self.tools.notes_name, **values)


def fill(text: str, **values: object) -> str:
    """Fill the named places in one pass, so that braces in a value or a prompt stay as they are."""
    return _PLACE.sub(lambda place: str(values.get(place[1], place[0])), text)


def fingerprint(frozen: object) -> str:
    """The first 16 hex digits of the SHA-256 of its compact JSON, with keys sorted."""
    return hashlib.sha256(msgspec.json.encode(frozen, order="sorted")).hexdigest()[:16]


NEW = Rule(
    handoff_every=20,
    notes_shown="every_turn",
    max_notes_bytes=8000,
    max_presses=40,
    reasks=2,
    max_forfeited_turns=5,
    max_failed_handoffs=5,
    controls=STANDARD_CONTROLS,
    prompts=Prompts(
        system=prompts.SYSTEM_PROMPT,
        memory=prompts.MEMORY_PROMPT,
        handoff=prompts.SUMMARY_PROMPT,
        opening=prompts.OPENING,
        handoff_frame=prompts.HANDOFF_FRAME,
        notes_frame=prompts.NOTES_FRAME,
    ),
    tools=Tools(
        press_name="press_button",
        press_description=prompts.PRESS_DESCRIPTION,
        buttons_description=prompts.BUTTONS_DESCRIPTION,
        notes_name="update_notes",
        notes_description=prompts.NOTES_DESCRIPTION,
        page_description=prompts.PAGE_DESCRIPTION,
    ),
    feedback=Feedback(**{name: getattr(prompts, name.upper()) for name in Feedback.__struct_fields__}),
)

OLD = replace(
    NEW,
    prompts=replace(NEW.prompts, memory=prompts.OLD_MEMORY_PROMPT, handoff=prompts.OLD_SUMMARY_PROMPT),
    tools=replace(NEW.tools, notes_description=prompts.OLD_NOTES_DESCRIPTION),
)

LEAN = replace(NEW, notes_shown="window_start")

SHIPPED = {"old": OLD, "new": NEW, "lean": LEAN}

JSON_MODE = JsonMode(
    instructions=prompts.JSON_PROMPT,
    opening=prompts.JSON_OPENING,
    no_press=prompts.JSON_NO_PRESS,
    no_handoff=prompts.JSON_NO_HANDOFF,
)


_STATED_BOUND = re.compile(r"(?<=[Tt]he page holds )(about 1,000 tokens|at most [\d,]+ bytes)")


def with_true_bound(rule: Rule) -> Rule:
    """Under another limit on the page, the shipped passages about it state that limit."""
    if rule.max_notes_bytes == NEW.max_notes_bytes:
        return rule
    bound = fill(prompts.BOUND, limit=f"{rule.max_notes_bytes:,}")

    def restated(text: str) -> str:
        silent = text in (OLD.prompts.memory, OLD.tools.notes_description)
        return (
            f"{text} {fill(prompts.BOUND_SENTENCE, bound=bound)}"
            if silent
            else _STATED_BOUND.sub(bound, text)
        )

    return replace(
        rule,
        prompts=replace(rule.prompts, memory=restated(rule.prompts.memory)),
        tools=replace(rule.tools, notes_description=restated(rule.tools.notes_description)),
    )


@cache
def _first_editions() -> dict[str, Rule]:
    paths = (Path(__file__).with_name("rule_files") / f"{name}-1.toml" for name in SHIPPED)
    return {path.stem: convert(read_toml(path), Rule, path) for path in paths}


def shipped_rules() -> dict[str, Rule]:
    """By every name. A numbered name never moves, and a bare one means the latest edition."""
    return SHIPPED | _first_editions() | {f"{name}-2": rule for name, rule in SHIPPED.items()}
