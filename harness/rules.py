"""A rule is the frozen protocol of a run: everything, apart from the model, that can change a result.

A field that is added after a release needs the default None, for the old behaviour. Defaults are left
out of the fingerprint, so old fingerprints stay as they were.
"""

import hashlib
import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from harness.emulator.interface import Controls
from harness.models.interface import Tool

Text = Annotated[str, Meta(max_length=100_000, pattern=r"\S")]
ToolName = Annotated[str, Meta(pattern=r"\A[A-Za-z_][A-Za-z0-9_-]{0,63}\Z")]

Hook = Literal["observe", "show", "compact", "save"]

MAX_PAGE_BYTES = 1_000_000
MAX_STATE_BYTES = 1_000_000_000
_PLACE = re.compile(r"\{(\w+)\}")


class Frozen(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A part of a rule or a policy."""


class Prompts(Frozen, frozen=True, kw_only=True):
    system: Text
    memory: Text
    handoff: Text
    opening: Annotated[str, Meta(max_length=100_000)]
    handoff_frame: Text
    notes_frame: Text
    goal_frame: Text | None = None

    def __post_init__(self) -> None:
        for name, place in (("handoff_frame", "{handoff}"), ("notes_frame", "{notes}")):
            if place not in getattr(self, name):
                raise ValueError(f"{name} must hold {place}")


class Tools(Frozen, frozen=True, kw_only=True):
    press_name: ToolName
    press_description: Text
    buttons_description: Text
    notes_name: ToolName
    notes_description: Text
    page_description: Text

    def __post_init__(self) -> None:
        if self.press_name == self.notes_name:
            raise ValueError("the two tools need different names")


class Feedback(Frozen, frozen=True, kw_only=True):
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
    waited: Text | None = None


class JsonMode(Frozen, frozen=True, kw_only=True):
    """`instructions` follow the system prompt. The others stand in for their namesakes."""

    instructions: Text
    opening: Text
    no_press: Text
    no_handoff: Text


class NotebookRule(Frozen, frozen=True, kw_only=True):
    """`texts` are the kind's own, and `max_reads` bounds the readings for one question.

    A custom notebook has its `tools` and `hooks` here, and `code` says which notebook it is.
    """

    kind: Literal["none", "append", "edit", "pages", "recall", "custom"]
    max_reads: Annotated[int, Meta(ge=0, le=100)] = 0
    texts: dict[str, Text] = {}
    tools: tuple[Tool, ...] = ()
    code: str | None = None
    hooks: tuple[Hook, ...] = ()


class WindowRule(Frozen, frozen=True, kw_only=True):
    """`passage` tells the player what becomes of the conversation. `placeholder` stands for a screenshot."""

    kind: Literal["wipe", "sliding", "whole", "masked", "compacted"]
    passage: Text | None = None
    placeholder: Text | None = None
    keep_turns: Annotated[int, Meta(ge=0, le=10_000)] = 0


class BudgetTexts(Frozen, frozen=True, kw_only=True):
    """What the player is told of `memory_bytes`: in the system prompt, at a handoff, and on refusing one."""

    passage: Text
    room: Text
    too_long: Text


class Chords(Frozen, frozen=True, kw_only=True):
    """Holds and chords, such as "right+a:30"."""

    max_buttons: Annotated[int, Meta(ge=1, le=6)]
    max_frames: Annotated[int, Meta(ge=1, le=600)]
    refusal: Text


class Mechanics(Frozen, frozen=True, kw_only=True):
    """The earlier harness's ways, which docs/rules.md explains."""

    image_first: bool = False
    empty_notes: Text | None = None
    discard_without_call: bool = False
    any_call_ends_turn: bool = False
    lenient_handoff: bool = False


class Rule(Frozen, frozen=True, kw_only=True):
    handoff_every: Annotated[int, Meta(ge=1, le=10_000)]
    notes_shown: Literal["every_turn", "window_start"]
    max_notes_bytes: Annotated[int, Meta(ge=0, le=MAX_PAGE_BYTES)]
    max_presses: Annotated[int, Meta(ge=1, le=1_000)]
    reasks: Annotated[int, Meta(ge=0, le=20)]
    max_forfeited_turns: Annotated[int, Meta(ge=1, le=1_000)]
    max_failed_handoffs: Annotated[int, Meta(ge=1, le=1_000)]
    # Without it, a failed handoff leaves the conversation standing, or under a budget erases all of it.
    failed_handoff: Literal["ends_window"] | None = None
    controls: Controls
    prompts: Prompts
    tools: Tools
    feedback: Feedback
    json_mode: JsonMode | None = None
    goal: Text | None = None
    chords: Chords | None = None
    # Without these two, the notebook is one page that is replaced whole, and a window ends in a handoff.
    notebook: NotebookRule | None = None
    window: WindowRule | None = None
    handoff_tokens: Annotated[int, Meta(ge=1, le=100_000_000)] | None = None
    memory_bytes: Annotated[int, Meta(ge=1, le=MAX_STATE_BYTES)] | None = None
    budget: BudgetTexts | None = None
    mechanics: Mechanics = Mechanics()

    @property
    def notebook_kind(self) -> str:
        return self.notebook.kind if self.notebook else "page"

    @property
    def window_kind(self) -> str:
        return self.window.kind if self.window else "handoff"

    @property
    def hooks(self) -> tuple[Hook, ...]:
        return self.notebook.hooks if self.notebook else ()

    @property
    def page_bytes(self) -> int:
        """The most that the notes may hold."""
        most = min(self.max_notes_bytes, self.memory_bytes or self.max_notes_bytes)
        return 0 if self.notebook_kind == "none" else most

    def over_budget(self, notes: str, handoff: str | None, saved: int) -> int:
        """By how many bytes the two, and those that a notebook has `saved`, pass `memory_bytes`."""
        size = len(notes.encode()) + len((handoff or "").encode()) + saved
        return max(0, size - self.memory_bytes) if self.memory_bytes else 0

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
