"""From the entries of an earlier harness's log to events.

That log does not mark turns. Newer logs start each request with a usage entry; in older ones a turn
ends where an entry could not belong to the same reply.
"""

import json
import re
from collections.abc import Iterable
from itertools import takewhile

from msgspec.structs import replace

from harness.importer.entries import HARNESS_TAGS, Entry
from harness.models.interface import Reply, ToolCall, Usage
from harness.models.wire import joined
from harness.record.events import Call, Event, Handoff, Notes, Played, Remark, Retry, Role

PRESS_TOOL = "press_buttons"
DISCARDED = "reply contained no tool call"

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


class Translation:
    """`events` name no frames yet. `screenshots` maps a file's number to the last turn that wrote it."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.events: list[Event] = []
        self.screenshots: dict[int, int] = {}
        self.turn = 0
        self.emulator_seconds = 0.0
        # The call and the turn whose entries are still arriving. A turn with no call is being asked again.
        self._call: Call | None = None
        self._played: Played | None = None
        self._compacting = self._has_notes = False
        # The earlier harness numbered screenshots by a counter, and a restart went back to its saved value.
        self._counter = self._saved_counter = 0
        self._at = self._previous_at = 0.0
        for entry in entries:
            self._at = entry.at
            self._add(entry)
            self._previous_at = entry.at
        self._finish_turn()
        self.screenshots[self._counter + 1] = self.turn + 1

    def _add(self, entry: Entry) -> None:
        tag = entry.tag
        text = entry.text.strip()
        if tag == "usage" and (usage := _USAGE.fullmatch(text)):
            self._usage(usage)
        elif tag == "press" and (press := _PRESS.fullmatch(text)):
            self._press(press)
        elif tag == "notes":
            self._notes(entry.text)
        elif tag == "memory" and text == "compressing history...":
            self._finish_turn()
            self._compacting = True
        elif tag == "memory":
            self._handoff(entry.text)
        elif tag == "api" and (retry := _RETRY.fullmatch(text)):
            if self._call:
                self._finish_turn()
            self.events.append(Retry(turn=self.turn, at=self._at, reason=retry[1], wait=float(retry[2])))
        elif tag not in HARNESS_TAGS:
            self._speech(tag, text)
        else:
            if tag == "warn" and text.startswith(DISCARDED):
                self._discard()
            elif tag == "state":
                self._restart()
            self.events.append(Remark(turn=self.turn, at=self._at, tag=tag, text=text))
            if tag == "state" and text.startswith("--fresh"):
                self._start_afresh()

    def _usage(self, match: re.Match[str]) -> None:
        fresh, output, written, read = map(int, match.groups()[:4])
        call = self._new_call("handoff" if self._compacting else "player")
        cost = float(match[5]) if match[5] else None
        call.reply = Reply(usage=Usage(fresh, written, read, output), cost_usd=cost)
        self._saved_counter = self._counter

    def _speech(self, tag: str, text: str) -> None:
        call = self._players_call(follows=self._waited <= _SAME_REPLY_SECONDS and not self._so_far.calls)
        part = "thinking" if tag.endswith(_THINKING) else "text"
        said = {part: joined([getattr(call.reply, part), text])}
        call.reply = replace(call.reply, served_by=tag.removesuffix(_THINKING), **said)

    def _press(self, match: re.Match[str]) -> None:
        buttons = [] if match[1] == "(wait)" else match[1].split()
        has_pressed = any(call.name == PRESS_TOOL for call in self._so_far.calls)
        played = self._use_tool(PRESS_TOOL, follows=not has_pressed, buttons=buttons)
        played.buttons += tuple(buttons)
        played.frames = min(played.frames + int(match[2] or 0), 1 << 32)
        played.settled = played.frames < _SETTLE_CAP_FRAMES
        self.emulator_seconds += self._waited

    def _notes(self, text: str) -> None:
        self._use_tool("update_notes", follows=self._waited <= _SAME_REPLY_SECONDS, notes=text)
        self.events.append(Notes(turn=self.turn, at=self._at, text=text, by="player"))
        self._has_notes = True
        self._saved_counter = self._counter

    def _handoff(self, text: str) -> None:
        call = self._call
        if call is None or call.role != "handoff":
            call = self._new_call("handoff")
        call.reply = replace(call.reply, text=text)
        self._finish_turn()
        self.events.append(Handoff(turn=self.turn, at=self._at, text=text))
        self._compacting = False
        self._saved_counter = self._counter

    def _discard(self) -> None:
        if self._so_far.served_by or self._so_far.calls:
            self._finish_turn()
        self._players_call(follows=False)
        self._call = None

    def _restart(self) -> None:
        self._finish_turn()
        self._compacting = False
        self.screenshots.pop(self._counter + 1, None)  # It may have been taken, and never answered.
        self._counter = self._saved_counter

    def _start_afresh(self) -> None:
        self._counter = self._saved_counter = 0
        if self._has_notes:
            self.events.append(Notes(turn=self.turn, at=self._at, text="", by="user"))
        self._has_notes = False

    @property
    def _so_far(self) -> Reply:
        return self._call.reply if self._call else Reply()

    @property
    def _waited(self) -> float:
        return max(0.0, self._at - (self._previous_at or self._at))

    def _use_tool(self, name: str, *, follows: bool, **arguments: object) -> Played:
        call = self._players_call(follows=follows)
        earlier = call.reply.calls
        used = ToolCall(f"imported_{len(earlier) + 1}", name, json.dumps(arguments, ensure_ascii=False))
        call.reply = replace(call.reply, calls=(*earlier, used))
        assert self._played
        self._played.forfeited = False
        return self._played

    def _players_call(self, *, follows: bool) -> Call:
        """The one that an entry is part of. Without a usage entry, `follows` says if it is the open one."""
        if self._call and self._call.role == "player" and (self._call.reply.usage or follows):
            return self._call
        return self._new_call("player")

    def _new_call(self, role: Role) -> Call:
        if self._call or role == "handoff":
            self._finish_turn()
        if role == "player" and not self._played:
            self._begin_turn()
        self._compacting = role == "handoff"
        self._call = Call(turn=self.turn, at=self._at, role=role, reply=Reply(), seconds=self._waited)
        self.events.append(self._call)
        return self._call

    def _begin_turn(self) -> None:
        self.turn += 1
        self._counter += 1
        self.screenshots[self._counter] = self.turn
        for retry in takewhile(lambda event: isinstance(event, Retry), reversed(self.events)):
            retry.turn = self.turn
        self._played = Played(
            turn=self.turn,
            frame=None,
            buttons=(),
            frames=0,
            settled=True,
            next_frame=None,
            forfeited=True,
        )

    def _finish_turn(self) -> None:
        if self._played:
            self.events.append(replace(self._played, at=self._previous_at))
        self._call = self._played = None
