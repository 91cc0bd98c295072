"""From the entries of an earlier harness's log to events.

That log does not mark turns. Newer logs start each request with a usage entry; in older ones a turn
ends where an entry could not belong to the same reply.
"""

import json
import re
from collections.abc import Iterable
from itertools import takewhile

from msgspec import Struct, field

from harness.importer.entries import Entry
from harness.models.interface import Reply, ToolCall, Usage
from harness.record.events import Call, Event, Handoff, Notes, Played, Remark, Retry, Role

PRESS_TOOL = "press_buttons"
DISCARDED = "reply contained no tool call"

_HARNESS_TAGS = {"press", "notes", "usage", "memory", "state", "warn", "api", "fatal", "undated"}
_THINKING = " · thinking"
_USAGE = re.compile(
    r"in=(\d{1,9}) out=(\d{1,9}) cache_write=(\d{1,9}) cache_read=(\d{1,9})"
    r"(?: +\(\$(\d{1,6}\.\d{1,9}), session \$[\d.]+\))?",
    re.ASCII,
)
_PRESS = re.compile(r"(\(wait\)|[a-z]+(?: [a-z]+)*)(?: +\[settled in (\d{1,5}) frames\])?", re.ASCII)
_RETRY = re.compile(r"(.*) in (\d{1,6})s", re.ASCII)
# The clock shows whole seconds, and entries with no request between them are at most one apart.
_SAME_REPLY_SECONDS = 1
_SETTLE_CAP_FRAMES = 300


def written_by_model(entry: Entry) -> bool:
    """Any tag that is not the harness's own is a model's name."""
    return entry.tag in ("notes", "memory") or entry.tag not in _HARNESS_TAGS


class _Draft(Struct):
    """A reply whose entries are still arriving."""

    role: Role
    at: float
    seconds: float
    usage: Usage | None = None
    cost_usd: float | None = None
    model: str = ""
    text: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    buttons: list[str] = field(default_factory=list)
    frames: int = 0
    effects: list[Event] = field(default_factory=list)


class Translation:
    """`events` name no frames yet. `screenshots` maps a file's number to the last turn that wrote it."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.events: list[Event] = []
        self.screenshots: dict[int, int] = {}
        self.turn = 0
        self.emulator_seconds = 0.0
        self._draft: _Draft | None = None
        self._reasking = self._compacting = self._has_notes = False
        # The earlier harness numbered screenshots by a counter, and a restart went back to its saved value.
        self._counter = self._saved_counter = 0
        self._previous_at: float | None = None
        for entry in entries:
            self._add(entry)
            self._previous_at = entry.at
        self._finish_turn()
        self.screenshots[self._counter + 1] = self.turn + 1

    def _add(self, entry: Entry) -> None:
        tag, text = entry.tag, entry.text.strip()
        if tag == "usage" and (usage := _USAGE.fullmatch(text)):
            self._usage(entry, usage)
        elif tag == "press" and (press := _PRESS.fullmatch(text)):
            self._press(entry, press)
        elif tag == "notes":
            self._notes(entry)
        elif tag == "memory":
            self._memory(entry)
        elif tag == "warn" and text.startswith(DISCARDED):
            self._discard(entry)
        elif tag == "api" and (retry := _RETRY.fullmatch(text)):
            if not self._reasking:
                self._finish_turn()
            self.events.append(Retry(turn=self.turn, at=entry.at, reason=retry[1], wait=float(retry[2])))
        elif tag == "state":
            self._restart(entry)
        elif tag in _HARNESS_TAGS:
            self._remark(entry)
        else:
            self._speech(entry)

    def _usage(self, entry: Entry, match: re.Match[str]) -> None:
        fresh, output, written, read = map(int, match.groups()[:4])
        draft = self._new_reply(entry, "handoff" if self._compacting else "player")
        draft.usage = Usage(fresh, written, read, output)
        draft.cost_usd = float(match[5]) if match[5] else None
        self._saved_counter = self._counter

    def _speech(self, entry: Entry) -> None:
        draft = self._reply_of(entry, follows=self._waited(entry) <= _SAME_REPLY_SECONDS and not self._acted)
        draft.model = entry.tag.removesuffix(_THINKING)
        (draft.thinking if entry.tag.endswith(_THINKING) else draft.text).append(entry.text.strip())

    def _press(self, entry: Entry, match: re.Match[str]) -> None:
        pressed = self._draft is not None and any(call.name == PRESS_TOOL for call in self._draft.calls)
        draft = self._reply_of(entry, follows=not pressed)
        buttons = [] if match[1] == "(wait)" else match[1].split()
        self._call_tool(draft, PRESS_TOOL, {"buttons": buttons})
        draft.buttons += buttons
        draft.frames += int(match[2] or 0)
        self.emulator_seconds += self._waited(entry)

    def _notes(self, entry: Entry) -> None:
        draft = self._reply_of(entry, follows=self._waited(entry) <= _SAME_REPLY_SECONDS)
        self._call_tool(draft, "update_notes", {"notes": entry.text})
        draft.effects.append(Notes(turn=self.turn, at=entry.at, text=entry.text, by="player"))
        self._has_notes, self._saved_counter = True, self._counter

    def _memory(self, entry: Entry) -> None:
        if entry.text.strip() == "compressing history...":
            self._finish_turn()
            self._compacting = True
            return
        if self._draft is None or self._draft.role != "handoff":
            self._new_reply(entry, "handoff")
        assert self._draft
        self._draft.text.append(entry.text)
        self._finish_turn()
        self.events.append(Handoff(turn=self.turn, at=entry.at, text=entry.text))
        self._compacting, self._saved_counter = False, self._counter

    def _discard(self, entry: Entry) -> None:
        if self._draft and (self._draft.text or self._draft.thinking or self._acted):
            self._finish_turn()
        self._reply_of(entry, follows=False)
        self._finish_reply()
        self._reasking = True
        self._remark(entry)

    def _restart(self, entry: Entry) -> None:
        self._finish_turn()
        self._compacting = False
        self._remark(entry)
        self.screenshots.pop(self._counter + 1, None)  # It may have been taken, and never answered.
        if entry.text.lstrip().startswith("--fresh"):
            self._saved_counter = 0
            if self._has_notes:
                self.events.append(Notes(turn=self.turn, at=entry.at, text="", by="user"))
                self._has_notes = False
        self._counter = self._saved_counter

    def _remark(self, entry: Entry) -> None:
        remark = Remark(turn=self.turn, at=entry.at, tag=entry.tag, text=entry.text.strip())
        (self._draft.effects if self._draft else self.events).append(remark)

    @property
    def _acted(self) -> bool:
        return bool(self._draft and self._draft.calls)

    def _waited(self, entry: Entry) -> float:
        return 0.0 if self._previous_at is None else max(0.0, entry.at - self._previous_at)

    @staticmethod
    def _call_tool(draft: _Draft, name: str, arguments: dict[str, object]) -> None:
        call_id = f"imported_{len(draft.calls) + 1}"
        draft.calls.append(ToolCall(call_id, name, json.dumps(arguments, ensure_ascii=False)))

    def _reply_of(self, entry: Entry, *, follows: bool) -> _Draft:
        """The reply that `entry` is part of. Without a usage entry, `follows` says if it is the open one."""
        if self._draft and self._draft.role == "player" and (self._draft.usage or follows):
            return self._draft
        return self._new_reply(entry, "player")

    def _new_reply(self, entry: Entry, role: Role) -> _Draft:
        if role == "handoff" or not self._reasking:
            self._finish_turn()
            if role == "player":
                self.turn += 1
                self._counter += 1
                self.screenshots[self._counter] = self.turn
                for retry in takewhile(lambda event: isinstance(event, Retry), reversed(self.events)):
                    retry.turn = self.turn
        self._reasking, self._compacting = False, role == "handoff"
        self._draft = _Draft(role, entry.at, self._waited(entry))
        return self._draft

    def _finish_reply(self) -> _Draft | None:
        draft, self._draft = self._draft, None
        if draft:
            reply = Reply(
                text="\n\n".join(draft.text),
                thinking="\n\n".join(draft.thinking),
                calls=tuple(draft.calls),
                usage=draft.usage,
                cost_usd=draft.cost_usd,
                served_by=draft.model,
            )
            call = Call(turn=self.turn, at=draft.at, role=draft.role, reply=reply, seconds=draft.seconds)
            self.events += [call, *draft.effects]
        return draft

    def _finish_turn(self) -> None:
        draft = self._finish_reply()
        if self._reasking or (draft and draft.role == "player"):
            played = Played(
                turn=self.turn,
                at=self._previous_at or 0.0,
                frame=None,
                buttons=tuple(draft.buttons) if draft else (),
                frames=min(draft.frames, 1 << 32) if draft else 0,
                settled=not draft or draft.frames < _SETTLE_CAP_FRAMES,
                next_frame=None,
                forfeited=not (draft and draft.calls),
            )
            self.events.append(played)
        self._reasking = False
